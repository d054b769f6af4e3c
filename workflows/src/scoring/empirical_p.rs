//! The scale that all workflows share: how rarely permuted labels give so high a score.

use ndarray::{Array2, s};

use crate::model::Labellings;

const KNOTS: usize = 60;
/// The highest few permuted scores are too noisy to be knots.
const FIRST_KNOT: f32 = 5.0;
/// Beyond the permuted scores, the tail is taken to fall with this power of the score.
const TAIL_POWER: f32 = 3.0;

/// −ln of the share of positive permuted scores, pooled over genes, that reach each score.
///
/// It rises strictly with the score, so it reorders no genes, and zero stays zero.
pub(crate) fn neg_log_p(scores: &Array2<f32>, labellings: &Labellings) -> Array2<f32> {
    let permuted = scores.slice(s![.., labellings.nulls.clone()]);
    let knots = knots(permuted.iter().copied().filter(|&score| score > 0.0).collect());
    let mut scaled = scores.clone();
    scaled.par_mapv_inplace(|score| {
        let next = knots.partition_point(|knot| knot.0 <= score).max(1);
        let (from, low) = knots[next - 1];
        match knots.get(next) {
            Some(&(to, high)) => low + (high - low) * (score - from) / (to - from),
            None if from > 0.0 => low + TAIL_POWER * (score / from).ln(),
            None => score,
        }
    });
    scaled
}

/// Rising pairs of score and surprise, from the origin, evenly spaced in surprise.
fn knots(mut permuted: Vec<f32>) -> Vec<(f32, f32)> {
    let count = permuted.len() as f32;
    let mut knots = vec![(0.0, 0.0)];
    let mut higher = &mut permuted[..];
    for step in (1..=KNOTS).filter(|_| count > FIRST_KNOT) {
        let surprise = (count / FIRST_KNOT).ln() * step as f32 / KNOTS as f32;
        let reaching = ((count * (-surprise).exp()).round() as usize).clamp(1, higher.len());
        let score = *higher.select_nth_unstable_by(reaching - 1, |a, b| b.total_cmp(a)).1;
        higher = &mut higher[..reaching];
        if knots.last().is_some_and(|last| score > last.0) {
            knots.push((score, surprise));
        }
    }
    knots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::dense::tests::noise;

    fn labellings(columns: usize) -> Labellings {
        Labellings { all: Vec::new(), nulls: 1..columns, left_out: Vec::new() }
    }

    #[test]
    fn it_matches_counting_the_permuted_scores() {
        let scores = noise(2000, 11, 1).mapv(|value| (value + 0.3).max(0.0).powi(3));
        let scaled = neg_log_p(&scores, &labellings(11));
        let reaching = |bar: f32| scores.slice(s![.., 1..]).iter().filter(|&&x| x >= bar).count();
        let positive = reaching(f32::MIN_POSITIVE) as f32;
        for (&score, &found) in scores.column(0).iter().zip(scaled.column(0)) {
            match reaching(score) {
                _ if score == 0.0 => assert_eq!(found, 0.0),
                count @ 100.. => assert!((found - (positive / count as f32).ln()).abs() < 0.1),
                _ => assert!(found > (positive / 120.0).ln()),
            }
        }
    }

    #[test]
    fn it_keeps_the_order_with_many_few_or_no_permuted_scores() {
        for (genes, columns) in [(500, 6), (4, 2), (50, 1)] {
            let mut scores = noise(genes, columns, 2).mapv(|value| (10.0 * value).abs().floor());
            scores.column_mut(0).assign(&ndarray::Array1::linspace(0.0, 40.0, genes));
            let scaled = neg_log_p(&scores, &labellings(columns)).column(0).to_vec();
            assert!(scaled[0] == 0.0 && scaled.is_sorted_by(|a, b| a < b), "{scaled:?}");
        }
    }
}
