//! The principal axes of a stratum's cells.

use std::slice;

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::Expression;
use crate::Params;
use crate::numerics::dense::product;
use crate::numerics::pca::{Centred, Components};
use crate::numerics::summary::{descending, trend};

/// The most standard deviations above zero that one cell's value may count for.
const CLIP: f32 = 10.0;

pub(crate) struct Pca {
    /// The variable genes that the axes are fitted on, as positions in the expression's genes.
    pub genes: Vec<usize>,
    pub components: Components,
}

/// What the cells are centred on before their axes are fitted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Centre {
    /// Their donor's mean, so that no axis is a donor or a batch, and donors mix in the graph.
    Donor,
    /// The mean of all. Across cell types, a donor's own mean would move with its composition.
    All,
}

impl Pca {
    pub fn fit(expression: &Expression, centre: Centre, params: &Params) -> Self {
        let usual = trend(&expression.mean, &expression.variance);
        // The small constant keeps the noisy variances of rare genes from crowding out the rest.
        let excess: Vec<f32> = (expression.variance.iter().zip(usual))
            .map(|(variance, usual)| (variance - usual) / (usual + 0.02))
            .collect();
        let mut genes = descending(&excess);
        genes.truncate(params.variable_genes);
        genes.sort_unstable();

        let scales: Vec<f32> = genes.iter().map(|&gene| 1.0 / expression.spread[gene]).collect();
        let matrix = expression.select(&genes, |_, gene, value| (value * scales[gene]).min(CLIP));
        let all = 0..matrix.rows();
        let runs = if centre == Centre::Donor { &expression.runs } else { slice::from_ref(&all) };
        let centred = Centred { matrix: &matrix, weights: &expression.weights, runs };
        Self { genes, components: centred.components(params.components, params.seed) }
    }

    /// Cells × axes.
    pub fn positions(&self) -> &Array2<f32> {
        &self.components.scores
    }

    fn deviations(&self) -> Array1<f32> {
        self.components.variances.iter().map(|variance| variance.sqrt()).collect()
    }

    /// Genes × axes: every gene's change in log expression per standard deviation along each
    /// axis, by regression on the cells' positions.
    pub fn loadings(&self, expression: &Expression) -> Array2<f32> {
        let weights = ArrayView1::from(&expression.weights).insert_axis(Axis(1));
        expression.values.transposed_times((self.positions() / &self.deviations() * weights).view())
    }

    /// Axes × profiles: where each column of `profiles` (genes × n, in log expression) lies, in
    /// standard deviations of the cells.
    pub fn locate(&self, expression: &Expression, profiles: &Array2<f32>) -> Array2<f32> {
        let spreads: Array1<f32> = self.genes.iter().map(|&gene| expression.spread[gene]).collect();
        let scaled = profiles.select(Axis(0), &self.genes) / spreads.insert_axis(Axis(1));
        let directions = &self.components.directions / &self.deviations();
        product(directions.t(), scaled.view())
    }
}
