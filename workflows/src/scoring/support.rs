//! How much of the study stands behind a stratum, with all donors and without each in turn.

use ndarray::Array1;

use crate::cohort::{Cohort, Stratum};

pub(super) struct Support<'a> {
    cohort: &'a Cohort,
    /// The block that each analysis leaves out.
    analyses: Vec<Option<usize>>,
}

impl<'a> Support<'a> {
    pub fn new(cohort: &'a Cohort, left_out: &[usize]) -> Self {
        let analyses = [None].into_iter().chain(left_out.iter().copied().map(Some)).collect();
        Self { cohort, analyses }
    }

    /// From 0 to 1, by the precision of the stratum's comparison beside the whole tissue's. There are
    /// many small types, and one of them would otherwise win by chance.
    pub fn of(&self, stratum: &Stratum) -> Array1<f32> {
        let variance = |stratum: &Stratum, out: Option<usize>| -> f32 {
            let design = &self.cohort.design;
            let mut weights = vec![0.0_f32; design.question.replicate_groups()];
            for member in
                stratum.members.iter().filter(|one| Some(design.units[one.unit].block) != out)
            {
                weights[design.units[member.unit].replicate_group()] += member.weight(design);
            }
            weights.iter().map(|weight| weight.max(1e-6).recip()).sum()
        };
        let share =
            |&out| (variance(&self.cohort.tissue, out) / variance(stratum, out)).sqrt().sqrt();
        self.analyses.iter().map(share).collect()
    }

    /// For each analysis, whether `stratum` has enough donors to be compared.
    pub fn is_compared(&self, stratum: &Stratum) -> Vec<bool> {
        let design = &self.cohort.design;
        let is_compared = |&out: &Option<usize>| {
            let units = stratum.members.iter().map(|member| &design.units[member.unit]);
            design.can_compare(units.filter(|unit| Some(unit.block) != out))
                && !stratum.is_confounded
        };
        self.analyses.iter().map(is_compared).collect()
    }

    pub fn analyses(&self) -> usize {
        self.analyses.len()
    }
}
