//! Comparisons between indications, which show whether a ranking is specific to its disease.

use std::collections::HashMap;

use super::indication::Finished;
use super::{CrossScore, IndicationOverlap};
use crate::universe::Universe;

const TOP_100: usize = 1;

/// A truth with no gold gene in an indication's universe gives no score.
pub(super) fn cross_scores(finished: &[Finished]) -> Vec<CrossScore> {
    let mut scores = Vec::new();
    for one in finished {
        let result = &one.record.result;
        for other in finished.iter().filter(|other| other.record.result.name != result.name) {
            let Ok(universe) = Universe::new(one.record.universe.clone(), &other.truth) else {
                continue;
            };
            scores.extend(result.outcomes.iter().zip(&one.orders).map(|(outcome, order)| {
                let measures = universe.measure(order);
                CrossScore {
                    candidate: outcome.candidate.clone(),
                    indication: result.name.clone(),
                    truth: other.record.result.name.clone(),
                    approximate: other.truth.manifest.approximate,
                    lift: measures.lift,
                    auroc: measures.auroc,
                    hits_at_100: measures.hits[TOP_100],
                }
            }));
        }
    }
    scores
}

pub(super) fn overlaps(finished: &[Finished]) -> Vec<IndicationOverlap> {
    let mut overlaps = Vec::new();
    for (place, one) in finished.iter().enumerate() {
        for other in &finished[place + 1..] {
            for (index, outcome) in one.record.result.outcomes.iter().enumerate() {
                let theirs: HashMap<_, _> = top_100(other, index).collect();
                let in_both = |(gene, chance)| chance * theirs.get(gene).unwrap_or(&0.0);
                overlaps.push(IndicationOverlap {
                    candidate: outcome.candidate.clone(),
                    indications: [one, other].map(|each| each.record.result.name.clone()),
                    shared_top_100: top_100(one, index).map(in_both).sum(),
                });
            }
        }
    }
    overlaps
}

fn top_100(finished: &Finished, candidate: usize) -> impl Iterator<Item = (&String, f64)> {
    finished.record.universe.iter().zip(finished.orders[candidate].top(100))
}
