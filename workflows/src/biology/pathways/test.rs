//! The test of gene sets in one stratum.
//!
//! **Purpose.** A set's genes move together from donor to donor, so they are not independent
//! witnesses. Each donor is therefore given the set's weighted mean, less that of all genes, and the
//! donors are compared: whatever correlation the genes have is in that mean's variance. In a strong
//! study nearly any set would pass, so the set must also change more than random genes do. The
//! p-value is the larger of the two, and the score is the z-score of the second.
//!
//! **Assumptions.** Those of the donor model. A gene counts by its change over its spread among all
//! donors, so one gene cannot carry a large set.
//!
//! **When they fail.** A set whose genes go both ways cancels, unless it has signed weights.

use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;

use super::Catalogue;
use crate::Cohort;
use crate::model::{Prior, normal_score, two_sided};
use crate::numerics::sparse::{Sparse, Thin};
use crate::prepare::{Prepared, columns};

/// Sets share genes and programmes, so all of them together know little more of one's variance.
const MOST_PRIOR_DF: f32 = 2.0;
/// Leading genes are given up to this p-value.
const NOMINAL: f64 = 0.05;
const MOST_LEADING: usize = 20;

pub(crate) struct SetTest {
    pub(super) set: usize,
    pub(super) genes: usize,
    pub(super) score: f32,
    pub(super) p_value: f64,
    /// Positions among the cohort's genes.
    pub(super) leading: Vec<usize>,
}

impl Catalogue {
    /// `kept` is the share of each gene's change that neither composition nor a covariate explains.
    pub fn test(&self, cohort: &Cohort, stratum: &Prepared, kept: &Array1<f32>) -> Vec<SetTest> {
        let (features, genes) = (&stratum.profiles.features, stratum.genes.len());
        let (rows, direction) = (features.nrows(), stratum.model.direction());
        let df = stratum.model.nuisance.df() as f32 - 1.0;
        if genes == 0 || df < 1.0 {
            return Vec::new();
        }
        // Genes × (each row of the model, and then the change that is kept), less the mean gene.
        let mut values = Array2::zeros((genes, rows + 1));
        values.slice_mut(s![.., ..rows]).assign(&features.t());
        values.column_mut(rows).assign(&(direction.dot(features) * kept));
        values -= &(values.sum_axis(Axis(0)) / genes as f32);
        let changes = values.column(rows).to_vec();
        let spread = values.column(rows).std(0.0) + 1e-20;
        let noise =
            values.slice(s![.., ..rows]).map_axis(Axis(1), |own| own.dot(&own) / (df + 1.0));

        let column_of = columns(stratum.genes, cohort.genes.len());
        let mut members =
            Sparse::with_capacity(genes, self.sets.iter().map(|set| set.members.len()).sum());
        for set in &self.sets {
            members.push_row(
                set.members.iter().map(|&(gene, weight)| (column_of[usize::from(gene)], weight)),
            );
        }
        let sums = members.times(&Thin::new(values.view()));
        let is_tested =
            |&set: &usize| (self.sets[set].least_genes()..genes).contains(&members.row(set).len());
        let tested = Vec::from_iter((0..self.sets.len()).filter(is_tested));

        // Each set's change, its residuals and its z-score, the first two in units of what its genes
        // would give if they were independent.
        let measure = |&set: &usize| {
            let (mut sum, mut squares, mut independent) = (0.0, 0.0, 1e-20);
            for (gene, weight) in members.row(set) {
                (sum, squares) = (sum + weight, squares + weight * weight);
                independent += weight * weight * noise[gene];
            }
            let (donors, own) = (sums.slice(s![set, ..rows]), sums[[set, rows]]);
            let change = donors.dot(&direction);
            let residuals = (donors.dot(&donors) - change * change).max(0.0) / independent;
            let score = own / spread / (squares - sum * sum / genes as f32).max(1e-20).sqrt();
            ((change * own.signum()).clamp(0.0, own.abs()) / independent.sqrt(), residuals, score)
        };
        let (effects, squares, scores): (Vec<f32>, Vec<f32>, Vec<f32>) =
            tested.iter().map(measure).collect();
        let sizes = Vec::from_iter(tested.iter().map(|&set| members.row(set).len() as f32));
        let mut prior = Prior::new(&squares, &vec![df; squares.len()], &sizes, MOST_PRIOR_DF);
        prior.variances.iter_mut().for_each(|variance| *variance = variance.max(1.0));

        let test = |(at, &set): (usize, &usize)| {
            let ((variance, df), score) = (prior.moderate(at, squares[at], df), scores[at]);
            let z = normal_score(effects[at] / variance.sqrt(), df).min(score.abs());
            let p_value = two_sided(z);
            let mut leading = Vec::new();
            if p_value <= NOMINAL {
                // Those that move the set's way by more than genes usually move.
                let parts = members
                    .row(set)
                    .map(|(gene, weight)| (weight * changes[gene] * score.signum(), gene));
                leading.extend(
                    parts.filter(|&(part, gene)| part > 0.0 && changes[gene].abs() >= spread),
                );
                leading.sort_by(|a, b| b.0.total_cmp(&a.0));
            }
            let leading =
                leading.iter().take(MOST_LEADING).map(|&(_, gene)| stratum.genes[gene]).collect();
            SetTest { set, genes: members.row(set).len(), score, p_value, leading }
        };
        tested.par_iter().enumerate().map(test).collect()
    }
}
