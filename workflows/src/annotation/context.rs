//! context

use ndarray::{Array1, Array2, ArrayView2};

use super::GeneSets;
use crate::Cohort;
use crate::findings::Findings;
use crate::params::Reference;

pub(super) struct Context;

impl Context {
    pub fn new(_: &Cohort, _: &GeneSets, _: Reference, _: &mut Findings) -> Self {
        Self
    }
    pub fn has_reference(&self) -> bool {
        true
    }
    pub fn terms(&self, sets: &GeneSets, ranks: ArrayView2<f32>) -> (Array2<f32>, Vec<f32>) {
        (Array2::zeros(ranks.dim()), Array1::zeros(sets.names.len()).to_vec())
    }
}
