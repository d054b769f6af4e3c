//! The prior: how much a gene takes part in.
//!
//! **Purpose.** A gene with many functions is likelier to matter in any disease. The term is the
//! log of its number of gene sets, per kind of set, plus a constant if it codes for a protein. It
//! reads no expression value.
//!
//! **Assumptions.** A gene's number of sets reflects what it does.
//!
//! **When they fail.** It also reflects how much the gene was studied, so a new gene is held back.
//! `prior_weight: 0` turns the term off.

use ndarray::Array1;

use super::source::Source;
use crate::gene_sets::Namespace;
use crate::genes::Gene;

const PER_LOG_SET: f32 = 0.3;
const PROTEIN_CODING: f32 = 2.0;
/// Where a protein is found says little of what it does, so cellular components do not count.
const KINDS: [Namespace; 4] =
    [Namespace::Process, Namespace::Function, Namespace::Pathway, Namespace::User];

/// The term for each of `genes`; zero for those that are not `expressed`.
pub(super) fn of(source: &Source, genes: &[Gene], expressed: &[usize]) -> Array1<f32> {
    let mut counts = vec![[0u32; KINDS.len()]; Gene::count()];
    for set in source.sets() {
        if let Some(kind) = KINDS.iter().position(|&kind| kind == set.namespace) {
            set.genes.iter().for_each(|gene| counts[gene.index()][kind] += 1);
        }
    }
    let mut prior = Array1::zeros(genes.len());
    for &at in expressed {
        let breadth: f32 =
            counts[genes[at].index()].iter().map(|&count| (count as f32).ln_1p()).sum();
        prior[at] =
            PER_LOG_SET * breadth + PROTEIN_CODING * f32::from(genes[at].is_protein_coding());
    }
    prior
}
