//! Scores and trials, planted in the real cells of `ifnb`.

use std::collections::BTreeSet;

use genesift::simulation::{Column, Table};
use genesift::workflows::genes::lookup;
use genesift::workflows::{Cohort, Monitor, rank};
use genesift::{Params, Workflow};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::cells::{downsampled, keep, labels, load, set_column};
use crate::{SEEDS, found, selected};

const HOME: &str = "CD14 Mono";

/// Each cell's donor, as a number from 0 to 7 that the seed draws.
fn numbered(table: &Table, seed: u64) -> Vec<usize> {
    let own = labels(table, "donor");
    let mut donors: Vec<&str> = BTreeSet::from_iter(own.iter().copied()).into_iter().collect();
    donors.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    own.iter().map(|own| donors.iter().position(|donor| donor == own).unwrap()).collect()
}

/// Lowers sets of 40 genes in one cell type, each by its own factor for a cell, and every other
/// gene of a set the other way round. No two genes co-vary within a donor.
fn plant<const SETS: usize>(
    table: &Table,
    seed: u64,
    log2_change: impl Fn(usize) -> [f64; SETS],
) -> (Table, [Vec<String>; SETS]) {
    let (types, visits) = (labels(table, "cell_type"), labels(table, "disease"));
    let mut eligible: Vec<usize> = (0..table.genes.len()).collect();
    for visit in BTreeSet::from_iter(visits.iter().copied()) {
        let home: Vec<usize> =
            (0..table.cells()).filter(|&at| (types[at], visits[at]) == (HOME, visit)).collect();
        let mut means = vec![0.0; table.genes.len()];
        home.iter()
            .flat_map(|&cell| table.row(cell))
            .for_each(|(gene, count)| means[gene as usize] += count / home.len() as f32);
        eligible.retain(|&gene| {
            (0.3..=3.0).contains(&means[gene]) && lookup(&table.genes[gene]).is_some()
        });
    }
    eligible.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut places = vec![None; table.genes.len()];
    eligible[..40 * SETS].iter().enumerate().for_each(|(at, &gene)| places[gene] = Some(at));
    let planted =
        downsampled(table, |cell, gene| match places[gene].filter(|_| types[cell] == HOME) {
            Some(at) if at % 2 == 0 => (-log2_change(cell)[at / 40]).exp2(),
            Some(at) => (log2_change(cell)[at / 40] - 2.0).exp2(),
            None => 1.0,
        });
    let symbol = |&gene: &usize| lookup(&table.genes[gene]).unwrap().symbol().to_owned();
    (planted, std::array::from_fn(|set| eligible[40 * set..][..40].iter().map(symbol).collect()))
}

fn scored(seed: u64) -> (Table, Value) {
    let (table, _) = load("ifnb");
    let arms = labels(&table, "disease");
    let mut table = keep(&table, |cell| arms[cell] == "control");
    let scores = Column::text("score", numbered(&table, seed).iter().map(usize::to_string));
    set_column(&mut table, scores);
    (table, json!({"phenotype_key": "score", "annotation": "none"}))
}

/// Interferon is the follow-up of everybody, so the visits differ far more than the groups do.
fn trial(seed: u64) -> (Table, Value) {
    let (mut table, _) = load("ifnb");
    let arms = numbered(&table, seed).into_iter().map(|donor| ["placebo", "drug"][donor / 4]);
    set_column(&mut table, Column::text("arm", arms));
    let params = json!({"disease_key": "arm", "control_key": "placebo", "baseline": {"disease": "control"}, "annotation": "none"});
    (table, params)
}

#[test]
#[ignore = "needs ../shared/data"]
fn genes_that_follow_a_score_are_found() {
    for seed in SEEDS {
        let (table, params) = scored(seed);
        let scores = numbered(&table, seed);
        let (table, [genes]) = plant(&table, seed, |cell| [2.0 * scores[cell] as f64 / 7.0]);
        let share = found(&selected(&table, &params), &genes, 100);
        println!("along a score, seed {seed}: {share}");
        assert!(share >= 0.75);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn genes_that_respond_in_one_arm_are_found_and_lasting_differences_stay_out() {
    for seed in SEEDS {
        let (table, params) = trial(seed);
        let (arms, visits) = (labels(&table, "arm"), labels(&table, "disease"));
        let (table, genes) = plant(&table, seed, |cell| {
            let is_treated = arms[cell] == "drug";
            [is_treated && visits[cell] != "control", is_treated].map(|is| 1.5 * f64::from(is))
        });
        let ranking = selected(&table, &params);
        let [responding, lasting] = genes.each_ref().map(|genes| found(&ranking, genes, 100));
        println!(
            "in a trial, seed {seed}: {responding} of the responding, {lasting} of the lasting"
        );
        assert!(responding >= 0.75 && lasting <= 0.1);
    }
}

/// The genes' tests use no permutations, so for them these are real nulls.
#[test]
#[ignore = "needs ../shared/data"]
fn null_scores_and_trials_seldom_have_a_significant_gene() {
    for (table, mut params) in [scored(0), trial(0)] {
        params["permutations"] = json!(0);
        let (params, monitor) = (Params::from_json(&params).unwrap(), Monitor::default());
        let nulls =
            Cohort::read(&table.to_anndata().unwrap(), &params, &monitor).unwrap().permuted(20, 0);
        let has_gene = |cohort: &&Cohort| {
            rank(cohort, &params, &[Workflow::Attribution], &monitor).unwrap()[0]
                .record
                .significant_genes
                != Some(0)
        };
        let with_genes = nulls.iter().filter(has_gene).count();
        println!("{with_genes} of {} real nulls have a significant gene", nulls.len());
        assert!(with_genes * 10 <= nulls.len());
    }
}
