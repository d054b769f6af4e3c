//! The run record: enough to judge a ranking, and to make it again.

use genesift_core::Findings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Stability, fingerprint};
use crate::biology::LeadingSet;
use crate::cohort::{Cohort, Member, Stratum};
use crate::design::Comparison;
use crate::error::group_name;
use crate::params::DonorKey;
use crate::scoring::Signal;
use crate::{Params, Workflow};

/// The layout of the run record. Later versions only add keys.
pub const FORMAT_VERSION: u32 = 1;
/// Rises with any change that moves a ranking.
pub const METHOD_VERSION: u32 = 4;

/// The contents of `.run.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes each key")]
pub struct RunRecord {
    pub format_version: u32,
    pub product: String,
    pub product_version: String,
    pub method_version: u32,
    pub workflow: Workflow,
    /// The params with everything inferred filled in. They repeat the run as they are.
    pub params: Value,
    pub seed: u64,
    pub matrix: String,
    pub scale: String,
    /// A group lacks biological replicates.
    pub exploratory: bool,
    pub per_sample_sums: bool,
    pub paired_donors: usize,
    /// The phenotype, the trial or the interaction; absent for plain cases against controls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    pub control: GroupRecord,
    pub case: GroupRecord,
    #[serde(flatten)]
    pub findings: Findings,
    pub signal: Signal,
    /// The check against single donors; `None` where a group has fewer than three.
    pub stability: Option<Stability>,
    /// The strongest of the pathways that changed.
    pub gene_sets: Vec<LeadingSet>,
    /// Each workflow's share of the squared scores of the top genes before annotation.
    pub workflow_weights: Map<String, Value>,
    pub donors: Vec<DonorRecord>,
    pub cell_types: Vec<CellTypeRecord>,
    pub genes: usize,
    pub gene_names: Value,
    /// How many genes have an FDR of at most 0.05 in some cell type; `None` in an exploratory run.
    pub significant_genes: Option<usize>,
    /// The release of each built-in table that was used.
    #[serde(default)]
    pub tables: Map<String, Value>,
}

/// One group, in the tissue or in a cell type.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes each key")]
pub struct GroupRecord {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Donors with enough cells; pseudo-donors in an exploratory run.
    pub donors: usize,
    pub cells: usize,
    /// The counts of a typical cell.
    pub median_depth: f32,
}

/// One donor in one group.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes each key")]
pub struct DonorRecord {
    pub donor: String,
    /// `control` or `case`.
    pub arm: String,
    pub cells: usize,
    pub counts: u64,
    /// Its phenotype: the number, or the step counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phenotype: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// Whether it is at the reference level of an interaction.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reference: bool,
    /// The counts of up to 256 genes, by which a combination finds samples that two runs share.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
}

/// One cell type.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes each key")]
pub struct CellTypeRecord {
    pub name: String,
    /// Whether both groups had enough donors.
    pub compared: bool,
    /// The cells that were sampled for its components and graph.
    pub sampled_cells: usize,
    pub control: GroupRecord,
    pub case: GroupRecord,
}

fn groups(cohort: &Cohort, stratum: &Stratum) -> [GroupRecord; 2] {
    let units = &cohort.design.units;
    let depths = stratum.group_depths(units);
    [false, true].map(|is_case| GroupRecord {
        labels: Vec::new(),
        donors: stratum.donors(units)[usize::from(is_case)],
        cells: stratum.cells_in_group(units, is_case),
        median_depth: depths[usize::from(is_case)],
    })
}

impl RunRecord {
    pub(super) fn new(
        cohort: &Cohort,
        params: &Params,
        workflow: Workflow,
        findings: Findings,
        signal: Signal,
    ) -> Self {
        let design = &cohort.design;
        let cases = || params.phenotype_key.is_none().then(|| design.case_labels.clone());
        let resolved = Params {
            workflow,
            case_key: params.case_key.clone().or_else(cases),
            donor_key: design.donor_key.clone().map_or(DonorKey::None, DonorKey::Column),
            celltype_keys: Some(design.celltype_key.iter().cloned().collect()),
            covariate_keys: Some(design.covariate_keys.clone()),
            interaction_reference: (params
                .interaction_key
                .as_ref()
                .and(design.question.comparison()))
            .map(|one| one.labels[0].clone()),
            layer: Some(cohort.matrix.clone()),
            organism: params.organism.or(Some(cohort.names.organism).filter(|own| !own.is_human())),
            ..params.clone()
        };
        let [control, case] = groups(cohort, &cohort.tissue);
        let donor = |member: &Member| DonorRecord {
            donor: design.units[member.unit].name.clone(),
            arm: group_name(design.units[member.unit].is_case).into(),
            cells: member.cells,
            counts: member.totals.library(),
            phenotype: design.units[member.unit].phenotype,
            baseline: design.units[member.unit].is_baseline,
            reference: design.units[member.unit].is_reference,
            fingerprint: fingerprint::of(&cohort.genes, &member.totals),
        };
        let cell_types = cohort.cell_types.iter().map(|stratum| {
            let [control, case] = groups(cohort, stratum);
            let sampled_cells = stratum.members.iter().map(|member| member.sample.len()).sum();
            let compared = cohort.can_compare(stratum);
            CellTypeRecord { name: stratum.name.clone(), compared, sampled_cells, control, case }
        });
        Self {
            format_version: FORMAT_VERSION,
            product: "genesift".into(),
            product_version: env!("CARGO_PKG_VERSION").into(),
            method_version: METHOD_VERSION,
            workflow,
            params: resolved.to_json(),
            seed: params.seed,
            matrix: cohort.matrix.clone(),
            scale: cohort.scale.clone(),
            exploratory: design.exploratory,
            per_sample_sums: !design.input.has_cells(),
            paired_donors: design.paired_donors(),
            comparison: design.question.comparison().cloned(),
            control: GroupRecord { labels: design.control_labels.clone(), ..control },
            case: GroupRecord { labels: design.case_labels.clone(), ..case },
            findings,
            signal,
            stability: None,
            gene_sets: Vec::new(),
            significant_genes: None,
            tables: Map::new(),
            workflow_weights: Map::new(),
            donors: cohort.tissue.members.iter().map(donor).collect(),
            cell_types: cell_types.collect(),
            genes: cohort.genes.len(),
            gene_names: serde_json::to_value(&cohort.names).unwrap_or_default(),
        }
    }

    /// The text of `.run.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}
