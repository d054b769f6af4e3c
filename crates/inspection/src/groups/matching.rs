//! Finds the controls that share a case's tissue, cell line and time point.

use std::collections::BTreeMap;

use genesift_workflows::design::names;

use super::contrast::{Case, Contrast, Control};
use crate::controls::{self, Likeness};
use crate::factors::{Layout, Profile};
use crate::roles::Role;
use crate::variable::{Variable, is_blank};

/// The cases of one stratum, and their controls.
pub struct Matched {
    pub controls: Vec<Profile>,
    pub cases: Vec<Profile>,
    pub filter: Vec<(String, Vec<String>)>,
}

struct Key<'a> {
    column: &'a Variable,
    /// The levels that only controls have and that say nothing, as a healthy donor's "day" does.
    matches_any: Vec<bool>,
}

pub struct Matcher<'a> {
    contrast: &'a Contrast<'a>,
    by_level: Vec<Vec<Profile>>,
    keys: Vec<Key<'a>>,
}

impl<'a> Matcher<'a> {
    /// A `strict` one also holds fixed the other diseases and treatments of a crossed design.
    pub fn new(layout: &Layout<'a>, contrast: &'a Contrast<'a>, strict: bool) -> Self {
        let own = contrast.column;
        let by_level = layout.by_level(own);
        let is_partner =
            |factor: &Variable| contrast.partner.is_some_and(|p| p.name == factor.name);
        let is_crossed = |factor: &Variable| {
            let has_control = factor.levels.iter().any(|label| {
                label.eq_ignore_ascii_case("none")
                    || controls::likeness(label).is_some_and(|found| found < Likeness::Doubtful)
            });
            factor.role < Role::Condition
                && has_control
                && !factor.nests_in(own)
                && !own.nests_in(factor)
        };
        let must_match = |factor: &&Variable| match factor.role {
            _ if factor.name == own.name => false,
            // Where a method follows from the label, matching on it would add nothing.
            _ if is_partner(factor) => !own.nests_in(factor) || factor.role == Role::Perturbation,
            Role::Tissue | Role::Time => true,
            // A run compares within cell types by itself; a sheet's sorted types are its tissues.
            Role::Other => {
                !layout.has_cells && names::cell_type(&factor.name).is_some_and(|doubt| doubt < 2)
            }
            _ => strict && is_crossed(factor),
        };
        let mut keys: Vec<Key> = Vec::new();
        for column in layout.factors.iter().copied().filter(must_match) {
            let says_nothing = |label: &String| match controls::likeness(label) {
                Some(_) if is_partner(column) => true,
                Some(found) if column.role == Role::Time => found <= Likeness::Partial,
                _ => is_blank(label),
            };
            let mut matches_any: Vec<bool> = column.levels.iter().map(says_nothing).collect();
            for case in contrast.cases.iter().flat_map(|case| &case.levels) {
                for profile in &by_level[*case] {
                    matches_any[column.codes[profile.row] as usize] = false;
                }
            }
            if !keys.iter().any(|key| key.column.is_same_as(column)) {
                keys.push(Key { column, matches_any });
            }
        }
        Self { contrast, by_level, keys }
    }

    /// One entry for each combination of tissue and time that `case` occurs in.
    pub fn strata(&self, case: &Case) -> Vec<Matched> {
        let mut strata: BTreeMap<Vec<u32>, Vec<Profile>> = BTreeMap::new();
        for profile in case.levels.iter().flat_map(|&level| &self.by_level[level]) {
            let stratum = self.keys.iter().map(|key| key.column.codes[profile.row]).collect();
            strata.entry(stratum).or_default().push(*profile);
        }
        let matched = strata.into_iter().map(|(stratum, cases)| {
            let controls = self.controls(case, &stratum);
            let filter = self.keys.iter().zip(stratum).map(|(key, level)| {
                let mut levels = vec![level];
                for code in controls.iter().map(|control| key.column.codes[control.row]) {
                    levels.extend((!levels.contains(&code)).then_some(code));
                }
                let labels = levels.iter().map(|&level| key.column.levels[level as usize].clone());
                (key.column.name.clone(), labels.collect())
            });
            Matched { filter: filter.collect(), controls, cases }
        });
        matched.collect()
    }

    /// The best kind of control in the stratum: of the case's own method, and handled like it.
    fn controls(&self, case: &Case, stratum: &[u32]) -> Vec<Profile> {
        let is_in_stratum = |profile: &&Profile| {
            self.keys.iter().zip(stratum).all(|(key, &level)| {
                let code = key.column.codes[profile.row];
                code == level || key.matches_any[code as usize]
            })
        };
        let fits = |control: &&Control| {
            case.method.zip(control.method).is_none_or(|(wanted, found)| wanted == found)
        };
        let mut kinds: BTreeMap<_, Vec<Profile>> = BTreeMap::new();
        for control in self.contrast.controls.iter().filter(fits) {
            let kind = (case.method.is_some() && control.method.is_none(), control.likeness);
            let profiles = self.by_level[control.level].iter().filter(is_in_stratum);
            kinds.entry(kind).or_default().extend(profiles);
        }
        let best = kinds.into_values().enumerate();
        let best = best.min_by_key(|(at, profiles)| (2 - profiles.len().min(2), *at));
        best.map(|(_, profiles)| profiles).unwrap_or_default()
    }
}
