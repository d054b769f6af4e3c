//! The tables beside a ranking and `rank signalling`, as a user runs them.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;

const RUN: &str = "--data x.h5ad --params p.json --workflow contrast";
const SIGNALLING: &str = "signalling --ranking r.csv --pairs pairs.csv --out s.csv";

impl Folder {
    /// Simulates `x.h5ad`, and ranks it into `<name>.csv`.
    fn simulate_and_rank(&self, options: &str, changes: Value, name: &str) {
        self.rank(&format!("simulate --cells 600 --genes 1200 {options} --out x.h5ad --force"), 0);
        self.rank_with(changes, name);
    }

    fn rank_with(&self, changes: Value, name: &str) {
        let mut params = self.json("x.params.json");
        params["permutations"] = json!(0);
        params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.write("p.json", params.to_string());
        self.rank(&format!("{RUN} --out {name}.csv"), 0);
    }

    /// Pairs up the most expressed genes of the run `r`.
    fn write_pairs(&self) {
        let mut genes = Vec::from_iter(self.column("r.evidence.csv", "expression"));
        genes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rows = genes[..40].chunks(2).map(|pair| format!("{},{}\n", pair[0].0, pair[1].0));
        self.write("pairs.csv", format!("ligand,receptor\n{}", String::from_iter(rows)));
    }
}

#[test]
fn the_further_tables_go_with_their_run_unless_they_hold_somebodys_work() {
    let folder = Folder::new();
    folder.simulate_and_rank("--cell-types 2", json!({}), "r");
    let again = format!("{RUN} --out r.csv");
    for name in ["r.abundance.csv", "r.pathways.csv"] {
        let clean = folder.read(name);
        folder.write(name, clean.replace('\n', ",notes\n"));
        folder.fails(&again, 2, &format!("{name} exists and is not"));
        folder.write(name, clean);
    }
    folder.write("r.proteins.csv", "my notes");
    folder.fails(&again, 2, "r.proteins.csv exists and is not");
    folder.write("r.proteins.csv", "protein,cell_type,log2_fold_change,standard_error\n");
    assert!(folder.rank(&again, 0).1.contains("Removed r.proteins.csv"));
    assert!(!folder.path("r.proteins.csv").exists());
}

#[test]
fn signalling_reads_a_finished_run_and_names_what_it_cannot_use() {
    let folder = Folder::new();
    folder.simulate_and_rank("--cell-types 2", json!({}), "r");
    folder.write_pairs();
    folder.write("s.csv", "my notes");
    folder.fails(SIGNALLING, 2, "s.csv exists and is not");
    folder.rank(&format!("{SIGNALLING} --force"), 0);
    assert!(folder.rank(SIGNALLING, 0).0.contains("expressed pairs changed"));
    let header = "ligand,receptor,sender,receiver,log2_fold_change,p_value,fdr,";
    assert!(folder.read("s.csv").starts_with(header) && folder.rows("s.csv").len() >= 40);
    for input in ["pairs.csv", "r.effects.csv"] {
        let command = SIGNALLING.replace("--out s.csv", &format!("--force --out {input}"));
        folder.fails(&command, 2, "overwrite the input");
    }

    let effects = folder.read("r.effects.csv");
    folder.write("r.effects.csv", Vec::from_iter(effects.lines().take(50)).join("\n"));
    folder.fails(SIGNALLING, 2, "so it was filtered");
    fs::remove_file(folder.path("r.effects.csv")).unwrap();
    folder.fails(SIGNALLING, 2, "r.effects.csv is missing");
    folder.rank_with(json!({"donor_key": null}), "r");
    folder.fails(SIGNALLING, 2, "lacks replicate donors");
    folder.rank_with(json!({"min_cells": 40, "celltype_keys": []}), "r");
    folder.fails(SIGNALLING, 2, "compared no cell type");
    folder.write("pairs.csv", "ligand,receptor\nfirst,second\n");
    folder.fails(SIGNALLING, 2, "no pair of known genes");
    folder.write("pairs.csv", "from,to\nTP53,ACTB\n");
    folder.fails(SIGNALLING, 2, "no column called \"ligand\"");
}

#[test]
fn a_run_of_one_cell_type_lists_each_gene_once_and_serves_the_other_commands() {
    let folder = Folder::new();
    folder.simulate_and_rank("--cell-types 1 --cohort 1", json!({}), "q");
    folder.simulate_and_rank("--cell-types 1 --cohort 2", json!({}), "r");
    let effects = folder.rows("r.effects.csv");
    assert!(effects.iter().all(|row| row["cell_type"] == "type_1"));
    folder.write_pairs();
    folder.rank(SIGNALLING, 0);
    assert_eq!(folder.rows("s.csv").len(), 20);

    let rows = effects.iter().map(|row| format!("{},{}\n", row["gene"], row["log2_fold_change"]));
    folder.write("screen.csv", format!("gene,RPL7\n{}", String::from_iter(rows)));
    folder.rank("screen match --screen screen.csv --ranking r.csv --out m.csv", 0);
    let best = &folder.rows("m.csv")[0];
    assert_eq!([&best["cell_type"], &best["direction"]], ["type_1", "mimics"]);

    folder.rank("combine q.csv r.csv --out both.csv", 0);
    assert!(folder.column("both.effects.csv", "fdr").values().any(|&fdr| fdr <= 0.05));
    assert!(!folder.path("both.pathways.csv").exists());
    folder.fails(&SIGNALLING.replace("r.csv", "both.csv"), 2, "not that of a run on one cohort");
}

#[test]
fn interactions_combine_only_with_those_of_the_same_reference() {
    let folder = Folder::new();
    let crossed = |reference| json!({"interaction_key": "visit", "interaction_reference": reference, "baseline": null});
    folder.simulate_and_rank("--cell-types 1 --design trial --cohort 1", crossed("baseline"), "q");
    folder.simulate_and_rank("--cell-types 1 --design trial --cohort 2", crossed("baseline"), "r");
    folder.rank("combine q.csv r.csv --out both.csv", 0);
    assert_eq!(folder.rows("both.effects.csv")[0]["effect_unit"], "interaction");
    folder.rank_with(crossed("follow_up"), "r");
    folder.fails("combine q.csv r.csv --out both.csv", 2, "the reference 'follow_up'");
}
