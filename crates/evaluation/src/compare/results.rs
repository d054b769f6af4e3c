//! The content of `comparison.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{DataSummary, LiftRatio, Replication, Summary};
use crate::{Baseline, Error, Interval, Limits, Manifest, Metrics, files};

/// Everything that `rank compare` found. It displays as Markdown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of this format.
    pub format_version: u32,
    /// The version of genesift that ran.
    pub product_version: String,
    /// Every workflow under every variant.
    pub candidates: Vec<Candidate>,
    /// The simplest candidate, which tables take differences from.
    pub reference: String,
    /// What the selection rule chose; none if no indication with truth is left to select on, or
    /// no candidate is eligible.
    pub selection: Option<Selection>,
    /// The results per indication that has a truth.
    pub indications: Vec<Indication>,
    /// Each ranking against every other indication's truth.
    pub cross_scores: Vec<CrossScore>,
    /// How much each candidate's top 100 agrees between two indications.
    pub indication_overlaps: Vec<IndicationOverlap>,
    /// Every indication, with or without truth.
    #[serde(default)]
    pub data: Vec<DataSummary>,
    /// The headline figures of each candidate, then of each baseline.
    #[serde(default)]
    pub summaries: Vec<Summary>,
    /// Replication, for every directed pair of studies of one disease.
    #[serde(default)]
    pub replications: Vec<Replication>,
    /// Ratios of geometric-mean lift, for every ordered pair of candidates.
    #[serde(default)]
    pub lift_ratios: Vec<LiftRatio>,
    /// The study's limits, if it sets any.
    #[serde(default)]
    pub limits: Option<Limits>,
    /// The candidates that break a limit, and how.
    #[serde(default)]
    pub beyond_limits: BTreeMap<String, String>,
}

impl Comparison {
    /// Reads a `comparison.json`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        files::read_versioned(path, "comparison")
    }

    /// The candidate that summaries are about: the selected one, or else the reference.
    pub(super) fn featured(&self) -> &str {
        self.selection.as_ref().map_or(&self.reference, |selection| &selection.selected)
    }

    /// Those that any indication has metrics of.
    pub(super) fn baseline_names(&self) -> BTreeSet<&str> {
        self.indications.iter().flat_map(|one| one.baselines.keys()).map(String::as_str).collect()
    }
}

/// A workflow under one variant of the params.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// `<workflow>`, or `<workflow>_<variant>`.
    pub name: String,
    /// The workflow's name.
    pub workflow: String,
    /// The variant's name, if the study has variants.
    pub variant: Option<String>,
    /// Whether it spreads evidence over gene sets.
    pub annotated: bool,
    /// The geometric mean of its lift within each disease and then over diseases, on the
    /// indications that are not held out.
    pub geometric_mean_lift: Option<f64>,
    /// Whether it is an ablation: reported, and never selected.
    #[serde(default)]
    pub ablation: bool,
}

/// The outcome of the selection rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Selection {
    /// The chosen candidate.
    pub selected: String,
    /// Which rule applied, in a sentence.
    pub rule: String,
    /// The indications that it was applied to.
    pub indications: Vec<String>,
    /// Each change of incumbent, in order.
    pub replacements: Vec<Replacement>,
    /// The candidates that the study bars from selection, and why.
    pub barred: std::collections::BTreeMap<String, String>,
}

/// One change of incumbent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replacement {
    /// The candidate that lost its place.
    pub incumbent: String,
    /// Those that beat it, the simplest first and then the highest lift. The first won.
    pub challengers: Vec<String>,
}

