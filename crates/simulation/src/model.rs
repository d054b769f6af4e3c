//! A cohort before its counts are drawn, and the stream of those counts.

use rayon::prelude::*;

use crate::design::{self, Design};
use crate::genome::Genome;
use crate::profile::Profile;
use crate::random::{self, Purpose};
use crate::table::Row;
use crate::{Error, Options};

const BLOCK_CELLS: usize = 2_048;

pub(crate) struct Model<'a> {
    pub options: &'a Options,
    pub genome: Genome,
    pub design: Design,
    /// The make-up of ambient RNA: each gene's mean over the shared cell types.
    pub soup: Vec<f64>,
}

impl<'a> Model<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Error> {
        options.validate()?;
        let genome = Genome::new(options);
        let weights: Vec<f64> = (0..options.cell_types).map(design::type_weight).collect();
        let total: f64 = weights.iter().sum();
        let mean = |gene: usize| -> f64 {
            weights.iter().zip(&genome.means).map(|(w, means)| w * means[gene] / total).sum()
        };
        let soup = (0..options.genes).map(mean).collect();
        Ok(Self { options, genome, design: Design::new(options), soup })
    }

    /// All cells in order, a block at a time. Each cell has a random stream of its own.
    pub fn blocks(&self) -> impl Iterator<Item = Vec<Row>> {
        self.design.samples.iter().enumerate().flat_map(move |(index, sample)| {
            let profiles = self.profiles(index);
            sample.cells.chunks(BLOCK_CELLS).enumerate().map(move |(block, cells)| {
                let first_row = sample.first_row + block * BLOCK_CELLS;
                let rows = cells.par_iter().enumerate().map(|(nth, &cell)| {
                    let stream =
                        &mut random::stream(self.options.seed, Purpose::Cell, first_row + nth);
                    profiles[usize::from(cell.cell_type)].draw(cell, stream)
                });
                rows.collect()
            })
        })
    }

    fn profiles(&self, sample: usize) -> Vec<Profile<'_>> {
        let donor = self.design.samples[sample].donor;
        let stream = &mut random::stream(self.options.seed, Purpose::Donor, donor);
        let effects: Vec<f64> = (0..self.options.genes).map(|_| random::normal(stream)).collect();
        let types = self.options.cell_types + usize::from(self.options.case_only_type);
        let profile = |cell_type| Profile::new(self, sample, cell_type, &effects);
        (0..types).into_par_iter().map(profile).collect()
    }
}
