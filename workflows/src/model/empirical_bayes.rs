//! Empirical-Bayes variances: with few donors, a response borrows from others of like level.
//!
//! The true variances are taken to follow a scaled inverse chi-squared distribution, whose scale
//! and degrees of freedom are found from the moments of the log variances, as limma does.
//!
//! A few genes, such as chemokines or those under a common genetic variant, differ between people
//! far more than that allows. Shrinking their variances would call them changed in most null studies,
//! so the reported test gives every gene a small prior chance of being one of them.

use genesift_core::statistics::trigamma;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};
use statrs::function::gamma::{digamma, ln_gamma};

use crate::numerics::summary::{Trend, mean, median};

/// The least spread of true log variances that is believed, which bounds the prior's weight.
const LEAST_SPREAD: f32 = 0.04;
/// The prior's weight where the donors leave nothing to estimate it from.
const UNINFORMED_DF: f32 = 4.0;
/// The prior of the hypervariable genes: their share, its weight, and its scale over the usual one.
const HYPERVARIABLE_SHARE: f64 = 0.05;
const HYPERVARIABLE_DF: f64 = 2.0;
const HYPERVARIABLE_SCALE: f64 = 2.0;

pub(crate) struct Prior {
    /// One per response.
    pub variances: Vec<f32>,
    pub df: f32,
}

impl Prior {
    /// From each response's residual sum of squares, its degrees of freedom and its level.
    /// Responses that are few, or move together, know less than they seem to: hence `most_df`.
    pub fn new(squares: &[f32], df: &[f32], level: &[f32], most_df: f32) -> Self {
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
        let variances = expected.iter().map(|log| (log + bias).exp()).collect();
        Self { variances, df: prior_df.min(most_df) }
    }

    pub fn posterior(&self, response: usize, squares: f32, df: f32) -> Posterior {
        Posterior { prior_variance: self.variances[response], prior_df: self.df, squares, df }
    }

    /// The posterior variance of one response, and its degrees of freedom.
    pub fn moderate(&self, response: usize, squares: f32, df: f32) -> (f32, f32) {
        ((self.df * self.variances[response] + squares) / (self.df + df), self.df + df)
    }
}

/// What is known of one response's variance, given its residuals.
#[derive(Clone, Copy)]
pub(crate) struct Posterior {
    prior_variance: f32,
    prior_df: f32,
    squares: f32,
    df: f32,
}

impl Posterior {
    /// The p-value of the moderated F-test for the terms that this fit has beyond a `smaller` one.
    pub fn improves_on(&self, smaller: &Self) -> f64 {
        let (terms, df) = (smaller.df - self.df, self.prior_df + self.df);
        let variance = (self.prior_df * self.prior_variance + self.squares) / df;
        let ratio = ((smaller.squares - self.squares) / terms / variance).clamp(0.0, 1e9);
        let null = FisherSnedecor::new(terms.into(), df.into()).ok().filter(|_| !ratio.is_nan());
        null.map_or(1.0, |null| null.sf(ratio.into()))
    }

    /// The standard error and the two-sided p-value of an `effect` with this much `information`:
    /// those of the moderated t under each prior, weighted by how well it explains the residuals.
    pub fn test(&self, effect: f32, information: f32) -> (f32, f64) {
        let (scale, squares, df) =
            (f64::from(self.prior_variance), f64::from(self.squares), f64::from(self.df));
        let under = |prior_df: f64, scale: f64| {
            let (prior_squares, total_df) = ((prior_df * scale).max(1e-30), prior_df + df);
            let log_likelihood = ln_gamma(total_df / 2.0) - ln_gamma(prior_df / 2.0)
                + (prior_df * prior_squares.ln() - total_df * (prior_squares + squares).ln()) / 2.0;
            let variance = (prior_squares + squares) / total_df / f64::from(information);
            let t = StudentsT::new(0.0, variance.sqrt(), total_df);
            (log_likelihood, variance, t.map_or(1.0, |t| 2.0 * t.sf(f64::from(effect.abs()))))
        };
        let usual = under(self.prior_df.into(), scale);
        let wide = under(HYPERVARIABLE_DF, HYPERVARIABLE_SCALE * scale);
        let odds = (usual.0 - wide.0).exp() * (1.0 - HYPERVARIABLE_SHARE) / HYPERVARIABLE_SHARE;
        let mixed = |usual: f64, wide: f64| usual + (wide - usual) / (1.0 + odds);
        (mixed(usual.1, wide.1).sqrt() as f32, mixed(usual.2, wide.2).max(f64::MIN_POSITIVE))
    }
}

/// The mean and the variance of ln(χ² / df).
fn log_moments(df: f32) -> (f32, f32) {
    let half = f64::from(df) / 2.0;
    ((digamma(half) - half.ln()) as f32, trigamma(half) as f32)
}

#[cfg(test)]
mod tests {
    use rand_distr::{ChiSquared, Distribution};

    use super::*;
    use crate::numerics::random::{Purpose, generator};

    #[test]
    fn p_values_are_uniform_far_into_the_tail_where_some_genes_are_hypervariable() {
        const DRAWS: usize = 100_000;
        let mut random = generator(0, Purpose::Sampling, 0);
        let mut chi_squared = |df: f32| ChiSquared::new(df).unwrap().sample(&mut random);
        let prior = Prior { variances: vec![1.0], df: 40.0 };
        let mut p_value = |at: usize| {
            let (scale, df) = if at.is_multiple_of(20) { (2.0, 2.0) } else { (1.0, 40.0) };
            let variance = scale * df / chi_squared(df);
            let posterior = prior.posterior(0, variance * chi_squared(4.0), 4.0);
            posterior.test((variance * chi_squared(1.0)).sqrt(), 1.0).1
        };
        let p_values: Vec<f64> = (0..DRAWS).map(&mut p_value).collect();
        for level in [0.5, 0.05, 0.001] {
            let expected = level * DRAWS as f64;
            let found = p_values.iter().filter(|&&p| p <= level).count() as f64;
            assert!((found - expected).abs() < 3.0 * expected.sqrt(), "{found} at {level}");
        }
    }

    #[test]
    fn the_prior_that_drew_the_variances_is_recovered() {
        let mut random = generator(0, Purpose::Sampling, 0);
        let mut chi_squared = |df: f32| ChiSquared::new(df).unwrap().sample(&mut random);
        let level: Vec<f32> = (0..20_000).map(|at| at as f32 / 10_000.0).collect();
        let draw = |level: &f32| level.exp() * 6.0 / chi_squared(6.0) * chi_squared(4.0);
        let squares: Vec<f32> = level.iter().map(draw).collect();
        let prior = Prior::new(&squares, &vec![4.0; level.len()], &level, f32::INFINITY);
        assert!((prior.df - 6.0).abs() < 0.6, "{}", prior.df);
        assert!(
            (mean(level.iter().zip(&prior.variances).map(|(x, v)| v / x.exp())) - 1.0).abs() < 0.05
        );
    }
}
