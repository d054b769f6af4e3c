//! What a combination is made under, and whether the runs allow one.

use std::path::PathBuf;
use std::sync::Arc;

use genesift_core::Findings;
use genesift_core::text::{quoted, read_gmt};
use genesift_workflows::Params;
use genesift_workflows::design::EffectUnit;
use genesift_workflows::params::Annotation;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::run::Run;
use crate::{Error, Result, overlap};

/// The params that annotation reads.
pub(crate) const KEYS: [&str; 2] = ["annotation", "prior_weight"];

/// What may be set apart from the runs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A table with the columns `cell_type` and `combined`, for cell types that differ in name.
    pub cell_types: Option<PathBuf>,
    /// As the params key; `None` takes the runs' own.
    pub annotation: Option<String>,
    /// Writing also replaces files that are write-protected, or no earlier combination.
    pub force: bool,
}

/// The first run's annotation, unless `options` name another, and the GMT file that was read for it.
pub(crate) fn params(
    runs: &[Run],
    options: &Options,
    findings: &mut Findings,
) -> Result<(Params, Option<PathBuf>)> {
    let first = &runs[0];
    let mut keys = json!({"disease_key": "-", "control_key": "-", "seed": first.record.seed});
    // Reading the params drops it, with a notice.
    if let Some(stored) = runs.iter().find_map(|run| run.record.params.get("reference")) {
        keys["reference"] = stored.clone();
    }
    for key in KEYS {
        let chosen = options.annotation.as_deref().filter(|_| key == "annotation").map(Value::from);
        let own = &first.record.params[key];
        if chosen.is_none() && runs.iter().any(|run| run.record.params[key] != *own) {
            findings.warn(format!(
                "The runs differ in {key}, and the combination takes that of {}: {own}.",
                quoted([&first.name])
            ));
        }
        keys[key] = chosen.unwrap_or_else(|| own.clone());
    }
    let mut params = Params::from_json(&keys).map_err(genesift_workflows::Error::from)?;
    let Annotation::File(path) = params.annotation.clone() else { return Ok((params, None)) };
    let beside = options.annotation.is_none().then(|| first.paths[0].with_file_name(&path));
    let found = beside.into_iter().chain([path.clone()]).find(|place| place.is_file());
    let found = found.ok_or(Error::NoGeneSets { path })?;
    params.annotation_sets = Some(Arc::new(read_gmt(&found)?));
    Ok((params, Some(found)))
}

/// Refuses runs that are not independent, or whose effects cannot be averaged.
pub(crate) fn check(runs: &[Run], findings: &mut Findings) -> Result<()> {
    for (first, second) in runs.iter().tuple_combinations() {
        let both = [first, second];
        let runs = both.map(|run| run.name.clone());
        let (versions, units) = (both.map(|run| run.record.method_version), both.map(scale));
        if versions[0] != versions[1] {
            return Err(Error::MethodVersions { runs, versions });
        } else if units[0] != units[1] {
            return Err(Error::EffectUnits { runs, units });
        } else if first.cell_types == second.cell_types {
            return Err(Error::SameRun { runs });
        }
        let donors = overlap::shared_donors(&first.record.donors, &second.record.donors);
        if !donors.is_empty() {
            return Err(Error::SharedDonors { runs, donors });
        }
        if let [Some(own), Some(other)] = both.map(|run| run.record.comparison.as_ref())
            && own.is_phenotype()
            && (&own.column, &own.labels) != (&other.column, &other.labels)
        {
            let (runs, own, other) = (quoted(&runs), own.meaning(), other.meaning());
            findings.warn(format!(
                "The phenotypes of the runs {runs} were taken to be on one scale; check that. {own} {other}"
            ));
        }
    }
    Ok(())
}

fn scale(run: &Run) -> String {
    let unit = run.record.comparison.as_ref().map(|one| match one.effect_unit {
        // Its sign depends on which level is the reference.
        EffectUnit::Interaction => {
            format!("an interaction with the reference {}", quoted(one.labels.first()))
        }
        unit => unit.name().replace('_', " "),
    });
    unit.unwrap_or("cases over controls".into())
}
