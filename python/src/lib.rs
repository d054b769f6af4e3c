//! The extension modules behind the Python package, in one library.
//!
//! `engine` exports nothing that reaches the truth, a screen or ligand-receptor pairs. `evaluator`
//! holds the evaluation, and the command. All convert arguments and results, and decide nothing.
//! Params and records cross as JSON. The stubs in `_genesift` declare their interfaces.

#![cfg(feature = "extension")]

mod arrays;
mod combination;
mod convert;
mod data;
mod evaluation;
mod import;
mod inspection;
mod interrupt;
mod ranking;
mod screen;
mod signalling;

use pyo3::prelude::*;

#[pymodule]
mod engine {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use super::{
        combination::{combine, predict_each_case},
        convert::{symbol_of, terminal_safe},
        data::antibody_key,
        import::import_counts,
        inspection::inspect,
        ranking::{predict, rank_genes, workflows},
    };
}

#[pymodule]
mod evaluator {
    #[pymodule_export]
    use super::evaluation::{build_truth, compare, evaluate};

    /// Runs the `rank` command, program name first, and returns its exit status.
    #[pyo3::pyfunction]
    fn command(py: pyo3::Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| genesift::cli::run(arguments))
    }
}
