//! How each donor's genes vary together, along the modules. No gene × gene matrix is formed.

use std::sync::Mutex;

use ndarray::{Array1, Array2, Axis};

use super::expression::Expression;
use super::modules::Modules;
use super::rows::Rows;
use crate::Params;
use crate::numerics::sparse::Thin;
use crate::numerics::sums::{Moments, Products};
use crate::sync::{into_inner, lock};

pub(crate) struct Couplings {
    /// Their places among the expressed genes.
    pub genes: Vec<usize>,
    /// For each member, its covariance matrix without the diagonal, times the components.
    pub own: Vec<Array2<f32>>,
    /// Whether each member has a part in the shared network.
    pub parts: Vec<f32>,
}

pub(super) struct CouplingSums {
    modules: Modules,
    directions: Array2<f32>,
    packed: Thin,
    members: Vec<Mutex<(Products, Moments)>>,
}

impl CouplingSums {
    pub fn new(modules: Modules, params: &Params) -> Self {
        let directions = modules.directions(params);
        let (genes, components) = directions.dim();
        let empty = |_| Mutex::new((Products::new(genes, components), Moments::new(genes)));
        let members = modules.parts.iter().map(empty).collect();
        Self { packed: Thin::new(directions.view()), modules, directions, members }
    }

    pub fn add(&self, rows: &Rows) {
        let matrix = self.modules.residuals.of(rows, None);
        let scores = matrix.times(&self.packed);
        for (member, run) in rows.members() {
            let (products, moments) = &mut *lock(&self.members[member]);
            products.add(&matrix, run.clone(), scores.view(), &rows.shares);
            moments.add(&matrix, run, &rows.shares);
        }
    }

    pub fn finish(self, expression: &Expression) -> Couplings {
        let (modules, directions) = (self.modules, &self.directions);
        let sums = self.members.into_iter().map(into_inner);
        let own = if expression.has_cells {
            sums.zip(expression.sizes())
                .map(|(sums, size)| within(sums, size, directions))
                .collect()
        } else {
            across(&Vec::from_iter(sums.map(|sums| sums.1.mean())), directions)
        };
        Couplings { own, genes: modules.genes, parts: modules.parts }
    }
}

/// A matrix that is the outer product of `values`, times `directions`.
fn outer(values: &Array1<f32>, directions: &Array2<f32>) -> Array2<f32> {
    &values.view().insert_axis(Axis(1)) * &values.dot(directions)
}

/// The couplings among one member's cells.
fn within(
    (products, moments): (Products, Moments),
    cells: f32,
    directions: &Array2<f32>,
) -> Array2<f32> {
    let diagonal = directions * &moments.variance().insert_axis(Axis(1));
    (products.get() - outer(&moments.mean(), directions) - diagonal)
        * (cells / (cells - 1.0).max(1.0))
}

/// A sum has no cells to give it a mean of its own, so its departure from all samples' counts.
fn across(samples: &[Array1<f32>], directions: &Array2<f32>) -> Vec<Array2<f32>> {
    let mut mean = Array1::<f32>::zeros(directions.nrows());
    samples.iter().for_each(|own| mean.scaled_add(1.0 / samples.len() as f32, own));
    let coupling =
        |own: Array1<f32>| outer(&own, directions) - directions * &own.pow2().insert_axis(Axis(1));
    samples.iter().map(|own| coupling(own - &mean)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};
    use crate::numerics::sparse::tests::sparse;

    #[test]
    fn couplings_match_the_dense_covariance_without_its_diagonal() {
        let (dense, directions) =
            (noise(35, 8, 1).mapv(|value| (4.0 * value).max(0.0)), noise(8, 3, 2));
        let (matrix, shares, mut products) =
            (sparse(&dense), [1.0 / 35.0; 35], Products::new(8, 3));
        products.add(&matrix, 0..35, dense.dot(&directions).view(), &shares);
        let found = within((products, Moments::of(&matrix, &shares)), 35.0, &directions);

        let cells = &dense - &dense.mean_axis(Axis(0)).unwrap();
        let mut covariance = cells.t().dot(&cells) / 34.0;
        covariance.diag_mut().fill(0.0);
        assert_close(&found, &covariance.dot(&directions), 1e-5);
    }
}
