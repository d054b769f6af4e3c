//! Intervals from resampling genes.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Measures, Order, quantile};

const RESAMPLES: u64 = 1000;

/// The middle 95% of a statistic over resamples of the genes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
}

impl Interval {
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        Self { low: quantile(&values, 1, 40), high: quantile(&values, 39, 40) }
    }
}

/// An order's metrics on each resample.
pub(crate) type Resamples = Vec<Measures>;

/// Gold genes and the others are drawn apart, so that prevalence stays as it is. The draws depend
/// on `gold` alone: resamples of two orders of one universe are paired.
pub(crate) fn resample(order: &Order, gold: &[bool]) -> Resamples {
    let groups: (Vec<_>, Vec<_>) = (0..gold.len()).partition(|&gene| gold[gene]);
    let draw = |resample| {
        let mut random = ChaCha8Rng::seed_from_u64(resample);
        let mut weights = vec![0; gold.len()];
        for group in [&groups.0, &groups.1] {
            // Scaling 32 random bits is even to one part in 100,000, and gives one result everywhere.
            for _ in 0..group.len() {
                let place = (u64::from(random.r#gen::<u32>()) * group.len() as u64) >> 32;
                weights[group[place as usize]] += 1;
            }
        }
        order.measure(gold, &weights)
    };
    (0..RESAMPLES).into_par_iter().map(draw).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_auroc_interval_has_the_width_that_theory_gives() {
        let gold: Vec<_> = (0..1000).map(|gene| gene % 10 == 5).collect();
        let scores: Vec<_> = (0..1000).map(f64::from).collect();
        let interval = Interval::of(resample(&Order::new(&scores), &gold).iter().map(|m| m.auroc));
        let standard_error = (1001.0_f64 / (12.0 * 100.0 * 900.0)).sqrt();
        let ratio = (interval.high - interval.low) / (2.0 * 1.96 * standard_error);
        assert!(
            (0.9..1.1).contains(&ratio) && interval.low < 0.5 && 0.5 < interval.high,
            "{ratio}"
        );
    }
}
