//! How every expressed gene goes with the components of a cell type.
//!
//! The sample's components partly fit its own noise, which the other cells do not share. They are
//! therefore turned and weighed again by their covariances with the genes over every cell, which is
//! Nyström's method.

use ndarray::{Array1, Array2, Axis, s};

use super::covariance::Covariance;
use super::expression::Expression;
use super::pca::{Pca, Variable};
use super::rows::Rows;
use crate::Params;
use crate::model::shrinkage;
use crate::numerics::dense::product;
use crate::numerics::pca::{nystrom, reliability};

pub(crate) struct Loadings {
    /// Genes × components: the log fold change per standard deviation of each.
    pub changes: Array2<f32>,
    /// From 0 to 1 for each component: how far it stands above noise.
    pub reliability: Array1<f32>,
}

/// Of every gene's standard scores.
pub(super) struct LoadingSums(Covariance);

impl LoadingSums {
    pub fn new(pca: &Pca, expression: &Expression) -> Self {
        Self(Covariance::new((expression.genes.len(), pca.tried()), expression.weights.clone()))
    }

    pub fn add(&self, pca: &Pca, rows: &Rows, scores: &Array2<f32>) {
        let mut values = rows.logs.clone();
        values.update(rows.all(), |gene, log| pca.variable.score(gene, log));
        self.0.add(rows, &values, scores);
    }

    /// `expression` has the moments of every cell by now, so the variable genes are chosen anew.
    pub fn finish(self, pca: &Pca, expression: &Expression, params: &Params) -> Loadings {
        // The scores were measured from the sample's centres, which every cell's are a little off.
        let covariances = self.0.finish(|means| pca.offsets(means));
        let among = pca.project(covariances.t());
        let covariances = covariances * pca.variable.spreads().insert_axis(Axis(1));

        let variable = Variable::new(expression, params);
        let standard = (&covariances / variable.spreads().insert_axis(Axis(1)))
            .select(Axis(0), &variable.genes);
        let (variances, rotation) = nystrom(standard.view(), among.view());
        let kept = params.components.min(variances.len());
        let changes =
            expression.beyond_median(product(covariances.view(), rotation.slice(s![.., ..kept])));
        // Otherwise the noise of thousands of scarce genes outweighs a programme of a few dozen.
        let trust = (&changes / expression.counting_errors()).mapv_into(shrinkage);
        let changes = trust * changes * expression.to_fold_change();
        Loadings { changes, reliability: reliability(&variances).slice_move(s![..kept]) }
    }
}
