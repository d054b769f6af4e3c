//! `rank compare`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use genesift_evaluation::Comparison;
use serde_json::{Value, json};

use crate::Folder;

fn study() -> Value {
    json!({
        "format_version": 1,
        "indications": [
            { "name": "a", "data": "a.h5ad", "params": "a.params.json", "truth": "a.txt" },
            { "name": "b", "data": "b.h5ad", "params": "b.params.json", "truth": "b.txt", "held_out": true },
        ],
        "workflows": ["ensemble"],
        "variants": { "few": { "annotation": "none", "components": 5 }, "go": { "annotation": "go" } },
        "label_permutations": 1,
    })
}

fn prepared(study: &Value) -> Folder {
    let folder = Folder::new();
    folder.simulate("a", 1);
    folder.simulate("b", 2);
    folder.write("study.json", study.to_string());
    folder
}

fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            found.extend(
                files(&entry.path()).into_iter().map(|(path, text)| (name.join(path), text)),
            );
        } else {
            found.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    found
}

#[test]
fn steps_give_the_same_bytes_as_one_go_and_agree_with_evaluate() {
    let folder = prepared(&study());
    let absolute = folder.path("study.json");
    let (printed, _) = folder.rank(&format!("compare {} --out whole", absolute.display()), 0);
    folder.rank("compare study.json --out steps --only b --threads 1", 0);
    folder.fails("compare study.json --out steps --gather", 2, "--only a first");
    folder.rank("compare study.json --out steps --only a", 0);
    folder.rank("compare study.json --out steps --gather", 0);
    let whole = files(&folder.path("whole"));
    assert!(whole == files(&folder.path("steps")));
    assert_eq!(whole.len(), 2 * (4 + 4) + 9 + 4);
    assert_eq!(printed, folder.read("whole/comparison.md"));
    assert!(printed.contains("b (held out) (approximate truth)"));
    assert!(folder.read("whole/comparison.html").contains("The truth of b is approximate"));

    let comparison = Comparison::read(&folder.path("whole/comparison.json")).unwrap();
    assert_eq!(comparison.reference, "contrast_few");
    assert_eq!(comparison.selection.unwrap().indications, ["a"]);
    let a = &comparison.indications[0];
    let (simplest, other) = (&a.outcomes[0], &a.outcomes[3]);
    assert!(
        (comparison.candidates[0].geometric_mean_lift.unwrap() - simplest.metrics.lift).abs()
            < 1e-9
    );
    let difference = a.difference(&other.candidate, &simplest.candidate).unwrap();
    assert_eq!(difference.lift, other.metrics.lift - simplest.metrics.lift);

    let data = "--data a.h5ad --params a.params.json --label-permutations 0";
    let against = |truth| {
        folder.evaluate(&format!("--ranking whole/{} --truth {truth} {data}", simplest.ranking))
    };
    let (own, cross) = (against("whole/indications/a"), &comparison.cross_scores[0]);
    assert_eq!(own["lift"], simplest.metrics.lift);
    assert_eq!(own["intervals"], json!(simplest.metrics.intervals));
    assert_eq!(against("b.txt")["lift"], cross.lift);
    assert!(simplest.metrics.lift > 2.0 * cross.lift);
}

#[test]
fn only_results_that_are_up_to_date_are_resumed_or_gathered() {
    let mut study = study();
    (study["workflows"], study["variants"]) = (json!([]), json!({}));
    study["label_permutations"] = 0.into();
    let folder = prepared(&study);
    folder.rank("compare study.json --out out", 0);

    study["indications"][0]["held_out"] = true.into();
    study["indications"][1]["params"] = folder.json("b.params.json");
    study["indications"][1]["params"]["seed"] = 7.into();
    folder.write("study.json", study.to_string());
    folder.fails("compare study.json --out out --gather", 2, "comes from other settings");
    // What is up to date is not written again, and so may be protected.
    folder.protect("out/indications/a/result.json");
    let (printed, progress) = folder.rank("compare study.json --out out --resume", 0);
    assert!(progress.contains("a is up to date") && progress.contains("running b"), "{progress}");
    assert!(printed.contains("nothing is selected"));

    let before = files(&folder.path("out"));
    folder.write("b.h5ad", "not HDF5");
    folder.fails("compare study.json --out out --resume", 2, "Indication b: ");
    assert!(before == files(&folder.path("out")));

    // The releases' records lack this key.
    let record = "out/indications/b/result.json";
    folder.write(record, folder.read(record).replace("top_20_supported", "other"));
    folder.fails("compare study.json --out out --gather", 2, "--only b first");

    folder.write("out/indications/a/baselines.csv", "gene\n");
    folder.fails("compare study.json --out out --gather", 2, "baselines.csv is missing or has");
    folder.write("out/indications/a/ranked_targets_contrast.csv", "gene,score\n");
    folder.fails("compare study.json --out out --gather", 2, "contrast.csv is missing or has");
}

#[test]
fn data_that_changed_but_kept_its_size_and_time_is_run_again() {
    let mut study = study();
    (study["workflows"], study["variants"]) = (json!([]), json!({}));
    study["label_permutations"] = 0.into();
    study["indications"].as_array_mut().unwrap().pop();
    let folder = prepared(&study);
    let is_run = || folder.rank("compare study.json --out out --resume", 0).1.contains("running a");
    // HDF5 ignores what follows its own end.
    let (path, original) = (folder.path("a.h5ad"), fs::read(folder.path("a.h5ad")).unwrap());
    let end_with = |byte, time| {
        fs::write(&path, [&original[..], &[byte]].concat()).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    };
    end_with(0, SystemTime::UNIX_EPOCH);
    assert!(is_run());
    end_with(1, SystemTime::UNIX_EPOCH);
    assert!(is_run());
    end_with(1, SystemTime::now());
    assert!(!is_run());
}

#[test]
fn a_faulty_study_is_refused_before_anything_runs() {
    let folder = prepared(&study());
    for (pointer, value, cause) in [
        ("/format_version", json!(2), "needs a newer genesift"),
        ("/indications", json!([]), "lists no indication"),
        ("/indications/1", json!({ "nme": "b" }), "unknown field `nme`"),
        ("/indications/1/name", json!("A"), "two indications"),
        ("/indications/1/name", json!("../b"), "use letters"),
        ("/indications/1/data", json!("absent.h5ad"), "Indication b: Cannot read"),
        ("/limits", json!({ "shared": 25 }), "unknown field `shared`"),
        ("/limits", json!({ "shared_between_diseases": 250 }), "from 0 to 100"),
        ("/ablations", json!({ "go": {} }), "two variants"),
        ("/ablations", json!({ "x": { "workflow": ["ensemble"] } }), "malformed ablation"),
        ("/workflows/0", json!("wilcoxon"), "`wilcoxon`, expected one of `contrast`"),
        ("/variants/go", json!({ "anotation": "go" }), "annotation"),
        ("/variants/go", json!("go"), "malformed variant"),
    ] {
        let mut study = study();
        (study["limits"], study["ablations"]) = (Value::Null, json!({}));
        *study.pointer_mut(pointer).unwrap() = value;
        folder.write("faulty.json", study.to_string());
        folder.fails("compare faulty.json --out out", 2, cause);
    }
    folder.fails("compare study.json --out out --only c", 2, "choose from a, b");
    folder.fails("compare study.json --out out --truth elsewhere", 2, "Cannot read elsewhere");
    assert!(!folder.path("out").exists());
}
