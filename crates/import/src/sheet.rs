//! The sample sheet, and which of its rows describes each row of obs.

mod cells;
mod matching;

use std::path::{Path, PathBuf};

use genesift_anndata::Labels;
use genesift_core::text::quoted;
use indexmap::IndexSet;
use itertools::Itertools;
use matching::{Match, match_all};

use crate::findings::{Findings, any_of, counted};
use crate::labels::Columns;
use crate::pipelines::AGGREGATION_INPUTS;
use crate::read::Kind;
use crate::samples::{Samples, Unit};
use crate::{Error, Result, labels, names};

pub struct Sheet {
    pub path: PathBuf,
    pub columns: Columns,
    /// The column called `sample`, in any letter case.
    pub sample: Option<usize>,
}

/// How a sheet fits the data.
pub struct Join {
    pub sheet: Sheet,
    /// The column that was matched.
    pub key: usize,
    /// For each row of obs, its row of the sheet, or [`Labels::MISSING`].
    pub rows: Vec<u32>,
    /// Whether the sheet's rows are cells.
    pub lists_cells: bool,
    /// What the key calls the samples that the data lacks.
    pub unused: Vec<String>,
}

/// A column, and which of its labels each unit fits.
type Key = (usize, Vec<Match>);

impl Sheet {
    pub fn read(path: &Path, findings: &mut Findings) -> Result<Self> {
        let (table, warnings) = genesift_inspection::read_samples(path)?;
        warnings.into_iter().for_each(|warning| findings.warnings.add(warning));
        let column = |name: &String| Ok((name.clone(), table.column(name)?.labels()));
        let columns = table.names().iter().map(column).collect::<Result<_>>()?;
        let named = table.names().iter().positions(|name| names::words(name) == ["sample"]);
        let sample = named.min_by_key(|&at| table.names()[at] != "sample");
        Ok(Self { path: path.into(), columns, sample })
    }

    /// Whether its rows are the libraries of `cellranger aggr`, in their order.
    pub fn is_aggregation(&self) -> bool {
        self.columns.iter().any(|(name, _)| AGGREGATION_INPUTS.contains(&name.as_str()))
    }

    pub fn join(mut self, samples: &Samples, findings: &mut Findings) -> Result<Join> {
        if let Some((key, rows)) = cells::join(&self, samples, findings) {
            return Ok(Join { sheet: self, key, rows, lists_cells: true, unused: Vec::new() });
        }
        let found = self.best_key(&samples.units)?;
        let (unused, (key, matches)) = (self.review(&found, &samples.units, findings)?, found);
        let first_rows = self.merge_repeats(key, findings);
        let levels = samples.unit_of.iter().map(|&unit| matches[unit as usize].level());
        let rows = levels.map(|level| level.map_or(Labels::MISSING, |at| first_rows[at])).collect();
        Ok(Join { sheet: self, key, rows, lists_cells: false, unused })
    }

    /// `sample` if it matches anything, or else the column of names that matches most.
    fn best_key(&self, units: &[Unit]) -> Result<Key> {
        let matched = |key: usize| {
            let matches = match_all(units, &self.columns[key].1.levels, Some(key) != self.sample);
            matches.iter().any(|one| *one != Match::None).then_some((key, matches))
        };
        let score = |(_, matches): &Key| {
            let whole = matches.iter().filter(|one| matches!(one, Match::Whole(_))).count();
            (matches.iter().filter_map(Match::level).unique().count(), whole)
        };
        let others = || self.columns.iter().positions(names_samples);
        let best_other = || others().rev().filter_map(matched).max_by_key(score);
        self.sample.and_then(matched).or_else(best_other).ok_or_else(|| {
            let listed = self.columns.get(self.sample.or(others().next()).unwrap_or(0));
            let listed = quoted(listed.iter().flat_map(|(_, labels)| &labels.levels));
            let samples = quoted(units.iter().map(|unit| &unit.sample).dedup());
            Error::NoMatch { path: self.path.clone(), samples, listed }
        })
    }

