//! The analyses beside a ranking: each finds what is planted, is quiet on chance, and agrees with its
//! reference.

mod abundance;
mod designs;
mod interaction;
mod null_splits;
mod pathways;
mod proteins;
mod references;
mod signalling;

use std::path::Path;

use genesift::anndata::AnnData;
use genesift::workflows::biology::{Protein, SetEffect, Share};
use genesift::workflows::{Monitor, rank};
use genesift::{Ranking, Workflow};
use serde_json::{Value, json};

use crate::Run;
use crate::file::{Cell, File};

impl Run {
    fn by_ensemble(&self) -> Ranking {
        let rankings = rank(&self.cohort, &self.params, &[Workflow::Ensemble], &Monitor::default());
        rankings.unwrap().remove(0)
    }

    /// With these `pathways`, each a file's name and its text.
    fn with_sets(&self, files: &[(&str, &str)]) -> Result<Ranking, genesift::Error> {
        let mut params = self.params.clone();
        params.pathways = files.iter().map(|file| file.0.into()).collect();
        params.pathway_texts = Some(files.iter().map(|file| file.1.into()).collect());
        Ok(rank(&self.cohort, &params, &[Workflow::Contrast], &Monitor::default())?.remove(0))
    }
}

/// A test for the cells of one type.
fn of_type(file: &File, name: &str) -> impl Fn(Cell) -> bool + use<> {
    let marks = Vec::from_iter(file.labels("cell_type").iter().map(|label| label == name));
    move |cell| marks[cell.row]
}

/// The params of both.
fn both(mut first: Value, second: Value) -> Value {
    first.as_object_mut().unwrap().extend(second.as_object().unwrap().clone());
    first
}

/// These analyses read pseudobulks, so few cells need be sampled.
fn real(path: &Path, changes: Value) -> Run {
    let cheap = json!({"max_cells": 100, "components": 2, "variable_genes": 50});
    Run::new(&AnnData::open(path).unwrap(), both(cheap, changes)).unwrap()
}

fn interferon(changes: Value) -> Run {
    // With fewer cells, a donor's two samples cannot be told to be one person's.
    let params = both(json!({"control_key": "control", "max_cells": 1000}), changes);
    real(&genesift_testdata::shared("indications/ifnb.h5ad"), params)
}

const LARGE_COHORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-data/liu_demo.h5ad");

fn large_cohort() -> Run {
    let params = json!({
        "disease_key": "cond_group", "control_key": "HC", "donor_key": "Donor",
        "celltype_keys": "mergedcelltype", "covariate_keys": "Batch",
    });
    real(LARGE_COHORT.as_ref(), params)
}

fn share<'a>(ranking: &'a Ranking, name: &str) -> &'a Share {
    ranking.biology.abundance.cell_types.iter().find(|one| one.name == name).unwrap()
}

fn set<'a>(ranking: &'a Ranking, name: &str, cell_type: &str) -> &'a SetEffect {
    let all = &ranking.biology.pathways;
    let is_it = |row: &&SetEffect| {
        all.sets[row.set].name == name && all.cell_types[row.cell_type] == cell_type
    };
    all.rows.iter().find(is_it).unwrap()
}

fn antibodies(ranking: &Ranking) -> &[Protein] {
    &ranking.biology.proteins.as_ref().expect("antibodies were tested").rows
}

fn protein<'a>(ranking: &'a Ranking, name: &str, cell_type: &str) -> &'a Protein {
    antibodies(ranking).iter().find(|row| row.name == name && row.cell_type == cell_type).unwrap()
}

fn gmt(name: &str, genes: &[String]) -> String {
    format!("{name}\t\t{}\n", genes.join("\t"))
}

fn notes(ranking: &Ranking) -> String {
    ranking.record.findings.notes.join("\n")
}

fn warnings(ranking: &Ranking) -> String {
    ranking.record.findings.warnings.join("\n")
}

#[track_caller]
fn assert_near(found: Option<f32>, expected: f32, within: f32) {
    assert!((found.unwrap() - expected).abs() <= within, "{found:?}, not {expected}");
}
