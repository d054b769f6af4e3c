//! Columns of labels.

use std::hash::Hash;

use genesift_anndata::Labels;
use indexmap::IndexSet;

/// Each with its name.
pub type Columns = Vec<(String, Labels)>;

/// The label of each row that has one, with levels in order of appearance.
pub fn collect<T: Eq + Hash + Into<String>>(rows: impl Iterator<Item = Option<T>>) -> Labels {
    let mut levels = IndexSet::new();
    let mut code = |label| levels.insert_full(label).0 as u32;
    let codes = rows.map(|label| label.map_or(Labels::MISSING, &mut code)).collect();
    Labels { levels: levels.into_iter().map(T::into).collect(), codes }
}

pub fn at(labels: &Labels, row: usize) -> Option<&str> {
    labels.levels.get(*labels.codes.get(row)? as usize).map(String::as_str)
}

/// How many of the codes are not missing.
pub fn filled(codes: &[u32]) -> usize {
    codes.iter().filter(|&&code| code != Labels::MISSING).count()
}
