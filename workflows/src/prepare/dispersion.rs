//! How bursty each gene is among the cells of one donor.
//!
//! **Purpose.** Ten counts from one cell say less than one count from each of ten. A gene's counts
//! over its Fano factor are its *effective* counts, by which its change is trusted. This also puts
//! the amplified reads of full-length protocols on the footing of molecules.
//!
//! **Assumptions.** The sampled cells are as bursty as the others.
//!
//! **When they fail.** A gene that one cell in thousands makes in bulk may miss the sample.

use ndarray::Array1;

use crate::cohort::Member;

/// A gene with few counts is shrunk toward Poisson, as if by this many more.
const PRIOR_COUNTS: f32 = 3.0;

/// For each of the cohort's `genes`: its variance over its mean, given the donor and the cell's depth.
pub(super) fn fano_factors(members: &[&Member], genes: usize) -> Array1<f32> {
    // Pairs of counts that share a cell, less those that would by chance.
    let mut pairs = Array1::<f32>::zeros(genes);
    let (mut own, mut all) = (vec![0.0f32; genes], Array1::<f32>::zeros(genes));
    for member in members.iter().filter(|member| member.sample.len() > 1) {
        for (gene, count) in member.sample.iter().flat_map(|cell| cell.counts()) {
            let count = count as f32;
            own[gene] += count;
            pairs[gene] += count * (count - 1.0);
        }
        let depths = || member.sample.iter().map(|cell| cell.library() as f32);
        let chance = depths().map(|depth| depth * depth).sum::<f32>()
            / depths().sum::<f32>().max(1.0).powi(2);
        for ((own, pairs), all) in own.iter_mut().zip(&mut pairs).zip(&mut all) {
            *pairs -= chance * *own * (*own - 1.0);
            *all += std::mem::take(own);
        }
    }
    pairs.mapv_into(|pairs| pairs.max(0.0)) / (all + PRIOR_COUNTS) + 1.0
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand_distr::{Distribution, Poisson};

    use super::*;
    use crate::cohort::{CellBuilder, Totals};
    use crate::numerics::random::{Purpose, generator};

    #[test]
    fn bursts_count_and_differences_between_donors_or_depths_do_not() {
        let mut random = generator(0, Purpose::Sampling, 0);
        let members = [1.0, 8.0].map(|level: f64| {
            let cell = |at: usize| {
                let depth = (1 + at % 3) as f64;
                let means = [level * depth, depth, 1000.0 * depth];
                let [plain, bursts, rest] =
                    means.map(|mean| Poisson::new(mean).unwrap().sample(&mut random) as u64);
                Arc::new(CellBuilder::new(3).build(
                    at,
                    None,
                    [(0, plain), (1, 4 * bursts), (2, rest)].into_iter(),
                ))
            };
            Member {
                unit: 0,
                cells: 2000,
                totals: Totals::default(),
                sample: (0..2000).map(cell).collect(),
            }
        });
        let factors = fano_factors(&members.each_ref(), 3);
        assert!(factors[0] < 1.15 && (factors[1] - 4.0).abs() < 0.4, "{factors}");
    }
}
