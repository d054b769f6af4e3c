//! Ranks evidence that no one cohort gave, as a meta-analysis has it, by the steps of a run.

use genesift_core::Findings;
use genesift_core::genes::Gene;
use ndarray::{Array2, Axis};

use super::weighing::{Weighed, drivers};
use super::{Evidence, RankedGene};
use crate::annotation::Annotator;
use crate::scoring::{Strongest, Ties};
use crate::{Params, Result};

/// One gene in one cell type.
#[allow(missing_docs, reason = "as in the effects of a run")]
pub struct Entry {
    pub position: usize,
    /// Not negative, and about on the scale of a z-score.
    pub score: f32,
    pub is_significant: bool,
}

/// A gene, with its ranks and the factors of its score.
#[allow(missing_docs, reason = "as in a ranking")]
pub struct Row {
    pub gene: RankedGene,
    pub evidence: Evidence,
    /// The cell type that speaks for the gene, and the gene's place in it.
    pub source: Option<(usize, usize)>,
}

/// The genes by descending score.
#[allow(missing_docs, reason = "as in a run record")]
pub struct Ranked {
    pub rows: Vec<Row>,
    pub findings: Findings,
}

/// Combines each gene's entries over the `cell_types`, and weighs it by the annotation of `params`.
pub fn rank(genes: &[Gene], cell_types: &[Vec<Entry>], params: &Params) -> Result<Ranked> {
    params.install(|| {
        let strongest = Strongest::new(genes.len(), 1);
        for entries in cell_types {
            let scores = Array2::from_shape_fn((entries.len(), 1), |(at, _)| entries[at].score);
            strongest.admit(entries.iter().map(|entry| entry.position), &scores);
        }
        let claim = |entry: &Entry| Some((entry.position, entry.is_significant, entry.score));
        let sources = drivers(genes.len(), cell_types.iter().map(|own| own.iter().map(claim)));
        let (annotator, from_data) =
            (Annotator::new(genes, params)?, strongest.combine().remove_axis(Axis(1)));
        let weighed =
            Weighed::new(genes, from_data.view(), &annotator, &Ties::new(genes, params.seed));
        let row = |&at: &usize| Row {
            gene: weighed.gene(at),
            evidence: weighed.evidence(at),
            source: sources[at],
        };
        let rows = weighed.order.iter().map(row).collect();
        Ok(Ranked { rows, findings: annotator.findings.clone() })
    })
}
