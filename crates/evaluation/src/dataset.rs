//! What the cells add to an evaluation: the universe, the prior, baselines and reruns.

mod baselines;
mod priors;
mod pseudobulk;
mod runs;
mod wilcoxon;

use std::path::Path;
use std::sync::Arc;

use genesift_anndata::AnnData;
use genesift_core::Monitor;
use genesift_workflows::params::Annotation;
use genesift_workflows::{Cohort, Params, annotation};
pub(crate) use priors::{SetCounts, read_priors};
pub(crate) use runs::{Job, NO_PERMUTATION, Run};
use serde_json::{Map, Value};

use crate::prior::Prior;
use crate::universe::Universe;
use crate::voom::{self, Change};
use crate::{Result, Truth};

pub(crate) const PRIOR_ALONE: &str = "prior_alone";
pub(crate) const LIMMA_VOOM: &str = "limma_voom";
pub(crate) const PERMUTED_LABELS: &str = "permuted_labels";
const LEAST_COUNTS: u64 = 10;
const NO_PLAIN_GROUPS: &str =
    "The baselines wilcoxon and pseudobulk compare two plain groups, and were left out.";

/// A file's cells, ready to judge rankings. Every list of scores follows `genes`.
pub(crate) struct Dataset<'a> {
    pub cohort: Cohort,
    pub monitor: &'a Monitor,
    /// The symbols of the genes that have enough counts, in alphabetical order.
    pub genes: Vec<String>,
    /// What limma-voom finds, if it can be run.
    pub changes: Option<Vec<Change>>,
    /// The weight that annotation gives each gene.
    pub weights: Vec<f64>,
    pub warnings: Vec<String>,
    /// The position in the cohort of each gene.
    positions: Vec<usize>,
    /// The baselines that the beyond-prior AUROC takes out: name, description and scores.
    known_beforehand: Vec<(String, String, Vec<f64>)>,
}

/// The params under `overrides`, with the GMT file that they name. That is relative to `folder`,
/// or else to their own output folder.
pub(crate) fn read_params(
    mut json: Value,
    overrides: Map<String, Value>,
    folder: Option<&Path>,
) -> Result<Params> {
    if let Some(keys) = json.as_object_mut() {
        keys.extend(overrides);
    }
    let mut params = Params::from_json(&json).map_err(genesift_workflows::Error::from)?;
    if let Annotation::File(path) = &params.annotation {
        let path = folder.unwrap_or(&params.output_dir).join(path);
        params.annotation_sets = Some(Arc::new(genesift_core::text::read_gmt(&path)?));
    }
    Ok(params)
}

pub(crate) fn read_cohort(path: &Path, params: &Params, monitor: &Monitor) -> Result<Cohort> {
    let data = AnnData::open(path).map_err(genesift_workflows::Error::from)?;
    Ok(Cohort::read(&data, params, monitor)?)
}

impl<'a> Dataset<'a> {
    pub fn read(
        path: &Path,
        params: &Params,
        priors: &[SetCounts],
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let cohort = read_cohort(path, params, monitor)?;
        let totals = cohort.gene_totals();
        let mut positions: Vec<_> =
            (0..totals.len()).filter(|&at| totals[at] >= LEAST_COUNTS).collect();
        positions.sort_by_key(|&at| cohort.genes[at].symbol());
        let genes = || positions.iter().map(|&at| cohort.genes[at]);

        let expression = positions.iter().map(|&at| totals[at] as f64).collect();
        let mut known_beforehand =
            vec![("expression_level".into(), "the gene's total counts".into(), expression)];
        for SetCounts { name, sets, counts, .. } in priors {
            let description = format!("the number of {sets} that hold the gene");
            let counts = genes().map(|gene| counts[gene.index()].into()).collect();
            known_beforehand.push((name.clone(), description, counts));
        }
        // The same yardstick, however the ranking under test was annotated.
        let mut built_in = params.clone();
        (built_in.annotation, built_in.prior_weight) = (Annotation::Builtin, 1.0);
        let weights = annotation::weights(&cohort.genes, &built_in)?;
        let weights = positions.iter().map(|&at| f64::from(weights[at])).collect();
        let changes: Option<Vec<Change>> =
            voom::changes(&cohort).map(|all| positions.iter().map(|&at| all[at]).collect());

        let mut warnings = cohort.design.findings.warnings.clone();
        warnings.extend(priors.iter().flat_map(|prior| prior.warnings.clone()));
        warnings.extend(changes.is_none().then(|| voom::NO_TEST.into()));
        warnings.extend(cohort.design.question.comparison().map(|_| NO_PLAIN_GROUPS.into()));
        let genes = genes().map(|gene| gene.symbol().into()).collect();
        Ok(Self { cohort, monitor, genes, changes, weights, warnings, positions, known_beforehand })
    }

    pub fn universe(&'a self, truth: &'a Truth) -> Result<Universe<'a>> {
        let coding = self.positions.iter().map(|&at| self.cohort.genes[at].is_protein_coding());
        let known = self.known_beforehand.iter().map(|(_, _, scores)| &scores[..]);
        Universe::new(&self.genes, truth, Some(Prior::new(known, &Vec::from_iter(coding))))
    }
}
