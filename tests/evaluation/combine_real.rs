//! `rank combine` on real studies of one disease.

use std::path::Path;

use genesift::anndata::AnnData;
use genesift::combination::Options;
use genesift::workflows::{Cohort, Destination, Monitor, rank};
use genesift::{Params, Workflow};
use genesift_testdata::shared;
use serde_json::{Value, json};

use crate::{Folder, number};

const STUDIES: [&str; 4] = ["covid19", "covid19_second", "covid19_bulk", "covid19_bulk_small"];

fn params() -> Value {
    json!({"disease_key": "disease", "control_key": "normal", "donor_key": "donor", "annotation": "none"})
}

/// Ranks each study and the cohort of 43 donors, and has the evaluator test them by limma-voom.
fn ranked() -> Folder {
    let folder = Folder::new();
    let mut studies = Vec::from(
        STUDIES.map(|name| (name, shared(&format!("indications/{name}.h5ad")), params())),
    );
    let params = json!({
        "disease_key": "cond_group", "control_key": "HC", "donor_key": "Donor",
        "celltype_keys": ["mergedcelltype"], "annotation": "none",
    });
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-data/liu_demo.h5ad");
    studies.push(("liu", data, params));
    let mut indications = Vec::new();
    for (name, data, params) in studies {
        folder.write("p.json", params.to_string());
        folder.rank(&format!("--data {} --params p.json --out {name}.csv", data.display()), 0);
        indications.push(json!({"name": name, "data": data, "params": params}));
    }
    folder.write(
        "study.json",
        json!({"indications": indications, "workflows": [], "label_permutations": 0}).to_string(),
    );
    folder.rank("compare study.json --out out", 0);
    folder
}

impl Folder {
    /// Of the first 100 genes of a study or a combination that the `judge` tests, those that it
    /// confirms, as `rank compare` counts them.
    fn replicating(&self, name: &str, judge: &str) -> usize {
        let limma = |name: &str| format!("out/indications/{name}/baselines.csv");
        let [changes, p_values] =
            ["log2_fold_change", "p_value"].map(|x| self.column(&limma(judge), x));
        let own =
            if STUDIES.contains(&name) { limma(name) } else { format!("{name}.evidence.csv") };
        let directions = self.column(&own, "log2_fold_change");
        let genes = self.rows(&format!("{name}.csv")).into_iter().map(|row| row["gene"].clone());
        let agrees = |gene: &String| {
            p_values[gene] < 0.05
                && directions.get(gene).is_some_and(|own| own * changes[gene] > 0.0)
        };
        genes.filter(|gene| p_values.contains_key(gene)).take(100).filter(agrees).count()
    }
}

#[test]
#[ignore = "needs ../shared/data, and the cohort that scripts/test fetches"]
fn real_studies_gain_by_being_combined() {
    let folder = ranked();
    a_weak_study_does_not_spoil_a_good_one_and_cell_types_count_beside_bulk(&folder);
    three_studies_combined_replicate_in_the_fourth_better_than_alone(&folder);
}

fn a_weak_study_does_not_spoil_a_good_one_and_cell_types_count_beside_bulk(folder: &Folder) {
    folder.rank("combine covid19_bulk.csv covid19_bulk_small.csv --out both.csv", 0);
    let [alone, both] = ["covid19_bulk", "both"].map(|name| {
        ["covid19", "covid19_second", "liu"].map(|judge| folder.replicating(name, judge))
    });
    println!("in three further studies: {alone:?} alone, {both:?} with the weak one");
    assert!(10 * both.iter().sum::<usize>() >= 9 * alone.iter().sum::<usize>());

    folder
        .write("types.csv", "cell_type,combined\nMono_Classical,monocyte\nB_Naive,B\nCD4_Mem,T\n");
    let runs = STUDIES.join(".csv ");
    folder.rank(&format!("combine {runs}.csv liu.csv --cell-types types.csv --out all.csv"), 0);
    let rows = folder.rows("all.evidence.csv");
    let typed = rows[..100].iter().filter(|row| row["cell_type"] != "whole tissue").count();
    println!("{typed} of the five studies' top 100 are put down to a cell type");
    // Only 1,000 genes have cell types in two studies.
    assert!(typed >= 20);
}

