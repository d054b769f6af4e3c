//! Params that do not fit a file's obs.

use genesift_core::text::{quoted, suggestion};

/// Why [`Design::new`](crate::Design::new) refused. `key` is the params key at fault.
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
    LabelInBothGroups { label: String },
    #[error("{} in control_key and {} in case_key are one label, as they differ only in letter case or outer spaces; put it in one group, or rename one of them in the file.", quoted([control]), quoted([case]))]
    SpellingsInBothGroups { control: String, case: String },
    #[error("The {} group has no cells{after}; set control_key and case_key to labels of '{column}' that have cells, from {}.", group_name(*is_case), quoted(choices))]
    EmptyGroup { is_case: bool, after: &'static str, column: String, choices: Vec<String> },
    #[error("The phenotype {} holds text without an order; list its labels from least to most in phenotype_order, from {}.", quoted([column]), quoted(choices))]
    UnorderedPhenotype { column: String, choices: Vec<String> },
    #[error("{} is in phenotype_order twice; give each label one place.", quoted([label]))]
    RepeatedStep { label: String },
    #[error("The phenotype {} has {} in the cells that are used, so nothing can follow it; name a column that differs between donors, or widen the filter.", quoted([column]), if *is_empty { "no value" } else { "one and the same value" })]
    ConstantPhenotype { column: String, is_empty: bool },
    #[error("The phenotype {} varies within {place}, and must describe a whole sample; give all of a sample's cells one value or, if they are several samples, name those in a column 'sample'.", quoted([column]))]
    PhenotypeOfCells { column: String, place: String },
    #[error("Some donors of {} have no baseline sample ({} in {}), so their change is unknown: {}; list them in exclude_donors, or set donor_key to the column that names people and not samples.", quoted([donor_key]), quoted(labels), quoted([column]), quoted(donors))]
    NoBaseline { column: String, labels: Vec<String>, donor_key: String, donors: Vec<String> },
    #[error("No {} donor has a visit in {} besides the baseline, so changes cannot be compared; widen the filter or, for before against after, remove baseline and set disease_key to that column.", group_name(*is_case), quoted([column]))]
    NoFollowUp { is_case: bool, column: String },
    #[error("There is only one case group in {}, so there is nothing to rank apart; give case_key two or more labels.", quoted([column]))]
    OneCaseGroup { column: String },
    #[error("interaction_key {} must have two levels among the cells that are used, and has {}: {}; filter to two, or name another column.", quoted([column]), choices.len(), quoted(choices))]
    NotTwoLevels { column: String, choices: Vec<String> },
    #[error("No cell that is used has the interaction_reference {}; set it to one of {}.", quoted([label]), quoted(choices))]
    UnusedReference { label: String, choices: Vec<String> },
    #[error("An interaction needs two donors or more of each group at each level of {}, and the {} group has {donors} at {}; set donor_key, or remove interaction_key.", quoted([column]), group_name(*is_case), quoted([level]))]
    FewForInteraction { column: String, level: String, is_case: bool, donors: usize },
    #[error("exclude_genes leaves no gene to rank; shorten it.")]
    NoGenes,
    #[error("{cause} What is left cannot be compared. {error}")]
    Revised { cause: String, error: Box<DesignError> },
    #[error(
        "This design needs about {need:.2} GB of memory but may use {limit:.2} GB, and {part:.2} GB of that need is for {purpose}; {remedy}, or give the run more memory."
    )]
    TooLarge { need: f64, limit: f64, part: f64, purpose: &'static str, remedy: &'static str },
    #[error("This design has {count} {what}, past the limit of {limit}; {remedy}.")]
    PastLimit { what: &'static str, count: usize, limit: usize, remedy: &'static str },
    #[error(transparent)]
    Unreadable(#[from] genesift_anndata::Error),
}

pub(crate) fn group_name(is_case: bool) -> &'static str {
    if is_case { "case" } else { "control" }
}
