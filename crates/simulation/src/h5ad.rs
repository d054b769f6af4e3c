//! Writes .h5ad files as Python's anndata does, without holding the matrix.

mod annotations;
mod chunks;
mod dense;
mod sparse;
mod transpose;

use rust_hdf5::{H5File, LibverBound, Result};

use crate::staged::Staged;
use crate::table::Row;
use crate::{Column, Error, Truth};

/// The order and form in which counts are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Compressed sparse rows: cell by cell.
    #[default]
    Csr,
    /// Compressed sparse columns: gene by gene.
    Csc,
    /// Every value, zeros included.
    Dense,
}

/// How a file stores its matrix. The default is gzipped CSR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    layout: Layout,
    gzip: bool,
}

impl Storage {
    /// The layout in gzipped chunks.
    pub fn gzip(layout: Layout) -> Self {
        Self { layout, gzip: true }
    }

    /// The layout without compression.
    pub fn uncompressed(layout: Layout) -> Self {
        Self { layout, gzip: false }
    }
}

impl Default for Storage {
    fn default() -> Self {
        Self::gzip(Layout::Csr)
    }
}

/// Everything in a file but the counts.
pub(crate) struct Contents<'a> {
    pub obs: &'a [Column],
    pub genes: &'a [String],
    pub cells: usize,
    /// Only sets the size of chunks.
    pub expected_nonzeros: u64,
    /// Marks the file as simulated.
    pub truth: Option<&'a Truth>,
}

pub(crate) fn write(
    target: &Staged,
    contents: &Contents,
    storage: Storage,
    blocks: impl Iterator<Item = Vec<Row>>,
) -> std::result::Result<(), Error> {
    let write = || -> Result<()> {
        // The oldest format is h5py's default. Timestamps would change the bytes.
        let options = H5File::options().libver(LibverBound::Earliest).track_times(false);
        let file = options.no_locking().create(&target.temporary)?;
        let root = file.root_group();
        annotations::write(&root, contents)?;
        let rows = blocks.flatten();
        match storage.layout {
            Layout::Csr => sparse::write_rows(&root, contents, storage.gzip, rows)?,
            Layout::Csc => {
                sparse::write_columns(&root, contents, storage.gzip, rows, target.folder())?;
            }
            Layout::Dense => dense::write(&root, contents, storage.gzip, rows)?,
        }
        file.close()
    };
    write().map_err(|cause| Error::write(&target.destination, cause))
}
