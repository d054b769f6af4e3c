//! Some normalised cells of a stratum: its sample, or a few from the file.

use std::ops::Range;

use ndarray::{Array2, Axis, aview1, s};

use crate::cohort::Cell;
use crate::numerics::sparse::Sparse;

/// They are in the order of the members.
pub(super) struct Rows<'a> {
    pub cells: Vec<&'a Cell>,
    /// Each member's rows.
    pub runs: Vec<Range<usize>>,
    /// Each row's part in its member's mean.
    pub shares: Vec<f32>,
    /// The common depth over each cell's own.
    pub scales: Vec<f32>,
    /// Cells × genes: the expected ln(1 + counts at the common depth).
    pub logs: Sparse,
}

impl Rows<'_> {
    pub fn all(&self) -> Range<usize> {
        0..self.cells.len()
    }

    /// The members that have some of these rows, and which.
    pub fn members(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.runs.iter().cloned().enumerate().filter(|(_, run)| !run.is_empty())
    }

    /// Each row's weight, such that a member has its own however many cells it gave.
    pub fn weighted(&self, members: &[f32]) -> Vec<f32> {
        let own = |(at, run): (usize, Range<usize>)| {
            self.shares[run].iter().map(move |share| share * members[at])
        };
        self.members().flat_map(own).collect()
    }

    /// Members × columns: what these rows add to each member's mean of `values`.
    pub fn means(&self, values: &Array2<f32>) -> Array2<f32> {
        let mut means = Array2::zeros((self.runs.len(), values.ncols()));
        for (mut mean, run) in means.axis_iter_mut(Axis(0)).zip(&self.runs) {
            mean.assign(&aview1(&self.shares[run.clone()]).dot(&values.slice(s![run.clone(), ..])));
        }
        means
    }
}
