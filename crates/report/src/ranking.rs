//! The page of one ranking.

mod agreement;
mod cell_map;
mod effects;
mod expression;
mod findings;
mod genes;
mod support;

use agreement::Ranks;
use expression::Expression;
use genesift_core::Monitor;
use genesift_workflows::ranking::TOP;
use genesift_workflows::{Cohort, Params, Ranking, Result, Workflow};
use minijinja::{Value, context};
use serde_json::json;

use crate::pack::pack;
use crate::render;

const TEMPLATE: &str = include_str!("../templates/ranking.html");
const SCRIPT: &str = concat!(
    include_str!("../assets/dom.js"),
    include_str!("../assets/data.js"),
    include_str!("../assets/state.js"),
    include_str!("../assets/donors.js"),
    include_str!("../assets/gene.js"),
    include_str!("../assets/search.js"),
    include_str!("../assets/filters.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/export.js"),
    include_str!("../assets/volcano.js"),
    include_str!("../assets/links.js"),
);
const STYLE: &str = include_str!("../assets/genes.css");
/// The bytes of data in a page, which leaves its markup room within 15 MB.
const MOST_DATA: usize = 13_000_000;
/// The donors' counts get at least these, whatever the rest takes.
const LEAST_FOR_COUNTS: usize = 1_000_000;
/// At about eight bytes each, these take half of a page. The weakest give way.
const MOST_EFFECTS: usize = 900_000;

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
    let ranks = Ranks::new(cohort, params, rankings, monitor)?;
    let expression = Expression::new(cohort);
    let min_cells = params.min_cells;
    let shared = context! {
        source,
        purposes => Value::from_iter(Workflow::all().iter().map(|one| (one.name(), one.purpose()))),
        agreement => ranks.overlaps(),
        map => cell_map::draw(cohort, params)?,
        depth => support::depth_axes(cohort),
        markers => support::markers(cohort),
        plain => Value::from_function(move |sentence: &str| findings::plain(sentence, min_cells)),
        place => Value::from_function(findings::place),
        script => Value::from_safe_string(SCRIPT.into()),
        own_style => Value::from_safe_string(STYLE.into()),
    };
    let page = |ranking: &Ranking| {
        monitor.check()?;
        let record = &ranking.record;
        let top = ranking.genes.iter().take(TOP).take_while(|row| row.score > 0.0).count();
        let genes = genes::data(ranking, &ranks);
        let tables =
            pack(json!([genes, effects::data(&ranking.effects, MOST_EFFECTS)]).to_string());
        let room = MOST_DATA.saturating_sub(tables.len()).max(LEAST_FOR_COUNTS);
        let (index, counts) = expression.counts(ranking, room);
        let own = context! {
            record,
            meaning => record.comparison.as_ref().map(|comparison| comparison.meaning()),
            detected => record.signal.is_detected(),
            top => ranking.genes[..top],
            lists => support::lists(ranking, top),
            groups => support::groups(cohort, record),
            heat_map => effects::heat_map(ranking, top),
            params_json => format!("{:#}", record.params),
            packed => context! { tables, index => pack(index.to_string()), counts },
        };
        render::page(TEMPLATE, context! { ..own, ..shared.clone() })
    };
    rankings.iter().map(page).collect()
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