fn three_studies_combined_replicate_in_the_fourth_better_than_alone(folder: &Folder) {
    let mut gains = Vec::new();
    for judge in STUDIES {
        let three: Vec<&str> = STUDIES.into_iter().filter(|&name| name != judge).collect();
        let alone: Vec<usize> = three.iter().map(|name| folder.replicating(name, judge)).collect();
        folder.rank(&format!("combine {}.csv --out three.csv", three.join(".csv ")), 0);
        let combined = folder.replicating("three", judge);
        let p_value = number(&folder.json("three.run.json")["signal"]["p_value"]);
        println!("in {judge}: {combined} combined (p = {p_value:.4}); alone {alone:?}");
        gains.push(combined as f64 - alone.iter().sum::<usize>() as f64 / 3.0);

        let opposed = folder.rows("three.evidence.csv")[..100]
            .iter()
            .filter(|row| row["opposed"] == "1")
            .count();
        assert!(opposed <= 2, "{opposed}");
    }
    // A count of about 20 in 100 has a standard error of 4, so no single study can show a gain.
    assert!(gains.iter().sum::<f64>() >= 8.0 && gains.iter().all(|&gain| gain > -4.0), "{gains:?}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn studies_with_permuted_labels_seldom_replicate() {
    const PERMUTATIONS: usize = 4;
    let (folder, monitor, mut paths) = (Folder::new(), Monitor::default(), Vec::new());
    let mut params = Params::from_json(&params()).unwrap();
    (params.permutations, params.celltype_keys, params.max_cells) = (0, Some(Vec::new()), 500);
    for (study, name) in STUDIES.iter().enumerate() {
        let data = AnnData::open(shared(&format!("indications/{name}.h5ad"))).unwrap();
        let real = Cohort::read(&data, &params, &monitor).unwrap();
        for (at, cohort) in [real.clone()].iter().chain(&real.permuted(PERMUTATIONS, 0)).enumerate()
        {
            paths.push(folder.path(&format!("{study}{at}.csv")));
            let rankings = rank(cohort, &params, &[Workflow::Attribution], &monitor).unwrap();
            Destination::at(&paths[paths.len() - 1], false).write(&rankings, Vec::new()).unwrap();
        }
    }
    // A Graeco-Latin square: any two studies meet once under each pair of labellings. The first
    // cell, where all labels are real, is left out.
    let (side, mut means, mut alarms) = (PERMUTATIONS + 1, Vec::new(), 0);
    for (row, column) in (1..side * side).map(|cell| (cell / side, cell % side)) {
        let labellings = [row, column, (row + column) % side, (row + 2 * column) % side];
        let runs = [0, 1, 2, 3].map(|study| &paths[study * side + labellings[study]]);
        let record = genesift::combine(&runs, &Options::default()).unwrap().record;
        alarms += usize::from(record.significant_genes > 0);
        let all = record.signal.pairs;
        let back = |from: &str, to: &str| {
            all.iter().find(|pair| pair.from == to && pair.to == from).unwrap().mean_z
        };
        let pairs = all.iter().filter(|pair| pair.from < pair.to);
        means.extend(pairs.map(|pair| (pair.mean_z + back(&pair.from, &pair.to)) / 2.0));
    }
    println!("{alarms} of 24 combinations with at most one real study have a finding");
    // At a rate of 0.05, more than 3 would come 3 times in 100.
    assert!(alarms <= 3);
    let variance = means.iter().map(|mean| mean * mean).sum::<f64>() / means.len() as f64;
    println!("over {} null pairs, the mean z has a variance of {variance:.3}", means.len());
    // The verdict takes it to be 0.36.
    assert!(variance <= 0.36);
}
