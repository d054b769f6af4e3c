//! The list of workflows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, ParamsError};

/// A way of ranking genes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Workflow {
    /// Case donors sit further along a gene programme.
    Contrast,
    /// Some cell states are more frequent in cases.
    Diffusion,
    /// A gene's coupling to other genes changes.
    Network,
    /// A classifier's evidence carries to unseen donors.
    Attribution,
    /// The root mean square of the others.
    Ensemble,
}

impl Workflow {
    /// The default, which APPROACH.md selects.
    pub const SELECTED: Self = Self::Ensemble;

    /// Every workflow, the ensemble last.
    pub fn all() -> Vec<Self> {
        vec![Self::Contrast, Self::Diffusion, Self::Network, Self::Attribution, Self::Ensemble]
    }

    /// The name in params and file names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contrast => "contrast",
            Self::Diffusion => "diffusion",
            Self::Network => "network",
            Self::Attribution => "attribution",
            Self::Ensemble => "ensemble",
        }
    }

    pub(super) fn named(name: &str) -> Result<Self, ParamsError> {
        let found = Self::all().into_iter().find(|one| one.name().eq_ignore_ascii_case(name));
        let choices = Self::all().into_iter().map(Self::name).collect();
        found.ok_or(ParamsError::UnknownWorkflow { name: name.into(), choices })
    }
}

impl fmt::Display for Workflow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Workflow {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(Self::named(name)?)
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
