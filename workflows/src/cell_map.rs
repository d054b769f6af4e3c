//! The whole tissue's sampled cells, for a picture of where disease sits.

use std::sync::Arc;

use genesift_core::Monitor;

use crate::cohort::Cell;
use crate::prepare::{Cells, Panel, Summary};
use crate::{Cohort, Params, Result};

/// A sampled cell or, in a file of sums, a sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MappedCell {
    /// Its place on the principal components of the whole tissue.
    pub position: Vec<f32>,
    /// Its neighbours in the diffusion graph, itself included, as positions in the map.
    pub neighbours: Vec<u32>,
    /// The donor model's z-score for its neighbourhood: positive where cases are more abundant.
    pub association: f32,
    /// Its position in [`Design::units`](crate::design::Design::units).
    pub unit: usize,
    /// Its position in [`Cohort::cell_types`], if known.
    pub cell_type: Option<usize>,
}

/// The cells of the whole-tissue graph of the `diffusion` workflow. May read the matrix again.
pub fn cell_map(cohort: &Cohort, params: &Params, monitor: &Monitor) -> Result<Vec<MappedCell>> {
    params.install(|| {
        let panel = Panel::new(cohort, &cohort.tissue, &[], vec![Summary::States]);
        let cells = Cells::read(cohort, &panel, params, monitor)?;
        let states = cells.states.expect("they were asked for");
        let cells =
            panel.members.iter().flat_map(|one| one.sample.iter().map(|cell| (one.unit, cell)));
        let mapped =
            |(row, ((unit, cell), neighbours)): (usize, ((usize, &Arc<Cell>), _))| MappedCell {
                position: states.positions.row(row).to_vec(),
                association: states.z[[row, 0]],
                cell_type: cell.cell_type,
                neighbours,
                unit,
            };
        Ok(cells.zip(states.graph.neighbours).enumerate().map(mapped).collect())
    })
}
