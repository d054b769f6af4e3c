//! Which cells are controls and which are cases.

use genesift_anndata::Frame;
use genesift_text::quoted;

use super::column::Labelled;
use super::{DesignError, Placed, Result, labels, provenance};
use crate::Params;
use crate::findings::Findings;

pub(super) struct Arms {
    pub cells: Vec<Placed>,
    pub control_labels: Vec<String>,
    pub case_labels: Vec<String>,
}

pub(super) fn assign(
    obs: &Frame,
    params: &Params,
    unusable: &[bool],
    findings: &mut Findings,
) -> Result<Arms> {
    let column = Labelled::required(obs, "disease_key", &params.disease_key)?;
    column.warn_of_spellings(findings);
    let is_missing = |text: &String| labels::is_missing(text) || labels::is_failed_call(text);
    let is_missing: Vec<bool> =
        (0..column.levels.len()).map(|level| column.spellings(level).any(is_missing)).collect();
    let arm_of_level = arm_of_level(&column, &is_missing, params)?;
    let rows = filtered_rows(obs, params, unusable, findings)?;

    let mut cells = Vec::with_capacity(rows.len());
    let (mut unlabelled, mut other) = (0, 0);
    for row in rows {
        match column.level(row).map(|level| (arm_of_level[level], is_missing[level])) {
            Some((Some(is_case), _)) => {
                cells.push(Placed { row, is_case, unit: 0, cell_type: None, level: 0 })
            }
            Some((None, false)) => other += 1,
            _ => unlabelled += 1,
        }
    }
    findings.left_out(other, "cells", format!("their '{}' is in neither arm", column.name));
    findings.left_out(unlabelled, "cells", format!("their '{}' is missing", column.name));
    if unlabelled > 0 {
        findings.warn(format!("{unlabelled} cells have no '{}' and were left out.", column.name));
    }

    provenance::screen(obs, params, &mut cells, findings);

    let counts = column.cells_per_arm(&cells);
    let [control_labels, case_labels] = [0, 1].map(|arm| {
        let used = column.levels.iter().zip(&counts).filter(|(_, count)| count[arm] > 0);
        used.map(|(label, _)| label.clone()).collect::<Vec<_>>()
    });
    for (is_case, labels) in [(false, &control_labels), (true, &case_labels)] {
        if labels.is_empty() {
            let after = match (unusable.is_empty(), params.filter.is_empty()) {
                (false, _) => " with enough counts (see min_counts)",
                (true, false) => " after the filter",
                (true, true) => "",
            };
            return Err(DesignError::EmptyArm {
                is_case,
                after,
                column: column.name,
                choices: column.levels,
            });
        }
    }
    if params.case_key.is_none() && case_labels.len() > 1 {
        findings.warn(format!(
            "The case arm pools {} labels ({}); set case_key to choose among them.",
            case_labels.len(),
            quoted(&case_labels)
        ));
    }
    Ok(Arms { cells, control_labels, case_labels })
}

/// For each level, whether it is a case; `None` where it is in neither arm.
fn arm_of_level(
    column: &Labelled,
    is_missing: &[bool],
    params: &Params,
) -> Result<Vec<Option<bool>>> {
    let is_control = column.select("control_key", &params.control_key, false)?;
    let is_case = match &params.case_key {
        Some(labels) => {
            if let Some(label) = labels.iter().find(|label| params.control_key.contains(label)) {
                return Err(DesignError::LabelInBothArms { label: label.clone() });
            }
            let is_respelled =
                |control: &String, case| labels::folded(control) == labels::folded(case);
            for control in &params.control_key {
                if let Some(case) = labels.iter().find(|case| is_respelled(control, case)) {
                    let (control, case) = (control.clone(), case.clone());
                    return Err(DesignError::SpellingsInBothArms { control, case });
                }
            }
            column.select("case_key", labels, true)?
        }
        None => is_missing.iter().map(|is_missing| !is_missing).collect(),
    };
    let arms = is_control.into_iter().zip(is_case);
    Ok(arms.map(|(control, case)| (control || case).then_some(!control)).collect())
}

fn filtered_rows(
    obs: &Frame,
    params: &Params,
    unusable: &[bool],
    findings: &mut Findings,
) -> Result<Vec<usize>> {
    let mut rows: Vec<usize> =
        (0..obs.rows()).filter(|&row| unusable.get(row) != Some(&true)).collect();
    for (name, labels) in &params.filter {
        let column = Labelled::required(obs, "filter", name)?;
        column.warn_of_spellings(findings);
        // The empty label stands for cells without one, whether or not it is also a level.
        let keeps_missing = labels.iter().any(String::is_empty);
        let mut labels = labels.clone();
        labels
            .retain(|label| !label.is_empty() || column.levels.iter().any(|l| l.trim().is_empty()));
        let is_kept = column.select("filter", &labels, true)?;
        let before = rows.len();
        rows.retain(|&row| column.level(row).map_or(keeps_missing, |level| is_kept[level]));
        findings.left_out(before - rows.len(), "cells", format!("the filter on '{name}'"));
    }
    Ok(rows)
}
