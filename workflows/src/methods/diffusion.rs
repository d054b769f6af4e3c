//! Graph diffusion: some cell states are more frequent in cases.
//!
//! Each donor's cells are diffused over a nearest-neighbour graph, which gives that donor's
//! abundance around every cell. The donor model turns these into each cell's association with
//! disease. A gene scores where it follows that association among the cells *of one donor*, donor
//! after donor, so a shift of a whole donor is no evidence here.

use std::ops::Range;
use std::slice;

use ndarray::{Array2, ArrayView1, Axis, Zip, s};

use super::{Method, Scores};
use crate::model::Responses;
use crate::numerics::neighbours::Graph;
use crate::prepare::Prepared;

const STEPS: usize = 3;
/// A cell counts only by how far its t statistic exceeds this, so a small, clear state is not
/// drowned by the faint associations of many cells.
const FAINT_T: f32 = 1.0;
/// Beyond this many donors, neighbours in the file share one estimate of the covariance.
const MOST_REPLICATES: usize = 24;

pub(crate) struct Diffusion;

impl Method for Diffusion {
    fn score(&self, stratum: &Prepared) -> Scores {
        let abundances = abundances(stratum, &graph(stratum));
        let association =
            stratum.model.fit(&abundances).t.mapv_into(|t| t - t.clamp(-FAINT_T, FAINT_T));
        // Between a covariance, which favours abundant genes, and a correlation, rare ones.
        let spread = ArrayView1::from(&stratum.expression.spread).insert_axis(Axis(1));
        let genes = (following(stratum, association) / spread).mapv_into(f32::sqrt);
        Scores { genes, gram: abundances.gram(), held_out_auc: None }
    }

    fn reads_whole_tissue(&self) -> bool {
        true
    }

    fn needs_cells(&self) -> bool {
        true
    }
}

pub(crate) fn graph(stratum: &Prepared) -> Graph {
    let positions = stratum.axes.positions();
    Graph::new(positions.view(), stratum.params.neighbours.min(positions.nrows() / 4).max(1))
}

/// Cells × members: the root of each member's share of the neighbourhood of each cell.
pub(crate) fn abundances(stratum: &Prepared, graph: &Graph) -> Responses {
    let runs = &stratum.expression.runs;
    let mut mass = Array2::zeros((graph.neighbours.len(), runs.len()));
    for (member, run) in runs.iter().enumerate() {
        mass.slice_mut(s![run.clone(), member]).fill(1.0 / run.len() as f32);
    }
    for _ in 0..STEPS {
        mass = graph.diffuse(&mass);
    }
    let totals = mass.sum_axis(Axis(1)).insert_axis(Axis(1));
    stratum.model.responses((mass / totals).mapv_into(f32::sqrt), None)
}

/// Genes × labellings: the covariance of expression with `association` within donors, as its
/// mean over donors less one standard error. One donor alone thus scores nothing.
fn following(stratum: &Prepared, mut association: Array2<f32>) -> Array2<f32> {
    let Prepared { expression, model, labellings, .. } = stratum;
    let everything = 0..association.nrows();
    // Sums have no cells within a donor, so their covariance is across samples.
    for run in if stratum.summed { slice::from_ref(&everything) } else { &expression.runs } {
        let mut rows = association.slice_mut(s![run.clone(), ..]);
        let mean = rows.sum_axis(Axis(0)) / run.len() as f32;
        rows -= &mean;
    }
    association *= &ArrayView1::from(&expression.weights).insert_axis(Axis(1));
    for (run, &unit) in expression.runs.iter().zip(&model.units) {
        for (at, _) in labellings.iter().enumerate().filter(|(_, labels)| labels.is_out[unit]) {
            association.slice_mut(s![run.clone(), at]).fill(0.0);
        }
    }

    let replicates: Vec<Range<usize>> = (expression.runs)
        .chunks(expression.runs.len().div_ceil(MOST_REPLICATES))
        .map(|runs| runs[0].start..runs[runs.len() - 1].end)
        .collect();
    let mut sums = Array2::<f32>::zeros((expression.genes.len(), labellings.len()));
    let mut squares = sums.clone();
    for rows in &replicates {
        let association = association.slice(s![rows.clone(), ..]);
        let mut part = expression.values.part_transposed_times(rows.start, association);
        if stratum.summed {
            let means = ArrayView1::from(&expression.mean).insert_axis(Axis(1));
            part -= &(&means * &association.sum_axis(Axis(0)));
        }
        Zip::from(&mut sums).and(&mut squares).and(&part).for_each(|sum, square, part| {
            *sum += part;
            *square += part * part;
        });
    }
    let count = replicates.len() as f32;
    Zip::from(&sums).and(&squares).map_collect(|sum, squares| {
        let error = ((count * squares - sum * sum) / (count - 1.0)).max(0.0).sqrt();
        (sum.abs() - error).max(0.0)
    })
}