/// The results on one indication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Indication {
    /// Its name in the study.
    pub name: String,
    /// Whether it is only reported, and never used to select.
    pub held_out: bool,
    /// The name of the data file.
    pub data: String,
    /// The gold set's manifest.
    pub truth: Manifest,
    /// How many genes the rankings are judged over.
    pub universe_genes: usize,
    /// How many of them are gold.
    pub gold_in_universe: usize,
    /// One per candidate, in the order of [`Comparison::candidates`].
    pub outcomes: Vec<Outcome>,
    /// The baselines that run no workflow.
    pub baselines: BTreeMap<String, Baseline>,
    /// Paired differences, for every ordered pair of candidates.
    pub differences: Vec<Difference>,
    /// Agreement of the top 100, for every unordered pair of candidates.
    pub overlaps: Vec<Overlap>,
    /// Sentences on whatever was renamed, merged or left out.
    pub warnings: Vec<String>,
}

impl Indication {
    /// How `candidate` differs from `reference`; none if they are the same.
    pub fn difference(&self, candidate: &str, reference: &str) -> Option<&Difference> {
        self.differences.iter().find(|d| d.candidate == candidate && d.reference == reference)
    }

    /// How many genes of their top 100 two candidates share; none if they are the same.
    pub fn shared_top_100(&self, a: &str, b: &str) -> Option<f64> {
        let is_pair = |one: &&Overlap| one.candidates == [a, b] || one.candidates == [b, a];
        self.overlaps.iter().find(is_pair).map(|overlap| overlap.shared_top_100)
    }

    /// The candidates, then the baselines, which have no outcome.
    pub(super) fn rows(&self) -> impl Iterator<Item = (&str, &Metrics, Option<&Outcome>)> {
        let outcomes = self.outcomes.iter().map(|one| (&*one.candidate, &one.metrics, Some(one)));
        outcomes.chain(self.baselines.iter().map(|(name, one)| (&**name, &one.metrics, None)))
    }

    pub(super) fn row(&self, name: &str) -> Option<(&Metrics, Option<&Outcome>)> {
        self.rows().find(|row| row.0 == name).map(|(_, metrics, outcome)| (metrics, outcome))
    }

    /// The name, with whatever a reader must know before trusting its numbers.
    pub(super) fn title(&self) -> String {
        let notes =
            [(self.held_out, " (held out)"), (self.truth.approximate, " (approximate truth)")];
        notes.iter().filter(|note| note.0).fold(self.name.clone(), |title, note| title + note.1)
    }
}

/// One candidate on one indication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The candidate's name.
    pub candidate: String,
    /// The workflow's name.
    pub workflow: String,
    /// The variant's name, if the study has variants.
    pub variant: Option<String>,
    /// Whether it spread evidence over gene sets.
    pub annotated: bool,
    /// The ranking's file, relative to the output folder.
    pub ranking: String,
    /// Its metrics; in JSON they stand beside these fields.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The same candidate on permuted donor labels.
    pub permuted_labels: Option<Baseline>,
}

/// A candidate's metrics less another's, with intervals from the same resamples of the genes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The candidate.
    pub candidate: String,
    /// The one that is subtracted.
    pub reference: String,
    /// The difference in lift.
    pub lift: f64,
    /// Its 95% interval.
    pub lift_interval: Interval,
    /// The difference in AUROC.
    pub auroc: f64,
    /// Its 95% interval.
    pub auroc_interval: Interval,
}

/// Agreement between two candidates on one indication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// Their names.
    pub candidates: [String; 2],
    /// Genes in both top 100s.
    pub shared_top_100: f64,
}

/// Agreement between two indications under one candidate. Little is good if they differ in disease.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndicationOverlap {
    /// The candidate.
    pub candidate: String,
    /// The indications' names.
    pub indications: [String; 2],
    /// Genes in both top 100s.
    pub shared_top_100: f64,
}

/// A ranking of one indication, scored against the truth of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrossScore {
    /// The candidate.
    pub candidate: String,
    /// The indication that was ranked, which sets the universe.
    pub indication: String,
    /// The indication whose truth it is scored against.
    pub truth: String,
    /// Whether that truth is approximate.
    pub approximate: bool,
    /// Average precision over prevalence.
    pub lift: f64,
    /// The area under the ROC curve.
    pub auroc: f64,
    /// Gold genes among the first 100.
    pub hits_at_100: f64,
}
