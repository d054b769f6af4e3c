//! The pass over a matrix that is stored cell by cell.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, LazyLock};

use genesift_anndata::Block;
use rayon::prelude::*;

use super::{Blocks, Sink, Swept};
use crate::Result;
use crate::cohort::cell::Cell;
use crate::cohort::features::Features;
use crate::cohort::fingerprint::Fingerprint;
use crate::cohort::layout::{NONE, Slot};
use crate::cohort::sampling::{Key, Reservoirs};
use crate::cohort::whole::{Entry, Packer};
use crate::numerics::random::{Purpose, draw};
use crate::sync::lock;

/// Later cells displace most of those that enter a sample, so only the survivors are built.
type Candidate<'a> = Arc<LazyLock<Arc<Cell>, Recipe<'a>>>;
type Recipe<'a> = Box<dyn FnOnce() -> Arc<Cell> + Send + 'a>;

pub(super) fn sweep(sinks: &[Sink], blocks: &Blocks) -> Result<Vec<Swept>> {
    let parts: Vec<Sweep> = sinks.iter().map(Sweep::new).collect();
    blocks.visit(&parts, Sweep::add)?;
    Ok(parts.into_iter().map(Sweep::finish).collect())
}

struct Sweep<'a> {
    sink: &'a Sink<'a>,
    reservoirs: Reservoirs<Candidate<'a>>,
    /// The bits of each cell's depth.
    depths: Vec<AtomicU32>,
    fingerprints: Vec<AtomicU64>,
}

impl<'a> Sweep<'a> {
    fn new(sink: &'a Sink) -> Self {
        let depths = sink.layout.cells.iter().map(|_| AtomicU32::new(0)).collect();
        let fingerprints = sink.layout.cells.iter().map(|_| AtomicU64::new(0)).collect();
        Self { sink, reservoirs: Reservoirs::new(&sink.layout.quotas), depths, fingerprints }
    }

    fn add(&self, block: &Block) {
        let sink = self.sink;
        // The block has left the nearer caches, and comes back fastest in its own order.
        let mut packer = Packer::new(&sink.plan.features, block.values.nnz());
        let rows = block.values.outer_iterator().zip(&sink.layout.slots[block.first..]);
        let mut rows: Vec<_> = rows
            .filter(|(_, slot)| slot.number != NONE)
            .map(|(row, &slot)| {
                let scale = sink.decoder.scale(sink.layout.cells[slot.number as usize].row);
                let packed = scale.is_counts().then(|| packer.push(row.indices(), row.data()));
                (row, slot, scale, packed.flatten())
            })
            .collect();
        // One group after another keeps its pseudobulk in cache, and an order of its own keeps each
        // block from the one that its neighbours are adding to.
        rows.sort_by_cached_key(|(_, slot, ..)| {
            draw(block.first as u64, Purpose::Sampling, slot.group.into())
        });
        let (mut entries, mut counts) = (Vec::new(), Vec::new());
        for (row, slot, scale, packed) in rows {
            let number = slot.number as usize;
            if let Some((span, depths, fingerprint)) = packed {
                // A copy fetches all of a cell at once, where summing would wait for each part.
                packer.entries[span].clone_into(&mut entries);
                self.enter(slot, (depths, fingerprint), entries.iter().map(Entry::unpack), || {
                    let entries = entries.clone();
                    Box::new(move || sink.build(number, entries.iter().map(Entry::unpack)))
                });
            } else {
                let Features { gene_of, early_genes, .. } = &sink.plan.features;
                let values = row.iter().map(|(feature, &value)| (gene_of[feature], value));
                let (depths, fingerprint) =
                    sink.decoder.decode(scale, number, *early_genes, values, &mut counts);
                self.enter(slot, (depths, fingerprint), counts.iter().copied(), || {
                    // These counts are too wide to keep as they are.
                    let cell = sink.build(number, counts.iter().copied());
                    Box::new(move || cell)
                });
            }
        }
        let is_kept = |bits: &AtomicU32| sink.plan.keeps(f32::from_bits(bits.load(Relaxed)));
        sink.add_antibodies(block, |number| self.depths.get(number).is_some_and(is_kept));
    }

    /// Sums a cell that is deep enough, and offers it to the samples.
    fn enter(
        &self,
        slot: Slot,
        (depths @ [depth, _], fingerprint): ([f32; 2], Fingerprint),
        counts: impl Iterator<Item = (u16, u64)>,
        recipe: impl FnOnce() -> Recipe<'a>,
    ) {
        let (sink, number) = (self.sink, slot.number as usize);
        self.depths[number].store(depth.to_bits(), Relaxed);
        self.fingerprints[number].store(fingerprint.0, Relaxed);
        if sink.plan.keeps(depth) {
            lock(&sink.totals[slot.group as usize]).add_all(counts);
            let (samples, key) =
                (sink.layout.samples_of(slot), Key::new(sink.plan.params.seed, depths, number));
            self.reservoirs.offer(samples, key, || Arc::new(LazyLock::new(recipe())));
        }
    }

    fn finish(self) -> Swept {
        let built =
            |sample: Vec<Candidate>| sample.iter().map(|cell| Arc::<Cell>::clone(cell)).collect();
        let samples = self.reservoirs.into_samples().into_par_iter().map(built).collect();
        let depths = self.depths.into_iter().map(|bits| f32::from_bits(bits.into_inner()));
        let fingerprints = self.fingerprints.into_iter().map(|bits| Fingerprint(bits.into_inner()));
        (samples, depths.collect(), fingerprints.collect())
    }
}
