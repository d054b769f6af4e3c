//! The genes that rankings are judged over, and the metrics of one ranking there.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::metrics::{Draws, Interval, Measures, Order, Prior, Resamples};
use crate::{Error, Scores, Truth};

/// How well one ranking recovers a gold set. Hits are expectations under random tie-breaking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    /// Average precision over prevalence; chance is 1. The primary metric.
    pub lift: f64,
    /// The mean, over gold genes, of the precision at each one's score.
    pub average_precision: f64,
    /// The chance that a gold gene outscores another gene; a tie counts half.
    pub auroc: f64,
    /// Gold genes among the first 50.
    pub hits_at_50: f64,
    /// Gold genes among the first 100.
    pub hits_at_100: f64,
    /// Gold genes among the first 500.
    pub hits_at_500: f64,
    /// The AUROC of what expression level, annotation counts and gene type do not explain.
    /// It needs the data.
    pub beyond_prior_auroc: Option<f64>,
    /// 95% bootstrap intervals.
    pub intervals: Intervals,
}

/// The 95% bootstrap interval of each of the [`Metrics`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is documented in Metrics")]
pub struct Intervals {
    pub lift: Interval,
    pub auroc: Interval,
    pub hits_at_50: Interval,
    pub hits_at_100: Interval,
    pub hits_at_500: Interval,
    pub beyond_prior_auroc: Option<Interval>,
}

/// Genes in alphabetical order, so that resamples do not depend on any file's order.
pub(crate) struct Universe {
    pub genes: Vec<String>,
    pub gold: Vec<bool>,
    pub prior: Option<Prior>,
    draws: OnceLock<Draws>,
}

/// The measures of one order: on the genes as they are, and on each resample.
pub(crate) struct Sampled {
    pub point: Measures,
    pub resamples: Resamples,
}

/// One ranking, measured as it is and beyond the prior.
pub(crate) struct Judged {
    pub order: Order,
    pub plain: Sampled,
    residual: Option<Sampled>,
}

impl Universe {
    pub fn new(genes: Vec<String>, truth: &Truth) -> Result<Self, Error> {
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
        Ok(Self { genes, gold, prior: None, draws: OnceLock::new() })
    }

    pub fn gold_count(&self) -> usize {
        self.gold.iter().filter(|&&gold| gold).count()
    }

    pub fn measure(&self, order: &Order) -> Measures {
        order.measure(&self.gold)
    }

    /// `scores` has one value per gene of the universe.
    pub fn judge(&self, scores: &[f64]) -> Judged {
        let draws = self.draws.get_or_init(|| Draws::of_gold(&self.gold));
        let sample = |order: &Order| Sampled {
            point: self.measure(order),
            resamples: draws.measure(order, &self.gold, |gene| gene),
        };
        let order = Order::new(scores);
        let residual =
            self.prior.as_ref().map(|prior| sample(&Order::new(&prior.residual(scores))));
        Judged { plain: sample(&order), residual, order }
    }
}

/// A score for each of `genes`; those that the ranking lacks tie for last place.
pub(crate) fn align(genes: &[String], scores: &Scores) -> Vec<f64> {
    let scores: HashMap<_, _> = scores.genes.iter().map(|(gene, score)| (gene, *score)).collect();
    genes.iter().map(|gene| scores.get(gene).copied().unwrap_or(f64::NEG_INFINITY)).collect()
}

impl Judged {
    pub fn metrics(&self) -> Metrics {
        Metrics::mean(std::slice::from_ref(self))
    }
}

impl Metrics {
    /// The mean over rankings of one universe, with the interval of that mean.
    pub(crate) fn mean(rankings: &[Judged]) -> Self {
        let plain: Vec<_> = rankings.iter().map(|judged| &judged.plain).collect();
        let residuals: Option<Vec<_>> = rankings.iter().map(|one| one.residual.as_ref()).collect();
        let lift = estimate(&plain, |m| m.lift);
        let auroc = estimate(&plain, |m| m.auroc);
        let hits = [0, 1, 2].map(|cut| estimate(&plain, |m| m.hits[cut]));
        let beyond = residuals.map(|residuals| estimate(&residuals, |m| m.auroc));
        Self {
            lift: lift.0,
            average_precision: estimate(&plain, |m| m.average_precision).0,
            auroc: auroc.0,
            hits_at_50: hits[0].0,
            hits_at_100: hits[1].0,
            hits_at_500: hits[2].0,
            beyond_prior_auroc: beyond.map(|beyond| beyond.0),
            intervals: Intervals {
                lift: lift.1,
                auroc: auroc.1,
                hits_at_50: hits[0].1,
                hits_at_100: hits[1].1,
                hits_at_500: hits[2].1,
                beyond_prior_auroc: beyond.map(|beyond| beyond.1),
            },
        }
    }
}

fn estimate(samples: &[&Sampled], metric: impl Fn(&Measures) -> f64) -> (f64, Interval) {
    let mean = |value: &dyn Fn(&Sampled) -> f64| {
        samples.iter().map(|sample| value(sample)).sum::<f64>() / samples.len() as f64
    };
    let resamples = 0..samples[0].resamples.len();
    let resampled = resamples.map(|index| mean(&|sample| metric(&sample.resamples[index])));
    (mean(&|sample| metric(&sample.point)), Interval::of(resampled))
}
