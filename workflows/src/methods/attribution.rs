//! Classifier attribution: multivariate signal that carries to unseen donors.
//!
//! A ridge logistic regression learns to tell case donors from controls, and is explained on
//! donors that it has not seen. The integrated gradient of a linear logit is exact: a gene's
//! weight times its change from the baseline, here from held-out controls to held-out cases.
//! Noise that the classifier learned does not recur in those donors, and earns nothing on average.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::{Method, Scores};
use crate::model::Labelling;
use crate::numerics::dense::{gram, product};
use crate::numerics::logistic;
use crate::numerics::random::{Purpose, draw};
use crate::numerics::summary::quantile;
use crate::prepare::Prepared;

const FOLDS: usize = 5;
/// For donors whose features have unit length and whose weights sum to their number.
const RIDGE: f32 = 0.25;
/// Each gene's variance across donors is raised by this quantile of all of them, so that a steady
/// but tiny change cannot win.
const VARIANCE_FLOOR: f32 = 0.9;

pub(crate) struct Attribution;

impl Method for Attribution {
    fn score(&self, stratum: &Prepared) -> Scores {
        let roots: Array1<f32> = stratum.model.weights.iter().map(|weight| weight.sqrt()).collect();
        let features = standardised(&stratum.profiles.residuals) / &roots;
        let kernel = gram(features.view());

        let splits: Vec<Splits> =
            stratum.labellings.iter().map(|labelling| Splits::new(stratum, labelling)).collect();
        let side_by_side = |part: fn(&Splits) -> &Array2<f32>| {
            let shape = (features.ncols(), FOLDS * splits.len());
            Array2::from_shape_fn(shape, |(member, at)| {
                part(&splits[at / FOLDS])[[member, at % FOLDS]]
            })
        };
        let fitted = logistic::fit(kernel.view(), &side_by_side(|splits| &splits.training), RIDGE);
        let mut attributions = product(features.view(), fitted.view());
        attributions *= &product(features.view(), side_by_side(|splits| &splits.held_out).view());
        let genes = Array2::from_shape_fn((features.nrows(), splits.len()), |(gene, labelling)| {
            let folds = (0..FOLDS).map(|fold| attributions[[gene, labelling * FOLDS + fold]]);
            folds.sum::<f32>().max(0.0).sqrt()
        });

        let logits = product(kernel.view(), fitted.slice(s![.., ..FOLDS]));
        let held_out_auc = splits[0].is_clean.then(|| auc(&logits, &splits[0].held_out));
        let gram = kernel * &roots * roots.view().insert_axis(Axis(1));
        Scores { genes, gram, held_out_auc }
    }
}

/// Genes × members, each gene over its floored spread, and a typical member of unit length.
fn standardised(residuals: &Array2<f32>) -> Array2<f32> {
    let squares = residuals.map_axis(Axis(1), |gene| gene.dot(&gene));
    let floor = quantile(squares.iter().copied(), VARIANCE_FLOOR) + 1e-9;
    let total: f32 = squares.iter().map(|square| square / (square + floor)).sum();
    let size = (total / residuals.ncols() as f32).max(1e-9);
    residuals / &((squares + floor) * size).sqrt().insert_axis(Axis(1))
}

/// Members × folds, as weights that are positive for cases and negative for controls.
struct Splits {
    training: Array2<f32>,
    held_out: Array2<f32>,
    /// No donor is on both sides of a split.
    is_clean: bool,
}

impl Splits {
    /// Deals whole donors into folds, each with both arms. The only donor of an arm cannot be
    /// held out, and serves on both sides.
    fn new(stratum: &Prepared, labelling: &Labelling) -> Self {
        let members = &stratum.model.units;
        let donor = |member: usize| stratum.units[members[member]].donor;
        let is_case = |member: usize| labelling.is_case[members[member]];
        let mut present: Vec<usize> =
            (0..members.len()).filter(|&member| !labelling.is_out[members[member]]).collect();
        present
            .sort_by_cached_key(|&at| draw(stratum.params.seed, Purpose::Folds, donor(at) as u64));
        let sizes =
            [false, true].map(|arm| present.iter().filter(|&&at| is_case(at) == arm).count());
        let smallest_dealt = sizes.iter().copied().filter(|&size| size > 1).min();
        let folds = smallest_dealt.unwrap_or(1).min(FOLDS);

        // Pairs go first, so that both arms' counters are level while they are dealt.
        let mut donors: Vec<&[usize]> = present.chunk_by(|&a, &b| donor(a) == donor(b)).collect();
        donors.sort_by_key(|units| std::cmp::Reverse(units.len()));
        let mut dealt = [0; 2];
        let mut fold_of = vec![None; members.len()];
        for &member in donors.into_iter().flatten() {
            let count = &mut dealt[usize::from(is_case(member))];
            fold_of[member] = Some(*count % folds);
            *count += 1;
        }

        let balanced = |holds: &dyn Fn(usize, usize) -> bool, total: f32| {
            let mut signed = Array2::zeros((members.len(), FOLDS));
            for (fold, arm) in (0..folds).flat_map(|fold| [(fold, false), (fold, true)]) {
                let is_chosen = |&&at: &&usize| {
                    is_case(at) == arm && (sizes[usize::from(arm)] == 1 || holds(at, fold))
                };
                let weights = &stratum.model.weights;
                let sum: f32 = present.iter().filter(is_chosen).map(|&at| weights[at]).sum();
                for &member in present.iter().filter(is_chosen).filter(|_| !sizes.contains(&0)) {
                    signed[[member, fold]] =
                        weights[member] / sum * if arm { total } else { -total };
                }
            }
            signed
        };
        let smaller_arm = sizes[0].min(sizes[1]);
        Self {
            training: balanced(&|at, fold| fold_of[at] != Some(fold), smaller_arm as f32),
            held_out: balanced(&|at, fold| fold_of[at] == Some(fold), 1.0 / folds as f32),
            is_clean: smaller_arm > 1,
        }
    }
}

/// The share of held-out pairs of a case and a control, within a fold, that the logits order rightly.
fn auc(logits: &Array2<f32>, held_out: &Array2<f32>) -> f32 {
    let (mut right, mut pairs) = (0.0, 0.0f32);
    for (logits, signs) in logits.columns().into_iter().zip(held_out.columns()) {
        let arm = |signs: ArrayView1<f32>, sign: f32| -> Vec<f32> {
            logits.iter().zip(signs).filter(|(_, own)| *own * sign > 0.0).map(|(&x, _)| x).collect()
        };
        let controls = arm(signs, -1.0);
        for case in arm(signs, 1.0) {
            for &control in &controls {
                right += if case == control { 0.5 } else { f32::from(case > control) };
                pairs += 1.0;
            }
        }
    }
    right / pairs.max(1.0)
}
