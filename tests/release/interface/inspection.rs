//! `genesift::inspection`.

use std::path::PathBuf;

use genesift::anndata::AnnData;
use genesift::inspection;
use genesift::inspection::{Draft, Error, Inspection, Result};
use serde_json::Value;

fields!(Draft { params: Value, guesses: Vec<String> } ..);
open_variants!(Error: Error::Data(_), Error::Text(_), Error::Sheet(_), Error::Group(_));

const _: fn() = || {
    let _ = |seen: &genesift::Inspection| (seen.to_string(), serde_json::to_value(seen));
    let _: [fn(PathBuf) -> Result<Inspection>; 2] = [genesift::inspect, inspection::inspect];
    let _: [fn(&AnnData) -> Result<Inspection>; 2] =
        [genesift::inspect_data, inspection::inspect_data];
    let _: fn(&Inspection, Option<usize>) -> Result<Draft> = Inspection::draft_params;
};
