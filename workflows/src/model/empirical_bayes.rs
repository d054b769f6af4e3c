//! Empirical-Bayes variances: with few donors, a response borrows from others of like level.
//!
//! The true variances are taken to follow a scaled inverse chi-squared distribution, whose scale
//! and degrees of freedom are found from the moments of the log variances, as limma does.

use statrs::function::gamma::digamma;

use crate::numerics::summary::{Trend, mean, median};

/// The least spread of true log variances that is believed, which bounds the prior's weight.
const LEAST_SPREAD: f32 = 0.04;
/// The prior's weight where the donors leave nothing to estimate it from.
const UNINFORMED_DF: f32 = 4.0;

pub(super) struct Prior {
    /// One per response.
    pub variances: Vec<f32>,
    pub df: f32,
}

impl Prior {
    /// From each response's residual sum of squares, its degrees of freedom and its level.
    pub fn new(squares: &[f32], df: &[f32], level: &[f32]) -> Self {
        let known: Vec<usize> = (0..df.len()).filter(|&at| df[at] > 0.0).collect();
        let typical = median(known.iter().map(|&at| squares[at] / df[at]).filter(|&one| one > 0.0));
        if typical == 0.0 {
            return Self { variances: vec![1.0; df.len()], df: UNINFORMED_DF };
        }
        let most = known.iter().map(|&at| df[at] as usize).max().unwrap_or(0);
        let moments: Vec<_> = (0..=most).map(|df| log_moments(df.max(1) as f32)).collect();
        let log = |&at: &usize| {
            (squares[at] / df[at]).max(1e-5 * typical).ln() - moments[df[at] as usize].0
        };
        let logs: Vec<f32> = known.iter().map(log).collect();
        let trend = Trend::new(&known.iter().map(|&at| level[at]).collect::<Vec<_>>(), &logs, mean);
        let expected: Vec<f32> = level.iter().map(|&level| trend.at(level)).collect();
        let excess =
            |(&at, log): (&usize, &f32)| (log - expected[at]).powi(2) - moments[df[at] as usize].1;
        let spread = mean(known.iter().zip(&logs).map(excess)).max(LEAST_SPREAD);
        // The trigamma function of x is close to 1 / (x − 1/2).
        let prior_df = 1.0 + 2.0 / spread;
        let bias = log_moments(prior_df).0;
        Self { variances: expected.iter().map(|log| (log + bias).exp()).collect(), df: prior_df }
    }

    /// The posterior variance of one response, and its degrees of freedom.
    pub fn moderate(&self, response: usize, squares: f32, df: f32) -> (f32, f32) {
        ((self.df * self.variances[response] + squares) / (self.df + df), self.df + df)
    }
}

/// The mean and the variance of ln(χ² / df).
fn log_moments(df: f32) -> (f32, f32) {
    const STEP: f64 = 1e-4;
    let half = f64::from(df) / 2.0;
    let trigamma = (digamma(half + STEP) - digamma(half - STEP)) / (2.0 * STEP);
    ((digamma(half) - half.ln()) as f32, trigamma as f32)
}

#[cfg(test)]
mod tests {
    use rand_distr::{ChiSquared, Distribution};

    use super::*;
    use crate::numerics::random::{Purpose, generator};

    #[test]
    fn the_prior_that_drew_the_variances_is_recovered() {
        let mut random = generator(0, Purpose::Sampling, 0);
        let mut chi_squared = |df: f32| ChiSquared::new(df).unwrap().sample(&mut random);
        let level: Vec<f32> = (0..20_000).map(|at| at as f32 / 10_000.0).collect();
        let draw = |level: &f32| level.exp() * 6.0 / chi_squared(6.0) * chi_squared(4.0);
        let squares: Vec<f32> = level.iter().map(draw).collect();
        let prior = Prior::new(&squares, &vec![4.0; level.len()], &level);
        assert!((prior.df - 6.0).abs() < 0.6, "{}", prior.df);
        assert!(
            (mean(level.iter().zip(&prior.variances).map(|(x, v)| v / x.exp())) - 1.0).abs() < 0.05
        );
    }
}
