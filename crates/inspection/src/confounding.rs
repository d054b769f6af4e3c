//! Which factors cannot be told from each other.

use std::collections::HashMap;

use genesift_workflows::design::{CONFOUNDED, LEVELS_OF_A_MEASUREMENT};
use serde::Serialize;

use crate::factors::{Layout, Profile};
use crate::roles::Role;
use crate::variable::Variable;
use crate::wording::has_word;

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
            let values = [first, second].map(|factor| Values::of(factor, &rows));
            found.extend(strength(&values[0], &values[1]).map(|strength| Confounding {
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
        let values = Values::of(factor, &[controls, cases].concat());
        strength(&Values { codes, numbers: None }, &values).is_some()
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

/// A factor's value in each replicate.
struct Values {
    codes: Vec<u32>,
    numbers: Option<Vec<f64>>,
}

impl Values {
    fn of(factor: &Variable, rows: &[usize]) -> Self {
        let codes: Vec<u32> = rows.iter().map(|&row| factor.codes[row]).collect();
        let is_measurement = factor.levels.len() >= LEVELS_OF_A_MEASUREMENT
            && !has_word(&factor.name, "batch lane pool plate run id");
        // Batches are often numbered from 0 or 1, as a run also assumes.
        let is_numbering = |levels: &[f64]| {
            levels.iter().all(|level| {
                level.is_nan() || (level.fract() == 0.0 && *level <= levels.len() as f64)
            })
        };
        let levels = factor.numbers().filter(|levels| is_measurement && !is_numbering(levels));
        let numbers = levels.map(|levels| codes.iter().map(|&at| levels[at as usize]).collect());
        Self { codes, numbers }
    }
}

/// How far either explains the other, if that is far enough to report.
fn strength(first: &Values, second: &Values) -> Option<f64> {
    let one_way = |cause: &Values, effect: &Values| {
        cause.numbers.is_none().then(|| explained(&cause.codes, effect))?
    };
    let ways = [one_way(first, second), one_way(second, first)];
    ways.into_iter().flatten().reduce(f64::max).filter(|&share| share >= CONFOUNDED)
}

/// The adjusted share of `effect`'s variance that lies between the levels of `cause`.
fn explained(cause: &[u32], effect: &Values) -> Option<f64> {
    let is_known = |at: &usize| effect.numbers.as_ref().is_none_or(|all| all[*at].is_finite());
    let mut known: Vec<usize> = (0..cause.len()).filter(is_known).collect();
    known.sort_by_key(|&at| cause[at]);
    let levels: Vec<&[usize]> = known.chunk_by(|&a, &b| cause[a] == cause[b]).collect();
    let (count, total) = (known.len() as f64, squares(&known, effect));
    // Levels of one replicate each explain anything.
    if levels.len() < 2 || 3 * levels.len() > 2 * known.len() || total <= 0.0 {
        return None;
    }
    let within: f64 = levels.iter().map(|level| squares(level, effect)).sum();
    Some(1.0 - within / total * (count - 1.0) / (count - levels.len() as f64))
}

/// The sum of squares about the mean; for categories, of their indicators.
fn squares(replicates: &[usize], values: &Values) -> f64 {
    let count = replicates.len() as f64;
    if let Some(numbers) = &values.numbers {
        let mean = replicates.iter().map(|&at| numbers[at]).sum::<f64>() / count;
        return replicates.iter().map(|&at| (numbers[at] - mean).powi(2)).sum();
    }
    let mut sizes: HashMap<u32, usize> = HashMap::new();
    replicates.iter().for_each(|&at| *sizes.entry(values.codes[at]).or_default() += 1);
    count - sizes.values().map(|size| size * size).sum::<usize>() as f64 / count
}
