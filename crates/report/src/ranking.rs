//! The page of one ranking.

mod agreement;
mod cell_map;
mod donors;
mod expression;
mod support;
mod table;

use genesift_workflows::params::Annotation;
use genesift_workflows::ranking::TOP;
use genesift_workflows::{Cohort, Monitor, Params, Ranking, Result};
use minijinja::{Value, context};
use serde_json::json;

use crate::render;
use agreement::Ranks;
use expression::Expression;

const TEMPLATE: &str = include_str!("../templates/ranking.html");
const SCRIPT: &str = concat!(
    include_str!("../assets/gene.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/map.js"),
);

/// One HTML page for each of `rankings`, which [`rank`](genesift_workflows::rank) made of `cohort`
/// with `params`. `source` names the data in the heading. Writes nothing.
///
/// A page compares all workflows, so this runs them unless one of `rankings` already has.
///
/// ```no_run
/// use genesift_workflows::{Cohort, Destination, Monitor, Params, Result, rank};
///
/// fn rank_with_page(cohort: &Cohort, params: &Params) -> Result<()> {
///     let monitor = Monitor::default();
///     let rankings = rank(cohort, params, &[params.workflow], &monitor)?;
///     let page = genesift_report::ranking_pages("x.h5ad", cohort, params, &rankings, &monitor)?;
///     let destination = Destination::in_folder(&params.output_dir);
///     let path = destination.path(params.workflow, "html");
///     destination.write(&rankings, vec![(path, page.concat().into_bytes())])
/// }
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
    let shared = context! {
        source,
        agreement => ranks.overlaps(),
        map => cell_map::draw(cohort, params)?,
        donor_plot => donors::draw(cohort)?,
        covariates => cohort.design.covariates.iter().map(|one| &one.name).collect::<Vec<_>>(),
        script => Value::from_safe_string(SCRIPT.into()),
    };
    let page = |ranking: &Ranking| {
        monitor.check()?;
        let with_evidence = ranking.genes.iter().take_while(|row| row.score > 0.0).count();
        let top = with_evidence.min(TOP);
        let is_annotated = params.annotation != Annotation::None;
        let data = json!({
            "exploratory": ranking.record.exploratory,
            "summed": ranking.record.per_sample_sums,
            "annotated": is_annotated,
            "table": table::data(ranking, &ranks),
            "expression": expression.per_donor(&ranking.evidence[..top]),
        });
        let own = context! {
            record => ranking.record,
            detected => ranking.record.signal.is_detected(),
            top => ranking.genes[..top],
            is_annotated,
            from_data => support::from_data(ranking, top),
            arms => support::arms(&ranking.record),
            heat_map => expression.heat_map(&ranking.evidence[..top]),
            params_json => render::key_per_line(&ranking.record.params),
            data => render::embedded_json(&data),
        };
        render::page(TEMPLATE, context! { ..own, ..shared.clone() })
    };
    rankings.iter().map(page).collect()
}
