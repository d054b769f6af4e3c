//! Where no gene differs, the signal check raises alarms at about the nominal rate.
//!
//! At a true rate of 5%, over 3 alarms in 20 runs has a chance of 2%, and over 9 in 80 one of 1%.

use genesift::Workflow;
use genesift::simulation::{self, Column, Options, Table};
use serde_json::Value;

use crate::cells::{downsampled, keep, labels};
use crate::known::{Study, unpaired};
use crate::{Rankings, simulate};

const RUNS: u64 = 20;

fn null(seed: u64, change: fn(&mut Options)) -> (Table, Value) {
    let (table, _, params) = simulate(seed, |options| {
        (options.cells, options.genes, options.detected_genes) = (3000, 1200, 300);
        (options.cell_types, options.case_donors, options.control_donors) = (3, 10, 10);
        change(options);
    });
    (table, params)
}

/// Keeps one in three of the case cells whose type passes `is_thinned`.
fn thinned(seed: u64, is_thinned: fn(&str) -> bool) -> (Table, Value) {
    let (table, params) = null(seed, |_| {});
    let (arms, types) = (labels(&table, "disease"), labels(&table, "cell_type"));
    let is_kept =
        |at: usize| arms[at] == "normal" || !is_thinned(types[at]) || at.is_multiple_of(3);
    (keep(&table, is_kept), params)
}

#[test]
fn unequal_cells_depth_composition_and_a_named_batch_are_no_signal() {
    type Null = fn(u64) -> (Table, Value);
    let nulls: [(&str, Null); 4] = [
        ("cells", |seed| thinned(seed, |_| true)),
        ("composition", |seed| thinned(seed, |cell_type| cell_type == "type_1")),
        ("depth", |seed| null(seed, |options| options.case_depth = 3.0)),
        ("batch", |seed| null(seed, |options| options.batch = 1.0)),
    ];
    let mut totals = [0; 6];
    for (first, (name, null)) in (0..).step_by(RUNS as usize).zip(nulls) {
        let mut alarms = [0; 6];
        for (table, params) in (first..first + RUNS).map(null) {
            let rankings = Rankings::of_table(&table, &params);
            for (count, ranking) in alarms.iter_mut().zip(&rankings.0) {
                *count += usize::from(ranking.record.signal.is_detected());
            }
            assert_eq!(rankings.0[5].workflow, Workflow::Ensemble);
        }
        println!("false alarms under unequal {name}: {alarms:?}");
        assert!(alarms[5] <= 3, "{name}: {alarms:?}");
        totals.iter_mut().zip(alarms).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total <= 9), "{totals:?}");
}

#[test]
fn null_scores_stages_and_trials_raise_alarms_at_the_nominal_rate() {
    let designs: [fn(&mut Options); 4] = [
        |options| options.design = simulation::Study::Score,
        |options| (options.design, options.case_depth) = (simulation::Study::Ordered, 2.0),
        |options| (options.design, options.paired) = (simulation::Study::Score, true),
        |options| options.design = simulation::Study::Trial,
    ];
    let (mut totals, mut with_genes) = ([0; 6], 0);
    for (first, design) in (100..).step_by(RUNS as usize).zip(designs) {
        let mut alarms = [0; 6];
        for (mut table, params) in (first..first + RUNS).map(|seed| null(seed, design)) {
            let samples = Column::text(
                "sample",
                labels(&table, "donor")
                    .iter()
                    .zip(labels(&table, "disease"))
                    .map(|(a, b)| format!("{a} {b}")),
            );
            table.obs.push(samples);
            let rankings = Rankings::of_table(&table, &params);
            for (count, ranking) in alarms.iter_mut().zip(&rankings.0) {
                *count += usize::from(ranking.record.signal.is_detected());
            }
            with_genes += usize::from(rankings.selected().record.significant_genes != Some(0));
        }
        println!("false alarms: {alarms:?}; so far, {with_genes} runs have a significant gene");
        assert!(alarms[5] <= 3, "{alarms:?}");
        totals.iter_mut().zip(alarms).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total <= 9) && with_genes <= 9, "{totals:?}, {with_genes}");
}

#[test]
fn the_check_is_exhaustive_only_without_covariates() {
    for (batch, is_exact) in [(0.0, true), (1.0, false)] {
        let (table, _, params) =
            simulate(1, |options| (options.cells, options.batch) = (1500, batch));
        let rankings = Rankings::of_table(&table, &params);
        let signal = &rankings.selected().record.signal;
        assert_eq!((signal.permutations, signal.exhaustive), (461, is_exact));
    }
}

#[test]
fn the_ensemble_detects_what_one_workflow_alone_can_see() {
    let plants: [fn(&mut Options); 3] =
        [|o| o.rewiring = 1.0, |o| o.rare_state = 1.0, |o| o.shifts = 1.0];
    let (mut by_any, mut by_ensemble) = (0, 0);
    for (seed, plant) in crate::SEEDS.flat_map(|seed| plants.map(|plant| (seed, plant))) {
        let (table, _, params) = simulate(seed, plant);
        let rankings = Rankings::of_table(&table, &params);
        by_any += usize::from(rankings.0.iter().any(|one| one.record.signal.is_detected()));
        by_ensemble += usize::from(rankings.by(Workflow::Ensemble).record.signal.is_detected());
    }
    assert!(by_any >= 7 && by_ensemble + 1 >= by_any, "{by_ensemble} of {by_any}");
}

#[test]
fn a_tenfold_shallower_group_gives_no_gene_and_no_signal() {
    let (mut with_genes, mut alarms) = (0, 0);
    for (seed, (controls, cases)) in (0..RUNS).zip([(3, 20), (10, 10)].into_iter().cycle()) {
        let donors = unpaired(controls, cases);
        let study = Study {
            genes: 3000,
            range: 1.8,
            donors,
            between_donors: 0.3,
            cell_types: 1,
            rows: 1,
            depth: 1e6,
        };
        let (table, params, _) = study.draw(seed, &[]);
        let table = downsampled(&table, |row, _| if row < controls { 0.1 } else { 1.0 });
        let rankings = Rankings::of_table(&table, &params);
        with_genes += usize::from(rankings.selected().record.significant_genes != Some(0));
        alarms += usize::from(rankings.selected().record.signal.is_detected());
    }
    assert!(with_genes <= 3 && alarms <= 3, "{with_genes} with a gene, {alarms} alarms");
}
