//! limma-voom on the whole tissue's pseudobulk: the yardstick for replication.
//!
//! The steps are those of edgeR's `filterByExpr` and TMM, then limma's `voom` and `eBayes`, with
//! their defaults. They share no code with the workflows' model, which they judge.

mod empirical_bayes;
mod library;
mod trend;

use genesift_workflows::Cohort;
use genesift_workflows::design::Unit;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::regression::{Fit, Model};

/// Fewer expressed genes give no mean-variance trend.
const LEAST_GENES: usize = 10;
pub(crate) const NO_TEST: &str = "There are too few donors or expressed genes for limma-voom, so \
    that baseline is left out and these data do not count for replication.";

/// How one gene differs between cases and controls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub log2_fold_change: f64,
    /// None for a gene that is too weakly expressed to test, as is the p-value.
    pub t: Option<f64>,
    pub p_value: Option<f64>,
}

impl Change {
    /// Orders genes as their p-values do, which can be too small to tell apart. The untested are last.
    pub fn strength(&self) -> f64 {
        self.t.map_or(-1.0, f64::abs)
    }
}

/// One change per gene of the cohort; none if the design leaves nothing to estimate noise from.
pub(crate) fn changes(cohort: &Cohort) -> Option<Vec<Change>> {
    if cohort.design.exploratory {
        return None;
    }
    let members = &cohort.tissue.members;
    let units = || members.iter().map(|member| &cohort.design.units[member.unit]);
    let counts: Vec<Vec<u64>> = members.iter().map(|member| member.totals.to_vec()).collect();
    let is_case: Vec<bool> = units().map(|unit| unit.is_case && !unit.is_reference).collect();
    let is_tested = library::is_expressed(&counts, &is_case);
    let tested: Vec<usize> = (0..is_tested.len()).filter(|&gene| is_tested[gene]).collect();
    if tested.len() < LEAST_GENES {
        return None;
    }

    // Each paired donor has an intercept, and the unpaired share the first.
    let is_paired = |donor| units().filter(|unit| unit.donor == donor).count() > 1;
    let blocks = units().map(|unit| if is_paired(unit.donor) { unit.donor + 1 } else { 0 });
    // What a run infers must not move the yardstick that it is judged by.
    let are_named = !cohort.design.findings.inferred.iter().any(|key| key == "covariate_keys");
    let covariates = (cohort.design.covariates.iter().filter(|_| are_named))
        .flat_map(|covariate| &covariate.columns)
        .map(|column| members.iter().map(|member| column[member.unit]).collect());
    // An interaction is tested beside each of its factors, as a trial's change is beside the visit.
    let is_later = |unit: &Unit| !unit.is_baseline && !unit.is_reference;
    let is_interaction = units().any(|unit| unit.is_reference);
    let factors = [
        units().map(|unit| f64::from(!is_later(unit))).collect(),
        units().map(|unit| f64::from(is_interaction && unit.is_case)).collect(),
    ];
    let condition =
        units().map(|unit| unit.phenotype.unwrap_or(f64::from(unit.is_case && is_later(unit))));
    let model = Model::new(blocks.collect(), factors.into_iter().chain(covariates));
    let model = model.with_condition(condition.collect())?;
    let fits = weighted_fits(&counts, &tested, &model);

    let variances: Vec<f64> = tested.iter().map(|&gene| fits[gene].variance).collect();
    let own_df = model.residual_df;
    let (prior_df, prior_variance) = empirical_bayes::prior(&variances, own_df);
    let df = (own_df + prior_df).min(own_df * tested.len() as f64);
    let null = StudentsT::new(0.0, 1.0, df).ok()?;
    let change = |(fit, is_tested): (&Fit, bool)| {
        let t = fit.moderated_t(own_df, prior_df, prior_variance);
        let t = (is_tested && t.is_finite()).then_some(t);
        Change { log2_fold_change: fit.effect, t, p_value: t.map(|t| 2.0 * null.sf(t.abs())) }
    };
    Some(fits.iter().zip(is_tested).map(change).collect())
}

/// Fits every gene, with precision weights from the mean-variance trend of the `tested` ones.
fn weighted_fits(counts: &[Vec<u64>], tested: &[usize], model: &Model) -> Vec<Fit> {
    let log_sizes: Vec<f64> =
        library::effective_sizes(counts, tested).iter().map(|size| (size + 1.0).log2()).collect();
    let log_shares = |gene: usize| -> Vec<f64> {
        let samples = counts.iter().zip(&log_sizes);
        samples.map(|(sample, size)| (sample[gene] as f64 + 0.5).log2() - size).collect()
    };
    let equal = vec![1.0; counts.len()];
    let point = |&gene: &usize| {
        let values = log_shares(gene);
        let log_count = values.iter().chain(&log_sizes).sum::<f64>() / values.len() as f64;
        (log_count, model.fit(&values, &equal).variance.powf(0.25))
    };
    let trend = trend::lowess(tested.par_iter().map(point).collect());
    let fit = |gene: usize| {
        let values = log_shares(gene);
        let residuals = model.residuals(&values);
        // By the fitted log count.
        let weight = |at: usize| trend(values[at] - residuals[at] + log_sizes[at]).powi(-4);
        model.fit(&values, &Vec::from_iter((0..values.len()).map(weight)))
    };
    (0..counts[0].len()).into_par_iter().map(fit).collect()
}
