//! Where each donor's cells lie on a graph of the sampled ones, which are its *landmarks*.

use std::array::from_fn;
use std::collections::HashMap;
use std::sync::Mutex;

use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;

use super::panel::Panel;
use super::pca::Centre;
use super::rows::Rows;
use crate::numerics::neighbours::{Graph, Landmarks};
use crate::sync::{into_inner, lock};

const STEPS: usize = 3;
/// Where a landmark stands for several cells, a step reaches further, and sharing out is one more.
const LANDMARK_STEPS: usize = 1;
/// The landmarks among which a cell is shared out.
const NEAREST: usize = 8;

pub(crate) struct States {
    /// Landmarks × components.
    pub positions: Array2<f32>,
    pub graph: Graph,
    /// Members × landmarks: the root of each member's share of the neighbourhood of each.
    pub abundances: Array2<f32>,
    /// Landmarks × analyses: the donor model's z-score for that.
    pub z: Array2<f32>,
}

impl States {
    fn new(
        panel: &Panel,
        positions: Array2<f32>,
        placed: &[Vec<Placed>],
        neighbours: usize,
    ) -> Self {
        let mut mass = Array2::zeros((positions.nrows(), placed.len()));
        for (mut mass, cells) in mass.columns_mut().into_iter().zip(placed) {
            for cell in cells {
                cell.nearest.iter().for_each(|&at| mass[at as usize] += cell.share);
            }
        }
        let graph = Graph::new(positions.view(), neighbours.min(positions.nrows() / 4).max(1));
        for _ in 0..if panel.is_whole { STEPS } else { LANDMARK_STEPS } {
            mass = graph.diffuse(&mass);
        }
        let totals = mass.sum_axis(Axis(1)).insert_axis(Axis(1)) + f32::MIN_POSITIVE;
        let abundances = (mass / totals).mapv_into(f32::sqrt).reversed_axes();
        Self { z: panel.model.fit_members(abundances.view(), None).z, positions, graph, abundances }
    }
}

/// A cell among the landmarks.
pub(super) struct Placed {
    pub number: u32,
    /// Its part in its member's mean.
    pub share: f32,
    pub nearest: [u32; NEAREST],
}

/// One member's cells as they arrive: their numbers and shares, and their positions end to end.
type Arrivals = (Vec<(u32, f32)>, Vec<f32>);

/// Every cell's position. A donor's centre is known only once all of its cells are.
pub(super) struct Positions {
    members: Vec<Mutex<Arrivals>>,
    components: usize,
}

impl Positions {
    pub fn new(panel: &Panel, components: usize) -> Self {
        let room =
            |cells| Mutex::new((Vec::with_capacity(cells), Vec::with_capacity(cells * components)));
        Self { members: panel.members.iter().map(|one| room(one.cells)).collect(), components }
    }

    pub fn add(&self, rows: &Rows, positions: &Array2<f32>) {
        for (member, run) in rows.members() {
            let (cells, values) = &mut *lock(&self.members[member]);
            cells.extend(run.clone().map(|row| (rows.cells[row].number as u32, rows.shares[row])));
            values.extend(positions.slice(s![run, ..]));
        }
    }

    /// Also gives each member's cells, by rising number.
    pub fn finish(self, panel: &Panel, neighbours: usize) -> (States, Vec<Vec<Placed>>) {
        let settle = |own| settle(into_inner(own), self.components, panel.centre);
        let members: Vec<_> = self.members.into_par_iter().map(settle).collect();
        let (mut landmark_of, mut positions) =
            (HashMap::new(), Array2::zeros((0, self.components)));
        for (member, (cells, own)) in panel.members.iter().zip(&members) {
            for cell in &member.sample {
                let at = cells.partition_point(|own| (own.0 as usize) < cell.number);
                landmark_of.insert(cells[at].0, positions.nrows());
                positions.push_row(own.row(at)).expect("the widths match");
            }
        }
        let landmarks = Landmarks::new(positions.view());
        let place =
            |(cells, own): (Vec<(u32, f32)>, Array2<f32>)| {
                let landmark = |at: usize| landmark_of.get(&cells[at].0).copied();
                let nearest = match panel.is_whole {
                    true => cells.iter().map(|cell| vec![landmark_of[&cell.0] as u32]).collect(),
                    // A landmark is placed like any other cell, or donors with few would lie otherwise.
                    false => landmarks.nearest(own.view(), NEAREST, landmark),
                };
                Vec::from_iter(cells.iter().zip(nearest).map(|(&(number, share), nearest)| {
                    Placed { number, share, nearest: from_fn(|at| nearest[at % nearest.len()]) }
                }))
            };
        let placed: Vec<_> = members.into_par_iter().map(place).collect();
        (States::new(panel, positions, &placed, neighbours), placed)
    }
}

/// Puts one member's cells in the order of their numbers, and centres them.
fn settle(
    (cells, values): Arrivals,
    components: usize,
    centre: Centre,
) -> (Vec<(u32, f32)>, Array2<f32>) {
    let mut order = Vec::from_iter(0..cells.len());
    order.sort_unstable_by_key(|&at| cells[at].0);
    let cells = Vec::from_iter(order.iter().map(|&at| cells[at]));
    let shape = (cells.len(), components);
    let mut positions =
        Array2::from_shape_fn(shape, |(row, at)| values[order[row] * components + at]);
    if centre == Centre::Donor {
        let mean = Array1::from_iter(cells.iter().map(|cell| cell.1)).dot(&positions);
        positions -= &mean;
    }
    (cells, positions)
}
