//! What the top genes rest on, where that is less than the study as a whole suggests.

use genesift_workflows::Ranking;
use genesift_workflows::cohort::WHOLE_TISSUE;
use genesift_workflows::ranking::{Arm, RunRecord};
use minijinja::{Value, context};

/// The `top` genes before annotation, and how many of them are still there after it.
pub(super) fn from_data(ranking: &Ranking, top: usize) -> Value {
    let rank = |at: &usize| ranking.evidence[*at].rank_without_annotation;
    let mut places: Vec<usize> = (0..ranking.genes.len()).filter(|at| rank(at) <= top).collect();
    places.sort_by_key(rank);
    context! {
        genes => places.iter().map(|&at| &ranking.genes[at].gene).collect::<Vec<_>>(),
        kept => places.iter().filter(|&&at| at < top).count(),
    }
}

/// The donors and cells of the whole tissue and of each cell type, by its name.
pub(super) fn arms(record: &RunRecord) -> Value {
    let both = |case: &Arm, control: &Arm| context! { case, control };
    let types = record.cell_types.iter().map(|one| (&*one.name, both(&one.case, &one.control)));
    types.chain([(WHOLE_TISSUE, both(&record.case, &record.control))]).collect()
}
