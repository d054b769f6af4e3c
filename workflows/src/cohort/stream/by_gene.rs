//! The pass over a matrix that is stored gene by gene.

use std::sync::{Arc, Mutex};

use genesift_anndata::Block;
use rayon::prelude::*;

use super::{Blocks, Sink, Swept};
use crate::Result;
use crate::cohort::cell::Cell;
use crate::cohort::counts::CellSummary;
use crate::cohort::features::Features;
use crate::cohort::fingerprint::Fingerprint;
use crate::cohort::layout::{NONE, Slot};
use crate::cohort::sampling::{Key, Reservoirs};
use crate::cohort::whole::{are_small_counts, small_count};
use crate::sync::{into_inner, lock};

pub(super) fn sweep(sinks: &[Sink], blocks: &Blocks) -> Result<Vec<Swept>> {
    // Storage by gene shows no cell whole, so a first sweep finds each cell's depth.
    let parts: Vec<_> = sinks.iter().map(|sink| (sink, Mutex::default())).collect();
    blocks.visit(&parts, |(sink, spare), block| sink.summarise(block, spare))?;
    let parts: Vec<Gathering> =
        parts.into_iter().map(|(sink, spare)| Gathering::new(sink, into_inner(spare))).collect();
    blocks.visit(&parts, Gathering::add)?;
    Ok(parts.into_iter().map(Gathering::finish).collect())
}

impl Sink<'_> {
    #[inline]
    fn linear(&self, row: u32, value: f32) -> Option<f32> {
        self.decoder.linear(self.decoder.scale(row as usize), value)
    }

    fn empty_summaries(&self) -> Vec<CellSummary> {
        vec![CellSummary::EMPTY; self.layout.cells.len()]
    }

    /// Adds to one of the `spare` lists, of which each thread needs its own.
    fn summarise(&self, block: &Block, spare: &Mutex<Vec<Vec<CellSummary>>>) {
        let popped = lock(spare).pop();
        let mut summaries = popped.unwrap_or_else(|| self.empty_summaries());
        let genes = &self.plan.features.gene_of[block.first..];
        let columns = block.values.outer_iterator().zip(genes);
        for (column, &gene) in columns.filter(|(_, gene)| **gene != Features::UNUSED) {
            let is_early = gene < self.plan.features.early_genes;
            let are_counts = self.decoder.are_counts() && are_small_counts(column.data());
            for (&row, &value) in column.indices().iter().zip(column.data()) {
                let number = self.layout.slots[row as usize].number as usize;
                let Some(summary) = summaries.get_mut(number) else { continue };
                if are_counts {
                    summary.add(value, is_early);
                } else if let Some(value) = self.linear(row, value) {
                    summary.add(value, is_early);
                }
            }
        }
        lock(spare).push(summaries);
    }
}

/// The second sweep, which sums the cells and gathers the counts of the sampled ones.
struct Gathering<'a> {
    sink: &'a Sink<'a>,
    depths: Vec<f32>,
    /// For each row that is kept, where it goes and what its values are multiplied by.
    targets: Vec<Option<(Slot, f32)>>,
    samples: Vec<Vec<usize>>,
    /// The sampled cells, and each cell's place among them.
    numbers: Vec<usize>,
    place_of: Vec<u32>,
    entries: Mutex<Vec<Vec<(u16, u16)>>>,
    /// The few counts that need more than 16 bits.
    large: Mutex<Vec<(u32, u16, u64)>>,
    /// Partial sums for every cell, of which each thread needs its own.
    fingerprints: Mutex<Vec<Vec<Fingerprint>>>,
}

