//! JSON in and out, and the engine's errors as Python's.

use std::{error, io, iter};

use genesift::{Error, Params};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The exception for `error`, with the command's message. A file that is missing or forbidden gives
/// the usual subclass of `OSError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = terminal_safe(&error.to_string());
    if error.is_io() {
        let mut causes = iter::successors(Some(&error as &dyn error::Error), |link| link.source());
        let cause = causes.find_map(|cause| cause.downcast_ref::<io::Error>());
        let kind = cause.map_or(io::ErrorKind::Other, io::Error::kind);
        io::Error::new(kind, message).into()
    } else if error.is_bad_input() {
        PyValueError::new_err(message)
    } else {
        PyRuntimeError::new_err(message)
    }
}

/// The text as the command would print it, with its control characters spelled out.
#[pyfunction]
pub fn terminal_safe(text: &str) -> String {
    genesift_text::terminal_safe(text)
}

pub fn params(json: &str) -> PyResult<Params> {
    let value = serde_json::from_str(json).map_err(|cause| {
        PyValueError::new_err(format!("The params are not JSON ({cause}); use plain values."))
    })?;
    Params::from_json(&value).map_err(exception)
}

pub fn json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|cause| PyRuntimeError::new_err(cause.to_string()))
}
