//! The donor model's effects, as the gene table carries them.

use std::collections::HashSet;

use genesift_core::results::{Number, ResultTable};
use genesift_workflows::Ranking;
use genesift_workflows::design::EffectUnit;
use genesift_workflows::ranking::{CellTypeEffects, Effect, Effects, TOP};

use crate::table::TableEffect;

/// A run with more effects has room only for their changes, tests and ranks.
const MOST_IN_FULL: usize = 150_000;

/// An effect, and its gene's rank in that cell type.
type Ranked<'a> = (&'a Effect, u32);

/// How far up a volcano plot it lies or, without a test, its level.
fn height(effect: &Effect) -> f64 {
    let level = || f64::from(1.0 + (effect.expression[0] + effect.expression[1]) / 2.0).log2();
    effect.test.map_or_else(level, |test| -test.p_value.max(f64::MIN_POSITIVE).log10())
}

/// The top genes, of the ranking and of each cell type, never give way.
pub(super) fn by_type<'a>(ranking: &'a Ranking) -> Vec<(&'a str, Vec<TableEffect<Ranked<'a>>>)> {
    let top: HashSet<usize> = ranking.evidence.iter().take(TOP).map(|one| one.position).collect();
    let row = |(effect, &rank): (&'a Effect, &u32)| {
        let is_top = top.contains(&effect.position) || (1..=TOP).contains(&(rank as usize));
        let strength = if is_top { f64::INFINITY } else { height(effect) };
        let row = TableEffect { position: effect.position, strength, effect: (effect, rank) };
        effect.log2_fold_change.map(|_| row)
    };
    let of_type = |(one, ranks): (&'a CellTypeEffects, &Vec<u32>)| {
        (&*one.name, one.genes.iter().zip(ranks).filter_map(row).collect())
    };
    ranking.effects.cell_types.iter().zip(&ranking.cell_type_ranks).map(of_type).collect()
}

/// What a download takes has the digits of the run's files. What is only shown has fewer.
pub(super) fn columns<'a>(all: &Effects, rows: Vec<Ranked<'a>>) -> ResultTable<'a, Ranked<'a>> {
    let unit = all.effect_unit;
    let has_room = all.cell_types.iter().map(|one| one.genes.len()).sum::<usize>() <= MOST_IN_FULL;
    let full = move |value: f32| has_room.then_some(Number::Fixed(value));
    let at_level = |at: usize| move |(one, _): Ranked| full(one.at_levels()?[at]);
    ResultTable::new(rows)
        .column("log2_fold_change", "", move |(one, _)| {
            Some(EffectUnit::rounded(unit, one.log2_fold_change?))
        })
        .column("standard_error", "", |(one, _)| {
            format!("{:.1e}", one.test?.standard_error).parse::<f32>().ok()
        })
        .column("fdr", "", |(one, _)| Some(Number::probability(one.test?.fdr)))
        .column("height", "", |(one, _)| (100.0 * height(one)).round() / 100.0)
        .column("rank_in_cell_type", "", |(_, rank)| (rank > 0).then_some(rank))
        .optional_column("donor_agreement", "", move |(one, _)| full(one.agreement))
        .optional_column("expression_control", "", move |(one, _)| full(one.expression[0]))
        .optional_column("expression_case", "", move |(one, _)| full(one.expression[1]))
        .optional_column("at_reference", "", at_level(0))
        .optional_column("at_other", "", at_level(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ranking::tests::example;
    use crate::table::strongest;

    #[test]
    fn where_effects_must_give_way_every_clear_or_leading_one_stays() {
        let ranking = &example().1;
        let data = |most| strongest(by_type(ranking), most, |rows| columns(&ranking.effects, rows));
        let cut = data(1200);
        let types = cut["types"].as_array().unwrap();
        let lines = types.iter().flat_map(|one| one["csv"].as_str().unwrap().lines().skip(1));
        let column = |at: usize| {
            lines.clone().filter_map(move |line| line.split(',').nth(at)?.parse::<f64>().ok())
        };
        let all = ranking.effects.cell_types.iter().flat_map(|one| &one.genes);
        let clear = all.filter(|effect| effect.is_significant()).count();
        assert!(clear > 0 && column(2).count() == 1200);
        assert_eq!(column(2).filter(|&fdr| fdr <= 0.05).count(), clear);
        assert_eq!(column(4).filter(|&rank| rank <= TOP as f64).count(), TOP * types.len());
        assert!(cut["isCut"] == true && data(usize::MAX)["isCut"] == false);
    }
}
