//! Each donor's pseudobulk profile, and what the donor model makes of each gene.
//!
//! **Purpose.** To give the workflows two things: every gene's own evidence, from all donors, and
//! the panel's profiles as features that do not depend on the labels.
//!
//! **Assumptions.** A change is worth more the surer and the larger it is, and less where it rests
//! on a few counts per donor.
//!
//! **When they fail.** A small change that matters, as in a dosage-sensitive gene, ranks below a
//! large one that does not. A change in a few of a type's cells hardly moves the pseudobulk.

use ndarray::{Array1, Array2, Axis, Zip};

use crate::cohort::{Cohort, Stratum};
use crate::design::blocks_per_group;
use crate::model::{DonorModel, Estimates, GroupCounts, LogCpm, UNIT_CHANGE, Voom};
use crate::numerics::summary::{median, quantile};

/// A change counts half where a typical library has this many effective counts of the gene.
const HALF_TRUST_COUNTS: f32 = 10.0;
/// Each feature's variance is raised by this quantile of all of them, so that a steady but tiny
/// change cannot lead.
const VARIANCE_FLOOR: f32 = 0.9;

pub(crate) struct Profiles {
    /// Genes × analyses: each gene's own signed evidence, about on the scale of a z-score.
    pub evidence: Array2<f32>,
    /// The panel's rows × genes: weighted, less the nuisance, winsorised and standardised.
    pub features: Array2<f32>,
    /// Genes × analyses: the share of each change that is left by covariates which those two lack.
    pub adjusted: Option<Array2<f32>>,
    /// The ordinary fit, in natural logs, with nothing winsorised.
    pub estimates: Estimates,
    /// The groups' effective counts.
    pub by_group: GroupCounts,
    /// Each gene's fitted share of the library in controls and in cases.
    pub shares: Vec<[f32; 2]>,
    /// In an interaction, the disease's mean effect over both levels.
    pub main_effects: Option<Vec<f32>>,
    /// The share of donors on their own group's side.
    pub agreement: Vec<f32>,
    /// The covariates that this stratum has too few donors for.
    pub unadjusted: Vec<String>,
    /// Each of the stratum's members' coefficient in an effect.
    pub coefficients: Vec<f32>,
}

impl Profiles {
    pub fn new(
        cohort: &Cohort,
        stratum: &Stratum,
        genes: &[usize],
        fano_factors: &Array1<f32>,
        everyone: &DonorModel,
        panel: &DonorModel,
    ) -> Self {
        let logs = LogCpm::new(cohort, stratum, genes);
        let voom = Voom::new(everyone, &logs);
        let (fit, adjusted) = everyone.fit_genes(voom.responses());
        let counts = &logs.shares * median(logs.sizes.iter().copied()) / fano_factors;
        let trust = &counts / (&counts + HALF_TRUST_COUNTS);
        let share = |level: f32| (level.exp() - logs.prior).max(0.0);
        let main_effects =
            cohort.design.main_effect(&everyone.units).map(|own| own.dot(&logs.values).to_vec());
        let (levels, effects) = main_effects
            .as_ref()
            .map_or((&voom.middle, &fit.ordinary.effect), |main| (&voom.level, main));
        let shares = (levels.iter().zip(effects))
            .map(|(level, effect)| [-0.5, 0.5].map(|side| share(level + side * effect)))
            .collect();
        // From here on, each donors × genes matrix is freed as soon as it has been read.
        drop(voom.weights);
        let agreement = agreement(everyone, voom.values, &fit.ordinary.effect);

        let chosen: Vec<usize> =
            panel.units.iter().filter_map(|unit| everyone.units.binary_search(unit).ok()).collect();
        let values = logs.values.select(Axis(0), &chosen);
        drop(logs.values);
        let mut residuals = panel.nuisance.residuals(panel.nuisance.by_row(values.view()));
        drop(values);
        let donors = blocks_per_group(panel.units.iter().map(|&unit| &cohort.design.units[unit]));
        if donors.iter().all(|&count| count > 1) {
            winsorise(&mut residuals);
            residuals = panel.nuisance.project(residuals);
        }
        Self {
            evidence: fit.evidence(|gene| UNIT_CHANGE / trust[gene]),
            features: standardise(residuals, &trust, logs.soup),
            adjusted,
            estimates: fit.ordinary,
            by_group: logs.by_group.effective(fano_factors),
            shares,
            main_effects,
            agreement,
            unadjusted: everyone.unadjusted.clone(),
            coefficients: everyone.coefficients(),
        }
    }
}

