//! A stratum's sampled cells, thinned and log-normalised.

use std::ops::Range;

use rand::RngCore;
use rand_distr::{Binomial, Distribution};

use super::PER_TEN_THOUSAND;
use crate::cohort::{Cell, Stratum};
use crate::numerics::random::{Purpose, generator};
use crate::numerics::sparse::Sparse;
use crate::numerics::summary::median;

/// A gene with fewer counts, in all or per cell, has no evidence in the stratum.
const LEAST_COUNTS: u64 = 10;
const LEAST_COUNTS_PER_CELL: f64 = 0.005;
/// Keeps scaling from magnifying genes that are hardly detected.
const LEAST_SPREAD: f32 = 0.1;
/// Counts up to this are thinned one by one, and their logs looked up.
const SMALL_COUNT: usize = 16;

pub(crate) struct Expression {
    /// The cohort's position of each gene that is expressed here.
    pub genes: Vec<usize>,
    /// Cells × genes: ln(1 + counts at the typical depth).
    pub values: Sparse,
    /// Each member's rows.
    pub runs: Vec<Range<usize>>,
    /// Each row's weight, such that a donor counts the same however many cells it gave.
    pub weights: Vec<f32>,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    /// The standard deviation across cells, with a floor.
    pub spread: Vec<f32>,
}

impl Expression {
    /// `kept` is the share of its counts that each member keeps.
    pub fn new(stratum: &Stratum, member_weights: &[f32], kept: &[f32], seed: u64) -> Self {
        let members = &stratum.members;
        let totals = stratum.gene_totals();
        let cells: usize = members.iter().map(|member| member.cells).sum();
        let least = LEAST_COUNTS.max((LEAST_COUNTS_PER_CELL * cells as f64) as u64);
        let genes: Vec<usize> = (0..totals.len()).filter(|&gene| totals[gene] >= least).collect();
        let column_of = columns(&genes, totals.len());

        let rows = || {
            members.iter().zip(kept).flat_map(|(m, &kept)| m.sample.iter().map(move |c| (c, kept)))
        };
        let depth =
            median(rows().map(|(cell, kept)| cell.library() as f32 * kept)).min(PER_TEN_THOUSAND);
        let mut values =
            Sparse::with_capacity(genes.len(), rows().map(|row| row.0.entries.len()).sum());
        let mut thinned = Vec::new();
        for (cell, kept) in rows() {
            let counts =
                if kept < 1.0 { thin(cell, kept, seed, &mut thinned) } else { &cell.entries };
            let library: u64 = counts.iter().map(|entry| u64::from(entry.1)).sum();
            let log = |count: usize| (count as f32 * depth / library.max(1) as f32).ln_1p();
            let small: [f32; SMALL_COUNT] = std::array::from_fn(log);
            values.push_row(counts.iter().map(|&(gene, count)| {
                let count = usize::from(count);
                (
                    column_of[usize::from(gene)],
                    small.get(count).copied().unwrap_or_else(|| log(count)),
                )
            }));
        }

        let total_weight: f32 = member_weights.iter().sum();
        let (mut runs, mut weights) = (Vec::new(), Vec::new());
        for (member, weight) in members.iter().zip(member_weights) {
            let size = member.sample.len();
            runs.push(weights.len()..weights.len() + size);
            weights.extend(vec![weight / total_weight / size as f32; size]);
        }
        let moments = values.moments(0..values.rows(), |row| weights[row]);
        let spread =
            moments.variance.iter().map(|variance| variance.sqrt().max(LEAST_SPREAD)).collect();
        Self {
            genes,
            values,
            runs,
            weights,
            mean: moments.mean,
            variance: moments.variance,
            spread,
        }
    }

    /// The matrix of `genes` alone, each value changed by `change(row, new column, value)`.
    pub fn select(&self, genes: &[usize], change: impl Fn(usize, usize, f32) -> f32) -> Sparse {
        let column_of = columns(genes, self.genes.len());
        let mut selected = Sparse::with_capacity(genes.len(), 0);
        for row in 0..self.values.rows() {
            selected.push_row(self.values.row(row).map(|(gene, value)| (column_of[gene], value)));
        }
        selected.update(change);
        selected
    }
}

/// For each of `all` genes, its place in `chosen`, or a column that no matrix has.
fn columns(chosen: &[usize], all: usize) -> Vec<u16> {
    let mut column_of = vec![u16::MAX; all];
    chosen.iter().enumerate().for_each(|(column, &gene)| column_of[gene] = column as u16);
    column_of
}

/// Keeps each count with probability `kept`, as shallower sequencing would.
fn thin<'a>(
    cell: &Cell,
    kept: f32,
    seed: u64,
    thinned: &'a mut Vec<(u16, u16)>,
) -> &'a [(u16, u16)] {
    let mut random = generator(seed, Purpose::Thinning, cell.number as u64);
    let bar = (f64::from(kept) * f64::from(u32::MAX)) as u32;
    thinned.clear();
    thinned.extend(cell.entries.iter().filter_map(|&(gene, count)| {
        let left = if usize::from(count) <= SMALL_COUNT {
            (0..count).map(|_| u16::from(random.next_u32() < bar)).sum()
        } else {
            Binomial::new(count.into(), kept.into()).ok()?.sample(&mut random) as u16
        };
        (left > 0).then_some((gene, left))
    }));
    thinned
}
