//! Every cell's disease association and cluster. It is made on request, and moves no ranking.
//!
//! The graph holds a sample of the cells. Each cell of the study, sampled or not, is projected on
//! the same components, and takes the mean association of the sampled cells nearest to it.

use std::sync::Mutex;

use genesift_core::Monitor;
use genesift_core::results::{Number, ResultTable};
use ndarray::Array2;

use crate::numerics::neighbours::Landmarks;
use crate::numerics::summary::mean;
use crate::prepare::{Cells, Panel, Summary};
use crate::sync::lock;
use crate::{Cohort, Params, Result};

/// A value for each row of obs; `None` for a row that the run left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellTable {
    /// About a z-score over donors: positive where cells like this one are more abundant in cases.
    pub association: Vec<Option<f32>>,
    /// Positions in [`Cohort::cell_types`], if the run made clusters.
    pub clusters: Option<Vec<Option<usize>>>,
}

/// Places every cell of the file from which `cohort` was read with `params`. Reads the matrix again.
pub fn cell_table(cohort: &Cohort, params: &Params, monitor: &Monitor) -> Result<CellTable> {
    params.install(|| {
        let (source, has_cells) = (&cohort.source, cohort.design.input.has_cells());
        let panel = Panel::new(cohort, &cohort.tissue, &[], vec![Summary::States]);
        let Cells { expression, pca, states, .. } = Cells::read(cohort, &panel, params, monitor)?;
        let (pca, states) = pca.zip(states).expect("they were asked for");
        let landmarks = Landmarks::new(states.positions.view());
        let neighbours = if has_cells { params.neighbours } else { 1 };
        let place = |positions: Array2<f32>| {
            let nearest = landmarks.nearest(positions.view(), neighbours, |_| None).into_iter();
            Vec::from_iter(
                nearest.map(|own| mean(own.iter().map(|&at| states.z[[at as usize, 0]]))),
            )
        };

        let mut association = vec![None; source.rows()];
        if has_cells {
            let association = Mutex::new(&mut association);
            source.for_every_cell(
                |_| true,
                monitor,
                |cells| {
                    let (found, mut association) =
                        (place(pca.place(&expression, cells)), lock(&association));
                    cells
                        .iter()
                        .zip(found)
                        .for_each(|(cell, own)| association[source.placed(cell).row] = Some(own));
                },
            )?;
        } else {
            // Rows of sums were added up, so each takes the value of the sample that it is part of.
            let samples = cohort.tissue.members.iter().map(|member| &*member.sample[0]);
            let samples = place(pca.place(&expression, samples));
            source.kept().for_each(|row| association[row.row] = Some(samples[row.unit as usize]));
        }
        let mut clusters = vec![None; source.rows()];
        source.kept().for_each(|cell| clusters[cell.row] = cell.cell_type.map(|at| at as usize));
        Ok(CellTable { association, clusters: (!cohort.clusters().is_empty()).then_some(clusters) })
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
