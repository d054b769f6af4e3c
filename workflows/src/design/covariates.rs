//! Covariates as numbers per unit, and whether they can be told from disease.

use genesift_anndata::{Column, ColumnKind, Frame};
use genesift_text::quoted;

use super::column::{self, Labelled};
use super::{FirstSeen, Nuisance, Placed, Result, Unit, names};
use crate::Params;
use crate::findings::Findings;

/// The share of the case label's variance that a covariate may explain without a warning.
#[doc(hidden)]
pub const CONFOUNDED: f64 = 0.4;
/// Categories that are all numbers, and at least this many, are a measurement stored as labels.
#[doc(hidden)]
pub const LEVELS_OF_A_MEASUREMENT: usize = 6;

/// A column to adjust for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Covariate {
    /// The obs column.
    pub name: String,
    /// One value per unit: its mean for a number, and its share of each level for a category.
    pub(crate) columns: Vec<Vec<f64>>,
}

impl Covariate {
    /// Its columns of a design matrix, for the evaluator's own test.
    #[doc(hidden)]
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }
}

pub(super) fn collect(
    obs: &Frame,
    params: &Params,
    cells: &[Placed],
    units: &[Unit],
    findings: &mut Findings,
) -> Result<Vec<Covariate>> {
    let everyone: Vec<usize> = (0..units.len()).collect();
    let is_case: Vec<bool> = units.iter().map(|unit| unit.is_case).collect();
    let bare = Nuisance::new(units, &everyone, &vec![1.0; units.len()]);
    let mut joint = bare.clone();
    let mut covariates = Vec::new();
    for name in &params.covariate_keys {
        let source = column::named(obs, "covariate_keys", name)?;
        let columns = match numbers(name, &source) {
            Some(numbers) => vec![means(name, &numbers, cells, units.len(), findings)],
            None => shares(&Labelled::new(name, &source), cells, units.len(), findings),
        };
        let covariate = Covariate { name: name.clone(), columns };
        let explained = 1.0 - bare.with(&covariate).spread(&is_case) / bare.spread(&is_case);
        let extended = joint.with(&covariate);
        if extended.can_estimate(&is_case) {
            if explained >= CONFOUNDED {
                findings.warn(format!(
                    "CONFOUNDED: the covariate '{name}' explains {:.0}% of who is a case, so \
                     adjusting for it leaves little evidence and may remove real signal.",
                    100.0 * explained
                ));
            }
            joint = extended;
            covariates.push(covariate);
            continue;
        }
        let why = if covariate.columns.len() > 2 && covariate.columns.len() + 1 >= units.len() {
            findings.warn(format!(
                "The covariate '{name}' was not adjusted for: it has a level for nearly every \
                 donor; if it is a measurement, store it as a number."
            ));
            "has a level for nearly every donor"
        } else if explained > 0.999 {
            findings.warn(format!(
                "CONFOUNDED: the covariate '{name}' separates cases from controls completely, so \
                 it was not adjusted for, and the ranking may reflect it and not the disease."
            ));
            "is confounded with disease"
        } else {
            findings.warn(format!(
                "The covariate '{name}' was not adjusted for: there are too few donors to tell it \
                 and the earlier covariates from disease, with which it may be confounded."
            ));
            "leaves too few degrees of freedom"
        };
        findings.left_out(1, "covariates", format!("'{name}' {why}"));
    }
    Ok(covariates)
}

