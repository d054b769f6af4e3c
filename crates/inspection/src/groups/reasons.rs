//! Why a study, or one of its contrasts, gives no valid group.

use genesift_core::text::quoted;

use super::Group;
use super::contrast::{Condition, Contrast};
use crate::factors::Layout;
use crate::roles::{Role, obscurity};
use crate::wording::{counted, listed, plain};

/// What rules out every group at once, if anything does.
pub fn of_study(layout: &Layout, contrasts: &[Contrast]) -> Option<String> {
    if layout.samples.are_known() {
        let reason = "The study has one sample, and cases and controls need two each.";
        return (layout.samples.count == 1).then(|| reason.into());
    }
    let Some(Contrast { column, controls, .. }) = contrasts.first() else {
        return Some(no_contrast(layout));
    };
    let (key, control) = (quoted([&column.name]), quoted([&column.levels[controls[0].levels[0]]]));
    Some(format!(
        "No column identifies donors or samples, so replicates cannot be counted; disease_key \
         {key} with control_key {control} gives an exploratory ranking."
    ))
}

pub fn no_contrast(layout: &Layout) -> String {
    let constant = layout.tags.iter().filter(|tag| tag.role.can_contrast());
    let constant = constant.min_by_key(|tag| obscurity(&tag.name));
    let varying = layout.factors.iter().find(|factor| factor.role.can_contrast());
    match (varying, constant) {
        (Some(factor), _) => format!(
            "The labels of {} ({}) do not read as a control and a case; name them in control_key \
             and case_key.",
            quoted([&factor.name]),
            quoted(factor.known_levels())
        ),
        (None, Some(tag)) if layout.factors.is_empty() || tag.role == Role::Disease => {
            let (name, label) = (quoted([&tag.name]), quoted(&tag.levels));
            format!("{name} is {label} throughout, and no other column has a control and a case.")
        }
        (None, None) if layout.factors.is_empty() => {
            "No column holds a condition that varies between samples.".into()
        }
        (None, _) => format!(
            "No factor ({}) is named like a condition or has a label like a control; set \
             disease_key and control_key yourself.",
            quoted(layout.factors.iter().map(|factor| &factor.name))
        ),
    }
}

pub fn of_several_targets(contrast: &Contrast) -> Option<String> {
    let (labels, column) = (quoted(&contrast.combinations), quoted([&contrast.column.name]));
    let reason =
        format!("Labels of {column} with more than one target gene were left out: {labels}.");
    (!contrast.combinations.is_empty()).then_some(reason)
}

pub fn of_stratum(contrast: &Contrast, case: &Condition, one: &Group) -> String {
    let (name, column) = (quoted([&case.name]), quoted([&contrast.column.name]));
    let place = stratum(one.filter.iter()).map_or(String::new(), |place| format!(" at {place}"));
    let cases = counted(one.case.size.samples, "sample");
    let controls = counted(one.control.size.samples, "matched control");
    format!("{name} in {column}{place} has {cases} and {controls}, and needs two of each.")
}

/// `tissue 'lung', day '3'`: the labels that a filter's cases have.
pub fn stratum<'a>(filter: impl Iterator<Item = (&'a String, &'a Vec<String>)>) -> Option<String> {
    listed(filter.map(|(column, labels)| format!("{} {}", plain(column), quoted(&labels[..1]))))
}
