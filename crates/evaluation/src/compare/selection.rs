//! The selection rule, which is fixed before any result is seen.

use std::collections::BTreeMap;

use genesift_workflows::Workflow;

use super::{Candidate, Indication, Replacement, Selection};

const RULE: &str = "Candidates are ordered by complexity: contrast, the other single workflows, \
    then the ensemble, each without annotation before with. The simplest is the incumbent. A \
    candidate at least as complex replaces it only if the 95% paired-bootstrap interval of their \
    lift difference is above zero on every indication that is not held out. Of several that do, \
    the simplest goes first, then the highest geometric-mean lift, and the others may challenge it \
    in turn. A candidate that the study bars never replaces the incumbent.";

/// Every indication has the same candidates, in the same order.
pub(super) fn candidates(indications: &[Indication]) -> Vec<Candidate> {
    let used: Vec<_> = indications.iter().filter(|one| !one.held_out).collect();
    let log_lift = |index: usize| used.iter().map(move |one| one.outcomes[index].metrics.lift.ln());
    (indications[0].outcomes.iter().enumerate())
        .map(|(index, outcome)| Candidate {
            name: outcome.candidate.clone(),
            workflow: outcome.workflow.clone(),
            variant: outcome.variant.clone(),
            annotated: (indications.iter().filter(|one| !one.held_out || used.is_empty()))
                .any(|one| one.outcomes[index].annotated),
            geometric_mean_lift: (!used.is_empty())
                .then(|| (log_lift(index).sum::<f64>() / used.len() as f64).exp()),
        })
        .collect()
}

fn complexity(candidate: &Candidate) -> (bool, bool, bool) {
    let is = |workflow: Workflow| candidate.workflow == workflow.name();
    (is(Workflow::Ensemble), !is(Workflow::Contrast), candidate.annotated)
}

pub(super) fn simplest(candidates: &[Candidate]) -> &Candidate {
    candidates.iter().min_by_key(|one| complexity(one)).expect("contrast is always a candidate")
}

pub(super) fn select(
    candidates: &[Candidate],
    indications: &[Indication],
    barred: &BTreeMap<String, String>,
) -> Option<Selection> {
    let used: Vec<_> = indications.iter().filter(|one| !one.held_out).collect();
    if used.is_empty() {
        return None;
    }
    let (selected, replacements) = contest(candidates, |challenger, incumbent| {
        !barred.contains_key(challenger)
            && used.iter().all(|one| {
                one.difference(challenger, incumbent).is_some_and(|d| d.lift_interval.low > 0.0)
            })
    });
    let indications = used.iter().map(|one| one.name.clone()).collect();
    Some(Selection {
        selected,
        rule: RULE.to_owned(),
        indications,
        replacements,
        barred: barred.clone(),
    })
}

fn contest(
    candidates: &[Candidate],
    beats: impl Fn(&str, &str) -> bool,
) -> (String, Vec<Replacement>) {
    let mut incumbent = simplest(candidates);
    let mut waiting: Vec<_> = candidates.iter().collect();
    let lift = |candidate: &Candidate| candidate.geometric_mean_lift.unwrap_or(0.0);
    waiting.sort_by(|a, b| complexity(a).cmp(&complexity(b)).then(lift(b).total_cmp(&lift(a))));
    let mut replacements = Vec::new();
    loop {
        waiting
            .retain(|one| one.name != incumbent.name && complexity(one) >= complexity(incumbent));
        let challengers: Vec<_> =
            waiting.iter().copied().filter(|one| beats(&one.name, &incumbent.name)).collect();
        let Some(&winner) = challengers.first() else {
            return (incumbent.name.clone(), replacements);
        };
        replacements.push(Replacement {
            incumbent: incumbent.name.clone(),
            challengers: challengers.iter().map(|one| one.name.clone()).collect(),
        });
        incumbent = winner;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The winner among candidates of these lifts, when exactly `wins` are outside the noise.
    fn winner(lifts: &[(&str, f64)], wins: &[(&str, &str)]) -> String {
        let candidate = |&(name, lift): &(&str, f64)| Candidate {
            name: name.to_owned(),
            workflow: name.trim_end_matches("_go").to_owned(),
            variant: None,
            annotated: name.ends_with("_go"),
            geometric_mean_lift: Some(lift),
        };
        contest(&lifts.iter().map(candidate).collect::<Vec<_>>(), |a, b| wins.contains(&(a, b))).0
    }

    #[test]
    fn a_higher_lift_within_the_noise_does_not_win() {
        let lifts = [("contrast_go", 3.0), ("ensemble", 4.0), ("contrast", 2.0)];
        assert_eq!(winner(&lifts, &[]), "contrast");
    }

    #[test]
    fn the_simplest_challenger_goes_first_and_then_the_highest_lift() {
        let lifts = [("contrast", 2.0), ("diffusion", 3.0), ("network", 3.05), ("ensemble", 3.1)];
        let wins = [("diffusion", "contrast"), ("network", "contrast"), ("ensemble", "contrast")];
        assert_eq!(winner(&lifts, &wins), "network");
    }

    #[test]
    fn a_new_incumbent_can_be_challenged_but_not_by_a_simpler_candidate() {
        let lifts =
            [("contrast", 2.0), ("network", 3.0), ("network_go", 4.0), ("contrast_go", 5.0)];
        let wins = [("network", "contrast"), ("network_go", "network"), ("contrast_go", "network")];
        assert_eq!(winner(&lifts, &wins), "network_go");
    }
}
