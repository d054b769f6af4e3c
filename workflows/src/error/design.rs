//! Params that do not fit a file's obs.

use genesift_text::quoted;

use crate::wording::{arm_name, suggestion};

/// Why [`Design::check`](crate::Design::check) refused. `key` is the params key at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what each field is")]
pub enum DesignError {
    #[error("{key} {} is not an obs column{}; the columns are {}.", quoted([name]), suggestion(name, choices), quoted(choices))]
    UnknownColumn { key: String, name: String, choices: Vec<String> },
    #[error("{key} {} is not a column but a label in the obs column '{column}'; set {key} to '{column}'.", quoted([name]))]
    LabelForColumn { key: String, name: String, column: String },
    #[error("{key} {} is not a label in the obs column '{column}'{}; its labels are {}.", quoted([label]), suggestion(label, choices), quoted(choices))]
    UnknownLabel { key: String, label: String, column: String, choices: Vec<String> },
    #[error("{} is in both control_key and case_key; put it in one.", quoted([label]))]
    LabelInBothArms { label: String },
    #[error("{} in control_key and {} in case_key are one label, as they differ only in letter case or outer spaces; put it in one arm, or rename one of them in the file.", quoted([control]), quoted([case]))]
    SpellingsInBothArms { control: String, case: String },
    #[error("The {} arm has no cells{after}; set control_key and case_key to labels of '{column}' that have cells, from {}.", arm_name(*is_case), quoted(choices))]
    EmptyArm { is_case: bool, after: &'static str, column: String, choices: Vec<String> },
    #[error(transparent)]
    Unreadable(#[from] genesift_anndata::Error),
}
