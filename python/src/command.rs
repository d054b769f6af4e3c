//! The `rank` command, for the script that the wheel installs.

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

/// Runs the `rank` command, program name first, and returns its exit status.
#[pyfunction]
pub fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        genesift::cli::clean_up_on_signals();
        let status = genesift::cli::run(arguments);
        // Rust flushes at exit only in a program of its own.
        let _ = std::io::stdout().flush();
        status
    })
}
