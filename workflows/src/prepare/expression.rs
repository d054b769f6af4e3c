//! A stratum's cells, log-normalised at one depth.
//!
//! **Purpose.** Dividing by a cell's library and taking logs leaves its depth in every scarce gene,
//! so a deeper group would look like a different cell state. Each value is therefore the *expected*
//! log count had the cell been downsampled to a common, low depth. Nothing is drawn at random.
//!
//! **Assumptions.** Deep and shallow cells differ only in how many molecules were caught.
//!
//! **When they fail.** Nuclei beside cells, or two chemistries, differ in which molecules were
//! caught. Shallow cells also stay noisier than deep ones.

use std::array::from_fn;
use std::ops::Range;

use genesift_core::genes::Gene;
use ndarray::{Array1, Array2, Axis};

use super::rows::Rows;
use crate::cohort::{Cell, Cohort, Member, Totals};
use crate::numerics::sparse::Sparse;
use crate::numerics::summary::{mean, median, quantile};
use crate::numerics::sums::Moments;

/// The common depth is this quantile of the cells', but at least a third of their median.
const SHALLOW: f32 = 0.1;
const MOST_DEPTH: f32 = 10_000.0;
/// No gene adds more to the libraries than this many average genes.
const MOST_IN_LIBRARY: f32 = 10.0;
/// Keeps scaling from magnifying genes that are hardly detected.
const LEAST_SPREAD: f32 = 0.1;
/// Among cells, a gene's spread is floored as if its log level varied by this much. Counting noise
/// is larger for scarce genes, so without it abundant genes would correlate best with everything.
const COMMON_NOISE: f32 = 2.0;
/// A fold change is too noisy to normalise by in genes below about a tenth of a count per cell.
const LEAST_SLOPE: f32 = 0.1;
/// Counts below this have their logs looked up.
const SMALL_COUNT: usize = 16;

/// How the cells of a stratum's panel are normalised, and how each gene then varies.
pub(crate) struct Expression<'a> {
    pub members: Vec<&'a Member>,
    /// Each member's weight. They sum to one.
    pub weights: Vec<f32>,
    /// The rows are cells, not per-sample sums.
    pub has_cells: bool,
    depth: f32,
    /// The column of each of the cohort's genes, if any.
    column_of: Vec<u16>,
    /// How much a count of each of the cohort's genes adds to a cell's library.
    in_library: Vec<f32>,
    /// Each member's typical depth per cell, relative to the common one.
    pub depths: Vec<f32>,
    /// Each column's gene.
    pub genes: Vec<Gene>,
    pub mean: Array1<f32>,
    pub variance: Array1<f32>,
}

impl<'a> Expression<'a> {
    /// Also gives the sample, from which the genes' moments are taken. Those of `genes` that some
    /// donor did not measure get an empty column.
    pub(super) fn new(
        cohort: &Cohort,
        members: Vec<&'a Member>,
        weights: &[f32],
        genes: &[usize],
    ) -> (Self, Rows<'a>) {
        let mut column_of = columns(genes, cohort.genes.len());
        genes
            .iter()
            .filter(|&&gene| !cohort.coverage.is_complete(gene))
            .for_each(|&gene| column_of[gene] = u16::MAX);
        let in_library = library_weights(&members, &column_of);
        let cells = members.iter().flat_map(|member| &member.sample);
        let libraries = Vec::from_iter(cells.map(|cell| library(cell, &in_library)));
        let depth_at = |share: f32| quantile(libraries.iter().copied(), share);
        let has_cells = cohort.design.input.has_cells();
        let most = if has_cells { MOST_DEPTH } else { f32::MAX };
        let total: f32 = weights.iter().sum();
        let mut expression = Self {
            members,
            weights: weights.iter().map(|weight| weight / total).collect(),
            has_cells,
            depth: depth_at(SHALLOW).max(depth_at(0.5) / 3.0).min(most),
            column_of,
            in_library,
            depths: Vec::new(),
            genes: genes.iter().map(|&gene| cohort.genes[gene]).collect(),
            mean: Array1::default(0),
            variance: Array1::default(0),
        };
        let sample = expression.sample();
        let depth = |run: &Range<usize>| 1.0 / mean(sample.scales[run.clone()].iter().copied());
        expression.depths = sample.runs.iter().map(depth).collect();
        expression.set(&Moments::of(&sample.logs, &sample.weighted(&expression.weights)));
        (expression, sample)
    }

