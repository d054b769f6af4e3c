//! Pseudobulk log CPM, made comparable between deep and shallow libraries.
//!
//! **Purpose.** The scale on which donors are compared. Libraries are normalised by the median of
//! ratios, and a prior count that follows the library's size keeps zeros finite. The log of a
//! small count is biased, and responds less to a change, the shallower its library. Both are
//! corrected by their exact values under Poisson sampling, so that a group with fewer cells or
//! reads does not seem to have lost its scarce genes. So is unequal contamination by other cells.
//!
//! **Assumptions.** Most well-expressed genes do not change.
//!
//! **When they fail.** If most genes move one way, the others seem to move the other way. The
//! prior count shrinks the fold change of a gene with only a few counts per donor.

use std::sync::LazyLock;

use ndarray::{Array1, Array2, Axis};

use super::GroupCounts;
use crate::cohort::{Cohort, Member, Stratum};
use crate::design::Design;
use crate::numerics::summary::{mean, median};

/// Added to the counts of a library of median size.
const PRIOR_COUNT: f32 = 1.0;
/// A gene tells a library's size where at least this many counts are expected of it.
const TELLING_COUNTS: f32 = 10.0;
const LEAST_TELLING_GENES: usize = 30;
/// With more, one read in a shallow library would become an enormous value.
const MOST_GAIN: f32 = 1.5;
/// A clean donor keeps at least this share of a gene's mean level, however much of that is soup.
const LEAST_FACTOR: f32 = 0.25;

pub(crate) struct LogCpm {
    /// Members × genes: ln(share of the library + `prior`). An unmeasured value is the gene's mean.
    pub values: Array2<f32>,
    /// Each member's normalised library size.
    pub sizes: Vec<f32>,
    /// Each member's group and visit.
    pub groups: Vec<usize>,
    /// Each gene's share of the libraries that measured it.
    pub shares: Array1<f32>,
    pub by_group: GroupCounts,
    /// The prior count, as a share of any library.
    pub prior: f32,
    /// For each member, the genes that it did not measure.
    pub unmeasured: Vec<Vec<usize>>,
    /// Where contamination was removed from a cell type, how each gene's value moves with it.
    pub soup: Option<Array1<f32>>,
}

impl LogCpm {
    /// `genes` are positions in the cohort's genes.
    pub fn new(cohort: &Cohort, stratum: &Stratum, genes: &[usize]) -> Self {
        let (members, coverage) = (&stratum.members, &cohort.coverage);
        let partial: Vec<usize> =
            (0..genes.len()).filter(|&at| !coverage.is_complete(genes[at])).collect();
        let unmeasured: Vec<Vec<usize>> = (members.iter())
            .map(|one| {
                partial
                    .iter()
                    .copied()
                    .filter(|&at| !coverage.is_measured(one.unit, genes[at]))
                    .collect()
            })
            .collect();
        let mut values = Array2::zeros((members.len(), genes.len()));
        let mut libraries = Vec::new();
        for (member, mut row) in members.iter().zip(values.rows_mut()) {
            let counts = member.totals.to_vec();
            row.iter_mut().zip(genes).for_each(|(value, &gene)| *value = counts[gene] as f32);
            let of_partial: u64 = partial.iter().map(|&at| counts[genes[at]]).sum();
            libraries.push((counts.iter().sum::<u64>() - of_partial).max(1) as f32);
        }
        let sizes = normalised(&values, &libraries, &partial);
        let mut logs = Self::of_counts(&cohort.design, members.iter(), values, sizes, unmeasured);
        if !stratum.contamination.is_empty() {
            let Self { values, shares, prior, .. } = &mut logs;
            // The slack leaves a gene that is too scarce to tell at 1.
            let ratios =
                (cohort.soup.select(Axis(0), genes) + *prior / 10.0) / (&*shares + *prior / 10.0);
            remove_contamination(values, &stratum.contamination, &ratios, shares, *prior);
            // In the whole tissue that is also how a gene moves with composition, which may be the disease.
            logs.soup = (!cohort.is_tissue(stratum))
                .then(|| (ratios - 1.0) * &*shares / (&*shares + *prior));
        }
        logs.fill(&partial);
        logs
    }

