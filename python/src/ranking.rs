//! Ranking a file, or data in memory. Nothing here reaches the evaluator.

mod stored;

use std::collections::HashMap;
use std::path::PathBuf;

use genesift::anndata::AnnData;
use genesift::report::ranking_pages;
use genesift::workflows::output::PAGE;
use genesift::workflows::{Cohort, Destination, Error, Monitor, Workflow, predict_watched, rank};
use genesift_core::text::read_text;
use pyo3::prelude::*;
use stored::Stored;

use crate::convert::{self, Table, exception};
use crate::{data, interrupt};

/// Each workflow's name, and what it looks for.
#[pyfunction]
pub fn workflows() -> Vec<(&'static str, &'static str)> {
    Workflow::all().into_iter().map(|one| (one.name(), one.purpose())).collect()
}

/// Ranks a file and writes the results. Returns the genes, their scores and the warnings.
#[pyfunction]
pub fn predict(
    py: Python<'_>,
    path: PathBuf,
    params: &str,
    workflow: Option<&str>,
) -> PyResult<(Vec<String>, Vec<f64>, Vec<String>)> {
    let params = convert::params(params)?;
    let workflow = workflow.map_or(Ok(params.workflow), str::parse).map_err(exception)?;
    let ranking = interrupt::run(py, move |monitor| {
        let data = AnnData::open(path).map_err(exception)?;
        predict_watched(workflow, &data, &params, monitor).map_err(exception)
    })?;
    let (genes, scores) = ranking.genes.into_iter().map(|row| (row.gene, row.score)).unzip();
    Ok((genes, scores, ranking.record.findings.warnings))
}

/// Ranks a path or the parts of an AnnData. `write` adds the files that [`predict`] writes, and
/// `report` a page that gives the data this name. Returns the evidence, the run record and, with
/// `store`, what else an AnnData keeps of a run. `networks` has the texts of the `pathways` that
/// are no files; the others may lie in `output_dir` or anywhere else.
#[pyfunction]
pub fn rank_genes(
    py: Python<'_>,
    data: Bound<'_, PyAny>,
    params: &str,
    networks: HashMap<String, String>,
    write: bool,
    report: Option<String>,
    store: bool,
) -> PyResult<(Table, String, Option<Stored>)> {
    let data = match data.extract::<PathBuf>() {
        Ok(path) => interrupt::run(py, |_| AnnData::open(path).map_err(exception))?,
        Err(_) => data::from_parts(&data)?,
    };
    let mut params = convert::params(params)?;
    let text = |name: &String| match (networks.get(name), params.output_dir.join(name)) {
        (Some(text), _) => Ok(text.clone()),
        (_, inside) if inside.is_file() => read_text(&inside),
        _ => read_text(name.as_ref()),
    };
    let texts: Result<_, _> = params.pathways.iter().map(text).collect();
    params.pathway_texts = Some(texts.map_err(exception)?);
    let work = move |monitor: &Monitor| -> Result<_, Error> {
        let (folder, workflows) = (Destination::in_folder(&params.output_dir), [params.workflow]);
        let destination = folder.with_extra(PAGE, report.is_some());
        if write || report.is_some() {
            destination.check(&workflows)?;
        }
        // A page on its own would pass for that of the run that lies beside it.
        let write = write || (report.is_some() && destination.paths(params.workflow)[0].exists());
        let cohort = Cohort::read(&data, &params, monitor)?;
        let rankings = rank(&cohort, &params, &workflows, monitor)?;
        let ranking = &rankings[0];
        let mut files = Vec::new();
        if let Some(source) = report {
            let page = ranking_pages(&source, &cohort, &params, &rankings, monitor)?.concat();
            files.push((destination.path(params.workflow, PAGE), page.into_bytes()));
        }
        let stored = store.then(|| Stored::new(&data, &cohort, &params, ranking, monitor));
        let stored = stored.transpose()?;
        monitor.check()?;
        destination.write(if write { &rankings } else { &[] }, files)?;
        Ok((convert::table(ranking.evidence_table()), ranking.record.to_json(), stored))
    };
    interrupt::run(py, move |monitor| work(monitor).map_err(exception))
}
