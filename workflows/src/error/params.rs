//! Params that are malformed, whatever the file.

use std::path::PathBuf;

use genesift_core::text::{quoted, suggestion};
use serde_json::Value;

const EXAMPLE: &str = r#"{"disease_key": "disease", "control_key": "normal"}"#;

/// Why [`Params::from_json`](crate::Params::from_json) refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what each field is")]
pub enum ParamsError {
    #[error("The params must be a JSON object, such as {EXAMPLE}.")]
    NotAnObject,
    #[error("The params lack '{key}'; the least they need is like {EXAMPLE}.")]
    MissingKey { key: &'static str },
    #[error("The params give {} twice; keep one.", quoted([key]))]
    RepeatedKey { key: String },
    #[error("Unknown params key {}{}; the keys are {}.", quoted([key]), suggestion(key, choices), quoted(*choices))]
    UnknownKey { key: String, choices: &'static [&'static str] },
    #[error("Unknown workflow {}{}; the workflows are {}.", quoted([name]), suggestion(name, choices), quoted(choices))]
    UnknownWorkflow { name: String, choices: Vec<&'static str> },
    #[error("{} must be {expected}, not {found}.", quoted([key]))]
    WrongValue { key: String, expected: String, found: Value },
    #[error(
        "The params give both '{key}' and '{other}', which belong to different designs; remove one."
    )]
    Conflict { key: &'static str, other: &'static str },
    #[error("The params give '{key}' without '{other}', the column that it speaks of; add that.")]
    Needs { key: &'static str, other: &'static str },
    #[error("The file of gene sets '{}' is outside output_dir, the only place where predict reads them; copy it there.", path.display())]
    SetsOutside { path: PathBuf },
    #[error("annotation '{}' is not a file; use \"builtin\", \"go\", \"none\" or a GMT file.", path.display())]
    NoSets { path: PathBuf },
    #[error("pathways '{}' is not a file; name a GMT file, or a table of source, target and weight.", path.display())]
    NoPathways { path: PathBuf },
}
