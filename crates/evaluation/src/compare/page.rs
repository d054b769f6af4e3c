//! A comparison as an HTML page, in the style of a ranking's.

use serde_json::{Value, json};

use super::{Comparison, Indication, Outcome, plots};
use crate::{Baseline, Error};

const TEMPLATE: &str = include_str!("../../templates/comparison.html");

pub(super) fn render(comparison: &Comparison) -> Result<String, Error> {
    let featured = comparison.featured();
    let (mut sections, mut doubts) = (Vec::new(), Vec::new());
    for one in &comparison.indications {
        let outcome = one.outcomes.iter().find(|outcome| outcome.candidate == featured);
        let outcome = outcome.expect("every indication has every candidate");
        doubts.extend(doubts_about(comparison, one, outcome));
        sections.push(section(comparison, one, outcome)?);
    }
    let context = json!({
        "comparison": comparison,
        "featured": featured,
        "why_no_selection": comparison.why_no_selection(),
        "steps": comparison.selection_steps(),
        "figures": comparison.key_figures(),
        "doubts": doubts,
        "summary": comparison.summary_table(),
        "lifts": comparison.lift_table(),
        "replication": comparison.replication_table(),
        "across": [comparison.cross_table(), comparison.overlap_table()],
        "sections": sections,
    });
    Ok(genesift_report::page(TEMPLATE, context)?)
}

fn section(comparison: &Comparison, one: &Indication, featured: &Outcome) -> Result<Value, Error> {
    let names = || comparison.candidates.iter().map(|candidate| &candidate.name);
    let rows = one.rows().map(|(name, metrics, outcome)| {
        json!({
            "name": name,
            "metrics": metrics,
            "is_baseline": outcome.is_none(),
            "permuted": outcome.and_then(|outcome| outcome.permuted_labels.as_ref()),
        })
    });
    let shared = |a| names().map(|b| one.shared_top_100(a, b)).collect::<Vec<_>>();
    Ok(json!({
        "truth": one.truth.to_string(),
        "featured": featured,
        "best_baseline": best_baseline(one),
        "rows": rows.collect::<Vec<_>>(),
        "shared": names().map(|name| shared(name)).collect::<Vec<_>>(),
        "plots": plots::for_page(one, &comparison.reference)?,
    }))
}

fn best_baseline(one: &Indication) -> Option<(&String, &Baseline)> {
    one.baselines.iter().max_by(|a, b| a.1.metrics.lift.total_cmp(&b.1.metrics.lift))
}

/// What a reader should know before taking the lift of `outcome` for discovery.
fn doubts_about(comparison: &Comparison, one: &Indication, outcome: &Outcome) -> Vec<String> {
    let (name, candidate, own) = (&one.name, &outcome.candidate, &outcome.metrics);
    let approximate = one.truth.approximate.then(|| {
        format!("The truth of {name} is approximate: it may differ from Open Targets' top 5%.")
    });
    let beaten = best_baseline(one).filter(|(_, best)| best.metrics.lift >= own.lift);
    let beaten = beaten.map(|(baseline, best)| {
        format!(
            "On {name}, the baseline {baseline} matches or beats {candidate} (lift {:.2} against \
             {:.2}).",
            best.metrics.lift, own.lift
        )
    });
    let permuted = outcome.permuted_labels.as_ref().map(|permuted| permuted.metrics.lift);
    let label_free = permuted.filter(|&lift| lift >= own.intervals.lift.low).map(|lift| {
        format!(
            "On {name}, {candidate} does not clearly gain from the true donor labels (lift {:.2}, \
             and {lift:.2} with permuted ones).",
            own.lift
        )
    });
    let unspecific = (comparison.cross_scores.iter())
        .filter(|cross| cross.indication == *name && cross.candidate == *candidate)
        .filter(|cross| comparison.disease(&cross.truth) != comparison.disease(name))
        .filter(|cross| cross.lift >= own.lift)
        .map(|cross| {
            format!(
                "The {candidate} ranking of {name} fits the truth of {} at least as well as its \
                 own (lift {:.2} against {:.2}).",
                cross.truth, cross.lift, own.lift
            )
        });
    [approximate, beaten, label_free].into_iter().flatten().chain(unspecific).collect()
}
