//! The row of evidence that each gene has, and the columns of that table.

use genesift_core::results::{Number, ResultTable, Symbol};

use super::RankedGene;
use crate::Workflow;
use crate::checks::Flag;
use crate::design::EffectUnit;
use crate::effects::Effects;

/// Why a gene is where it is. What concerns a cell type is `None` for a gene without evidence.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the table's columns describe the fields")]
pub struct Evidence {
    /// The gene's position in [`Cohort::genes`](crate::Cohort::genes).
    pub position: usize,
    pub log2_fold_change: Option<f32>,
    pub fdr: Option<f64>,
    pub cell_type: Option<String>,
    pub changed_in: Vec<String>,
    pub flags: Vec<Flag>,
    pub score_evidence: f32,
    pub score_prior: f32,
    pub rank_without_annotation: usize,
    /// Its rank by each of [`Ranking::computed`](crate::Ranking::computed).
    pub workflow_ranks: Vec<usize>,
    pub donor_agreement: Option<f32>,
    pub worst_rank_without_one_donor: Option<usize>,
    pub driving_donor: Option<String>,
    pub expression: f32,
    pub expression_control: Option<f32>,
    pub expression_case: Option<f32>,
    pub gene_sets: Vec<String>,
    pub mouse_symbol: Option<String>,
}

impl Evidence {
    /// `up` or `down` in cases.
    pub fn direction(&self) -> Option<&'static str> {
        self.log2_fold_change.map(|change| if change < 0.0 { "down" } else { "up" })
    }
}

pub(super) fn table<'a>(
    genes: &'a [RankedGene],
    evidence: &'a [Evidence],
    effects: &'a Effects,
    workflows: &[Workflow],
) -> ResultTable<'a, (usize, &'a Evidence)> {
    let fixed = |value: Option<f32>| value.map(Number::Fixed);
    let mut table = ResultTable::new(evidence.iter().enumerate())
        .column("gene", "The current HGNC symbol.", |(at, _)| Symbol(&genes[at].gene))
        .column("rank", "Its place in the ranking.", |(at, _)| at + 1)
        .column("score", "Its evidence times its weight.", |(at, _)| genes[at].score)
        .column("direction", "Up or down in cases.", |(_, gene)| gene.direction())
        .column("log2_fold_change", "Cases over controls in cell_type.", |(_, gene)| {
            gene.log2_fold_change.map(|change| EffectUnit::rounded(effects.effect_unit, change))
        })
        .column("fdr", "The false discovery rate of that change.", |(_, gene)| {
            gene.fdr.map(Number::probability)
        })
        .column("cell_type", "Where most of its score is from.", |(_, gene)| {
            gene.cell_type.as_ref()
        })
        .column("changed_in", "Where its FDR is at most 0.05.", |(_, gene)| {
            gene.changed_in.join("; ")
        })
        .column("flags", "Reasons to look twice.", |(_, gene)| {
            Vec::from_iter(gene.flags.iter().map(|flag| flag.name())).join("; ")
        })
        .column("classes", "What kind of gene it is.", |(_, gene)| {
            Vec::from_iter(effects.genes[gene.position].classes()).join("; ")
        })
        .column("score_evidence", "Its score from the data alone.", |(_, gene)| gene.score_evidence)
        .column("score_prior", "Its weight from annotation.", |(_, gene)| gene.score_prior)
        .column("rank_without_annotation", "Its rank by the data alone.", |(_, gene)| {
            gene.rank_without_annotation
        });
    for (at, workflow) in workflows.iter().enumerate() {
        let rank = move |(_, gene): (usize, &Evidence)| gene.workflow_ranks[at];
        table = table.column(format!("rank_{workflow}"), "Its rank by that workflow.", rank);
    }
    table
        .column(
            "donor_agreement",
            "The share of donors on their group's side.",
            move |(_, gene)| fixed(gene.donor_agreement),
        )
        .column("worst_rank_without_one_donor", "With each donor left out in turn.", |(_, gene)| {
            gene.worst_rank_without_one_donor
        })
        .column("driving_donor", "The donor without whom a top gene drops away.", |(_, gene)| {
            gene.driving_donor.as_ref()
        })
        .column("expression", "Counts per 10,000 in the whole tissue.", |(_, gene)| {
            Number::Fixed(gene.expression)
        })
        .column(
            "expression_control",
            "The same, fitted for controls in cell_type.",
            move |(_, gene)| fixed(gene.expression_control),
        )
        .column("expression_case", "The same for cases.", move |(_, gene)| {
            fixed(gene.expression_case)
        })
        .column("gene_sets", "The run's strongest pathways that it leads.", |(_, gene)| {
            gene.gene_sets.join("; ")
        })
        .optional_column(
            "mouse_symbol",
            "The mouse genes that are ranked under it.",
            |(_, gene)| gene.mouse_symbol.as_ref(),
        )
        .optional_column("effect_unit", EffectUnit::HELP, |_| {
            effects.effect_unit.map(EffectUnit::name)
        })
}
