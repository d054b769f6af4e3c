//! The statistic of the signal check: how far apart the groups are in a method's features.
//!
//! It is the squared distance between the groups less what each donor's own noise adds, over its
//! standard error as the residuals give it: a high-dimensional Hotelling's test without the
//! inverse covariance. Under chance it is near a standard normal for every method and cell type,
//! so they can be combined, and a strong signal is not capped by the fewness of the permutations.
//!
//! No feature is quite free of how much was sequenced. Where a labelling divides the donors by
//! cell number or depth, features of cells are therefore adjusted for both, and pseudobulk features
//! must clear a margin. Every labelling is treated by this one rule, so the test stays exact.

use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::design::{Design, Label, Nuisance, Question};
use crate::numerics::dense::product;
use crate::numerics::summary::{mean, median};
use crate::prepare::Prepared;

/// The degrees of freedom that the variance under no effect is worth, beside the residuals'.
const PRIOR_DF: f32 = 2.0;
/// Groups are unequal in cell number or depth beyond this ratio.
const UNEQUAL: f32 = 1.25;
/// The margin where one group's libraries are twice the other's, as a share of a donor's noise. It grows
/// with the square of the log ratio, as the distance that depth alone leaves does.
const MARGIN: f32 = 0.05;

/// The statistic under each of `labellings`, which give a label for each unit of the design.
pub(super) fn of(
    design: &Design,
    stratum: &Prepared,
    gram: Array2<f32>,
    on_cells: bool,
    labellings: &[Vec<Label>],
) -> Vec<f32> {
    let model = &stratum.model;
    let labels: Vec<Vec<Label>> = labellings
        .iter()
        .map(|labels| model.units.iter().map(|&unit| labels[unit]).collect())
        .collect();
    let expression = &stratum.cells.expression;
    if !on_cells {
        let libraries =
            Vec::from_iter(expression.members.iter().map(|one| one.totals.library().max(1) as f32));
        let margins = log_ratios(&libraries, &design.question, &labels).mapv(|log| {
            let doublings = log / 2f32.ln();
            MARGIN * doublings * doublings.max(1.0)
        });
        return statistics(&model.nuisance, gram, &labels, margins.view());
    }
    let cells: Vec<f32> = expression.sizes().collect();
    let (depths, no_margin) = (expression.depths.clone(), Array1::zeros(labels.len()));
    let technical =
        model.nuisance.clone().with_term(|at| 1.0 / cells[at]).with_term(|at| 1.0 / depths[at]);
    let adjusted = statistics(&technical, gram.clone(), &labels, no_margin.view());
    let plain = statistics(&model.nuisance, gram, &labels, no_margin.view());
    let ratios = [cells, depths].map(|sizes| log_ratios(&sizes, &design.question, &labels));
    let is_unequal = |at: usize| ratios.iter().any(|logs| logs[at] > UNEQUAL.ln());
    (0..labels.len()).map(|at| if is_unequal(at) { adjusted[at] } else { plain[at] }).collect()
}

/// For each labelling, the log of the ratio of the larger group's geometric mean to the smaller's.
/// In a trial it is the ratio of their changes.
fn log_ratios(sizes: &[f32], question: &Question, labellings: &[Vec<Label>]) -> Array1<f32> {
    let typical = median(sizes.iter().copied());
    let logs: Vec<f32> = sizes.iter().map(|size| (size / typical).ln()).collect();
    let level = |labels: &[Label], group: usize| {
        mean(logs.iter().zip(labels).filter(|one| one.1.group() == group).map(|one| *one.0))
    };
    labellings.iter().map(|labels| question.effect(|group| level(labels, group)).abs()).collect()
}

fn project(nuisance: &Nuisance, matrix: Array2<f32>) -> Array2<f32> {
    nuisance.project(nuisance.project(matrix).reversed_axes())
}

fn statistics(
    nuisance: &Nuisance,
    gram: Array2<f32>,
    labellings: &[Vec<Label>],
    margins: ArrayView1<f32>,
) -> Vec<f32> {
    let (df, rows, gram) = (nuisance.df() as f32, gram.nrows(), project(nuisance, gram));
    let own_variances = |gram: &Array2<f32>, leverages: Array1<f32>| {
        &gram.diag() / leverages.mapv(|h| (1.0 - h).max(1e-3))
    };
    // Labels can only be swapped between donors that are equally noisy, so they are made so.
    let variances = own_variances(&gram, nuisance.leverages());
    let typical = median(variances.iter().copied());
    if df < 2.0 || typical <= 0.0 {
        return vec![0.0; labellings.len()];
    }
    let factors = variances.mapv(|variance| (typical / variance.max(typical / 4.0)).sqrt());
    let nuisance = nuisance.reweighted(&factors);
    let mut between =
        project(&nuisance, gram / typical * &factors * factors.view().insert_axis(Axis(1)));
    let variances = own_variances(&between, nuisance.leverages());
    between.diag_mut().zip_mut_with(&variances, |own, variance| *own -= variance);
    let between = project(&nuisance, between);

    let mut directions = Array2::zeros((labellings.len(), rows));
    for (mut direction, labels) in directions.rows_mut().into_iter().zip(labellings) {
        direction.assign(&nuisance.direction(|member| labels[member].value));
    }
    let images = product(directions.view(), between.view());
    let total = between.pow2().sum();
    let elements = |size: f32| size * (size + 1.0) / 2.0 - 1.0;
    let statistic = |((image, direction), margin): ((ArrayView1<f32>, ArrayView1<f32>), &f32)| {
        let distance = image.dot(&direction);
        let residual =
            total - 2.0 * image.dot(&image) + distance * distance * (1.0 - 1.0 / (df - 1.0));
        let variance =
            (residual.max(0.0) + PRIOR_DF * total / elements(df)) / (elements(df - 1.0) + PRIOR_DF);
        if total > 1e-8 { (distance - margin) / variance.sqrt() } else { 0.0 }
    };
    images.rows().into_iter().zip(directions.rows()).zip(margins).map(statistic).collect()
}