    /// Names the matches that the user should check. Returns the labels that no unit has.
    fn review(&self, key: &Key, units: &[Unit], findings: &mut Findings) -> Result<Vec<String>> {
        let ((name, Labels { levels: labels, .. }), matches) = (&self.columns[key.0], &key.1);
        if Some(key.0) != self.sample {
            let name = quoted([name]);
            findings.notes.add(format!("Samples were matched by the sheet's column {name}."));
        }
        let (mut absent, mut loose, mut unused, mut joined) = (vec![], vec![], vec![], vec![]);
        let mut takers = vec![Vec::new(); labels.len()];
        for (unit, found) in units.iter().zip(matches) {
            let is_cell = unit.kind == Kind::Cells;
            let own = unit.own_names.first().filter(|_| is_cell).unwrap_or(&unit.sample);
            found.level().into_iter().for_each(|level| takers[level].push(&unit.sample));
            match found {
                Match::Whole(_) => {}
                Match::Loose(level) => loose.push(format!("{own} as {}", labels[*level])),
                Match::None => absent.push(own.clone()),
                Match::Several(levels) => {
                    let (path, rows) =
                        (self.path.clone(), quoted(levels.iter().map(|&at| &labels[at])));
                    return Err(Error::AmbiguousSample { path, sample: quoted([own]), rows });
                }
            }
        }
        for (label, takers) in labels.iter().zip(takers) {
            if takers.is_empty() {
                unused.push(label.clone());
            } else if !takers.iter().all_equal() {
                joined.push(format!("{label}: {}", takers.iter().dedup().join(" + ")));
            }
        }
        for (names, text) in [
            (&absent, "In the data but not in the sheet, and so imported without its columns"),
            (&unused, "In the sheet but not in the data"),
            (&loose, "Matched by part of a name, which you should check"),
            (&joined, "Made of several files or columns that fit one row of the sheet"),
        ] {
            if let Some(listed) = any_of(names) {
                let count = counted(names.len(), "sample");
                findings.warnings.add(format!("{text}: {count} ({listed})."));
            }
        }
        Ok(unused)
    }

    /// A run table has a row for each run. What its rows of one sample differ in is left empty.
    /// Returns the first row of each level of the key.
    fn merge_repeats(&mut self, key: usize, findings: &mut Findings) -> Vec<u32> {
        let keys = self.columns[key].1.clone();
        let mut first_rows = vec![Labels::MISSING; keys.levels.len()];
        let (mut samples, mut columns) = (IndexSet::new(), IndexSet::new());
        for (row, &level) in keys.codes.iter().enumerate() {
            let Some(first) = first_rows.get_mut(level as usize) else { continue };
            *first = (*first).min(row as u32);
            for (name, Labels { codes, .. }) in &mut self.columns {
                if codes[row] != codes[*first as usize] {
                    codes[*first as usize] = Labels::MISSING;
                    samples.insert(&keys.levels[level as usize]);
                    columns.insert(name.clone());
                }
            }
        }
        if let (Some(samples), Some(columns)) = (any_of(samples), any_of(columns)) {
            findings.warnings.add(format!(
                "The sheet has several rows for {samples}; where they differ ({columns}), obs was \
                 left empty."
            ));
        }
        first_rows
    }
}

/// Whether a column may name samples. Ages and replicate numbers would match by chance.
fn names_samples((name, Labels { levels, codes }): &(String, Labels)) -> bool {
    let filled = labels::filled(codes);
    let has_letters = levels.iter().any(|label| label.contains(char::is_alphabetic));
    let are_names = has_letters && filled == levels.len() && 2 * filled > codes.len();
    let are_accessions = levels.iter().all(|label| label.starts_with("GSM"));
    let is_named = names::is_named(name, "sampleid samplename libraryid");
    filled > 0 && (is_named || are_accessions || are_names)
}
