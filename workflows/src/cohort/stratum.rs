//! A cell type or the whole tissue, and each donor's part in it.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Totals;
use super::cell::{Cell, CellBuilder};
use crate::design::{Design, Unit, donors_per_group};
use crate::numerics::summary::median;

/// One unit's cells in one stratum.
#[derive(Clone)]
#[non_exhaustive]
pub struct Member {
    /// The position in [`Design::units`].
    pub unit: usize,
    /// How many cells, or rows of sums, there are.
    pub cells: usize,
    /// Their counts, summed.
    pub totals: Totals,
    /// A seeded sample of them, in random order. For per-sample sums, their total.
    pub sample: Vec<Arc<Cell>>,
    /// For each level of the design's mix, a cell's part in the member's mean; empty without a mix.
    pub(crate) cell_shares: Vec<f32>,
    /// Kish's number of cells, which unequal shares lower.
    pub(crate) effective_cells: f32,
}

/// A cell type, or the whole tissue.
#[non_exhaustive]
pub struct Stratum {
    /// The cell type's label.
    pub name: String,
    /// The units with enough cells in it, in the design's order.
    pub members: Vec<Member>,
    /// Every unit's cells in it, however few.
    pub cells_per_unit: Vec<usize>,
    /// Among its members, the disease cannot be told from a covariate.
    pub(crate) is_confounded: bool,
    /// The genes that it may only have from other cells, rising.
    pub(crate) foreign: Vec<usize>,
    /// Each member's share of counts from other cells, less the mean; empty where none is removed.
    pub(crate) contamination: Vec<f32>,
}

impl Member {
    pub(crate) fn new(unit: usize, cells: usize, totals: Totals, sample: Vec<Arc<Cell>>) -> Self {
        Self { unit, cells, totals, sample, cell_shares: Vec::new(), effective_cells: cells as f32 }
    }

    /// From 0 to 1: its precision, beside that of a sound sample without sampling noise.
    pub(crate) fn weight(&self, design: &Design) -> f32 {
        let size = design.input.size(self.cells, || self.totals.library());
        design.units[self.unit].quality * (size / (1.0 + size))
    }
}

impl Stratum {
    /// A gene with fewer counts is not expressed in it.
    pub(crate) const LEAST_COUNTS: u64 = 10;

    pub(crate) fn new(name: String, members: Vec<Member>, cells_per_unit: Vec<usize>) -> Self {
        let (foreign, contamination) = Default::default();
        Self { name, members, cells_per_unit, is_confounded: false, foreign, contamination }
    }

    /// The cells of one group, those of units with too few included.
    pub(crate) fn cells_in_group(&self, units: &[Unit], is_case: bool) -> usize {
        let own = self.cells_per_unit.iter().zip(units).filter(|(_, unit)| unit.is_case == is_case);
        own.map(|(cells, _)| cells).sum()
    }

    /// How many donors of each group are members.
    pub(crate) fn donors(&self, units: &[Unit]) -> [usize; 2] {
        donors_per_group(self.members.iter().map(|member| &units[member.unit]))
    }

    /// Gives each member its sum as its one cell.
    pub(super) fn take_sums_for_cells(&mut self) {
        self.members.par_iter_mut().for_each(|member| {
            member.sample = vec![Arc::new(CellBuilder::from_totals(member.unit, &member.totals))]
        });
    }

    /// Leaves out the members of a trial whose donor lacks this cell type at the other visit.
    pub(crate) fn keep_complete(&mut self, design: &Design) {
        let units = &design.units;
        let key = |member: &Member| (units[member.unit].donor, units[member.unit].is_case);
        let mut visits = HashMap::<_, usize>::new();
        self.members.iter().for_each(|member| *visits.entry(key(member)).or_default() += 1);
        self.members.retain(|member| visits[&key(member)] >= design.question.visits());
    }

    /// Each gene's counts over all members.
    pub(crate) fn gene_totals(&self) -> Vec<u64> {
        Totals::plain_sum(self.members.iter().map(|member| &member.totals))
    }

    /// The counts of a typical cell of a typical control, and of a typical case.
    pub(crate) fn group_depths(&self, units: &[Unit]) -> [f32; 2] {
        [false, true].map(|group| {
            let members = self.members.iter().filter(|member| units[member.unit].is_case == group);
            median(members.map(|one| median(one.sample.iter().map(|cell| cell.library() as f32))))
        })
    }
}
