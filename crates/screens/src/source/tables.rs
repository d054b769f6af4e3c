//! A screen as text: a row per pair, or a matrix. A name is missing where a number would be.

use std::path::Path;

use genesift_core::missing::is_no_number;
use genesift_core::text::quoted;

use super::{Builder, Source};
use crate::columns::{self, CELL_TYPE, FDR, FOLD_CHANGE, GENE, PERTURBATION};
use crate::screen::Call;
use crate::sheet::{Progress, Sheet, number};
use crate::{Error, Result};

const CHANGED: &[&str] = &["changed"];
/// Columns of a table of tests, which is no matrix.
const STATISTICS: &[&str] = &["p_value", "pvals", "p_val", "score"];

/// `name` is that of the perturbation, if the file holds one and does not name it.
pub(super) fn read(
    path: &Path,
    name: &str,
    source: &Source,
    builder: &mut Builder,
    report: Progress,
) -> Result<()> {
    let sheet = Sheet::open(path, &[PERTURBATION, GENE, FOLD_CHANGE, CHANGED].concat(), report)?;
    let has = |names| sheet.table.column(names).map(|column| column.is_some());
    if has(FOLD_CHANGE)? || has(CHANGED)? {
        return long(&sheet, name, source, builder);
    }
    if has(PERTURBATION)? && has(GENE)? || has(FDR)? || has(STATISTICS)? {
        let problem = "has neither a column log2_fold_change nor the columns changed and up; \
                       give the effects one of those names";
        return Err(Error::content(path, problem));
    }
    matrix(&sheet, source, builder)
}

fn long(sheet: &Sheet, file_name: &str, source: &Source, builder: &mut Builder) -> Result<()> {
    let table = &sheet.table;
    // pertpy leaves `contrast` empty where there is only one.
    let is_filled = |&at: &usize| table.rows().iter().any(|row| !is_no_number(row.get(at)));
    let perturbation = table.column(PERTURBATION)?.filter(is_filled);
    builder.file_names.extend(perturbation.is_none().then(|| file_name.into()));
    let (changed, up) = (table.column(CHANGED)?, table.column(&["up"])?);
    let effect = table.column(FOLD_CHANGE)?;
    let fdr = table.column(FDR)?.filter(|at| changed.is_none() && is_filled(at));
    if changed.is_none() {
        builder.note(source.rule(fdr.is_some()));
    }
    let gene = Some(columns::or_index(table, GENE)?);
    let texts = [perturbation, table.column(CELL_TYPE)?, gene, changed, up];
    sheet.for_each(texts, &[effect, fdr], |line, texts, values| {
        let [name, cell_type, gene, is_changed, is_up] = texts;
        let name = if perturbation.is_some() { name } else { file_name };
        let Some(pair) = builder.pair(name, cell_type, gene)? else { return Ok(()) };
        let flag = |at, cell| flag(cell).ok_or_else(|| sheet.bad_cell(line, at, cell, "0 or 1"));
        let (value, call) = if changed.is_some() {
            let (sign, call) = labelled(flag(changed, is_changed)?, flag(up, is_up)?, values[0]);
            (if effect.is_some() { values[0] } else { sign }, call)
        } else if values[1] < 0.0 || values[1] > 1.0 {
            return Err(sheet.bad_cell(line, fdr, &values[1].to_string(), "from 0 to 1"));
        } else {
            (values[0], source.call(values[0], fdr.map(|_| values[1])))
        };
        builder.set(pair, value, call, (sheet.path, Some(line))).map_err(|error| {
            let problem = format!(
                "repeats {} on line {line} and names no perturbation; call the column of \
                 perturbations pert, or keep one row per gene",
                quoted([gene])
            );
            if perturbation.is_some() { error } else { Error::content(sheet.path, problem) }
        })
    })
}

/// The sign and the call of a pair that the screen has called itself.
fn labelled(changed: Option<bool>, up: Option<bool>, effect: f32) -> (f32, Call) {
    match (changed, up.or((effect.abs() > 0.0).then_some(effect > 0.0))) {
        (None, _) => (f32::NAN, Call::Unknown),
        (Some(false), _) => (0.0, Call::Unchanged),
        (Some(true), Some(true)) => (1.0, Call::Up),
        (Some(true), Some(false)) => (-1.0, Call::Down),
        (Some(true), None) => (f32::NAN, Call::Changed),
    }
}

/// `Some(None)` for a missing value, and `None` for anything that is no truth value.
fn flag(cell: &str) -> Option<Option<bool>> {
    let is = |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if is(["0", "false", "no"]) || is(["1", "true", "yes"]) {
        return Some(Some(is(["1", "true", "yes"])));
    }
    let value = number(cell).filter(|&value| value.is_nan() || value == 0.0 || value == 1.0)?;
    Some((!value.is_nan()).then_some(value == 1.0))
}

/// Genes are rows, unless the first column says that it holds perturbations.
fn matrix(sheet: &Sheet, source: &Source, builder: &mut Builder) -> Result<()> {
    let table = &sheet.table;
    let perturbations = table.column(PERTURBATION)?;
    let by_gene = perturbations.is_none();
    let names = perturbations.or(table.column(GENE)?).unwrap_or(0);
    let mut labels = vec![names];
    for name in GENE {
        labels.extend(table.column(&[name])?);
    }
    let (mut numbers, mut across) = (Vec::new(), Vec::new());
    for (at, name) in table.header().iter().enumerate().filter(|(at, _)| !labels.contains(at)) {
        if !name.is_empty() {
            numbers.push(Some(at));
            across.push(if by_gene { builder.row(name, "")? } else { builder.column(name)? });
        } else if at > 0 && table.rows().iter().any(|row| !row.get(at).is_empty()) {
            let problem = format!("has no name for its column {}; name or remove it", at + 1);
            return Err(Error::content(sheet.path, problem));
        }
    }
    if by_gene {
        // Both sides are named after genes, so only the user can tell.
        let note = "The matrix's columns were read as perturbations; if its rows are, call its \
                    first column pert.";
        builder.note(note);
    }
    builder.note(source.rule(false));
    sheet.for_each([Some(names)], &numbers, |line, [name], values| {
        if is_no_number(name) {
            builder.nameless += 1;
            return Ok(());
        }
        let down = if by_gene { builder.column(name)? } else { builder.row(name, "")? };
        across.iter().zip(values).try_for_each(|(&across, &value)| {
            let pair = if by_gene { [across, down] } else { [down, across] };
            builder.set(pair, value, source.call(value, None), (sheet.path, Some(line)))
        })
    })
}
