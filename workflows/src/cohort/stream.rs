//! The pass over the matrix. Workers add whole counts, so their order changes nothing.

mod by_cell;
mod by_gene;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use genesift_anndata::{Block, Matrix};
use genesift_core::{Monitor, Stage};
use rayon::prelude::*;

use super::Totals;
use super::antibodies::Tally;
use super::cell::{Cell, CellBuilder};
use super::counts::Decoder;
use super::fingerprint::Fingerprint;
use super::layout::{Layout, Sums};
use super::plan::Plan;
use crate::Result;
use crate::sync::into_inner;

/// What a pass saw of each cell of the study.
pub(super) struct Observed {
    /// Its counts.
    pub depths: Vec<f32>,
    pub fingerprints: Vec<Fingerprint>,
    /// Whether its counts came out as fractions.
    pub is_fractional: Vec<bool>,
    pub has_nan: bool,
    /// What kind of values were skipped because they cannot be expression, if any.
    pub impossible: Option<&'static str>,
    /// Where the matrix has antibodies too.
    pub antibodies: Option<Tally>,
}

/// Sums and samples the cells of each plan by its layout. All are of one matrix, which is read once.
pub(super) fn read(plans: &[Plan], layouts: &[Layout]) -> Result<Vec<(Sums, Observed)>> {
    let (matrix, monitor) = (&plans[0].counts.matrix, plans[0].monitor);
    let blocks = Blocks { matrix, monitor, done: AtomicUsize::new(0) };
    let sinks = plans.iter().zip(layouts).map(|(plan, layout)| {
        let antibodies = plan.antibodies.as_ref().filter(|own| own.place == matrix.name());
        Sink {
            decoder: Decoder::new(&plan.counts, layout.cells.len(), plan.params.seed),
            totals: layout.pseudobulks(plan.features.genes.len()).map(Mutex::new).collect(),
            antibodies: antibodies.map(|own| Tally::new(plan, own)),
            plan,
            layout,
        }
    });
    let sinks = Vec::from_iter(sinks);
    let sweep = if matrix.by_gene() { by_gene::sweep } else { by_cell::sweep };
    let found = sweep(&sinks, &blocks)?;
    let read = |(sink, (samples, depths, fingerprints)): (Sink, Swept)| {
        let Sink { decoder, totals, antibodies, .. } = sink;
        let (has_nan, impossible, is_fractional) =
            (decoder.has_nan(), decoder.impossible(), decoder.fractional_cells());
        let seen =
            Observed { depths, fingerprints, is_fractional, has_nan, impossible, antibodies };
        ((totals.into_iter().map(into_inner).collect(), samples), seen)
    };
    Ok(sinks.into_iter().zip(found).map(read).collect())
}

/// The samples, and each cell's depth and fingerprint.
type Swept = (Vec<Vec<Arc<Cell>>>, Vec<f32>, Vec<Fingerprint>);

struct Blocks<'a> {
    matrix: &'a Matrix,
    monitor: &'a Monitor,
    done: AtomicUsize,
}

impl Blocks<'_> {
    /// Shows every block to each of `parts`.
    fn visit<T: Sync>(&self, parts: &[T], visit: impl Fn(&T, &Block) + Sync) -> Result<()> {
        // Storage by gene is read twice.
        let total =
            if self.matrix.by_gene() { 2 * self.matrix.genes() } else { self.matrix.cells() };
        self.matrix.for_each_block(|block| {
            parts.iter().for_each(|part| visit(part, &block));
            let size = block.values.outer_dims();
            let done = self.done.fetch_add(size, Relaxed) + size;
            Ok(self.monitor.report(Stage::Reading, done, total)?)
        })
    }
}

/// Where one plan's cells go.
struct Sink<'a> {
    plan: &'a Plan<'a>,
    layout: &'a Layout,
    decoder: Decoder<'a>,
    totals: Vec<Mutex<Totals>>,
    antibodies: Option<Tally>,
}

impl Sink<'_> {
    /// `is_kept` is asked of positions among the cells of the study.
    fn add_antibodies(&self, block: &Block, is_kept: impl Fn(usize) -> bool) {
        let (Some(tally), Some(antibodies)) = (&self.antibodies, &self.plan.antibodies) else {
            return;
        };
        antibodies.pick(block, |row, antibody, value| {
            if is_kept(self.layout.slots[row].number as usize) {
                tally.add(row, antibody, value, Some(self.decoder.scale(row)));
            }
        });
    }

    fn build(&self, number: usize, counts: impl Iterator<Item = (u16, u64)> + Clone) -> Arc<Cell> {
        let cell_type = self.layout.cells[number].cell_type.map(|at| at as usize);
        Arc::new(CellBuilder::new(self.plan.features.genes.len()).build(number, cell_type, counts))
    }
}
