//! One indication's step: run every candidate, and leave or load the results.

use std::fs;
use std::path::{Path, PathBuf};

use genesift_workflows::params::Annotation;
use genesift_workflows::{Monitor, Params};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Difference, Indication, Outcome, Overlap, warnings};
use crate::dataset::{self, Dataset, Run, SetCounts};
use crate::files::{self, Batch, FORMAT_VERSION};
use crate::metrics::{self, Measures, Order};
use crate::study::{Entry, Variant};
use crate::universe::{self, Judged};
use crate::{Error, Interval, Scores, Study, Truth};

const RECORD_FILE: &str = "result.json";

/// Everything that an indication's results follow from, but its cells.
pub(super) struct Plan<'a> {
    study: &'a Study,
    entry: &'a Entry,
    truth: Truth,
    priors: Vec<SetCounts>,
    /// The indication's own params, which set the universe and the baselines.
    base: Params,
    /// One per variant of the study.
    params: Vec<Params>,
}

/// The content of `result.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    format_version: u32,
    /// A hash of the plan.
    settings_sha256: String,
    pub data_bytes: u64,
    /// One per outcome; they tie the rankings to this record.
    rankings_sha256: Vec<String>,
    pub result: Indication,
    pub universe: Vec<String>,
}

/// An indication's results, read back.
pub(super) struct Finished {
    pub record: Record,
    pub truth: Truth,
    /// One per outcome.
    pub orders: Vec<Order>,
}

impl<'a> Plan<'a> {
    pub fn new(study: &'a Study, entry: &'a Entry) -> Result<Self, Error> {
        let params = study.variants.iter().map(|variant| study.params(entry, variant));
        Ok(Self {
            study,
            entry,
            base: study.params(entry, &Variant::default())?,
            params: params.collect::<Result<_, _>>()?,
            truth: study.truth(entry)?,
            priors: dataset::read_priors(&study.priors)?,
        })
    }

    /// The size of the data file; 0 for a store that is a folder.
    pub fn data_bytes(&self) -> Result<u64, Error> {
        let path = self.study.data(self.entry);
        let found = fs::metadata(&path).map_err(|cause| Error::read(&path, cause))?;
        Ok(if found.is_dir() { 0 } else { found.len() })
    }

    pub fn run(&self, out: &Path, monitor: &Monitor) -> Result<Indication, Error> {
        let mut batch = Batch::default();
        let record = dataset::with_threads(&self.base, || self.measure(out, &mut batch, monitor))?;
        let folder = out.join(self.folder());
        self.truth.add_to(&mut batch, &folder);
        batch.add_json(folder.join(RECORD_FILE), &record);
        batch.commit().map(|()| record.result)
    }

    /// Fails unless `out` holds whole results of this very plan.
    pub fn load(&self, out: &Path) -> Result<Finished, Error> {
        let stale = |path: &Path, problem: &str| {
            let name = &self.entry.name;
            Error::content(path, format!("{problem}; run `rank compare` with --only {name} first"))
        };
        let path = out.join(self.folder()).join(RECORD_FILE);
        if !path.exists() {
            return Err(stale(&path, "is missing"));
        }
        let record: Record = files::read_versioned(&path, "result")?;
        let candidates = self.params.len() * self.study.workflows.len();
        let is_whole = record.result.outcomes.len() == candidates
            && record.rankings_sha256.len() == candidates
            && record.universe.is_sorted();
        if record.settings_sha256 != self.hash() || !is_whole {
            return Err(stale(&path, "comes from other settings, truth or version"));
        }
        let mut orders = Vec::new();
        for (outcome, hash) in record.result.outcomes.iter().zip(&record.rankings_sha256) {
            let path = out.join(&outcome.ranking);
            if !fs::read(&path).is_ok_and(|content| files::sha256(content) == *hash) {
                return Err(stale(&path, "is missing or has changed"));
            }
            orders.push(Order::new(&universe::align(&record.universe, &Scores::read(&path)?)));
        }
        Ok(Finished { record, truth: self.truth.clone(), orders })
    }

