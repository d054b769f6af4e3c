//! A finished run, read back from its files.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use genesift_core::Findings;
use genesift_core::genes::{Gene, lookup};
use genesift_core::text::{Table, quoted, read_json};
use genesift_workflows::cohort::WHOLE_TISSUE;
use genesift_workflows::output::RunTable;
use genesift_workflows::ranking::RunRecord;
use genesift_workflows::{Destination, Workflow};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::{Error, Estimate, Result, evidence};

const NUMBERS: [&str; 7] = [
    "log2_fold_change",
    "standard_error",
    "p_value",
    "expression_control",
    "expression_case",
    "donors_control",
    "donors_case",
];

pub(crate) type Estimates = HashMap<Gene, Estimate>;
/// The whole tissue comes first.
type CellTypes = IndexMap<String, Estimates>;

pub(crate) struct Run {
    pub name: String,
    /// The ranking, then its other files.
    pub paths: Vec<PathBuf>,
    pub record: RunRecord,
    /// Those that it measured, expressed or not.
    pub genes: Vec<Gene>,
    pub cell_types: CellTypes,
}

/// Short names that tell the rankings apart: their stems, else their folders, else numbers too.
pub(crate) fn names(rankings: &[&Path]) -> Vec<String> {
    let text = |part: Option<&OsStr>| part.unwrap_or_default().display().to_string();
    let stems = rankings.iter().map(|path| text(path.file_stem())).collect_vec();
    let folders = rankings.iter().map(|path| text(path.parent().and_then(Path::file_name)));
    let numbered = stems.iter().zip(1..).map(|(stem, number)| format!("{stem}_{number}")).collect();
    let are_distinct = |all: &Vec<String>| all.iter().all_unique() && !all.contains(&"".into());
    [stems, folders.collect()].into_iter().find(are_distinct).unwrap_or(numbered)
}

/// `names` for a sentence, if there are any.
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek().is_some().then(|| quoted(names))
}

/// How many of a run's cell types, from the whole tissue on, mean the same in another run. Clusters
/// are numbered anew in each.
pub(crate) fn matchable_types(record: &RunRecord) -> usize {
    if record.params["celltype_keys"].get(0).is_some() { usize::MAX } else { 1 }
}

impl Run {
    pub fn read(ranking: &Path, name: &str, findings: &mut Findings) -> Result<Self> {
        let table = Table::read(ranking, &["gene", "score"])?;
        let paths = Destination::at(ranking, false).all_paths(Workflow::SELECTED);
        let (stored, effects) = (&paths[2], &paths[3]);
        if !stored.exists() {
            return Err(Error::NoRecord { path: ranking.into(), record: stored.clone() });
        }
        let record: RunRecord = serde_json::from_value(read_json(stored)?).map_err(|cause| {
            Error::NotARecord { path: stored.clone(), cause: cause.to_string() }
        })?;
        if !effects.exists() {
            return Err(Error::NoEffects { run: name.into(), path: effects.clone() });
        }
        RunTable::Ranking.verify(&table, ranking, stored)?;
        let effects_table = Table::read(effects, &[&["gene", "cell_type"][..], &NUMBERS].concat())?;
        RunTable::Effects.verify(&effects_table, effects, stored)?;
        let mut cell_types = estimates(&effects_table, effects, findings)?;
        // A tissue that is all one cell type is listed under that type alone.
        if cell_types[0].is_empty() && cell_types.len() == 2 {
            cell_types[0] = cell_types[1].clone();
        } else if cell_types[0].is_empty() {
            return Err(Error::Exploratory { run: name.into() });
        }
        for (cell_type, estimates) in &mut cell_types {
            let library = evidence::typical_library(&record, cell_type);
            estimates.values_mut().for_each(|one| one.evidence = evidence::of_cohort(one, library));
        }
        let column = table.require(&["gene"])?;
        let ranked = table.rows().iter().filter_map(|row| lookup(row.get(column)));
        let genes = ranked.chain(cell_types.values().flat_map(Estimates::keys).copied()).collect();
        Ok(Self { name: name.into(), paths, record, genes, cell_types })
    }
}

fn estimates(table: &Table, path: &Path, findings: &mut Findings) -> Result<CellTypes> {
    let (gene, cell_type) = (table.require(&["gene"])?, table.require(&["cell_type"])?);
    let column = |name: &str| Ok(table.numbers(table.require(&[name])?)?);
    let columns = NUMBERS.into_iter().map(column).collect::<Result<Vec<_>>>()?;
    let mut cell_types = IndexMap::from([(WHOLE_TISSUE.to_owned(), Estimates::new())]);
    let mut unknown = Vec::new();
    for ((at, row), p_value) in table.rows().iter().enumerate().zip(column("p_value")?) {
        let fault = |what: &str| {
            let problem =
                format!("{what} on line {}; give the table as the run wrote it", row.line());
            Err(genesift_core::Error::content(path, problem).into())
        };
        // No run writes a zero, and the size of the p-value that it stands for is lost.
        if p_value == Some(0.0) {
            return fault("has a p-value that was rounded to 0");
        }
        let Some(numbers) = columns.iter().map(|column| column[at]).collect() else { continue };
        let Some(estimate) = Estimate::new(numbers) else {
            return fault("has a number that is out of range");
        };
        let Some(symbol) = lookup(row.get(gene)) else {
            unknown.push(row.get(gene));
            continue;
        };
        let own = cell_types.entry(row.get(cell_type).into()).or_default();
        if own.insert(symbol, estimate).is_some() {
            return fault("has a gene twice in one cell type");
        }
    }
    if let Some(names) = listed(&unknown) {
        let (count, path) = (unknown.len(), path.display());
        findings.warn(format!(
            "{count} rows of {path} name no HGNC symbol, and were left out: {names}."
        ));
    }
    Ok(cell_types)
}
