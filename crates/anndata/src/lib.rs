//! Reads AnnData files as annotations plus a stream of matrix blocks.
//!
//! An AnnData file holds a table of cells (`obs`), a table of genes (`var`) and several
//! cells × genes matrices: `X`, `raw` (which has genes of its own) and named layers. Opening a file
//! reads only its outline. Columns are read on request, and a matrix is never held whole.
//!
//! ```
//! use genesift_anndata::{AnnData, Frame, MatrixData, MatrixPart, Scale};
//!
//! let obs = Frame::from_columns(vec!["c1".into(), "c2".into()], Vec::new())?;
//! let var = Frame::from_columns(vec!["g1".into(), "g2".into()], Vec::new())?;
//! let x = MatrixPart::new("X", MatrixData::dense(vec![0_u8, 3, 1, 0]));
//! let data = AnnData::from_parts(obs, var, vec![x], None)?; // or AnnData::open(path)?
//!
//! let counts = data.find_counts(None)?;
//! assert_eq!(counts.scale, Scale::Counts);
//! assert_eq!(counts.matrix.summarise()?.sum, 4.0);
//! # Ok::<(), genesift_anndata::Error>(())
//! ```

mod anndata;
mod antibodies;
mod column;
mod counts;
mod error;
mod frame;
mod limits;
mod matrix;
mod storage;
pub mod tenx;
pub mod write;

pub use anndata::AnnData;
pub use antibodies::Antibodies;
pub use column::{Column, ColumnKind, Labels};
pub use counts::{Counts, MEASURED_IN_ALL, OtherFeatures, RowScale, Scale, Summary};
pub use error::{Error, Result};
pub use frame::Frame;
pub use matrix::{Block, Matrix, MatrixData, MatrixPart};
pub use storage::Values;