    /// Of any counts, as members × features, out of these `sizes`. What is unmeasured is still NaN.
    pub fn of_counts<'a>(
        design: &Design,
        members: impl Iterator<Item = &'a Member>,
        mut values: Array2<f32>,
        sizes: Vec<f32>,
        unmeasured: Vec<Vec<usize>>,
    ) -> Self {
        let groups: Vec<usize> = members.map(|one| design.units[one.unit].group()).collect();
        let by_group =
            GroupCounts::new(&values, &sizes, (&groups, design.question.groups()), &unmeasured);
        let shares = by_group.shares(by_group.groups());
        let prior = PRIOR_COUNT / median(sizes.iter().copied());
        let log_shares = shares.mapv(|share| share.max(1e-20).ln());
        let levels = shares.mapv(|share| (share + prior).ln());
        for ((mut row, &size), missing) in
            values.rows_mut().into_iter().zip(&sizes).zip(&unmeasured)
        {
            let (correction, log_size) = (Correction::new(prior * size), size.ln());
            for ((value, log_share), level) in row.iter_mut().zip(&log_shares).zip(&levels) {
                let (bias, gain) = correction.at(log_share + log_size);
                *value = level
                    + gain.min(MOST_GAIN) * (correction.log(*value) - log_size - level + bias);
            }
            missing.iter().for_each(|&gene| row[gene] = f32::NAN);
        }
        Self { values, sizes, groups, shares, by_group, prior, unmeasured, soup: None }
    }

    /// Gives the unmeasured values of these `features` the mean of the others.
    pub fn fill(&mut self, features: &[usize]) {
        for &feature in features {
            let mut column = self.values.column_mut(feature);
            let mean = mean(column.iter().copied().filter(|x| !x.is_nan()));
            column.mapv_inplace(|value| if value.is_nan() { mean } else { value });
        }
    }
}

/// Takes from each member's logs what its `excess` of the soup adds to them. `ratios` are the genes'
/// levels in the soup over their `shares`.
fn remove_contamination(
    logs: &mut Array2<f32>,
    excess: &[f32],
    ratios: &Array1<f32>,
    shares: &Array1<f32>,
    prior: f32,
) {
    let telling = ratios.iter().zip(shares).filter(|gene| *gene.1 >= TELLING_COUNTS * prior);
    let telling: Vec<f32> = telling.map(|gene| *gene.0).collect();
    for (mut row, excess) in logs.rows_mut().into_iter().zip(excess) {
        let factor = |ratio: f32| (1.0 + excess * (ratio - 1.0)).max(LEAST_FACTOR);
        // Normalising has already undone the typical gene's change.
        let usual = mean(telling.iter().map(|&ratio| factor(ratio).ln())).exp();
        for ((log, &ratio), share) in row.iter_mut().zip(ratios).zip(shares) {
            *log -= ((share * factor(ratio) / usual + prior) / (share + prior)).ln();
        }
    }
}

/// Each library times the median ratio of its counts to their expectation, so that a few dominant
/// genes do not make all others seem to fall. The `ignored` genes have no say.
fn normalised(counts: &Array2<f32>, libraries: &[f32], ignored: &[usize]) -> Vec<f32> {
    let inverses: Array1<f32> =
        libraries.iter().map(|size| 1.0 / size / libraries.len() as f32).collect();
    let mut shares = Array1::zeros(counts.ncols());
    counts
        .rows()
        .into_iter()
        .zip(&inverses)
        .for_each(|(row, &inverse)| shares.scaled_add(inverse, &row));
    ignored.iter().for_each(|&gene| shares[gene] = 0.0);
    let size = |(row, &library): (ndarray::ArrayView1<f32>, &f32)| {
        let ratios: Vec<f32> = (row.iter().zip(&shares))
            .filter(|(_, share)| *share * library >= TELLING_COUNTS)
            // A Poisson count's median lies a sixth below its mean.
            .map(|(count, share)| (count + 1.0 / 6.0) / (share * library))
            .collect();
        library
            * if ratios.len() < LEAST_TELLING_GENES { 1.0 } else { median(ratios).clamp(0.2, 5.0) }
    };
    counts.rows().into_iter().zip(libraries).map(size).collect()
}

