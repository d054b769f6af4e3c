//! A score is evidence times a bounded weight, and each factor moves with its own inputs alone.

use std::collections::BTreeMap;

use genesift::Ranking;
use genesift::simulation::{Column, Table};
use genesift::workflows::ranking::Evidence;
use serde_json::{Value, json};

use crate::cells::{labels, set_column};
use crate::studies::{studies, study};
use crate::{Rankings, simulate, warns, with};

/// The bound that APPROACH.md states.
const MOST_WEIGHT: f32 = 6.0;

fn annotated() -> (Table, Value) {
    let (table, _, params) =
        simulate(1, |options| (options.programme, options.shifts) = (1.5, 1.5));
    (table, with(&params, json!({"annotation": "builtin"})))
}

fn by_gene(ranking: &Ranking, factor: fn(&Evidence) -> f32) -> BTreeMap<&str, f32> {
    ranking.genes.iter().map(|row| &row.gene[..]).zip(ranking.evidence.iter().map(factor)).collect()
}

/// Whether the evidence and the weight differ between two rankings.
fn moved(first: &Rankings, second: &Rankings) -> [bool; 2] {
    let factors: [fn(&Evidence) -> f32; 2] = [|gene| gene.score_evidence, |gene| gene.score_prior];
    factors.map(|factor| by_gene(first.selected(), factor) != by_gene(second.selected(), factor))
}

#[test]
fn the_score_is_the_product_and_no_weight_stands_in_for_evidence() {
    let (mut table, params) = annotated();
    let mut silent = ["TP53", "EGFR", "AKT1"].map(String::from).to_vec();
    silent.retain(|gene| !table.genes.contains(gene));
    table.genes.extend(silent.clone());
    for ranking in &Rankings::of_table(&table, &params).0 {
        for (row, gene) in ranking.genes.iter().zip(&ranking.evidence) {
            assert!((1.0..=MOST_WEIGHT).contains(&gene.score_prior));
            assert_eq!(gene.score_evidence * gene.score_prior, row.score as f32);
        }
        let [evidence, weights] =
            [by_gene(ranking, |g| g.score_evidence), by_gene(ranking, |g| g.score_prior)];
        let is_weighty_in_vain =
            |gene: &String| weights[&gene[..]] > 0.95 * MOST_WEIGHT && evidence[&gene[..]] == 0.0;
        assert!(!silent.is_empty() && silent.iter().all(is_weighty_in_vain));
    }
}

#[test]
fn each_factor_moves_only_with_its_own_inputs() {
    let (table, params) = annotated();
    let run = |changes: Value| Rankings::of_table(&table, &with(&params, changes));
    let usual = run(json!({}));
    assert_eq!(moved(&usual, &run(json!({"prior_weight": 0.5}))), [false, true]);
    assert_eq!(moved(&usual, &run(json!({"annotation": "go"}))), [false, true]);

    let mut relabelled = table.clone();
    let arm = |donor: &str| if donor.ends_with(['1', '3', '5']) { "normal" } else { "disease" };
    let arms = labels(&table, "donor").into_iter().map(arm);
    set_column(&mut relabelled, Column::text("disease", arms));
    assert_eq!(moved(&usual, &Rankings::of_table(&relabelled, &params)), [true, false]);

    // Nor does a weight depend on which other genes were measured.
    let others: Vec<_> = table.genes.iter().step_by(2).collect();
    let (half, weights) =
        (run(json!({"exclude_genes": others})), by_gene(usual.selected(), |g| g.score_prior));
    assert!(by_gene(half.selected(), |g| g.score_prior).iter().all(|(g, w)| weights[g] == *w));
}

#[test]
fn the_dial_is_the_weights_exponent_and_at_zero_leaves_the_data_alone() {
    let (table, params) = annotated();
    let run = |changes: Value| Rankings::of_table(&table, &with(&params, changes));
    let [usual, most, zero, none] = [
        json!({}),
        json!({"prior_weight": 10}),
        json!({"prior_weight": 0}),
        json!({"annotation": "none", "prior_weight": 3}),
    ]
    .map(run);
    let [once, tenfold] = [&usual, &most].map(|one| by_gene(one.selected(), |g| g.score_prior));
    assert!(once.iter().all(|(gene, weight)| (weight.powi(10) / tenfold[gene] - 1.0).abs() < 1e-4));

    assert!(zero.tables() == none.tables());
    assert!(none.selected().evidence.iter().all(|gene| gene.score_prior == 1.0));
    let rank = |gene: &Evidence| gene.rank_without_annotation as f32;
    assert_eq!(by_gene(none.selected(), rank), by_gene(usual.selected(), rank));
}

#[test]
fn a_stored_reference_is_dropped_with_a_notice() {
    let (table, params) = annotated();
    let usual = Rankings::of_table(&table, &params);
    assert!(!warns(usual.selected(), "'reference'"));
    for stored in ["healthy", "none"] {
        let old = Rankings::of_table(&table, &with(&params, json!({"reference": stored})));
        assert!(old.tables() == usual.tables() && warns(old.selected(), "'reference' was dropped"));
        assert_eq!(old.selected().record.params, usual.selected().record.params);
    }
}

#[test]
fn the_record_names_the_release_of_each_table_that_was_used() {
    let (table, params) = annotated();
    for (annotation, count) in [("builtin", 3), ("go", 2)] {
        let params = with(&params, json!({"annotation": annotation}));
        let rankings = Rankings::of_table(&table, &params);
        let tables = &rankings.selected().record.tables;
        assert_eq!(tables.len(), count, "{tables:?}");
        assert!(tables.values().all(|one| one.as_str().unwrap().contains(char::is_numeric)));
    }
}

/// Some of the rest rank for a cell state or a coupling, which no fold change shows.
#[test]
#[ignore = "needs ../shared/data"]
fn three_quarters_of_each_studys_top_twenty_change_in_that_study() {
    for (path, params) in studies() {
        let ranking = study(&path, &params).annotated.selected();
        let changes = |gene: &&Evidence| {
            let mut effects = ranking.effects.cell_types.iter().flat_map(|own| &own.genes);
            effects.any(|own| {
                own.position == gene.position && own.test.is_some_and(|t| t.p_value < 0.05)
            })
        };
        let borne_out = ranking.evidence[..20].iter().filter(changes).count();
        assert!(borne_out >= 15, "{borne_out} in {path:?}");
    }
}
