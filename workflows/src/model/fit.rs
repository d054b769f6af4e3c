//! Fitting the donor model to many responses: genes, principal components or neighbourhoods.

use std::array::from_fn;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, Zip};
use statrs::function::erf::erfc;

use super::DonorModel;
use super::empirical_bayes::{Posterior, Prior};
use crate::numerics::least_squares::{LANES, Lanes, Solver};

/// What is measured in each donor.
#[derive(Clone, Copy)]
pub(crate) struct Responses<'a> {
    /// The model's rows × responses.
    pub values: ArrayView2<'a, f32>,
    /// The same shape: precision weights, zero for a missing value. `None` weights by member.
    pub weights: Option<ArrayView2<'a, f32>>,
    /// Responses of like level have like variance. `None` takes all to be alike.
    pub level: Option<&'a [f32]>,
}

/// The ordinary fit to all donors, which is what readers are shown.
pub(crate) struct Estimates {
    /// Cases less controls.
    pub effect: Vec<f32>,
    /// The inverse of its variance, in units of the residual one; zero where the groups cannot be compared.
    pub information: Vec<f32>,
    pub variances: Vec<Posterior>,
    /// The effect's z-score once the extreme donors are winsorised.
    pub robust_z: Vec<f32>,
    /// The donors with a value: controls, then cases.
    pub donors: Vec<[u32; 2]>,
}

/// The fits that workflows score by, with each response's extreme donors winsorised.
pub(crate) struct Fit {
    /// Responses × analyses: cases less controls, or zero where the groups cannot be compared.
    pub effect: Array2<f32>,
    /// The same shape: the moderated t as a normal score.
    pub z: Array2<f32>,
    pub ordinary: Estimates,
}

/// One response's fit, before its variance is moderated.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    effect: f32,
    information: f32,
    pub squares: f32,
    pub df: f32,
    donors: [u32; 2],
}

/// A gene follows a covariate at this p-value, which hardly any reaches by chance.
const FOLLOWING: f64 = 1e-4;

/// The natural-log fold change that is worth one standard error of certainty.
pub(crate) const UNIT_CHANGE: f32 = 0.2;

/// The signed cube root of z² × an effect in multiples of its unit: the scale of every workflow.
///
/// A z-score alone favours steady but tiny changes, and an effect alone noisy ones. This stays on
/// the scale of a z-score where the effect is about z units.
pub(crate) fn evidence(z: f32, effect: f32) -> f32 {
    (z * z * effect).cbrt()
}

/// How much of an estimate to believe, where it is one of many and some are large by chance: half at
/// a z-score of 2.
pub(crate) fn shrinkage(z: f32) -> f32 {
    z * z / (z * z + 4.0)
}

impl Fit {
    /// Responses × analyses: the [`evidence`], given each response's `unit`.
    pub fn evidence(&self, unit: impl Fn(usize) -> f32) -> Array2<f32> {
        Zip::indexed(&self.effect)
            .and(&self.z)
            .map_collect(|(at, _), effect, &z| evidence(z, effect / unit(at)))
    }
}

impl DonorModel {
    /// Fits members × responses, weighted by member.
    pub fn fit_members(&self, values: ArrayView2<f32>, level: Option<&[f32]>) -> Fit {
        self.fit(Responses { values: self.nuisance.by_row(values).view(), weights: None, level })
    }

    /// Fits genes, and reports those that follow the fullest model's further covariates with these.
    /// Also gives, as genes × analyses, the share of each winsorised effect that they then leave.
    pub fn fit_genes(&self, responses: Responses) -> (Fit, Option<Array2<f32>>) {
        let mut fit = self.fit(responses);
        if self.fullest.df() == self.nuisance.df() {
            return (fit, None);
        }
        let full = Self { nuisance: self.fullest.clone(), ..self.clone() }.fit(responses);
        // No effect in either gives NaN, which is no share.
        let mut kept = (full.effect / &fit.effect)
            .mapv_into(|share| if share > 0.0 { share.min(1.0) } else { 0.0 });
        let (own, other) = (&mut fit.ordinary, full.ordinary);
        for (at, mut kept) in kept.rows_mut().into_iter().enumerate() {
            if other.variances[at].improves_on(&own.variances[at]) <= FOLLOWING {
                (own.effect[at], own.information[at]) = (other.effect[at], other.information[at]);
                (own.variances[at], own.robust_z[at]) = (other.variances[at], other.robust_z[at]);
            } else {
                kept.fill(1.0);
            }
        }
        (fit, Some(kept))
    }

