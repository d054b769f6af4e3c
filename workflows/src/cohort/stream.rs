//! The pass over the matrix. Workers add whole counts, so their order changes nothing.

mod by_gene;

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use genesift_anndata::{Block, Counts, Matrix};

use super::Totals;
use super::cell::{Cell, CellBuilder};
use super::counts::{CellSummary, Decoder};
use super::features::Features;
use super::plan::{NONE, Plan};
use super::sampling::{Key, Reservoirs};
use crate::numerics::random::{Purpose, draw};
use crate::{Monitor, Result, Stage};

pub(super) struct Read {
    /// One per group of the plan.
    pub totals: Vec<Totals>,
    /// One per quota of the plan.
    pub samples: Vec<Vec<Arc<Cell>>>,
    /// The counts of each cell of the study.
    pub depths: Vec<f32>,
    /// For each of them, whether its counts came out as fractions.
    pub is_fractional: Vec<bool>,
    pub has_nan: bool,
    least: f64,
}

impl Read {
    pub fn is_kept(&self, cell: usize) -> bool {
        f64::from(self.depths[cell]) >= self.least
    }
}

/// Sums and samples the cells that have at least `least` counts.
pub(super) fn read(
    counts: &Counts,
    features: &Features,
    plan: &Plan,
    least: f64,
    seed: u64,
    monitor: &Monitor,
) -> Result<Read> {
    let pass = Pass {
        matrix: &counts.matrix,
        decoder: Decoder::new(counts, plan.cells.len(), seed),
        features,
        plan,
        least,
        totals: plan.pseudobulks(features.genes.len()).map(Mutex::new).collect(),
        seed,
        monitor,
        done: AtomicUsize::new(0),
    };
    let (samples, depths) = if counts.matrix.by_gene() { pass.by_gene()? } else { pass.by_cell()? };
    let totals = pass.totals.into_iter().map(into_inner).collect();
    let (has_nan, is_fractional) = pass.decoder.into_doubts();
    Ok(Read { totals, samples, depths, is_fractional, has_nan, least })
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn into_inner<T>(shared: Mutex<T>) -> T {
    shared.into_inner().unwrap_or_else(PoisonError::into_inner)
}

type SampleAndDepths = (Vec<Vec<Arc<Cell>>>, Vec<f32>);

struct Pass<'a> {
    matrix: &'a Matrix,
    decoder: Decoder<'a>,
    features: &'a Features,
    plan: &'a Plan,
    least: f64,
    totals: Vec<Mutex<Totals>>,
    seed: u64,
    monitor: &'a Monitor,
    done: AtomicUsize,
}

impl Pass<'_> {
    fn each_block(&self, visit: impl Fn(&Block) -> Result<()> + Sync) -> Result<()> {
        // Storage by gene is read twice.
        let total =
            if self.matrix.by_gene() { 2 * self.matrix.genes() } else { self.matrix.cells() };
        self.matrix.for_each_block(|block| {
            visit(&block)?;
            let size = block.values.outer_dims();
            self.monitor.report(Stage::Reading, self.done.fetch_add(size, Relaxed) + size, total)
        })
    }

    fn build(
        &self,
        builder: &mut CellBuilder,
        number: usize,
        counts: impl Iterator<Item = (u16, u64)> + Clone,
    ) -> Arc<Cell> {
        let cell_type = self.plan.cells[number].cell_type.map(|at| at as usize);
        Arc::new(builder.build(number, cell_type, counts))
    }

    fn by_cell(&self) -> Result<SampleAndDepths> {
        let reservoirs = Reservoirs::new(&self.plan.quotas);
        let depths: Vec<AtomicU32> = self.plan.cells.iter().map(|_| AtomicU32::new(0)).collect();
        self.each_block(|block| {
            let mut builder = CellBuilder::new(self.features.genes.len());
            let mut counts = Vec::new();
            let slots = &self.plan.slots[block.first..];
            let mut rows: Vec<_> = block.values.outer_iterator().zip(slots).collect();
            rows.retain(|(_, slot)| slot.number != NONE);
            // One group after another keeps its pseudobulk in cache, and an order of its own keeps each
            // block from the one that its neighbours are adding to.
            rows.sort_by_cached_key(|(_, slot)| {
                draw(block.first as u64, Purpose::Sampling, slot.group.into())
            });
            for (row, slot) in rows {
                let number = slot.number as usize;
                let own @ [depth, _] =
                    self.decode(number, row.indices(), row.data(), &mut counts)?;
                depths[number].store(depth.to_bits(), Relaxed);
                if f64::from(depth) < self.least {
                    continue;
                }
                lock(&self.totals[slot.group as usize]).add_all(&counts);
                let key = Key::new(self.seed, own, number);
                reservoirs.offer(self.plan.samples_of(*slot), key, || {
                    self.build(&mut builder, number, counts.iter().copied())
                });
            }
            Ok(())
        })?;
        Ok((
            reservoirs.into_samples(),
            depths.into_iter().map(|bits| f32::from_bits(bits.into_inner())).collect(),
        ))
    }

    /// Fills `counts` with one cell's genes and counts, and returns its counts in all genes and
    /// in the early ones.
    fn decode(
        &self,
        number: usize,
        features: &[u32],
        values: &[f32],
        counts: &mut Vec<(u16, u64)>,
    ) -> Result<[f32; 2]> {
        let early_genes = self.features.early_genes;
        let genes = features.iter().map(|&feature| self.features.gene_of[feature as usize]);
        let scale = self.decoder.scale(self.plan.cells[number].row);
        if scale.is_counts() && are_small_counts(values) {
            counts.resize(values.len(), (0, 0));
            let (mut kept, mut all, mut early) = (0, 0, 0);
            for (gene, &value) in genes.zip(values) {
                let (count, is_used) = (small_count(value), gene != Features::UNUSED);
                counts[kept] = (gene, count);
                kept += usize::from(is_used);
                all += count * u64::from(is_used);
                early += count * u64::from(gene < early_genes);
            }
            counts.truncate(kept);
            return Ok([all as f32, early as f32]);
        }
        let mut summary = CellSummary::EMPTY;
        let mut linear = Vec::with_capacity(values.len());
        for (gene, &value) in genes.zip(values).filter(|(gene, _)| *gene != Features::UNUSED) {
            if let Some(value) = self.decoder.linear(scale, value)? {
                summary.add(value, gene < early_genes);
                linear.push((gene, value));
            }
        }
        let factor = self.decoder.factor(scale, &summary);
        counts.clear();
        counts.extend(
            linear.iter().map(|&(gene, x)| (gene, self.decoder.round(x * factor, number, gene))),
        );
        Ok(self.decoder.depths(scale, &summary))
    }
}

/// Adding 2²³ pushes a small float's fraction out and leaves the whole number in its low bits,
/// which is far quicker than a checked conversion.
const WHOLE_SHIFT: f32 = 8_388_608.0;

fn are_small_counts(values: &[f32]) -> bool {
    values.iter().fold(true, |all, &value| {
        all & (0.0..WHOLE_SHIFT).contains(&value) & ((value + WHOLE_SHIFT) - WHOLE_SHIFT == value)
    })
}

fn small_count(value: f32) -> u64 {
    ((value + WHOLE_SHIFT).to_bits() - WHOLE_SHIFT.to_bits()).into()
}
