//! What the command says on standard output after ranking.

use genesift_core::Dropped;
use genesift_core::statistics::FDR_LEVEL;
use genesift_workflows::design::EffectUnit;
use genesift_workflows::ranking::{RunRecord, TOP};
use genesift_workflows::{Destination, Ranking};
use itertools::{Itertools, izip};

const GENES_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 3;

/// The design that the rankings share, then each one's result.
pub(super) fn describe(rankings: &[Ranking], destination: &Destination) -> String {
    let mut lines = design(&rankings[0].record);
    lines.extend(rankings[0].biology.summary());
    for ranking in rankings {
        lines.push(format!("\n{}: {}", ranking.workflow, ranking.record.signal.verdict));
        lines.extend(top_genes(ranking));
        lines.extend(remarks(ranking));
        let mut paths = destination.written(ranking);
        let last = paths.pop().unwrap_or_default();
        let others = paths.iter().map(|path| path.display()).join(", ");
        lines.push(format!("Wrote {others} and {}.", last.display()));
    }
    lines.join("\n") + "\n"
}

fn design(record: &RunRecord) -> Vec<String> {
    let RunRecord { matrix, scale, genes, paired_donors, findings, .. } = record;
    let rows = if record.per_sample_sums { "rows" } else { "cells" };
    let donors = if record.exploratory { "units" } else { "donors" };
    let is_phenotype = record.comparison.as_ref().is_some_and(|one| one.is_phenotype());
    let [cases, controls] = if is_phenotype { ["Higher", "Lower"] } else { ["Cases", "Controls"] };
    let mut lines = Vec::new();
    for (name, group) in [(cases, &record.case), (controls, &record.control)] {
        let labels = group.labels.join(", ");
        lines
            .push(format!("{name} ({labels}): {} {donors}, {} {rows}.", group.donors, group.cells));
    }
    lines.extend(record.comparison.iter().map(|comparison| comparison.meaning()));
    if *paired_donors > 0 && !is_phenotype {
        lines.push(format!("{paired_donors} donors are in both groups, and were paired."));
    }
    let read = format!("Read the matrix '{matrix}' ({scale}): {genes} genes");
    let compared = record.cell_types.iter().filter(|cell_type| cell_type.compared).count();
    lines.push(match record.cell_types.len() {
        0 => format!("{read}, compared in the whole tissue."),
        all => format!("{read}; {compared} of {all} cell types compared."),
    });
    lines.extend_from_slice(&findings.notes);
    for dropped in &findings.dropped {
        lines.push(left_out(dropped));
    }
    if let Some(count) = record.significant_genes {
        lines.push(format!("Genes with a change at FDR {FDR_LEVEL} or less: {count}."));
    }
    lines
}

fn top_genes(ranking: &Ranking) -> Vec<String> {
    let heading = "rank  gene           score data alone  log2 FC     FDR  agree  cell type";
    let (mut lines, unit) = (vec![heading.to_owned()], ranking.effects.effect_unit);
    for (rank, row, one) in izip!(1..=GENES_SHOWN, &ranking.genes, &ranking.evidence) {
        let driver = one.driving_donor.iter().map(|donor| format!(" (driven by {donor})"));
        let flags = one.flags.iter().map(|flag| format!(" [{}]", flag.name()));
        lines.push(format!(
            "{rank:>4}  {:<12} {:>7.2} {:>10} {:>8} {:>7} {:>6}  {}{}",
            row.gene,
            row.score,
            one.rank_without_annotation,
            shown(one.log2_fold_change, |change| fold_change(change, unit)),
            shown(one.fdr, probability),
            shown(one.donor_agreement, |share| format!("{:.0}%", 100.0 * share)),
            one.cell_type.as_deref().unwrap_or("-"),
            driver.chain(flags).format("")
        ));
    }
    lines
}

fn remarks(Ranking { genes, evidence, record, .. }: &Ranking) -> Vec<String> {
    let mut lines = Vec::new();
    let lifted = evidence.iter().take(TOP).filter(|one| one.rank_without_annotation > TOP).count();
    if lifted > 0 {
        let key = "'data alone' is the rank without it";
        lines.push(format!("{lifted} of the top {TOP} are there for their weight; {key}."));
    }
    let mut list = |title: &str, names: String| {
        lines.extend((!names.is_empty()).then(|| format!("{title}: {names}.")));
    };
    let changed = genes.iter().zip(evidence).filter(|(_, one)| !one.changed_in.is_empty());
    let changed = changed.sorted_by_key(|(_, one)| one.rank_without_annotation);
    let best = changed.take(GENES_SHOWN).map(|(row, _)| &row.gene).join("; ");
    list("Best genes from the data alone that clearly changed", best);
    let types = record.signal.cell_types.iter().take(NAMES_SHOWN);
    list("Most changed cell types", types.map(|one| &one.name).join("; "));
    if let Some(stability) = &record.stability {
        lines.push(format!(
            "Leaving out each of {} donors in turn, at least {} of the top {TOP} stay in it.",
            stability.donors_left_out, stability.least_kept
        ));
    }
    lines
}

pub(super) fn shown<T>(value: Option<T>, format: impl Fn(T) -> String) -> String {
    value.map_or_else(|| "-".into(), format)
}

/// One per unit of a phenotype may be of any size.
pub(super) fn fold_change(change: f32, unit: Option<EffectUnit>) -> String {
    match unit {
        Some(EffectUnit::PerUnit) if !(0.1..100.0).contains(&change.abs()) => {
            format!("{change:+.1e}")
        }
        _ => format!("{change:+.2}"),
    }
}

pub(super) fn probability(value: f64) -> String {
    if value < 0.001 { format!("{value:.0e}") } else { format!("{value:.3}") }
}

pub(super) fn left_out(Dropped { count, what, why, .. }: &Dropped) -> String {
    format!("Left out {count} {what}: {why}.")
}
