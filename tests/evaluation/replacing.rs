//! A command replaces only an earlier result of its own kind.

use std::fs;
use std::path::Path;

use genesift::core::Refusal;
use genesift::{Error, Params};
use serde_json::json;

use crate::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RUN: &str = "--data x.h5ad --params x.params.json";
const SIMULATE: &str = "simulate --cells 600 --genes 1200";

/// Each command, and one of the files that it writes.
const COMMANDS: [(&str, &str); 10] = [
    ("--data x.h5ad --params x.params.json --out r.csv", "r.csv"),
    ("--data x.h5ad --params x.params.json --out e.csv", "e.effects.csv"),
    ("--data x.h5ad --params x.params.json --out p.csv --report", "p.html"),
    ("combine a.csv b.csv --out both.csv", "both.run.json"),
    ("simulate --cells 600 --genes 1200 --out y.h5ad", "y.h5ad"),
    ("import t.csv --out t.h5ad", "t.h5ad"),
    ("inspect x.h5ad --write-params draft.json", "draft.json"),
    ("truth --from genes.txt --out truth", "truth/ground_truth_genes.csv"),
    ("screen describe --genes genes.txt --out sets.csv", "sets.csv"),
    ("compare study.json --out all", "all/summary.csv"),
];

fn study(workflow: &str, truth: Option<&str>) -> String {
    let one = json!({"name": "x", "data": "x.h5ad", "params": "x.params.json", "truth": truth});
    let (indications, workflows) = ([one], [workflow]);
    json!({"format_version": 1, "indications": indications, "workflows": workflows, "label_permutations": 0})
        .to_string()
}

impl Folder {
    /// With the runs `a` and `b` of two cohorts, and the inputs of every other command.
    pub fn with_runs() -> Self {
        let folder = Self::new();
        for (cohort, name) in [(1, "b"), (2, "a")] {
            folder.rank(&format!("{SIMULATE} --cohort {cohort} --out x.h5ad"), 0);
            folder.rank(&format!("{RUN} --out {name}.csv"), 0);
        }
        let genes = folder.rows("a.csv").into_iter().take(20).map(|row| row["gene"].clone() + "\n");
        folder.write("genes.txt", genes.collect::<String>());
        folder.write("t.csv", "gene,a,b\nTP53,4,0\nACTB,90,75\n");
        folder.write("study.json", study("contrast", Some("genes.txt")));
        folder
    }

    #[track_caller]
    fn spares(&self, name: &str, arguments: &str, cause: &str) {
        let before = fs::read(self.path(name)).unwrap();
        self.fails(arguments, 2, cause);
        assert!(fs::read(self.path(name)).unwrap() == before, "rank {arguments}");
    }

