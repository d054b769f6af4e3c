//! The one donor-level model: response ~ case + covariates (+ donor, where paired).
//!
//! It is fitted under many labellings at once: the observed one, permuted ones for the null, and
//! ones that leave a donor out. Whatever does not depend on the labels is computed once.

mod labellings;

use ndarray::{Array1, Array2, Axis, Zip};

use crate::design::{Covariate, Nuisance, Unit};
use crate::numerics::dense::{gram, product};
use crate::numerics::summary::{median, trend, winsorise};
pub(crate) use labellings::{Labelling, Labellings};

/// The degrees of freedom that the variance of like responses is worth.
const PRIOR_DF: f32 = 4.0;

/// The model for the units that one stratum has.
pub(crate) struct DonorModel {
    /// The design's number of each member.
    pub units: Vec<usize>,
    pub weights: Vec<f32>,
    /// The covariates that this stratum has too few donors for.
    pub unadjusted: Vec<String>,
    nuisance: Nuisance,
    /// Members × labellings: the case indicator less the nuisance, of unit length.
    directions: Array2<f32>,
    /// The length that each direction had; zero where an arm is empty.
    lengths: Vec<f32>,
    df: Vec<f32>,
    /// Members × n: directions that absorb a left-out donor, and the labelling each belongs to.
    absorbers: Array2<f32>,
    absorbed_in: Vec<usize>,
}

/// Responses × members, made robust, weighted, and with the nuisance removed.
pub(crate) struct Responses {
    pub residuals: Array2<f32>,
    /// The typical variance of responses of like level.
    pub prior_variance: Vec<f32>,
}

impl Responses {
    /// Members × members: their inner products over all responses.
    pub fn gram(&self) -> Array2<f32> {
        gram(self.residuals.view())
    }
}

/// Responses × labellings.
pub(crate) struct Fit {
    /// Cases less controls.
    pub effect: Array2<f32>,
    /// The effect over its moderated standard error.
    pub t: Array2<f32>,
}

impl Fit {
    /// Each effect, shrunk towards zero as far as donors disagree on it.
    pub fn shrunk(&self) -> Array2<f32> {
        const HALVING_T_SQUARED: f32 = 4.0;
        Zip::from(&self.effect)
            .and(&self.t)
            .map_collect(|effect, t| effect * t * t / (t * t + HALVING_T_SQUARED))
    }
}

impl DonorModel {
    pub fn new(
        design: &[Unit],
        covariates: &[Covariate],
        units: Vec<usize>,
        weights: Vec<f32>,
        labels: &[Labelling],
    ) -> Self {
        let arms = |is_case: &[bool]| units.iter().map(|&unit| is_case[unit]).collect::<Vec<_>>();
        let observed = arms(&labels[0].is_case);
        let mut nuisance = Nuisance::new(design, &units, &weights);
        let mut unadjusted = Vec::new();
        for covariate in covariates {
            match nuisance.with(covariate) {
                extended if extended.can_estimate(&observed) => nuisance = extended,
                _ => unadjusted.push(covariate.name.clone()),
            }
        }

        let mut directions = Array2::zeros((units.len(), labels.len()));
        let (mut lengths, mut df) = (Vec::new(), Vec::new());
        let (mut absorbers, mut absorbed_in) = (Vec::new(), Vec::new());
        for (at, labelling) in labels.iter().enumerate() {
            let is_out = |&member: &usize| labelling.is_out[units[member]];
            let (reduced, added) = nuisance.without((0..units.len()).filter(is_out));
            let (direction, length) = reduced.direction(&arms(&labelling.is_case));
            directions.column_mut(at).assign(&direction);
            lengths.push(length);
            df.push(reduced.df().saturating_sub(1) as f32);
            absorbed_in.extend(added.iter().map(|_| at));
            absorbers.extend(added);
        }
        let absorbers =
            Array2::from_shape_fn((units.len(), absorbers.len()), |(i, k)| absorbers[k][i] as f32);
        Self {
            units,
            weights,
            unadjusted,
            nuisance,
            directions,
            lengths,
            df,
            absorbers,
            absorbed_in,
        }
    }

