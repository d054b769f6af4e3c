//! Gene names from a file's var table.

use genesift_anndata::{ColumnKind, Frame};
use genesift_text::quoted;

use super::{NameColumn, Resolution, resolve};
use crate::wording::suggestion;
use crate::{Error, Result};

/// As [`resolve`], for the index and the text columns of `var`.
pub fn resolve_var(var: &Frame, symbol_key: Option<&str>) -> Result<Resolution> {
    Ok(resolve(&name_columns(var, symbol_key)?, symbol_key)?)
}

/// The index and every text column, any of which may hold the names.
fn name_columns(var: &Frame, key: Option<&str>) -> Result<Vec<NameColumn>> {
    let mut columns = vec![NameColumn { name: "index".into(), values: var.index()? }];
    if let Some(key) = key.filter(|key| *key != "index" && !var.names().iter().any(|n| n == key)) {
        return Err(Error::Design(format!(
            "gene_symbol_key {} is not a var column{}; leave it out, or choose from {}.",
            quoted([key]),
            suggestion(key, var.names()),
            quoted(var.names().iter().map(String::as_str).chain(["index"]))
        )));
    }
    for name in var.names() {
        let column = match var.column(name) {
            Err(error) if Some(name.as_str()) == key => return Err(error.into()),
            Ok(column) if matches!(column.kind(), ColumnKind::Categorical | ColumnKind::Text) => {
                column
            }
            _ => continue,
        };
        let labels = column.labels();
        let text = |&code: &u32| labels.levels.get(code as usize).cloned().unwrap_or_default();
        columns.push(NameColumn {
            name: name.clone(),
            values: labels.codes.iter().map(text).collect(),
        });
    }
    Ok(columns)
}
