//! What the expression itself says about how the arms' samples differ, and which genes that may
//! explain. It draws warnings and flags for the reader, and nothing here enters a score.

mod ambient;
mod copies;
mod flags;
mod mitochondria;
mod sex;

use crate::cohort::Cohort;
use crate::findings::Findings;
use crate::genes::Gene;
pub use flags::Flag;
pub(crate) use flags::flags;

/// A property of the samples in which the arms differ.
struct Imbalance {
    /// One for each unit; NaN where it is not known.
    values: Vec<f64>,
    warning: String,
}

impl Cohort {
    /// The flags of each of [`Cohort::genes`], but for [`Flag::Ambient`], which needs a ranking.
    pub fn flags(&self) -> Vec<Vec<Flag>> {
        flags(self)
    }
}

pub(crate) fn warn(cohort: &Cohort, findings: &mut Findings) {
    findings.warnings.extend(copies::check(cohort));
    let found = [sex::check(cohort), mitochondria::check(cohort), ambient::check(cohort)];
    findings.warnings.extend(found.into_iter().flatten().map(|one| one.warning));
}

/// Each unit's share of counts in the genes that pass `test`, of those that all units measured.
fn share_of(cohort: &Cohort, test: impl Fn(Gene) -> bool) -> Vec<f64> {
    let is_chosen = |&at: &usize| test(cohort.genes[at]) && cohort.coverage.is_complete(at);
    let genes: Vec<usize> = (0..cohort.genes.len()).filter(is_chosen).collect();
    let totals = cohort.tissue.members.iter().map(|member| &member.totals);
    totals
        .map(|own| {
            genes.iter().map(|&gene| own.get(gene)).sum::<u64>() as f64 / own.library() as f64
        })
        .collect()
}

/// The means of the controls' and the cases' known values, and Student's t for their difference.
fn compare(cohort: &Cohort, values: &[f64]) -> Option<([f64; 2], f64)> {
    let arms = [false, true].map(|arm| -> Vec<f64> {
        let own = values.iter().zip(&cohort.design.units).filter(|(_, unit)| unit.is_case == arm);
        own.map(|(&value, _)| value).filter(|value| value.is_finite()).collect()
    });
    let sizes = arms.each_ref().map(|arm| arm.len() as f64);
    let means = [0, 1].map(|arm| arms[arm].iter().sum::<f64>() / sizes[arm]);
    let squares = |arm: usize| arms[arm].iter().map(|x| (x - means[arm]).powi(2)).sum::<f64>();
    let variance = (squares(0) + squares(1)) / (sizes[0] + sizes[1] - 2.0).max(1.0);
    let error = (variance * (1.0 / sizes[0] + 1.0 / sizes[1])).sqrt().max(f64::MIN_POSITIVE);
    (!sizes.contains(&0.0)).then(|| (means, (means[1] - means[0]).abs() / error))
}

/// The arms' typical shares in percent, if they differ by two points, and their odds either `clear`
/// times over or, beyond the donors' own spread, by half.
fn unequal_shares(cohort: &Cohort, shares: &[f64], clear: f64) -> Option<[f64; 2]> {
    const POINTS: f64 = 2.0;
    let logit = |share: &f64| {
        let share = share.clamp(1e-3, 1.0 - 1e-3);
        (share / (1.0 - share)).ln()
    };
    let (means, t) = compare(cohort, &shares.iter().map(logit).collect::<Vec<_>>())?;
    let odds = (means[1] - means[0]).abs().exp();
    let percents = means.map(|mean| 100.0 / (1.0 + (-mean).exp()));
    let is_clear = odds >= clear || (odds >= 1.5 && t >= 3.0);
    (is_clear && (percents[1] - percents[0]).abs() >= POINTS).then_some(percents)
}
