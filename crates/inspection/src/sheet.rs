//! Sample sheets: plain tables, SRA run tables, and GEO's tables and series matrices.

use std::collections::HashMap;
use std::path::Path;

use genesift_anndata::{Column, Frame};
use genesift_text::quoted;
use genesift_text::{Table, read_text};

use crate::wording::{has_word, is_one_of};
use crate::{Error, Result};

/// What starts the lines of a GEO series matrix that describe its samples.
const SERIES_PREFIX: &str = "!Sample_";
/// Names that mark the header among title rows.
const USUAL_NAMES: [&str; 8] =
    ["sample", "sample id", "sample name", "donor", "run", "condition", "disease", "tissue"];

type Columns = Vec<(String, Vec<String>)>;

pub fn is_named_like_one(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let ending = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
    // Workbooks too, so that the text reader says how to save them.
    is_one_of(ending, "csv tsv txt tab sdrf xls xlsx ods")
}

pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Frame> {
    let text = read_text(path)?;
    let columns = match text.lines().any(|line| line.starts_with(SERIES_PREFIX)) {
        true => series_matrix(&text),
        false => plain_table(&text, path)?,
    };
    let rows = columns.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    if rows == 0 {
        return Err(Error::Sheet(format!(
            "{} has no rows below its header; a sample sheet has one row for each sample.",
            path.display()
        )));
    }
    let mut named: Vec<(String, Column)> = Vec::new();
    for (position, (name, mut cells)) in
        split_characteristics(columns, rows).into_iter().enumerate()
    {
        cells.resize(rows, String::new());
        let is_empty: Vec<bool> = cells.iter().map(String::is_empty).collect();
        if name.is_empty() && !is_empty.contains(&false) {
            continue;
        }
        let is_taken = name.is_empty() || named.iter().any(|(earlier, _)| *earlier == name);
        let name =
            if is_taken { format!("{name} (column {})", position + 1).trim().into() } else { name };
        warnings.extend(near_duplicates(&name, &cells));
        named.push((name, Column::text(cells).with_missing(&is_empty)));
    }
    Ok(Frame::numbered(rows, named)?)
}

fn plain_table(text: &str, path: &Path) -> Result<Columns> {
    let table = Table::parse(text, path, &USUAL_NAMES)?;
    let cells =
        |column| table.rows().iter().map(|row| row.get(column).replace('\u{A0}', " ")).collect();
    Ok(table.header().iter().enumerate().map(|(at, name)| (name.clone(), cells(at))).collect())
}

/// A series matrix has a line for each column, and a column for each sample.
fn series_matrix(text: &str) -> Columns {
    let lines = text.lines().filter_map(|line| line.strip_prefix(SERIES_PREFIX));
    let column = |line: &str| {
        let mut cells =
            line.trim_end().split('\t').map(|cell| cell.trim_matches('"').trim().to_owned());
        (cells.next().unwrap_or_default(), cells.collect())
    };
    lines.map(column).collect()
}

/// GEO packs traits as `name: value` into columns that may hold another trait in each row.
fn split_characteristics(columns: Columns, rows: usize) -> Columns {
    let is_packed = |(name, cells): &(String, Vec<String>)| {
        has_word(name, "characteristics")
            && cells.iter().all(|cell| cell.is_empty() || cell.contains(": "))
    };
    let (packed, mut columns): (Columns, Columns) = columns.into_iter().partition(is_packed);
    let mut traits: Columns = Vec::new();
    for (row, cell) in packed.iter().flat_map(|(_, cells)| cells.iter().enumerate()) {
        let Some((name, value)) = cell.split_once(": ") else { continue };
        let at = traits.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            traits.push((name.into(), vec![String::new(); rows]));
            traits.len() - 1
        });
        traits[at].1[row] = value.trim().into();
    }
    // GEOquery adds its own unpacked copies.
    columns.retain(|(name, _)| !traits.iter().any(|(own, _)| *name == format!("{own}:ch1")));
    columns.extend(traits);
    columns
}

fn near_duplicates(name: &str, cells: &[String]) -> Option<String> {
    let mut spellings: HashMap<String, &String> = HashMap::new();
    cells.iter().find_map(|cell| {
        let folded = cell.trim_end_matches('.').to_lowercase().split_whitespace().collect();
        let first = *spellings.entry(folded).or_insert(cell);
        // Letter case and outer spaces alone make no second label.
        (first.trim().to_lowercase() != cell.trim().to_lowercase()).then(|| {
            let (name, labels) = (quoted([name]), quoted([first, cell]));
            format!("{name} has labels that are nearly the same ({labels}); they count as two.")
        })
    })
}
