//! The ensemble: the root mean square of the other workflows' scores.
//!
//! **Purpose.** Each workflow sees a different kind of change, and all score on about the scale of
//! a z-score. Adding squares lets one that has found something carry a gene, where a mean of ranks
//! would let those with nothing to say dilute it. Agreement still counts.
//!
//! **Assumptions.** The workflows' scores are of like size under chance.
//!
//! **When they fail.** In a study with little signal, the workflow whose noise is largest leads.

use ndarray::Array2;

/// Genes × analyses.
pub(crate) fn fuse(parts: &[&Array2<f32>]) -> Array2<f32> {
    let mut squares = Array2::<f32>::zeros(parts[0].dim());
    parts.iter().for_each(|part| squares.zip_mut_with(part, |sum, score| *sum += score * score));
    (squares / parts.len() as f32).mapv_into(f32::sqrt)
}

/// Each part's share of the squared scores of the `top` genes.
pub(crate) fn shares(parts: &[&Array2<f32>], top: &[usize]) -> Vec<f32> {
    let squares =
        |part: &&Array2<f32>| top.iter().map(|&gene| part[[gene, 0]].powi(2)).sum::<f32>() + 1e-20;
    let total: f32 = parts.iter().map(squares).sum();
    parts.iter().map(|part| squares(part) / total).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn one_clear_finding_beats_faint_ones_in_every_workflow() {
        let (informed, idle) = (array![[6.0], [2.0]], array![[0.0], [2.0]]);
        let parts = [&informed, &idle, &idle, &idle];
        assert_eq!(fuse(&parts), array![[3.0], [2.0]]);
        assert_eq!(shares(&parts, &[1]), [0.25; 4]);
    }
}
