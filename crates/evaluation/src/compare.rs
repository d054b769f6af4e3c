//! Runs workflows on the indications of a study, and sets the results side by side.
//!
//! Each indication is one step that leaves its results in a folder of its own. Gathering reads only
//! those folders, so separate steps give the same bytes as one go.

mod across;
mod baseline_table;
mod plan;
mod ratios;
mod record;
mod replication;
mod selection;
mod step;
mod summary;

use std::collections::BTreeMap;
use std::path::Path;

use genesift_core::Monitor;
use plan::Plan;
use record::Finished;

use crate::files::{self, FORMAT_VERSION};
use crate::{Comparison, Error, Result, Study, fingerprint};

impl Study {
    /// The indications to run into `out`: all, or `only` one. `resume` leaves out those whose
    /// results there come from the same settings, truth and version, and data of the same content.
    ///
    /// It checks their inputs and where the results go, so that a slip in the last indication does
    /// not surface after the first has run for an hour.
    pub fn pending(&self, only: Option<&str>, resume: bool, out: &Path) -> Result<Vec<&str>> {
        let (mut pending, mut has_truth) = (Vec::new(), false);
        for name in only.map_or_else(|| self.names().collect(), |name| vec![name]) {
            self.with_plan(name, |plan| {
                plan.data.metadata().map_err(genesift_core::Error::reading(&plan.data))?;
                has_truth |= plan.truth.is_some();
                let (name, places) = (plan.entry.name.as_str(), plan.places(out));
                let has_same_data = |Finished { plan, record, .. }| {
                    fingerprint::of_path(&plan.data).is_ok_and(|hash| hash == record.data_sha256)
                };
                if !(resume && plan.load(out).is_ok_and(has_same_data)) {
                    files::check(&places, &self.guard)?;
                    pending.push(name);
                }
                Ok(())
            })?;
        }
        let gathered = only.is_none().then(|| Comparison::place(out, has_truth));
        files::check(gathered.as_slice(), &self.guard).map(|_| pending)
    }

    /// Runs one indication and writes its rankings, truth and `result.json` into
    /// `out/indications/<name>`, all or none. Returns its warnings.
    pub fn step(&self, name: &str, out: &Path, monitor: &Monitor) -> Result<Vec<String>> {
        self.with_plan(name, |plan| plan.base.install(|| Ok(plan.run(out, monitor)))?)
    }

    /// Writes the tables, plots, HTML page and `comparison.json` from what [`Study::step`] left in
    /// `out`.
    pub fn gather(&self, out: &Path) -> Result<Comparison> {
        let finished = self.names().map(|name| self.with_plan(name, |plan| plan.load(out)));
        let comparison = self.comparison(&finished.collect::<Result<Vec<_>>>()?);
        let place = Comparison::place(out, !comparison.indications.is_empty());
        files::write(&[place], comparison.texts()?, &self.guard).map(|()| comparison)
    }

    fn comparison(&self, finished: &[Finished]) -> Comparison {
        // An indication's own params may set the annotation. Those that select say what counts.
        let mut candidates = finished[0].plan.candidates.clone();
        let all_held_out = finished.iter().all(|one| one.data.held_out);
        for (index, candidate) in candidates.iter_mut().enumerate() {
            let mut used = finished.iter().filter(|one| all_held_out || !one.data.held_out);
            candidate.annotated = used.any(|one| one.plan.candidates[index].annotated);
        }
        let overlaps = across::overlaps(finished);
        let is_candidate = |name: &str| candidates.iter().any(|one| one.name == name);
        let of_candidates = overlaps.iter().filter(|one| is_candidate(&one.candidate));
        let reference = selection::simplest(&candidates).expect("contrast is always a candidate");
        let mut comparison = Comparison {
            format_version: FORMAT_VERSION,
            product_version: env!("CARGO_PKG_VERSION").to_owned(),
            reference: reference.name.clone(),
            selection: None,
            indications: finished.iter().filter_map(|one| one.record.result.clone()).collect(),
            cross_scores: across::cross_scores(finished),
            indication_overlaps: of_candidates.cloned().collect(),
            data: finished.iter().map(|one| one.data.clone()).collect(),
            summaries: Vec::new(),
            replications: replication::replications(finished),
            lift_ratios: ratios::lift_ratios(finished, &candidates),
            limits: self.file.limits,
            beyond_limits: BTreeMap::new(),
            candidates,
        };

        let mut baselines = comparison.baseline_names();
        let kept = finished.iter().flat_map(|one| &one.orders[comparison.candidates.len()..]);
        baselines.extend(kept.map(|(name, _)| name.as_str()));
        let names = comparison.candidates.iter().map(|one| one.name.as_str()).chain(baselines);
        comparison.summaries = names.map(|name| comparison.summarise(name, &overlaps)).collect();
        for (candidate, summary) in comparison.candidates.iter_mut().zip(&comparison.summaries) {
            candidate.geometric_mean_lift = summary.lift;
        }
        comparison.beyond_limits = selection::beyond_limits(&comparison);
        comparison.selection = selection::select(&comparison, &self.file.barred);
        comparison
    }

    fn with_plan<'a, T>(
        &'a self,
        name: &str,
        work: impl FnOnce(Plan<'a>) -> Result<T>,
    ) -> Result<T> {
        let entry = self.file.indications.iter().find(|entry| entry.name == name);
        let entry = entry.ok_or_else(|| {
            let names = self.names().collect::<Vec<_>>().join(", ");
            Error::Input(format!("The study has no indication {name:?}; choose from {names}."))
        })?;
        Plan::new(self, entry).and_then(work).map_err(Error::within(name))
    }
}
