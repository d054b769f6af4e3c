//! `rank truth`, `rank evaluate`, `rank compare` and `rank combine`, run as a user runs them,
//! and what every command does with the files of an earlier one.

mod biology;
mod combine;
mod combine_overlap;
mod combine_real;
mod compare;
mod diseases;
mod evaluate;
mod limma;
mod replacing;
mod server;
mod service;
mod spreadsheets;
mod truth;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// A scratch folder in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Runs `rank` with these space-separated arguments and checks its exit status. Returns
    /// standard output and standard error.
    fn rank(&self, arguments: &str, status: i32) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rank"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "rank {arguments}\n{err}");
        (out, err)
    }

    fn fails(&self, arguments: &str, status: i32, cause: &str) {
        let (_, message) = self.rank(arguments, status);
        assert!(message.contains(cause), "rank {arguments}\n{message}");
    }

    /// Runs `rank truth` into the folder `truth` and returns the manifest.
    fn truth(&self, arguments: &str) -> Value {
        self.rank(&format!("truth {arguments} --out truth"), 0);
        self.json("truth/ground_truth_manifest.json")
    }

    /// Runs `rank evaluate --json`.
    fn evaluate(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.rank(&format!("evaluate {arguments} --json"), 0).0).unwrap()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

fn warns(result: &Value, cause: &str) -> bool {
    result["warnings"].to_string().contains(cause)
}
