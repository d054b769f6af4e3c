//! The valid case/control groups: at least two samples in each arm, matched on tissue and time.

mod contrast;
mod matching;
mod reasons;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use genesift_text::quoted;
use serde::Serialize;

use crate::as_map;
use crate::confounding;
use crate::factors::{Layout, Profile, Size};
use crate::perturbation::{Method, Perturbation};

use crate::variable::Variable;
use crate::wording::counted;
use contrast::{Case, Contrast};
use matching::{Matched, Matcher};

const LEAST_SAMPLES: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// What `--group` takes, from 1.
    pub number: usize,
    pub disease_key: String,
    pub control: Arm,
    pub case: Arm,
    /// The labels that both arms are limited to.
    #[serde(serialize_with = "as_map")]
    pub filter: Vec<(String, Vec<String>)>,
    pub paired_donors: usize,
    pub target: Option<&'static str>,
    pub method: Option<Method>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Arm {
    pub labels: Vec<String>,
    #[serde(flatten)]
    pub size: Size,
}

impl Arm {
    fn replicates(&self) -> usize {
        self.size.donors.unwrap_or(self.size.samples)
    }
}

/// The groups, the likeliest first, and sentences on the contrasts that make none.
pub fn find(layout: &Layout, variables: &[Variable]) -> (Vec<Group>, Vec<String>) {
    let mut contrasts = Contrast::of_factors(layout);
    if contrasts.is_empty() {
        contrasts.extend(Contrast::of_sample_names(layout, variables));
    }
    if let Some(reason) = reasons::of_study(layout, &contrasts) {
        return (Vec::new(), vec![reason]);
    }

    let mut finder = Finder { layout, seen: HashSet::new(), rejected: Vec::new() };
    let mut groups: Vec<Group> = contrasts.iter().flat_map(|one| finder.groups(one)).collect();
    groups.iter_mut().zip(1..).for_each(|(group, number)| group.number = number);
    (groups, finder.rejected)
}

struct Finder<'a> {
    layout: &'a Layout<'a>,

    /// The cases of each group so far and its first control, since two columns may give one group.
    seen: HashSet<(Vec<usize>, usize)>,
    rejected: Vec<String>,
}

impl Finder<'_> {
    fn groups(&mut self, contrast: &Contrast) -> Vec<Group> {
        let layout = self.layout;
        let is_valid = |one: &Matched| {
            [&one.controls, &one.cases].iter().all(|arm| layout.size(arm).samples >= LEAST_SAMPLES)
        };
        let [strict, loose] = [true, false].map(|strict| Matcher::new(layout, contrast, strict));
        self.rejected.extend(reasons::of_several_targets(contrast));
        let suspects = confounding::suspects(layout, contrast.column);
        let mut groups = Vec::new();
        for case in &contrast.cases {
            let mut strata = strict.strata(case);
            if !strata.iter().any(is_valid) {
                strata = loose.strata(case);
            }
            for matched in strata {
                if !is_valid(&matched) {
                    self.rejected.push(reasons::of_stratum(layout, contrast, case, &matched));
                    continue;
                }
                let mut cases: Vec<usize> = matched.cases.iter().map(|one| one.row).collect();
                cases.sort_unstable();
                let first_control = matched.controls.iter().map(|one| one.row).min();
                if self.seen.insert((cases, first_control.unwrap_or(0))) {
                    groups.push((
                        case.is_like_control,
                        self.group(contrast, case, matched, &suspects),
                    ));
                }
            }
        }
        groups.sort_by_key(|(is_like_control, group)| {
            let (controls, cases) = (group.control.replicates(), group.case.replicates());
            (*is_like_control, Reverse((controls.min(cases), controls + cases)))
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }

    fn group(
        &self,
        contrast: &Contrast,
        case: &Case,
        matched: Matched,
        suspects: &[&Variable],
    ) -> Group {
        let (layout, column) = (self.layout, contrast.column);
        let arm = |profiles: &[Profile]| {
            let levels: BTreeMap<u32, &str> =
                profiles.iter().map(|one| (column.codes[one.row], column.label(one.row))).collect();
            Arm {
                labels: levels.into_values().map(String::from).collect(),
                size: layout.size(profiles),
            }
        };
        let (control, cases) = (arm(&matched.controls), arm(&matched.cases));
        let everyone = [&matched.controls[..], &matched.cases].concat();
        let donors = |size: Size| size.donors.unwrap_or(0);
        let paired_donors =
            donors(control.size) + donors(cases.size) - donors(layout.size(&everyone));

        let mut warnings = Vec::new();
        for (name, arm) in [("control", &control), ("case", &cases)] {
            if let Some(donors) = arm.size.donors.filter(|&donors| donors < LEAST_SAMPLES) {
                warnings.push(format!(
                    "The {name} samples come from {}.",
                    counted(donors, "known donor")
                ));
            }
        }
        let confounders =
            confounding::with_arms(layout, suspects, &matched.controls, &matched.cases);
        if !confounders.is_empty() {
            warnings.push(format!("The arms also differ in {}.", quoted(confounders)));
        }
        let (target, method) = self.perturbation(contrast, case, matched.cases[0].row);
        Group {
            number: 0,
            disease_key: column.name.clone(),
            control,
            case: cases,
            filter: matched.filter,
            paired_donors,
            target,
            method,
            warnings,
        }
    }

    /// The target and the method, either of which may stand in another column or in a tag.
    fn perturbation(
        &self,
        contrast: &Contrast,
        case: &Case,
        row: usize,
    ) -> (Option<&'static str>, Option<Method>) {
        let partner = contrast.partner.map(|partner| Perturbation::read(partner.label(row)));
        let own = Perturbation::read(contrast.column.label(row));
        let beside = partner.as_ref().filter(|read| read.targets.len() == 1);
        let Some(target) = case.target.or(beside.map(|read| read.targets[0])) else {
            return (None, None);
        };
        let tags = self.layout.tags.iter().filter(|tag| tag.role.can_contrast());
        // A column called "sgRNA" does not say what its guides do.
        let name = Some(Perturbation::read(&contrast.column.name)).filter(|read| !read.is_assumed);
        let context = tags.map(|tag| Perturbation::read(tag.label(row))).chain(name);
        let readings: Vec<_> = [own].into_iter().chain(partner).chain(context).collect();
        (Some(target.symbol()), Perturbation::method_of(&readings))
    }
}
