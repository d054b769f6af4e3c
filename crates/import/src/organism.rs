//! Holds an import to one species, human or mouse.

use std::path::{Path, PathBuf};

use genesift_core::genes::Error::{OtherSpecies, UnsupportedSpecies};
use genesift_core::genes::{NameColumn, Organism, refuse_other_species, resolve};
use genesift_core::missing::is_unknown;
use genesift_core::text::quoted;

use crate::features::{Feature, are_genes};
use crate::findings::Findings;
use crate::labels::Columns;
use crate::{Error, Result, names};

/// The organism of the genes so far, and the first file that showed it.
#[derive(Default)]
pub struct Species {
    pub organism: Option<Organism>,
    first: PathBuf,
}

impl Species {
    /// Names that are no species' genes are imported all the same.
    pub fn check_genes(&mut self, features: &[Feature], path: PathBuf) -> Result<()> {
        let is_gene = are_genes(features);
        let column = |name: &str, field: fn(&Feature) -> &str| {
            let genes = features.iter().zip(&is_gene).filter(|(_, is_gene)| **is_gene);
            let values = genes.map(|(own, _)| field(own).into()).collect();
            NameColumn { name: name.into(), values }
        };
        let columns = [column("index", Feature::name), column("gene_ids", |gene| &gene.id)];
        let resolved = refuse_other_species(&columns).and_then(|()| resolve(&columns, None, None));
        match (resolved.map(|resolution| resolution.report.organism), self.organism) {
            (Err(source @ (UnsupportedSpecies { .. } | OtherSpecies { .. })), _) => {
                return Err(Error::Species { path, source });
            }
            (Ok(own), Some(known)) if own != known => {
                let first = self.first.clone();
                let (human, mouse) = if own.is_human() { (path, first) } else { (first, path) };
                return Err(Error::MixedSpecies { human, mouse });
            }
            (Ok(own), None) => *self = Self { organism: Some(own), first: path },
            _ => {}
        }
        Ok(())
    }

    /// Checks the organisms that the `sheet` gives the samples in `obs`.
    pub fn check_obs(&self, obs: &Columns, sheet: &Path, findings: &mut Findings) -> Result<()> {
        let names_organism = |name| names::is_named(name, "organism organismch1 species");
        for (column, labels) in obs.iter().filter(|(name, _)| names_organism(name)) {
            for label in labels.levels.iter().filter(|label| !is_unknown(label)) {
                // GEO lists both organisms of a graft or an infection.
                let named: Vec<Organism> = label.split(';').filter_map(Organism::named).collect();
                let evidence = format!("says the column {}", quoted([column]));
                let species = quoted([label]);
                if named.is_empty() {
                    let source = UnsupportedSpecies { species, evidence };
                    return Err(Error::Species { path: sheet.into(), source });
                } else if let Some(own) = self.organism.filter(|own| !named.contains(own)) {
                    findings.warnings.add(format!(
                        "Some samples are {species}, {evidence}, but the genes are named like {} \
                         genes; check the sheet, or set organism in the params.",
                        own.name()
                    ));
                }
            }
        }
        Ok(())
    }
}
