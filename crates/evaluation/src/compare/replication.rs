//! Whether one study's top genes change in the same way in another study of the disease.

use super::record::Finished;
use crate::comparison::{DataSummary, Replication};
use crate::metrics::Order;
use crate::voom::Change;

const SIGNIFICANCE: f64 = 0.05;

pub(super) fn replications(finished: &[Finished]) -> Vec<Replication> {
    let tested = || finished.iter().filter_map(|one| Some((one, one.changes.as_ref()?)));
    let mut replications = Vec::new();
    for (from, own) in tested() {
        let DataSummary { name, disease, .. } = &from.data;
        let is_peer = |other: &DataSummary| other.disease == *disease && other.name != *name;
        for (to, theirs) in tested().filter(|(to, _)| is_peer(&to.data)) {
            let verdict = |(gene, own): (&String, &Change)| {
                agrees(own, &theirs[to.record.universe.binary_search(gene).ok()?])
            };
            let verdicts: Vec<_> = from.record.universe.iter().zip(own).map(verdict).collect();
            replications.extend(from.orders.iter().map(|(scores, order)| Replication {
                scores: scores.clone(),
                disease: disease.clone(),
                from: name.clone(),
                to: to.data.name.clone(),
                replicating: among_the_first(100, order, &verdicts),
            }));
        }
    }
    replications
}

/// None if the other study does not test the gene.
fn agrees(own: &Change, other: &Change) -> Option<bool> {
    Some(other.p_value? < SIGNIFICANCE && own.log2_fold_change * other.log2_fold_change > 0.0)
}

/// How many of the first `cut` genes that have a verdict have a good one. Ties share out the cut.
fn among_the_first(cut: usize, order: &Order, verdicts: &[Option<bool>]) -> f64 {
    let judged = order.ranks().into_iter().zip(verdicts);
    let (scores, good): (Vec<f64>, Vec<bool>) =
        judged.filter_map(|(rank, &verdict)| Some((-rank, verdict?))).unzip();
    let chances = Order::new(&scores).top(cut);
    chances.iter().zip(good).fold(0.0, |sum, (chance, good)| sum + chance * f64::from(good))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gene_replicates_only_in_its_own_direction_and_an_untested_one_makes_room() {
        let change = |(log2_fold_change, p_value)| Change { log2_fold_change, t: None, p_value };
        let others = [
            (-2.0, None),
            (-1.0, Some(0.01)),
            (1.0, Some(0.01)),
            (-1.0, Some(0.06)),
            (-1.0, Some(0.0)),
        ];
        let verdicts = others.map(|other| agrees(&change((-1.0, None)), &change(other)));
        assert_eq!(verdicts, [None, Some(true), Some(false), Some(false), Some(true)]);
        let order = Order::new(&[9.0, 8.0, 7.0, 6.0, 6.0]);
        assert_eq!(
            [1, 2, 3, 9].map(|cut| among_the_first(cut, &order, &verdicts)),
            [1.0, 1.0, 1.5, 2.0]
        );
    }
}
