//! From a matrix's features to the genes that are ranked.

use genesift_anndata::{Frame, OtherFeatures};
use genesift_core::Findings;
use genesift_core::genes::{self, Doubtful, Gene, NameReport, Organism};
use genesift_core::text::quoted;

use super::Stratum;
use crate::design::DesignError;
use crate::var::resolve_var;
use crate::{Params, Result};

/// A gene that lacks this many expected counts in some donors may be there under another name.
const MISSED_COUNTS: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Features {
    /// In the built-in table's order, so that the file's order of features changes nothing.
    pub genes: Vec<Gene>,
    /// Each feature's position in `genes`, or [`Features::UNUSED`].
    pub gene_of: Vec<u16>,
    pub report: NameReport,
    /// The genes before this position are a fixed part of the genome, whichever the file has.
    pub early_genes: u16,
    doubtful: Vec<Doubtful>,
    findings: Findings,
}

impl Features {
    pub const UNUSED: u16 = u16::MAX;

    pub fn resolve(var: &Frame, params: &Params) -> Result<Self> {
        let mut findings = Findings::default();
        let key = params.gene_symbol_key.as_deref();
        let resolution = resolve_var(var, key, params.organism)?;
        findings.warnings.extend(resolution.warnings);
        if let Some(others) = OtherFeatures::of(var) {
            let (column, kinds) = (quoted([others.column]), quoted(others.kinds));
            let why = format!(
                "they are not gene expression, but by var's {column} {kinds}, so they are not ranked"
            );
            findings.left_out(var.rows() - resolution.report.features, "features", why);
        }

        let mut genes: Vec<Gene> = resolution.genes.iter().flatten().copied().collect();
        genes.sort_unstable();
        genes.dedup();
        exclude(&mut genes, &params.exclude_genes, resolution.report.organism, &mut findings)?;
        let position = |gene: &Option<Gene>| genes.binary_search(gene.as_ref()?).ok();
        let gene_of = (resolution.genes.iter())
            .map(|gene| position(gene).map_or(Self::UNUSED, |position| position as u16))
            .collect();
        let early_genes = genes.partition_point(|gene| 4 * gene.index() < Gene::count()) as u16;
        Ok(Self {
            early_genes,
            genes,
            gene_of,
            report: resolution.report,
            doubtful: resolution.doubtful,
            findings,
        })
    }

    /// What was doubted and left out.
    pub fn findings(&self) -> Findings {
        let mut findings = self.findings.clone();
        let why = match self.report.organism {
            Organism::Human => "they have no HGNC symbol",
            Organism::Mouse => "they have no human orthologue",
        };
        findings.left_out(self.report.unnamed, "features", why);
        findings
    }

    /// Gives a doubtful feature to the gene whose name it may be, if no donor has counts in both:
    /// they are then two studies' names for one gene. Returns whether any feature was given.
    ///
    /// `detected` counts, for each unit and each wanted feature, the cells that have it.
    pub fn adopt_former_names(
        &mut self,
        tissue: &Stratum,
        detected: impl Fn(&[bool]) -> Result<Vec<Vec<u32>>>,
    ) -> Result<bool> {
        let members = &tissue.members;
        let libraries: Vec<f64> = members.iter().map(|one| one.totals.library() as f64).collect();
        let missed = |gene: usize| {
            let (mut counts, mut with, mut without) = (0.0, 0.0, 0.0);
            for (member, library) in members.iter().zip(&libraries) {
                let count = member.totals.get(gene);
                counts += count as f64;
                *(if count > 0 { &mut with } else { &mut without }) += library;
            }
            counts / (with + without) * without
        };
        let genes = |one: &Doubtful| -> Vec<usize> {
            one.genes.iter().filter_map(|gene| self.genes.binary_search(gene).ok()).collect()
        };
        if !self.doubtful.iter().flat_map(genes).any(|gene| missed(gene) >= MISSED_COUNTS) {
            return Ok(false);
        }
        let mut is_wanted = vec![false; self.gene_of.len()];
        self.doubtful.iter().for_each(|one| is_wanted[one.feature] = true);
        let detected = detected(&is_wanted)?;

        let mut adopted = Vec::new();
        for one in &self.doubtful {
            let has_it = |unit: usize| detected[unit].get(one.feature).is_some_and(|&n| n > 0);
            let own = || members.iter().filter(|member| has_it(member.unit));
            let mut fitting = genes(one);
            fitting.retain(|&gene| own().all(|member| member.totals.get(gene) == 0));
            // A gene that nobody has fits any feature, and rare ones miss each other by chance.
            fitting.retain(|&gene| missed(gene) >= MISSED_COUNTS / 5.0);
            if let ([gene], true) = (&fitting[..], own().count() > 0) {
                self.gene_of[one.feature] = *gene as u16;
                adopted.push(one.name.clone());
            }
        }
        let report = &mut self.report;
        report.unnamed_features.retain(|name| !adopted.contains(name));
        report.unnamed -= adopted.len();
        report.renamed += adopted.len();
        report.merged += adopted.len();
        if !adopted.is_empty() {
            self.findings.note(format!(
                "Some features were merged with the genes that they are former names of, since no \
                 donor has counts under both: {}.",
                quoted(&adopted)
            ));
        }
        Ok(!adopted.is_empty())
    }
}

fn exclude(
    genes: &mut Vec<Gene>,
    names: &[String],
    organism: Organism,
    findings: &mut Findings,
) -> Result<()> {
    let lookup = |name: &String| match organism {
        Organism::Human => genes::lookup(name),
        Organism::Mouse => genes::lookup_mouse(name).or_else(|| genes::lookup(name)),
    };
    let unknown: Vec<&String> = names.iter().filter(|name| lookup(name).is_none()).collect();
    if !unknown.is_empty() {
        findings.warn(format!(
            "exclude_genes has names that are not HGNC symbols, and exclude nothing: {}.",
            quoted(unknown)
        ));
    }
    let excluded: std::collections::HashSet<Gene> = names.iter().filter_map(lookup).collect();
    let before = genes.len();
    genes.retain(|gene| !excluded.contains(gene));
    findings.left_out(before - genes.len(), "genes", "they are in exclude_genes");
    if genes.is_empty() {
        return Err(DesignError::NoGenes.into());
    }
    Ok(())
}
