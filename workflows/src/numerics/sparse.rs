//! Sparse cells × genes matrices and their products with thin dense ones.

use std::mem::take;
use std::ops::Range;

use multiversion::multiversion;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

/// Dense columns handled at once. Fixed widths let the compiler keep them in vector registers.
const WIDE: usize = 32;
const NARROW: usize = 16;
const TILE_ROWS: usize = 1024;

/// Compressed sparse rows. Genes number fewer than 2¹⁶, which halves the indices.
#[derive(Clone)]
pub(crate) struct Sparse {
    columns: usize,
    offsets: Vec<usize>,
    indices: Vec<u16>,
    values: Vec<f32>,
}

impl Sparse {
    pub fn with_capacity(columns: usize, entries: usize) -> Self {
        let (indices, values) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        Self { columns, offsets: vec![0], indices, values }
    }

    /// Appends a row whose columns all exist.
    #[inline]
    pub fn push_all(&mut self, entries: impl Iterator<Item = (u16, f32)>) {
        let mut own = (take(&mut self.indices), take(&mut self.values));
        own.extend(entries);
        (self.indices, self.values) = own;
        self.offsets.push(self.indices.len());
    }

    /// Appends those of a row's entries whose column exists.
    #[inline]
    pub fn push_row(&mut self, entries: impl ExactSizeIterator<Item = (u16, f32)>) {
        let (start, columns) = (self.entries(), self.columns);
        let (room, mut end) = (start + entries.len(), start);
        self.indices.resize(room, 0);
        self.values.resize(room, 0.0);
        let (indices, values) = (&mut self.indices[..room], &mut self.values[..room]);
        // Each is written, and overwritten if it has no column, since a branch would be mispredicted.
        for (column, value) in entries {
            (indices[end], values[end]) = (column, value);
            end += usize::from(usize::from(column) < columns);
        }
        self.indices.truncate(end);
        self.values.truncate(end);
        self.offsets.push(end);
    }

    /// The columns that `column_of` has a place for.
    pub fn select(&self, column_of: &[u16], columns: usize) -> Self {
        let mut selected = Self::with_capacity(columns, self.entries());
        for row in 0..self.rows() {
            selected.push_row(self.row(row).map(|(old, value)| (column_of[old], value)));
        }
        selected
    }

    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn entries(&self) -> usize {
        self.indices.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, f32)> {
        let span = self.offsets[row]..self.offsets[row + 1];
        let entries = self.indices[span.clone()].iter().zip(&self.values[span]);
        entries.map(|(&column, &value)| (usize::from(column), value))
    }

    /// The columns of the entries that come `distance` after those of `row`, and then zeros.
    #[inline(always)]
    pub fn ahead(&self, row: usize, distance: usize) -> impl Iterator<Item = usize> {
        let later = self.indices.get(self.offsets[row] + distance..).unwrap_or_default();
        later.iter().map(|&column| column.into()).chain(std::iter::repeat(0))
    }

    /// Replaces each stored value of `rows` by `change(column, value)`.
    pub fn update(&mut self, rows: Range<usize>, change: impl Fn(usize, f32) -> f32) {
        let span = self.offsets[rows.start]..self.offsets[rows.end];
        for (&column, value) in self.indices[span.clone()].iter().zip(&mut self.values[span]) {
            *value = change(usize::from(column), *value);
        }
    }

    /// `self · dense`.
    pub fn times(&self, dense: &Thin) -> Array2<f32> {
        let mut result = Array2::zeros((self.rows(), dense.width));
        for (panel, mut result) in
            dense.panels.iter().zip(result.axis_chunks_iter_mut(Axis(1), WIDE))
        {
            let tiles = result.axis_chunks_iter_mut(Axis(0), TILE_ROWS).into_par_iter();
            tiles.enumerate().for_each(|(tile, result)| match panel {
                Panel::Wide(panel) => {
                    unpack(&gather(self, tile * TILE_ROWS, result.nrows(), panel), result)
                }
                Panel::Narrow(panel) => {
                    unpack(&gather(self, tile * TILE_ROWS, result.nrows(), panel), result)
                }
            });
        }
        result
    }

    /// `selfᵀ · dense`.
    pub fn transposed_times(&self, dense: ArrayView2<f32>) -> Array2<f32> {
        let tile_rows = TILE_ROWS.max(self.rows().div_ceil(16));
        let tiles: Vec<Array2<f32>> = dense
            .axis_chunks_iter(Axis(0), tile_rows)
            .into_par_iter()
            .enumerate()
            .map(|(tile, rows)| self.part_transposed_times(tile * tile_rows, rows))
            .collect();
        let total = tiles.into_iter().reduce(|total, tile| total + tile);
        total.unwrap_or_else(|| Array2::zeros((self.columns, dense.ncols())))
    }

