//! The most expressed genes of a stratum, and the components along which they vary together.

use std::slice;

use ndarray::{Array1, Array2, aview1, s};

use super::covariance::Covariance;
use super::expression::Expression;
use super::residuals::{Calibration, Residuals};
use super::rows::Rows;
use crate::Params;
use crate::numerics::dense::product;
use crate::numerics::pca::{Centred, Components, nystrom, reliability};
use crate::numerics::sparse::Thin;
use crate::numerics::summary::descending;

/// Correlations of rarer genes are too noisy to compare.
const MOST_GENES: usize = 2000;
/// Every donor holds a sum for each gene and component, and later ones count for little.
const MOST_COMPONENTS: usize = 16;
/// A component is dropped whose couplings are under this share of the strongest one's.
const NEGLIGIBLE: f32 = 0.01;

pub(super) struct Modules {
    /// Their places among the expressed genes.
    pub genes: Vec<usize>,
    /// Whether each member has a part in the components.
    pub parts: Vec<f32>,
    pub residuals: Residuals,
    /// Each member's weight in the components. They sum to one.
    weights: Vec<f32>,
    components: Components,
}

impl Modules {
    pub fn fit(
        expression: &Expression,
        sample: &Rows,
        is_baseline: &[bool],
        params: &Params,
    ) -> Self {
        let mut genes = descending(&expression.mean.to_vec());
        genes.truncate(MOST_GENES);
        genes.retain(|&gene| expression.mean[gene] > 0.0);
        let residuals = Residuals::new(expression, sample, &genes);
        let part = |&is_baseline: &bool| f32::from(!expression.has_cells || !is_baseline);
        let parts = Vec::from_iter(is_baseline.iter().map(part));
        // A component partly fits the noise of the cells that it was fitted on. With each weighted
        // by the cells that it stands for, that adds the same to every donor, however many it gave.
        let sizes = Array1::from_iter(expression.sizes()) * aview1(&parts);
        let (weights, all) = ((&sizes / sizes.sum()).to_vec(), sample.all());
        let centred = Centred {
            matrix: &residuals.of(sample, None),
            weights: &sample.weighted(&weights),
            runs: if expression.has_cells { &sample.runs } else { slice::from_ref(&all) },
        };
        let components = centred.components(params.components, &expression.keys(&genes));
        Self { genes, parts, residuals, weights, components }
    }

    /// Genes × the components that matter, each weighted by its reliability.
    pub fn directions(&self, params: &Params) -> Array2<f32> {
        let Components { directions, variances } = &self.components;
        let reliability = reliability(variances);
        let sizes = &reliability * &aview1(variances);
        let least = NEGLIGIBLE * sizes.first().unwrap_or(&0.0);
        let kept = sizes.iter().filter(|&&size| size >= least).count();
        let kept = kept.min(params.components).min(MOST_COMPONENTS);
        (directions * &reliability).slice(s![.., ..kept]).to_owned()
    }
}

/// What every cell shows of the genes' means and spreads, and of the sample's components.
pub(super) struct Refit {
    directions: Thin,
    calibration: Calibration,
    covariance: Covariance,
}

impl Refit {
    pub fn new(modules: &Modules) -> Self {
        let directions = modules.components.directions.view();
        Self {
            directions: Thin::new(directions),
            calibration: modules.residuals.calibration(),
            covariance: Covariance::new(directions.dim(), modules.weights.clone()),
        }
    }

    pub fn add(&self, modules: &Modules, rows: &Rows) {
        let residuals = modules.residuals.of(rows, Some(&self.calibration));
        self.covariance.add(rows, &residuals, &residuals.times(&self.directions));
    }

    pub fn finish(self, modules: &mut Modules, expression: &Expression) {
        modules.residuals.calibrate(self.calibration, expression, expression.sizes());
        let sampled = modules.components.directions.view();
        let covariances = self.covariance.finish(|means| product(means.view(), sampled));
        let among = sampled.t().dot(&covariances);
        let (variances, rotation) = nystrom(covariances.view(), among.view());
        let directions = product(covariances.view(), rotation.view()) / aview1(&variances).sqrt();
        modules.components = Components { directions, variances };
    }
}
