//! An open AnnData: its two tables and the names of its matrices.

mod outline;

use std::{fmt, path::Path, sync::Arc};

use crate::{
    Counts, Error, Frame, Matrix, MatrixPart, Result, counts, limits,
    storage::{self, Store},
};

/// Annotated single-cell data, in a file or in memory.
pub struct AnnData {
    obs: Frame,
    var: Frame,
    matrices: Vec<(String, Source)>,
    log_base: Option<f64>,
    organism: Option<String>,
}

enum Source {
    Stored { store: Arc<dyn Store>, path: String, own_var: Option<&'static str> },
    Memory(MatrixPart),
}

impl AnnData {
    /// Opens an `.h5ad` file, a `.zarr` folder or a zipped one, told apart by content.
    ///
    /// Nothing is written or locked, and links to other files are not followed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_store(path.as_ref(), storage::open(path.as_ref())?)
    }

    /// Opens an `.h5ad` file with the system's libhdf5, which reads on one thread at a time.
    #[cfg(feature = "libhdf5")]
    pub fn open_with_libhdf5(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        std::fs::File::open(path).map_err(|source| Error::Io { path: path.into(), source })?;
        Self::from_store(path, Arc::new(storage::libhdf5::LibHdf5::open(path)?))
    }

    fn from_store(path: &Path, store: Arc<dyn Store>) -> Result<Self> {
        outline::refuse_other_formats(path, &*store)?;
        let (obs, var) = (Frame::open(&store, "obs")?, Frame::open(&store, "var")?);
        let matrices = outline::matrices(&store)?;
        let data = Self::new(obs, var, matrices, outline::log_base(&*store))?;
        Ok(Self { organism: outline::organism(&*store), ..data })
    }

    /// Wraps data in memory. `log_base` is what `uns["log1p"]` records: `None` without that entry,
    /// and e if it names no base.
    pub fn from_parts(
        obs: Frame,
        var: Frame,
        mut matrices: Vec<MatrixPart>,
        log_base: Option<f64>,
    ) -> Result<Self> {
        // The order of a file, so that both give the same answers.
        matrices.sort_by_key(|part| (part.name != "X", part.name != "raw", part.name.clone()));
        let matrices = matrices.into_iter().map(|part| (part.name.clone(), Source::Memory(part)));
        Self::new(obs.named("obs"), var.named("var"), matrices.collect(), log_base)
    }

    fn new(
        obs: Frame,
        var: Frame,
        matrices: Vec<(String, Source)>,
        log_base: Option<f64>,
    ) -> Result<Self> {
        limits::at_most("obs", obs.rows(), limits::CELLS, "cells")?;
        limits::at_most("var", var.rows(), limits::GENES, "genes")?;
        let log_base = log_base.filter(|base| base.is_finite() && *base > 1.0);
        Ok(Self { obs, var, matrices, log_base, organism: None })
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
        self.matrices.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Opens one matrix and checks its outline.
    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let find = |name: &str| self.matrices.iter().find(|(listed, _)| listed == name);
        let Some((name, source)) = find(name).or_else(|| find(name.strip_prefix("layers/")?))
        else {
            return Err(Error::UnknownMatrix { name: name.into(), choices: self.matrix_names() });
        };
        let cells = self.obs.rows();
        let matrix = match source {
            Source::Stored { store, path, own_var } => {
                let var = own_var.map_or(Ok(self.var.clone()), |path| Frame::open(store, path))?;
                Matrix::open(name, &**store, path, cells, var)
            }
            Source::Memory(part) => {
                let var = part.var.as_ref().unwrap_or(&self.var).clone();
                Matrix::wrap(name, part.data.clone(), cells, var)
            }
        };
        Ok(matrix?.with_log_base(self.log_base))
    }

    /// Finds the matrix that holds counts, or the nearest thing, from a sample of the values.
    ///
    /// With `requested`, only that matrix is considered. Scaled, negative, empty and infinite
    /// values are refused, as is NaN that does not fill whole genes of some studies,
    /// and data whose genes are named like cell barcodes.
    pub fn find_counts(&self, requested: Option<&str>) -> Result<Counts> {
        counts::find(self, requested)
    }

    /// As [`AnnData::find_counts`], for joined studies, at the cost of a pass over the matrix.
    ///
    /// `donors` lists the rows of each donor. Every row gets a [scale](Counts::row_scales) of its
    /// own, and a matrix that is empty for some donors gives way to one that is not.
    ///
    /// # Panics
    ///
    /// If a row is past the last.
    pub fn survey_counts(&self, requested: Option<&str>, donors: &[Vec<usize>]) -> Result<Counts> {
        counts::survey(self, requested, donors)
    }

    /// The organism that `uns` names, as CELLxGENE's files do: by name or by NCBI taxon.
    pub fn organism(&self) -> Option<&str> {
        self.organism.as_deref()
    }
}

impl fmt::Debug for AnnData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("AnnData");
        fields.field("obs", &self.obs).field("var", &self.var);
        fields.field("matrices", &self.matrix_names()).finish()
    }
}
