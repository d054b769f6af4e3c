//! A ranking does not rest on chance, and says how far it rests on one donor.

use std::collections::HashMap;

use genesift::anndata::AnnData;
use genesift::simulation::Table;
use genesift::{Ranking, Workflow};
use genesift_testdata::shared;
use serde_json::{Value, json};

use crate::cells::{keep, labels, load, shuffled};
use crate::studies::named;
use crate::{SEEDS, median, ranked, selected, simulate, top, warns, with};

fn assert_chance_moves_little(first: &Ranking, table: &Table, params: &Value) {
    for seed in SEEDS {
        for (change, other) in [
            ("seed", selected(table, &with(params, json!({"seed": seed})))),
            ("order", selected(&shuffled(table, seed), params)),
        ] {
            let kept = top(first, 100).intersection(&top(&other, 100)).count();
            assert!(kept >= 97, "another {change} keeps {kept}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_seed_the_order_of_cells_and_an_unrelated_gene_move_little() {
    let (table, params) = load("aml");
    let params = with(&params, json!({"annotation": "none"}));
    let all = named("aml").plain.selected();
    assert_chance_moves_little(all, &table, &params);
    let without = with(&params, json!({"exclude_genes": all.genes[1000].gene}));
    let other = selected(&table, &without);
    assert!(top(all, 100).intersection(&top(&other, 100)).count() >= 97);
}

#[test]
fn the_seed_and_the_order_of_cells_move_a_simulated_ranking_little() {
    let (table, _, params) =
        simulate(1, |options| (options.programme, options.shifts) = (1.0, 1.0));
    assert_chance_moves_little(&selected(&table, &params), &table, &params);
}

fn ranks(ranking: &Ranking) -> HashMap<&str, usize> {
    ranking.genes.iter().map(|row| &row.gene[..]).zip(1..).collect()
}

/// Each of its three controls weighs heavily, and without one some cell types cannot be compared.
#[test]
#[ignore = "needs ../shared/data"]
fn the_worst_rank_holds_when_a_donor_is_really_removed() {
    let (table, params) = load("aml");
    let params = with(&params, json!({"annotation": "none"}));
    let (ranking, donors) = (named("aml").plain.selected(), labels(&table, "donor"));
    let mut worst = [0; 100];
    for donor in ranking.record.stability.iter().flat_map(|one| &one.donors[..6]) {
        let without = selected(&keep(&table, |at| donors[at] != donor.donor), &params);
        let ranks = ranks(&without);
        worst.iter_mut().zip(&ranking.genes).for_each(|(w, row)| *w = ranks[&row.gene[..]].max(*w));
    }
    let said = ranking.evidence.iter().map(|gene| gene.worst_rank_without_one_donor.unwrap());
    let pairs: Vec<(usize, usize)> = said.zip(worst).collect();
    let ratio = median(pairs.iter().map(|&(said, real)| real as f64 / said as f64));
    let misled: Vec<_> = pairs.iter().filter(|&&(said, real)| real > (3 * said).max(200)).collect();
    println!("real over stated worst rank: median {ratio:.2}; misleading: {misled:?}");
    assert!((0.8..1.25).contains(&ratio) && misled.len() <= 3);
}

#[test]
fn two_donors_in_an_arm_give_a_warning_in_place_of_a_worst_rank() {
    let (table, _, params) =
        simulate(1, |options| (options.cells, options.control_donors) = (1500, 2));
    let ranking = selected(&table, &params);
    assert!(warns(&ranking, "too few to tell whether a gene rests on one"));
    assert!(ranking.evidence.iter().all(|g| g.worst_rank_without_one_donor.is_none()));
}

/// The score of a clear finding, or of a scarce gene with a large prior, can fall off a cliff.
#[test]
#[ignore = "needs ../shared/data"]
fn the_worst_rank_holds_under_annotation() {
    let data = AnnData::open(shared("studies/asthma.h5ad")).unwrap();
    let params = json!({"disease_key": "disease", "control_key": "normal", "donor_key": "donor"});
    let all = ranked(&data, &params, &[Workflow::SELECTED]).remove(0);
    let donors: Vec<&String> = all.record.donors.iter().map(|one| &one.donor).collect();
    for out in &donors {
        let others: Vec<_> = donors.iter().filter(|donor| *donor != out).collect();
        let fewer = with(&all.record.params, json!({"filter": {"donor": others}}));
        let without = ranked(&data, &fewer, &[Workflow::SELECTED]).remove(0);
        let real = ranks(&without);
        for (row, gene) in all.genes.iter().zip(&all.evidence).take(150) {
            let said = gene.worst_rank_without_one_donor.unwrap();
            assert!(real[&row.gene[..]] <= (3 * said).max(200), "{} without {out}", row.gene);
        }
    }
}