/// Warns of columns such as sex or assay that were not named, and that no two arms share a level of.
pub(super) fn warn_of_unnamed(
    obs: &Frame,
    params: &Params,
    cells: &[Placed],
    units: usize,
    findings: &mut Findings,
) {
    let is_confounded = |name: &&String| {
        let Ok(column) = obs.column(name) else { return false };
        let mut counts = Labelled::new(name, &column).cells_per_arm(cells);
        counts.retain(|count| *count != [0, 0]);
        // With a level for each unit, it is only another name for the sample.
        counts.len() < units
            && counts.iter().all(|count| count.contains(&0))
            && [0, 1].iter().all(|&arm| counts.iter().any(|count| count[arm] > 0))
    };
    let is_unnamed =
        |name: &&String| **name != params.disease_key && !params.covariate_keys.contains(name);
    let suspects = obs.names().iter().filter(is_unnamed).filter(|name| names::is_nuisance(name));
    let confounded: Vec<&String> = suspects.filter(is_confounded).collect();
    if !confounded.is_empty() {
        findings.warn(format!(
            "CONFOUNDED: cases and controls share no level of {}, so the ranking may reflect that \
             and not the disease.",
            quoted(confounded)
        ));
    }
}

/// The column's values, where it is a measurement.
fn numbers(name: &str, source: &Column) -> Option<Vec<f64>> {
    if matches!(source.kind(), ColumnKind::Integer | ColumnKind::Float) {
        return source.numbers();
    }
    let labels = Labelled::new(name, source);
    let parse = |label: &String| match names::is_no_donor(label) {
        true => Some(f64::NAN),
        false => label.trim().parse().ok(),
    };
    let values: Vec<f64> = labels.levels.iter().map(parse).collect::<Option<_>>()?;
    // Batches are often numbered from 0 or 1; a measurement is not a run of its own ranks.
    let is_numbering =
        values.iter().all(|v| v.is_nan() || (v.fract() == 0.0 && *v <= values.len() as f64));
    let value = |row: usize| labels.level(row).map_or(f64::NAN, |level| values[level]);
    (values.len() >= LEVELS_OF_A_MEASUREMENT && !is_numbering)
        .then(|| (0..labels.rows()).map(value).collect())
}

fn means(
    name: &str,
    numbers: &[f64],
    cells: &[Placed],
    units: usize,
    findings: &mut Findings,
) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); units];
    for cell in cells.iter().filter(|cell| numbers[cell.row].is_finite()) {
        sums[cell.unit as usize].0 += numbers[cell.row];
        sums[cell.unit as usize].1 += 1.0;
    }
    let means: Vec<f64> = sums.into_iter().map(|(sum, count)| sum / count).collect();
    let known: Vec<f64> = means.iter().copied().filter(|mean| mean.is_finite()).collect();
    let overall = known.iter().sum::<f64>() / known.len().max(1) as f64;
    findings.note(format!("The covariate '{name}' was taken as a number."));
    if known.len() < units {
        findings.warn(format!(
            "The covariate '{name}' is missing for {} of {units} donors, who were given the mean \
             of the others.",
            units - known.len()
        ));
    }
    // Centred, so that a large offset such as a year does not hide the variation.
    let centred = |mean: f64| if mean.is_finite() { mean - overall } else { 0.0 };
    let is_rounding = |value: f64| value.abs() < 1e-9 * overall.abs();
    means
        .into_iter()
        .map(centred)
        .map(|value| if is_rounding(value) { 0.0 } else { value })
        .collect()
}

fn shares(
    labels: &Labelled,
    cells: &[Placed],
    units: usize,
    findings: &mut Findings,
) -> Vec<Vec<f64>> {
    let mut sizes = vec![0.0; units];
    let mut levels = FirstSeen::new();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    let mut missing = 0;
    for cell in cells {
        missing += usize::from(labels.level(cell.row).is_none());
        sizes[cell.unit as usize] += 1.0;
        // More levels than units cannot be fitted, so the rest need no column.
        let level = levels.number(labels.level(cell.row)) as usize;
        if level <= 4 * units {
            columns.resize_with(columns.len().max(level + 1), || vec![0.0; units]);
            columns[level][cell.unit as usize] += 1.0;
        }
    }
    let name = &labels.name;
    findings.note(format!("The covariate '{name}' was taken as a category."));
    if missing > 0 {
        findings.warn(format!(
            "The covariate '{name}' is missing for {missing} cells, which form a level of their own."
        ));
    }
    for column in &mut columns {
        column.iter_mut().zip(&sizes).for_each(|(count, size)| *count /= size);
    }
    columns
}
