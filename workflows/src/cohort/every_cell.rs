//! A further pass that shows every cell of the study whole, and keeps none.

use std::ops::Range;
use std::sync::Mutex;

use genesift_anndata::Counts;
use genesift_core::Monitor;
use rayon::prelude::*;

use super::cell::{Cell, CellBuilder};
use super::counts::Decoder;
use super::features::Features;
use crate::Result;
use crate::design::Placed;
use crate::sync::{into_inner, lock};

/// A matrix that is stored by gene is swept once for each run of cells with this many values,
/// or with more where that would take over [`MOST_SWEEPS`].
const VALUES_PER_SWEEP: f64 = 3e7;
const MOST_SWEEPS: usize = 8;
const BATCH: usize = 512;

/// How a cohort was read, in the end.
pub(crate) struct Source {
    pub(super) counts: Counts,
    pub(super) features: Features,
    /// The cells that were summed.
    pub cells: Vec<Placed>,
}

struct Reader<'a> {
    source: &'a Source,
    decoder: Decoder<'a>,
    is_wanted: Vec<bool>,
}

impl Source {
    pub fn rows(&self) -> usize {
        self.counts.matrix.cells()
    }

    /// Calls `visit`, from any thread, with batches of the cells. Each has its row as its number.
    pub fn for_every_cell(
        &self,
        seed: u64,
        monitor: &Monitor,
        visit: impl Fn(&[Cell]) + Sync,
    ) -> Result<()> {
        let mut is_wanted = vec![false; self.rows()];
        self.cells.iter().for_each(|cell| is_wanted[cell.row] = true);
        let decoder = Decoder::new(&self.counts, self.rows(), seed);
        let reader = Reader { source: self, decoder, is_wanted };
        if self.counts.matrix.by_gene() {
            reader.by_gene(monitor, visit)
        } else {
            reader.by_cell(monitor, visit)
        }
    }
}

impl Reader<'_> {
    fn by_cell(&self, monitor: &Monitor, visit: impl Fn(&[Cell]) + Sync) -> Result<()> {
        self.source.counts.matrix.for_each_block(|block| {
            let mut builder = CellBuilder::new(self.source.features.genes.len());
            let rows = (block.first..).zip(block.values.outer_iterator());
            let cells = rows.filter(|(row, _)| self.is_wanted[*row]).map(|(row, values)| {
                let genes =
                    values.indices().iter().map(|&at| self.source.features.gene_of[at as usize]);
                self.cell(&mut builder, row, genes.zip(values.data().iter().copied()))
            });
            visit(&Vec::from_iter(cells));
            Result::<()>::Ok(monitor.check()?)
        })
    }

    fn by_gene(&self, monitor: &Monitor, visit: impl Fn(&[Cell]) + Sync) -> Result<()> {
        let rows = self.is_wanted.len();
        let per_cell = self.source.counts.matrix.nonzeros_per_cell()?.max(1.0);
        let step = ((VALUES_PER_SWEEP / per_cell) as usize).max(rows.div_ceil(MOST_SWEEPS));
        for first in (0..rows).step_by(step) {
            let gathered = self.gather(first..rows.min(first + step), monitor)?;
            gathered.par_chunks(BATCH).enumerate().try_for_each(|(batch, values)| {
                let mut builder = CellBuilder::new(self.source.features.genes.len());
                let own = (first + batch * BATCH..).zip(values);
                let cells = own
                    .filter(|(row, _)| self.is_wanted[*row])
                    .map(|(row, values)| self.cell(&mut builder, row, values.iter().copied()));
                visit(&Vec::from_iter(cells));
                Result::<()>::Ok(monitor.check()?)
            })?;
        }
        Ok(())
    }

    /// The genes and values of each of `rows`, in any order.
    fn gather(&self, rows: Range<usize>, monitor: &Monitor) -> Result<Vec<Vec<(u16, f32)>>> {
        let gathered = Mutex::new(vec![Vec::new(); rows.len()]);
        self.source.counts.matrix.for_each_block(|block| {
            let mut gathered = lock(&gathered);
            let genes = &self.source.features.gene_of[block.first..];
            for (column, &gene) in block.values.outer_iterator().zip(genes) {
                let place = |row| column.indices().partition_point(|&at| (at as usize) < row);
                for at in place(rows.start)..place(rows.end) {
                    let row = column.indices()[at] as usize;
                    gathered[row - rows.start].push((gene, column.data()[at]));
                }
            }
            Result::<()>::Ok(monitor.check()?)
        })?;
        Ok(into_inner(gathered))
    }

    fn cell(
        &self,
        builder: &mut CellBuilder,
        row: usize,
        values: impl Iterator<Item = (u16, f32)>,
    ) -> Cell {
        let (scale, mut counts) = (self.decoder.scale(row), Vec::new());
        self.decoder.decode(scale, row, self.source.features.early_genes, values, &mut counts);
        builder.build(row, None, counts.iter().copied())
    }
}