impl<'a> Gathering<'a> {
    fn new(sink: &'a Sink, parts: Vec<Vec<CellSummary>>) -> Self {
        let merged = parts.into_iter().reduce(|mut all, part| {
            all.iter_mut().zip(part).for_each(|(summary, other)| summary.merge(other));
            all
        });
        let summaries = merged.unwrap_or_else(|| sink.empty_summaries());
        let scale = |number: usize| sink.decoder.scale(sink.layout.cells[number].row);
        let depth = |(number, cell)| sink.decoder.depths(scale(number), cell)[0];
        let depths: Vec<f32> = summaries.iter().enumerate().map(depth).collect();
        let is_kept =
            |number: usize| depths.get(number).is_some_and(|&depth| sink.plan.keeps(depth));
        let targets: Vec<Option<(Slot, f32)>> = (sink.layout.slots.iter())
            .map(|&slot| {
                let number = slot.number as usize;
                is_kept(number)
                    .then(|| (slot, sink.decoder.factor(scale(number), &summaries[number])))
            })
            .collect();
        let reservoirs = Reservoirs::new(&sink.layout.quotas);
        for &(slot, _) in targets.iter().flatten() {
            let number = slot.number as usize;
            let key = Key::new(
                sink.plan.params.seed,
                sink.decoder.depths(scale(number), &summaries[number]),
                number,
            );
            reservoirs.offer(sink.layout.samples_of(slot), key, || number);
        }
        let samples = reservoirs.into_samples();
        let mut numbers = samples.concat();
        numbers.sort_unstable();
        numbers.dedup();
        let mut place_of = vec![NONE; depths.len()];
        numbers.iter().zip(0..).for_each(|(&number, place)| place_of[number] = place);
        let room = |&number: &usize| Vec::with_capacity(summaries[number].nonzero as usize);
        let entries = Mutex::new(numbers.iter().map(room).collect());
        Self {
            sink,
            depths,
            targets,
            samples,
            numbers,
            place_of,
            entries,
            large: Mutex::default(),
            fingerprints: Mutex::default(),
        }
    }

    fn add(&self, block: &Block) {
        let Self { sink, targets, place_of, entries, large, .. } = self;
        let mut sums = vec![0; sink.totals.len()];
        let mut sampled = Vec::new();
        let popped = lock(&self.fingerprints).pop();
        let mut fingerprints =
            popped.unwrap_or_else(|| vec![Fingerprint::default(); place_of.len()]);
        let genes = &sink.plan.features.gene_of[block.first..];
        for (column, &gene) in block.values.outer_iterator().zip(genes) {
            if gene == Features::UNUSED {
                continue;
            }
            let are_counts = sink.decoder.are_counts() && are_small_counts(column.data());
            for (&row, &value) in column.indices().iter().zip(column.data()) {
                let Some((slot, factor)) = targets[row as usize] else { continue };
                let fingerprint = &mut fingerprints[slot.number as usize];
                let count = if are_counts {
                    fingerprint.add(gene, small_count(value).into());
                    small_count(value).into()
                } else {
                    let Some(value) = sink.linear(row, value) else { continue };
                    sink.decoder.round(value * factor, slot.number as usize, gene, fingerprint)
                };
                sums[slot.group as usize] += count;
                let place = place_of[slot.number as usize];
                match u16::try_from(count) {
                    _ if place == NONE => {}
                    Ok(count) => sampled.push((place, gene, count)),
                    Err(_) => lock(large).push((place, gene, count)),
                }
            }
            for (totals, sum) in sink.totals.iter().zip(&mut sums).filter(|(_, sum)| **sum > 0) {
                lock(totals).add(gene, std::mem::take(sum));
            }
        }
        lock(&self.fingerprints).push(fingerprints);
        sink.add_antibodies(block, |number| {
            self.depths.get(number).is_some_and(|&n| sink.plan.keeps(n))
        });
        let mut entries = lock(entries);
        for (place, gene, count) in sampled {
            entries[place as usize].push((gene, count));
        }
    }

    fn finish(self) -> Swept {
        let Self { sink, depths, samples, numbers, place_of, entries, large, .. } = self;
        let mut fingerprints = vec![Fingerprint::default(); depths.len()];
        for part in into_inner(self.fingerprints) {
            fingerprints.iter_mut().zip(part).for_each(|(sum, own)| sum.merge(own));
        }
        let mut large = into_inner(large);
        large.sort_unstable();
        let cells: Vec<Arc<Cell>> = (into_inner(entries).into_par_iter().zip(&numbers).enumerate())
            .map(|(place, (entries, &number))| {
                let from = large.partition_point(|entry| (entry.0 as usize) < place);
                let large = large[from..].iter().take_while(|entry| entry.0 as usize == place);
                let counts = (entries.into_iter().map(|(gene, count)| (gene, count.into())))
                    .chain(large.map(|&(_, gene, count)| (gene, count)));
                sink.build(number, counts)
            })
            .collect();
        let cell = |&number: &usize| cells[place_of[number] as usize].clone();
        (
            samples.iter().map(|sample| sample.iter().map(cell).collect()).collect(),
            depths,
            fingerprints,
        )
    }
}