    /// Prepares `values` (responses × members). `level` says which responses are alike.
    ///
    /// Each response's most extreme donor on either side is pulled in to the next, whatever the
    /// labels, so what only one donor shows is no evidence. Two donors of an arm are enough.
    pub fn responses(&self, mut values: Array2<f32>, level: Option<&[f32]>) -> Responses {
        let df = self.nuisance.df().max(1) as f32;
        let mut scratch = vec![0.0; self.units.len()];
        let variances: Vec<f32> = (values.rows_mut().into_iter())
            .map(|mut row| {
                row.assign_to(&mut scratch[..]);
                self.nuisance.remove_from(&mut scratch);
                // Taken before clipping, which would leave two-donor arms no variance at all.
                let variance = scratch.iter().map(|value| value * value).sum::<f32>() / df;
                row.assign_to(&mut scratch[..]);
                winsorise(&mut scratch);
                self.nuisance.remove_from(&mut scratch);
                row.assign(&ndarray::aview1(&scratch));
                variance
            })
            .collect();
        let prior_variance = match level {
            Some(level) => trend(level, &variances),
            None => vec![median(variances.iter().copied()); variances.len()],
        };
        Responses { residuals: values, prior_variance }
    }

    /// Takes linear combinations of prepared responses, which need no more preparing, as responses.
    pub fn adopt(&self, residuals: Array2<f32>) -> Responses {
        let df = self.nuisance.df().max(1) as f32;
        let typical = median(residuals.rows().into_iter().map(|row| row.dot(&row) / df));
        Responses { prior_variance: vec![typical; residuals.nrows()], residuals }
    }

    pub fn fit(&self, responses: &Responses) -> Fit {
        let residuals = responses.residuals.view();
        let mut effect = product(residuals, self.directions.view());
        let absorbed = product(residuals, self.absorbers.view());
        let mut t = Array2::zeros(effect.dim());
        let inverse_lengths: Vec<f32> = self
            .lengths
            .iter()
            .map(|&length| if length > 0.0 { 1.0 / length } else { 0.0 })
            .collect();
        let mut unexplained = vec![0.0; self.lengths.len()];
        for (response, row) in residuals.rows().into_iter().enumerate() {
            unexplained.fill(row.dot(&row));
            for (&labelling, part) in self.absorbed_in.iter().zip(absorbed.row(response)) {
                unexplained[labelling] -= part * part;
            }
            let prior = PRIOR_DF * responses.prior_variance[response] + 1e-12;
            Zip::from(effect.row_mut(response))
                .and(t.row_mut(response))
                .and(&unexplained)
                .and(&self.df)
                .and(&inverse_lengths)
                .for_each(|along, t, unexplained, df, inverse_length| {
                    let squares = (unexplained - *along * *along).max(0.0);
                    *t = *along * ((PRIOR_DF + df) / (prior + squares)).sqrt();
                    *along *= inverse_length;
                });
        }
        Fit { effect, t }
    }

    /// Per response, the share of members on their own arm's side of the midpoint between the arms.
    pub fn agreement(&self, responses: &Responses) -> Vec<f32> {
        let direction = self.directions.column(0);
        let roots: Array1<f32> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        let expected = &direction / &roots;
        let side_mean = |sign: f32| {
            let side: Vec<f32> = expected.iter().copied().filter(|x| x * sign > 1e-4).collect();
            side.iter().sum::<f32>() / side.len().max(1) as f32
        };
        let midpoint = (side_mean(1.0) + side_mean(-1.0)) / 2.0;
        let informative: Vec<usize> =
            (0..expected.len()).filter(|&member| expected[member].abs() > 1e-4).collect();
        responses
            .residuals
            .map_axis(Axis(1), |row| {
                let along = row.dot(&direction);
                let agrees = |&&at: &&usize| {
                    (row[at] / roots[at] - along * midpoint) * along * expected[at] > 0.0
                };
                informative.iter().filter(agrees).count() as f32 / informative.len().max(1) as f32
            })
            .to_vec()
    }

    /// Members × labellings: one direction per permutation, for [`DonorModel::separation`].
    pub fn directions_of(&self, labels: &[Vec<bool>]) -> Array2<f32> {
        let mut directions = Array2::zeros((self.units.len(), labels.len()));
        for (mut column, labelling) in directions.columns_mut().into_iter().zip(labels) {
            let arms: Vec<bool> = self.units.iter().map(|&unit| labelling[unit]).collect();
            column.assign(&self.nuisance.direction(&arms).0);
        }
        directions
    }

    /// For each direction, the squared distance between the arms over all responses, less what
    /// each donor's own noise adds, so that an arm of noisier donors is not a difference.
    pub fn separation(&self, mut gram: Array2<f32>, directions: &Array2<f32>) -> Vec<f32> {
        for (own, leverage) in gram.diag_mut().into_iter().zip(self.nuisance.leverages()) {
            *own -= *own / (1.0 - leverage).max(1e-3);
        }
        (product(gram.view(), directions.view()) * directions).sum_axis(Axis(0)).to_vec()
    }
}

#[cfg(test)]
mod tests;