/// The expected counts at which the correction is tabled: from e^FIRST to about 45, by e^STEP.
const FIRST: f32 = -7.0;
const STEP: f32 = 0.4;
const KNOTS: usize = 28;
/// No count beyond this has any probability at those means.
const COUNTS: usize = 96;

/// How ln(count + prior) of a Poisson count departs from ln(mean + prior), for one prior count.
struct Correction {
    prior: f32,
    logs: [f32; COUNTS],
    /// What to add to be right on average, and what to multiply a departure by to respond in full.
    knots: [(f32, f32); KNOTS + 1],
}

impl Correction {
    fn new(prior: f32) -> Self {
        static POISSON: LazyLock<Vec<(f64, Vec<f64>)>> = LazyLock::new(|| {
            use statrs::distribution::{Discrete, Poisson};
            let means = (0..KNOTS).map(|knot| f64::from(FIRST + STEP * knot as f32).exp());
            let table = |mean: f64| {
                let poisson = Poisson::new(mean).expect("the mean is positive");
                (mean, (0..COUNTS as u64).map(|count| poisson.pmf(count)).collect())
            };
            means.map(table).collect()
        });
        let logs: [f64; COUNTS + 1] =
            std::array::from_fn(|count| (count as f64 + f64::from(prior)).ln());
        // One knot past the table, where counts are large, nothing is corrected.
        let mut knots = [(0.0, 1.0); KNOTS + 1];
        for (knot, (mean, chances)) in knots.iter_mut().zip(POISSON.iter()) {
            let expect =
                |logs: &[f64]| chances.iter().zip(logs).map(|(p, log)| p * log).sum::<f64>();
            let (expected, with_prior) = (expect(&logs), mean + f64::from(prior));
            let slope = expect(&logs[1..]) - expected;
            *knot = ((with_prior.ln() - expected) as f32, (1.0 / (with_prior * slope)) as f32);
        }
        Self { prior, logs: std::array::from_fn(|count| logs[count] as f32), knots }
    }

    fn log(&self, count: f32) -> f32 {
        self.logs.get(count as usize).copied().unwrap_or_else(|| (count + self.prior).ln())
    }

    /// The bias and the gain where the expected count is e to the `log_mean`.
    fn at(&self, log_mean: f32) -> (f32, f32) {
        let place = ((log_mean - FIRST) / STEP).clamp(0.0, KNOTS as f32 - 1e-3);
        let knot = place as usize;
        let (low, high, part) = (self.knots[knot], self.knots[knot + 1], place - knot as f32);
        (low.0 + part * (high.0 - low.0), low.1 + part * (high.1 - low.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean corrected log ratio of a Poisson count with mean `actual`, where `usual` is expected.
    fn expected_change(prior: f32, usual: f32, actual: f32) -> f32 {
        let correction = Correction::new(prior);
        let (bias, gain) = correction.at(usual.ln());
        let (mut chance, mut sum) = ((-f64::from(actual)).exp(), 0.0);
        for count in 0..400 {
            sum += chance
                * f64::from(gain * (correction.log(count as f32) - (usual + prior).ln() + bias));
            chance *= f64::from(actual) / f64::from(count + 1);
        }
        sum as f32
    }

    #[test]
    fn libraries_of_any_size_agree_on_the_level_and_on_a_change() {
        for size in [0.05, 0.3, 1.0, 8.0] {
            for mean in [0.2, 1.0, 4.0, 30.0] {
                let change = |fold: f32| expected_change(size, mean * size, mean * size * fold);
                let ideal = ((1.2 * mean + 1.0) / (mean + 1.0)).ln();
                assert!(change(1.0).abs() < 0.015, "{size}, {mean}: {}", change(1.0));
                assert!(((change(1.2) - change(1.0)) / ideal - 1.0).abs() < 0.1, "{size}, {mean}");
            }
        }
    }
}