    pub fn set(&mut self, moments: &Moments) {
        (self.mean, self.variance) = (moments.mean(), moments.variance());
    }

    /// What each member's rows are worth, over all of the file.
    pub fn sizes(&self) -> impl Iterator<Item = f32> {
        self.members.iter().map(|member| if self.has_cells { member.effective_cells } else { 1.0 })
    }

    pub(super) fn sample(&self) -> Rows<'a> {
        self.rows(self.members.iter().enumerate().flat_map(|(at, &member)| {
            let share = 1.0 / member.sample.len() as f32;
            member.sample.iter().map(move |cell| (at, &**cell, share))
        }))
    }

    /// From each cell with its member and its share of that, in the members' order.
    pub(super) fn rows<'b>(&self, cells: impl Iterator<Item = (usize, &'b Cell, f32)>) -> Rows<'b> {
        let (members, cells, shares): (Vec<_>, Vec<_>, Vec<_>) = cells.collect();
        let start = |member: usize| members.partition_point(|&own| own < member);
        let entries = cells.iter().map(|cell| cell.entries.len()).sum();
        let mut logs = Sparse::with_capacity(self.genes.len(), entries);
        let scales = cells.iter().map(|cell| self.normalise(cell, &mut logs)).collect();
        let runs = (0..self.members.len()).map(|at| start(at)..start(at + 1)).collect();
        Rows { cells, runs, shares, scales, logs }
    }

    /// Appends the cell's row, and gives the common depth over its own.
    fn normalise(&self, cell: &Cell, logs: &mut Sparse) -> f32 {
        let (scale, column_of) =
            (self.depth / library(cell, &self.in_library), &self.column_of[..]);
        let small = small_logs(scale);
        let entries = if self.genes.is_empty() { &[] } else { &cell.entries[..] };
        // A gene without a column becomes a zero of the first, so that no entry needs a branch.
        logs.push_all(entries.iter().map(|&(gene, count)| {
            let column = column_of[usize::from(gene)];
            let mask = u16::from(column == u16::MAX).wrapping_sub(1);
            let log = small.get(usize::from(count & mask)).copied();
            (column & mask, log.unwrap_or_else(|| large_log(count.into(), scale)))
        }));
        scale
    }

    /// For each of the cohort's genes, its place among the columns `chosen`.
    pub fn places(&self, chosen: &[usize]) -> Vec<u16> {
        let chosen = columns(chosen, self.genes.len());
        let place = |&column: &u16| chosen.get(usize::from(column)).copied().unwrap_or(u16::MAX);
        self.column_of.iter().map(place).collect()
    }

    /// The standard error of each gene's covariance with a standard score, were the cells independent.
    pub fn counting_errors(&self) -> Array2<f32> {
        let squares = self.weights.iter().zip(self.sizes()).map(|(own, size)| own * own / size);
        self.spread().insert_axis(Axis(1)) * squares.sum::<f32>().sqrt()
    }

    /// The standard deviation across cells, with a floor.
    pub fn spread(&self) -> Array1<f32> {
        self.variance.mapv(|variance| variance.sqrt().max(LEAST_SPREAD))
    }

    /// How far each gene's value moves with the log of its level. Sums have no counting noise to
    /// even out.
    fn slopes(&self) -> Array1<f32> {
        self.mean.mapv(|mean| if self.has_cells { 1.0 - (-mean).exp() } else { 0.0 })
    }

    /// What turns a change in each gene's value into a natural-log fold change, shrunk for a scarce
    /// gene. It is one column.
    pub fn to_fold_change(&self) -> Array2<f32> {
        let spreads = self.spread() / COMMON_NOISE;
        (spreads.pow2() + self.slopes().pow2()).sqrt().recip().insert_axis(Axis(1))
    }

    /// Genes × columns of `changes`, each normalised by its median fold change, as donors are.
    pub fn beyond_median(&self, mut changes: Array2<f32>) -> Array2<f32> {
        let slopes = self.slopes();
        for mut column in changes.columns_mut() {
            let measured = column.iter().zip(&slopes).filter(|(_, slope)| **slope >= LEAST_SLOPE);
            let common = median(measured.map(|(change, slope)| change / slope));
            column.scaled_add(-common, &slopes);
        }
        changes
    }

    /// A number for each of `genes` that is the same in every file.
    pub fn keys(&self, genes: &[usize]) -> Vec<usize> {
        genes.iter().map(|&gene| self.genes[gene].index()).collect()
    }
}

