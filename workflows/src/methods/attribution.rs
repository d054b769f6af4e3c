//! Classifier attribution: multivariate signal that carries to unseen donors.
//!
//! **Purpose.** A ridge classifier learns to tell case donors from controls by all genes at once,
//! and is explained on each donor that it has not seen. The integrated gradient of a linear score
//! is exact: a gene's weight times its departure from the mean donor. Noise that the classifier
//! learned does not recur in the held-out donor, and earns nothing on average. Unlike `contrast`,
//! it discounts genes that merely follow a programme on which donors differ anyway. A gene scores
//! the root of its attribution, summed over donors.
//!
//! **Assumptions.** Cases resemble each other, and a straight boundary divides them from controls.
//!
//! **When they fail.** Subtypes that change different genes cancel. With two donors a group, each
//! held-out fit learns that group from one person.

use ndarray::{Array1, Array2, Zip};

use super::{Method, Scores, scale_to};
use crate::model::DonorModel;
use crate::numerics::dense::{gram, product};
use crate::numerics::ridge::{ABSORBED, Dual};
use crate::prepare::Prepared;

/// The penalty, in squared lengths of a typical donor's features.
const RIDGE: f32 = 2.0;

pub(crate) struct Attribution;

impl Method for Attribution {
    fn score(&self, stratum: &Prepared) -> Scores {
        let Prepared { model, profiles, .. } = stratum;
        let gram = gram(profiles.features.t());
        let penalty = RIDGE * gram.diag().mean().unwrap_or(0.0) + 1e-20;
        let mut dual = Dual::new((&gram / penalty).view());
        model.nuisance.basis().columns().into_iter().for_each(|term| dual.absorb(term));

        // Where a block also has a mean, that row stays in the fit with a target of zero.
        let left_out: Vec<_> = model.left_out.iter().map(|rows| rows.clone().next()).collect();
        let held_out = attributions(&profiles.features, &dual, &targets(model), &left_out);
        let roots = held_out.mapv_into(|sum| sum.max(0.0).sqrt());
        let genes = &roots * &scale_to(&roots, &profiles.evidence);
        Scores { genes, gram, held_out_auc: auc(model, &dual) }
    }
}

/// Rows × analyses: the condition less the nuisance, among the donors of each analysis.
pub(super) fn targets(model: &DonorModel) -> Array2<f32> {
    let rows = model.nuisance.rows.len();
    let mut targets = Array2::zeros((rows, model.analyses()));
    for (mut target, out) in targets.columns_mut().into_iter().zip(&model.left_out) {
        let is_kept = Array1::from_shape_fn(rows, |row| f32::from(!out.contains(&row)));
        target
            .assign(&model.nuisance.reweighted(&is_kept).direction(|member| model.values[member]));
    }
    targets
}

/// Genes × analyses: the sum over donors of target × feature × the gene's weight without that donor.
///
/// Holding a donor out changes the weights by a multiple of one row of `P X`, so every fit of every
/// analysis follows from a few matrix products.
fn attributions(
    features: &Array2<f32>,
    dual: &Dual,
    targets: &Array2<f32>,
    left_out: &[Option<usize>],
) -> Array2<f32> {
    let [mut coefficients, mut own_parts, mut indirect] =
        [(); 3].map(|()| Array2::zeros(targets.dim()));
    for (analysis, out) in left_out.iter().enumerate() {
        let (mut reduced, target) = (dual.clone(), targets.column(analysis));
        let out = out.filter(|&row| dual.0[[row, row]] > ABSORBED);
        if let Some(row) = out {
            reduced.absorb(Array1::from_shape_fn(target.len(), |at| f32::from(at == row)).view());
        }
        let fitted = reduced.0.dot(&target);
        let own = Zip::from(&fitted).and(target).and(reduced.0.diag()).map_collect(
            |fitted, target, &diagonal| {
                if diagonal > ABSORBED { target * fitted / diagonal } else { 0.0 }
            },
        );
        if let Some(row) = out {
            indirect.column_mut(analysis).assign(&(&own * &dual.0.row(row) / dual.0[[row, row]]));
        }
        coefficients.column_mut(analysis).assign(&fitted);
        own_parts.column_mut(analysis).assign(&own);
    }
    let by_gene = |rows: &Array2<f32>| product(features.t(), rows.view());
    let influences = product(features.t(), dual.0.view());
    let mut sums = by_gene(&coefficients) * by_gene(targets);
    let indirect = by_gene(&indirect);
    for (analysis, row) in left_out.iter().enumerate().filter_map(|(at, out)| Some((at, (*out)?))) {
        Zip::from(sums.column_mut(analysis))
            .and(indirect.column(analysis))
            .and(influences.column(row))
            .for_each(|sum, indirect, influence| *sum += indirect * influence);
    }
    sums - product((influences * features.t()).view(), own_parts.view())
}

/// The share of comparisons that the classifier gets right on donors that it has not seen: each
/// paired donor's two samples, and each other case against each other control.
fn auc(model: &DonorModel, Dual(dual): &Dual) -> Option<f32> {
    let (rows, roots, target) = (&model.nuisance.rows, &model.nuisance.roots, model.direction());
    let fitted = dual.dot(&target);
    let singles = |group: bool| -> Vec<usize> {
        (0..rows.len())
            .filter(|&at| rows[at].is_single() && model.is_higher[rows[at].first()] == group)
            .collect()
    };
    let pairs = (0..rows.len()).filter(|&at| rows[at].is_paired && dual[[at, at]] > ABSORBED);
    let mut margins: Vec<f32> = pairs.map(|at| target[at] - fitted[at] / dual[[at, at]]).collect();
    let (cases, controls) = (singles(true), singles(false));
    for (&i, &j) in cases.iter().flat_map(|i| controls.iter().map(move |j| (i, j))) {
        let determinant = dual[[i, i]] * dual[[j, j]] - dual[[i, j]].powi(2);
        let score = |own: usize, other: usize| {
            let residual =
                (dual[[other, other]] * fitted[own] - dual[[i, j]] * fitted[other]) / determinant;
            (target[own] - residual) / roots[own]
        };
        if cases.len().min(controls.len()) > 1 && determinant > ABSORBED {
            margins.push(score(i, j) - score(j, i));
        }
    }
    Array1::from(margins).mapv(|margin| f32::from(margin > 0.0)).mean()
}

#[cfg(test)]
mod tests {
    use ndarray::Axis;

    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};

    #[test]
    fn attributions_match_refitting_without_each_donor() {
        let (features, left_out) = (noise(7, 25, 1), [None, Some(3)]);
        let mut targets = noise(7, 2, 2);
        targets[[3, 1]] = 0.0;
        let dual = Dual::new(gram(features.t()).view());
        let mut expected = Array2::zeros((25, 2));
        for (analysis, held_out) in
            (0..2).flat_map(|analysis| (0..7).map(move |row| (analysis, row)))
        {
            let rows: Vec<usize> =
                (0..7).filter(|&row| row != held_out && Some(row) != left_out[analysis]).collect();
            let training = features.select(Axis(0), &rows);
            let fitted = Dual::new(gram(training.t()).view())
                .0
                .dot(&targets.column(analysis).select(Axis(0), &rows));
            let part = training.t().dot(&fitted) * features.row(held_out);
            expected.column_mut(analysis).scaled_add(targets[[held_out, analysis]], &part);
        }
        assert_close(&attributions(&features, &dual, &targets, &left_out), &expected, 1e-4);
    }
}
