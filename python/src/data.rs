//! An AnnData in Python's memory, from the parts that `genesift/_memory.py` takes it apart into.

use genesift::anndata::{AnnData, Antibodies, Column, Frame, MatrixData, MatrixPart};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::borrow;
use crate::convert::exception;

type Object<'py> = Bound<'py, PyAny>;
/// A name, a layout, its arrays, and genes of its own.
type Matrix<'py> = (String, String, Vec<Object<'py>>, Option<Object<'py>>);

/// Copies the tables, and leaves the matrices in place.
pub fn from_parts(parts: &Object<'_>) -> PyResult<AnnData> {
    let (obs, var, matrices, log_base): (Object, Object, Vec<Matrix>, _) = parts.extract()?;
    let matrices = matrices.into_iter().map(matrix).collect::<PyResult<_>>()?;
    AnnData::from_parts(frame(&obs)?, frame(&var)?, matrices, log_base).map_err(exception)
}

/// Which of these keys of obsm a run would read antibodies from, so that no other need be touched.
#[pyfunction]
pub fn antibody_key(keys: Vec<String>) -> Option<String> {
    Antibodies::key_among(keys.iter().map(String::as_str)).map(Into::into)
}

fn matrix((name, layout, arrays, var): Matrix<'_>) -> PyResult<MatrixPart> {
    let data = match (layout.as_str(), &arrays[..]) {
        ("dense", [values]) => MatrixData::dense(borrow(values)?),
        ("csr", [indptr, indices, data]) => {
            MatrixData::csr(borrow(indptr)?, borrow(indices)?, borrow(data)?)
        }
        ("csc", [indptr, indices, data]) => {
            MatrixData::csc(borrow(indptr)?, borrow(indices)?, borrow(data)?)
        }
        _ => return Err(PyTypeError::new_err(format!("Cannot read the layout {layout}."))),
    };
    let part = MatrixPart::new(name, data);
    Ok(match var {
        Some(var) => part.with_var(frame(&var)?),
        None => part,
    })
}

fn frame(table: &Object<'_>) -> PyResult<Frame> {
    let (index, columns): (Vec<String>, Vec<(String, Object<'_>)>) = table.extract()?;
    let columns = columns.into_iter().map(|(name, parts)| Ok((name, column(&parts)?)));
    Frame::from_columns(index, columns.collect::<PyResult<_>>()?).map_err(exception)
}

/// The parts are a kind, the values, and a categorical's levels or another column's missing rows.
fn column(parts: &Object<'_>) -> PyResult<Column> {
    let (kind, values, more): (String, Object<'_>, Object<'_>) = parts.extract()?;
    let plain = match kind.as_str() {
        "text" => Column::text(values.extract()?),
        _ => borrow(&values)?.to_column().map_err(exception)?,
    };
    if kind == "categorical" {
        return plain.as_codes_of("codes", column(&more)?).map_err(exception);
    }
    let missing: Vec<u8> = more.call_method0("tobytes")?.extract()?;
    Ok(plain.with_missing(&Vec::from_iter(missing.iter().map(|&flag| flag != 0))))
}
