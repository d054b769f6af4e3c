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
const PRIOR_COUNTS: f64 = 3.0;

/// Sums over the cells of some members.
pub(super) struct Bursts {
    /// For each of the cohort's genes, the pairs of its counts that share a cell.
    pairs: Vec<u64>,
    /// For each member, the sum of its cells' depths, and that of their squares.
    depths: Vec<[u128; 2]>,
}

impl Bursts {
    pub fn new(members: usize, genes: usize) -> Self {
        Self { pairs: vec![0; genes], depths: vec![[0; 2]; members] }
    }

    /// `runs` are each member's among the `cells`.
    pub fn add(&mut self, cells: &[&Cell], runs: &[Range<usize>]) {
        for (sums, run) in self.depths.iter_mut().zip(runs) {
            for cell in &cells[run.clone()] {
                let depth = u128::from(cell.library());
                *sums = [sums[0] + depth, sums[1] + depth * depth];
                cell.counts().for_each(|(gene, n)| self.pairs[gene] += u64::from(n * (n - 1)));
            }
        }
    }

    /// For each of `genes`, its variance over its mean, given the donor and the cell's depth.
    pub fn fano_factors(&self, members: &[&Member], genes: &[usize]) -> Array1<f32> {
        let mut excess = Array1::from_iter(genes.iter().map(|&gene| self.pairs[gene] as f64));
        let mut counts = Array1::from_elem(genes.len(), PRIOR_COUNTS);
        for (member, sums) in members.iter().zip(&self.depths) {
            let [depth, squares] = sums.map(|sum| sum.max(1) as f64);
            let (totals, library) = (member.totals.to_vec(), member.totals.library().max(1) as f64);
            let own = Array1::from_iter(genes.iter().map(|&gene| totals[gene] as f64));
            // Some pairs share a cell by chance.
            excess.scaled_add(-squares / (library * library), &(&own * (&own - 1.0)));
            // A donor's own mean takes up one cell's worth of its counts.
            counts.scaled_add((depth - squares / depth) / library, &own);
        }
        (excess / counts).mapv(|excess| 1.0 + excess.max(0.0) as f32)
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
    fn bursts_count_however_few_cells_a_donor_has_and_levels_or_depths_do_not() {
        let mut random = generator(0, Purpose::Sampling, 0);
        for (donors, size) in [(2, 2000), (2000, 2)] {
            let members = Vec::from_iter((0..donors).map(|donor| {
                let cell = |at: usize| {
                    let (level, depth) = ([1.0, 8.0][donor % 2], (1 + at % 3) as f64);
                    let means = [level * depth, depth, 1000.0 * depth];
                    let [plain, bursts, rest] =
                        means.map(|mean| Poisson::new(mean).unwrap().sample(&mut random) as u64);
                    let counts = [(0, plain), (1, 4 * bursts), (2, rest)];
                    Arc::new(CellBuilder::new(3).build(at, None, counts.into_iter()))
                };
                let (sample, mut totals) = (Vec::from_iter((0..size).map(cell)), Totals::new(3));
                for &(gene, count) in sample.iter().flat_map(|cell| &cell.entries) {
                    totals.add(gene, count.into());
                }
                Member::new(0, size, totals, sample)
            }));
            let mut bursts = Bursts::new(donors, 3);
            let cells = members.iter().flat_map(|member| &member.sample).map(|cell| &**cell);
            let runs = Vec::from_iter((0..donors).map(|at| at * size..(at + 1) * size));
            bursts.add(&Vec::from_iter(cells), &runs);
            let factors = bursts.fano_factors(&Vec::from_iter(&members), &[0, 1]);
            assert!(factors[0] < 1.15 && (factors[1] - 4.0).abs() < 0.4, "{factors}");
        }
    }
}
