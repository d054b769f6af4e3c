//! Tells a change in expression from a change in the shares of cell types, in the whole tissue.

use ndarray::Array1;

use super::CellTypeEffects;
use crate::cohort::Cohort;

/// What a whole-tissue change is worth if composition explains all of it, and if it explains none.
/// The latter is below one, so that a gene is put down to a cell type where one will do.
const CREDIT: [f32; 2] = [0.5, 0.9];

/// The share of its score that each gene of the `tissue` keeps, by how far the cell types that
/// express it show the same change within themselves.
pub(super) fn credit(
    cohort: &Cohort,
    tissue: &CellTypeEffects,
    types: &[CellTypeEffects],
) -> Array1<f32> {
    // Per gene: its counts in the cell types, and their fold changes weighted by those.
    let mut within = vec![(0.0, 0.0); cohort.genes.len()];
    for (stratum, effects) in cohort.strata().into_iter().zip(types) {
        let counts = stratum.gene_totals();
        for effect in &effects.genes {
            let (count, sums) = (counts[effect.position] as f32, &mut within[effect.position]);
            *sums = (sums.0 + count, sums.1 + count * effect.log2_fold_change.unwrap_or(0.0));
        }
    }
    let credit = |effect: &super::Effect| {
        let (counts, change) = within[effect.position];
        let explained = change / (counts * effect.log2_fold_change.unwrap_or(0.0));
        CREDIT[0] + (CREDIT[1] - CREDIT[0]) * if explained > 0.0 { explained.min(1.0) } else { 0.0 }
    };
    tissue.genes.iter().map(credit).collect()
}
