//! Matches a sheet that has a row for each cell.
//!
//! A barcode recurs in other libraries, and tools rename cells when they join them. So a cell is
//! known by its whole name, or else by its library and its barcode.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use genesift_anndata::Labels;
use genesift_core::names::is_among;
use genesift_core::text::quoted;
use itertools::Itertools;

use super::Sheet;
use super::matching::{Match, match_all};
use crate::findings::{Findings, counted};
use crate::labels::{self, filled};
use crate::names;
use crate::read::Kind;
use crate::samples::{self, Samples};

/// How a column of cells is headed where they are not named by bases.
const CELL_WORDS: &str = "cell barcode barcodes bc";

/// The column that names most of the sheet's rows or most of the cells, if any does, and each
/// cell's row. The sheet's `sample` is the likeliest column of libraries.
pub fn join(sheet: &Sheet, data: &Samples, findings: &mut Findings) -> Option<(usize, Vec<u32>)> {
    let (Sheet { columns, sample, .. }, Samples { units, index, .. }) = (sheet, data);
    let has_barcodes = units.iter().any(|unit| unit.kind == Kind::Barcodes);
    let names_cells = |(name, Labels { levels, codes }): &(String, Labels)| {
        let has_bases = levels.iter().all(|name| names::barcode(name).is_some());
        let is_headed = names::words(name).iter().any(|word| is_among(word, CELL_WORDS));
        // A few numbers, such as each sample's count of cells, would match by chance.
        let is_long = 2 * levels.len() * units.len() > index.len();
        has_barcodes && codes.len() > units.len() && (has_bases || is_headed && is_long)
    };
    let (key, rows) = columns.iter().positions(names_cells).find_map(|key| {
        let own = &columns[key].1;
        let listed =
            (0..own.codes.len()).map(|row| labels::at(own, row).unwrap_or("")).collect_vec();
        let barcode = |name: &str| names::barcode(name).unwrap_or_else(|| name.into());
        let own = (0..index.len()).map(|row| barcode(data.cell(row))).collect();
        let cells = Cells { listed: listed.iter().map(|name| barcode(name)).collect(), own, data };
        let order =
            sample.iter().copied().chain(0..columns.len()).unique().map(|at| &columns[at].1);
        let libraries = order.filter(|column| column.levels.len() < listed.len());
        let by_column = libraries.filter_map(|column| cells.by_column(column));
        let ways =
            itertools::chain!([by_name(&listed, index)], by_column, [cells.by_mark(&listed)]);
        let rows = ways.min_by_key(|rows| Reverse(filled(rows)))?;
        (2 * filled(&rows) > rows.len().min(listed.len())).then_some((key, rows))
    })?;
    let (name, Labels { codes, .. }) = &columns[key];
    findings.notes.add(format!("Cells were matched by the sheet's column {}.", quoted([name])));
    let (absent, unused) = (rows.len() - filled(&rows), codes.len() - filled(&rows));
    if absent + unused > 0 {
        findings.warnings.add(format!(
            "The sheet lacks {}, imported without its columns, and lists {unused} that the data \
             lacks or that fit several cells.",
            counted(absent, "cell")
        ));
    }
    Some((key, rows))
}

fn by_name(listed: &[&str], index: &[String]) -> Vec<u32> {
    // Tools differ in the marks within a cell's name, and in keeping Cell Ranger's `-1`.
    let folded = |name: &str| {
        let name = names::words(name).join("_");
        Some(name.strip_suffix("_1").unwrap_or(&name).to_owned())
    };
    pair(listed.iter().map(|name| folded(name)), index.iter().map(|name| folded(name)))
}

/// The row that has each cell's key. A key that two rows or two cells have tells nothing.
fn pair<Key: Eq + Hash>(
    rows: impl Iterator<Item = Option<Key>>,
    cells: impl ExactSizeIterator<Item = Option<Key>>,
) -> Vec<u32> {
    let mut pairs: HashMap<Key, (u32, Option<usize>)> = HashMap::new();
    for (key, row) in rows.zip(0..).filter_map(|(key, row)| Some((key?, row))) {
        pairs.entry(key).and_modify(|pair| pair.0 = Labels::MISSING).or_insert((row, None));
    }
    let mut found = vec![Labels::MISSING; cells.len()];
    for (cell, key) in cells.enumerate() {
        match key.and_then(|key| pairs.get_mut(&key)) {
            Some((_, Some(first))) => found[*first] = Labels::MISSING,
            Some((row, first)) => (found[cell], *first) = (*row, Some(cell)),
            None => {}
        }
    }
    found
}

/// The barcodes of the sheet's rows and of the data's cells.
struct Cells<'a> {
    listed: Vec<String>,
    own: Vec<String>,
    data: &'a Samples,
}

impl Cells<'_> {
    /// Pairs cells with rows of the library that their unit is.
    fn within(&self, libraries: &[u32], of_unit: impl Fn(u32) -> Option<u32>) -> Vec<u32> {
        let rows = libraries.iter().copied().zip(&self.listed).map(Some);
        let cells = self.data.unit_of.iter().zip(&self.own);
        pair(rows, cells.map(|(&unit, barcode)| Some((of_unit(unit)?, barcode))))
    }

    fn by_column(&self, libraries: &Labels) -> Option<Vec<u32>> {
        let matches = match_all(&self.data.units, &libraries.levels, false);
        matches.iter().find_map(Match::level)?;
        Some(self.within(&libraries.codes, |unit| Some(matches[unit as usize].level()? as u32)))
    }

    /// What stands beside a barcode marks its library, but only the barcodes tell which that is.
    fn by_mark(&self, listed: &[&str]) -> Vec<u32> {
        let (marks, units) = (samples::marks(listed.iter().copied()).codes, &self.data.unit_of);
        let marks_of = self.listed.iter().zip(&marks).into_group_map();
        let shared = units.iter().zip(&self.own).flat_map(|(unit, barcode)| {
            marks_of.get(barcode).into_iter().flatten().map(move |&mark| (unit, mark))
        });
        let (mut shared, cells, rows) =
            (shared.counts(), units.iter().counts(), marks.iter().counts());
        // Libraries share a few barcodes by chance, and those of plates share all.
        shared.retain(|(unit, mark), both| 2 * *both > cells[unit].min(rows[mark]));
        let fitting = shared.into_keys().into_group_map();
        self.within(&marks, |unit| fitting.get(&unit)?.iter().exactly_one().ok().map(|&&mark| mark))
    }
}
