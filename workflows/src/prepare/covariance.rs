//! The covariances of genes with the sample's components, over every cell.

use std::sync::Mutex;

use ndarray::{Array2, Axis, aview1};

use super::rows::Rows;
use crate::numerics::dense::product;
use crate::numerics::sparse::Sparse;
use crate::numerics::sums::{Means, Products};
use crate::sync::{into_inner, lock};

pub(super) struct Covariance {
    /// Each member's part. They sum to one.
    weights: Vec<f32>,
    products: Mutex<Products>,
    means: Vec<Mutex<Means>>,
}

impl Covariance {
    pub fn new((genes, components): (usize, usize), weights: Vec<f32>) -> Self {
        let means = weights.iter().map(|_| Mutex::new(Means::new(genes))).collect();
        Self { weights, products: Mutex::new(Products::new(genes, components)), means }
    }

    pub fn add(&self, rows: &Rows, values: &Sparse, scores: &Array2<f32>) {
        for (member, run) in rows.members() {
            lock(&self.means[member]).add(values, run, &rows.shares);
        }
        lock(&self.products).add(values, rows.all(), scores.view(), &rows.weighted(&self.weights));
    }

    /// Genes × components. From the members' mean values, `centres` gives what each one's scores
    /// should have been measured from.
    pub fn finish(self, centres: impl FnOnce(&Array2<f32>) -> Array2<f32>) -> Array2<f32> {
        let products = into_inner(self.products).get();
        let mut means = Array2::zeros((self.means.len(), products.nrows()));
        for (mut row, own) in means.rows_mut().into_iter().zip(self.means) {
            row.assign(&into_inner(own).get());
        }
        let weighted = centres(&means) * aview1(&self.weights).insert_axis(Axis(1));
        products - product(means.t(), weighted.view())
    }
}
