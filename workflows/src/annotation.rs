//! The optional stage that spreads expression evidence over disease-free gene sets.
//!
//! A set has only the evidence of its members, and gives nothing unless that stands out from the
//! genes at large. A gene without evidence of its own gains nothing from any set.

mod blend;
mod enrichment;
mod source;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::genes::Gene;
use crate::numerics::sparse::Sparse;
use crate::params::Annotation;
use crate::scoring::Ties;
use crate::{Cohort, Params, Result};
pub use enrichment::SummarySet;

const SET_SIZES: std::ops::RangeInclusive<usize> = 5..=2000;
/// A gene with fewer counts in the file is not a member of any set.
const LEAST_COUNTS: u64 = 10;
/// A set gives only what its members' evidence has above this many standard errors.
const FAINT_Z: f32 = 1.0;
const SETS_NAMED_PER_GENE: usize = 3;

/// Gene sets, cut down to the genes that one cohort measured.
pub(crate) struct GeneSets {
    names: Vec<String>,
    /// Sets × genes, of ones.
    members: Sparse,
    sets_of_gene: Vec<Vec<u32>>,
    measured: Vec<usize>,
    /// Without annotation the sets only describe the top genes.
    spreads: bool,
    pub warnings: Vec<String>,
}

/// Scores after annotation.
pub(crate) struct Spread {
    /// Genes × labellings.
    pub scores: Array2<f32>,
    /// What each set gives each member under the first labelling.
    gifts: Vec<f32>,
}

impl GeneSets {
    pub fn load(cohort: &Cohort, params: &Params) -> Result<Self> {
        let (sets, mut warnings) = source::read(params)?;
        let totals = cohort.gene_totals();
        let measured: Vec<usize> =
            (0..totals.len()).filter(|&gene| totals[gene] >= LEAST_COUNTS).collect();
        let mut column_of = vec![None; Gene::count()];
        measured.iter().for_each(|&at| column_of[cohort.genes[at].index()] = Some(at as u16));
        let cut = sets.iter().map(|set| {
            (&set.name[..], set.genes.iter().filter_map(|gene| column_of[gene.index()]).collect())
        });
        let mut loaded = Self::new(cut, measured.clone(), totals.len());
        loaded.spreads &= params.annotation != Annotation::None;
        if params.annotation != Annotation::None && loaded.names.is_empty() {
            warnings.push(format!(
                "No gene set has {} to {} measured genes, so annotation changes nothing.",
                SET_SIZES.start(),
                SET_SIZES.end()
            ));
        }
        Ok(Self { warnings, ..loaded })
    }

    fn new<'a>(
        sets: impl Iterator<Item = (&'a str, Vec<u16>)>,
        measured: Vec<usize>,
        genes: usize,
    ) -> Self {
        let mut members = Sparse::with_capacity(genes, 0);
        let mut sets_of_gene = vec![Vec::new(); genes];
        let mut names = Vec::new();
        for (name, columns) in sets.filter(|set| SET_SIZES.contains(&set.1.len())) {
            members.push_row(columns.iter().map(|&column| (column, 1.0)));
            columns.iter().for_each(|&at| sets_of_gene[usize::from(at)].push(names.len() as u32));
            names.push(name.to_owned());
        }
        let spreads = !names.is_empty();
        Self { names, members, sets_of_gene, measured, spreads, warnings: Vec::new() }
    }

    /// `scores` is genes × labellings, each of which is spread on its own.
    pub fn spread(&self, scores: ArrayView2<f32>, ties: &Ties) -> Option<Spread> {
        if !self.spreads || scores.ncols() == 0 {
            return None;
        }
        let gifts = self.gifts(scores)?;
        let support = self.members.transposed_times(gifts.view());
        let mut blended = Array2::zeros(scores.dim());
        blended.axis_iter_mut(Axis(1)).into_par_iter().enumerate().for_each(|(at, mut column)| {
            column.assign(&blend::blend(scores.column(at), support.column(at), ties));
        });
        Some(Spread { scores: blended, gifts: gifts.column(0).to_vec() })
    }

    /// Sets × labellings: how far the members' mean score exceeds that of all measured genes.
    fn gifts(&self, scores: ArrayView2<f32>) -> Option<Array2<f32>> {
        let measured = scores.select(Axis(0), &self.measured);
        let standard =
            (&scores - &measured.mean_axis(Axis(0))?) / (measured.std_axis(Axis(0), 0.0) + 1e-9);
        let roots: Array1<f32> =
            (0..self.names.len()).map(|set| (self.members.row(set).len() as f32).sqrt()).collect();
        let z = self.members.times(standard.view()) / roots.insert_axis(Axis(1));
        Some(z.mapv_into(|z| (z - FAINT_Z).max(0.0)))
    }

    /// The sets that give `gene` most.
    pub fn lifting(&self, spread: &Spread, gene: usize) -> Vec<String> {
        let gift = |set: u32| spread.gifts[set as usize];
        let mut sets: Vec<u32> =
            self.sets_of_gene[gene].iter().copied().filter(|&s| gift(s) > 0.0).collect();
        sets.sort_by(|&a, &b| gift(b).total_cmp(&gift(a)));
        sets.iter().take(SETS_NAMED_PER_GENE).map(|&set| self.names[set as usize].clone()).collect()
    }
}

#[cfg(test)]
mod tests;
