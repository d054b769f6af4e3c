//! `predict`, and the steps that it is made of.

use std::path::Path;

use genesift_anndata::AnnData;
use genesift_core::Monitor;
use genesift_core::genes::Gene;

use crate::annotation::Annotator;
use crate::biology::{Biology, Catalogue};
use crate::prepare::guards;
use crate::ranking::{Ranker, donors_to_leave_out};
use crate::{Cohort, Destination, Params, Ranking, Result, Workflow, methods, scoring};

/// Ranks the genes of the file at `path` by `params.workflow`, and writes the ranking, its
/// evidence, the effects, their biology and the run record to `params.output_dir`.
pub fn predict(path: impl AsRef<Path>, params: &Params) -> Result<Ranking> {
    predict_with(params.workflow, path.as_ref(), params)
}

macro_rules! modules {
    ($($($name:ident $variant:ident $purpose:literal),*);*) => {$($(
        #[doc = $purpose]
        pub mod $name {
            use super::{Params, Path, Ranking, Result, Workflow, predict_with};

            /// Ranks the genes of the file at `path` by this workflow, and writes the results to
            /// `params.output_dir`.
            pub fn predict(path: impl AsRef<Path>, params: &Params) -> Result<Ranking> {
                predict_with(Workflow::$variant, path.as_ref(), params)
            }
        }
    )*)*};
}
crate::params::each_workflow!(modules);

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
    params.install(|| destination.write(&rankings, Vec::new()))?;
    Ok(rankings.remove(0))
}

/// One ranking per entry of `workflows`, from shared preparation. Writes nothing.
pub fn rank(
    cohort: &Cohort,
    params: &Params,
    workflows: &[Workflow],
    monitor: &Monitor,
) -> Result<Vec<Ranking>> {
    Ok(rank_each(cohort, &[params], workflows, true, monitor)?.remove(0))
}

/// [`rank`] for each of `variants`, which differ only in their annotation, from one scoring. Their
/// [`Ranking::biology`] is empty.
pub fn rank_variants(
    cohort: &Cohort,
    variants: &[&Params],
    workflows: &[Workflow],
    monitor: &Monitor,
) -> Result<Vec<Vec<Ranking>>> {
    rank_each(cohort, variants, workflows, false, monitor)
}

fn rank_each(
    cohort: &Cohort,
    variants: &[&Params],
    workflows: &[Workflow],
    with_biology: bool,
    monitor: &Monitor,
) -> Result<Vec<Vec<Ranking>>> {
    let Some(&first) = variants.first() else { return Ok(Vec::new()) };
    first.install(|| {
        if workflows.contains(&Workflow::Embedding) {
            // The table is read on first use, which would otherwise hold up every cell type.
            rayon::spawn(|| _ = Gene::all().next().map(Gene::similar_proteins));
        }
        let mut findings = cohort.design.findings.clone();
        let (annotators, catalogue) = rayon::join(
            || {
                guards::inspect(cohort, &mut findings);
                let annotator = |params: &&Params| Annotator::new(&cohort.genes, params);
                variants.iter().map(annotator).collect::<Result<Vec<_>>>()
            },
            || with_biology.then(|| Catalogue::new(cohort, first)).transpose(),
        );
        let (annotators, catalogue) = (annotators?, catalogue?);
        let left_out = donors_to_leave_out(&cohort.design, cohort.outlying.clone(), &mut findings);
        let blocks: Vec<usize> =
            left_out.iter().map(|&unit| cohort.design.units[unit].block).collect();

        let is_needed =
            |one: &Workflow| workflows.iter().any(|&whole| methods::is_part(*one, whole));
        let needed: Vec<Workflow> = Workflow::all().into_iter().filter(is_needed).collect();
        let mut scored =
            scoring::score(cohort, first, &needed, &blocks, catalogue.as_ref(), monitor)?;
        let tests = scored.strata.iter_mut().map(|one| std::mem::take(&mut one.sets)).collect();
        let biology =
            catalogue.map(|sets| Biology::new(cohort, &scored.effects, sets, tests, &mut findings));
        let ranker = Ranker::new(
            cohort,
            scored,
            biology.unwrap_or_default(),
            &left_out,
            findings,
            first.seed,
        );
        monitor.check()?;
        let rankings = |(params, annotator)| ranker.rankings(params, annotator, workflows, &needed);
        Ok(variants.iter().copied().zip(&annotators).map(rankings).collect())
    })
}
