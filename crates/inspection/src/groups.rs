//! The valid groups: at least two samples of cases and two of controls, matched on tissue and time.

mod contrast;
mod matching;
mod reasons;
mod reference;
mod trial;

use std::cmp::Reverse;
use std::collections::HashSet;

use contrast::{Basis, Condition, Contrast};
use genesift_core::text::quoted;
use indexmap::IndexMap;
use itertools::{Itertools, chain};
use matching::Matcher;
pub use reasons::stratum;
use serde::Serialize;

use crate::confounding;
use crate::factors::{Layout, Size};
use crate::ontology::Term;
use crate::perturbation::Method;
use crate::variable::Variable;
use crate::wording::counted;

const LEAST_SAMPLES: usize = 2;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Group {
    /// What `--group` takes, from 1.
    pub number: usize,
    pub disease_key: String,
    pub control: Side,
    pub case: Side,
    /// The labels that both sides are limited to.
    pub filter: IndexMap<String, Vec<String>>,
    /// The visit that each donor's change is taken from; empty outside a trial.
    pub baseline: IndexMap<String, String>,
    /// A trial's donors who lack one of its two visits.
    pub exclude_donors: Vec<String>,
    /// No label is spelled like a control, so the sides may be the wrong way round.
    pub control_is_assumed: bool,
    pub disease: Option<&'static Term>,
    pub paired_donors: usize,
    pub target: Option<&'static str>,
    pub method: Option<Method>,
    pub warnings: Vec<String>,
}

/// A group's cases, or its controls.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Side {
    pub labels: Vec<String>,
    #[serde(flatten)]
    pub size: Size,
    /// GSM accessions, or else the labels of the samples or donors.
    pub sample_ids: Vec<String>,
    #[serde(skip)]
    pub rows: Vec<usize>,
}

