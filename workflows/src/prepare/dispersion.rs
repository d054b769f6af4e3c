//! How bursty each gene is among the cells of one donor.
//!
//! **Purpose.** Ten counts from one cell say less than one count from each of ten. A gene's counts
//! over its Fano factor are its *effective* counts, by which its change is trusted. This also puts
//! the amplified reads of full-length protocols on the footing of molecules.
//!
//! **Assumptions.** A gene is as bursty in one donor as in another.
//!
//! **When they fail.** A gene that bursts only in cases is trusted less in both groups.

use std::ops::Range;

use ndarray::Array1;

use crate::cohort::{Cell, Member};

/// A gene with few counts is shrunk toward Poisson, as if by this many more.
const PRIOR_COUNTS: f32 = 3.0;

/// Sums over the cells of some members.
pub(super) struct Bursts {
    /// For each of the cohort's genes, its counts and the pairs of them that share a cell.
    genes: Vec<[u64; 2]>,
    /// For each member, the squares of its cells' depths.
    squares: Vec<u128>,
}

impl Bursts {
    pub fn new(members: usize, genes: usize) -> Self {
        Self { genes: vec![[0; 2]; genes], squares: vec![0; members] }
    }

    /// `runs` are each member's among the `cells`.
    pub fn add(&mut self, cells: &[&Cell], runs: &[Range<usize>]) {
        for (squares, run) in self.squares.iter_mut().zip(runs) {
            *squares += cells[run.clone()]
                .iter()
                .map(|cell| u128::from(cell.library()).pow(2))
                .sum::<u128>();
        }
        for cell in cells {
            for (gene, count) in cell.counts() {
                let (sums, count) = (&mut self.genes[gene], u64::from(count));
                *sums = [sums[0] + count, sums[1] + count * (count - 1)];
            }
        }
    }

    /// For each of `genes`, its variance over its mean, given the donor and the cell's depth.
    pub fn fano_factors(&self, members: &[&Member], genes: &[usize]) -> Array1<f32> {
        let mut pairs = Array1::from_iter(self.genes.iter().map(|sums| sums[1] as f64));
        // Less those that would share a cell by chance.
        for (member, &squares) in members.iter().zip(&self.squares) {
            let chance = squares as f64 / (member.totals.library().max(1) as f64).powi(2);
            for (pairs, own) in pairs.iter_mut().zip(member.totals.to_vec()) {
                *pairs -= chance * own as f64 * (own as f64 - 1.0);
            }
        }
        let factor = |&gene: &usize| {
            1.0 + pairs[gene].max(0.0) as f32 / (self.genes[gene][0] as f32 + PRIOR_COUNTS)
        };
        genes.iter().map(factor).collect()
    }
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
            let (sample, mut totals) = (Vec::from_iter((0..2000).map(cell)), Totals::new(3));
            for &(gene, count) in sample.iter().flat_map(|cell| &cell.entries) {
                totals.add(gene, count.into());
            }
            Member::new(0, 2000, totals, sample)
        });
        let mut bursts = Bursts::new(2, 3);
        let cells = members.iter().flat_map(|member| &member.sample).map(|cell| &**cell);
        bursts.add(&Vec::from_iter(cells), &[0..2000, 2000..4000]);
        let factors = bursts.fano_factors(&members.each_ref(), &[0, 1]);
        assert!(factors[0] < 1.15 && (factors[1] - 4.0).abs() < 0.4, "{factors}");
    }
}
