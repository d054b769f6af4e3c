//! What gene sets add to a ranking: a bounded weight on each gene's evidence. Nothing here reads an
//! expression value or a label.

mod prior;

use genesift_core::Findings;
use genesift_core::gene_sets::{from_gmt, go, reactome};
use genesift_core::genes::{BuiltIn, Gene};
use genesift_core::text::read_gmt;
use ndarray::Array1;

use crate::params::Annotation;
use crate::{Params, Result};

/// What annotation knows of some genes, whichever workflow ranks them.
pub(crate) struct Annotator {
    /// What each gene's evidence is multiplied by.
    pub weights: Array1<f32>,
    /// The built-in tables that were used.
    pub tables: Vec<BuiltIn>,
    pub findings: Findings,
}

/// The weight that `params` give each of `genes`.
pub fn weights(genes: &[Gene], params: &Params) -> Result<Vec<f32>> {
    Ok(Annotator::new(genes, params)?.weights.to_vec())
}

impl Annotator {
    pub fn new(genes: &[Gene], params: &Params) -> Result<Self> {
        let (from_file, warnings) = match (&params.annotation, &params.annotation_sets) {
            (Annotation::File(_), Some(gmt)) => from_gmt(gmt),
            (Annotation::File(path), None) => from_gmt(&read_gmt(&params.inside(path)?)?),
            _ => Default::default(),
        };
        let (tables, collections) = match params.annotation {
            Annotation::None => Default::default(),
            Annotation::Go => (vec![BuiltIn::Go], vec![go()]),
            Annotation::Builtin => (vec![BuiltIn::Go, BuiltIn::Reactome], vec![go(), reactome()]),
            Annotation::File(_) => (Vec::new(), vec![&from_file[..]]),
        };
        let warnings = [params.notices.clone(), warnings].concat();
        Ok(Self {
            weights: prior::weights(&collections, genes, params.prior_weight as f32),
            tables,
            findings: Findings { warnings, ..Findings::default() },
        })
    }
}
