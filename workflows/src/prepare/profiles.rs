//! Each unit's log expression, from the sums over all its cells.

use ndarray::Array2;

use crate::cohort::Stratum;
use crate::numerics::summary::median;

pub(crate) const PER_TEN_THOUSAND: f32 = 10_000.0;
/// A gene tells a unit's size where at least this many counts are expected of it.
const TELLING_COUNTS: f32 = 10.0;
const LEAST_TELLING_GENES: usize = 30;

/// Genes × members: ln(1 + counts per 10,000), free of the bias that shallow sums have.
pub(crate) fn profiles(stratum: &Stratum, genes: &[usize]) -> Array2<f32> {
    let members = &stratum.members;
    let libraries: Vec<f32> = members.iter().map(|m| m.totals.library().max(1) as f32).collect();
    let mut counts = Array2::zeros((members.len(), genes.len()));
    let mut shares = vec![0.0; genes.len()];
    for ((member, mut row), library) in members.iter().zip(counts.rows_mut()).zip(&libraries) {
        let totals = member.totals.to_vec();
        for ((count, share), &gene) in row.iter_mut().zip(&mut shares).zip(genes) {
            *count = totals[gene] as f32;
            *share += *count / library / members.len() as f32;
        }
    }

    // One count must not be a leap, so very shallow sums are put on a coarser scale.
    let scale = median(libraries.iter().copied()).min(PER_TEN_THOUSAND);
    for (mut row, &library) in counts.rows_mut().into_iter().zip(&libraries) {
        let size = library * size_factor(row.iter().copied(), &shares, library);
        let pseudocount = size / scale;
        for (count, share) in row.iter_mut().zip(&shares) {
            *count = (1.0 + *count / pseudocount).ln() + log_bias(share * size, pseudocount);
        }
    }
    counts.t().as_standard_layout().into_owned()
}

/// How far the mean of ln(1 + count / pseudocount) falls below its value at the mean, for a
/// Poisson count: a second-order expansion, bent to be right for rare genes too.
fn log_bias(expected: f32, pseudocount: f32) -> f32 {
    expected / (2.0 * (expected + pseudocount).powi(2) + 4.0 / 3.0 * pseudocount)
}

/// The median ratio of counts to their expectation, so that a few dominant genes do not make
/// all others seem to fall.
fn size_factor(counts: impl Iterator<Item = f32>, shares: &[f32], library: f32) -> f32 {
    let ratios: Vec<f32> = (counts.zip(shares))
        .filter(|(_, share)| *share * library >= TELLING_COUNTS)
        // A Poisson count's median lies a sixth below its mean.
        .map(|(count, share)| (count + 1.0 / 6.0) / (share * library))
        .collect();
    if ratios.len() < LEAST_TELLING_GENES { 1.0 } else { median(ratios).clamp(0.2, 5.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bias_matches_the_poisson_sum() {
        for pseudocount in [1.0f32, 3.0, 20.0] {
            for mean in [0.1f32, 1.0, 5.0, 30.0] {
                let mut probability = (-mean).exp();
                let mut expected_log = 0.0;
                for count in 1..200 {
                    probability *= mean / count as f32;
                    expected_log += probability * (count as f32 / pseudocount).ln_1p();
                }
                let exact = (mean / pseudocount).ln_1p() - expected_log;
                assert!((log_bias(mean, pseudocount) - exact).abs() < 0.2 * exact + 1e-5);
            }
        }
    }
}
