//! What one streamed pass keeps of a file: totals per unit and cell type, and a sample of cells.
//!
//! It also keeps the means to read the cells again, but never the matrix.

mod antibodies;
mod audit;
mod cell;
mod census;
mod counts;
mod coverage;
mod every_cell;
mod features;
mod fingerprint;
mod gene_bits;
mod layout;
mod memory;
mod pass;
mod plan;
mod pseudobulk;
mod replicates;
mod routes;
mod sampling;
mod standardise;
mod stratum;
mod stream;
mod whole;

use std::sync::Arc;

pub(crate) use antibodies::AntibodyCounts;
pub use cell::Cell;
#[cfg(test)]
pub(crate) use cell::CellBuilder;
pub(crate) use coverage::Coverage;
use every_cell::Source;
use genesift_anndata::AnnData;
use genesift_core::Monitor;
use genesift_core::gene_sets::{go, reactome};
use genesift_core::genes::{Gene, NameReport, Organism};
use genesift_core::text::quoted;
pub(crate) use layout::fair_cap;
use ndarray::Array1;
use pass::Pass;
use plan::Plan;
pub use pseudobulk::Totals;
pub use stratum::{Member, Stratum};

use crate::design::Design;
use crate::{Params, Result};

/// The name of the stratum that holds every cell.
pub const WHOLE_TISSUE: &str = "whole tissue";
/// The donors of a group that the multivariate steps take, whose cost grows with their square.
pub(crate) const PANEL_PER_GROUP: usize = 100;
/// For a file without cell types.
pub(crate) const MOST_CLUSTERS: usize = 10;

/// A file, read once and ready for any workflow. Cloning it shares the counts.
#[derive(Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Cohort {
    /// The design, with what reading the matrix added to its findings.
    pub design: Design,
    /// The measured genes with a symbol. Every count is indexed by position in this list.
    pub genes: Arc<[Gene]>,
    pub names: NameReport,
    pub matrix: String,
    pub scale: String,
    /// All cells.
    pub tissue: Arc<Stratum>,
    /// The cell types or clusters, comparable or not.
    pub cell_types: Arc<[Stratum]>,
    /// Which genes each unit's study measured.
    pub(crate) coverage: Arc<Coverage>,
    /// Each gene's share of ambient RNA and doublets, where the groups differ in those; else empty.
    pub(crate) soup: Arc<Array1<f32>>,
    /// The units, the most outlying first.
    pub(crate) outlying: Vec<usize>,
    pub(crate) antibodies: Option<Arc<AntibodyCounts>>,
    pub(crate) source: Arc<Source>,
}

impl Cohort {
    /// Checks each design, then streams the counts once for all of them.
    pub(crate) fn stream(data: &AnnData, each: &[Params], monitor: &Monitor) -> Result<Vec<Self>> {
        // The built-in tables unpack while the design is worked out.
        rayon::spawn(|| _ = (Gene::count(), go(), reactome()));
        let mut taken = 0.0;
        let plans = each.iter().map(|params| Plan::new(data, params, monitor, &mut taken));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        // A survey may choose another matrix for each design.
        let together = plans.chunk_by(|a, b| a.counts.matrix.name() == b.counts.matrix.name());
        let passes = together.map(pass::read).collect::<Result<Vec<_>>>()?.into_iter().flatten();
        plans.into_iter().zip(passes).map(|(plan, pass)| Self::new(plan, pass)).collect()
    }

    fn new(mut plan: Plan, pass: Pass) -> Result<Self> {
        let mut findings = std::mem::take(&mut plan.findings);
        let Pass { tissue, cell_types, cells: seen, .. } =
            audit::audit(&mut plan, pass, &mut findings)?;
        let antibodies = antibodies::counts(&plan, seen.antibodies, &seen.depths, &mut findings);
        let nan = if seen.has_nan { plan.count_nan(&seen.depths)? } else { Vec::new() };
        let is_kept = seen.depths.iter().map(|&depth| plan.keeps(depth)).collect();
        let Plan { data, mut design, counts, features, cells, params, least, .. } = plan;
        let &Params { seed, max_cells, .. } = params;
        let matrix = counts.matrix.name();
        let coverage = Coverage::find(&tissue, &design, &features, (matrix, &nan), &mut findings)?;

        findings.notes.extend(counts.notes.iter().cloned());
        findings.warnings.extend(counts.warnings.iter().cloned().chain(counts.matrix.warning()));
        let own = features.report.organism;
        if let Some(name) = data.organism().filter(|name| Organism::named(name) != Some(own)) {
            findings.warn(own.warning(&format!("uns says {}", quoted([name]))));
        }
        design.findings.absorb(features.findings());
        design.findings.absorb(findings);
        Ok(Self {
            design,
            genes: features.genes[..].into(),
            names: features.report.clone(),
            matrix: matrix.into(),
            coverage: Arc::new(coverage),
            soup: Arc::default(),
            outlying: Vec::new(),
            scale: counts.scale.name().into(),
            tissue: Arc::new(tissue),
            cell_types: cell_types.into(),
            antibodies: antibodies.map(Arc::new),
            source: Arc::new(Source { counts, features, cells, is_kept, least, seed, max_cells }),
        })
    }

