//! The design of a study, as it is reported.

use genesift_anndata::Frame;
use serde::Serialize;

use crate::as_map;
use crate::confounding::{self, Confounding};
use crate::factors::{Factor, Layout};
use crate::groups::{self, Group};
use crate::samples::Samples;
use crate::variable::Variable;

#[derive(Clone, Debug, Serialize)]
pub struct Study {
    pub donor_key: Option<String>,
    pub donors: Option<usize>,
    pub sample_key: Option<String>,
    pub samples: Option<usize>,
    #[serde(serialize_with = "as_map")]
    pub factors: Vec<(String, Factor)>,
    #[serde(serialize_with = "as_map")]
    pub tags: Vec<(String, String)>,
    pub confounded: Vec<Confounding>,
    pub groups: Vec<Group>,
    /// Why a contrast is not among the groups; never empty where there is no group.
    pub rejected: Vec<String>,
}

impl Study {
    pub fn new(
        table: &Frame,
        variables: &[Variable],
        has_cells: bool,
        warnings: &mut Vec<String>,
    ) -> Self {
        let layout = Layout::new(variables, Samples::find(table, variables, has_cells), has_cells);
        let samples = &layout.samples;
        warnings.extend(samples.doubts());
        let (groups, rejected) = groups::find(&layout, variables);
        let name = |variable: &Variable| variable.name.clone();
        let factors = layout.factors.iter().map(|factor| (name(factor), layout.describe(factor)));
        Self {
            donor_key: samples.donor.map(name),
            donors: samples.donor.map(|donor| donor.known_levels().count()),
            sample_key: samples.sample.map(name),
            samples: samples.count(),
            factors: factors.collect(),
            tags: layout.tags.iter().map(|tag| (name(tag), tag.levels[0].clone())).collect(),
            confounded: confounding::all(&layout),
            groups,
            rejected,
        }
    }
}
