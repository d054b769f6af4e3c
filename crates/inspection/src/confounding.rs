//! Which factors cannot be told from each other.

use genesift_workflows::design::association::Values;
use serde::Serialize;

use crate::factors::{Layout, Profile};
use crate::roles::Role;
use crate::variable::Variable;

#[derive(Clone, Debug, Serialize)]
pub struct Confounding {
    pub factors: [String; 2],
    /// Whether knowing one gives the other.
    pub complete: bool,
    /// The share of variance explained, less what so many levels would explain by chance.
    pub strength: f64,
}

/// Every confounded pair of factors. One that repeats another is paired with that one alone.
pub fn all(layout: &Layout) -> Vec<Confounding> {
    let repeats = layout.factors.iter().filter_map(|factor| {
        let factors = [layout.original(factor)?.name.clone(), factor.name.clone()];
        Some(Confounding { factors, complete: true, strength: 1.0 })
    });
    let mut found: Vec<Confounding> = repeats.collect();
    let (factors, profiles) = (layout.distinct_factors(), &layout.profiles);
    for (at, first) in factors.iter().enumerate() {
        for second in &factors[at + 1..] {
            let rows = replicates(layout, profiles, |row| (first.codes[row], second.codes[row]));
            let values = [first, second].map(|factor| values(factor, &rows));
            found.extend(values[0].strength(&values[1]).map(|strength| Confounding {
                factors: [first.name.clone(), second.name.clone()],
                complete: strength == 1.0,
                strength: (100.0 * strength).round() / 100.0,
            }));
        }
    }
    found
}

/// The factors that could be mistaken for the contrast in `column`, and do not just restate it.
pub fn suspects<'a>(layout: &Layout<'a>, column: &Variable) -> Vec<&'a Variable> {
    let is_suspect = |factor: &&Variable| {
        let is_medication = column.role == Role::Disease && factor.role == Role::Treatment;
        if factor.is_same_as(column) {
            !factor.role.can_contrast() && !factor.name.starts_with(&column.name)
        } else if factor.role.can_contrast() && !is_medication {
            factor.role != Role::Perturbation
                && !factor.nests_in(column)
                && !column.nests_in(factor)
        } else {
            layout.original(factor).is_none()
        }
    };
    layout.factors.iter().copied().filter(is_suspect).collect()
}

/// The names of the `suspects` that go with the arms of one group.
pub fn with_arms<'a>(
    layout: &Layout,
    suspects: &[&'a Variable],
    controls: &[Profile],
    cases: &[Profile],
) -> Vec<&'a str> {
    let goes_with_arms = |factor: &&&Variable| {
        let [controls, cases] =
            [controls, cases].map(|arm| replicates(layout, arm, |row| factor.codes[row]));
        let codes = [vec![0; controls.len()], vec![1; cases.len()]].concat();
        Values::categories(codes).strength(&values(factor, &[controls, cases].concat())).is_some()
    };
    suspects.iter().filter(goes_with_arms).map(|factor| factor.name.as_str()).collect()
}

/// One row for each donor, or else each sample, and each `key` that it has.
fn replicates<K: Ord>(
    layout: &Layout,
    profiles: &[Profile],
    key: impl Fn(usize) -> K,
) -> Vec<usize> {
    let samples = &layout.samples;
    let donor = samples.donor.filter(|donor| donor.levels.len() > 2);
    let replicate =
        |row: usize| donor.and_then(|donor| donor.known(row)).ok_or(samples.numbers[row]);
    let mut rows: Vec<usize> = profiles.iter().map(|profile| profile.row).collect();
    rows.sort_by_key(|&row| (replicate(row), key(row)));
    rows.dedup_by_key(|row| (replicate(*row), key(*row)));
    rows
}

fn values(factor: &Variable, rows: &[usize]) -> Values {
    let codes = rows.iter().map(|&row| factor.codes[row]).collect();
    Values::of_column(&factor.name, codes, factor.numbers())
}
