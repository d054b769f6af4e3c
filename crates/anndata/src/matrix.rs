//! A cells × genes matrix, streamed in blocks.

mod dense;
mod parts;
mod rows;
mod sparse;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use dense::Dense;
pub use parts::{MatrixData, MatrixPart};
use rayon::prelude::*;
use sparse::Sparse;

use crate::storage::lock;
use crate::{Error, Frame, Result};

/// The entries in a block: enough to dwarf its fixed costs, few enough to stay in cache.
const BLOCK_ENTRIES: usize = if cfg!(test) { 64 } else { 1 << 20 };

/// A handle on one matrix. Cloning is cheap.
#[derive(Clone)]
pub struct Matrix {
    name: Arc<str>,
    cells: usize,
    var: Frame,
    layout: Arc<Layout>,
    /// The base of the logarithm that the file says was taken, of this matrix or another.
    pub(crate) log_base: Option<f64>,
}

enum Layout {
    Sparse(Sparse),
    Dense(Dense),
}

/// A run of whole cells, or of whole genes where [`Matrix::by_gene`] is true.
///
/// Indices are sorted, unique and in range, and no zero is stored. NaN passes through.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// The first cell, or gene, of the run.
    pub first: usize,
    /// The run's cells × all genes as CSR, or all cells × the run's genes as CSC.
    pub values: sprs::CsMatViewI<'a, f32, u32, usize>,
}

/// One nonzero value of a sample.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub cell: u32,
    pub gene: u32,
    pub value: f32,
}

/// The nonzero values where some cells meet some genes.
pub(crate) struct Sample {
    pub entries: Vec<Entry>,
    /// Whether every gene of the sampled cells was read.
    pub whole_cells: bool,
}

impl Matrix {
    /// `X`, `raw` or the layer's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.cells
    }

    /// The number of genes.
    pub fn genes(&self) -> usize {
        self.var.rows()
    }

    /// The genes of this matrix. Those of raw differ from the file's.
    pub fn var(&self) -> &Frame {
        &self.var
    }

    /// Whether blocks are runs of genes: for CSC, and for a large dense matrix chunked by gene.
    pub fn by_gene(&self) -> bool {
        match &*self.layout {
            Layout::Sparse(sparse) => sparse.by_gene,
            Layout::Dense(dense) => dense.by_gene,
        }
    }

    /// About how many values of a cell are not zero, without reading the whole matrix.
    pub fn nonzeros_per_cell(&self) -> Result<f64> {
        let (nonzeros, cells) = match &*self.layout {
            Layout::Sparse(sparse) => (sparse.data.len(), self.cells),
            Layout::Dense(_) => {
                let entries = self.sample()?.entries;
                let cells: HashSet<u32> = entries.iter().map(|entry| entry.cell).collect();
                (entries.len(), cells.len())
            }
        };
        Ok(nonzeros as f64 / cells.max(1) as f64)
    }

    /// A sentence for the user if a Zarr store lacks chunks of this sparse matrix's values.
    ///
    /// That is valid where they held only stored zeros, but an incomplete copy looks the same.
    pub fn warning(&self) -> Option<String> {
        let Layout::Sparse(Sparse { data, .. }) = &*self.layout else { return None };
        let (unwritten, entries) = (data.source.unwritten(), data.len());
        (unwritten > 0).then(|| {
            format!(
                "The Zarr store has no chunk for {unwritten} of the {entries} entries of '{}', so \
                 they were read as its fill value, usually 0; unless the matrix was saved with \
                 explicit zeros, copy the store again.",
                self.name
            )
        })
    }

    /// Reads the matrix once, calling `visit` from the workers of the current rayon pool.
    ///
    /// Blocks arrive in any order, but where they begin and end does not depend on the number of
    /// threads, and neither does the error: it is that of the first block that fails.
    pub fn for_each_block<E: From<Error> + Send>(
        &self,
        visit: impl Fn(Block<'_>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        match &*self.layout {
            Layout::Sparse(sparse) => sparse.stream(&visit),
            Layout::Dense(dense) => dense.stream(&visit),
        }
    }

    /// Reads a small part that is spread over the matrix, and always the same.
    pub(crate) fn sample(&self) -> Result<Sample> {
        match &*self.layout {
            Layout::Sparse(sparse) => sparse.sample(),
            Layout::Dense(dense) => dense.sample(),
        }
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({:?}, {} × {})", self.name, self.cells, self.genes())
    }
}

/// Hands out tasks in order to workers that each keep their own buffers.
///
/// A failure stops the handing out. Every earlier task has begun by then and runs to its end, so
/// the earliest failure is always found.
fn run_tasks<Buffers: Default, E: Send>(
    tasks: usize,
    most_workers: usize,
    run: impl Fn(usize, &mut Buffers) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    let failures = Mutex::new(Vec::new());
    let workers = rayon::current_num_threads().min(most_workers.max(1)).min(tasks);
    (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
        let mut buffers = Buffers::default();
        while let Some(task) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&t| t < tasks) {
            if let Err(error) = run(task, &mut buffers) {
                next.fetch_max(tasks, Ordering::Relaxed);
                lock(&failures).push((task, error));
            }
        }
    });
    let earliest = lock(&failures).drain(..).min_by_key(|&(task, _)| task);
    earliest.map_or(Ok(()), |(_, error)| Err(error))
}

/// Up to `wanted` of the positions `0..count`, evenly spread.
fn spread(count: usize, wanted: usize) -> Vec<usize> {
    let wanted = wanted.max(1).min(count);
    (0..wanted).map(|step| (2 * step + 1) * count / (2 * wanted)).collect()
}
