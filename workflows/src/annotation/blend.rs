//! Joins a gene's own evidence with the support of its sets.

use ndarray::{Array1, ArrayView1};

use crate::numerics::summary::{descending, normal_scores};
use crate::scoring::Ties;

/// The weight of a gene's own score beside its sets', which already hold it once.
const OWN_WEIGHT: f32 = 0.5;
/// This many of the genes with the best evidence of their own fall no further than twice their
/// rank, so that a clear finding about an unstudied gene is never buried.
const PROTECTED: usize = 50;
/// No gene rises much more than this many times in rank, so that each gene near the top has
/// evidence of its own, however well studied it is.
const MOST_RISE: usize = 20;

/// Each gene's score, which is ln((n + 1) / rank) among the n genes with evidence of their own.
pub(super) fn blend(own: ArrayView1<f32>, support: ArrayView1<f32>, ties: &Ties) -> Array1<f32> {
    let mut genes = ties.order(own);
    genes.truncate(genes.partition_point(|&gene| own[gene] > 0.0));
    let normal = |values: ArrayView1<f32>| {
        normal_scores(&genes.iter().map(|&gene| values[gene]).collect::<Vec<_>>())
    };
    let joined: Vec<f32> = (normal(support).into_iter().zip(normal(own)))
        .map(|(support, own)| support + OWN_WEIGHT * own)
        .collect();

    // The two orders take turns, the data first.
    let by_sets = descending(&joined).into_iter().enumerate();
    let turns =
        by_sets.flat_map(|(turn, at)| (turn < PROTECTED).then_some(turn).into_iter().chain([at]));
    let mut is_placed = vec![false; genes.len()];
    let firsts = turns.filter(|&at| !std::mem::replace(&mut is_placed[at], true));
    let mut order: Vec<(usize, usize)> = firsts.enumerate().collect();
    order.sort_by_key(|&(place, at)| (place * MOST_RISE).max(at));

    let mut scores = Array1::zeros(own.len());
    for (place, (_, at)) in order.into_iter().enumerate() {
        scores[genes[at]] = ((genes.len() + 1) as f64 / (place + 1) as f64).ln() as f32;
    }
    scores
}
