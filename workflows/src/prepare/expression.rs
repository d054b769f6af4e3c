//! A stratum's sampled cells, log-normalised at one depth.
//!
//! **Purpose.** Dividing by a cell's library and taking logs leaves its depth in every scarce gene,
//! so a deeper group would look like a different cell state. Each value is therefore the *expected*
//! log count had the cell been downsampled to a common, low depth. Nothing is drawn at random.
//!
//! **Assumptions.** Deep and shallow cells differ only in how many molecules were caught.
//!
//! **When they fail.** Nuclei beside cells, or two chemistries, differ in which molecules were
//! caught. Shallow cells also stay noisier than deep ones.

use std::ops::Range;

use genesift_core::genes::Gene;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::cohort::{Cell, Cohort, Member};
use crate::numerics::sparse::Sparse;
use crate::numerics::summary::{mean, median, quantile};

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

pub(crate) struct Expression<'a> {
    cells: Vec<&'a Cell>,
    depth: f32,
    /// The common depth over each cell's own.
    scales: Vec<f32>,
    /// The column of each of the cohort's genes, if any.
    column_of: Vec<u16>,
    /// How much a count of each of the cohort's genes adds to a cell's library.
    in_library: Vec<f32>,
    /// Each column's gene.
    pub genes: Vec<Gene>,
    /// Cells × genes: the expected ln(1 + counts at the common depth).
    pub values: Sparse,
    /// Each member's rows.
    pub runs: Vec<Range<usize>>,
    /// The rows among which genes vary together: each member's cells or, of sums, all samples.
    pub within: Vec<Range<usize>>,
    /// Each row's weight, such that a donor counts the same however many cells it gave.
    pub weights: Vec<f32>,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    /// The standard deviation across cells, with a floor.
    pub spread: Vec<f32>,
    /// How far each gene's value moves with the log of its level.
    slopes: Array1<f32>,
}

