//! What a reader wants to know of each gene in a stratum, whichever workflow ranked it.

use crate::cohort::{Cohort, Stratum};
use crate::prepare::{PER_TEN_THOUSAND, Prepared};

pub(crate) struct Effects {
    /// Cases less controls in log2(1 + counts per 10,000), by the donor model.
    pub log2_fold_change: Vec<f32>,
    /// The share of donors on their arm's side.
    pub agreement: Vec<f32>,
    /// Counts per 10,000 in controls and in cases.
    pub levels: [Vec<f32>; 2],
}

impl Effects {
    pub(super) fn new(cohort: &Cohort, stratum: &Stratum, prepared: &Prepared) -> Self {
        let genes = &prepared.expression.genes;
        Self {
            log2_fold_change: (&prepared.gene_fit.effect.column(0) / 2f32.ln()).to_vec(),
            agreement: prepared.model.agreement(&prepared.profiles),
            levels: arm_levels(cohort, stratum)
                .map(|all| genes.iter().map(|&at| all[at]).collect()),
        }
    }
}

/// Every gene's counts per 10,000, as a mean over control donors and over case donors.
pub(super) fn arm_levels(cohort: &Cohort, stratum: &Stratum) -> [Vec<f32>; 2] {
    [false, true].map(|arm| {
        let members =
            || stratum.members.iter().filter(|m| cohort.design.units[m.unit].is_case == arm);
        let count = members().count() as f32;
        let mut levels = vec![0.0; cohort.genes.len()];
        for member in members() {
            let scale = PER_TEN_THOUSAND / member.totals.library().max(1) as f32 / count;
            for (level, total) in levels.iter_mut().zip(member.totals.to_vec()) {
                *level += total as f32 * scale;
            }
        }
        levels
    })
}
