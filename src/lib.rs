//! Ranks candidate disease genes *de novo* from case/control single-cell RNA-seq.
//!
//! ```
//! let results = tempfile::tempdir()?;
//! let mut params = genesift::Params::new("disease", "normal");
//! params.output_dir = results.path().into();
//!
//! let ranking = genesift::predict("examples/simulated.h5ad", &params)?;
//! println!("{}: {}", ranking.genes[0].gene, ranking.record.signal.verdict);
//! assert!(results.path().join(format!("ranked_targets_{}.csv", ranking.workflow)).exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! All of `predict` lives in [`workflows`], which cannot reach [`evaluation`].

pub mod cli;

pub use genesift_anndata as anndata;
pub use genesift_combination as combination;
pub use genesift_combination::combine;
pub use genesift_core as core;
pub use genesift_evaluation as evaluation;
pub use genesift_import as import;
pub use genesift_inspection as inspection;
pub use genesift_inspection::{Inspection, inspect, inspect_data};
pub use genesift_report as report;
pub use genesift_screens as screens;
pub use genesift_signalling as signalling;
pub use genesift_simulation as simulation;
pub use genesift_workflows as workflows;
pub use genesift_workflows::{Error, Params, RankedGene, Ranking, Workflow, predict};
