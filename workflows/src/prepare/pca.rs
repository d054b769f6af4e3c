//! The principal components of a stratum's cells.
//!
//! **Purpose.** To find gene programmes, and a space in which to find neighbours. Within a cell
//! type, each donor is centred on its own mean and donors are weighted alike, so the components
//! describe how cells vary within a person, and no donor or batch can be one.
//!
//! **Assumptions.** What varies between the cells of one person also varies between people.
//!
//! **When they fail.** A gene that shifts alike in all of a donor's cells is on no component. With
//! a handful of cells per donor, centring removes much of the real variation too.

use std::slice;

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};

use super::expression::{Expression, columns};
use super::rows::Rows;
use crate::Params;
use crate::cohort::Cell;
use crate::numerics::dense::product;
use crate::numerics::pca::{Centred, reliability};
use crate::numerics::sparse::{Sparse, Thin};
use crate::numerics::summary::{Trend, descending, median};

/// The most standard deviations above zero that one cell's value may count for.
const CLIP: f32 = 10.0;

/// What the cells are centred on before their components are fitted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Centre {
    /// Their donor's mean, so that no component is a donor or a batch, and donors mix in the graph.
    Donor,
    /// The mean of all. Across cell types, a donor's own mean would move with its composition.
    All,
}

pub(crate) struct Pca {
    pub(super) variable: Variable,
    /// Variable genes × all the components that were tried, and the same laid out for products.
    directions: Array2<f32>,
    packed: Thin,
    /// For those that are wanted, the share of a score that is above noise.
    shrinkage: Array1<f32>,
    centre: Centre,
    weights: Array1<f32>,
    /// Members × components.
    centres: Array2<f32>,
}

impl Pca {
    pub(super) fn fit(
        expression: &Expression,
        sample: &Rows,
        centre: Centre,
        params: &Params,
    ) -> Self {
        let variable = Variable::new(expression, params);
        let (matrix, all) = (variable.standardise(&sample.logs), sample.all());
        let runs = if centre == Centre::Donor { &sample.runs } else { slice::from_ref(&all) };
        let centred =
            Centred { matrix: &matrix, weights: &sample.weighted(&expression.weights), runs };
        let components = centred.components(params.components, &expression.keys(&variable.genes));
        let wanted = params.components.min(components.variances.len());
        let mut pca = Self {
            variable,
            packed: Thin::new(components.directions.view()),
            directions: components.directions,
            shrinkage: reliability(&components.variances).slice(s![..wanted]).sqrt().sqrt(),
            centre,
            weights: expression.weights.clone().into(),
            centres: Array2::default((0, 0)),
        };
        pca.centres = pca.centres(sample.means(&matrix.times(&pca.packed)));
        pca
    }

    /// From each member's own mean scores.
    fn centres(&self, mut own: Array2<f32>) -> Array2<f32> {
        if self.centre == Centre::All {
            let all = self.weights.dot(&own);
            own.assign(&all);
        }
        own
    }

    pub(super) fn tried(&self) -> usize {
        self.directions.ncols()
    }

    pub(super) fn wanted(&self) -> usize {
        self.shrinkage.len()
    }

    /// Rows of all expressed genes' standard scores, times the directions.
    pub(super) fn project(&self, values: ArrayView2<f32>) -> Array2<f32> {
        product(values.select(Axis(1), &self.variable.genes).view(), self.directions.view())
    }

    /// How far the centres of members with these `means` of standard scores lie from the sample's.
    pub(super) fn offsets(&self, means: &Array2<f32>) -> Array2<f32> {
        self.centres(self.project(means.view())) - &self.centres
    }

    /// Cells × all components, from the sample's centres.
    pub(super) fn scores(&self, rows: &Rows) -> Array2<f32> {
        let mut scores = self.variable.standardise(&rows.logs).times(&self.packed);
        for (member, run) in rows.members() {
            scores.slice_mut(s![run, ..]).scaled_add(-1.0, &self.centres.row(member));
        }
        scores
    }

    /// The `scores` that are wanted, each shrunk to the variance that it has above noise.
    pub(super) fn positions(&self, scores: &Array2<f32>) -> Array2<f32> {
        &scores.slice(s![.., ..self.wanted()]) * &self.shrinkage
    }

    /// The positions of any cells, where all members share one centre.
    pub fn place<'a>(
        &self,
        expression: &Expression,
        cells: impl IntoIterator<Item = &'a Cell>,
    ) -> Array2<f32> {
        assert!(self.centre == Centre::All);
        self.positions(&self.scores(&expression.rows(cells.into_iter().map(|cell| (0, cell, 1.0)))))
    }
}

/// The genes that the components are made of.
pub(super) struct Variable {
    pub genes: Vec<usize>,
    /// For each expressed gene, its place among them, and the inverse of its spread.
    column_of: Vec<u16>,
    scales: Vec<f32>,
}

impl Variable {
    pub fn new(expression: &Expression, params: &Params) -> Self {
        let (mean, variance) = (expression.mean.to_vec(), expression.variance.to_vec());
        let usual = Trend::new(&mean, &variance, median);
        let usual = mean.iter().map(|&mean| usual.at(mean));
        // The small constant keeps the noisy variances of rare genes from crowding out the rest.
        let excess = |(variance, usual)| (variance - usual) / (usual + 0.02);
        let mut genes = descending(&Vec::from_iter(variance.iter().zip(usual).map(excess)));
        genes.truncate(params.variable_genes);
        genes.sort_unstable();
        let scales = expression.spread().recip().to_vec();
        Self { column_of: columns(&genes, mean.len()), genes, scales }
    }

    pub fn spreads(&self) -> Array1<f32> {
        aview1(&self.scales).recip()
    }

    pub fn score(&self, gene: usize, log: f32) -> f32 {
        (log * self.scales[gene]).min(CLIP)
    }

    fn standardise(&self, logs: &Sparse) -> Sparse {
        let mut scores = logs.select(&self.column_of, self.genes.len());
        scores.update(0..logs.rows(), |at, log| self.score(self.genes[at], log));
        scores
    }
}
