//! The page of one ranking.

mod agreement;
mod biology;
mod cell_map;
mod effects;
mod expression;
mod findings;
mod pathways;
mod support;

use agreement::Ranks;
use expression::Expression;
use genesift_core::Monitor;
use genesift_workflows::ranking::TOP;
use genesift_workflows::{Cohort, Params, Ranking, Result, Workflow};
use itertools::Itertools;
use minijinja::{Value, context};
use serde_json::json;

use crate::pack::pack;
use crate::render;
use crate::table::{self, GeneTable};

const TEMPLATE: &str = include_str!("../templates/ranking.html");
const SCRIPT: &str = concat!(
    include_str!("../assets/counts.js"),
    include_str!("../assets/donors.js"),
    include_str!("../assets/volcano.js"),
    include_str!("../assets/heat.js"),
    include_str!("../assets/biology.js"),
);
/// The bytes of data in a page, which leaves its markup room within 15 MB.
const MOST_DATA: usize = 13_000_000;
/// The donors' counts get at least these, whatever the rest takes.
const LEAST_FOR_COUNTS: usize = 1_000_000;

/// One HTML page for each of `rankings`, which [`rank`](genesift_workflows::rank) made of `cohort`
/// with `params`. `source` names the data in the heading. Writes nothing.
///
/// A page compares all workflows, so this runs them unless one of `rankings` already has.
///
/// ```no_run
/// use genesift_workflows::{Cohort, Monitor, Params, rank};
///
/// let data = genesift_anndata::AnnData::open("x.h5ad")?;
/// let (params, monitor) = (Params::new("disease", "normal"), Monitor::default());
/// let cohort = Cohort::read(&data, &params, &monitor)?;
/// let rankings = rank(&cohort, &params, &[params.workflow], &monitor)?;
/// let pages = genesift_report::ranking_pages("x.h5ad", &cohort, &params, &rankings, &monitor)?;
/// std::fs::write("x.html", &pages[0])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn ranking_pages(
    source: &str,
    cohort: &Cohort,
    params: &Params,
    rankings: &[Ranking],
    monitor: &Monitor,
) -> Result<Vec<String>> {
    let Some(Ranking { effects: all, record, .. }) = rankings.first() else {
        return Ok(Vec::new());
    };
    let ranks = Ranks::new(cohort, params, rankings, monitor)?;
    let expression = Expression::new(cohort, all);
    let min_cells = params.min_cells;
    let shared = context! {
        source,
        purposes => Value::from_iter(Workflow::all().iter().map(|one| (one.name(), one.purpose()))),
        agreement => ranks.overlaps(),
        map => cell_map::draw(cohort, params, monitor)?,
        depth => support::depth_axes(cohort),
        markers => support::markers(cohort),
        plain => Value::from_function(move |sentence: &str| findings::plain(sentence, min_cells)),
        place => Value::from_function(findings::place),
        compared => Value::from_iter(all.cell_types.iter().map(|one| &*one.name)),
        ..table::frame(SCRIPT, record.comparison.as_ref())
    };
    let page = |ranking: &Ranking| {
        monitor.check()?;
        let record = &ranking.record;
        let top = ranking.genes.iter().take(TOP).take_while(|row| row.score > 0.0).count();
        let (collections, sets) = pathways::data(ranking);
        let (found, biology) = biology::describe(ranking, collections);
        let GeneTable { genes, effects } = gene_table(ranking, &ranks, sets);
        let tables = pack(serde_json::Value::from(vec![genes, effects, found]).to_string());
        let room = MOST_DATA.saturating_sub(tables.len()).max(LEAST_FOR_COUNTS);
        let (index, counts) = expression.counts(ranking, room);
        let own = context! {
            record,
            biology,
            detected => record.signal.is_detected(),
            top => ranking.genes[..top],
            lists => support::lists(ranking, top),
            groups => support::groups(cohort, record),
            params_json => format!("{:#}", record.params),
            packed => context! { tables, index => pack(index.to_string()), counts },
        };
        render::page(TEMPLATE, context! { ..own, ..shared.clone() })
    };
    rankings.iter().map(page).collect()
}

/// With each gene's rank by every workflow, and the gene `sets` that can be searched for.
fn gene_table(ranking: &Ranking, ranks: &Ranks, sets: serde_json::Value) -> GeneTable {
    let (all, positions) = (&ranking.effects, ranking.evidence.iter().map(|one| one.position));
    let (evidence, positions) = (ranking.evidence_table(), positions.collect_vec());
    let columns = |rows| effects::columns(all, rows);
    let mut table =
        GeneTable::new(&evidence, &positions, &all.genes, effects::by_type(ranking), columns);
    table.genes["sets"] = sets;
    table.genes["workflows"] = json!(ranks.workflows);
    table.genes["columns"]["ranks"] = positions.iter().map(|&at| &ranks.of_gene[at][..]).collect();
    table
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use genesift_anndata::AnnData;
    use genesift_workflows::rank;

    use super::*;

    pub(super) fn example() -> &'static (Cohort, Ranking) {
        static EXAMPLE: LazyLock<(Cohort, Ranking)> = LazyLock::new(|| {
            let data = AnnData::open("../../examples/simulated.h5ad").unwrap();
            let (params, monitor) = (Params::new("disease", "normal"), Monitor::default());
            let cohort = Cohort::read(&data, &params, &monitor).unwrap();
            let ranking =
                rank(&cohort, &params, &[Workflow::Contrast], &monitor).unwrap().remove(0);
            (cohort, ranking)
        });
        &EXAMPLE
    }
}
