//! Finds the controls that share a case's tissue, cell line and time point.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use genesift_core::names;
use itertools::{Itertools, chain};

use super::Group;
use super::contrast::{Basis, Condition, Contrast};
use crate::factors::Layout;
use crate::ontology::Kind;
use crate::roles::Role;
use crate::variable::{Variable, is_blank};
use crate::wording::{has_word, reads_as};
use crate::{category, controls, titles};

/// More ages than this are each donor's own, not the cohorts of an experiment.
const MOST_AGES: usize = 4;
/// More labels than this in a title, with no control among them, are likely donors.
const MOST_STATED: usize = 8;
const DOSE: &str = "dose dosage concentration";

/// How far cases and controls must agree in a factor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Always,
    /// Another disease or treatment: all of these, or else none.
    Crossed,
    /// In a record, whose columns often restate each other: if that leaves a group.
    IfAny,
    /// In a record: if that loses no case.
    IfAll,
}

fn need(Layout { samples, .. }: &Layout, contrast: &Contrast, factor: &Variable) -> Option<Need> {
    let (own, is_record, is_timed) =
        (contrast.column, samples.is_record, contrast.basis == Basis::Time);
    let (role, levels) = (factor.role, &factor.levels);
    // A run compares within cell types by itself; a sheet's sorted types are its tissues.
    let is_type = names::cell_type(&factor.name).is_some_and(|doubt| doubt < 2);
    let is_setting =
        role.is_setting() || (role == Role::Other && is_type && samples.are_described());
    match role {
        _ if factor == own => None,
        // Where a method follows from the label, matching on it would add nothing.
        _ if contrast.partner == Some(factor) => {
            (!own.nests_in(factor) || role == Role::Perturbation).then_some(Need::Always)
        }
        _ if is_record && factor.is_free_text() => Some(Need::IfAll),
        _ if is_setting && contrast.basis != Basis::Spelling && factor.restates(own) => {
            Some(Need::IfAny)
        }
        _ if is_setting => Some(Need::Always),
        _ if is_record && factor.is_named("organism librarystrategy") => Some(Need::Always),
        Role::Disease | Role::Perturbation if is_timed => Some(Need::Always),
        _ if role.can_contrast() && (is_record || is_timed) => Some(Need::IfAny),
        Role::Other if is_record && factor.is_named(DOSE) => Some(Need::IfAny),
        Role::Other if is_record => {
            let is_age = category::of_trait(&factor.name) == Some(Kind::Age);
            let is_of_people = levels.iter().any(|label| has_word(label, "year years y yr yrs"));
            let is_cohort = levels.len() <= MOST_AGES && is_age && !is_of_people;
            let is_stated = levels.len() <= MOST_STATED && titles::is_derived(&factor.name);
            let is_technical = factor.is_named("platform molecule strain fraction experiment");
            (is_cohort || is_stated || is_technical).then_some(Need::IfAll)
        }
        _ => {
            let is_control = |label: &String| reads_as(label, "none") || controls::is_sure(label);
            let is_crossed = role < Role::Condition && !factor.restates(own);
            (is_crossed && levels.iter().any(is_control)).then_some(Need::Crossed)
        }
    }
}

struct Key<'a> {
    column: &'a Variable,
    need: Need,
    /// The levels that only controls have and that say nothing, as a healthy donor's "day" does.
    matches_any: Vec<bool>,
}

pub struct Matcher<'a> {
    layout: &'a Layout<'a>,
    controls: &'a [Condition],
    by_level: Vec<Vec<usize>>,
    keys: Vec<Key<'a>>,
}

