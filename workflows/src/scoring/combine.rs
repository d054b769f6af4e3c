//! One scale for all cell types, and their sum.

use std::sync::{Mutex, PoisonError};

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::empirical_p::neg_log_p;
use crate::model::Labellings;
use crate::numerics::summary::top_mean;

/// A labelling's strength is the mean of this many of its best scores.
const TOP_GENES: usize = 50;
/// A gene's best cell type counts in full and each further one less, so that a gene cannot win
/// by being a little noisy everywhere.
const WEIGHTS: [f32; 4] = [1.0, 1.0 / 4.0, 1.0 / 9.0, 1.0 / 16.0];
/// As a share of their mean: two or three permutations can agree by luck.
const LEAST_DEVIATION: f32 = 0.05;

/// What the top genes score under each labelling, and what permuted labels give.
struct Strengths {
    each: Vec<f32>,
    /// The mean and standard deviation over the permuted labellings.
    chance: Option<(f32, f32)>,
}

impl Strengths {
    fn new(scores: &Array2<f32>, nulls: impl Iterator<Item = usize>) -> Self {
        let each: Vec<f32> = (scores.axis_iter(Axis(1)).into_par_iter())
            .map(|column| top_mean(column.iter().copied(), TOP_GENES))
            .collect();
        // A permutation that a covariate absorbs says nothing about chance.
        let nulls: Array1<f32> = nulls.map(|at| each[at]).filter(|&null| null > 0.0).collect();
        Self { each, chance: nulls.mean().map(|mean| (mean, nulls.std(0.0))) }
    }
}

/// Scales one stratum's genes × labellings so that a good permutation's top genes score one. A
/// stratum whose noise is large, or erratic, thus gains nothing from it.
pub(super) fn scale_to_chance(scores: Array2<f32>, nulls: &[usize]) -> Array2<f32> {
    let strengths = Strengths::new(&scores, nulls.iter().copied());
    let chance = strengths.chance.map_or(strengths.each[0], |(mean, deviation)| mean + deviation);
    scores / chance.max(f32::MIN_POSITIVE)
}

/// One workflow's scores over all strata.
pub(crate) struct Combined {
    /// Genes × labellings, as [`neg_log_p`].
    pub scores: Array2<f32>,
    /// How far each labelling's top genes exceed those of permuted ones, in standard deviations.
    pub excess: Vec<f32>,
}

impl Combined {
    pub(super) fn new(strongest: Strongest, labellings: &Labellings) -> Self {
        let scores = strongest.combine();
        let Strengths { each, chance } = Strengths::new(&scores, labellings.nulls.clone());
        let excess = |strength: &f32| {
            chance.map_or(0.0, |(mean, deviation)| {
                (strength - mean) / deviation.max(LEAST_DEVIATION * mean)
            })
        };
        Self { scores: neg_log_p(&scores, labellings), excess: each.iter().map(excess).collect() }
    }
}

/// Each gene's best few scores over the strata, which may arrive in any order.
pub(super) struct Strongest {
    /// Per gene: places × labellings. A lock each, so that strata do not wait for one another.
    genes: Vec<Mutex<Box<[f32]>>>,
    labellings: usize,
}

impl Strongest {
    pub fn new(genes: usize, labellings: usize) -> Self {
        let empty = |_| Mutex::new(vec![0.0; WEIGHTS.len() * labellings].into());
        Self { genes: (0..genes).into_par_iter().map(empty).collect(), labellings }
    }

    pub fn admit(&self, genes: &[usize], scores: Array2<f32>) {
        let mut carried = vec![0.0; self.labellings];
        for (&gene, row) in genes.iter().zip(scores.rows()) {
            row.assign_to(&mut carried[..]);
            let mut places = self.genes[gene].lock().unwrap_or_else(PoisonError::into_inner);
            for place in places.chunks_mut(self.labellings) {
                for (kept, new) in place.iter_mut().zip(&mut carried) {
                    (*kept, *new) = (kept.max(*new), kept.min(*new));
                }
            }
        }
    }

    fn combine(self) -> Array2<f32> {
        let mut sums = Array2::zeros((self.genes.len(), self.labellings));
        sums.axis_iter_mut(Axis(0)).into_par_iter().zip(self.genes).for_each(
            |(mut sum, places)| {
                let places = places.into_inner().unwrap_or_else(PoisonError::into_inner);
                for (place, weight) in places.chunks(self.labellings).zip(WEIGHTS) {
                    sum.scaled_add(weight, &ndarray::aview1(place));
                }
            },
        );
        sums
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn strata_are_weighted_by_their_order_of_strength() {
        let strongest = Strongest::new(2, 1);
        for score in [9.0, 1.0, 36.0, 16.0, 20.0] {
            strongest.admit(&[1], array![[score]]);
        }
        let expected = 36.0 + 20.0 / 4.0 + 16.0 / 9.0 + 9.0 / 16.0;
        let combined = strongest.combine();
        assert!(combined[[0, 0]] == 0.0 && (combined[[1, 0]] - expected).abs() < 1e-5);
    }

    #[test]
    fn a_noisy_stratum_gains_nothing_from_its_noise() {
        let observed = |scores| scale_to_chance(scores, &[1, 2])[[0, 0]];
        assert_eq!(observed(array![[3.0, 1.0, 1.0]]), 3.0);
        assert_eq!(observed(array![[30.0, 10.0, 10.0]]), 3.0);
        assert_eq!(observed(array![[30.0, 5.0, 15.0]]), 2.0);
    }
}
