//! The genes that rankings are judged over, and the metrics of one ranking there.
#![allow(missing_docs, reason = "docs/evaluation.md defines the metrics")]

use std::collections::HashSet;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::metrics::{Draws, Interval, Measures, Order, average, estimate};
use crate::prior::Prior;
use crate::{Error, Result, Truth};

/// How well one ranking recovers a gold set. Hits are expectations under random tie-breaking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub lift: f64,
    pub average_precision: f64,
    pub auroc: f64,
    pub hits_at_50: f64,
    pub hits_at_100: f64,
    pub hits_at_500: f64,
    /// It needs the data.
    pub beyond_prior_auroc: Option<f64>,
    pub intervals: Intervals,
}

/// The 95% bootstrap interval of each of the [`Metrics`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    pub lift: Interval,
    pub auroc: Interval,
    pub hits_at_50: Interval,
    pub hits_at_100: Interval,
    pub hits_at_500: Interval,
    pub beyond_prior_auroc: Option<Interval>,
}

/// A score that a workflow should beat. For permuted labels, its figures are means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub description: String,
    #[serde(flatten)]
    pub metrics: Metrics,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lift_per_permutation: Vec<f64>,
    /// The share of the workflow's top 100 that stays there under permuted labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_100_surviving: Option<f64>,
}

/// Genes in alphabetical order, so that resamples do not depend on any file's order.
pub(crate) struct Universe<'a> {
    pub genes: &'a [String],
    pub truth: &'a Truth,
    pub gold: Vec<bool>,
    prior: Option<Prior>,
    draws: OnceLock<Draws>,
}

/// One ranking, measured on the genes as they are and then on each resample.
pub(crate) struct Judged {
    pub order: Order,
    pub plain: Vec<Measures>,
    beyond_prior: Option<Vec<Measures>>,
}

impl<'a> Universe<'a> {
    pub fn new(genes: &'a [String], truth: &'a Truth, prior: Option<Prior>) -> Result<Self> {
        debug_assert!(genes.is_sorted());
        let members: HashSet<_> = truth.genes.iter().map(|gold| &gold.gene).collect();
        let gold: Vec<_> = genes.iter().map(|gene| members.contains(gene)).collect();
        let (size, wanted) = (genes.len(), members.len());
        if !gold.contains(&true) {
            return Err(Error::Input(format!(
                "None of the {wanted} gold genes is among the {size} genes to be scored; check \
                 that both sides name human genes."
            )));
        }
        if !gold.contains(&false) {
            return Err(Error::Input(format!(
                "All {size} genes to be scored are gold, so no order is better than another; rank \
                 every measured gene."
            )));
        }
        Ok(Self { genes, truth, gold, prior, draws: OnceLock::new() })
    }

    pub fn gold_count(&self) -> usize {
        self.gold.iter().filter(|&&gold| gold).count()
    }

    /// `scores` has one value per gene of the universe.
    pub fn judge(&self, scores: &[f64]) -> Judged {
        let draws = self.draws.get_or_init(|| Draws::of_gold(&self.gold));
        let measure = |order: &Order| draws.measure(order, &self.gold, |gene| gene);
        let order = Order::new(scores);
        let residual = self.prior.as_ref().map(|prior| Order::new(&prior.residual(scores)));
        Judged { plain: measure(&order), beyond_prior: residual.as_ref().map(measure), order }
    }
}

impl Judged {
    pub fn metrics(&self) -> Metrics {
        Metrics::mean(std::slice::from_ref(self))
    }
}

impl Metrics {
    /// The mean over rankings of one universe, with the interval of that mean.
    pub(crate) fn mean(rankings: &[Judged]) -> Self {
        let mean = |samples: &[&Vec<Measures>], metric: &dyn Fn(&Measures) -> f64| {
            estimate(average(samples.iter().map(|one| one.iter().map(metric).collect())))
        };
        let plain: Vec<_> = rankings.iter().map(|one| &one.plain).collect();
        let (lift, auroc) = (mean(&plain, &|m| m.lift), mean(&plain, &|m| m.auroc));
        let hits = [0, 1, 2].map(|cut| mean(&plain, &|m| m.hits[cut]));
        let beyond: Option<Vec<_>> = rankings.iter().map(|one| one.beyond_prior.as_ref()).collect();
        let beyond = beyond.map(|residuals| mean(&residuals, &|m| m.auroc)).unzip();
        Self {
            lift: lift.0,
            average_precision: mean(&plain, &|m| m.average_precision).0,
            auroc: auroc.0,
            hits_at_50: hits[0].0,
            hits_at_100: hits[1].0,
            hits_at_500: hits[2].0,
            beyond_prior_auroc: beyond.0,
            intervals: Intervals {
                lift: lift.1,
                auroc: auroc.1,
                hits_at_50: hits[0].1,
                hits_at_100: hits[1].1,
                hits_at_500: hits[2].1,
                beyond_prior_auroc: beyond.1,
            },
        }
    }
}
