//! The gene-ranking workflows: everything that `predict` can reach, from params to output files.
//!
//! ```
//! use genesift_workflows::{Params, contrast};
//!
//! let results = tempfile::tempdir()?;
//! let mut params = Params::new("disease", "normal");
//! params.output_dir = results.path().into();
//! let ranking = contrast::predict("../examples/simulated.h5ad", &params)?;
//! assert!(ranking.record.signal.is_detected());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To rank by several workflows from one read of the file, take the steps of [`predict`] yourself:
//!
//! ```
//! use genesift_workflows::{Cohort, Monitor, Params, Workflow, rank};
//!
//! let data = genesift_anndata::AnnData::open("../examples/simulated.h5ad")?;
//! let (params, monitor) = (Params::new("disease", "normal"), Monitor::default());
//! let cohort = Cohort::read(&data, &params, &monitor)?;
//! let rankings = rank(&cohort, &params, &[Workflow::Contrast, Workflow::Network], &monitor)?;
//! assert_ne!(rankings[0].genes, rankings[1].genes);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Data flows down this list: a module uses only those above it, and a test keeps it so.

mod error;
mod numerics;
pub mod params;
mod sync;
mod var;

pub mod design;

pub mod cohort;

mod checks;
mod profile;

mod model;

mod adjust;

mod prepare;

mod methods;

mod cell_map;
mod effects;

pub mod annotation;
pub mod biology;

mod scoring;

pub mod ranking;

mod cell_table;
pub mod output;

mod run;

pub use cell_map::{MappedCell, cell_map};
pub use cell_table::{CellTable, cell_table};
pub use checks::Flag;
pub use cohort::Cohort;
pub use design::Design;
pub use error::{Error, Result, ValuesError};
pub use genesift_core::{Findings, Monitor, genes};
pub use output::Destination;
pub use params::{Params, Workflow};
pub use profile::Marker;
pub use ranking::{RankedGene, Ranking};
pub use run::*;
pub use scoring::{CellTypeSignal, Signal};
pub use var::resolve_var;
