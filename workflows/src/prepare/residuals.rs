//! Counts relative to their donor's own mean, so that a shift in level is no signal.

use std::sync::Mutex;

use ndarray::{Array1, Array2, Axis, aview1};

use super::expression::Expression;
use super::rows::Rows;
use crate::numerics::sparse::Sparse;
use crate::numerics::sums::Moments;
use crate::sync::{into_inner, lock};

/// The most standard deviations that one cell's residual may count for.
const CLIP: f32 = 6.0;
/// A donor's mean is shrunk towards the stratum's as if by this many counts.
const PRIOR_COUNTS: f32 = 3.0;

pub(super) struct Residuals {
    /// For each of the cohort's genes, its place among the chosen.
    places: Vec<u16>,
    /// Members × genes.
    inverse_means: Array2<f32>,
    scales: Vec<f32>,
}

/// Each member's moments of the normalised counts, from which their means and spreads are set.
pub(super) struct Calibration(Vec<Mutex<Moments>>);

impl Residuals {
    /// Of these expressed `genes`, as the `sample` has them.
    pub fn new(expression: &Expression, sample: &Rows, genes: &[usize]) -> Self {
        let mut residuals = Self {
            places: expression.places(genes),
            inverse_means: Array2::ones((sample.runs.len(), genes.len())),
            scales: vec![1.0; genes.len()],
        };
        let calibration = residuals.calibration();
        residuals.of(sample, Some(&calibration));
        residuals.calibrate(
            calibration,
            expression,
            sample.runs.iter().map(|run| run.len() as f32),
        );
        residuals
    }

    pub fn calibration(&self) -> Calibration {
        let (members, genes) = self.inverse_means.dim();
        Calibration((0..members).map(|_| Mutex::new(Moments::new(genes))).collect())
    }

    /// `sizes` are the cells that each member gave to it.
    pub fn calibrate(
        &mut self,
        calibration: Calibration,
        expression: &Expression,
        sizes: impl Iterator<Item = f32>,
    ) {
        let [mut means, mut squares] = [(); 2].map(|()| Array2::zeros(self.inverse_means.dim()));
        for (member, moments) in calibration.0.into_iter().map(into_inner).enumerate() {
            means.row_mut(member).assign(&moments.mean());
            squares.row_mut(member).assign(&(moments.variance() + moments.mean().pow2()));
        }
        let (weights, sizes) =
            (aview1(&expression.weights), Array1::from_iter(sizes).insert_axis(Axis(1)));
        let overall = weights.dot(&means).mapv_into(|mean| mean.max(1e-9));
        // A sum has no cells to give it a mean of its own.
        if expression.has_cells {
            let shrunk = (&means * &sizes + PRIOR_COUNTS) / (&overall * &sizes + PRIOR_COUNTS);
            self.inverse_means = (shrunk * overall).recip();
        } else {
            self.inverse_means.assign(&overall.recip());
        }
        let mean = weights.dot(&(means * &self.inverse_means));
        let variances = weights.dot(&(squares * self.inverse_means.pow2())) - mean.pow2();
        self.scales = variances.iter().map(|variance| 1.0 / variance.max(0.04).sqrt()).collect();
    }

    /// Cells × genes: normalised counts over their member's mean, scaled and clipped. Their
    /// covariances do not depend on depth.
    pub fn of(&self, rows: &Rows, calibration: Option<&Calibration>) -> Sparse {
        let mut matrix = Sparse::with_capacity(self.scales.len(), rows.logs.entries());
        for (member, run) in rows.members() {
            for (cell, scale) in rows.cells[run.clone()].iter().zip(&rows.scales[run.clone()]) {
                matrix.push_row(cell.entries.iter().map(|&(gene, count)| {
                    (self.places[usize::from(gene)], f32::from(count) * scale)
                }));
            }
            calibration.inspect(|own| lock(&own.0[member]).add(&matrix, run.clone(), &rows.shares));
            // The mean is one before scaling, and the clip counts from there.
            let (inverse, scales) = (self.inverse_means.row(member), &self.scales[..]);
            matrix.update(run, |gene, count| {
                (count * inverse[gene] * scales[gene]).min(scales[gene] + CLIP)
            });
        }
        matrix
    }
}
