//! What `rank compare` found: the content of `comparison.json`, and the files that show it.
#![allow(missing_docs, reason = "docs/evaluation.md defines the measures")]

mod csv;
mod headlines;
mod markdown;
mod page;
mod plots;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, Place};
use crate::{Baseline, Interval, Limits, Manifest, Metrics, Result};

/// It displays as Markdown. The keys with a default are those that the first release lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub format_version: u32,
    pub product_version: String,
    pub candidates: Vec<Candidate>,
    /// The simplest candidate, which tables take differences from.
    pub reference: String,
    /// None if no indication with truth is left to select on, or no candidate is eligible.
    pub selection: Option<Selection>,
    /// Those that have a truth.
    pub indications: Vec<Indication>,
    pub cross_scores: Vec<CrossScore>,
    pub indication_overlaps: Vec<IndicationOverlap>,
    /// Every indication, with or without truth.
    #[serde(default)]
    pub data: Vec<DataSummary>,
    /// Each candidate's, then each baseline's.
    #[serde(default)]
    pub summaries: Vec<Summary>,
    #[serde(default)]
    pub replications: Vec<Replication>,
    /// For every ordered pair of candidates.
    #[serde(default)]
    pub lift_ratios: Vec<LiftRatio>,
    pub limits: Option<Limits>,
    /// The candidates that break a limit, and how.
    #[serde(default)]
    pub beyond_limits: BTreeMap<String, String>,
}

impl Comparison {
    /// Reads a `comparison.json`.
    pub fn read(path: &Path) -> Result<Self> {
        files::read_versioned(path, "comparison")
    }

    /// Every file that shows a comparison in the folder `out`. Without a truth there is no plot.
    pub(crate) fn place(out: &Path, has_truth: bool) -> Place {
        let plots = plots::FILES.map(|name| out.join("plots").join(name));
        let mut files = Vec::from(csv::FILES.map(|name| out.join(format!("{name}.csv"))));
        files.extend(plots.iter().filter(|_| has_truth).cloned());
        files.extend(["html", "md", "json"].map(|end| out.join(format!("comparison.{end}"))));
        Place { files, key: "candidates", superseded: plots.into() }
    }

    /// The contents of those files.
    pub(crate) fn texts(&self) -> Result<Vec<String>> {
        let plots = if self.indications.is_empty() { None } else { Some(plots::for_files(self)?) };
        let whole = [page::render(self)?, self.to_string(), files::json(self)];
        Ok(csv::texts(self).into_iter().chain(plots.into_iter().flatten()).chain(whole).collect())
    }

    /// The figures of a candidate or baseline over the whole study.
    pub fn summary(&self, name: &str) -> Option<&Summary> {
        self.summaries.iter().find(|one| one.name == name)
    }

    /// None if the two are the same.
    pub fn lift_ratio(&self, candidate: &str, reference: &str) -> Option<&LiftRatio> {
        self.lift_ratios.iter().find(|r| r.candidate == candidate && r.reference == reference)
    }

    /// An indication's disease. Earlier comparisons do not say, and each indication is its own.
    pub(crate) fn disease<'a>(&'a self, indication: &'a str) -> &'a str {
        self.data.iter().find(|one| one.name == indication).map_or(indication, |one| &one.disease)
    }

    /// Those that any indication has metrics of.
    pub(crate) fn baseline_names(&self) -> BTreeSet<&str> {
        self.indications.iter().flat_map(|one| one.baselines.keys()).map(String::as_str).collect()
    }

    /// The candidate that summaries are about: the selected one, or else the reference.
    fn featured(&self) -> &str {
        self.selection.as_ref().map_or(&self.reference, |selection| &selection.selected)
    }
}

/// A workflow under one variant of the params, named `<workflow>` or `<workflow>_<variant>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub workflow: String,
    pub variant: Option<String>,
    /// Whether gene sets weigh on its scores.
    pub annotated: bool,
    pub geometric_mean_lift: Option<f64>,
    #[serde(default)]
    pub ablation: bool,
}

/// The outcome of the selection rule, and the indications that it was applied to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub selected: String,
    pub rule: String,
    pub indications: Vec<String>,
    pub replacements: Vec<Replacement>,
    pub barred: BTreeMap<String, String>,
}

/// One change of incumbent. The first of the challengers that beat it took its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub incumbent: String,
    pub challengers: Vec<String>,
}

