//! Ridge regression in its dual form, where leaving a sample out has a closed form.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::dense::{eigen, product};

/// A diagonal element below this belongs to a sample that the unpenalised terms absorb.
pub(crate) const ABSORBED: f32 = 1e-5;

/// The matrix `P` that turns targets into dual coefficients: the weights are `Xᵀ P y`, and the
/// residual of sample `i`, when it is held out, is `(P y)ᵢ / Pᵢᵢ`.
#[derive(Clone)]
pub(crate) struct Dual(pub Array2<f32>);

impl Dual {
    /// For the kernel `X Xᵀ` and a penalty of one.
    pub fn new(kernel: ArrayView2<f32>) -> Self {
        let (values, vectors) = eigen((&kernel + &Array2::<f32>::eye(kernel.nrows())).view());
        Self(product((&vectors / &Array1::from(values)).view(), vectors.t()))
    }

    /// Adds an unpenalised term. One that marks a single sample leaves that sample out.
    pub fn absorb(&mut self, term: ArrayView1<f32>) {
        let image = self.0.dot(&term);
        let size = image.dot(&term);
        if size > ABSORBED * term.dot(&term) {
            self.0 -= &(&image.view().insert_axis(Axis(1)) * &image / size);
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::numerics::dense::tests::noise;

    /// The weights of a primal ridge regression with an intercept, and that intercept.
    fn primal(x: ArrayView2<f32>, y: ArrayView1<f32>) -> (Array1<f32>, f32) {
        let means = x.mean_axis(Axis(0)).unwrap();
        let centred = &x - &means;
        let (values, vectors) =
            eigen((centred.t().dot(&centred) + Array2::<f32>::eye(x.ncols())).view());
        let weights =
            (&vectors / &Array1::from(values)).dot(&vectors.t()).dot(&centred.t().dot(&y));
        let intercept = y.mean().unwrap() - means.dot(&weights);
        (weights, intercept)
    }

    #[test]
    fn weights_and_held_out_residuals_match_refitting() {
        let (x, y) = (noise(9, 30, 1), noise(9, 1, 2).column(0).to_owned());
        let mut dual = Dual::new(x.dot(&x.t()).view());
        dual.absorb(Array1::ones(9).view());
        let (weights, intercept) = primal(x.slice(s![1.., ..]), y.slice(s![1..]));
        let residual = y[0] - x.row(0).dot(&weights) - intercept;
        assert!((dual.0.dot(&y)[0] / dual.0[[0, 0]] - residual).abs() < 1e-4);
        dual.absorb(Array2::<f32>::eye(9).row(0));
        assert!((x.t().dot(&dual.0.dot(&y)) - weights).iter().all(|gap| gap.abs() < 1e-4));
    }
}
