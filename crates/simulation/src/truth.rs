//! The record of what was planted.

use serde::{Deserialize, Serialize};

use crate::design::{OF_THE_GROUP, OF_THE_VISIT};
use crate::genome::Role;
use crate::labels::{self, SUBTYPES, donor_label, type_label};
use crate::model::Model;
use crate::{Options, Study};

const FORMAT_VERSION: u32 = 1;

/// What a cohort holds. An effect that is switched off is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "docs/simulation.md describes each")]
pub struct Truth {
    pub format_version: u32,
    pub options: Options,
    pub programme: Option<Planted>,
    pub shifts: Option<Planted>,
    pub rare_state: Option<Planted>,
    pub rewiring: Option<Planted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<Planted>,
    pub artefact: Option<Planted>,
    pub batch: Option<Planted>,
    pub case_only_type: Option<Planted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm_difference: Option<Planted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visit_drift: Option<Planted>,
    pub markers: Vec<Planted>,
    pub rare_cells: Vec<usize>,
}

/// One effect: what it is confined to, its genes in the file's order, and those that it lowers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "docs/simulation.md describes each")]
pub struct Planted {
    pub cell_type: Option<String>,
    pub donor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtype: Option<String>,
    pub genes: Vec<String>,
    pub down: Vec<String>,
}

impl Truth {
    pub(crate) fn of(model: &Model) -> Self {
        let Model { options, samples, .. } = model;
        let effect =
            |strength: f64, roles: &[Role]| (strength > 0.0).then(|| planted(model, roles));
        let markers = |cell_type| Planted {
            cell_type: Some(type_label(cell_type)),
            ..planted(model, &[Role::Marker { cell_type }])
        };
        let donor = samples.iter().find(|s| s.has_artefact).map(|s| donor_label(s.donor));
        let cells = samples.iter().flat_map(|sample| &sample.cells).enumerate();
        let in_trial = |role| (options.design == Study::Trial).then(|| planted(model, &[role]));
        Self {
            format_version: FORMAT_VERSION,
            options: model.options.clone(),
            programme: effect(options.programme, &[Role::Programme]),
            shifts: effect(options.shifts, &[true, false].map(|up| Role::Shift { up })),
            rare_state: effect(options.rare_state, &[Role::RareState]),
            rewiring: effect(options.rewiring, &[Role::Rewiring]),
            family: effect(options.family, &[Role::Family]),
            artefact: effect(options.artefact, &[Role::Artefact]).map(|p| Planted { donor, ..p }),
            batch: effect(options.batch, &[true, false].map(|up| Role::Batch { up })),
            case_only_type: options.case_only_type.then(|| markers(options.cell_types)),
            arm_difference: in_trial(OF_THE_GROUP),
            visit_drift: in_trial(OF_THE_VISIT),
            markers: (0..options.cell_types).map(markers).collect(),
            rare_cells: cells.filter(|(_, cell)| cell.rare).map(|(row, _)| row).collect(),
        }
    }

    /// The params with which to rank the cohort. A planted batch is named as a covariate.
    pub fn params(&self) -> serde_json::Value {
        labels::params(&self.options)
    }
}

/// The genes of the first role, which raises them, and of the second, if any, which lowers them.
fn planted(model: &Model, roles: &[Role]) -> Planted {
    let symbols = |roles: &[Role]| {
        let features = model.genome.features.iter().filter(|feature| roles.contains(&feature.role));
        features.map(|feature| feature.gene.symbol().to_owned()).collect()
    };
    let subtype = roles[0].subtype().filter(|_| model.options.design == Study::Subtypes);
    Planted {
        cell_type: roles[0].home(model.options.cell_types).map(type_label),
        donor: None,
        subtype: subtype.map(|subtype| SUBTYPES[subtype].into()),
        genes: symbols(roles),
        down: symbols(&roles[1..]),
    }
}
