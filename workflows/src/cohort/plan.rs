//! All that is decided before a pass over the matrix: the cells, the matrix and its scale, and the genes.

use genesift_anndata::{AnnData, Antibodies, Counts};
use genesift_core::{Findings, Monitor};

use super::census::census;
use super::every_cell::Source;
use super::features::Features;
use super::memory;
use crate::design::{Design, DesignError, Placed, Revision, check_orientation};
use crate::{Params, Result};

/// The counts below which a cell is taken for an empty droplet.
const NEAR_EMPTY: f64 = 100.0;
/// No panel is as large, so a wider table holds something else.
const MOST_ANTIBODIES: usize = 2000;

pub(super) struct Plan<'a> {
    pub data: &'a AnnData,
    pub params: &'a Params,
    pub monitor: &'a Monitor,
    pub design: Design,
    pub revision: Revision,
    pub cells: Vec<Placed>,
    pub counts: Counts,
    pub features: Features,
    pub antibodies: Option<Antibodies>,
    pub findings: Findings,
    /// The counts that a cell needs.
    pub least: f64,
    /// Each row has a scale of its own.
    pub is_surveyed: bool,
    /// The cells were averaged with each other, so that nothing can be told of their donors.
    pub is_smoothed: bool,
}

impl<'a> Plan<'a> {
    /// Checks the design, and chooses the matrix from a sample of it.
    pub fn new(
        data: &'a AnnData,
        params: &'a Params,
        monitor: &'a Monitor,
        memory_taken: &mut f64,
    ) -> Result<Self> {
        check_orientation(data, params)?;
        let revision = Revision::default();
        let (design, cells) = Design::with_cells(data.obs(), params, &revision)?;
        let counts = data.find_counts(params.layer.as_deref())?;
        let mut plan = Self {
            features: Features::resolve(counts.matrix.var(), params)?,
            least: params.min_counts.map_or(NEAR_EMPTY, |least| least as f64),
            antibodies: None,
            findings: Findings::default(),
            is_surveyed: false,
            is_smoothed: false,
            data,
            params,
            monitor,
            design,
            revision,
            cells,
            counts,
        };
        // The design is checked first, and until now took the cells for human.
        if plan.features.report.organism != params.organism.unwrap_or_default() {
            plan.revise()?;
        }
        let (matrix, genes) = (&plan.counts.matrix, plan.features.genes.len());
        memory::check(&plan.design, &plan.cells, matrix, genes, params, monitor, memory_taken)?;
        let mut findings = Findings::default();
        plan.antibodies = antibodies(&plan, &mut findings);
        plan.findings = findings;
        if plan.counts.is_uneven {
            plan.survey()?;
        }
        Ok(plan)
    }

    /// For another pass over a `source` that has been audited.
    pub fn again(
        source: &Source,
        design: Design,
        data: &'a AnnData,
        params: &'a Params,
        monitor: &'a Monitor,
    ) -> Self {
        Self {
            cells: source.cells.clone(),
            counts: source.counts.clone(),
            features: source.features.clone(),
            least: source.least,
            revision: Revision::default(),
            antibodies: None,
            findings: Findings::default(),
            is_surveyed: false,
            is_smoothed: false,
            data,
            params,
            monitor,
            design,
        }
    }

    /// Makes the design again, as the revision now stands.
    pub fn revise(&mut self) -> Result<(), DesignError> {
        let params =
            Params { organism: Some(self.features.report.organism), ..self.params.clone() };
        (self.design, self.cells) = Design::with_cells(self.data.obs(), &params, &self.revision)?;
        Ok(())
    }

    /// Chooses the matrix again, and each row's scale, from all of every donor's rows.
    pub fn survey(&mut self) -> Result<()> {
        let rows = |own: Vec<usize>| own.into_iter().map(|at| self.cells[at].row).collect();
        let donors: Vec<Vec<usize>> = self.by_unit().into_iter().map(rows).collect();
        self.counts = self.data.survey_counts(self.params.layer.as_deref(), &donors)?;
        self.features = Features::resolve(self.counts.matrix.var(), self.params)?;
        self.is_surveyed = true;
        Ok(())
    }

    /// Each unit's cells, by their positions in the study.
    pub fn by_unit(&self) -> Vec<Vec<usize>> {
        let mut units = vec![Vec::new(); self.design.units.len()];
        self.cells.iter().enumerate().for_each(|(at, cell)| units[cell.unit as usize].push(at));
        units
    }

    /// Whether a cell of this depth has counts enough.
    pub fn keeps(&self, depth: f32) -> bool {
        f64::from(depth) >= self.least
    }

    /// The cells that have, by their `depths`.
    pub fn kept(&self, depths: &[f32]) -> Vec<Placed> {
        self.cells.iter().zip(depths).filter(|one| self.keeps(*one.1)).map(|one| *one.0).collect()
    }

    /// Leaves the others out of the next design, in which they might be a whole unit.
    pub fn mark_near_empty(&mut self, depths: &[f32]) {
        self.revision.unusable.resize(self.data.obs().rows(), false);
        for (cell, &depth) in self.cells.iter().zip(depths) {
            self.revision.unusable[cell.row] = !self.keeps(depth);
        }
    }

    /// For each unit and feature, the kept cells that hold NaN.
    pub fn count_nan(&self, depths: &[f32]) -> Result<Vec<Vec<u32>>> {
        let (cells, units) = (self.kept(depths), self.design.units.len());
        census(&self.counts.matrix, &cells, units, |_, value| value.is_nan(), self.monitor)
    }
}

/// The plan's antibodies, if they can be tested. Says why not.
fn antibodies(plan: &Plan, findings: &mut Findings) -> Option<Antibodies> {
    let why = match plan.data.antibodies(&plan.counts.matrix) {
        Ok(Some(found)) if found.names.len() > MOST_ANTIBODIES => {
            format!("'{}' has over {MOST_ANTIBODIES} of them, more than any panel.", found.place)
        }
        Ok(found) => return found,
        Err(error) => error.to_string(),
    };
    findings.warn(format!("Antibodies were not tested: {why}"));
    None
}
