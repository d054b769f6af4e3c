//! Scores one ranking against one gold set.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use genesift_core::Monitor;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::dataset::{self, Dataset, Job, PERMUTED_LABELS, PRIOR_ALONE};
use crate::files::FORMAT_VERSION;
use crate::metrics::{self, Order};
use crate::scores::align;
use crate::table::{Table, count, percent};
use crate::universe::Universe;
use crate::{Baseline, Manifest, Metrics, Result, Scores, Truth};

const GENES_SHOWN: usize = 15;

/// Everything that `rank evaluate` reports. It displays as a short summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md describes it")]
pub struct Evaluation {
    pub format_version: u32,
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Whether the gold set may differ from the true top 5%.
    pub approximate: bool,
    pub universe_genes: usize,
    pub gold_in_universe: usize,
    /// They need the data.
    pub baselines: BTreeMap<String, Baseline>,
    pub truth: Manifest,
    /// Best placed first.
    pub gold_genes: Vec<Landing>,
    pub warnings: Vec<String>,
}

/// Where a gold gene landed, if it is in the universe. Tied genes share their mean rank.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Landing {
    pub gene: String,
    pub measured: bool,
    pub rank: Option<f64>,
    pub association_score: Option<f64>,
}

/// The cells that a ranking was made from.
#[derive(Clone, Debug)]
pub struct Data {
    /// The AnnData file.
    pub path: PathBuf,
    /// The params object that describes the study in it.
    pub params: Value,
    /// GMT files whose set counts join the prior, each also a baseline.
    pub priors: Vec<PathBuf>,
    /// How many distinct donor-label permutations to average; 0 leaves that baseline out.
    pub permutations: usize,
}

/// Scores a ranking over its own genes.
pub fn evaluate(scores: &Scores, truth: &Truth) -> Result<Evaluation> {
    let mut genes: Vec<_> = scores.genes.keys().cloned().collect();
    genes.sort_unstable();
    Ok(Evaluation::new(&Universe::new(&genes, truth, None)?, scores))
}

/// Scores a ranking over the data's genes that have a symbol and at least 10 counts, beside the
/// baselines. It writes nothing.
pub fn evaluate_with_data(
    scores: &Scores,
    truth: &Truth,
    data: &Data,
    monitor: &Monitor,
) -> Result<Evaluation> {
    let priors = dataset::read_priors(&data.priors)?;
    let workflow = scores.workflow.clone().map(|name| ("workflow".into(), name.into()));
    let params = dataset::read_params(data.params.clone(), Map::from_iter(workflow), None)?;
    let work = || {
        let dataset = Dataset::read(&data.path, &params, &priors, monitor)?;
        let universe = dataset.universe(truth)?;
        let mut evaluation = Evaluation::new(&universe, scores);
        let Evaluation { baselines, warnings, universe_genes: size, .. } = &mut evaluation;
        let aligned = align(&dataset.genes, &scores.genes);
        let unranked = aligned.iter().filter(|&&score| score == f64::NEG_INFINITY).count();
        if unranked > 0 {
            warnings.push(format!(
                "The ranking has no score for {unranked} of the data's {size} genes; they tie for \
                 last place."
            ));
        }
        warnings.extend(dataset.warnings.iter().cloned());
        *baselines = dataset.baselines(&universe)?;
        if data.permutations == 0 {
            return Ok(evaluation);
        }
        let job = Job { params: &params, workflows: &[params.workflow] };
        let run = &dataset.run(&dataset.cohort, &[job], data.permutations)?[0];
        let Some(permuted) = run.permuted_baseline(&universe) else {
            warnings.push(dataset::NO_PERMUTATION.to_owned());
            return Ok(evaluation);
        };
        baselines.insert(PERMUTED_LABELS.to_owned(), permuted);
        let (own, given) = (&Order::new(&run.scores), &Order::new(&aligned));
        if metrics::shared(own, given, 100) < 0.9 * metrics::shared(own, own, 100) {
            warnings.push(format!(
                "The ranking is not what the workflow {} gives with these params, so the \
                 permuted-label baseline describes that workflow, not this ranking.",
                params.workflow
            ));
        }
        Ok(evaluation)
    };
    params.install(|| Ok(work()))?
}

impl Evaluation {
    fn new(universe @ Universe { truth, .. }: &Universe, scores: &Scores) -> Self {
        let judged = universe.judge(&align(universe.genes, &scores.genes));
        let ranks = judged.order.ranks();
        let mut gold_genes = Vec::from_iter(truth.genes.iter().map(|gold| {
            let rank = universe.genes.binary_search(&gold.gene).ok().map(|at| ranks[at]);
            let (gene, association_score) = (gold.gene.clone(), gold.score);
            Landing { gene, measured: rank.is_some(), rank, association_score }
        }));
        let place = |landing: &Landing| landing.rank.unwrap_or(f64::INFINITY);
        gold_genes.sort_by(|a, b| place(a).total_cmp(&place(b)));
        Self {
            format_version: FORMAT_VERSION,
            metrics: judged.metrics(),
            approximate: truth.manifest.approximate,
            universe_genes: universe.genes.len(),
            gold_in_universe: universe.gold_count(),
            baselines: BTreeMap::new(),
            truth: truth.manifest.clone(),
            gold_genes,
            warnings: [&truth.manifest.warnings[..], &scores.warnings].concat(),
        }
    }
}

impl Display for Evaluation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Truth: {}.", self.truth)?;
        writeln!(f, "Universe: {} genes, {} gold.\n", self.universe_genes, self.gold_in_universe)?;
        let beside = [(PRIOR_ALONE, "the prior alone"), (PERMUTED_LABELS, "permuted labels")];
        writeln!(f, "Lift: {:.2}", self.metrics.lift)?;
        for (name, words) in beside {
            if let Some(lift) = self.baselines.get(name).map(|baseline| baseline.metrics.lift) {
                writeln!(f, "- {:.2} times the {lift:.2} of {words}", self.metrics.lift / lift)?;
            }
        }
        let baselines = self.baselines.iter().map(|(name, one)| (name.as_str(), &one.metrics));
        let rows = std::iter::once(("ranking", &self.metrics)).chain(baselines);
        writeln!(f, "\n{}", Table::of_metrics(rows))?;
        for (name, Baseline { description, top_100_surviving, .. }) in &self.baselines {
            if let Some(share) = top_100_surviving.map(percent) {
                writeln!(f, "{name}: {description}; {share} of its top 100 survive.")?;
            }
        }
        let best: Vec<_> = (self.gold_genes.iter().take(GENES_SHOWN))
            .filter_map(|gold| Some(format!("{} {}", gold.gene, count(gold.rank?))))
            .collect();
        writeln!(f, "Best-placed gold genes: {}.", best.join(", "))?;
        let missing = self.gold_genes.iter().filter(|gold| !gold.measured).count();
        writeln!(f, "{missing} gold gene(s) were not measured. The JSON form lists every one.")
    }
}
