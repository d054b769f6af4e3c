//! One score per gene from its scores in the cell types.

use std::sync::Mutex;

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::sync::{into_inner, lock};

/// Scores add as squares, as z-scores do. A gene's best cell type counts in full and each further
/// one less, so that a gene cannot win by being a little noisy everywhere.
const WEIGHTS: [f32; 4] = [1.0, 1.0 / 4.0, 1.0 / 9.0, 1.0 / 16.0];

/// Each gene's best few scores over the strata, which may arrive in any order.
pub(crate) struct Strongest {
    /// Per gene: places × analyses. A lock each, so that strata do not wait for one another.
    genes: Vec<Mutex<Box<[f32]>>>,
    analyses: usize,
}

impl Strongest {
    pub fn new(genes: usize, analyses: usize) -> Self {
        let empty = |_| Mutex::new(vec![0.0; WEIGHTS.len() * analyses].into());
        Self { genes: (0..genes).into_par_iter().map(empty).collect(), analyses }
    }

    pub fn admit(&self, genes: impl Iterator<Item = usize>, scores: &Array2<f32>) {
        let mut carried = vec![0.0; self.analyses];
        for (gene, row) in genes.zip(scores.rows()) {
            carried.iter_mut().zip(row).for_each(|(square, score)| *square = score * score);
            let mut places = lock(&self.genes[gene]);
            for place in places.chunks_mut(self.analyses) {
                for (kept, new) in place.iter_mut().zip(&mut carried) {
                    (*kept, *new) = (kept.max(*new), kept.min(*new));
                }
            }
        }
    }

    pub fn combine(self) -> Array2<f32> {
        let mut sums = Array2::zeros((self.genes.len(), self.analyses));
        sums.axis_iter_mut(Axis(0)).into_par_iter().zip(self.genes).for_each(
            |(mut sum, places)| {
                let places = into_inner(places);
                for (place, weight) in places.chunks(self.analyses).zip(WEIGHTS) {
                    sum.scaled_add(weight, &ndarray::aview1(place));
                }
            },
        );
        sums.mapv_into(f32::sqrt)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn strata_are_weighted_by_their_order_of_strength() {
        let strongest = Strongest::new(2, 1);
        for score in [3.0, 1.0, 6.0, 4.0, 5.0] {
            strongest.admit([1].into_iter(), &array![[score]]);
        }
        let expected = f32::sqrt(36.0 + 25.0 / 4.0 + 16.0 / 9.0 + 9.0 / 16.0);
        let combined = strongest.combine();
        assert!(combined[[0, 0]] == 0.0 && (combined[[1, 0]] - expected).abs() < 1e-5);
    }
}