    /// Sums and samples the cells again, by the `clusters` that they were put in, which `names` has.
    pub(crate) fn retype(
        &mut self,
        data: &AnnData,
        params: &Params,
        monitor: &Monitor,
        names: Vec<String>,
        clusters: Vec<Option<u32>>,
    ) -> Result<()> {
        let source = Arc::get_mut(&mut self.source).expect("a new cohort is not shared");
        source.cells.iter_mut().zip(clusters).for_each(|(cell, own)| cell.cell_type = own);
        Arc::get_mut(&mut self.tissue).expect("nor is its tissue").members.clear();
        let design = Design { cell_types: names, ..self.design.clone() };
        let pass = pass::read(&[Plan::again(source, design, data, params, monitor)])?.remove(0);
        (self.tissue, self.cell_types) = (Arc::new(pass.tissue), pass.cell_types.into());
        Ok(())
    }

    /// Whether both groups have enough units in `stratum` to be compared there.
    pub fn can_compare(&self, stratum: &Stratum) -> bool {
        let units = stratum.members.iter().map(|member| &self.design.units[member.unit]);
        self.design.can_compare(units) && !stratum.is_confounded
    }

    /// The cell types in which the groups can be compared or, where there is none, the whole tissue.
    pub fn strata(&self) -> Vec<&Stratum> {
        let types: Vec<&Stratum> = self.cell_types.iter().filter(|s| self.can_compare(s)).collect();
        if types.is_empty() { vec![&self.tissue] } else { types }
    }

    /// The whole tissue, unless it is all one cell type, then the types in which the groups can be
    /// compared.
    pub(crate) fn scored_strata(&self) -> Vec<&Stratum> {
        let mut strata = Vec::from_iter(self.cell_types.iter().filter(|one| self.can_compare(one)));
        let is_everything = |one: &&Stratum| {
            one.cells_per_unit == self.tissue.cells_per_unit
                && one.members.len() == self.tissue.members.len()
        };
        if !strata.iter().any(is_everything) {
            strata.insert(0, &self.tissue);
        }
        strata
    }

    pub(crate) fn is_tissue(&self, stratum: &Stratum) -> bool {
        std::ptr::eq(stratum, &*self.tissue)
    }

    /// Each gene's counts over all the cells used.
    pub fn gene_totals(&self) -> Vec<u64> {
        self.tissue.gene_totals()
    }

    /// Up to `count` of the genes that every donor measured, the most abundant in `stratum` first.
    pub(crate) fn abundant(&self, stratum: &Stratum, count: usize) -> Vec<usize> {
        let totals: Vec<f32> = stratum.gene_totals().into_iter().map(|n| n as f32).collect();
        let mut genes = crate::numerics::summary::descending(&totals);
        genes.retain(|&gene| totals[gene] > 0.0 && self.coverage.is_complete(gene));
        genes.truncate(count);
        genes
    }

    /// For each group, each gene's counts in `stratum`, and their sum.
    pub(crate) fn counts_by_group(
        &self,
        stratum: &Stratum,
    ) -> impl Iterator<Item = (Array1<f32>, f32)> {
        (0..self.design.question.groups()).map(|group| {
            let own =
                stratum.members.iter().filter(|one| self.design.units[one.unit].group() == group);
            let mut counts = Totals::plain_sum(own.map(|member| &member.totals));
            counts.resize(self.genes.len(), 0);
            (
                counts.iter().map(|&count| count as f32).collect(),
                counts.iter().sum::<u64>().max(1) as f32,
            )
        })
    }

    pub(crate) fn shares_by_group(&self, stratum: &Stratum) -> Vec<Array1<f32>> {
        self.counts_by_group(stratum).map(|(counts, library)| counts / library).collect()
    }

    /// Whether the groups' cells differ in ambient RNA or doublets.
    pub(crate) fn is_unequally_contaminated(&self) -> bool {
        !self.soup.is_empty()
    }

    /// Each gene's counts in `stratum`, scaled up for the donors that did not measure it.
    pub(crate) fn completed_totals(&self, stratum: &Stratum) -> Array1<f32> {
        let (mut all, mut lacking) = (0, vec![0; self.genes.len()]);
        for member in stratum.members.iter() {
            let library = member.totals.library();
            all += library;
            let genes = self.coverage.lacking(member.unit).iter();
            genes.for_each(|&gene| lacking[usize::from(gene)] += library);
        }
        let complete = |(count, lacking): (u64, u64)| {
            count as f32 * all.max(1) as f32 / (all - lacking).max(1) as f32
        };
        stratum.gene_totals().into_iter().zip(lacking).map(complete).collect()
    }

    /// Up to `count` copies with different permutations of the donors' labels, pairs kept together.
    pub fn permuted(&self, count: usize, seed: u64) -> Vec<Self> {
        let labellings = self.design.permutations().distinct(count, seed);
        let relabel = |labels: &Vec<_>| Self {
            design: self.design.clone().relabelled(labels),
            ..self.clone()
        };
        labellings[1..].iter().map(relabel).collect()
    }
}