/// 0 for a gene without a column, and under 1 for an abundant one, whose rise in a cell would
/// otherwise lower all the others there.
fn library_weights(members: &[&Member], column_of: &[u16]) -> Vec<f32> {
    let mut totals = Totals::plain_sum(members.iter().map(|member| &member.totals));
    totals.iter_mut().zip(column_of).for_each(|(n, &column)| *n *= u64::from(column != u16::MAX));
    let columns = column_of.iter().filter(|&&column| column != u16::MAX).count();
    let most = MOST_IN_LIBRARY * totals.iter().sum::<u64>() as f32 / columns as f32;
    let weight = |(&total, &column): (&u64, &u16)| {
        f32::from(column != u16::MAX) * (most / total.max(1) as f32).min(1.0)
    };
    totals.iter().zip(column_of).map(weight).collect()
}

fn library(cell: &Cell, weights: &[f32]) -> f32 {
    let weighted = |&(gene, count): &(u16, u16)| f32::from(count) * weights[usize::from(gene)];
    // Several sums do not wait for one another.
    let (runs, rest) = cell.entries.as_chunks::<4>();
    let sums = runs.iter().fold([0.0; 4], |sums, run| from_fn(|at| sums[at] + weighted(&run[at])));
    rest.iter().map(weighted).chain(sums).sum::<f32>().max(1.0)
}

/// For each of `all` genes, its place in `chosen`, or a column that no matrix has.
pub(crate) fn columns(chosen: &[usize], all: usize) -> Vec<u16> {
    let mut column_of = vec![u16::MAX; all];
    chosen.iter().enumerate().for_each(|(column, &gene)| column_of[gene] = column as u16);
    column_of
}

/// The mean of ln(1 + what is left of each small count), if each molecule is kept with chance
/// `scale`. A cell below the common depth is scaled up instead.
fn small_logs(scale: f32) -> [f32; SMALL_COUNT] {
    let scaled = |scale: f32| from_fn(|count| (1.0 + count as f32 * scale).ln());
    if scale >= 1.0 {
        return scaled(scale);
    }
    let mut logs = scaled(1.0);
    // Pascal's rule: each pass mixes in one more molecule, kept or lost.
    for molecules in 1..SMALL_COUNT {
        for count in (molecules..SMALL_COUNT).rev() {
            logs[count] = logs[count - 1] + scale * (logs[count] - logs[count - 1]);
        }
    }
    logs
}

/// The same by a second-order expansion, bent to be right where little is left.
#[cold]
fn large_log(count: f32, scale: f32) -> f32 {
    let mean = count * scale;
    (1.0 + mean).ln() - mean * (1.0 - scale).max(0.0) / (2.0 * (1.0 + mean).powi(2) + 4.0 / 3.0)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;

    #[test]
    fn logs_match_the_binomial_sum() {
        for (kept, count) in
            [0.02, 0.3, 0.9].into_iter().flat_map(|kept| [1, 2, 15, 16, 200].map(|n| (kept, n)))
        {
            let left = Binomial::new(kept, count).unwrap();
            let exact = (0..=count).map(|n| left.pmf(n) * (n as f64).ln_1p()).sum::<f64>() as f32;
            match small_logs(kept as f32).get(count as usize) {
                Some(found) => assert!((found - exact).abs() < 1e-5),
                None => assert!((large_log(count as f32, kept as f32) / exact - 1.0).abs() < 0.05),
            }
        }
    }
}