/// Clips each gene's largest residual to the size of its second largest, whatever their signs, so
/// that swapping a pair's labels changes nothing else.
fn winsorise(residuals: &mut Array2<f32>) {
    let (mut first, mut second) =
        (Array1::<f32>::zeros(residuals.ncols()), Array1::<f32>::zeros(residuals.ncols()));
    for row in residuals.rows() {
        Zip::from(&mut first).and(&mut second).and(row).for_each(|first, second, value| {
            (*first, *second) = (first.max(value.abs()), second.max(first.min(value.abs())));
        });
    }
    for row in residuals.rows_mut() {
        Zip::from(row).and(&second).for_each(|value, &most| *value = value.min(most).max(-most));
    }
}

fn standardise(
    residuals: Array2<f32>,
    trust: &Array1<f32>,
    soup: Option<Array1<f32>>,
) -> Array2<f32> {
    let mut squares = Array1::<f32>::zeros(residuals.ncols());
    residuals.rows().into_iter().for_each(|row| squares.zip_mut_with(&row, |sum, x| *sum += x * x));
    let floor = quantile(squares.iter().copied(), VARIANCE_FLOOR) + 1e-9;
    let scales = (trust / (squares + floor)).sqrt();
    let mut features = residuals * &scales;
    // An error in a donor's contamination is slight in each gene, but adds up over all of them.
    if let Some(soup) = soup.map(|soup| soup * scales) {
        let length = soup.dot(&soup) + 1e-20;
        for mut row in features.rows_mut() {
            row.scaled_add(-row.dot(&soup) / length, &soup);
        }
    }
    features
}

/// Per gene, the share of donors that agree with the sign of its effect: a pair by its own change,
/// another donor by its side of the midpoint between the groups.
fn agreement(model: &DonorModel, values: Array2<f32>, effects: &[f32]) -> Vec<f32> {
    let nuisance = &model.nuisance;
    let (residuals, direction) = (nuisance.residuals(values), model.direction());
    let expected = &direction / &nuisance.roots;
    let informative: Vec<usize> = (0..expected.len())
        .filter(|&row| expected[row].abs() > 1e-4 && nuisance.rows[row].donors != [0; 2])
        .collect();
    let side = |sign: f32| {
        let singles = informative.iter().filter(|&&row| !nuisance.rows[row].is_paired);
        crate::numerics::summary::mean(singles.map(|&row| expected[row]).filter(|x| x * sign > 0.0))
    };
    let mut midpoints = Array1::<f32>::zeros(effects.len());
    for (row, part) in residuals.rows().into_iter().zip(direction * (side(1.0) + side(-1.0)) / 2.0)
    {
        midpoints.scaled_add(part, &row);
    }
    let mut agreeing = Array1::<f32>::zeros(effects.len());
    for &row in &informative {
        let (root, is_single) = (nuisance.roots[row], f32::from(!nuisance.rows[row].is_paired));
        Zip::from(&mut agreeing).and(residuals.row(row)).and(&midpoints).and(effects).for_each(
            |count, value, midpoint, effect| {
                *count +=
                    f32::from((value / root - is_single * midpoint) * effect * expected[row] > 0.0)
            },
        );
    }
    (agreeing / informative.len().max(1) as f32).to_vec()
}
