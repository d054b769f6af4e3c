//! The list of workflows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::ParamsError;

/// Hands the list to a macro: each workflow's name, its variant and what it looks for. Its method is
/// the type of the variant's name in `methods/<name>.rs`. The ensemble, after the semicolon, has none.
macro_rules! each_workflow {
    ($make:ident) => {
        $make! {
            contrast Contrast "PCA contrast: the condition moves donors along a gene programme.",
            diffusion Diffusion "Graph diffusion: the condition makes some cell states frequent.",
            network Network "Co-expression centrality: a gene's coupling to others changes.",
            attribution Attribution "Classifier attribution: what tells unseen donors apart.",
            embedding Embedding "Protein embeddings: related proteins change together.";
            ensemble Ensemble "The root mean square of the first four workflows."
        }
    };
}
pub(crate) use each_workflow;

macro_rules! declare {
    ($($($name:ident $variant:ident $purpose:literal),*);*) => {
        /// A way of ranking genes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Workflow {
            $($(#[doc = $purpose] $variant,)*)*
        }

        const ALL: &[(Workflow, &str, &str)] = &[$($((Workflow::$variant, stringify!($name), $purpose),)*)*];
    };
}
each_workflow!(declare);

impl Workflow {
    /// The default, which APPROACH.md selects.
    pub const SELECTED: Self = Self::Ensemble;

    /// Every workflow, the ensemble last.
    pub fn all() -> Vec<Self> {
        ALL.iter().map(|entry| entry.0).collect()
    }

    /// The name in params and file names.
    pub fn name(self) -> &'static str {
        ALL[self as usize].1
    }

    /// What it looks for, in a sentence.
    pub fn purpose(self) -> &'static str {
        ALL[self as usize].2
    }
}

impl fmt::Display for Workflow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Workflow {
    type Err = ParamsError;

    fn from_str(name: &str) -> Result<Self, ParamsError> {
        let found = Self::all().into_iter().find(|one| one.name().eq_ignore_ascii_case(name));
        let choices = Self::all().into_iter().map(Self::name).collect();
        found.ok_or(ParamsError::UnknownWorkflow { name: name.into(), choices })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for workflow in Workflow::all() {
            assert_eq!(workflow.name().parse::<Workflow>().unwrap(), workflow);
            assert_eq!(serde_json::json!(workflow), workflow.name());
        }
    }
}
