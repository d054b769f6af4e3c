//! Every cell's disease association and cluster. It is made on request, and moves no ranking.
//!
//! The graph holds a sample of the cells. Each cell of the study, sampled or not, is projected on
//! the same components, and takes the mean association of the sampled cells nearest to it.

use std::collections::HashMap;
use std::sync::Mutex;

use genesift_core::Monitor;
use genesift_core::results::{Number, ResultTable};
use ndarray::Array2;

use crate::cell_map::{MappedCell, map_cells};
use crate::cohort::{Cell, Member};
use crate::numerics::dense::product;
use crate::prepare::Prepared;
use crate::sync::lock;
use crate::{Cohort, Params, Result};

/// The cells whose distances to the whole sample are held at once.
const TILE: usize = 64;

/// A value for each row of obs; `None` for a row that the run left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellTable {
    /// About a z-score over donors: positive where cells like this one are more abundant in cases.
    pub association: Vec<Option<f32>>,
    /// Positions in [`Cohort::cell_types`], if the run made clusters.
    pub clusters: Option<Vec<Option<usize>>>,
}

#[derive(Clone, Copy)]
struct Placement {
    association: f32,
    cluster: Option<usize>,
}

/// The sampled cells, as landmarks for the others.
struct Landmarks<'a> {
    prepared: &'a Prepared<'a>,
    cells: Vec<MappedCell>,
    positions: Array2<f32>,
    half_norms: Vec<f32>,
    neighbours: usize,
    /// A cell that was itself clustered is known by its counts, and keeps its cluster.
    clustered: HashMap<&'a [(u16, u16)], usize>,
}

impl<'a> Landmarks<'a> {
    fn new(cohort: &'a Cohort, prepared: &'a Prepared<'a>) -> Self {
        let cells = map_cells(cohort, prepared);
        let positions = prepared.pca.project(&prepared.expression.values);
        let half_norms = positions.outer_iter().map(|row| row.dot(&row) / 2.0).collect();
        let neighbours = if prepared.input.has_cells() {
            prepared.params.neighbours.min(cells.len())
        } else {
            1
        };
        let mut clustered = HashMap::new();
        for (at, cluster) in cohort.clusters().iter().enumerate() {
            let own = cluster.members.iter().flat_map(|member| &member.sample);
            clustered.extend(own.map(|cell| (&*cell.entries, at)));
        }
        Self { prepared, cells, positions, half_norms, neighbours, clustered }
    }

    fn place(&self, cells: &[&Cell]) -> Vec<Placement> {
        let positions = self.prepared.pca.project(&self.prepared.expression.normalise(cells));
        let products = product(positions.view(), self.positions.t());
        let mut nearest: Vec<(f32, usize)> = Vec::with_capacity(self.neighbours + 1);
        let placed = cells.iter().zip(products.outer_iter()).map(|(cell, products)| {
            nearest.clear();
            let mut bar = f32::INFINITY;
            for (at, (product, half_norm)) in products.iter().zip(&self.half_norms).enumerate() {
                // Half the squared distance, less a term that is the same for all.
                let distance = half_norm - product;
                if distance < bar {
                    nearest
                        .insert(nearest.partition_point(|one| one.0 <= distance), (distance, at));
                    nearest.truncate(self.neighbours);
                    bar = nearest.get(self.neighbours - 1).map_or(bar, |last| last.0);
                }
            }
            let near = || nearest.iter().map(|&(_, at)| &self.cells[at]);
            let votes =
                |cluster: &usize| near().filter(|one| one.cell_type == Some(*cluster)).count();
            // The last of equals wins, so the nearest comes last.
            let voted = || near().rev().filter_map(|one| one.cell_type).max_by_key(votes);
            Placement {
                association: near().map(|one| one.association).sum::<f32>() / nearest.len() as f32,
                cluster: self.clustered.get(&*cell.entries).copied().or_else(voted),
            }
        });
        placed.collect()
    }
}

/// Places every cell of the file from which `cohort` was read with `params`. Reads the matrix again.
pub fn cell_table(cohort: &Cohort, params: &Params, monitor: &Monitor) -> Result<CellTable> {
    params.install(|| {
        let prepared = Prepared::new(cohort, &cohort.tissue, &[], params);
        let landmarks = Landmarks::new(cohort, &prepared);
        let mut placed = vec![None; cohort.source.rows()];
        if cohort.design.input.has_cells() {
            let placed = Mutex::new(&mut placed);
            cohort.source.for_every_cell(params.seed, monitor, |cells| {
                for tile in cells.chunks(TILE) {
                    let found = landmarks.place(&Vec::from_iter(tile));
                    let mut placed = lock(&placed);
                    tile.iter()
                        .zip(found)
                        .for_each(|(cell, found)| placed[cell.number] = Some(found));
                }
            })?;
        } else {
            // Rows of sums were added up, so each takes the value of the sample that it is part of.
            let of_unit = |member: &Member| landmarks.place(&[&member.sample[0]])[0];
            let samples: Vec<Placement> = cohort.tissue.members.iter().map(of_unit).collect();
            cohort
                .source
                .cells
                .iter()
                .for_each(|row| placed[row.row] = Some(samples[row.unit as usize]));
        }
        let clusters = || placed.iter().map(|one| (*one)?.cluster).collect();
        Ok(CellTable {
            association: placed.iter().map(|one| Some((*one)?.association)).collect(),
            clusters: (!cohort.clusters().is_empty()).then(clusters),
        })
    })
}

impl CellTable {
    /// How the name of its file ends.
    pub const ENDING: &str = "cells.csv";

    /// A row for each of `names`, the index of obs.
    pub fn to_csv(&self, names: &[String], cohort: &Cohort) -> String {
        let cluster = |row: usize| Some(&cohort.cell_types[self.clusters.as_ref()?[row]?].name);
        ResultTable::new(0..names.len())
            .column("cell", "Its name in obs.", |row| &names[row])
            .column("association", "Positive where cases have more such cells.", |row| {
                self.association[row].map(Number::Fixed)
            })
            .optional_column("cluster", "Where the run made clusters.", cluster)
            .to_csv()
    }
}
