//! Which genes follow, among the cells of one donor, the states that differ between the groups.

use std::ops::Range;
use std::sync::Mutex;

use ndarray::{Array1, Array2, Axis, Zip, aview1, s};

use super::expression::Expression;
use super::rows::Rows;
use super::states::{Placed, States};
use crate::model::DonorModel;
use crate::numerics::sums::Means;
use crate::sync::lock;

/// A cell counts only by how far its z-score exceeds this, so a small, clear state is not
/// drowned by the faint associations of many cells.
const FAINT_Z: f32 = 1.5;
/// Beyond this many donors, neighbours in the file share one estimate of the covariance.
const MOST_REPLICATES: usize = 24;

/// Landmarks × analyses.
fn association(states: &States, expression: &Expression) -> Array2<f32> {
    // Among a few samples, none need exceed that.
    let faint = if expression.has_cells { FAINT_Z } else { 0.0 };
    states.z.mapv(|z| z - z.clamp(-faint, faint))
}

/// The members that share each estimate of the covariance.
fn replicates(expression: &Expression) -> impl Iterator<Item = Range<usize>> + use<> {
    let members = expression.members.len();
    let size = members.div_ceil(MOST_REPLICATES);
    (0..members).step_by(size).map(move |first| first..members.min(first + size))
}

/// Genes × analyses.
pub(crate) struct Following {
    /// The change in expression per standard deviation of the association within donors, as its
    /// mean over donors less one standard error. One donor alone thus scores nothing.
    pub changes: Array2<f32>,
    /// That mean over its counting noise.
    pub z: Array2<f32>,
}

pub(super) fn following(
    states: &States,
    expression: &Expression,
    sample: &Rows,
    model: &DonorModel,
    every_cell: Option<FollowingSums>,
) -> Following {
    let (mut association, weights) =
        (association(states, expression), sample.weighted(&expression.weights));
    let within = if expression.has_cells { sample.runs.clone() } else { vec![sample.all()] };
    for run in within {
        let mut rows = association.slice_mut(s![run.clone(), ..]);
        let mean = rows.sum_axis(Axis(0)) / run.len() as f32;
        rows -= &mean;
    }
    let mut is_kept = Array2::<f32>::ones((sample.runs.len(), model.analyses()));
    for (analysis, out) in model.left_out.iter().enumerate() {
        for member in out.clone().flat_map(|row| model.nuisance.rows[row].members()) {
            association.slice_mut(s![sample.runs[member].clone(), analysis]).fill(0.0);
            is_kept[[member, analysis]] = 0.0;
        }
    }
    association /= &(aview1(&weights).dot(&association.pow2()).sqrt() + 1e-20);
    // Without the donor who made a state, what every cell showed of that state must go too.
    let mut correlations = (&association.column(0) * &aview1(&weights)).dot(&association);
    correlations[0] = 1.0;
    is_kept *= &correlations;
    association *= &aview1(&weights).insert_axis(Axis(1));

    let mut sums = Array2::<f32>::zeros((expression.genes.len(), model.analyses()));
    let mut squares = sums.clone();
    for (replicate, members) in replicates(expression).enumerate() {
        let rows = sample.runs[members.start].start..sample.runs[members.end - 1].end;
        let association = association.slice(s![rows.clone(), ..]);
        let mut part = sample.logs.part_transposed_times(rows.start, association);
        if !expression.has_cells {
            part -=
                &(&expression.mean.view().insert_axis(Axis(1)) * &association.sum_axis(Axis(0)));
        }
        // Every cell gives the analysis with all donors, and the sample how the others differ.
        if let Some(every_cell) = &every_cell {
            let gap = lock(&every_cell.sums[replicate]).get() - part.column(0);
            let kept =
                is_kept.slice(s![members.clone(), ..]).sum_axis(Axis(0)) / members.len() as f32;
            part += &(gap.insert_axis(Axis(1)) * kept);
        }
        Zip::from(&mut sums).and(&mut squares).and(&part).for_each(|sum, square, part| {
            *sum += part;
            *square += part * part;
        });
    }
    let count = replicates(expression).count() as f32;
    let errors = Zip::from(&sums).and(&squares).map_collect(|sum, squares| {
        ((count * squares - sum * sum) / (count - 1.0)).max(0.0).sqrt()
    });
    let changes = expression.beyond_median(sums).abs();
    Following {
        z: &changes / expression.counting_errors(),
        changes: (changes - errors).mapv_into(|change| change.max(0.0)),
    }
}

/// Each replicate's covariances of the genes with the association, over every cell.
pub(super) struct FollowingSums {
    /// For each member, its replicate, and its cells' rising numbers and standardised associations.
    members: Vec<(usize, Vec<u32>, Array1<f32>)>,
    sums: Vec<Mutex<Means>>,
}

impl FollowingSums {
    pub fn new(placed: Vec<Vec<Placed>>, states: &States, expression: &Expression) -> Self {
        let (association, mut members, mut variance) =
            (association(states, expression), Vec::new(), 0.0);
        let of = |cell: &Placed| cell.nearest.iter().map(|&at| association[[at as usize, 0]]).sum();
        let replicate_of =
            replicates(expression).enumerate().flat_map(|(at, own)| own.map(move |_| at));
        for ((cells, weight), replicate) in placed.iter().zip(&expression.weights).zip(replicate_of)
        {
            let shares = Array1::from_iter(cells.iter().map(|cell| cell.share));
            let mut own: Array1<f32> = cells.iter().map(of).collect();
            own -= shares.dot(&own);
            variance += weight * shares.dot(&own.pow2());
            members.push((replicate, cells.iter().map(|cell| cell.number).collect(), own));
        }
        members.iter_mut().for_each(|member| member.2 /= variance.sqrt() + 1e-3);
        let empty = |_| Mutex::new(Means::new(expression.genes.len()));
        Self { members, sums: replicates(expression).map(empty).collect() }
    }

    pub fn add(&self, rows: &Rows, expression: &Expression) {
        let mut weights = rows.weighted(&expression.weights);
        for (member, run) in rows.members() {
            let (replicate, numbers, associations) = &self.members[member];
            for row in run.clone() {
                weights[row] *= associations
                    [numbers.partition_point(|&own| (own as usize) < rows.cells[row].number)];
            }
            lock(&self.sums[*replicate]).add(&rows.logs, run, &weights);
        }
    }
}
