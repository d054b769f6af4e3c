//! From a matrix's features to the genes that are ranked.

use genesift_anndata::Frame;
use genesift_text::quoted;

use crate::findings::Findings;
use crate::genes::{self, Gene, NameReport};
use crate::{Error, Params, Result};

pub(super) struct Features {
    /// In the built-in table's order, so that the file's order of features changes nothing.
    pub genes: Vec<Gene>,
    /// Each feature's position in `genes`, or [`Features::UNUSED`].
    pub gene_of: Vec<u16>,
    pub report: NameReport,
}

impl Features {
    pub const UNUSED: u16 = u16::MAX;

    pub fn resolve(var: &Frame, params: &Params, findings: &mut Findings) -> Result<Self> {
        let key = params.gene_symbol_key.as_deref();
        let resolution = genes::resolve_var(var, key)?;
        findings.warnings.extend(resolution.warnings);
        let unnamed = resolution.genes.iter().filter(|gene| gene.is_none()).count();
        findings.left_out(unnamed, "features", "they have no HGNC symbol");

        let mut genes: Vec<Gene> = resolution.genes.iter().flatten().copied().collect();
        genes.sort_unstable();
        genes.dedup();
        exclude(&mut genes, &params.exclude_genes, findings)?;
        let position = |gene: &Option<Gene>| genes.binary_search(gene.as_ref()?).ok();
        let gene_of = (resolution.genes.iter())
            .map(|gene| position(gene).map_or(Self::UNUSED, |position| position as u16))
            .collect();
        Ok(Self { genes, gene_of, report: resolution.report })
    }
}

fn exclude(genes: &mut Vec<Gene>, names: &[String], findings: &mut Findings) -> Result<()> {
    let unknown: Vec<&String> = names.iter().filter(|name| genes::lookup(name).is_none()).collect();
    if !unknown.is_empty() {
        findings.warn(format!(
            "exclude_genes has names that are not HGNC symbols, and exclude nothing: {}.",
            quoted(unknown)
        ));
    }
    let excluded: std::collections::HashSet<Gene> =
        names.iter().filter_map(|name| genes::lookup(name)).collect();
    let before = genes.len();
    genes.retain(|gene| !excluded.contains(gene));
    findings.left_out(before - genes.len(), "genes", "they are in exclude_genes");
    if genes.is_empty() {
        return Err(Error::Design("exclude_genes leaves no gene to rank; shorten it.".into()));
    }
    Ok(())
}
