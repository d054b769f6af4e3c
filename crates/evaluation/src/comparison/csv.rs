//! A comparison as CSV files.

use genesift_core::results::csv_text;

use super::{Comparison, Row};
use crate::table::fixed;

pub(super) const FILES: [&str; 6] =
    ["summary", "replication", "metrics", "differences", "overlaps", "cross_scores"];
const METRIC_COLUMNS: &str = "indication,scores,kind,held_out,approximate_truth,lift,lift_low,\
    lift_high,hits_at_50,hits_at_100,hits_at_500,auroc,auroc_low,auroc_high,beyond_prior_auroc,\
    beyond_prior_low,beyond_prior_high,permuted_lift,top_100_surviving\n";
const DIFFERENCE_COLUMNS: &str = "indication,candidate,reference,approximate_truth,lift,lift_low,\
    lift_high,auroc,auroc_low,auroc_high\n";
const OVERLAP_COLUMNS: &str =
    "indication,candidate,other_indication,other_candidate,shared_top_100\n";
const CROSS_COLUMNS: &str = "indication,candidate,truth,approximate_truth,lift,auroc,hits_at_100\n";
const SUMMARY_COLUMNS: &str = "scores,kind,lift,permuted_lift,shared_between_diseases,\
    surviving_permutation,replication,enrichment,supported\n";
const REPLICATION_COLUMNS: &str = "scores,disease,from,to,replicating\n";

/// The contents of [`FILES`].
pub(super) fn texts(comparison: &Comparison) -> [String; 6] {
    let kind = |is_baseline| if is_baseline { "baseline" } else { "workflow" };
    let [mut metrics, mut differences, mut overlaps] =
        [METRIC_COLUMNS, DIFFERENCE_COLUMNS, OVERLAP_COLUMNS].map(String::from);
    for one in &comparison.indications {
        let (name, approximate) = (one.name.as_str(), one.truth.approximate);
        for row in one.rows() {
            let labels = [name, row.name, kind(row.is_baseline)];
            metrics += &line(&labels, &[one.held_out, approximate], &metric_numbers(row));
        }
        for d in one.differences.iter().filter(|d| d.reference == comparison.reference) {
            let (lift, auroc) = (d.lift_interval, d.auroc_interval);
            let numbers = [d.lift, lift.low, lift.high, d.auroc, auroc.low, auroc.high].map(Some);
            differences += &line(&[name, &d.candidate, &d.reference], &[approximate], &numbers);
        }
        for overlap in &one.overlaps {
            let [a, b] = &overlap.candidates;
            overlaps += &line(&[name, a, name, b], &[], &[Some(overlap.shared_top_100)]);
        }
    }
    overlaps.extend(comparison.indication_overlaps.iter().map(|one| {
        let ([a, b], candidate) = (&one.indications, &one.candidate);
        line(&[a, candidate, b, candidate], &[], &[Some(one.shared_top_100)])
    }));
    let cross = comparison.cross_scores.iter().map(|one| {
        let numbers = [one.lift, one.auroc, one.hits_at_100].map(Some);
        line(&[&one.indication, &one.candidate, &one.truth], &[one.approximate], &numbers)
    });
    let summaries = comparison.summaries.iter().map(|one| {
        let specificity = [one.shared_between_diseases, one.surviving_permutation, one.replication];
        let (lifts, top) = ([one.lift, one.permuted_lift], [one.enrichment, one.supported]);
        line(&[&one.name, kind(one.is_baseline)], &[], &[&lifts[..], &specificity, &top].concat())
    });
    let replications = comparison.replications.iter().map(|one| {
        line(&[&one.scores, &one.disease, &one.from, &one.to], &[], &[Some(one.replicating)])
    });
    let summary = SUMMARY_COLUMNS.to_owned() + &String::from_iter(summaries);
    let replication = REPLICATION_COLUMNS.to_owned() + &String::from_iter(replications);
    let cross = CROSS_COLUMNS.to_owned() + &String::from_iter(cross);
    [summary, replication, metrics, differences, overlaps, cross]
}

fn line(labels: &[&str], flags: &[bool], numbers: &[Option<f64>]) -> String {
    let labels = labels.iter().map(|label| csv_text(label, true));
    let numbers = numbers.iter().map(|&number| fixed(number, 4));
    Vec::from_iter(labels.chain(flags.iter().map(bool::to_string)).chain(numbers)).join(",") + "\n"
}

fn metric_numbers(Row { metrics, permuted, .. }: Row) -> Vec<Option<f64>> {
    let (lift, auroc) = (metrics.intervals.lift, metrics.intervals.auroc);
    let beyond = metrics.intervals.beyond_prior_auroc;
    [
        &[metrics.lift, lift.low, lift.high].map(Some)[..],
        &[metrics.hits_at_50, metrics.hits_at_100, metrics.hits_at_500].map(Some),
        &[metrics.auroc, auroc.low, auroc.high].map(Some),
        &[metrics.beyond_prior_auroc, beyond.map(|one| one.low), beyond.map(|one| one.high)],
        &[permuted.map(|one| one.metrics.lift), permuted.and_then(|one| one.top_100_surviving)],
    ]
    .concat()
}
