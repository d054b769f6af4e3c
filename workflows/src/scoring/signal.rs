//! The signal check: do the arms differ more than donors with shuffled labels do?
//!
//! Each workflow describes donors by features that do not depend on the labels, so a permutation
//! costs one small quadratic form. The observed labels are treated like any permutation throughout.
//! Only the thinning of a deeper arm, and which cell types are compared, follow the observed labels.

use serde::{Deserialize, Serialize};

use super::{Reading, ScoredStratum};
use crate::Workflow;
use crate::design::{Design, Permutations};

const ALPHA: f64 = 0.05;

/// Whether the ranking reflects more than chance.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    /// The share of labellings that separate the arms as well as the observed one does. `None`
    /// without replicates, or with `permutations` at zero.
    pub p_value: Option<f64>,
    /// The smallest p-value that these permutations of this design can give.
    pub smallest_p_value: Option<f64>,
    /// How many labellings were tried besides the observed one.
    pub permutations: usize,
    /// Whether those were all that the design has.
    pub exhaustive: bool,
    /// What it means, in a sentence.
    pub verdict: String,
    /// Where the signal lies, the strongest first.
    pub cell_types: Vec<CellTypeSignal>,
}

/// The signal in one cell type.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CellTypeSignal {
    /// Its label.
    pub name: String,
    /// How far apart the arms are, in standard deviations of the permutations.
    pub z: Option<f32>,
    /// The p-value, adjusted for the number of cell types.
    pub p_value: Option<f64>,
    /// How well the `attribution` classifier tells unseen donors apart.
    pub held_out_auc: Option<f32>,
    /// How many of the top 100 genes it drives.
    pub top_genes: usize,
}

impl Signal {
    /// Whether the p-value is at most 0.05.
    pub fn is_detected(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value <= ALPHA)
    }
}

/// Checks what `workflows` read. `top_genes` counts the top genes that each stratum drives.
pub(crate) fn check(
    design: &Design,
    strata: &[ScoredStratum],
    workflows: &[Workflow],
    top_genes: &[usize],
) -> Signal {
    let mut per_stratum = Vec::new();
    for (stratum, &top_genes) in strata.iter().zip(top_genes) {
        let readings: Vec<&Reading> =
            stratum.readings.iter().filter(|read| workflows.contains(&read.workflow)).collect();
        let parts: Vec<Vec<f32>> =
            readings.iter().map(|read| standardise(&read.separation)).collect();
        if !parts.is_empty() {
            let auc = readings.iter().find_map(|read| read.held_out_auc);
            per_stratum.push((
                stratum,
                standardise(&fold(&parts, |sum, z| sum + z)),
                auc,
                top_genes,
            ));
        }
    }
    let scores: Vec<&[f32]> = per_stratum.iter().map(|entry| &entry.1[..]).collect();
    // Squares let one clearly changed cell type stand out among many unchanged ones.
    let overall = fold(&scores, |sum, z| sum + z.max(0.0).powi(2));
    let strongest = fold(&scores, f32::max);

    let permutations = overall.len() - 1;
    let tested = |value: f64| (permutations > 0).then_some(value);
    let mut cell_types: Vec<CellTypeSignal> = (per_stratum.iter())
        .map(|(stratum, z, held_out_auc, top_genes)| CellTypeSignal {
            name: stratum.name.clone(),
            z: (permutations > 0).then_some(z[0]),
            p_value: tested(share_reaching(&strongest, z[0])),
            held_out_auc: held_out_auc.filter(|_| !design.exploratory),
            top_genes: *top_genes,
        })
        .collect();
    let strength = |signal: &CellTypeSignal| signal.z.unwrap_or(signal.top_genes as f32);
    cell_types.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

    let p_value = tested(share_reaching(&overall, overall[0]));
    let smallest_p_value = tested(1.0 / overall.len() as f64);
    let exhaustive = overall.len() as f64 >= Permutations::new(&design.units).count();
    let verdict = verdict(design.exploratory, p_value.zip(smallest_p_value), exhaustive);
    Signal { p_value, smallest_p_value, permutations, exhaustive, verdict, cell_types }
}

fn verdict(exploratory: bool, p_values: Option<(f64, f64)>, exhaustive: bool) -> String {
    let shown = |value: f64| format!("{value:.0$}", if value < 0.001 { 5 } else { 3 });
    match p_values.map(|(p, smallest)| (p <= ALPHA, smallest > ALPHA, shown(p), shown(smallest))) {
        None if exploratory => "Exploratory: without replicate donors in both arms, this ranking \
                                cannot be checked against chance."
            .into(),
        None => "This ranking was not checked against chance, because permutations is 0.".into(),
        Some((true, _, p, smallest)) => format!(
            "Cases differ from controls beyond chance (p = {p}; the smallest possible is \
             {smallest})."
        ),
        Some((_, true, p, smallest)) => format!(
            "Nothing exceeds chance (p = {p}), and with so few {} nothing could (the smallest \
             possible is {smallest}): treat this ranking as a hypothesis.",
            if exhaustive { "donors" } else { "permutations" }
        ),
        Some((_, _, p, smallest)) => format!(
            "Nothing exceeds chance (p = {p}; the smallest possible is {smallest}): shuffled \
             labels give as much, so this ranking may be noise."
        ),
    }
}

fn standardise(values: &[f32]) -> Vec<f32> {
    let values = ndarray::aview1(values);
    let (mean, deviation) = (values.mean().unwrap_or(0.0), values.std(0.0));
    values
        .iter()
        .map(|value| if deviation > 0.0 { (value - mean) / deviation } else { 0.0 })
        .collect()
}

/// Folds equally long series, element by element, from zero.
fn fold(series: &[impl AsRef<[f32]>], step: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let length = series.first().map_or(1, |first| first.as_ref().len());
    (0..length).map(|at| series.iter().map(|one| one.as_ref()[at]).fold(0.0, &step)).collect()
}

/// Values that differ by rounding alone count as ties.
fn share_reaching(values: &[f32], bar: f32) -> f64 {
    let reaching = values.iter().filter(|&&value| value >= bar - 1e-4 * bar.abs()).count();
    reaching as f64 / values.len() as f64
}
