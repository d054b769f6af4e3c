//! `predict`, and the steps that it is made of.

use std::path::Path;

use genesift_anndata::AnnData;
use rayon::prelude::*;

use crate::annotation::GeneSets;
use crate::model::Labellings;
use crate::prepare::guards;
use crate::ranking::Ranker;
use crate::{Cohort, Design, Destination, Monitor, Params, Ranking, Result, Workflow, scoring};

/// Ranks the genes of the file at `path` by `params.workflow`, and writes the ranking, its
/// evidence and its run record to `params.output_dir`.
pub fn predict(path: impl AsRef<Path>, params: &Params) -> Result<Ranking> {
    predict_with(params.workflow, path.as_ref(), params)
}

macro_rules! workflow_module {
    ($module:ident, $workflow:ident, $purpose:literal) => {
        #[doc = $purpose]
        pub mod $module {
            use super::{Params, Path, Ranking, Result, Workflow, predict_with};

            /// Ranks the genes of the file at `path` by this workflow, and writes the results to
            /// `params.output_dir`.
            pub fn predict(path: impl AsRef<Path>, params: &Params) -> Result<Ranking> {
                predict_with(Workflow::$workflow, path.as_ref(), params)
            }
        }
    };
}

workflow_module!(contrast, Contrast, "PCA contrast: cases sit further along a gene programme.");
workflow_module!(diffusion, Diffusion, "Graph diffusion: some cell states are more frequent.");
workflow_module!(network, Network, "Co-expression centrality: a gene's coupling changes.");
workflow_module!(attribution, Attribution, "Classifier attribution, on held-out donors.");
workflow_module!(ensemble, Ensemble, "The other four, weighted by how far each exceeds chance.");

fn predict_with(workflow: Workflow, path: &Path, params: &Params) -> Result<Ranking> {
    predict_watched(workflow, &AnnData::open(path)?, params, &Monitor::default())
}

/// [`predict`] for data that is already open, with progress and cancellation.
pub fn predict_watched(
    workflow: Workflow,
    data: &AnnData,
    params: &Params,
    monitor: &Monitor,
) -> Result<Ranking> {
    let destination = Destination::in_folder(&params.output_dir);
    destination.check(&[workflow])?;
    let cohort = Cohort::read(data, params, monitor)?;
    let mut rankings = rank(&cohort, params, &[workflow], monitor)?;
    monitor.check()?;
    destination.write(&rankings, Vec::new())?;
    Ok(rankings.remove(0))
}

/// One ranking per entry of `workflows`, from shared preparation. Writes nothing.
pub fn rank(
    cohort: &Cohort,
    params: &Params,
    workflows: &[Workflow],
    monitor: &Monitor,
) -> Result<Vec<Ranking>> {
    let checked = params.check()?;
    checked.install(|| {
        let design: &Design = &cohort.design;
        let mut findings = design.findings.clone();
        let (sets, suspects) = rayon::join(
            || GeneSets::load(cohort, params),
            || guards::inspect(cohort, &mut findings),
        );
        let sets = sets?;
        findings.warnings.extend(sets.warnings.iter().cloned());
        // Pseudo-donors are parts of one person, so leaving one out would show nothing.
        let suspects = if design.exploratory { &[][..] } else { &suspects };
        let labellings = Labellings::new(&design.units, suspects, params.seed);

        let is_needed =
            |one: &Workflow| workflows.contains(one) || workflows.contains(&Workflow::Ensemble);
        let needed: Vec<Workflow> = Workflow::all().into_iter().filter(is_needed).collect();
        let scored = scoring::score(cohort, checked, &needed, &labellings, monitor)?;
        let ranker = Ranker::new(cohort, params, &labellings, &scored, &sets, findings, &needed);
        monitor.check()?;
        Ok(workflows.par_iter().map(|&workflow| ranker.ranking(workflow)).collect())
    })
}
