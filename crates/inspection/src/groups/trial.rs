//! Trials: each donor is a case or a control, and is sampled before and after.

use std::collections::BTreeSet;

use itertools::{Itertools, chain};

use super::contrast::{Basis, Condition, Contrast};
use super::matching::Matcher;
use super::{Group, LEAST_SAMPLES};
use crate::controls::Likeness;
use crate::factors::Layout;
use crate::roles::Role;
use crate::time;
use crate::wording::has_word;

/// Whether the donors were assigned, so that they differ at the baseline only by chance. A visit
/// that is called the baseline is a trial's word too.
pub fn is_assigned(contrast: &Contrast, baselines: &[&String]) -> bool {
    contrast.column.role == Role::Treatment
        || contrast.column.is_named("arm")
        || baselines.iter().any(|label| has_word(label, "baseline"))
        || contrast.controls.iter().any(|control| control.likeness == Some(Likeness::Handled))
}

/// One entry for each later visit and stratum with two cases and two controls who have both visits.
pub fn changes(layout: &Layout, contrast: &Contrast, case: &Condition) -> Option<Vec<Group>> {
    let donor =
        layout.samples.donor.filter(|_| contrast.basis != Basis::Time && case.target.is_none())?;
    let visit = layout.factors_of(Role::Time).find(|factor| !donor.nests_in(factor))?;
    let visits = time::from_baseline(visit.known_levels());
    let (&first, later) = visits.split_first()?;
    let at = |label: &str, rows: &[usize]| {
        rows.iter().copied().filter(|&row| visit.label(row) == label).collect_vec()
    };
    let donors =
        |rows: &[usize]| BTreeSet::from_iter(rows.iter().filter_map(|&row| donor.known(row)));

    let mut changes = Vec::new();
    for whole in Matcher::new(layout, contrast).across_time().strata(case) {
        let enrolled = &donors(&whole.control.rows) | &donors(&whole.case.rows);
        let mut stratum = layout.rows().collect_vec();
        for factor in &layout.factors {
            let Some(labels) = whole.filter.get(&factor.name) else { continue };
            stratum.retain(|&row| labels.iter().any(|label| label == factor.label(row)));
        }
        // A donor who is not yet treated may lack the label, so the later visit decides.
        let before = at(first, &stratum);
        // The last visit is the usual end point.
        for &later in later.iter().rev() {
            let sides = [&whole.control, &whole.case].map(|side| {
                let after = at(later, &side.rows);
                let complete = &donors(&before) & &donors(&after);
                let is_kept =
                    |&row: &usize| donor.known(row).is_some_and(|own| complete.contains(&own));
                chain(&before, &after).copied().filter(is_kept).collect_vec()
            });
            let [theirs, ours] = sides.each_ref().map(|rows| donors(rows));
            if ours.len().min(theirs.len()) < LEAST_SAMPLES || !ours.is_disjoint(&theirs) {
                continue;
            }
            let with_both = &donors(&before) & &donors(&at(later, &stratum));
            let lacking = enrolled.difference(&with_both);
            let exclude_donors = lacking.map(|&own| donor.levels[own as usize].clone()).collect();
            let mut filter = whole.filter.clone();
            filter.insert(visit.name.clone(), vec![later.clone(), first.clone()]);
            let baseline = [(visit.name.clone(), first.clone())].into();
            changes.push(Group { filter, baseline, exclude_donors, ..Group::new(layout, sides) });
        }
    }
    Some(changes)
}
