//! What the cells add to an evaluation: the universe, the prior, baselines and reruns.

mod pseudobulk;
mod wilcoxon;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use genesift_anndata::AnnData;
use genesift_workflows::cohort::Stratum;
use genesift_workflows::gene_sets::{self, GeneSet};
use genesift_workflows::genes::Gene;
use genesift_workflows::params::Annotation;
use genesift_workflows::{Cohort, Monitor, Params, Ranking, Workflow};

use crate::metrics::{self, Prior};
use crate::universe::{self, Judged, Universe};
use crate::{Baseline, Error, Metrics, Scores, Truth, files};

const LEAST_COUNTS: u64 = 10;
pub(crate) const NO_PERMUTATION: &str =
    "The design allows no other labelling of its donors, so there is no permuted-label baseline.";

/// How many sets of one collection hold each gene.
pub(crate) struct SetCounts {
    /// The name of its baseline.
    pub name: String,
    description: String,
    /// Indexed by [`Gene::index`].
    pub counts: Vec<u32>,
    warnings: Vec<String>,
}

/// A file's cells, ready to judge rankings.
pub(crate) struct Dataset {
    pub cohort: Cohort,
    pub universe: Universe,
    pub warnings: Vec<String>,
    /// The position in the cohort of each gene of the universe.
    positions: Vec<usize>,
    /// The name, description and scores of each baseline that never sees a label.
    label_free: Vec<(String, String, Vec<f64>)>,
}

/// One workflow, on the true labels and on permuted ones.
pub(crate) struct Run {
    pub workflow: Workflow,
    pub ranking: Ranking,
    pub judged: Judged,
    pub permuted: Option<Baseline>,
}

impl SetCounts {
    fn new(name: String, what: &str, sets: &[GeneSet], warnings: Vec<String>) -> Self {
        let mut counts = vec![0; Gene::count()];
        sets.iter().flat_map(|set| &set.genes).for_each(|gene| counts[gene.index()] += 1);
        Self {
            name,
            description: format!("the number of {what} that hold the gene"),
            counts,
            warnings,
        }
    }
}

/// The built-in Gene Ontology, then each GMT file.
pub(crate) fn read_priors(paths: &[PathBuf]) -> Result<Vec<SetCounts>, Error> {
    let name = "annotation_count".to_owned();
    let mut priors = vec![SetCounts::new(name, "Gene Ontology terms", gene_sets::go(), Vec::new())];
    for path in paths {
        let (sets, mut warnings) = gene_sets::from_gmt(&genesift_text::read_gmt(path)?);
        if sets.is_empty() {
            return Err(Error::content(path, "names no human gene; give sets of HGNC symbols"));
        }
        let file = files::name(path);
        warnings.iter_mut().for_each(|warning| warning.insert_str(0, &format!("Prior {file}: ")));
        let mut name = format!("annotation_count_{}", file.split('.').next().unwrap_or_default());
        if priors.iter().any(|prior| prior.name == name) {
            name = format!("{name}_{}", priors.len());
        }
        priors.push(SetCounts::new(name, &format!("sets in {file}"), &sets, warnings));
    }
    Ok(priors)
}

/// Reads the GMT file that the params name, relative to `folder`.
pub(crate) fn load_annotation(params: &mut Params, folder: &Path) -> Result<(), Error> {
    if let (Annotation::File(path), None) = (&params.annotation, &params.annotation_sets) {
        params.annotation_sets = Some(Arc::new(genesift_text::read_gmt(&folder.join(path))?));
    }
    Ok(())
}

/// Runs `work` on as many threads as the params allow.
pub(crate) fn with_threads<T: Send>(
    params: &Params,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    params.install(|| Ok(work()))?
}

pub(crate) fn read_cohort(
    path: &Path,
    params: &Params,
    monitor: &Monitor,
) -> Result<Cohort, Error> {
    let data = AnnData::open(path).map_err(genesift_workflows::Error::from)?;
    Ok(Cohort::read(&data, params, monitor)?)
}

