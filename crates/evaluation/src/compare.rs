//! Runs workflows on the indications of a study, and sets the results side by side.
//!
//! Each indication is one step that leaves its results in a folder of its own. Gathering reads only
//! those folders, so separate steps give the same bytes as one go.

mod across;
mod indication;
mod page;
mod plots;
mod results;
mod selection;
mod tables;
mod warnings;

use std::path::Path;

use genesift_workflows::Monitor;

pub use results::{
    Candidate, Comparison, CrossScore, Difference, Indication, IndicationOverlap, Outcome, Overlap,
    Replacement, Selection,
};

use crate::files::{Batch, FORMAT_VERSION};
use crate::{Error, Study};
use indication::Plan;

/// Runs every indication and gathers the results into the folder `out`.
pub fn compare(study: &Study, out: &Path, monitor: &Monitor) -> Result<Comparison, Error> {
    study.names().try_for_each(|name| study.check(name))?;
    study.names().try_for_each(|name| study.run(name, out, monitor).map(drop))?;
    study.gather(out)
}

impl Study {
    /// Checks an indication's params, truth and priors, and that its data exist, without running it.
    pub fn check(&self, name: &str) -> Result<(), Error> {
        self.with_plan(name, |plan| plan.data_bytes().map(drop))
    }

    /// Whether `out` holds this indication's results, made from the same settings, truth and
    /// product version, and from a data file of the same size.
    pub fn is_done(&self, name: &str, out: &Path) -> bool {
        let same_data = |plan: &Plan| Ok(plan.load(out)?.record.data_bytes == plan.data_bytes()?);
        self.with_plan(name, same_data).unwrap_or(false)
    }

    /// Runs one indication and writes its rankings, truth and `result.json` into
    /// `out/indications/<name>`, all or none.
    pub fn run(&self, name: &str, out: &Path, monitor: &Monitor) -> Result<Indication, Error> {
        self.with_plan(name, |plan| plan.run(out, monitor))
    }

    /// Writes the tables, plots, HTML page and `comparison.json` from what [`Study::run`] left in
    /// `out`.
    pub fn gather(&self, out: &Path) -> Result<Comparison, Error> {
        let finished = self.names().map(|name| self.with_plan(name, |plan| plan.load(out)));
        let finished = finished.collect::<Result<Vec<_>, _>>()?;
        let indications: Vec<_> = (finished.iter().zip(&self.indications))
            .map(|(one, entry)| Indication {
                held_out: entry.held_out,
                ..one.record.result.clone()
            })
            .collect();
        let candidates = selection::candidates(&indications);
        let comparison = Comparison {
            format_version: FORMAT_VERSION,
            product_version: env!("CARGO_PKG_VERSION").to_owned(),
            reference: selection::simplest(&candidates).name.clone(),
            selection: selection::select(&candidates, &indications, &self.barred),
            cross_scores: across::cross_scores(&finished),
            indication_overlaps: across::overlaps(&finished),
            candidates,
            indications,
        };
        let mut batch = Batch::default();
        tables::add_csv_files(&comparison, &mut batch, out);
        plots::add_files(&comparison, &mut batch, &out.join("plots"))?;
        batch.add(out.join("comparison.html"), page::render(&comparison)?);
        batch.add(out.join("comparison.md"), comparison.to_string());
        batch.add_json(out.join("comparison.json"), &comparison);
        batch.commit().map(|()| comparison)
    }

    fn with_plan<T>(
        &self,
        name: &str,
        step: impl FnOnce(&Plan) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let plan = Plan::new(self, self.entry(name)?);
        plan.and_then(|plan| step(&plan)).map_err(|error| error.in_indication(name))
    }
}
