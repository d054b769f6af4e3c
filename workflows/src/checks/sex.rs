//! Each donor's sex, from the genes of the Y chromosome.

use super::{Imbalance, compare, share_of};
use crate::cohort::Cohort;
use crate::genes::Chromosome;
use crate::numerics::summary::median;

/// Men have a larger share of their counts than this in those genes, in any tissue.
const LEAST_OF_A_MAN: f64 = 5e-5;
/// Mismapped and ambient reads give a woman less than this share of a typical man's.
const STRAY_READS: f64 = 0.1;
/// The counts that a man would have, for their absence to show a woman.
const TELLING_COUNTS: f64 = 10.0;

pub(super) fn check(cohort: &Cohort, libraries: &[u64]) -> Option<Imbalance> {
    if cohort.design.accounts_for_sex {
        return None;
    }
    // Pseudogenes draw reads from their copies on other chromosomes.
    let shares =
        share_of(cohort, libraries, |g| g.chromosome() == Chromosome::Y && g.is_protein_coding());
    let highest = shares.iter().copied().fold(0.0, f64::max);
    let high = shares.iter().filter(|&&share| share >= STRAY_READS * highest);
    let man = f64::from(median(high.map(|&share| share as f32)));
    let is_man = |(&share, &library): (&f64, &u64)| match share / man {
        _ if man < LEAST_OF_A_MAN || man * (library as f64) < TELLING_COUNTS => f64::NAN,
        relative if relative <= STRAY_READS => 0.0,
        relative if relative >= 2.0 * STRAY_READS => 1.0,
        _ => f64::NAN,
    };
    let values: Vec<f64> = shares.iter().zip(libraries).map(is_man).collect();
    let (men, t) = compare(cohort, &values)?;
    let gap = (men[1] - men[0]).abs();
    let [controls, cases] = men.map(|share| (100.0 * share).round());
    (gap >= 0.5 || (gap >= 0.2 && t >= 3.0)).then(|| Imbalance {
        values,
        warning: format!(
            "The arms differ in sex: by the genes of the Y chromosome, {cases}% of the cases and \
             {controls}% of the controls are male; name a column of it in covariate_keys, or \
             distrust the genes flagged sex_linked or confounded."
        ),
    })
}