impl<'a> Expression<'a> {
    /// Those of `genes` that some donor did not measure get an empty column.
    pub fn new(
        cohort: &Cohort,
        members: &[&'a Member],
        member_weights: &[f32],
        genes: &[usize],
    ) -> Self {
        let mut column_of = columns(genes, cohort.genes.len());
        genes
            .iter()
            .filter(|&&gene| !cohort.coverage.is_complete(gene))
            .for_each(|&gene| column_of[gene] = u16::MAX);
        let cells: Vec<&Cell> =
            members.iter().flat_map(|member| &member.sample).map(|cell| &**cell).collect();
        let in_library = library_weights(&cells, &column_of);
        let libraries: Vec<f32> = cells.iter().map(|cell| library(cell, &in_library)).collect();
        let depth_at = |share: f32| quantile(libraries.iter().copied(), share);
        let has_cells = cohort.design.input.has_cells();
        let most = if has_cells { MOST_DEPTH } else { f32::MAX };
        let depth = depth_at(SHALLOW).max(depth_at(0.5) / 3.0).min(most);
        let scales: Vec<f32> = libraries.iter().map(|library| depth / library).collect();

        let values = logs(&cells, &scales, &column_of, genes.len());

        let total_weight: f32 = member_weights.iter().sum();
        let (mut runs, mut weights) = (Vec::new(), Vec::new());
        for (member, weight) in members.iter().zip(member_weights) {
            let size = member.sample.len();
            runs.push(weights.len()..weights.len() + size);
            weights.extend(vec![weight / total_weight / size as f32; size]);
        }
        let moments = values.moments(0..values.rows(), |row| weights[row]);
        let spread: Vec<f32> =
            moments.variance.iter().map(|variance| variance.sqrt().max(LEAST_SPREAD)).collect();
        // Sums have no counting noise to even out.
        let slope = |mean: &f32| if has_cells { 1.0 - (-mean).exp() } else { 0.0 };
        let slopes = moments.mean.iter().map(slope).collect();
        let genes = genes.iter().map(|&gene| cohort.genes[gene]).collect();
        let (mean, variance) = (moments.mean, moments.variance);
        let within = if has_cells { runs.clone() } else { Vec::from_iter(Some(0..cells.len())) };
        Self {
            within,
            cells,
            depth,
            scales,
            column_of,
            in_library,
            genes,
            values,
            runs,
            weights,
            mean,
            variance,
            spread,
            slopes,
        }
    }

    /// What [`Expression::values`] would hold for other cells.
    pub fn normalise(&self, cells: &[&Cell]) -> Sparse {
        let scales: Vec<f32> =
            cells.iter().map(|cell| self.depth / library(cell, &self.in_library)).collect();
        logs(cells, &scales, &self.column_of, self.genes.len())
    }

    /// What turns a change in each gene's value into a natural-log fold change, shrunk for a scarce
    /// gene. It is one column.
    pub fn to_fold_change(&self) -> Array2<f32> {
        let spreads = &ArrayView1::from(&self.spread) / COMMON_NOISE;
        (spreads.pow2() + self.slopes.pow2()).sqrt().recip().insert_axis(Axis(1))
    }

    /// Genes × columns of `changes`, each normalised by its median fold change, as donors are.
    pub fn beyond_median(&self, mut changes: Array2<f32>) -> Array2<f32> {
        for mut column in changes.columns_mut() {
            let measured =
                column.iter().zip(&self.slopes).filter(|(_, slope)| **slope >= LEAST_SLOPE);
            let common = median(measured.map(|(change, slope)| change / slope));
            column.scaled_add(-common, &self.slopes);
        }
        changes
    }

    /// Each member's typical depth per cell, relative to the common one.
    pub fn depths(&self) -> Vec<f32> {
        self.runs.iter().map(|run| 1.0 / mean(self.scales[run.clone()].iter().copied())).collect()
    }

    /// A number for each of `genes` that is the same in every file.
    pub fn keys(&self, genes: &[usize]) -> Vec<usize> {
        genes.iter().map(|&gene| self.genes[gene].index()).collect()
    }

    /// The counts of `genes`, scaled to the common depth. Their covariances do not depend on depth.
    pub fn linear(&self, genes: &[usize]) -> Sparse {
        let chosen = columns(genes, self.genes.len());
        let column = |&old: &u16| chosen.get(usize::from(old)).copied().unwrap_or(u16::MAX);
        let column_of: Vec<u16> = self.column_of.iter().map(column).collect();
        let mut selected = Sparse::with_capacity(genes.len(), self.values.entries());
        for (cell, scale) in self.cells.iter().zip(&self.scales) {
            selected.push_row(
                cell.counts().map(|(gene, count)| (column_of[gene], count as f32 * scale)),
            );
        }
        selected
    }
}

/// 0 for a gene without a column, and under 1 for an abundant one, whose rise in a cell would
/// otherwise lower all the others there.
fn library_weights(cells: &[&Cell], column_of: &[u16]) -> Vec<f32> {
    let mut totals = vec![0_u64; column_of.len()];
    for (gene, count) in cells.iter().flat_map(|cell| cell.counts()) {
        totals[gene] += u64::from(count * u32::from(column_of[gene] != u16::MAX));
    }
    let columns = column_of.iter().filter(|&&column| column != u16::MAX).count();
    let most = MOST_IN_LIBRARY * totals.iter().sum::<u64>() as f32 / columns as f32;
    let weight = |(&total, &column): (&u64, &u16)| {
        f32::from(column != u16::MAX) * (most / total.max(1) as f32).min(1.0)
    };
    totals.iter().zip(column_of).map(weight).collect()
}

fn library(cell: &Cell, weights: &[f32]) -> f32 {
    cell.counts().map(|(gene, count)| count as f32 * weights[gene]).sum::<f32>().max(1.0)
}

fn logs(cells: &[&Cell], scales: &[f32], column_of: &[u16], columns: usize) -> Sparse {
    let mut values =
        Sparse::with_capacity(columns, cells.iter().map(|cell| cell.entries.len()).sum());
    for (cell, &scale) in cells.iter().zip(scales) {
        let small = small_logs(scale);
        values.push_row(cell.counts().map(|(gene, count)| {
            let log = small.get(count as usize).copied();
            (column_of[gene], log.unwrap_or_else(|| large_log(count as f32, scale)))
        }));
    }
    values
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
    let mut logs: [f32; SMALL_COUNT] =
        std::array::from_fn(|count| (1.0 + count as f32 * scale.max(1.0)).ln());
    // Pascal's rule: each pass mixes in one more molecule, kept or lost.
    for molecules in (1..SMALL_COUNT).filter(|_| scale < 1.0) {
        for count in (molecules..SMALL_COUNT).rev() {
            logs[count] = logs[count - 1] + scale * (logs[count] - logs[count - 1]);
        }
    }
    logs
}

/// The same by a second-order expansion, bent to be right where little is left.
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
