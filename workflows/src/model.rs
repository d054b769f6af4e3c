//! The one donor-level linear model: response ~ condition + covariates (+ donor or batch).
//!
//! The condition is being a case, a phenotype, being a case after baseline, or an interaction.
//!
//! **Purpose.** To make donors, not cells, the replicates of every workflow. It follows limma:
//! weighted least squares, then empirical-Bayes variances that give a moderated t.
//!
//! **Assumptions.** Donors are independent, effects add on the response's scale, and both groups
//! vary alike once weighted.
//!
//! **When they fail.** Relatives, or two biopsies of one person under two names, make p-values too
//! small. So does a small group that varies more than the large one, or a large group with subtypes
//! that a small group happens to lack. A batch that coincides with disease is taken for disease.

mod empirical_bayes;
mod fit;
mod group_counts;
mod log_cpm;
mod voom;

use std::ops::Range;

pub(crate) use empirical_bayes::Prior;
pub(crate) use fit::{
    Estimates, Responses, UNIT_CHANGE, evidence, normal_score, shrinkage, two_sided,
};
pub(crate) use group_counts::GroupCounts;
pub(crate) use log_cpm::LogCpm;
pub(crate) use voom::Voom;

use crate::cohort::Member;
use crate::design::{Design, Nuisance, Row};

/// The model for the units that one stratum has, its *members*.
///
/// It is fitted in several *analyses*: first with all donors, then without each of some in turn.
#[derive(Clone)]
pub(crate) struct DonorModel {
    /// The design's number of each member.
    pub units: Vec<usize>,
    /// Each member's weight, where a response has no precision weights of its own.
    pub weights: Vec<f32>,
    pub is_higher: Vec<bool>,
    /// What each member is regressed on.
    pub values: Vec<f32>,
    pub nuisance: Nuisance,
    /// The same with the covariates that only the genes that follow them are adjusted for.
    fullest: Nuisance,
    /// The covariates that this stratum has too few donors for.
    pub unadjusted: Vec<String>,
    /// The rows that each analysis leaves out.
    pub left_out: Vec<Range<usize>>,
    /// The share of the variance between samples that those of one block have in common.
    correlation: f32,
    /// Each member's [`Unit::quality`](crate::design::Unit).
    qualities: Vec<f32>,
    /// The most weight that other responses' variances may have.
    pub most_prior_df: f32,
    /// The controls and the cases that a comparison needs.
    least: [usize; 2],
}

impl DonorModel {
    /// `left_out` has the blocks to leave out in turn.
    pub fn new(design: &Design, members: &[&Member], left_out: &[usize]) -> Self {
        let units: Vec<usize> = members.iter().map(|member| member.unit).collect();
        let weights: Vec<f32> = members.iter().map(|member| member.weight(design)).collect();
        let own = || units.iter().map(|&unit| &design.units[unit]);
        let values: Vec<f32> = own().map(|unit| unit.value).collect();
        let mut nuisance = design.nuisance(&units, &weights);
        let mut unadjusted = Vec::new();
        for covariate in &design.covariates {
            match nuisance.with(covariate) {
                // Pairing absorbs a donor's own traits.
                extended if extended.df() == nuisance.df() => {}
                extended if extended.can_estimate(&values) => nuisance = extended,
                _ => unadjusted.push(covariate.name.clone()),
            }
        }
        let add = |model: Nuisance, covariate| {
            Some(model.with(covariate))
                .filter(|extended| extended.can_estimate(&values))
                .unwrap_or(model)
        };
        let fullest = design.by_gene.iter().fold(nuisance.clone(), add);
        let rows_of = |&block: &usize| {
            let is_own = |row: &Row| design.units[units[row.first()]].block == block;
            let start = nuisance.rows.iter().position(is_own).unwrap_or(0);
            start..start + nuisance.rows[start..].iter().take_while(|row| is_own(row)).count()
        };
        Self {
            left_out: std::iter::once(0..0).chain(left_out.iter().map(rows_of)).collect(),
            is_higher: own().map(|unit| unit.is_higher()).collect(),
            most_prior_df: f32::INFINITY,
            qualities: own().map(|unit| unit.quality).collect(),
            correlation: design.random_effect.as_ref().map_or(0.0, |effect| effect.correlation),
            least: design.least_blocks(),
            units,
            weights,
            values,
            nuisance,
            fullest,
            unadjusted,
        }
    }

    pub fn analyses(&self) -> usize {
        self.left_out.len()
    }

    /// The weighted condition less the nuisance, of unit length.
    pub fn direction(&self) -> ndarray::Array1<f32> {
        self.nuisance.direction(|member| self.values[member])
    }

    /// What each member's value is multiplied by in the ordinary effect, where members are weighted
    /// alike for every response.
    pub fn coefficients(&self) -> Vec<f32> {
        let length = (self.nuisance.spread(&self.values) as f32).max(f32::MIN_POSITIVE).sqrt();
        let of_rows = self.direction() * &self.nuisance.roots / length;
        let mut coefficients = vec![0.0; self.units.len()];
        for (row, own) in self.nuisance.rows.iter().zip(of_rows) {
            row.parts.iter().for_each(|&(member, factor)| coefficients[member] += own * factor);
        }
        coefficients
    }
}

#[cfg(test)]
mod tests;
