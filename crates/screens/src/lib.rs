//! Sets perturbation screens beside a ranking.
//!
//! A screen is outside evidence, so no workflow can reach this crate. [`predict`] says what a
//! perturbation that was never screened would do, [`match_run`] which perturbations reverse or
//! mimic a run's effects, and [`describe_screen`] what the changed genes have in common.
//!
//! ```
//! use genesift_screens::{Source, predict};
//!
//! let folder = tempfile::tempdir()?;
//! let [screen, queries] = ["screen.csv", "queries.csv"].map(|name| folder.path().join(name));
//! std::fs::write(&screen, "pert,gene,changed,up\nRPL5,MDM2,1,1\nRPL7,MDM2,1,1\nSOX2,MDM2,0,\n")?;
//! std::fs::write(&queries, "pert,gene\nRPL11,MDM2\n")?;
//!
//! let source = Source { files: vec![screen], ..Source::default() };
//! let answer = &predict(&source, &queries, &Default::default())?.rows[0];
//! assert!(answer.reason.similar_perturbations.starts_with("RPL"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod columns;
mod describe;
mod enrichment;
mod error;
mod functions;
mod matching;
mod names;
mod predict;
mod progress;
mod report;
mod responses;
mod screen;
mod sheet;
mod similarity;
mod source;

pub use describe::{Description, describe_lists, describe_screen};
pub use enrichment::SummarySet;
pub use error::{Error, Result};
pub use matching::{Match, TOP_GENES, match_run};
pub use predict::{Prediction, predict};
pub use report::{Record, Report};
pub use similarity::Reason;
pub use source::Source;