/// The results on one indication that has a truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indication {
    pub name: String,
    pub held_out: bool,
    /// The name of the data file.
    pub data: String,
    pub truth: Manifest,
    pub universe_genes: usize,
    pub gold_in_universe: usize,
    /// In the order of [`Comparison::candidates`].
    pub outcomes: Vec<Outcome>,
    /// Those that run no workflow.
    pub baselines: BTreeMap<String, Baseline>,
    /// For every ordered pair of candidates.
    pub differences: Vec<Difference>,
    /// For every unordered pair.
    pub overlaps: Vec<Overlap>,
    pub warnings: Vec<String>,
}

/// A candidate or a baseline on one indication.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Row<'a> {
    name: &'a str,
    is_baseline: bool,
    pub metrics: &'a Metrics,
    pub permuted: Option<&'a Baseline>,
}

impl Indication {
    /// None if the two are the same.
    pub fn difference(&self, candidate: &str, reference: &str) -> Option<&Difference> {
        self.differences.iter().find(|d| d.candidate == candidate && d.reference == reference)
    }

    /// None if the two are the same.
    fn shared_top_100(&self, a: &str, b: &str) -> Option<f64> {
        let is_pair = |one: &&Overlap| one.candidates == [a, b] || one.candidates == [b, a];
        self.overlaps.iter().find(is_pair).map(|overlap| overlap.shared_top_100)
    }

    /// The candidates, then the baselines.
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let candidates = self.outcomes.iter().map(|one| {
            let permuted = one.permuted_labels.as_ref();
            Row { name: &one.candidate, is_baseline: false, metrics: &one.metrics, permuted }
        });
        let baseline = |name, metrics| Row { name, is_baseline: true, metrics, permuted: None };
        candidates.chain(self.baselines.iter().map(move |(name, one)| baseline(name, &one.metrics)))
    }

    pub(crate) fn row(&self, name: &str) -> Option<Row<'_>> {
        self.rows().find(|row| row.name == name)
    }

    /// The name, with whatever a reader must know before trusting its numbers.
    fn title(&self) -> String {
        let held_out = if self.held_out { " (held out)" } else { "" };
        let approximate = if self.truth.approximate { " (approximate truth)" } else { "" };
        format!("{}{held_out}{approximate}", self.name)
    }
}

/// One candidate on one indication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub candidate: String,
    pub workflow: String,
    pub variant: Option<String>,
    pub annotated: bool,
    /// The ranking's file, relative to the output folder.
    pub ranking: String,
    #[serde(flatten)]
    pub metrics: Metrics,
    pub permuted_labels: Option<Baseline>,
}

/// A candidate's metrics less another's, with intervals from the same resamples of the genes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub candidate: String,
    pub reference: String,
    pub lift: f64,
    pub lift_interval: Interval,
    pub auroc: f64,
    pub auroc_interval: Interval,
}

/// A candidate's geometric-mean lift over another's, with an interval from the same resamples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiftRatio {
    pub candidate: String,
    pub reference: String,
    pub ratio: f64,
    pub interval: Interval,
}

/// Agreement between two candidates on one indication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub candidates: [String; 2],
    pub shared_top_100: f64,
}

/// Agreement between two indications under one candidate. Little is good if they differ in disease.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndicationOverlap {
    pub candidate: String,
    pub indications: [String; 2],
    pub shared_top_100: f64,
}

/// A ranking of one indication, scored over its own universe against the truth of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrossScore {
    pub candidate: String,
    pub indication: String,
    pub truth: String,
    pub approximate: bool,
    pub lift: f64,
    pub auroc: f64,
    pub hits_at_100: f64,
}

/// How many top genes of the study `from`, by a candidate or baseline, the study `to` confirms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replication {
    pub scores: String,
    pub disease: String,
    pub from: String,
    pub to: String,
    pub replicating: f64,
}

/// What is known of an indication without any truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    pub name: String,
    /// What the studies of one disease share: its id, or else the indication's name.
    pub disease: String,
    pub held_out: bool,
    pub has_truth: bool,
    pub data: String,
    /// For each candidate, the mean share of its top 100 that stays under permuted labels.
    pub top_100_surviving: BTreeMap<String, f64>,
    /// For each candidate, how many of its top 20 are among the first 300 by the data alone.
    #[serde(default)]
    pub top_20_supported: BTreeMap<String, f64>,
    pub warnings: Vec<String>,
}

/// One candidate or baseline, over the indications that are not held out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub is_baseline: bool,
    pub lift_per_disease: BTreeMap<String, f64>,
    pub lift: Option<f64>,
    pub permuted_lift: Option<f64>,
    pub enrichment: Option<f64>,
    pub supported: Option<f64>,
    pub shared_between_diseases: Option<f64>,
    pub surviving_permutation: Option<f64>,
    pub replication_per_disease: BTreeMap<String, f64>,
    pub replication: Option<f64>,
}
