//! X as compressed sparse rows or columns.

use std::path::Path;

use rust_hdf5::{H5Group, Result};

use super::chunks::GrowingArray;
use super::transpose::Transposed;
use super::{Contents, annotations};
use crate::table::Row;

/// Entries that are transposed in memory at a time.
const RUN_ENTRIES: usize = 8 << 20;

pub(super) fn write_rows(
    root: &H5Group,
    contents: &Contents,
    gzip: bool,
    rows: impl Iterator<Item = Row>,
) -> Result<()> {
    write(root, "csr_matrix", contents, gzip, rows.map(Ok))
}

/// Needs eight bytes of scratch space per nonzero in `folder`.
pub(super) fn write_columns(
    root: &H5Group,
    contents: &Contents,
    gzip: bool,
    rows: impl Iterator<Item = Row>,
    folder: &Path,
) -> Result<()> {
    let genes = contents.genes.len();
    let mut transposed = Transposed::new(tempfile::tempfile_in(folder)?, rows, genes, RUN_ENTRIES)?;
    write(root, "csc_matrix", contents, gzip, (0..genes).map(|gene| transposed.column(gene)))
}

fn write(
    root: &H5Group,
    encoding: &str,
    contents: &Contents,
    gzip: bool,
    lines: impl Iterator<Item = std::io::Result<Row>>,
) -> Result<()> {
    let group = root.create_group("X")?;
    annotations::tag_group(&group, encoding, "0.1.0")?;
    group.set_attr_array_numeric("shape", &[contents.cells as i64, contents.genes.len() as i64])?;
    let expected = contents.expected_nonzeros;
    let mut data = GrowingArray::new::<f32>(&group, "data", expected, gzip)?;
    let mut indices = GrowingArray::new::<i32>(&group, "indices", expected, gzip)?;
    let mut indptr = vec![0];
    let mut end = 0;
    for line in lines {
        let line = line?;
        indices.extend(line.iter().map(|(index, _)| index.to_le_bytes()))?;
        data.extend(line.iter().map(|(_, count)| count.to_le_bytes()))?;
        end += line.len() as i64;
        indptr.push(end);
    }
    data.finish()?;
    indices.finish()?;
    match indptr.iter().map(|&offset| i32::try_from(offset).ok()).collect::<Option<Vec<_>>>() {
        Some(narrow) => annotations::array(&group, "indptr", &narrow)?,
        None => annotations::array(&group, "indptr", &indptr)?,
    };
    Ok(())
}
