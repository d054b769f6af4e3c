//! An obs column as labels, and finding a user's label in it.

use genesift_anndata::{Column, ColumnKind, Frame, Labels};
use genesift_text::quoted;

use super::{DesignError, Placed, Result};
use crate::findings::Findings;

/// How CELLxGENE joins several labels of one cell.
const JOINER: &str = " || ";

pub(super) struct Labelled {
    pub name: String,
    pub kind: ColumnKind,
    pub levels: Vec<String>,
    codes: Vec<u32>,
}

/// The column that the params key `key` names.
pub(super) fn named(obs: &Frame, key: &str, name: &str) -> Result<Column> {
    if obs.names().iter().any(|column| column == name) {
        return Ok(obs.column(name)?);
    }
    let holds_label = |column: &str, name: &str| {
        obs.column(column)
            .ok()
            .and_then(|values| Labelled::unless_measured(column, &values))
            .is_some_and(|labels| labels.levels.iter().any(|l| l == name))
    };
    let (key, name) = (key.to_owned(), name.to_owned());
    Err(match obs.names().iter().find(|column| holds_label(column, &name)) {
        Some(column) => DesignError::LabelForColumn { key, name, column: column.clone() },
        None => DesignError::UnknownColumn { key, name, choices: obs.names().to_vec() },
    })
}

impl Labelled {
    pub fn new(name: &str, column: &Column) -> Self {
        let Labels { levels, codes } = column.labels();
        Self { name: name.into(), kind: column.kind(), levels, codes }
    }

    pub fn required(obs: &Frame, key: &str, name: &str) -> Result<Self> {
        Ok(Self::new(name, &named(obs, key, name)?))
    }

    /// A column that inference may consider for `role`: readable, and not a measurement.
    pub fn inferable(obs: &Frame, name: &str, role: &str, findings: &mut Findings) -> Option<Self> {
        let passed_over = |error| {
            let name = quoted([name]);
            findings.warn(format!(
                "{name} cannot be read, so it was not considered for the {role}: {error}"
            ))
        };
        Self::unless_measured(name, &obs.column(name).map_err(passed_over).ok()?)
    }

    fn unless_measured(name: &str, column: &Column) -> Option<Self> {
        let is_fractional = |number: &f64| number.is_finite() && number.fract() != 0.0;
        let is_measurement =
            column.kind() == ColumnKind::Float && column.numbers()?.iter().any(is_fractional);
        (!is_measurement).then(|| Self::new(name, column))
    }

    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    pub fn level(&self, row: usize) -> Option<usize> {
        Some(self.codes[row]).filter(|&code| code != Labels::MISSING).map(|code| code as usize)
    }

    /// Cells per level: controls, then cases.
    pub fn cells_per_arm(&self, cells: &[Placed]) -> Vec<[usize; 2]> {
        let mut counts = vec![[0; 2]; self.levels.len()];
        for cell in cells {
            if let Some(level) = self.level(cell.row) {
                counts[level][usize::from(cell.is_case)] += 1;
            }
        }
        counts
    }

    /// Whether both columns divide `cells` in the same way.
    pub fn same_groups(&self, other: &Self, cells: &[Placed]) -> bool {
        self.nests_in(other, cells) && other.nests_in(self, cells)
    }

    /// Whether each of this column's levels lies within one of `other`'s.
    pub fn nests_in(&self, other: &Self, cells: &[Placed]) -> bool {
        let mut parents = vec![None; self.levels.len()];
        cells.iter().all(|cell| {
            let parent = other.level(cell.row);
            self.level(cell.row).is_none_or(|level| *parents[level].get_or_insert(parent) == parent)
        })
    }

    /// For each level, whether one of `labels` names it or, with `in_joined`, one of its parts.
    pub fn select(&self, key: &str, labels: &[String], in_joined: bool) -> Result<Vec<bool>> {
        let mut selected = vec![false; self.levels.len()];
        for label in labels {
            let is_spelled = self.levels.contains(label);
            let mut found = false;
            for (level, selected) in self.levels.iter().zip(&mut selected) {
                if level == label
                    || (!is_spelled && same_value(level, label))
                    || (in_joined && level.split(JOINER).any(|part| part == label))
                {
                    (*selected, found) = (true, true);
                }
            }
            if !found {
                return Err(DesignError::UnknownLabel {
                    key: key.into(),
                    label: label.clone(),
                    column: self.name.clone(),
                    choices: self.levels.clone(),
                });
            }
        }
        Ok(selected)
    }
}

/// Whether two spellings are one number or one truth value, as `1`, `1.0` and `True` are.
fn same_value(first: &str, second: &str) -> bool {
    let value = |text: &str| match text.to_ascii_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse::<f64>().ok(),
    };
    value(first).is_some() && value(first) == value(second)
}