    pub fn protect(&self, name: &str) {
        let mut permissions = fs::metadata(self.path(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(self.path(name), permissions).unwrap();
    }

    fn copy(&self, from: impl AsRef<Path>, to: &str) {
        self.write(to, fs::read(self.0.path().join(from)).unwrap());
    }
}

#[test]
fn every_command_replaces_its_own_and_empty_files_and_others_only_by_force() {
    let folder = Folder::with_runs();
    for (command, name) in COMMANDS {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.write(name, "my notes");
        folder.spares(name, command, &format!("{name} exists and is not"));
        folder.rank(&format!("{command} --force"), 0);
        let result = fs::read(folder.path(name)).unwrap();
        folder.rank(command, 0);

        folder.write(name, "");
        folder.rank(command, 0);
        assert!(fs::read(folder.path(name)).unwrap() == result, "rank {command}");

        folder.protect(name);
        folder.spares(name, command, &format!("{name} is write-protected"));
        folder.rank(&format!("{command} --force"), 0);
    }
}

#[test]
fn an_occupied_place_is_refused_before_the_work() {
    let folder = Folder::new();
    // The work would fail on each of these inputs.
    folder.write("x.h5ad", "not HDF5");
    folder.write("x.params.json", r#"{"disease_key": "disease", "control_key": "normal"}"#);
    folder.write("genes.txt", "symbol\nfirst\n");
    let with_id = r#""disease_id":"MONDO_1","name""#;
    folder.write("s.json", study("contrast", Some("genes.txt")).replace("\"name\"", with_id));
    for (command, name) in [
        ("compare s.json --out a", "a/summary.csv"),
        ("compare s.json --out b", "b/plots/lift.svg"),
        ("compare s.json --out c --only x", "c/indications/x/baselines.csv"),
        ("truth --from absent.txt --out d", "d/ground_truth_genes.csv"),
        ("truth --study s.json --url none --out e", "e/x/ground_truth_genes.csv"),
    ] {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.write(name, "my notes");
        folder.spares(name, command, &format!("{name} exists and is not"));
    }
    folder.spares("genes.txt", "compare s.json --out genes.txt", "Cannot write");
    // One step leaves the tables alone.
    folder.fails("compare s.json --out a --only x", 2, "not an AnnData file");
}

#[test]
fn a_result_of_another_kind_and_an_edited_one_are_spared() {
    let folder = Folder::with_runs();
    folder.rank("import t.csv --out t.h5ad", 0);
    folder.rank("combine a.csv b.csv --out both.csv", 0);
    folder.rank(&format!("{RUN} --out c.csv"), 0);
    folder.copy("a.csv", "other_tool.csv");
    folder.write("x.params.json", folder.read("x.params.json").replacen('{', "{\"seed\": 7,", 1));
    for (name, command) in [
        ("t.h5ad", format!("{SIMULATE} --out t.h5ad")),
        ("x.h5ad", "import t.csv --out x.h5ad".into()),
        ("both.csv", format!("{RUN} --out both.csv")),
        ("c.csv", "combine a.csv b.csv --out c.csv".into()),
        ("other_tool.csv", format!("{RUN} --out other_tool.csv")),
        ("x.params.json", format!("{SIMULATE} --out x.h5ad")),
        ("x.params.json", "inspect x.h5ad --write-params x.params.json".into()),
    ] {
        folder.spares(name, &command, &format!("{name} exists and is not"));
    }
}

#[test]
fn work_that_was_added_to_a_runs_tables_is_spared() {
    let folder = Folder::with_runs();
    folder.write("a.csv", "gene,score\nTP53,1\n");
    folder.write("b.evidence.csv", folder.read("b.evidence.csv").replace('\n', ",notes\n"));
    for (name, out) in [("a.csv", "a.csv"), ("b.evidence.csv", "b.csv")] {
        folder.spares(name, &format!("{RUN} --out {out}"), &format!("{name} exists and is not"));
    }
}

#[test]
fn a_default_run_can_be_repeated_after_its_ranking_was_renamed() {
    let folder = Folder::with_runs();
    folder.rank(&format!("{RUN} --workflow contrast"), 0);
    let [old, new] = ["csv", "txt"].map(|ending| format!("ranked_targets_contrast.{ending}"));
    fs::rename(folder.path(&old), folder.path(&new)).unwrap();
    folder.rank(&format!("{RUN} --workflow contrast"), 0);
    assert!(folder.read(&old) == folder.read(&new));
}

#[test]
fn an_input_is_spared_even_by_force() {
    let folder = Folder::with_runs();
    folder.write("sets.gmt", "one\t\tTP53\n");
    folder.write(
        "p.json",
        folder.read("x.params.json").replacen('{', r#"{"annotation": "sets.gmt","#, 1),
    );
    for (command, name) in [
        (RUN, "x.h5ad"),
        ("--data x.h5ad --params p.json", "sets.gmt"),
        ("combine a.csv b.csv", "b.evidence.csv"),
        ("screen match --screen t.csv --ranking a.csv", "a.run.json"),
    ] {
        folder.spares(name, &format!("{command} --force --out {name}"), "overwrite the input");
    }
    let mut record = folder.json("a.run.json");
    record["params"]["annotation"] = "sets.gmt".into();
    folder.write("a.run.json", record.to_string());
    folder.spares("sets.gmt", "combine a.csv b.csv --force --out sets.gmt", "overwrite the input");
}

#[test]
fn a_ranking_of_another_ending_keeps_its_side_files() {
    let folder = Folder::with_runs();
    folder.spares("b.effects.csv", &format!("{RUN} --out b.tsv"), "that of b.csv");
    folder.rank(&format!("{RUN} --out b.tsv --force"), 0);
    folder.rank(&format!("{RUN} --out b.tsv"), 0);
    folder.spares("b.effects.csv", &format!("{RUN} --out b.csv"), "that of b.tsv");
    folder.fails("combine a.csv b.csv --out both.csv", 2, "b.csv has other values than b.run.json");
}

#[test]
fn an_earlier_result_goes_as_a_whole() {
    let folder = Folder::with_runs();
    let exist = |names: &[&str]| Vec::from_iter(names.iter().map(|one| folder.path(one).exists()));
    folder.rank(&format!("{RUN} --out a.csv --report --per-cell"), 0);
    folder.write("a.cells.csv", "my notes");
    let (_, said) = folder.rank(&format!("{RUN} --out a.csv"), 0);
    assert!(said.contains("Removed a.html"), "{said}");
    assert_eq!(exist(&["a.html", "a.cells.csv"]), [false, true]);
    folder.rank(&format!("{RUN} --out a.csv --report"), 0);
    folder.protect("a.html");
    folder.spares("a.html", &format!("{RUN} --out a.csv"), "write-protected");

    let stale = [
        "all/indications/x/ranked_targets_diffusion.csv",
        "all/indications/x/ground_truth_genes.csv",
        "all/plots/lift.svg",
    ];
    for (study, is_there) in
        [(study("diffusion", Some("genes.txt")), true), (study("contrast", None), false)]
    {
        folder.write("study.json", study);
        folder.rank("compare study.json --out all", 0);
        assert_eq!(exist(&stale), [is_there; 3]);
    }
}

#[test]
fn predict_follows_the_rule() {
    let folder = Folder::new();
    let mut params = Params::new("disease", "normal");
    params.output_dir = folder.path("");
    let predict = || genesift::predict(format!("{ROOT}/examples/simulated.h5ad"), &params);
    let name = |ending: &str| format!("ranked_targets_{}.{ending}", params.workflow);
    folder.write(&name("csv"), "gene,score,note\nTP53,1,mine\n");
    assert!(matches!(
        predict(),
        Err(Error::Core(genesift::core::Error::Refused(Refusal::OtherKind { .. })))
    ));
    folder.write(&name("csv"), "gene,score\nTP53,1\n");
    predict().unwrap();
    folder.write(&name("cells.csv"), "cell,association\n");
    predict().unwrap();
    assert!(!folder.path(&name("cells.csv")).exists());
}

#[test]
fn the_files_of_the_release_are_earlier_results() {
    let folder = Folder::with_runs();
    fs::create_dir(folder.path("truth")).unwrap();
    let stored = |name: &str| format!("{ROOT}/tests/release/files/{name}");
    folder.copy(format!("{ROOT}/examples/simulated.h5ad"), "simulation.h5ad");
    for (names, command) in [
        ("ranking.csv ranking.run.json", format!("{RUN} --out ranking.csv")),
        ("params.json", "inspect simulation.h5ad --write-params params.json".into()),
        ("simulation.truth.json", format!("{SIMULATE} --out simulation.h5ad")),
        ("comparison.json", "compare study.json --out .".into()),
        (
            "truth/ground_truth_genes.csv truth/ground_truth_manifest.json",
            "truth --from genes.txt --out truth".into(),
        ),
    ] {
        names.split(' ').for_each(|name| folder.copy(stored(name), name));
        folder.rank(&command, 0);
    }
}
