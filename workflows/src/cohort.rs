//! What one streamed pass keeps of a file: totals per unit and cell type, and a sample of cells.
//!
//! Memory follows the design and the cell caps, not the file.

mod cell;
mod counts;
mod features;
mod plan;
mod pseudobulk;
mod sampling;
mod stratum;
mod stream;

use std::sync::Arc;

use genesift_anndata::AnnData;

use crate::design::{Design, Permutations};
use crate::findings::Findings;
use crate::genes::{Gene, NameReport};
use crate::numerics::summary::quantile;
use crate::params::Checked;
use crate::{Monitor, Result};
pub use cell::Cell;
use features::Features;
use plan::Plan;
pub(crate) use plan::{fair_cap, type_budget};
pub use pseudobulk::Totals;
pub use stratum::{Member, Stratum};

/// The counts below which a cell is taken for an empty droplet.
const NEAR_EMPTY: f64 = 100.0;
const MUCH_OF_AN_ARM: f32 = 0.2;
/// The name of the stratum that holds every cell.
pub const WHOLE_TISSUE: &str = "whole tissue";

/// A file, read once and ready for any workflow. Cloning it shares the counts.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cohort {
    /// The design, with what reading the matrix added to its findings.
    pub design: Design,
    /// The measured genes with a symbol. Every count is indexed by position in this list.
    pub genes: Arc<[Gene]>,
    /// How features were named.
    pub names: NameReport,
    /// The matrix that was read.
    pub matrix: String,
    /// The scale of its values.
    pub scale: String,
    /// All cells.
    pub tissue: Arc<Stratum>,
    /// The cell types or clusters, comparable or not.
    pub cell_types: Arc<[Stratum]>,
    gene_totals: Arc<[u64]>,
}

impl Cohort {
    /// Checks the design, then streams the counts.
    pub(crate) fn stream(data: &AnnData, params: Checked, monitor: &Monitor) -> Result<Self> {
        let params = &*params;
        // The built-in tables unpack while the design is worked out.
        rayon::spawn(|| _ = (Gene::count(), crate::gene_sets::go()));
        crate::design::check_orientation(data, params)?;
        let (mut design, mut cells) = Design::with_cells(data.obs(), params, &[])?;
        let counts = data.find_counts(params.layer.as_deref())?;
        let mut findings = Findings::default();
        let features = Features::resolve(counts.matrix.var(), params, &mut findings)?;
        let stream = |plan: &Plan, least: f64| {
            stream::read(&counts, &features, plan, least, params.seed, monitor)
        };

        let (cells_at_first, units_at_first) = (cells.len(), design.units.len());
        let mut least = params.min_counts.map_or(NEAR_EMPTY, |least| least as f64);
        let mut plan = Plan::new(&design, &cells, data.obs().rows(), params);
        let mut read = stream(&plan, least)?;
        let mut near_empty = read.depths.iter().filter(|&&depth| f64::from(depth) < least).count();
        // Where even the deepest cells are near the threshold, as in a targeted panel, it is wrong.
        let deep = f64::from(quantile(read.depths.iter().copied(), 0.99));
        let is_shallow =
            params.min_counts.is_none() && deep < 10.0 * least && 20 * near_empty > cells.len();
        // The plan assumed that most cells count. Where they do not, make it again.
        if is_shallow || 2 * near_empty > cells.len() || plan.has_empty_unit(&read) {
            if is_shallow {
                least = (deep / 20.0).ceil().max(1.0);
                findings.warn(format!(
                    "The cells have few counts, so min_counts was lowered to {least}."
                ));
            }
            let mut unusable = vec![false; data.obs().rows()];
            for (cell, &depth) in cells.iter().zip(&read.depths) {
                unusable[cell.row] = f64::from(depth) < least;
            }
            drop(read);
            near_empty = unusable.iter().filter(|&&flag| flag).count();
            (design, cells) = Design::with_cells(data.obs(), params, &unusable)?;
            plan = Plan::new(&design, &cells, data.obs().rows(), params);
            read = stream(&plan, least)?;
        }
        if 10 * near_empty > cells_at_first || design.units.len() < units_at_first {
            findings.warn(format!(
                "Many cells, or all of a donor's, have few counts; {near_empty} with fewer than \
                 {least} were left out (see min_counts)."
            ));
        }
        findings.left_out(near_empty, "cells", format!("they have fewer than {least} counts"));
        findings.notes.extend(counts.notes.iter().cloned());
        design.findings.absorb(findings);

        let (tissue, cell_types) = plan.assemble(read, &design, params);
        Ok(Self {
            design,
            genes: features.genes.into(),
            names: features.report,
            matrix: counts.matrix.name().into(),
            scale: counts.scale.name().into(),
            gene_totals: tissue.gene_totals().into(),
            tissue: Arc::new(tissue),
            cell_types: cell_types.into(),
        })
    }

    /// Whether both arms have enough units in `stratum` to be compared there.
    pub fn can_compare(&self, stratum: &Stratum) -> bool {
        let units = &self.design.units;
        [false, true].into_iter().all(|arm| {
            let present = stratum.members.iter().filter(|m| units[m.unit].is_case == arm).count();
            present >= units.iter().filter(|unit| unit.is_case == arm).count().min(2)
        })
    }

    /// The cell types in which the arms can be compared or, where there is none, the whole tissue.
    pub fn strata(&self) -> Vec<&Stratum> {
        let types: Vec<&Stratum> = self.cell_types.iter().filter(|s| self.can_compare(s)).collect();
        if types.is_empty() { vec![&self.tissue] } else { types }
    }

    /// Whether so much of an arm is in no comparable cell type, as a tumour's own cells are, that
    /// comparing types alone could miss the disease.
    pub(crate) fn types_miss_much(&self) -> bool {
        [false, true].into_iter().any(|arm| {
            let cells = |stratum: &Stratum| stratum.cells_in_arm(&self.design.units, arm);
            let missed = self.cell_types.iter().filter(|one| !self.can_compare(one)).map(cells);
            missed.sum::<usize>() as f32 > MUCH_OF_AN_ARM * cells(&self.tissue) as f32
        })
    }

    /// Each gene's counts over all the cells used.
    pub fn gene_totals(&self) -> Vec<u64> {
        self.gene_totals.to_vec()
    }

    /// Up to `count` copies with different permutations of the donors' labels, pairs kept together.
    pub fn permuted(&self, count: usize, seed: u64) -> Vec<Self> {
        let labellings = Permutations::new(&self.design.units).distinct(count, seed);
        let relabel = |labelling: &Vec<bool>| {
            let mut copy = self.clone();
            for (unit, &is_case) in copy.design.units.iter_mut().zip(labelling) {
                unit.is_case = is_case;
            }
            copy
        };
        labellings[1..].iter().map(relabel).collect()
    }
}
