//! Sums over cells that come out the same in any order, and so at any number of threads.
//!
//! Each term is first rounded to a multiple of 2⁻³⁶. Adding those is exact while a sum stays
//! below 2¹⁷, which weighted means of logs and standard scores do by far.

use std::ops::Range;

use multiversion::multiversion;
use ndarray::{Array1, Array2, ArrayView2};

use super::sparse::Sparse;

const SHIFT: f64 = 98_304.0;
/// The sums in one cache line.
const LINE: usize = 8;
/// The lines that one walk along a row adds to: enough for the default components.
const MOST_LINES: usize = 5;
/// The products of all cell types fit in no cache, so each is fetched this many entries early.
const AHEAD: usize = 48;

#[inline(always)]
fn on_grid(term: f64) -> f64 {
    (term + SHIFT) - SHIFT
}

/// Each column's weighted mean and variance. The weights of all rows sum to one.
#[derive(Clone)]
pub(crate) struct Moments(Vec<[f64; 2]>);

impl Moments {
    pub fn new(columns: usize) -> Self {
        Self(vec![[0.0; 2]; columns])
    }

    pub fn of(matrix: &Sparse, weights: &[f32]) -> Self {
        let mut moments = Self::new(matrix.columns());
        moments.add(matrix, 0..matrix.rows(), weights);
        moments
    }

    pub fn add(&mut self, matrix: &Sparse, rows: Range<usize>, weights: &[f32]) {
        for row in rows {
            let weight = f64::from(weights[row]);
            for (column, value) in matrix.row(row) {
                let (sums, weighted) = (&mut self.0[column], weight * f64::from(value));
                let terms = [weighted, weighted * f64::from(value)].map(on_grid);
                *sums = [sums[0] + terms[0], sums[1] + terms[1]];
            }
        }
    }

    pub fn mean(&self) -> Array1<f32> {
        self.0.iter().map(|sum| sum[0] as f32).collect()
    }

    pub fn variance(&self) -> Array1<f32> {
        self.0.iter().map(|sum| (sum[1] - sum[0] * sum[0]).max(0.0) as f32).collect()
    }
}

/// Each column's weighted sum.
pub(crate) struct Means(Vec<f64>);

impl Means {
    pub fn new(columns: usize) -> Self {
        Self(vec![0.0; columns])
    }

    pub fn add(&mut self, matrix: &Sparse, rows: Range<usize>, weights: &[f32]) {
        for row in rows {
            let weight = f64::from(weights[row]);
            for (column, value) in matrix.row(row) {
                self.0[column] += on_grid(weight * f64::from(value));
            }
        }
    }

    pub fn get(&self) -> Array1<f32> {
        self.0.iter().map(|&sum| sum as f32).collect()
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f64; LINE]);

/// A sparse matrix's transpose times a thin dense one, with weighted rows.
pub(crate) struct Products {
    shape: (usize, usize),
    sums: Vec<Line>,
}

impl Products {
    pub fn new(columns: usize, width: usize) -> Self {
        let sums = vec![Line([0.0; LINE]); columns * width.div_ceil(LINE)];
        Self { shape: (columns, width), sums }
    }

    /// `dense` and `weights` have all of the matrix's rows.
    pub fn add(
        &mut self,
        matrix: &Sparse,
        rows: Range<usize>,
        dense: ArrayView2<f32>,
        weights: &[f32],
    ) {
        let mut factors = vec![Line([0.0; LINE]); self.shape.1.div_ceil(LINE)];
        for row in rows {
            for (factor, &value) in
                factors.iter_mut().flat_map(|line| &mut line.0).zip(dense.row(row))
            {
                *factor = f64::from(value * weights[row]);
            }
            for (own, first) in factors.chunks(MOST_LINES).zip((0..).step_by(MOST_LINES)) {
                let kernels: [_; MOST_LINES] =
                    [scatter::<1>, scatter::<2>, scatter::<3>, scatter::<4>, scatter::<5>];
                kernels[own.len() - 1](&mut self.sums[first..], factors.len(), matrix, row, own);
            }
        }
    }

    pub fn get(&self) -> Array2<f32> {
        let lines = self.shape.1.div_ceil(LINE);
        Array2::from_shape_fn(self.shape, |(column, at)| {
            self.sums[column * lines + at / LINE].0[at % LINE] as f32
        })
    }
}

/// Adds a row's values times `N` lines of factors, to those that start at `first` in each `stride`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn scatter<const N: usize>(
    sums: &mut [Line],
    stride: usize,
    matrix: &Sparse,
    row: usize,
    factors: &[Line],
) {
    let factors: [Line; N] = std::array::from_fn(|at| factors[at]);
    for ((column, value), later) in matrix.row(row).zip(matrix.ahead(row, AHEAD)) {
        (0..N).for_each(|line| prefetch(sums.as_ptr().wrapping_add(later * stride + line)));
        let (sums, value) = (&mut sums[column * stride..][..N], f64::from(value));
        for (sums, factors) in sums.iter_mut().zip(&factors) {
            for (sum, factor) in sums.0.iter_mut().zip(&factors.0) {
                *sum += on_grid(value * factor);
            }
        }
    }
}

#[inline(always)]
fn prefetch(_line: *const Line) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint, and is valid for any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_line.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, aview1};

    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};
    use crate::numerics::sparse::tests::sparse;

    #[test]
    fn products_match_dense_ones_and_keep_their_bits_in_any_order() {
        let dense = noise(500, 60, 1).mapv(|value| (30.0 * value - 9.0).max(0.0));
        let weights = Vec::from_iter((0..500).map(|row| (1 + row % 7) as f32 / 2000.0));
        for width in [1, 8, 9, 32, 50] {
            let scores = noise(500, width, 2);
            let sum = |rows: Vec<usize>| {
                let (mut products, matrix) = (Products::new(60, width), sparse(&dense));
                rows.iter()
                    .for_each(|&row| products.add(&matrix, row..row + 1, scores.view(), &weights));
                products
            };
            let [forwards, backwards] = [(0..500).collect(), (0..500).rev().collect()].map(sum);
            assert!(forwards.sums.iter().zip(&backwards.sums).all(|(a, b)| a.0 == b.0));
            let weighted = &scores * &aview1(&weights).insert_axis(Axis(1));
            assert_close(&forwards.get(), &dense.t().dot(&weighted), 1e-6);
        }
    }

    #[test]
    fn moments_count_the_zeros() {
        let dense = noise(100, 5, 4).mapv(|value| value.max(0.0));
        let (moments, mut means) = (Moments::of(&sparse(&dense), &[0.01; 100]), Means::new(5));
        means.add(&sparse(&dense), 0..100, &[0.01; 100]);
        assert_eq!(means.get(), moments.mean());
        for (at, column) in dense.columns().into_iter().enumerate() {
            assert!((moments.mean()[at] - column.mean().unwrap()).abs() < 1e-6);
            assert!((moments.variance()[at] - column.var(0.0)).abs() < 1e-6);
        }
    }
}
