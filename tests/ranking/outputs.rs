//! What the command and `predict` write.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use genesift::workflows::{attribution, contrast, diffusion, embedding, ensemble, network};
use genesift::{Params, Workflow};
use serde_json::{Value, json};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/simulated");

/// Ranks the example in `folder`, and returns standard output.
fn command(folder: &Path, params: &Value, arguments: &[&str]) -> String {
    fs::write(folder.join("p.json"), params.to_string()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_rank"))
        .args(["--data", &format!("{EXAMPLE}.h5ad"), "--params", "p.json"])
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn required() -> Value {
    json!({"disease_key": "disease", "control_key": "normal"})
}

#[test]
fn each_predict_writes_what_the_command_writes_for_all() {
    let folder = tempfile::tempdir().unwrap();
    let summary = command(folder.path(), &required(), &["--workflow", "all", "--out", "r.csv"]);
    let mut params = Params::from_json(&required()).unwrap();
    params.output_dir = folder.path().join("new");
    let path = format!("{EXAMPLE}.h5ad");
    let rankings = [
        contrast::predict(&path, &params),
        diffusion::predict(&path, &params),
        network::predict(&path, &params),
        attribution::predict(&path, &params),
        embedding::predict(&path, &params),
        ensemble::predict(&path, &params),
    ];
    for (ranking, workflow) in rankings.into_iter().map(Result::unwrap).zip(Workflow::all()) {
        let table = read(params.output_dir.join(format!("ranked_targets_{workflow}.csv")));
        assert!(table.starts_with("gene,score\n") && table == ranking.to_csv());
        assert!(table == read(folder.path().join(format!("r_{workflow}.csv"))));
        let count = ranking.record.significant_genes.unwrap();
        assert!(summary.contains(&ranking.genes[0].gene) && summary.contains(" FDR "));
        assert!(count > 0 && summary.contains(&format!("at FDR 0.05 or less: {count}.")));
    }
    assert_eq!(fs::read_dir(&params.output_dir).unwrap().count(), 6 * 6);
}

#[test]
fn the_recorded_params_repeat_the_run() {
    let folder = tempfile::tempdir().unwrap();
    command(folder.path(), &required(), &["--out", "first.csv"]);
    let record: Value = serde_json::from_str(&read(folder.path().join("first.run.json"))).unwrap();
    assert_eq!(record["params"]["donor_key"], "donor");
    assert!(record["inferred"].as_array().unwrap().contains(&json!("donor_key")));
    assert!(record["signal"]["p_value"].as_f64().unwrap() <= 0.05);
    command(folder.path(), &record["params"], &["--out", "second.csv"]);
    assert!(read(folder.path().join("first.csv")) == read(folder.path().join("second.csv")));
}

#[test]
fn the_evidence_describes_the_planted_genes_and_their_sets() {
    let folder = tempfile::tempdir().unwrap();
    let truth: Value = serde_json::from_str(&read(format!("{EXAMPLE}.truth.json"))).unwrap();
    let shifts = &truth["shifts"];
    let shifted: Vec<String> = serde_json::from_value(shifts["genes"].clone()).unwrap();
    let is_down = |gene: &String| shifts["down"].as_array().unwrap().contains(&json!(gene));
    fs::write(folder.path().join("own.gmt"), format!("own\t\t{}\n", shifted.join("\t"))).unwrap();
    let edge = |gene: &String| format!("mine,{gene},{}\n", if is_down(gene) { -1 } else { 1 });
    let edges = String::from_iter(shifted.iter().map(edge));
    fs::write(folder.path().join("own.csv"), format!("source,target,weight\n{edges}")).unwrap();
    let params = crate::with(&required(), json!({"annotation": "own.gmt", "pathways": "own.csv"}));
    command(folder.path(), &params, &["--workflow", "ensemble", "--out", "r.csv"]);

    let mut table = csv::Reader::from_path(folder.path().join("r.evidence.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    let number = |row: &HashMap<String, String>, column: &str| row[column].parse::<f64>().unwrap();
    let planted: Vec<_> = rows[..100].iter().filter(|row| shifted.contains(&row["gene"])).collect();
    assert!(planted.len() >= 18, "{}", planted.len());
    let record: Value = serde_json::from_str(&read(folder.path().join("r.run.json"))).unwrap();
    let set = &record["gene_sets"][0];
    assert_eq!((&set["name"], &set["cell_type"]), (&json!("mine"), &shifts["cell_type"]));
    let leading = set["genes"].as_array().unwrap();
    assert!(leading.len() >= 18, "{set}");
    for row in &rows {
        let is_listed = row["gene_sets"].split("; ").any(|name| name == "mine");
        assert_eq!(is_listed, leading.contains(&json!(row["gene"])));
    }
    for row in &planted {
        let is_down = is_down(&row["gene"]);
        assert_eq!(row["rank"], row["rank_ensemble"]);
        if row["cell_type"] == shifts["cell_type"] {
            assert_eq!(row["direction"], if is_down { "down" } else { "up" });
            assert_eq!(number(row, "expression_case") < number(row, "expression_control"), is_down);
            assert!(number(row, "log2_fold_change").abs() > 0.4);
            assert!(number(row, "donor_agreement") >= 0.7);
        }
    }
    assert!(planted.iter().filter(|row| row["cell_type"] == shifts["cell_type"]).count() >= 16);
    assert!(planted.iter().any(|row| number(row, "rank") < number(row, "rank_without_annotation")));
}

#[test]
fn the_manual_describes_every_column() {
    let folder = tempfile::tempdir().unwrap();
    let mut params = Params::from_json(&required()).unwrap();
    params.output_dir = folder.path().into();
    let ranking = contrast::predict(format!("{EXAMPLE}.h5ad"), &params).unwrap();
    let manual = include_str!("../../docs/outputs.md").replace("<workflow>", "contrast");
    for column in [ranking.evidence_table().headings(), ranking.effects_table().headings()].concat()
    {
        assert!(manual.contains(&format!("`{}`", column.name)), "{}", column.name);
    }
}