    fn measure(&self, out: &Path, batch: &mut Batch, monitor: &Monitor) -> Result<Record, Error> {
        let (study, data) = (self.study, self.study.data(self.entry));
        let dataset = Dataset::read(&data, &self.base, &self.truth, &self.priors, monitor)?;
        let mut raised = Vec::new();
        let (mut outcomes, mut judged, mut rankings_sha256) = (Vec::new(), Vec::new(), Vec::new());
        for (variant, params) in study.variants.iter().zip(&self.params) {
            // Annotation acts after the file is read; any other key may change what is read.
            let cohort = if variant.overrides.keys().all(|key| key == "annotation") {
                dataset.cohort.clone()
            } else {
                dataset::read_cohort(&data, params, monitor)?
            };
            for run in
                dataset.run(&cohort, params, &study.workflows, study.permutations, monitor)?
            {
                let outcome = self.outcome(variant, params, &run);
                let table = run.ranking.to_csv();
                rankings_sha256.push(files::sha256(&table));
                batch.add(out.join(&outcome.ranking), table);
                let unpermuted = study.permutations > 0 && run.permuted.is_none();
                let unpermuted = unpermuted.then(|| dataset::NO_PERMUTATION.to_owned());
                let own = run.ranking.record.findings.warnings.iter().cloned().chain(unpermuted);
                raised.extend(own.map(|warning| (outcome.candidate.clone(), warning)));
                outcomes.push(outcome);
                judged.push(run.judged);
            }
        }
        let general = [&self.truth.manifest.warnings[..], &dataset.warnings].concat();
        let warnings = warnings::merge(general, &raised, outcomes.len());
        let (differences, overlaps) = pair_up(&outcomes, &judged);
        let result = Indication {
            name: self.entry.name.clone(),
            held_out: self.entry.held_out,
            data: files::name(&data),
            truth: self.truth.manifest.clone(),
            universe_genes: dataset.universe.genes.len(),
            gold_in_universe: dataset.universe.gold_count(),
            baselines: dataset.baselines(monitor)?,
            outcomes,
            differences,
            overlaps,
            warnings,
        };
        Ok(Record {
            format_version: FORMAT_VERSION,
            settings_sha256: self.hash(),
            data_bytes: self.data_bytes()?,
            rankings_sha256,
            result,
            universe: dataset.universe.genes,
        })
    }

    fn outcome(&self, variant: &Variant, params: &Params, run: &Run) -> Outcome {
        let workflow = run.workflow.name().to_owned();
        let candidate = variant.candidate(run.workflow);
        Outcome {
            ranking: format!("indications/{}/ranked_targets_{candidate}.csv", self.entry.name),
            candidate,
            workflow,
            variant: variant.name.clone(),
            annotated: params.annotation != Annotation::None,
            metrics: run.judged.metrics(),
            permuted_labels: run.permuted.clone(),
        }
    }

    fn folder(&self) -> PathBuf {
        Path::new("indications").join(&self.entry.name)
    }

    fn hash(&self) -> String {
        let settings = |params: &Params| {
            let mut json = params.to_json();
            // Neither moves a result.
            (json["threads"], json["output_dir"]) = (Value::Null, Value::Null);
            let sets = params.annotation_sets.iter().flat_map(|gmt| &gmt.sets);
            json!([json, sets.map(|set| &set.genes).collect::<Vec<_>>()])
        };
        let study = self.study;
        let plan = json!([
            env!("CARGO_PKG_VERSION"),
            genesift_workflows::ranking::METHOD_VERSION,
            files::name(&study.data(self.entry)),
            study.permutations,
            study.workflows.iter().map(|workflow| workflow.name()).collect::<Vec<_>>(),
            study.variants.iter().map(|variant| &variant.name).collect::<Vec<_>>(),
            self.params.iter().chain([&self.base]).map(settings).collect::<Vec<_>>(),
            self.priors.iter().map(|prior| (&prior.name, &prior.counts)).collect::<Vec<_>>(),
            self.truth.manifest,
        ]);
        files::sha256(plan.to_string())
    }
}

fn pair_up(outcomes: &[Outcome], judged: &[Judged]) -> (Vec<Difference>, Vec<Overlap>) {
    let (mut differences, mut overlaps) = (Vec::new(), Vec::new());
    let count = outcomes.len();
    for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|(a, b)| a != b) {
        let [candidate, reference] = [a, b].map(|index| outcomes[index].candidate.clone());
        if a < b {
            let shared_top_100 = metrics::shared(&judged[a].order, &judged[b].order, 100);
            overlaps.push(Overlap {
                candidates: [candidate.clone(), reference.clone()],
                shared_top_100,
            });
        }
        let (a, b) = (&judged[a].plain, &judged[b].plain);
        let difference = |metric: fn(&Measures) -> f64| {
            let paired = a.resamples.iter().zip(&b.resamples).map(|(a, b)| metric(a) - metric(b));
            (metric(&a.point) - metric(&b.point), Interval::of(paired))
        };
        let (lift, lift_interval) = difference(|measures| measures.lift);
        let (auroc, auroc_interval) = difference(|measures| measures.auroc);
        differences.push(Difference {
            candidate,
            reference,
            lift,
            lift_interval,
            auroc,
            auroc_interval,
        });
    }
    (differences, overlaps)
}
