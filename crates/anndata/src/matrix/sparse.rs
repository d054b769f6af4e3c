//! Streams CSR and CSC matrices.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;

use super::{BLOCK_ENTRIES, Entry, Rows, Sample, run_tasks, spread};
use crate::{
    Error, Result, limits,
    storage::{
        Array, NumberType,
        read::{self, Ranges, Scratch},
    },
};

/// A sample is this many runs of rows, each of about this many entries.
const SAMPLE_RUNS: usize = 16;
const SAMPLE_RUN_ENTRIES: usize = 1 << 14;
/// The most cells that a sample of a CSC matrix keeps.
const SAMPLE_CELLS: usize = 4096;
/// The most entries that a sample may decode, which matters only where chunks are huge.
const SAMPLE_DECODED: usize = 1 << 24;

pub struct Sparse {
    pub by_gene: bool,
    inner: usize,
    offsets: Vec<usize>,
    indices: Arc<dyn Array>,
    data: Arc<dyn Array>,
}

impl Sparse {
    pub fn new(
        by_gene: bool,
        [cells, genes]: [usize; 2],
        indptr: &dyn Array,
        indices: Arc<dyn Array>,
        data: Arc<dyn Array>,
    ) -> Result<Self> {
        let (outer, inner) = if by_gene { (genes, cells) } else { (cells, genes) };
        for outline in [indptr.outline(), indices.outline(), data.outline()] {
            outline.number_type()?;
            if outline.shape.len() != 1 {
                return Err(Error::damaged(&outline.path, "it is not one-dimensional"));
            }
        }
        let entries = data.outline().len();
        if indices.outline().len() != entries {
            let problem =
                format!("it has {} entries for {entries} values", indices.outline().len());
            return Err(Error::damaged(&indices.outline().path, problem));
        }
        Ok(Self { by_gene, inner, offsets: read_offsets(indptr, outer, entries)?, indices, data })
    }

    pub fn entries(&self) -> usize {
        self.data.outline().len()
    }

    /// The entries whose values the store lacks.
    pub fn unwritten(&self) -> usize {
        self.data.unwritten()
    }

    pub fn stream<E: From<Error> + Send>(
        &self,
        emit: &(impl Fn(usize, &Rows) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let runs = self.runs(BLOCK_ENTRIES);
        let pass = self.pass();
        run_tasks(runs.len(), usize::MAX, |task, (rows, scratch): &mut (Rows, Scratch)| {
            self.read(&pass, runs[task].clone(), rows, scratch)?;
            emit(runs[task].start, rows)
        })
    }

    pub fn sample(&self) -> Result<Sample> {
        let entries = self.data.outline().len();
        let chunk =
            self.data.outline().chunk.as_ref().map_or(SAMPLE_DECODED / 64, |chunk| chunk[0]);
        // A gene spans every cell, so seeing several values of one cell takes many genes, of which
        // only some cells are kept.
        let (wanted, length, stride) = match self.by_gene {
            true => {
                let length = (chunk / 2).clamp(SAMPLE_RUN_ENTRIES, 16 * SAMPLE_RUN_ENTRIES);
                (2 * SAMPLE_RUNS, length, self.inner.div_ceil(SAMPLE_CELLS) as u32)
            }
            false => (SAMPLE_RUNS, SAMPLE_RUN_ENTRIES, 1),
        };
        let mut runs = self.runs(length);
        runs.retain(|run| self.offsets[run.start] < self.offsets[run.end]);
        let affordable = if chunk >= entries { wanted } else { SAMPLE_DECODED / chunk };
        let chosen = spread(runs.len(), wanted.min(affordable));
        let pass = self.pass();
        let read = |(rows, scratch): &mut (Rows, Scratch), &task: &usize| {
            let run = runs[task].clone();
            self.read(&pass, run.clone(), rows, scratch)?;
            let view = rows.view(self.by_gene, self.inner);
            let (down, across) = if self.by_gene { (0, run.start) } else { (run.start, 0) };
            let entries = view.iter().map(|(&value, (cell, gene))| Entry {
                cell: cell + down as u32,
                gene: gene + across as u32,
                value,
            });
            Ok(entries.filter(|entry| entry.cell % stride == 0).collect::<Vec<_>>())
        };
        let parts: Vec<Result<_>> = chosen.par_iter().map_init(Default::default, read).collect();
        let entries = parts.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok(Sample { entries, whole_cells: !self.by_gene || chosen.len() == runs.len() })
    }

    /// Cuts the rows into runs of about `entries` entries.
    fn runs(&self, entries: usize) -> Vec<Range<usize>> {
        let outer = self.offsets.len() - 1;
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < outer {
            let full = self.offsets[start] + entries;
            let end = self.offsets.partition_point(|&offset| offset <= full) - 1;
            runs.push(start..end.max(start + 1));
            start = end.max(start + 1);
        }
        runs
    }

    fn pass(&self) -> [Ranges<'_>; 2] {
        [Ranges::new(&*self.indices), Ranges::new(&*self.data)]
    }

    fn read(
        &self,
        [indices, data]: &[Ranges<'_>; 2],
        run: Range<usize>,
        rows: &mut Rows,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let path = &self.indices.outline().path;
        let start = self.offsets[run.start];
        let entries = self.offsets[run.end] - start;
        rows.offsets.clear();
        rows.offsets.extend(self.offsets[run.start..=run.end].iter().map(|offset| offset - start));
        indices.read(start, limits::room(path, &mut rows.indices, entries)?, scratch)?;
        data.read(start, limits::room(path, &mut rows.values, entries)?, scratch)?;
        rows.canonicalise(self.inner).map_err(|index| {
            let unit = if self.by_gene { "cells" } else { "genes" };
            let index =
                if (index as i32) < 0 { "an index".into() } else { format!("index {index}") };
            Error::damaged(path, format!("{index} is out of range for {} {unit}", self.inner))
        })
    }
}

fn read_offsets(indptr: &dyn Array, outer: usize, entries: usize) -> Result<Vec<usize>> {
    let outline = indptr.outline();
    let damaged = |problem: String| Err(Error::damaged(&outline.path, problem));
    if outline.len() != outer + 1 {
        return damaged(format!("it has {} offsets instead of {}", outline.len(), outer + 1));
    }
    let offsets = read::whole::<i64>(indptr)?;
    if let Some(at) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        let (from, to) = (offsets[at], offsets[at + 1]);
        let narrow = matches!(outline.number_type()?, NumberType::I32 | NumberType::U32);
        return match narrow && from - to > 1 << 31 {
            true => damaged("its 32-bit offsets have wrapped around and must be 64-bit".into()),
            false => damaged(format!("its offsets fall from {from} to {to} at position {at}")),
        };
    }
    let (first, last) = (offsets[0], offsets[outer]);
    if first != 0 || last != entries as i64 {
        return damaged(format!("its offsets run from {first} to {last} for {entries} values"));
    }
    Ok(offsets.into_iter().map(|offset| offset as usize).collect())
}