impl Dataset {
    pub fn read(
        path: &Path,
        params: &Params,
        truth: &Truth,
        priors: &[SetCounts],
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        let cohort = read_cohort(path, params, monitor)?;
        let totals = cohort.gene_totals();
        let mut positions: Vec<_> =
            (0..totals.len()).filter(|&at| totals[at] >= LEAST_COUNTS).collect();
        positions.sort_by_key(|&at| cohort.genes[at].symbol());
        let genes = || positions.iter().map(|&at| cohort.genes[at]);

        let expression = positions.iter().map(|&at| totals[at] as f64).collect();
        let mut label_free =
            vec![("expression_level".into(), "the gene's total counts".into(), expression)];
        label_free.extend(priors.iter().map(|prior| -> (_, _, Vec<f64>) {
            let counts = genes().map(|gene| prior.counts[gene.index()].into()).collect();
            (prior.name.clone(), prior.description.clone(), counts)
        }));
        let coding: Vec<_> = genes().map(Gene::is_protein_coding).collect();
        let mut universe =
            Universe::new(genes().map(|gene| gene.symbol().into()).collect(), truth)?;
        universe.prior = Some(Prior::new(label_free.iter().map(|one| &one.2[..]), &coding));

        let of_priors = priors.iter().flat_map(|prior| &prior.warnings);
        let warnings = cohort.design.findings.warnings.iter().chain(of_priors).cloned().collect();
        Ok(Self { cohort, universe, warnings, positions, label_free })
    }

    /// The baselines that run no workflow.
    pub fn baselines(&self, monitor: &Monitor) -> Result<BTreeMap<String, Baseline>, Error> {
        let test = |name: &str, what: &str, statistic| {
            let description = format!("the largest absolute {what} over cell types");
            self.best_stratum(statistic, monitor)
                .map(|scores| (name.to_owned(), description, scores))
        };
        let tests = [
            test("wilcoxon", "rank-sum z score of case against control cells", wilcoxon::z_scores)?,
            test("pseudobulk", "moderated t of donors' summed counts", pseudobulk::t_statistics)?,
        ];
        let judge = |(name, description, scores): &(String, String, Vec<f64>)| {
            monitor.check()?;
            let metrics = self.universe.judge(scores).metrics();
            Ok((name.clone(), Baseline::new(description.clone(), metrics)))
        };
        tests.iter().chain(&self.label_free).map(judge).collect()
    }

    fn best_stratum(
        &self,
        statistic: fn(&Cohort, &Stratum) -> Vec<f64>,
        monitor: &Monitor,
    ) -> Result<Vec<f64>, Error> {
        let mut best = vec![0.0_f64; self.positions.len()];
        for stratum in self.cohort.strata() {
            monitor.check()?;
            let values = statistic(&self.cohort, stratum);
            // `max` passes over the NaN of a gene that cannot be tested here.
            best.iter_mut()
                .zip(&self.positions)
                .for_each(|(best, &at)| *best = best.max(values[at].abs()));
        }
        Ok(best)
    }

    /// Runs the workflows on `cohort`, and on up to `permutations` distinct relabellings of it.
    pub fn run(
        &self,
        cohort: &Cohort,
        params: &Params,
        workflows: &[Workflow],
        permutations: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Run>, Error> {
        let rank = |cohort: &Cohort| genesift_workflows::rank(cohort, params, workflows, monitor);
        let mut nulls: Vec<Vec<Judged>> = workflows.iter().map(|_| Vec::new()).collect();
        let rankings = rank(cohort)?;
        for permuted in cohort.permuted(permutations, params.seed) {
            for (nulls, ranking) in nulls.iter_mut().zip(rank(&permuted)?) {
                nulls.push(self.judge(&ranking));
            }
        }
        let runs =
            workflows.iter().zip(rankings).zip(nulls).map(|((&workflow, ranking), nulls)| {
                let judged = self.judge(&ranking);
                let permuted =
                    (!nulls.is_empty()).then(|| Baseline::permuted(workflow, &judged, &nulls));
                Run { workflow, ranking, judged, permuted }
            });
        Ok(runs.collect())
    }

    fn judge(&self, ranking: &Ranking) -> Judged {
        self.universe.judge(&universe::align(&self.universe.genes, &Scores::from(ranking)))
    }
}

impl Baseline {
    fn new(description: String, metrics: Metrics) -> Self {
        Self { description, metrics, lift_per_permutation: Vec::new(), top_100_surviving: None }
    }

    fn permuted(workflow: Workflow, observed: &Judged, nulls: &[Judged]) -> Self {
        let (name, count) = (workflow.name(), nulls.len());
        let shared: f64 =
            nulls.iter().map(|null| metrics::shared(&observed.order, &null.order, 100)).sum();
        let top: f64 = observed.order.top(100).iter().sum();
        Self {
            description: format!("the mean of {name} over {count} permutation(s) of donor labels"),
            metrics: Metrics::mean(nulls),
            lift_per_permutation: nulls.iter().map(|null| null.plain.point.lift).collect(),
            top_100_surviving: Some(shared / top / count as f64),
        }
    }
}
