//! Leading principal components of a sparse matrix, centred implicitly.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1, s};

use super::dense::{eigen, gram, orthonormal, product};
use super::sparse::{Sparse, Thin};

/// Extra directions that speed up the convergence of the last ones kept.
const OVERSAMPLING: usize = 8;
const ITERATIONS: usize = 5;

/// A sparse matrix with weighted rows, seen as centred within each of some runs of rows.
pub(crate) struct Centred<'a> {
    pub matrix: &'a Sparse,
    /// They sum to one. A run of zeros is projected, but has no part in the components.
    pub weights: &'a [f32],
    pub runs: &'a [Range<usize>],
}

/// Principal components, strongest first. The last few are only tried, to speed up the others.
pub(crate) struct Components {
    /// Columns × components, orthonormal.
    pub directions: Array2<f32>,
    pub variances: Vec<f32>,
}

/// For each of all the `variances` that were tried, the square of the share that is above noise,
/// as the weakest shows it. The directions of components near that floor are arbitrary.
pub(crate) fn reliability(variances: &[f32]) -> Array1<f32> {
    let floor = variances.last().unwrap_or(&0.0);
    variances.iter().map(|own| (1.0 - floor / own).powi(2).max(1e-3)).collect()
}

/// Nyström's estimate of the components, from the `covariances` of the columns with some rough
/// scores, and those `among` the scores. Gives their variances, and what turns the rough scores into
/// theirs, of unit variance.
pub(crate) fn nystrom(
    covariances: ArrayView2<f32>,
    among: ArrayView2<f32>,
) -> (Vec<f32>, Array2<f32>) {
    let (variances, vectors) = eigen(among);
    let whitening = vectors / aview1(&variances).sqrt();
    let (variances, rotation) = eigen(gram(product(covariances, whitening.view()).view()).view());
    (variances, whitening.dot(&rotation))
}

/// A start for subspace iteration that needs no random numbers: a sine wave per column.
///
/// A row's values follow its key, not its place, so adding a row hardly moves the result.
fn start(keys: &[usize], width: usize) -> Array2<f32> {
    Array2::from_shape_fn((keys.len(), width), |(row, column)| {
        (((keys[row] + 1) * (column + 1)) as f64 * std::f64::consts::SQRT_2).sin() as f32
    })
}

/// Columns × components: up to `count` leading principal directions of a centred dense matrix.
pub(crate) fn directions(matrix: ArrayView2<f32>, count: usize) -> Array2<f32> {
    let (values, vectors) = eigen(gram(matrix.t()).view());
    let count = count.min(values.len());
    product(matrix.t(), vectors.slice(s![.., ..count])) / aview1(&values[..count]).sqrt()
}

