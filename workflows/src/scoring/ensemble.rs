//! The ensemble: the other workflows, each weighted by how far it exceeds its own null.
//!
//! A plain sum of ranks lets a workflow with nothing to say dilute one that has found something,
//! and caps what a single overwhelming score can count for. Here each workflow is first put on the
//! scale of its permuted labels, so that a score means the same in all.

use ndarray::{Array2, Axis};

use super::Combined;

/// The weight of a workflow that is no better than chance, in standard deviations of its null.
const LEAST_WEIGHT: f32 = 1.0;

/// Parts × labellings: the share of the ensemble that each part has.
pub(crate) fn weights(parts: &[&Combined]) -> Array2<f32> {
    let weights = Array2::from_shape_fn((parts.len(), parts[0].excess.len()), |(part, at)| {
        parts[part].excess[at].max(0.0) + LEAST_WEIGHT
    });
    &weights / &weights.sum_axis(Axis(0))
}

/// Genes × labellings.
pub(crate) fn fuse(parts: &[&Combined], weights: &Array2<f32>) -> Array2<f32> {
    let mut fused = Array2::zeros(parts[0].scores.dim());
    for (part, weights) in parts.iter().zip(weights.rows()) {
        fused += &(&part.scores * &weights);
    }
    fused
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_workflow_with_nothing_to_say_does_not_outvote_one_that_has() {
        let informed = Combined { scores: array![[6.0], [1.0]], excess: vec![8.0] };
        let idle = Combined { scores: array![[0.0], [7.0]], excess: vec![-0.5] };
        let parts = [&informed, &idle];
        assert_eq!(weights(&parts), array![[0.9], [0.1]]);
        let fused = fuse(&parts, &weights(&parts));
        assert!(fused[[0, 0]] > 3.0 * fused[[1, 0]]);
    }
}
