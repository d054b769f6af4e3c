//! A cohort before its counts are drawn.

use crate::design::{self, Design};
use crate::genome::Genome;
use crate::{Error, Options};

pub(crate) struct Model<'a> {
    pub options: &'a Options,
    pub genome: Genome,
    pub design: Design,
    /// The make-up of ambient RNA: each gene's mean over the shared cell types.
    pub ambient_profile: Vec<f64>,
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
        let ambient_profile = (0..options.genes).map(mean).collect();
        Ok(Self { options, genome, design: Design::new(options), ambient_profile })
    }
}
