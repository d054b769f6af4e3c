//! Discounts genes that a cell type may only have picked up from others as ambient RNA.

use ndarray::Array1;
use rayon::prelude::*;

use crate::cohort::{Cohort, Stratum};

/// Below this share of its level in another cell type, a gene may be ambient.
const SUSPECT_SHARE: f32 = 0.15;
/// A share is lowered by this many standard errors before it is believed, so that the few counts
/// of a small cell type set no peak.
const DOUBT: f32 = 2.0;

/// Each gene's highest share of the counts in any cell type and group.
pub(super) struct Peaks(Vec<f32>);

impl Peaks {
    pub fn new(cohort: &Cohort) -> Self {
        let higher =
            |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
        let shares = cohort.cell_types.par_iter().map(|stratum| shares(cohort, stratum, DOUBT));
        Self(shares.reduce(|| vec![0.0; cohort.genes.len()], higher))
    }

    /// The share of its score that each of a stratum's `genes` keeps.
    pub fn credit(&self, cohort: &Cohort, stratum: &Stratum, genes: &[usize]) -> Array1<f32> {
        if cohort.is_tissue(stratum) {
            return Array1::ones(genes.len());
        }
        let shares = shares(cohort, stratum, 0.0);
        let credit = |&gene: &usize| {
            (shares[gene] / (SUSPECT_SHARE * self.0[gene]).max(f32::MIN_POSITIVE)).min(1.0)
        };
        genes.iter().map(credit).collect()
    }
}

/// Every gene's share of the counts in the group where it is higher, less `doubt` standard errors.
fn shares(cohort: &Cohort, stratum: &Stratum, doubt: f32) -> Vec<f32> {
    let mut shares = vec![0.0f32; cohort.genes.len()];
    for (counts, library) in cohort.counts_by_group(stratum) {
        for (share, count) in shares.iter_mut().zip(counts) {
            *share = share.max((count - doubt * count.sqrt()) / library);
        }
    }
    shares
}
