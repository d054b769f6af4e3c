//! Each group's plain counts, which bound what the donor model may claim of a scarce gene.
//!
//! The log of a handful of reads is far from normal, so three reads in three shallow libraries can
//! give a huge t, as can a hundred in one cell of each of two donors. No change is surer than it
//! would be if donors did not differ at all.

use std::ops::Range;

use ndarray::{Array1, Array2};
use statrs::function::beta::beta_reg;

/// With more counts than this in the higher group, the t-test needs no guard.
const FEW_COUNTS: f32 = 100.0;

/// Per gene, for the controls and the cases and then, in a trial, for their baselines.
pub(crate) struct GroupCounts {
    counts: Vec<Array1<f32>>,
    /// The summed sizes of the libraries that measured the gene.
    exposures: Vec<Array1<f32>>,
}

impl GroupCounts {
    /// `counts` is members × genes, and `unmeasured` has the genes that each member lacks. Each
    /// member is in one of `count` groups.
    pub(super) fn new(
        counts: &Array2<f32>,
        sizes: &[f32],
        (groups, count): (&[usize], usize),
        unmeasured: &[Vec<usize>],
    ) -> Self {
        let zeros = || vec![Array1::zeros(counts.ncols()); count];
        let mut sums = Self { counts: zeros(), exposures: zeros() };
        for (member, row) in counts.rows().into_iter().enumerate() {
            let group = groups[member];
            sums.counts[group] += &row;
            sums.exposures[group] += sizes[member];
            for &gene in &unmeasured[member] {
                sums.counts[group][gene] -= row[gene];
                sums.exposures[group][gene] -= sizes[member];
            }
        }
        sums
    }

    /// The counts over their Fano factors: as many independent ones would say as much.
    pub fn effective(mut self, fano_factors: &Array1<f32>) -> Self {
        self.counts.iter_mut().for_each(|counts| *counts /= fano_factors);
        self
    }

    pub(super) fn groups(&self) -> Range<usize> {
        0..self.counts.len()
    }

    /// Each gene's share of the libraries of these groups.
    pub(super) fn shares(&self, groups: Range<usize>) -> Array1<f32> {
        let sum = |parts: &[Array1<f32>]| {
            groups.clone().fold(Array1::zeros(parts[0].len()), |sum, group| sum + &parts[group])
        };
        sum(&self.counts) / sum(&self.exposures).mapv_into(|size: f32| size.max(1.0))
    }

    /// The least two-sided p-value of the Poisson tests that the first group of a pair is above the
    /// second; 0 where it has many counts.
    pub fn least_p_value(&self, gene: usize, rises: &[[usize; 2]]) -> f64 {
        rises.iter().map(|&pair| self.test(gene, pair)).fold(1.0, f64::min)
    }

    fn test(&self, gene: usize, groups: [usize; 2]) -> f64 {
        let [own, other] = groups.map(|group| self.counts[group][gene]);
        if own > FEW_COUNTS {
            return 0.0;
        }
        let [size, rest] = groups.map(|group| f64::from(self.exposures[group][gene].max(1.0)));
        if own <= 0.0 {
            return 1.0;
        }
        // The binomial's upper tail, for counts that need not be whole.
        (2.0 * beta_reg(own.into(), f64::from(other) + 1.0, size / (size + rest))).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_bound_is_the_chance_that_every_count_falls_in_the_smaller_group() {
        let counts = array![[3.0, 500.0], [0.0, 0.0], [7.0, 0.0]];
        let sums = GroupCounts::new(
            &counts,
            &[10.0, 90.0, 50.0],
            (&[0, 1, 1], 2),
            &[vec![], vec![], vec![0]],
        );
        assert!((sums.least_p_value(0, &[[0, 1]]) - 2.0 * 0.1f64.powi(3)).abs() < 1e-9);
        assert_eq!(
            (sums.least_p_value(0, &[[1, 0]]), sums.least_p_value(1, &[[0, 1]])),
            (1.0, 0.0)
        );
        let in_bursts = sums.effective(&array![1.0, 200.0]).least_p_value(1, &[[0, 1]]);
        assert!((in_bursts / (2.0 * (1f64 / 15.0).powf(2.5)) - 1.0).abs() < 1e-6);
    }
}