impl Centred<'_> {
    /// The centred matrix times `directions`.
    pub fn project(&self, directions: ArrayView2<f32>) -> Array2<f32> {
        let mut scores = self.matrix.times(&Thin::new(directions));
        for run in self.runs.iter().filter(|run| !run.is_empty()) {
            let weights = ArrayView1::from(&self.weights[run.clone()]);
            let mut rows = scores.slice_mut(s![run.clone(), ..]);
            let mean = match weights.sum() {
                0.0 => rows.sum_axis(Axis(0)) / run.len() as f32,
                total => weights.dot(&rows) / total,
            };
            rows -= &mean;
        }
        scores
    }

    fn weighted(&self, scores: &Array2<f32>) -> Array2<f32> {
        scores * &ArrayView1::from(self.weights).insert_axis(Axis(1))
    }

    /// Up to `count` components and a few more, by subspace iteration. `keys` has a lasting number per column.
    pub fn components(&self, count: usize, keys: &[usize]) -> Components {
        let mut basis = start(keys, (count + OVERSAMPLING).min(keys.len()));
        for _ in 0..ITERATIONS {
            // The scores are centred, so the transposed product needs no centring of its own.
            let scores = self.weighted(&self.project(basis.view()));
            basis = orthonormal(self.matrix.transposed_times(scores.view()).view());
        }
        let scores = self.project(basis.view());
        let (variances, rotation) =
            eigen(product(scores.t(), self.weighted(&scores).view()).view());
        Components { directions: product(basis.view(), rotation.view()), variances }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};
    use crate::numerics::sparse::tests::sparse;

    /// Four strong factors in noise, their components by us, and their dense covariance.
    fn fitted(rows: usize) -> (Components, Array2<f32>) {
        let strengths = ndarray::arr1(&[8.0, 6.0, 4.0, 3.0]);
        let signal = (noise(rows, 4, 1) * strengths).dot(&noise(4, 80, 2));
        let dense = (signal + noise(rows, 80, 3)).mapv(|value| value.max(0.0));
        let (weights, all) = (vec![1.0 / rows as f32; rows], 0..rows);
        let centred = Centred { matrix: &sparse(&dense), weights: &weights, runs: &[all] };
        let covariance = gram((&dense - dense.mean_axis(Axis(0)).unwrap()).view()) / rows as f32;
        (centred.components(6, &(0..80).collect::<Vec<_>>()), covariance)
    }

    fn assert_same_leading_pairs(ours: &Components, values: &[f32], vectors: &Array2<f32>) {
        for (k, value) in values.iter().enumerate().take(4) {
            assert!((ours.variances[k] / value - 1.0).abs() < 1e-3);
            assert!(ours.directions.column(k).dot(&vectors.column(k)).abs() > 0.999);
        }
    }

    #[test]
    fn components_match_the_dense_covariance() {
        let (ours, covariance) = fitted(400);
        let (values, vectors) = eigen(covariance.view());
        assert_same_leading_pairs(&ours, &values, &vectors);
        let diagonal = Array2::from_diag(&ndarray::arr1(&ours.variances));
        assert_close(&ours.directions.t().dot(&covariance).dot(&ours.directions), &diagonal, 1e-3);
    }

    #[test]
    fn covariances_with_rough_scores_give_the_components() {
        let (_, covariance) = fitted(400);
        let (values, vectors) = eigen(covariance.view());
        let rough = orthonormal((noise(80, 6, 4) / 20.0 + vectors.slice(s![.., ..6])).view());
        let products = covariance.dot(&rough);
        let (variances, rotation) = nystrom(products.view(), rough.t().dot(&products).view());
        let directions = products.dot(&rotation) / aview1(&variances).sqrt();
        let ours = Components { directions, variances };
        assert!((0..4).all(|k| rough.column(k).dot(&vectors.column(k)) < 0.999));
        for (k, value) in values.iter().enumerate().take(4) {
            assert!((ours.variances[k] / value - 1.0).abs() < 1e-2);
            assert!(ours.directions.column(k).dot(&vectors.column(k)).abs() > 0.999);
        }
    }

    #[test]
    fn dense_directions_match_the_covariance() {
        let dense = noise(12, 40, 1);
        let (_, vectors) = eigen(gram(dense.view()).view());
        let overlap = directions(dense.view(), 3).t().dot(&vectors.slice(s![.., ..3]));
        assert_close(&overlap.abs(), &Array2::eye(3), 1e-3);
    }

    #[test]
    fn few_rows_give_few_components() {
        assert_eq!(fitted(4).0.variances.len(), 3);
    }

    #[cfg(feature = "lapack")]
    #[test]
    fn decompositions_match_lapack() {
        use ndarray_linalg::{Eigh, UPLO};
        let (ours, covariance) = fitted(400);
        let (values, vectors) = covariance.eigh(UPLO::Lower).unwrap();
        let values: Vec<f32> = values.iter().rev().copied().collect();
        assert_same_leading_pairs(&ours, &values, &vectors.slice(s![.., ..;-1]).to_owned());
        let (full, _) = eigen(covariance.view());
        assert_eq!(full.len(), values.len());
        assert!(full.iter().zip(&values).all(|(a, b)| (a - b).abs() < 1e-4 * values[0]));
    }
}
