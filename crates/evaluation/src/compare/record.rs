//! What a step leaves in an indication's folder, and how it is read back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use genesift_core::files::stored_json;
use serde::{Deserialize, Serialize};

use super::baseline_table;
use super::plan::Plan;
use crate::comparison::{DataSummary, Indication};
use crate::files::{self, Place};
use crate::fingerprint::sha256;
use crate::metrics::Order;
use crate::universe::Universe;
use crate::voom::Change;
use crate::{Error, Result, Scores, Truth, scores};

const RECORD_FILE: &str = "result.json";
const BASELINES_FILE: &str = "baselines.csv";

/// The content of `result.json`. Its hashes tie it to the plan, the data and the files beside it.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub format_version: u32,
    pub settings_sha256: String,
    pub data_sha256: String,
    pub rankings_sha256: Vec<String>,
    pub baselines_sha256: String,
    /// None without a truth.
    pub result: Option<Indication>,
    pub top_100_surviving: BTreeMap<String, f64>,
    pub top_20_supported: BTreeMap<String, f64>,
    pub warnings: Vec<String>,
    /// In alphabetical order.
    pub universe: Vec<String>,
}

/// An indication's results, read back.
pub(super) struct Finished<'a> {
    pub plan: Plan<'a>,
    pub record: Record,
    pub data: DataSummary,
    /// The name and order of each candidate, then of the baselines in their table.
    pub orders: Vec<(String, Order)>,
    pub changes: Option<Vec<Change>>,
}

impl Finished<'_> {
    /// Its genes under the truth of `other`, if that has a truth with gold genes among them.
    pub fn universe<'a>(&'a self, other: &'a Self) -> Option<Universe<'a>> {
        Universe::new(&self.record.universe, other.plan.truth.as_ref()?, None).ok()
    }
}

impl<'a> Plan<'a> {
    /// That of any truth; then that of the rankings, the baselines' table and the record.
    pub fn places(&self, out: &Path) -> Vec<Place> {
        let folder = out.join(self.file(""));
        let rankings = self.candidates.iter().map(|one| out.join(self.ranking_file(one)));
        let files = rankings.chain([BASELINES_FILE, RECORD_FILE].map(|name| folder.join(name)));
        let superseded = earlier_files(&folder);
        let own = Place { files: files.collect(), key: "settings_sha256", superseded };
        self.truth.iter().map(|_| Truth::place(&folder)).chain([own]).collect()
    }

    /// Fails unless `out` holds whole results of this very plan.
    pub fn load(self, out: &Path) -> Result<Finished<'a>> {
        let (name, held_out) = (&self.entry.name, self.entry.held_out);
        let stale = |path: &Path, problem: &str| {
            Error::content(path, format!("{problem}; run `rank compare` with --only {name} first"))
        };
        let fits = |record: &Record| {
            record.settings_sha256 == self.hash()
                && record.result.iter().all(|one| one.outcomes.len() == self.candidates.len())
                && record.rankings_sha256.len() == self.candidates.len()
                && record.universe.is_sorted()
        };
        let path = out.join(self.file(RECORD_FILE));
        let Some(mut record) = files::read_versioned(&path, "result").ok().filter(fits) else {
            return Err(stale(&path, "is missing, or comes from other settings, truth or version"));
        };
        let unchanged = |path: &Path, hash: &str| {
            let text = fs::read_to_string(path).ok().filter(|text| sha256(text) == hash);
            text.ok_or_else(|| stale(path, "is missing or has changed"))
        };
        let mut orders = Vec::new();
        for (candidate, hash) in self.candidates.iter().zip(&record.rankings_sha256) {
            let path = out.join(self.ranking_file(candidate));
            unchanged(&path, hash)?;
            let scores = scores::align(&record.universe, &Scores::read(&path)?.genes);
            orders.push((candidate.name.clone(), Order::new(&scores)));
        }
        let table = unchanged(&path.with_file_name(BASELINES_FILE), &record.baselines_sha256)?;
        let (of_baselines, changes) = baseline_table::read(&table);
        orders.extend(of_baselines);
        record.result.iter_mut().for_each(|result| result.held_out = held_out);
        let data = DataSummary {
            name: name.clone(),
            disease: self.disease(),
            held_out,
            has_truth: self.truth.is_some(),
            data: files::name(&self.data),
            top_100_surviving: record.top_100_surviving.clone(),
            top_20_supported: record.top_20_supported.clone(),
            warnings: record.warnings.clone(),
        };
        Ok(Finished { plan: self, record, data, orders, changes })
    }
}

/// The rankings and the truth in `folder` that its record knows, whatever the study was then.
fn earlier_files(folder: &Path) -> Vec<PathBuf> {
    let record = stored_json(&folder.join(RECORD_FILE));
    let hashes = record["rankings_sha256"].as_array().cloned().unwrap_or_default();
    let mut paths = files::list(folder).unwrap_or_default();
    paths.retain(|path| {
        files::name(path).starts_with("ranked_targets_")
            && fs::read(path).is_ok_and(|table| hashes.contains(&sha256(table).into()))
    });
    paths.extend(Truth::place(folder).files.into_iter().filter(|_| record["result"].is_object()));
    paths
}
