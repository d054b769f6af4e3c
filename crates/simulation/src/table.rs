//! Cells × genes counts with their labels, in memory.

use std::path::Path;

use genesift_anndata::write::{Annotations, Storage, Writer};
use genesift_anndata::{self as anndata, AnnData, Frame, Labels, MatrixData, MatrixPart};
use genesift_core::files::Batch;

use crate::Error;

/// One cell's genes and their counts.
pub type Row = Vec<(u32, f32)>;

/// A column of obs, with one value per cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Column {
    pub name: String,
    pub values: Values,
}

/// Text as a categorical, with its levels in order of first appearance; or numbers, with NaN for a
/// missing one.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "described above")]
pub enum Values {
    Labels { levels: Vec<String>, codes: Vec<u32> },
    Numbers(Vec<f64>),
}

impl Column {
    /// A column with one label per cell.
    pub fn text(name: &str, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let texts = anndata::Column::text(labels.into_iter().map(Into::into).collect());
        let Labels { levels, codes } = texts.labels();
        Self { name: name.into(), values: Values::Labels { levels, codes } }
    }

    fn to_anndata(&self) -> anndata::Result<(String, anndata::Column)> {
        let column = match self.values.clone() {
            Values::Labels { levels, codes } => anndata::Column::categorical(levels, codes)?,
            Values::Numbers(numbers) => anndata::Column::floats(numbers),
        };
        Ok((self.name.clone(), column))
    }
}

/// Labels, gene names and the nonzero counts of each cell.
///
/// ```
/// use genesift_simulation::{Column, Storage, Table};
///
/// let obs = vec![Column::text("sample", ["first", "second"])];
/// let mut table = Table::new(obs, vec!["one".into(), "two".into()]);
/// table.push_row([(0, 5.0), (1, 2.0)]);
/// table.push_row([(1, 7.0)]);
/// # let folder = tempfile::tempdir()?;
/// table.write(&folder.path().join("sums.h5ad"), Storage::default())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    /// The cells' annotations.
    pub obs: Vec<Column>,
    /// The genes' names.
    pub genes: Vec<String>,
    rows: Vec<Row>,
}

impl Table {
    /// A table whose rows are still to be added with [`Table::push_row`].
    pub fn new(obs: Vec<Column>, genes: Vec<String>) -> Self {
        Self { obs, genes, rows: Vec::new() }
    }

    /// Adds a cell from its (gene position, count) pairs. Zeros are not stored.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, f32)>) {
        let mut row: Row = entries.into_iter().filter(|&(_, count)| count != 0.0).collect();
        row.shrink_to_fit();
        self.rows.push(row);
    }

    /// The number of rows.
    pub fn cells(&self) -> usize {
        self.rows.len()
    }

    /// A cell's (gene position, count) pairs.
    pub fn row(&self, cell: usize) -> impl Iterator<Item = (u32, f32)> {
        self.rows[cell].iter().copied()
    }

    /// Every cell's label in the text column `name`, if there is one.
    pub fn labels(&self, name: &str) -> Option<Vec<&str>> {
        match &self.obs.iter().find(|column| column.name == name)?.values {
            Values::Labels { levels, codes } => {
                codes.iter().map(|&code| levels.get(code as usize).map(String::as_str)).collect()
            }
            Values::Numbers(_) => None,
        }
    }

    /// A copy that reads as the table's file would, without touching the disk.
    pub fn to_anndata(&self) -> Result<AnnData, Error> {
        let Annotations { obs, var, .. } = self.annotations(self.cells())?;
        let mut indptr = vec![0];
        self.rows.iter().for_each(|row| indptr.push(indptr[indptr.len() - 1] + row.len()));
        let (indices, data): (Vec<u32>, Vec<f32>) = self.rows.iter().flatten().copied().unzip();
        let counts = MatrixPart::new("X", MatrixData::csr(indptr, indices, data));
        AnnData::from_parts(obs, var, vec![counts], None).map_err(Error::table)
    }

    /// Writes the table as an .h5ad file, which appears whole or not at all.
    pub fn write(&self, path: &Path, storage: Storage) -> Result<(), Error> {
        let (annotations, mut batch) = (self.annotations(self.cells())?, Batch::default());
        let nonzeros = self.rows.iter().map(Vec::len).sum();
        write_rows(&mut batch, path, storage, annotations, nonzeros, self.rows.iter().cloned())?;
        Ok(batch.commit()?)
    }

    /// obs and var for so many `cells`, once they are known to fit each other and the rows.
    pub(crate) fn annotations(&self, cells: usize) -> Result<Annotations, Error> {
        let genes = self.genes.len();
        if cells == 0 || genes == 0 {
            return Err(Error::Table("it needs at least one row and one gene".into()));
        } else if let Some((at, _)) = self.rows.iter().flatten().find(|e| e.0 as usize >= genes) {
            let problem = format!("it has {genes} genes but an entry at position {at}");
            return Err(Error::Table(problem));
        }
        let convert = || {
            let columns = self.obs.iter().map(Column::to_anndata).collect::<Result<_, _>>()?;
            let names = (0..cells).map(|cell| format!("cell_{cell}")).collect();
            let var = Frame::from_columns(self.genes.clone(), Vec::new())?;
            Ok(Annotations::new(Frame::from_columns(names, columns)?, var))
        };
        convert().map_err(Error::table)
    }
}

/// Streams an .h5ad file into `batch`, and returns the number of nonzero counts.
pub fn write_rows(
    batch: &mut Batch,
    path: &Path,
    storage: Storage,
    annotations: Annotations,
    expected_nonzeros: usize,
    mut rows: impl Iterator<Item = Row>,
) -> Result<u64, genesift_core::Error> {
    let (temporary, failed) = (batch.reserve(path)?, genesift_core::Error::writing(path));
    let writer = Writer::create(&temporary, &annotations, storage, expected_nonzeros as u64);
    drop(annotations);
    let mut writer = writer.map_err(&failed)?;
    let written = rows.try_fold(0, |sum, row| writer.push(&row).map(|()| sum + row.len() as u64));
    written.and_then(|nonzeros| writer.finish().map(|()| nonzeros)).map_err(failed)
}