/// The groups, the likeliest first, and sentences on the contrasts that make none.
pub fn find(layout: &Layout, variables: &[Variable]) -> (Vec<Group>, Vec<String>) {
    let mut contrasts = Contrast::of_factors(layout);
    if contrasts.is_empty() {
        contrasts.extend(Contrast::of_sample_names(&layout.samples, variables));
    }
    if let Some(reason) = reasons::of_study(layout, &contrasts) {
        return (Vec::new(), vec![reason]);
    }

    let mut finder = Finder { layout, seen: HashSet::new(), rejected: Vec::new() };
    let mut groups: Vec<Group> = contrasts.iter().flat_map(|one| finder.groups(one)).collect();
    let is_record = layout.samples.is_record;
    let is_trial = groups.iter().any(|group| !group.baseline.is_empty());
    let over_time = reference::of_time(layout, is_trial).flat_map(|one| finder.groups(&one));
    groups.extend(over_time.filter(|group| is_record || group.paired_donors >= LEAST_SAMPLES));
    // A series was made to compare something, which is not so of every table of cells.
    if groups.is_empty() && is_record {
        let mut found = reference::of_any(layout).map(|one| finder.groups(&one));
        groups = found.find(|groups| !groups.is_empty()).unwrap_or_default();
    }
    if groups.is_empty() && contrasts.is_empty() {
        finder.rejected.push(reasons::no_contrast(layout));
    }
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
        let matcher = Matcher::new(layout, contrast);
        self.rejected.extend(reasons::of_several_targets(contrast));
        let suspects = confounding::suspects(layout, contrast.column);
        let mut groups = Vec::new();
        for case in &contrast.cases {
            let is_like_control = case.likeness.is_some() && case.name.len() > 2;
            let changes = trial::changes(layout, contrast, case).unwrap_or_default();
            for mut group in chain(matcher.strata(case), changes) {
                if group.is_valid() {
                    group.describe(layout, contrast, case);
                    if self.seen.insert((group.case.rows.clone(), group.control.rows[0])) {
                        group.warnings = group.doubts(layout, &suspects);
                        groups.push((is_like_control, group));
                    }
                } else if contrast.basis == Basis::Spelling {
                    self.rejected.push(reasons::of_stratum(contrast, case, &group));
                }
            }
        }
        let baselines = groups.iter().flat_map(|(_, one)| one.baseline.values()).collect_vec();
        let changes_first = trial::is_assigned(contrast, &baselines);
        groups.sort_by_key(|(is_like_control, group)| {
            let replicates = |Side { size, .. }: &Side| size.donors.unwrap_or(size.samples);
            let (controls, cases) = (replicates(&group.control), replicates(&group.case));
            let size = Reverse((controls.min(cases), controls + cases));
            let is_later = group.baseline.is_empty() == changes_first;
            (*is_like_control, group.target.is_none(), is_later, size)
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }
}

impl Group {
    /// Of the rows of one stratum's controls and cases.
    fn new(layout: &Layout, sides: [Vec<usize>; 2]) -> Self {
        let side = |rows: Vec<usize>| Side { size: layout.size(&rows), rows, ..Side::default() };
        let [control, case] = sides.map(side);
        Self { control, case, ..Self::default() }
    }

    fn is_valid(&self) -> bool {
        self.control.size.samples.min(self.case.size.samples) >= LEAST_SAMPLES
    }

    /// Fills in what is compared, which only a valid group needs.
    fn describe(&mut self, layout: &Layout, contrast: &Contrast, condition: &Condition) {
        let (Self { control, case, baseline, .. }, column) = (&mut *self, contrast.column);
        let (target, method) = contrast.perturbation(layout, condition, case.rows[0]).unzip();
        // A donor who is not yet treated may have any label.
        let first = layout.factors.iter().find_map(|one| Some((one, baseline.get(&one.name)?)));
        let is_later = |row: &&usize| first.is_none_or(|(visit, own)| visit.label(**row) != own);
        for Side { labels, sample_ids, rows, .. } in [&mut *control, &mut *case] {
            rows.sort_unstable();
            let levels = rows.iter().filter(is_later).map(|&row| column.codes[row] as usize);
            labels.extend(levels.sorted().dedup().map(|level| column.levels[level].clone()));
            let ids = rows.iter().filter_map(|&row| layout.samples.id(row));
            sample_ids.extend(ids.unique().map(String::from));
        }
        let both = layout.size(&[&control.rows[..], &case.rows].concat());
        let donors = |size: Size| size.donors.unwrap_or(0);
        self.paired_donors = donors(control.size) + donors(case.size) - donors(both);
        self.disease_key.clone_from(&column.name);
        self.control_is_assumed = contrast.basis == Basis::Order;
        (self.target, self.method) = (target.map(|gene| gene.symbol()), method.flatten());
    }

    fn doubts(&self, layout: &Layout, suspects: &[&Variable]) -> Vec<String> {
        let mut doubts = Vec::new();
        if self.control_is_assumed {
            let advice = format!("swap case and control if {}", quoted(&self.control.labels));
            doubts.push(format!("No label reads as a control; {advice} is not the reference."));
        }
        for (name, side) in [("control", &self.control), ("case", &self.case)] {
            if let Some(donors) = side.size.donors.filter(|&donors| donors < LEAST_SAMPLES) {
                let donors = counted(donors, "known donor");
                doubts.push(format!("The {name} samples come from {donors}."));
            }
        }
        let sides = [&self.control.rows[..], &self.case.rows];
        let confounders = suspects.iter().filter(|one| confounding::separates(layout, one, sides));
        let names = confounders.map(|factor| &factor.name).collect_vec();
        if !names.is_empty() {
            doubts.push(format!("Cases and controls also differ in {}.", quoted(names)));
        }
        if !self.exclude_donors.is_empty() {
            let donors = quoted(&self.exclude_donors);
            doubts.push(format!("Donors without both visits are left out: {donors}."));
        }
        doubts
    }
}