impl<'a> Matcher<'a> {
    pub fn new(layout: &'a Layout<'a>, contrast: &'a Contrast<'a>) -> Self {
        let by_level = layout.by_level(contrast.column);
        let mut keys: Vec<Key> = Vec::new();
        for &column in &layout.factors {
            let Some(need) = need(layout, contrast, column) else { continue };
            let (is_dose, is_partner) = (column.is_named(DOSE), contrast.partner == Some(column));
            let says_nothing = |label: &String| match controls::likeness(label) {
                _ if is_dose => true,
                Some(_) if is_partner => true,
                Some(_) if column.role == Role::Time => controls::is_sure(label),
                _ => is_blank(label),
            };
            let mut matches_any = column.levels.iter().map(says_nothing).collect_vec();
            let cases = contrast.cases.iter().flat_map(|case| &case.levels);
            for &row in cases.flat_map(|&level| &by_level[level]) {
                matches_any[column.codes[row] as usize] = false;
            }
            if !keys.iter().any(|key| key.need <= need && key.column.is_same_as(column)) {
                keys.push(Key { column, need, matches_any });
            }
        }
        Self { layout, controls: &contrast.controls, by_level, keys }
    }

    /// One that leaves a donor's visits together.
    pub fn across_time(mut self) -> Self {
        for time in self.layout.factors_of(Role::Time) {
            self.keys.retain(|key| !key.column.nests_in(time));
        }
        self
    }

    /// One entry for each combination of the matched factors that `case` occurs in.
    pub fn strata(&self, case: &Condition) -> Vec<Group> {
        let cases = |strata: &[Group]| -> usize {
            strata.iter().filter(|one| one.is_valid()).map(|one| one.case.rows.len()).sum()
        };
        let sizes = |strata: &[Group]| {
            strata.iter().map(|one| (one.control.rows.len(), one.case.rows.len())).collect_vec()
        };
        let (mut keys, optional): (Vec<_>, Vec<_>) =
            self.keys.iter().partition(|key| key.need <= Need::Crossed);
        let mut strata = self.divide(case, &keys);
        if cases(&strata) == 0 {
            keys.retain(|key| key.need == Need::Always);
            strata = self.divide(case, &keys);
        }
        for key in optional.into_iter().sorted_by_key(|key| key.need) {
            keys.push(key);
            let finer = self.divide(case, &keys);
            let least = if key.need == Need::IfAll { cases(&strata) } else { 0 };
            if cases(&finer) >= least.max(1) && sizes(&finer) != sizes(&strata) {
                strata = finer;
            } else {
                keys.pop();
            }
        }
        strata
    }

    fn rows(&self, condition: &Condition) -> impl Iterator<Item = usize> {
        condition.levels.iter().flat_map(|&level| &self.by_level[level]).copied()
    }

    fn divide(&self, case: &Condition, keys: &[&Key]) -> Vec<Group> {
        let stratum = |&row: &usize| keys.iter().map(|key| key.column.codes[row]).collect_vec();
        let strata = self.rows(case).into_group_map_by(stratum).into_iter().sorted();
        let matched = strata.map(|(_, cases)| {
            let controls = self.controls(case, keys, cases[0]);
            let filter = keys.iter().map(|Key { column, .. }| {
                let labels = chain(&cases[..1], &controls).map(|&row| column.label(row));
                (column.name.clone(), labels.unique().map_into().collect())
            });
            Group { filter: filter.collect(), ..Group::new(self.layout, [controls, cases]) }
        });
        matched.collect()
    }

    /// The best kind of control in the stratum of `row`: of the case's own method, with the fewest
    /// words that the case lacks and the most that it has, and handled like it.
    fn controls(&self, case: &Condition, keys: &[&Key], row: usize) -> Vec<usize> {
        let agrees = |Key { column, matches_any, .. }: &Key, other: usize| {
            column.codes[other] == column.codes[row] || matches_any[column.codes[other] as usize]
        };
        let mut kinds: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for control in self.controls {
            if case.method.zip(control.method).is_none_or(|(wanted, found)| wanted == found) {
                let shared = control.words.iter().filter(|word| case.words.contains(word)).count();
                let lacks_method = case.method.is_some() && control.method.is_none();
                let kind =
                    (lacks_method, control.words.len() - shared, Reverse(shared), control.likeness);
                let rows =
                    self.rows(control).filter(|&own| keys.iter().all(|key| agrees(key, own)));
                kinds.entry(kind).or_default().extend(rows);
            }
        }
        kinds.into_values().min_by_key(|rows| Reverse(rows.len().min(2))).unwrap_or_default()
    }
}
