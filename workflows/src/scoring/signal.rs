//! The signal check: do the groups differ more than donors with shuffled labels do?
//!
//! Each workflow describes donors by features that do not depend on the labels, so a permutation
//! costs one small quadratic form. The observed labels are treated like any permutation throughout.
//! Only which cell types are compared follows the observed labels.

use serde::{Deserialize, Serialize};

use super::verdict::{ALPHA, verdict};
use super::{Reading, Scored};
use crate::Workflow;
use crate::design::Design;

/// Whether the ranking reflects more than chance.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    /// The share of labellings that separate the groups as well as the observed one does. `None`
    /// without replicates, or with `permutations` at zero.
    pub p_value: Option<f64>,
    /// The smallest p-value that these permutations of this design can give.
    pub smallest_p_value: Option<f64>,
    /// How many labellings were tried besides the observed one.
    pub permutations: usize,
    /// Whether the p-value is exact: those were all that the design has, and no covariate was
    /// adjusted for, which makes donors only roughly exchangeable.
    pub exhaustive: bool,
    /// What it means, in a sentence.
    pub verdict: String,
    /// The columns that coincide with the groups, so that the disease cannot be told from them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confounded_with: Vec<String>,
    /// Where the signal lies, the strongest first.
    pub cell_types: Vec<CellTypeSignal>,
}

/// The signal in one cell type.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes each key")]
pub struct CellTypeSignal {
    pub name: String,
    /// How far apart the groups are, in standard errors.
    pub z: Option<f32>,
    /// The p-value, adjusted for the number of cell types. The whole tissue beside them is not.
    pub p_value: Option<f64>,
    /// How well the `attribution` classifier tells unseen donors apart.
    pub held_out_auc: Option<f32>,
    /// How many of the top 100 genes it drives.
    pub top_genes: usize,
}

impl Signal {
    /// Whether the p-value is at most 0.05, and nothing else coincides with the groups.
    pub fn is_detected(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value <= ALPHA) && self.confounded_with.is_empty()
    }
}

/// Checks what `workflows` read. `top_genes` counts the top genes that each stratum drives.
pub(crate) fn check(
    design: &Design,
    scored: &Scored,
    workflows: &[Workflow],
    top_genes: &[usize],
) -> Signal {
    let mut per_stratum = Vec::new();
    let (mut counted, mut maxima) = (Vec::new(), Vec::new());
    let (mut is_aside, mut is_withheld) = (None, false);
    for (at, (stratum, effects)) in scored.strata.iter().zip(&scored.effects.cell_types).enumerate()
    {
        let readings: Vec<&Reading> =
            stratum.readings.iter().filter(|read| workflows.contains(&read.workflow)).collect();
        let parts: Vec<&[f32]> =
            readings.iter().filter_map(|read| read.separation.as_deref()).collect();
        if parts.is_empty() {
            is_withheld |= !readings.is_empty();
            continue;
        }
        let z = fold(&parts, f32::MIN, f32::max);
        // Beside named cell types, the tissue would raise the alarm for their shares alone. It counts
        // only as far as it speaks for cells that they leave out.
        let is_beside_types = stratum.composition.is_some() && design.celltype_key.is_some();
        let say = if is_beside_types { scored.uncompared } else { 1.0 };
        let scaled = |part: &&[f32]| part.iter().map(|z| say * z).collect::<Vec<f32>>();
        counted.extend(parts.iter().map(scaled));
        if say < 1.0 {
            is_aside = Some(per_stratum.len());
        } else {
            maxima.push(z.clone());
        }
        per_stratum.push((
            &effects.name,
            z,
            readings.iter().find_map(|read| read.held_out_auc),
            top_genes[at],
        ));
    }
    // Squares let one clearly changed cell type, or one workflow, stand out among many idle ones.
    let overall = fold(&counted, 0.0, |sum, z| sum + z.max(0.0).powi(2));
    let strongest = fold(&maxima, f32::MIN, f32::max);

    let permutations = overall.len() - 1;
    let tested = |value: f64| (permutations > 0).then_some(value);
    let mut cell_types: Vec<CellTypeSignal> = (per_stratum.iter().enumerate())
        .map(|(at, (name, z, held_out_auc, top_genes))| CellTypeSignal {
            name: name.to_string(),
            z: (permutations > 0).then_some(z[0]),
            p_value: tested(share_reaching(
                if is_aside == Some(at) { z } else { &strongest },
                z[0],
            )),
            held_out_auc: held_out_auc.filter(|_| !design.exploratory),
            top_genes: *top_genes,
        })
        .collect();
    let tissue = is_aside.and_then(|at| cell_types[at].p_value);
    let strength = |signal: &CellTypeSignal| signal.z.unwrap_or(signal.top_genes as f32);
    cell_types.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

    let p_value = tested(share_reaching(&overall, overall[0]));
    let smallest_p_value = tested(1.0 / overall.len() as f64);
    let has_all = overall.len() as f64 >= design.permutations().count();
    let exhaustive = has_all
        && permutations > 0
        && design.covariate_keys.is_empty()
        && design.random_effect.is_none();
    let verdict = verdict(
        design,
        p_value.zip(smallest_p_value),
        tissue,
        has_all,
        is_withheld && permutations == 0,
    );
    let confounded_with = design.inseparable.clone();
    Signal {
        p_value,
        smallest_p_value,
        permutations,
        exhaustive,
        verdict,
        confounded_with,
        cell_types,
    }
}

/// Folds equally long series, element by element.
fn fold(series: &[impl AsRef<[f32]>], start: f32, step: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let length = series.first().map_or(1, |first| first.as_ref().len());
    (0..length).map(|at| series.iter().map(|one| one.as_ref()[at]).fold(start, &step)).collect()
}

/// Values that differ by rounding alone count as ties.
fn share_reaching(values: &[f32], bar: f32) -> f64 {
    let reaching = values.iter().filter(|&&value| value >= bar - 1e-4 * bar.abs()).count();
    reaching as f64 / values.len() as f64
}
