//! An open AnnData: its two tables and the names of its matrices.

mod obsm;
mod outline;

use std::fmt;
use std::path::Path;

pub(crate) use obsm::Entry;

use crate::storage::{self, Store};
use crate::{Error, Frame, Matrix, MatrixPart, Result, limits};

/// Annotated single-cell data, in a file or in memory.
pub struct AnnData {
    obs: Frame,
    var: Frame,
    matrices: Vec<MatrixPart>,
    pub(crate) obsm: Vec<(String, Entry)>,
    log_base: Option<f64>,
    organism: Option<String>,
}

impl AnnData {
    /// Opens an `.h5ad` file, a `.zarr` folder or a zipped one, told apart by content.
    ///
    /// Nothing is written or locked, and links to other files are not followed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_store(path.as_ref(), &storage::open(path.as_ref())?)
    }

    /// Opens an `.h5ad` file with the system's libhdf5, which reads on one thread at a time.
    #[cfg(feature = "libhdf5")]
    pub fn open_with_libhdf5(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_store(path.as_ref(), &storage::libhdf5::open(path.as_ref())?)
    }

    fn from_store(path: &Path, store: &Store) -> Result<Self> {
        outline::refuse_other_formats(path, store)?;
        let (obs, var) = (Frame::open(store, "obs")?, Frame::open(store, "var")?);
        let tables = Self::from_parts(obs, var, Vec::new(), outline::log_base(store))?;
        Ok(Self {
            matrices: outline::matrices(store),
            obsm: Entry::list(store),
            organism: outline::organism(store),
            ..tables
        })
    }

    /// Wraps data in memory. `log_base` is what `uns["log1p"]` records: `None` without that entry,
    /// and e if it names no base. A matrix named `obsm/<key>` is that entry, and names its own columns.
    pub fn from_parts(
        mut obs: Frame,
        mut var: Frame,
        mut matrices: Vec<MatrixPart>,
        log_base: Option<f64>,
    ) -> Result<Self> {
        limits::at_most("obs", obs.rows(), limits::CELLS, "cells")?;
        limits::at_most("var", var.rows(), limits::GENES, "genes")?;
        (obs.name, var.name) = ("obs".into(), "var".into());
        // The order of a file, so that both give the same answers.
        matrices.sort_by_key(|part| (part.name != "X", part.name != "raw", part.name.clone()));
        let log_base = log_base.filter(|base| base.is_finite() && *base > 1.0);
        let entries = matrices.extract_if(.., |part| part.name.starts_with("obsm/"));
        let obsm =
            entries.map(|part| (part.name["obsm/".len()..].into(), Entry::Lent(part))).collect();
        Ok(Self { obs, var, matrices, obsm, log_base, organism: None })
    }

    /// The table of cells.
    pub fn obs(&self) -> &Frame {
        &self.obs
    }

    /// The table of genes of `X` and the layers.
    pub fn var(&self) -> &Frame {
        &self.var
    }

    /// Those present of `X` and `raw`, then the layers by name. A layer that is itself called `X`
    /// or `raw` is listed as `layers/X` or `layers/raw` if that name is taken.
    pub fn matrix_names(&self) -> Vec<String> {
        self.matrices.iter().map(|part| part.name.clone()).collect()
    }

    /// Opens one matrix and checks its outline.
    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let find = |name: &str| self.matrices.iter().find(|part| part.name == name);
        match find(name).or_else(|| find(name.strip_prefix("layers/")?)) {
            Some(part) => part.open(self.obs.rows(), &self.var, self.log_base),
            None => Err(Error::UnknownMatrix { name: name.into(), choices: self.matrix_names() }),
        }
    }

    /// The organism that `uns` names, as CELLxGENE's files do: by name or by NCBI taxon.
    pub fn organism(&self) -> Option<&str> {
        self.organism.as_deref()
    }
}

impl fmt::Debug for AnnData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnnData({:?}, {:?}, {:?})", self.obs, self.var, self.matrix_names())
    }
}
