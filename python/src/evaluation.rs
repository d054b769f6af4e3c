//! Truth, evaluate and compare. Each returns JSON.

use std::path::PathBuf;
use std::time::Duration;

use genesift::evaluation::{self, Data, Provenance, Scores, Service, Study, Truth};
use genesift_core::Monitor;
use genesift_core::files::Guard;
use pyo3::prelude::*;

use crate::convert::{exception, json};
use crate::interrupt;

fn run<T: serde::Serialize>(
    py: Python<'_>,
    work: impl FnOnce(&Monitor) -> evaluation::Result<T> + Send + 'static,
) -> PyResult<String> {
    interrupt::run_in_pool(py, |monitor| json(&work(monitor).map_err(exception)?))
}

/// From the file `source`, or else from the service. `known` is the disease, release and query
/// date, and `service` the URL, timeout and retries.
#[pyfunction]
pub fn build_truth(
    py: Python<'_>,
    out: PathBuf,
    source: Option<PathBuf>,
    known: [Option<String>; 3],
    service: (Option<String>, Option<f64>, Option<u32>),
    force: bool,
) -> PyResult<String> {
    let ([disease_id, release, query_date], (url, timeout, retries)) = (known, service);
    let mut service = Service::default();
    service.url = url.unwrap_or(service.url);
    service.timeout = timeout.map_or(service.timeout, Duration::from_secs_f64);
    service.retries = retries.unwrap_or(service.retries);
    run(py, move |monitor| {
        let guard = Guard::new(force).reading(&source);
        Truth::check_folder(&out, &guard)?;
        let truth = match &source {
            Some(path) => Truth::from_file(path, &Provenance { disease_id, release, query_date })?,
            None => Truth::fetch(&disease_id.unwrap_or_default(), &service)?,
        };
        monitor.check()?;
        truth.write(&out, &guard).map(|()| truth.manifest)
    })
}

#[derive(FromPyObject)]
pub enum Ranking {
    File(PathBuf),
    Rows(Vec<(String, f64)>),
}

/// `cells` is the data file and its params.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    ranking: Ranking,
    truth: PathBuf,
    cells: Option<(PathBuf, String)>,
    priors: Vec<PathBuf>,
    permutations: Option<usize>,
) -> PyResult<String> {
    let params = cells.as_ref().map(|(_, params)| serde_json::from_str(params));
    let params = params.transpose().map_err(exception)?.unwrap_or_default();
    run(py, move |monitor| {
        let scores = match ranking {
            Ranking::File(path) => Scores::read(&path)?,
            Ranking::Rows(rows) => Scores::new(rows),
        };
        let truth = Truth::open(&truth, &Provenance::default())?;
        let Some((path, _)) = cells else { return evaluation::evaluate(&scores, &truth) };
        let permutations = permutations.unwrap_or(evaluation::DEFAULT_PERMUTATIONS);
        let data = Data { path, params, priors, permutations };
        evaluation::evaluate_with_data(&scores, &truth, &data, monitor)
    })
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    study: PathBuf,
    out: PathBuf,
    truths: Option<PathBuf>,
    threads: Option<usize>,
    resume: bool,
    force: bool,
) -> PyResult<String> {
    run(py, move |monitor| {
        let mut study = Study::read(&study, Guard::new(force))?;
        (study.truths, study.threads) = (truths, threads);
        for name in study.pending(None, resume, &out)? {
            study.step(name, &out, monitor)?;
        }
        monitor.check()?;
        study.gather(&out)
    })
}
