//! The planted half of the selection rule. `scripts/update_results.py` copies the table that it prints.

use std::collections::BTreeSet;

use genesift::Workflow;
use genesift::simulation::Table;
use serde_json::{Value, json};

use crate::{Rankings, SEEDS, found, genes, real_planted, simulate, with};

const SIGNALS: [&str; 5] =
    ["programme", "single genes", "rare state", "rewiring", "programme in real cells"];
/// The default must serve diseases that act in any of these ways.
const LEAST_FOUND: f64 = 2.0 / 3.0;

/// A cohort with one of the signals and the artefact, its params, and the genes of both.
fn cohort(signal: usize, seed: u64) -> (Table, Value, [Vec<String>; 2]) {
    if signal == 4 {
        return real_planted::planted(seed);
    }
    let (table, truth, params) = simulate(seed, |o| {
        o.artefact = 1.0;
        *[&mut o.programme, &mut o.shifts, &mut o.rare_state, &mut o.rewiring][signal] = 1.0;
    });
    let effect = [&truth.programme, &truth.shifts, &truth.rare_state, &truth.rewiring][signal];
    (table, params, [effect, &truth.artefact].map(|effect| genes(effect).to_vec()))
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_study_bars_the_candidates_that_miss_a_planted_signal() {
    let names = Workflow::all();
    // Per workflow: the mean share of each signal in the top 100, then that of the artefact.
    let mut shares = vec![[0.0; SIGNALS.len() + 1]; names.len()];
    for (signal, seed) in (0..SIGNALS.len()).flat_map(|signal| SEEDS.map(move |s| (signal, s))) {
        let (table, params, [planted, artefact]) = cohort(signal, seed);
        // Planted genes are drawn at random, so they cannot test a prior.
        let rankings = Rankings::of_table(&table, &with(&params, json!({"annotation": "none"})));
        for (row, ranking) in shares.iter_mut().zip(rankings.0) {
            row[signal] += found(&ranking, &planted, 100) / SEEDS.count() as f64;
            row[SIGNALS.len()] +=
                found(&ranking, &artefact, 100) / (SEEDS.count() * SIGNALS.len()) as f64;
        }
    }

    let mean = |row: &[f64]| row[..SIGNALS.len()].iter().sum::<f64>() / SIGNALS.len() as f64;
    println!("| workflow | {} | mean | artefact |", SIGNALS.join(" | "));
    println!("|---{}|", "|---".repeat(SIGNALS.len() + 2));
    for (name, row) in names.iter().zip(&shares) {
        let cells = row[..SIGNALS.len()].iter().copied().chain([mean(row), row[SIGNALS.len()]]);
        let cells: Vec<String> = cells.map(|share| format!("{:.0}%", 100.0 * share)).collect();
        println!("| `{name}` | {} |", cells.join(" | "));
    }

    let study: Value =
        serde_json::from_str(include_str!("../../studies/development.json")).unwrap();
    let keys = |key: &str| study[key].as_object().unwrap().keys().cloned();
    let losers = names
        .iter()
        .zip(&shares)
        .filter(|(_, row)| row[..SIGNALS.len()].iter().any(|&share| share < LEAST_FOUND));
    let losers: BTreeSet<String> = losers
        .flat_map(|(name, _)| keys("variants").map(move |one| format!("{name}_{one}")))
        .collect();
    assert_eq!(losers, keys("barred").collect());
}
