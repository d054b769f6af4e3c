//! Public data, from the download to a ranking.

use std::fs;

use genesift::anndata::AnnData;
use genesift::workflows::genes::Organism;
use genesift::workflows::resolve_var;
use genesift_testdata::shared;
use serde_json::Value;

use super::Study;
use super::cells::{Layout, assert_round_trip};

#[test]
#[ignore = "needs ../shared/data"]
fn a_series_goes_from_its_record_and_its_table_to_a_ranking_in_three_commands() {
    let files =
        ["geo/GSE100322_counts.tsv.gz", "geo/files/d2h2/GSE100322_family.soft.gz"].map(shared);
    let [table, record] = files.each_ref().map(|path| path.to_str().unwrap());
    let study = Study::new();
    let (printed, _) = study.rank(&["import", table, "--samples", record, "--out", "x.h5ad"], 0);
    let commands: Vec<&str> =
        printed.lines().filter_map(|line| line.strip_prefix("  rank ")).collect();
    assert_eq!(commands.len(), 2, "{printed}");
    for command in commands {
        study.rank(&command.split(' ').collect::<Vec<_>>(), 0);
    }

    let read = |name: &str| fs::read_to_string(study.path(name)).unwrap();
    let params: Value = serde_json::from_str(&read("x.params.json")).unwrap();
    let is_control = |label: &String| match &params["control_key"] {
        Value::Array(labels) => labels.iter().any(|one| one == label),
        one => one == label,
    };
    let arms = study.obs(params["disease_key"].as_str().unwrap());
    let titled = study.obs("title").into_iter().map(|title| title.starts_with("siControl"));
    assert!(arms.iter().map(is_control).eq(titled), "{params}");
    assert_eq!(study.obs(params["donor_key"].as_str().unwrap()), ["P1", "P2", "P3"].repeat(2));
    // The record says which gene was knocked down.
    let evidence = read("ranked_targets_ensemble.evidence.csv");
    let target = evidence.lines().find(|line| line.starts_with("NRG1,")).unwrap();
    assert!(target.contains(",down,"), "{target}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_cells_come_back_from_10x_files() {
    let layouts = [Layout::Folders, Layout::Flat, Layout::Archive];
    assert_round_trip(&shared("indications/covid19_second.h5ad"), &layouts);
}

#[test]
#[ignore = "needs ../shared/data"]
fn nine_in_ten_genes_of_a_real_mouse_file_have_an_orthologue() {
    let data = AnnData::open(shared("h5ad/scdrs-toy-mouse.h5ad")).unwrap();
    let report = resolve_var(data.var(), None, None).unwrap().report;
    assert_eq!(report.organism, Organism::Mouse);
    assert!(10 * report.unnamed < report.features, "{report:?}");
}