    /// `self[first..first + n]ᵀ · dense`, for `dense` of n rows.
    pub fn part_transposed_times(&self, first: usize, dense: ArrayView2<f32>) -> Array2<f32> {
        by_panel(self.columns, dense, |panel, result| match panel.ncols() > NARROW {
            true => unpack(&scatter(self, first, &pack::<WIDE>(panel)), result),
            false => unpack(&scatter(self, first, &pack::<NARROW>(panel)), result),
        })
    }
}

/// A dense matrix of few columns, laid out once for many products.
pub(crate) struct Thin {
    width: usize,
    panels: Vec<Panel>,
}

enum Panel {
    Wide(Vec<Lanes<WIDE>>),
    Narrow(Vec<Lanes<NARROW>>),
}

impl Thin {
    pub fn new(dense: ArrayView2<f32>) -> Self {
        let panel = |columns: ArrayView2<f32>| match columns.ncols() > NARROW {
            true => Panel::Wide(pack(columns)),
            false => Panel::Narrow(pack(columns)),
        };
        let panels = dense.axis_chunks_iter(Axis(1), WIDE).map(panel).collect();
        Self { width: dense.ncols(), panels }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes<const N: usize>([f32; N]);

fn by_panel(
    rows: usize,
    dense: ArrayView2<f32>,
    fill: impl Fn(ArrayView2<f32>, ArrayViewMut2<f32>),
) -> Array2<f32> {
    let mut result = Array2::zeros((rows, dense.ncols()));
    for first in (0..dense.ncols()).step_by(WIDE) {
        let columns = s![.., first..dense.ncols().min(first + WIDE)];
        fill(dense.slice(columns), result.slice_mut(columns));
    }
    result
}

fn pack<const N: usize>(panel: ArrayView2<f32>) -> Vec<Lanes<N>> {
    let mut packed = vec![Lanes([0.0; N]); panel.nrows()];
    for (lanes, row) in packed.iter_mut().zip(panel.rows()) {
        row.assign_to(&mut lanes.0[..row.len()]);
    }
    packed
}

fn unpack<const N: usize>(packed: &[Lanes<N>], mut result: ArrayViewMut2<f32>) {
    for (lanes, mut row) in packed.iter().zip(result.rows_mut()) {
        row.assign(&ndarray::aview1(&lanes.0[..row.len()]));
    }
}

// Neither kernel fuses its multiply and add, so every processor rounds alike.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn gather<const N: usize>(
    matrix: &Sparse,
    first: usize,
    rows: usize,
    panel: &[Lanes<N>],
) -> Vec<Lanes<N>> {
    let mut sums = vec![Lanes([0.0; N]); rows];
    for (row, target) in sums.iter_mut().enumerate() {
        let mut sum = [0.0; N];
        for (column, value) in matrix.row(first + row) {
            for (sum, factor) in sum.iter_mut().zip(&panel[column].0) {
                *sum += value * factor;
            }
        }
        target.0 = sum;
    }
    sums
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn scatter<const N: usize>(matrix: &Sparse, first: usize, panel: &[Lanes<N>]) -> Vec<Lanes<N>> {
    let mut sums = vec![Lanes([0.0; N]); matrix.columns];
    for (row, &Lanes(factors)) in panel.iter().enumerate() {
        for (column, value) in matrix.row(first + row) {
            for (sum, factor) in sums[column].0.iter_mut().zip(&factors) {
                *sum += value * factor;
            }
        }
    }
    sums
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};

    pub(crate) fn sparse(dense: &Array2<f32>) -> Sparse {
        let mut matrix = Sparse::with_capacity(dense.ncols(), 0);
        for row in dense.rows() {
            let column = |at: usize, value: f32| if value == 0.0 { u16::MAX } else { at as u16 };
            matrix.push_row(row.iter().enumerate().map(|(at, &value)| (column(at, value), value)));
        }
        matrix
    }

    #[test]
    fn products_match_dense_ones_at_every_width() {
        let dense = noise(2500, 60, 1).mapv(|value| (value - 0.3).max(0.0));
        let matrix = sparse(&dense);
        assert!(matrix.entries() < dense.len() / 4);
        for width in [1, 16, 17, 32, 50] {
            let (right, left) = (noise(60, width, 2), noise(2500, width, 3));
            assert_close(&matrix.times(&Thin::new(right.view())), &dense.dot(&right), 1e-5);
            assert_close(&matrix.transposed_times(left.view()), &dense.t().dot(&left), 1e-4);
        }
    }

    #[test]
    fn a_selection_keeps_its_columns_whole() {
        let dense = noise(30, 200, 4).mapv(|value| (value + 0.3).max(0.0));
        let column = |old: u16| if old % 3 == 1 { old / 3 } else { u16::MAX };
        let selected = sparse(&dense).select(&Vec::from_iter((0..200).map(column)), 67);
        let found = selected.times(&Thin::new(Array2::eye(67).view()));
        assert_eq!(found, dense.slice(s![.., 1..;3]));
    }
}
