//! The record of a combination.

#![allow(missing_docs, reason = "keys without a comment are as in a run's record")]

use genesift_workflows::Signal;
use genesift_workflows::design::Comparison;
use genesift_workflows::ranking::GroupRecord;
use serde::Serialize;
use serde_json::Value;

use crate::{MatchedType, Replication};

/// Later versions only add keys.
pub(crate) const FORMAT_VERSION: u32 = 1;
/// What the record has in place of a workflow.
pub(crate) const COMMAND: &str = "combine";

/// The contents of a combination's `.run.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Record {
    pub format_version: u32,
    pub product: &'static str,
    pub product_version: &'static str,
    /// That of the combination, whichever made the runs.
    pub method_version: u32,
    pub workflow: &'static str,
    pub params: Value,
    pub signal: Replication,
    /// Each cohort keeps its own.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The first run's phenotype or trial, which gives the unit of the effects.
    pub comparison: Option<Comparison>,
    /// In the order of the tables' columns.
    pub cohorts: Vec<CohortRecord>,
    /// The whole tissue, then those that were matched.
    pub cell_types: Vec<MatchedType>,
    pub genes: usize,
    /// How many changed in two cohorts or more somewhere, at an FDR of 0.05 and with none opposed.
    pub significant_genes: usize,
}

/// One of the runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CohortRecord {
    /// From the name of its file or folder.
    pub name: String,
    pub control: GroupRecord,
    pub case: GroupRecord,
    /// Its share of the ranking's weights.
    pub weight: f64,
    pub signal: Signal,
    pub warnings: Vec<String>,
}
