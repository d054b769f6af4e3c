//! Who signals to whom: ligand-receptor pairs that are expressed, and changed between the groups.
//! The pairs are curated knowledge, so no workflow can reach this crate.
//!
//! ```no_run
//! use genesift_signalling::{Pairs, Run, Signalling};
//!
//! let found = Signalling::new(&Run::read("ranking.csv".as_ref())?, &Pairs::built_in())?;
//! println!("{}", found.table().to_csv());
//! # Ok::<(), genesift_signalling::Error>(())
//! ```

mod pairs;
mod run;
mod signalling;

use std::path::PathBuf;

pub use pairs::Pairs;
pub use run::Run;
pub use signalling::{Signal, Signalling};

/// Why signalling cannot be tested. Every message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what each field is")]
pub enum Error {
    #[error("{} is missing; give the ranking of a run, with the files that were written beside it.", path.display())]
    Incomplete { path: PathBuf },
    #[error(
        "The record is not that of a run on one cohort ({cause}); give a cohort's own ranking."
    )]
    NotARecord { cause: String },
    #[error(
        "The run compared no cell type, so it has no senders or receivers; rank single cells, or sums per cell type, with celltype_keys."
    )]
    NoCellTypes,
    #[error(
        "The run lacks replicate donors, so no change in signalling can be tested; set donor_key and rank it again."
    )]
    Exploratory,
    #[error(
        "The pairs and cell types make {rows} rows, past the limit of {limit}; give fewer pairs, or rank with coarser celltype_keys."
    )]
    TooLarge { rows: usize, limit: usize },
    #[error("{0}")]
    Core(#[from] genesift_core::Error),
}
