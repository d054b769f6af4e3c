//! A further pass that shows every cell of the study whole, and keeps none.

use std::iter::zip;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use genesift_anndata::{Counts, Matrix};
use genesift_core::{Monitor, Stage};
use rayon::prelude::*;

use super::cell::{Cell, CellBuilder};
use super::counts::Decoder;
use super::features::Features;
use super::layout::NONE;
use super::whole::{are_small_counts, small_count};
use crate::Result;
use crate::design::Placed;
use crate::sync::{into_inner, lock};

/// A matrix that is stored by gene is swept once for each run of cells. A run has at most this many
/// values and `max_cells`, unless that would take over [`MOST_SWEEPS`].
const VALUES_PER_SWEEP: f64 = 5e7;
const MOST_SWEEPS: usize = 8;
const BATCH: usize = 512;

/// Some values of a batch of cells, each with its cell's place in the batch and its gene.
type Piece = Box<[(u16, u16, f32)]>;

/// How a cohort was read, in the end.
pub(crate) struct Source {
    pub(super) counts: Counts,
    pub(super) features: Features,
    pub(super) seed: u64,
    pub(super) max_cells: usize,
    /// The cells of the study, by their numbers.
    pub(super) cells: Vec<Placed>,
    /// Whether each had counts enough to be summed.
    pub(super) is_kept: Vec<bool>,
    pub(super) least: f64,
}

struct Reader<'a> {
    source: &'a Source,
    decoder: Decoder<'a>,
    /// The number of each row that is wanted.
    numbers: Vec<u32>,
    done: AtomicUsize,
}

impl Source {
    pub fn rows(&self) -> usize {
        self.counts.matrix.cells()
    }

    pub fn cells(&self) -> &[Placed] {
        &self.cells
    }

    pub fn placed(&self, cell: &Cell) -> &Placed {
        &self.cells[cell.number]
    }

    /// The cells that were summed.
    pub fn kept(&self) -> impl Iterator<Item = &Placed> + Clone {
        self.cells.iter().zip(&self.is_kept).filter(|one| *one.1).map(|one| one.0)
    }

    /// Calls `visit`, from any thread, with batches of the cells that were summed and are wanted.
    pub fn for_every_cell(
        &self,
        is_wanted: impl Fn(&Placed) -> bool,
        monitor: &Monitor,
        visit: impl Fn(&[Cell]) + Sync,
    ) -> Result<()> {
        let mut numbers = vec![NONE; self.rows()];
        for ((cell, &is_kept), number) in self.cells.iter().zip(&self.is_kept).zip(0..) {
            numbers[cell.row] = if is_kept && is_wanted(cell) { number } else { NONE };
        }
        let decoder = Decoder::new(&self.counts, self.cells.len(), self.seed);
        let reader = Reader { source: self, decoder, numbers, done: AtomicUsize::new(0) };
        if self.counts.matrix.by_gene() {
            reader.by_gene(monitor, visit)
        } else {
            reader.by_cell(monitor, visit)
        }
    }
}

/// How many cells of a matrix that is stored by gene are gathered at once.
pub(super) fn cells_per_sweep(matrix: &Matrix, max_cells: usize) -> Result<usize> {
    let cells = (VALUES_PER_SWEEP / matrix.nonzeros_per_cell()?.max(1.0)) as usize;
    Ok(cells.min(max_cells).max(matrix.cells().div_ceil(MOST_SWEEPS)))
}

impl Reader<'_> {
    fn report(&self, rows: usize, monitor: &Monitor) -> Result<()> {
        let done = self.done.fetch_add(rows, Relaxed) + rows;
        Ok(monitor.report(Stage::Scoring, done, self.numbers.len())?)
    }

    fn by_cell(&self, monitor: &Monitor, visit: impl Fn(&[Cell]) + Sync) -> Result<()> {
        self.source.counts.matrix.for_each_block(|block| {
            let mut builder = CellBuilder::new(self.source.features.genes.len());
            let (rows, mut genes) =
                ((block.first..).zip(block.values.outer_iterator()), Vec::new());
            let cells = rows.filter(|(row, _)| self.numbers[*row] != NONE).map(|(row, values)| {
                let features = values.indices().iter();
                genes.clear();
                genes.extend(features.map(|&at| self.source.features.gene_of[at as usize]));
                self.cell(&mut builder, row, &genes, values.data())
            });
            visit(&Vec::from_iter(cells));
            self.report(block.values.outer_dims(), monitor)
        })
    }

    fn by_gene(&self, monitor: &Monitor, visit: impl Fn(&[Cell]) + Sync) -> Result<()> {
        let rows = self.numbers.len();
        let step = cells_per_sweep(&self.source.counts.matrix, self.source.max_cells)?;
        for start in (0..rows).step_by(step) {
            let end = rows.min(start + step);
            let batches = self.gather(start..end, monitor)?.into_par_iter().enumerate();
            batches.try_for_each(|(batch, pieces)| {
                let first = start + batch * BATCH;
                let mut stored = vec![(Vec::new(), Vec::new()); BATCH.min(end - first)];
                for (place, gene, value) in pieces.into_iter().flatten() {
                    stored[usize::from(place)].extend([(gene, value)]);
                }
                let mut builder = CellBuilder::new(self.source.features.genes.len());
                let cells = (zip(first.., &stored).filter(|(row, _)| self.numbers[*row] != NONE))
                    .map(|(row, (genes, values))| self.cell(&mut builder, row, genes, values));
                visit(&Vec::from_iter(cells));
                self.report(stored.len(), monitor)
            })?;
        }
        Ok(())
    }

    /// For each batch of `rows`, a piece from each block, in any order.
    fn gather(&self, rows: Range<usize>, monitor: &Monitor) -> Result<Vec<Vec<Piece>>> {
        let batches = rows.len().div_ceil(BATCH);
        let gathered = Mutex::new(vec![Vec::new(); batches]);
        self.source.counts.matrix.for_each_block(|block| {
            let mut pieces = vec![Vec::new(); batches];
            let genes = &self.source.features.gene_of[block.first..];
            for (column, &gene) in block.values.outer_iterator().zip(genes) {
                let place = |row| column.indices().partition_point(|&at| (at as usize) < row);
                for at in place(rows.start)..place(rows.end) {
                    let row = column.indices()[at] as usize;
                    if self.numbers[row] != NONE && gene != Features::UNUSED {
                        let (batch, row) = ((row - rows.start) / BATCH, (row - rows.start) % BATCH);
                        pieces[batch].push((row as u16, gene, column.data()[at]));
                    }
                }
            }
            // A copy has no room to spare.
            let pieces = Vec::from_iter(pieces.iter().map(|own| Piece::from(&own[..])));
            zip(&mut *lock(&gathered), pieces).for_each(|(all, own)| all.push(own));
            Result::<()>::Ok(monitor.check()?)
        })?;
        Ok(into_inner(gathered))
    }

    fn cell(&self, builder: &mut CellBuilder, row: usize, genes: &[u16], values: &[f32]) -> Cell {
        let (scale, number) = (self.decoder.scale(row), self.numbers[row] as usize);
        let stored = zip(genes.iter().copied(), values.iter().copied());
        if scale.is_counts() && are_small_counts(values) {
            let count = |(gene, value)| {
                (gene, u64::from(small_count(value) * u16::from(gene != Features::UNUSED)))
            };
            return builder.build(number, None, stored.map(count));
        }
        let mut counts = Vec::new();
        self.decoder.decode(scale, number, self.source.features.early_genes, stored, &mut counts);
        builder.build(number, None, counts.iter().copied())
    }
}