    pub fn fit(&self, responses: Responses) -> Fit {
        let count = responses.values.ncols();
        let lines = self.lines(responses, &self.left_out);
        let (ordinary, robust) = lines.view().split_at(Axis(1), 1);
        let part = |of: fn(&Line) -> f32| ordinary.iter().map(of).collect::<Vec<_>>();
        let flat = vec![0.0; count];
        let prior = Prior::new(
            &part(|line| line.squares),
            &part(|line| line.df),
            responses.level.unwrap_or(&flat),
            self.most_prior_df,
        );
        let z = Zip::indexed(robust).map_collect(|(at, _), line| {
            let (variance, df) = prior.moderate(at, line.squares, line.df);
            normal_score(
                line.effect / (variance.max(f32::MIN_POSITIVE) / line.information).sqrt(),
                df,
            )
        });
        let posterior = |(at, line): (usize, &Line)| prior.posterior(at, line.squares, line.df);
        let ordinary = Estimates {
            effect: part(|line| line.effect),
            information: part(|line| line.information),
            variances: ordinary.iter().enumerate().map(posterior).collect(),
            robust_z: z.column(0).to_vec(),
            donors: ordinary.iter().map(|line| line.donors).collect(),
        };
        Fit { effect: robust.map(|line| line.effect), z, ordinary }
    }

    /// Responses × fits: the ordinary one, then a winsorised one without each of `left_out`.
    pub(super) fn lines(&self, responses: Responses, left_out: &[Range<usize>]) -> Array2<Line> {
        let rows = &self.nuisance.rows;
        let in_groups =
            [0, 1].map(|group| rows.iter().map(|row| row.donors[group] as u32).collect::<Vec<_>>());
        let interest: Vec<f32> =
            rows.iter().map(|row| row.of(|at| self.values[at].into()) as f32).collect();
        let nuisance = self.nuisance.columns();
        let mut solver = Solver::new(&nuisance, &interest);
        let mut weights: Vec<Lanes> =
            self.nuisance.roots.iter().map(|root| [root * root; LANES]).collect();
        let (mut values, mut removed) = (weights.clone(), Vec::new());

        let mut lines = Array2::<Line>::default((responses.values.ncols(), 1 + left_out.len()));
        for (tile, mut lines) in lines.axis_chunks_iter_mut(Axis(0), LANES).enumerate() {
            gather(responses.values, tile, &mut values);
            responses.weights.inspect(|own| gather(*own, tile, &mut weights));
            let counts = |row: usize, weights: &Lanes| -> [[u32; LANES]; 2] {
                from_fn(|group| from_fn(|at| in_groups[group][row] * u32::from(weights[at] > 0.0)))
            };
            let mut all = [[0; LANES]; 2];
            for (row, weights) in weights.iter().enumerate() {
                let own = counts(row, weights);
                all = from_fn(|group| from_fn(|at| all[group][at] + own[group][at]));
            }
            for (fit, out) in std::iter::once(&(0..0)).chain(left_out).enumerate() {
                if fit > 1 && out.is_empty() {
                    lines.rows_mut().into_iter().for_each(|mut line| line[fit] = line[1]);
                    continue;
                }
                // A block's first row has all of its donors.
                let fewer =
                    out.clone().next().map_or([[0; LANES]; 2], |row| counts(row, &weights[row]));
                removed.clear();
                removed.extend(weights[out.clone()].iter_mut().map(std::mem::take));
                let donors = |at: usize| [0, 1].map(|group| all[group][at] - fewer[group][at]);
                // A lone donor is its whole group, not an outlier.
                let winsorise = from_fn(|at| fit > 0 && donors(at).iter().all(|&count| count > 1));
                let found = solver.solve(&values, &weights, winsorise);
                weights[out.clone()].copy_from_slice(&removed);
                for (at, line) in lines.column_mut(fit).into_iter().enumerate() {
                    line.donors = donors(at);
                    if (0..2).all(|group| line.donors[group] as usize >= self.least[group]) {
                        (line.effect, line.information) =
                            (found.coefficient[at], found.information[at]);
                        (line.squares, line.df) = (found.residual_squares[at], found.df[at]);
                    }
                }
            }
        }
        lines
    }
}

/// Copies one tile of columns. Past the last column, lanes keep what they had.
fn gather(matrix: ArrayView2<f32>, tile: usize, target: &mut [Lanes]) {
    let columns =
        matrix.slice(ndarray::s![.., tile * LANES..matrix.ncols().min((tile + 1) * LANES)]);
    for (lanes, row) in target.iter_mut().zip(columns.rows()) {
        match row.as_slice().and_then(<[f32]>::as_array) {
            Some(whole) => *lanes = *whole,
            None => lanes.iter_mut().zip(row).for_each(|(lane, &value)| *lane = value),
        }
    }
}

/// The normal deviate with the tail of Student's t, by Wallace's approximation.
pub(crate) fn normal_score(t: f32, df: f32) -> f32 {
    ((8.0 * df + 1.0) / (8.0 * df + 3.0) * (df * (1.0 + (t * t / df).min(1e30)).ln()).sqrt())
        .copysign(t)
}

/// The p-value of a normal score, which is never zero.
pub(crate) fn two_sided(z: f32) -> f64 {
    erfc(f64::from(z.abs()) / std::f64::consts::SQRT_2).max(f64::MIN_POSITIVE)
}
