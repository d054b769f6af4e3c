//! The page of a combination.

use genesift_core::genes::lookup;
use genesift_core::results::ResultTable;
use genesift_report::{GeneTable, TableEffect};
use genesift_workflows::design::EffectUnit;
use genesift_workflows::ranking::TOP;
use itertools::Itertools;
use serde_json::json;

use crate::meta_analysis::NOMINAL_Z;
use crate::{Combined, CombinedEffect, Result};

const TEMPLATE: &str = include_str!("../templates/combined.html");

/// An effect, after its gene's rank in that cell type.
type Ranked<'a> = (Option<usize>, Option<&'a CombinedEffect>);

fn height(effect: &CombinedEffect) -> f64 {
    -effect.p_value.max(f64::MIN_POSITIVE).log10()
}

impl Combined {
    pub(crate) fn page(&self) -> Result<String> {
        let by_position =
            self.genes.iter().sorted_by_key(|one| one.evidence.position).collect_vec();
        let measured = by_position.iter().filter_map(|one| lookup(&one.ranked.gene)).collect_vec();
        let position = |one: &CombinedEffect| measured.partition_point(|&gene| gene < one.gene);
        let cell_types = self.effects.chunk_by(|a, b| a.cell_type == b.cell_type).map(|own| {
            // As in a run, a gene ranks in a cell type by its evidence there times its weight.
            let weight = |one| f64::from(by_position[position(one)].evidence.score_prior);
            let scores = own.iter().map(|one| one.score * weight(one)).collect_vec();
            let order = (0..own.len()).sorted_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            let mut ranks = vec![None; own.len()];
            order
                .filter(|&at| scores[at] > 0.0)
                .zip(1..)
                .for_each(|(at, rank)| ranks[at] = Some(rank));
            let rows = own.iter().zip(ranks).map(|(one, rank)| {
                let gene = by_position[position(one)];
                let is_main =
                    gene.effect.as_ref().is_some_and(|main| main.cell_type == one.cell_type);
                let is_kept = is_main || gene.rank.min(rank.unwrap_or(usize::MAX)) <= TOP;
                let strength = if is_kept { f64::MAX / gene.rank as f64 } else { height(one) };
                TableEffect { position: position(one), strength, effect: (rank, Some(one)) }
            });
            (&*own[0].cell_type, rows.collect())
        });
        let positions = self.genes.iter().map(|one| one.evidence.position).collect_vec();
        let (evidence, columns) = (self.evidence_table(), |rows| self.columns(rows));
        let table = GeneTable::new(&evidence, &positions, &measured, cell_types.collect(), columns);
        let context = json!({
            "record": self.record,
            "detected": self.record.signal.is_detected(),
            "top": self.genes.iter().take(TOP).filter(|one| one.ranked.score > 0.0).count(),
            "z": NOMINAL_Z,
        });
        Ok(table.forest_page(TEMPLATE, self.record.comparison.as_ref(), context)?)
    }

    /// Those of the effects' file, and what only the page needs.
    fn columns<'a>(&self, rows: Vec<Ranked<'a>>) -> ResultTable<'a, Ranked<'a>> {
        let unit = self.record.comparison.as_ref().map(|comparison| comparison.effect_unit);
        let table = self
            .add_effects(ResultTable::new(rows))
            .column("rank_in_cell_type", "", |(rank, _)| rank)
            .column("height", "", |(_, one)| Some((100.0 * height(one?)).round() / 100.0));
        self.record.cohorts.iter().enumerate().fold(table, |table, (at, cohort)| {
            table.column(format!("standard_error_{}", cohort.name), "", move |(_, one)| {
                Some(EffectUnit::rounded(unit, one?.estimates[at]?.standard_error as f32))
            })
        })
    }
}
