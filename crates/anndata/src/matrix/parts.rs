//! Where a matrix's arrays are, and the check of their outline against the tables.

use std::sync::Arc;

use super::{Dense, Layout, Matrix, Sparse};
use crate::storage::{Array, Attribute, Store, Values};
use crate::{Error, Frame, Result, limits};

const SPARSE_PARTS: [&str; 3] = ["indptr", "indices", "data"];

/// The arrays of a cells × genes matrix. They are checked as those of a file are.
#[derive(Clone)]
pub struct MatrixData(Arrays);

#[derive(Clone)]
enum Arrays {
    Sparse { by_gene: bool, parts: Arc<[Values; 3]> },
    Dense(Values),
    Stored { store: Store, path: String, own_var: Option<&'static str> },
}

impl MatrixData {
    /// Compressed sparse rows. Indices may be unsorted or repeated.
    pub fn csr(
        indptr: impl Into<Values>,
        indices: impl Into<Values>,
        data: impl Into<Values>,
    ) -> Self {
        let parts = Arc::new([indptr.into(), indices.into(), data.into()]);
        Self(Arrays::Sparse { by_gene: false, parts })
    }

    /// Compressed sparse columns. Indices may be unsorted or repeated.
    pub fn csc(
        indptr: impl Into<Values>,
        indices: impl Into<Values>,
        data: impl Into<Values>,
    ) -> Self {
        let parts = Arc::new([indptr.into(), indices.into(), data.into()]);
        Self(Arrays::Sparse { by_gene: true, parts })
    }

    /// Every value, cell by cell.
    pub fn dense(values: impl Into<Values>) -> Self {
        Self(Arrays::Dense(values.into()))
    }
}

/// One named matrix for [`AnnData::from_parts`](crate::AnnData::from_parts).
#[derive(Clone)]
pub struct MatrixPart {
    pub(crate) name: String,
    data: MatrixData,
    var: Option<Frame>,
}

impl MatrixPart {
    /// A matrix named `X`, `raw` or after a layer.
    pub fn new(name: impl Into<String>, data: MatrixData) -> Self {
        Self { name: name.into(), data, var: None }
    }

    pub(crate) fn stored(
        name: &str,
        store: &Store,
        path: &str,
        own_var: Option<&'static str>,
    ) -> Self {
        Self::new(
            name,
            MatrixData(Arrays::Stored { store: store.clone(), path: path.into(), own_var }),
        )
    }

    /// The columns of the matrix at `path`; `None` for a table.
    pub(crate) fn stored_width(store: &Store, path: &str) -> Result<Option<usize>> {
        let width = match store.attribute(path, "shape")? {
            Attribute::Numbers(shape) => shape.get(1).map(|&width| width as usize),
            _ if store.is_group(path)? => None,
            _ => store.array(path)?.shape.get(1).copied(),
        };
        limits::at_most(path, width.unwrap_or(0), limits::GENES, "columns").map(|()| width)
    }

    /// Gives the matrix genes of its own, as raw has.
    pub fn with_var(self, var: Frame) -> Self {
        Self { var: Some(var), ..self }
    }

    /// `var` serves unless the matrix has genes of its own.
    pub(crate) fn open(&self, cells: usize, var: &Frame, log_base: Option<f64>) -> Result<Matrix> {
        let Self { name, data: MatrixData(arrays), var: own } = self;
        let var = match arrays {
            Arrays::Stored { store, own_var: Some(path), .. } => Frame::open(store, path)?,
            _ => own.as_ref().unwrap_or(var).clone(),
        };
        let shape = [cells, var.rows()];
        let layout = match arrays {
            Arrays::Sparse { by_gene, parts } => {
                let path = |at: usize| format!("{name}/{}", SPARSE_PARTS[at]);
                let parts = [0, 1, 2].map(|at| Array { path: path(at), ..parts[at].0.clone() });
                Layout::Sparse(Sparse::new(*by_gene, shape, parts)?)
            }
            Arrays::Dense(Values(flat)) if Some(flat.len()) != cells.checked_mul(var.rows()) => {
                return Err(wrong_shape(name, &flat.shape, shape));
            }
            Arrays::Dense(Values(flat)) => {
                let array = Array { path: name.clone(), shape: shape.into(), ..flat.clone() };
                Layout::Dense(Dense::new(array)?)
            }
            Arrays::Stored { store, path, .. } if store.is_group(path)? => {
                let by_gene = is_by_gene(store, path, shape)?;
                let [indptr, indices, data] =
                    SPARSE_PARTS.map(|one| store.array(&format!("{path}/{one}")));
                Layout::Sparse(Sparse::new(by_gene, shape, [indptr?, indices?, data?])?)
            }
            Arrays::Stored { store, path, .. } => {
                let array = store.array(path)?;
                check_shape(path, &array.shape, shape)?;
                Layout::Dense(Dense::new(array)?)
            }
        };
        limits::at_most(name, var.rows(), limits::GENES, "genes")?;
        Ok(Matrix { name: name.as_str().into(), cells, var, layout: Arc::new(layout), log_base })
    }
}

/// Whether a sparse group is CSC, once any shape that it states has been checked.
fn is_by_gene(store: &Store, path: &str, shape: [usize; 2]) -> Result<bool> {
    for name in ["shape", "h5sparse_shape"] {
        if let Attribute::Numbers(stated) = store.attribute(path, name)? {
            check_shape(path, &stated.iter().map(|&n| n as usize).collect::<Vec<_>>(), shape)?;
        }
    }
    let legacy = store.attribute(path, "h5sparse_format")?;
    match legacy.text().or(store.attribute(path, "encoding-type")?.text()) {
        Some("csr" | "csr_matrix") => Ok(false),
        Some("csc" | "csc_matrix") => Ok(true),
        Some(other) => Err(Error::unsupported(path, format!("is encoded as '{other}'"))),
        None if shape[0] != shape[1] => {
            Ok(store.array(&format!("{path}/indptr"))?.len() == shape[1] + 1)
        }
        None => Err(Error::damaged(path, "it does not say whether it is CSR or CSC")),
    }
}

fn check_shape(path: &str, stated: &[usize], [cells, genes]: [usize; 2]) -> Result<()> {
    if stated == [cells, genes] {
        Ok(())
    } else if stated == [genes, cells] {
        let evidence =
            format!("'{path}' is {genes} × {cells}, but obs has {cells} rows and var has {genes}");
        Err(Error::Transposed { evidence })
    } else {
        Err(wrong_shape(path, stated, [cells, genes]))
    }
}

fn wrong_shape(path: &str, stated: &[usize], [cells, genes]: [usize; 2]) -> Error {
    Error::damaged(path, format!("its shape is {stated:?} for {cells} cells and {genes} genes"))
}
