//! Comparisons between indications, which show whether a ranking is specific to its disease.

use itertools::Itertools;

use super::record::Finished;
use crate::comparison::{CrossScore, IndicationOverlap};
use crate::metrics::Measures;
use crate::universe::Universe;

/// A truth with no gold gene in an indication's universe gives no score.
pub(super) fn cross_scores(finished: &[Finished]) -> Vec<CrossScore> {
    let mut scores = Vec::new();
    for pair in finished.iter().filter(|one| one.data.has_truth).permutations(2) {
        let (one, other) = (pair[0], pair[1]);
        let Some(Universe { gold, truth, .. }) = one.universe(other) else { continue };
        let approximate = truth.manifest.approximate;
        scores.extend(one.orders[..one.plan.candidates.len()].iter().map(|(name, order)| {
            let Measures { lift, auroc, hits: [_, hits_at_100, _], .. } = order.measure(&gold);
            let names = [name, &one.data.name, &other.data.name];
            let [candidate, indication, truth] = names.map(String::clone);
            CrossScore { candidate, indication, truth, approximate, lift, auroc, hits_at_100 }
        }));
    }
    scores
}

/// For every candidate, and every baseline whose order is kept.
pub(super) fn overlaps(finished: &[Finished]) -> Vec<IndicationOverlap> {
    let mut overlaps = Vec::new();
    for (one, other) in finished.iter().tuple_combinations() {
        for ((name, own), (_, theirs)) in one.orders.iter().zip(&other.orders) {
            let (genes, theirs) = (&one.record.universe, theirs.top(100));
            let top = genes.iter().zip(own.top(100)).filter(|(_, chance)| *chance > 0.0);
            let in_both = |(gene, chance): (&String, f64)| {
                chance * other.record.universe.binary_search(gene).map_or(0.0, |at| theirs[at])
            };
            overlaps.push(IndicationOverlap {
                candidate: name.clone(),
                indications: [one, other].map(|each| each.data.name.clone()),
                shared_top_100: top.map(in_both).sum(),
            });
        }
    }
    overlaps
}
