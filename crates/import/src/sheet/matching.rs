//! Finds a sample's name among the labels of one column of a sheet.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use crate::names::words;
use crate::samples::Unit;

/// The longest run of a name's words that is looked up.
const MOST_WORDS: usize = 24;
/// A shorter label would occur within words by chance.
const LEAST_HELD: usize = 3;
/// Looking inside every label for every sample is given up past this many pairs.
const MOST_PAIRS: usize = 4_000_000;

/// Which labels a sample fits, by their positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Match {
    None,
    /// By whole words.
    Whole(usize),
    /// By less: within a word, as in R's `X1`, or as a part of the label.
    Loose(usize),
    Several(Vec<usize>),
}

impl Match {
    pub fn level(&self) -> Option<usize> {
        if let Self::Whole(level) | Self::Loose(level) = *self { Some(level) } else { None }
    }
}

/// Looks for labels in the first of some names that has any, with one way to `split` them into
/// words. A label that lies within a longer one there does not count.
fn finder(
    labels: &[String],
    split: fn(&str) -> Vec<String>,
) -> impl Fn(&[String]) -> Option<Match> {
    let by_words = labels.iter().map(|label| split(label)).zip(0_usize..).into_group_map();
    let find = move |name: &String| {
        let words = split(name);
        let ends = |start: usize| start + 1..=words.len().min(start + MOST_WORDS);
        let spans = (0..words.len()).flat_map(|start| ends(start).map(move |end| start..end));
        let found = spans.filter(|span| by_words.contains_key(&words[span.clone()])).collect_vec();
        let is_outer = |span: &&Range<usize>| {
            !found.iter().any(|own| own != *span && own.start <= span.start && span.end <= own.end)
        };
        // Labels may differ in their marks alone, as those of two sorted fractions do.
        let verbatim = |span: &Range<usize>| {
            let levels = &by_words[&words[span.clone()]];
            let own = levels.iter().filter(|&&at| name.contains(&labels[at]));
            own.max_by_key(|&&at| labels[at].len()).map_or(levels.clone(), |&at| vec![at])
        };
        match &found.iter().filter(is_outer).flat_map(verbatim).sorted().dedup().collect_vec()[..] {
            [] => None,
            [level] => Some(Match::Whole(*level)),
            levels => Some(Match::Several(levels.into())),
        }
    };
    move |names| names.iter().find_map(&find)
}

/// A table's own names come first. Its file's stand in only where none of those matches.
///
/// With `looks_inside`, a name may be a part of a label, as a column's often is of a GEO title.
pub fn match_all(units: &[Unit], labels: &[String], looks_inside: bool) -> Vec<Match> {
    let (whole, loose) = (finder(labels, words), finder(labels, runs));
    let mut found = units.iter().map(|unit| (unit, whole(&unit.own_names))).collect_vec();
    let level = |found: &Option<Match>| found.as_ref()?.level();
    // A label that is one column's whole name does not also stand for a longer one.
    let is_exact =
        |unit: &Unit, at: usize| unit.own_names.iter().any(|own| words(own) == words(&labels[at]));
    let exact = found.iter().filter_map(|(unit, own)| level(own).filter(|&at| is_exact(unit, at)));
    let exact: HashSet<usize> = exact.collect();
    let named = found.iter().filter(|(_, own)| own.is_some()).map(|(unit, _)| &unit.source.name);
    let named: HashSet<&String> = named.collect();
    let file_names = |Unit { source, goes_by_file, .. }: &Unit| {
        let may_stand_in = *goes_by_file && !named.contains(&source.name);
        if may_stand_in { source.aliases.clone() } else { Vec::new() }
    };
    for (unit, own) in &mut found {
        if level(own).is_some_and(|at| exact.contains(&at) && !is_exact(unit, at)) {
            *own = Some(Match::None);
        } else if own.is_none() {
            *own = whole(&file_names(unit));
        }
    }

    let taken: HashSet<usize> = found.iter().filter_map(|(_, own)| level(own)).collect();
    let looks_inside = looks_inside && units.len() * labels.len() <= MOST_PAIRS;
    let spaced = labels.iter().filter(|_| looks_inside).map(|label| spaced(label)).collect_vec();
    let loosely = |unit: &Unit| {
        let names = [unit.own_names.clone(), file_names(unit)].concat();
        level(&loose(&names))
            .or_else(|| names.iter().find_map(|name| holder(name, &spaced)))
            .or_else(|| file_names(unit).iter().find_map(|name| held(name, labels)))
            .filter(|level| !taken.contains(level))
            .map_or(Match::None, Match::Loose)
    };
    found.into_iter().map(|(unit, own)| own.unwrap_or_else(|| loosely(unit))).collect()
}

/// Words, split again where letters and digits meet.
fn runs(name: &str) -> Vec<String> {
    let split = |word: String| -> Vec<String> {
        let letters: Vec<char> = word.chars().collect();
        letters.chunk_by(|a, b| a.is_numeric() == b.is_numeric()).map(String::from_iter).collect()
    };
    words(name).into_iter().flat_map(split).collect()
}

fn spaced(name: &str) -> String {
    format!(" {} ", words(name).join(" "))
}

/// The longest label that is anywhere in a file's `name`, short of cutting a number in two.
fn held(name: &str, labels: &[String]) -> Option<usize> {
    let cuts = |a: &str, b: &str| a.ends_with(char::is_numeric) && b.starts_with(char::is_numeric);
    let is_held = |label: &String| {
        let is_whole =
            |at: usize| !cuts(&name[..at], label) && !cuts(label, &name[at + label.len()..]);
        label.len() >= LEAST_HELD && name.match_indices(label).any(|(at, _)| is_whole(at))
    };
    labels.iter().positions(is_held).max_by_key(|&at| labels[at].len())
}

/// The only label that holds the words of `name`.
fn holder(name: &str, spaced_labels: &[String]) -> Option<usize> {
    let name = name.contains(char::is_alphabetic).then(|| spaced(name))?;
    spaced_labels.iter().positions(|label| label.contains(&name)).exactly_one().ok()
}
