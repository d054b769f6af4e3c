//! A phenotype that is a number, or an order of labels.

use genesift::Workflow;
use genesift::simulation::{Column, Options, Study, Table, Truth, Values};
use genesift::workflows::design::{DesignError, EffectUnit};
use serde_json::{Value, json};

use crate::cells::{labels, set_column, summed};
use crate::{Rankings, SEEDS, found, genes, median, refusal, simulate, top, warns, with};

fn cohort(seed: u64, design: Study) -> (Table, Truth, Value) {
    simulate(seed, |options| {
        (options.design, options.programme, options.cells) = (design, 1.0, 3000)
    })
}

fn scores(table: &mut Table) -> &mut Vec<f64> {
    match &mut table.obs.iter_mut().find(|column| column.name == "score").unwrap().values {
        Values::Numbers(numbers) => numbers,
        _ => unreachable!(),
    }
}

#[test]
fn each_workflow_finds_its_own_signal_along_a_score_along_steps_and_in_a_trial() {
    type Plant = (Workflow, fn(&mut Options), fn(&Truth) -> &[String]);
    let plants: [Plant; 4] = [
        (Workflow::Contrast, |o| o.programme = 1.0, |truth| genes(&truth.programme)),
        (Workflow::Diffusion, |o| o.rare_state = 1.0, |truth| genes(&truth.rare_state)),
        (Workflow::Network, |o| o.rewiring = 1.0, |truth| genes(&truth.rewiring)),
        (Workflow::Attribution, |o| o.shifts = 1.0, |truth| genes(&truth.shifts)),
    ];
    for design in [Study::Score, Study::Ordered, Study::Trial] {
        let (table, truth, params) = simulate(1, |options| {
            // As many cells in each sample, of which a trial has twice the number.
            let cells = if design == Study::Trial { 24_000 } else { 12_000 };
            (options.design, options.cells) = (design, cells);
            plants.iter().for_each(|(_, plant, _)| plant(options));
        });
        let rankings = Rankings::of_table(&table, &params);
        for (workflow, _, planted) in plants {
            let share = found(rankings.by(workflow), planted(&truth), 100);
            assert!(share >= 0.75, "{workflow} in {design:?}: {share}");
            // A difference of changes has twice the noise, and is left to the ensemble.
            let judge = if design == Study::Trial { Workflow::Ensemble } else { workflow };
            assert!(rankings.by(judge).record.signal.is_detected(), "{judge} in {design:?}");
        }
    }
}

#[test]
fn effects_are_per_unit_and_the_unit_moves_no_gene() {
    let (mut table, truth, params) = cohort(2, Study::Score);
    let before = Rankings::of_table(&table, &params);
    scores(&mut table).iter_mut().for_each(|score| *score = 7e6 - 1e5 * *score);
    let after = Rankings::of_table(&table, &params);
    let (before, after) = (before.selected(), after.selected());
    assert!(top(before, 100).intersection(&top(after, 100)).count() >= 98);
    // The simulator raises the log mean by 0.6 at a dose of 1, and a point is a dose of 0.15.
    let expected = 0.6 * 0.15 / 2f64.ln();
    for (ranking, per_point) in [(before, 1.0), (after, -1e5)] {
        let table = ranking.effects_table().to_csv();
        let rows = table.lines().map(|row| row.split(',').collect::<Vec<_>>());
        let planted = rows.filter(|row| {
            row[1] == "type_1" && genes(&truth.programme).iter().any(|gene| gene == row[0])
        });
        let change = median(
            planted
                .inspect(|row| assert_eq!(row[10], "per_unit"))
                .map(|row| row[2].parse().unwrap()),
        );
        assert!((change * per_point / expected - 1.0).abs() < 0.25, "{change}");
    }
}

#[test]
fn two_steps_are_cases_against_controls() {
    let (table, _, params) = cohort(1, Study::Groups);
    let steps = json!({"phenotype_key": "disease", "phenotype_order": ["normal", "disease"], "annotation": "none"});
    let (plain, ordered) =
        (Rankings::of_table(&table, &params), Rankings::of_table(&table, &steps));
    assert_eq!(plain.tables(), ordered.tables());
    let record = &ordered.selected().record;
    assert_eq!(record.comparison.as_ref().unwrap().effect_unit, EffectUnit::PerStep);
    assert_eq!(Rankings::of_table(&table, &record.params).tables(), ordered.tables());
}

#[test]
fn the_steps_spelling_changes_no_byte() {
    let (mut table, _, params) = cohort(1, Study::Ordered);
    let before = Rankings::of_table(&table, &params).tables();
    let renamed =
        labels(&table, "severity").into_iter().map(|label| label.chars().rev().collect::<String>());
    let renamed = Column::text("severity", renamed);
    set_column(&mut table, renamed);
    let params = with(&params, json!({"phenotype_order": ["yhtlaeh", "dlim", "ereves"]}));
    assert_eq!(Rankings::of_table(&table, &params).tables(), before);
}

#[test]
fn missing_values_and_unlisted_labels_are_counted_and_left_out() {
    let (mut table, _, params) = cohort(1, Study::Score);
    let is_lost: Vec<bool> =
        labels(&table, "donor").iter().map(|&donor| donor == "donor_03").collect();
    scores(&mut table)
        .iter_mut()
        .zip(&is_lost)
        .filter(|one| *one.1)
        .for_each(|one| *one.0 = f64::NAN);
    let rankings = Rankings::of_table(&table, &params);
    let (record, lost) = (&rankings.selected().record, is_lost.iter().filter(|&&is| is).count());
    assert!(
        record.findings.dropped.iter().any(|one| one.count == lost && one.why.contains("missing"))
    );
    assert_eq!(record.donors.len(), 11);

    let (table, _, params) = cohort(1, Study::Ordered);
    let rankings = Rankings::of_table(
        &table,
        &with(&params, json!({"phenotype_order": ["healthy", "severe"]})),
    );
    assert!(warns(rankings.selected(), "is not in phenotype_order"));
    assert_eq!(rankings.selected().record.donors.len(), 9);
}

#[test]
fn sums_per_sample_and_numbers_stored_as_text_follow_a_score() {
    let (mut table, truth, params) = cohort(3, Study::Score);
    let texts = Column::text("score", scores(&mut table).iter().map(f64::to_string));
    set_column(&mut table, texts);
    let rankings = Rankings::of_table(&summed(&table), &params);
    assert!(rankings.selected().record.per_sample_sums);
    assert!(found(rankings.selected(), genes(&truth.programme), 100) >= 0.75);
}

#[test]
fn a_donor_with_two_scores_counts_once_if_samples_tell_them_apart() {
    for seed in SEEDS {
        let (mut table, truth, params) = simulate(seed, |options| {
            (options.design, options.paired, options.programme) = (Study::Score, true, 1.0);
        });
        assert!(matches!(refusal(&table, &params), DesignError::PhenotypeOfCells { .. }));
        let visits = Column::text("visit", labels(&table, "disease"));
        table.obs.push(visits);
        let rankings = Rankings::of_table(&table, &params);
        assert!(found(rankings.selected(), genes(&truth.programme), 100) >= 0.75);
        assert_eq!(rankings.selected().record.signal.permutations, 31);
    }
}

#[test]
fn a_phenotype_that_cannot_be_followed_is_refused_by_its_cause() {
    use DesignError::*;
    let (table, _, params) = cohort(1, Study::Score);
    let spoiled = |spoil: fn(usize, f64) -> f64| {
        let mut table = table.clone();
        scores(&mut table)
            .iter_mut()
            .enumerate()
            .for_each(|(at, score)| *score = spoil(at, *score));
        refusal(&table, &params)
    };
    assert!(matches!(spoiled(|_, _| 3.0), ConstantPhenotype { is_empty: false, .. }));
    assert!(matches!(spoiled(|_, _| f64::NAN), ConstantPhenotype { is_empty: true, .. }));
    assert!(matches!(spoiled(|at, _| at as f64), PhenotypeOfCells { .. }));
    assert!(spoiled(|at, own| own + f64::from(at == 5)).to_string().contains("donor 'donor_01'"));
    assert!(matches!(
        refusal(&table, &json!({"phenotype_key": "disease"})),
        UnorderedPhenotype { .. }
    ));
    let ordered =
        |order| refusal(&table, &json!({"phenotype_key": "disease", "phenotype_order": order}));
    assert!(matches!(ordered(json!(["normal", "disease", "normal"])), RepeatedStep { .. }));
    assert!(matches!(ordered(json!(["normal", "ill"])), UnknownLabel { .. }));
}

#[test]
fn a_column_that_follows_the_score_and_a_lone_extreme_value_draw_warnings() {
    let (mut table, _, params) = cohort(1, Study::Score);
    assert_eq!(Rankings::of_table(&table, &params).selected().record.findings.warnings, [""; 0]);
    let donors: Vec<f64> =
        labels(&table, "donor").iter().map(|donor| donor[6..].parse().unwrap()).collect();
    let ages = scores(&mut table)
        .iter()
        .zip(&donors)
        .map(|(score, donor)| 30.0 + 4.0 * score + donor / 2.0);
    let mut age = Column::text("age", [""]);
    age.values = Values::Numbers(ages.collect());
    table.obs.push(age);
    assert!(warns(Rankings::of_table(&table, &params).selected(), "share no level of 'age'"));
    scores(&mut table)
        .iter_mut()
        .zip(&donors)
        .filter(|one| *one.1 == 2.0)
        .for_each(|one| *one.0 = -1234.0);
    assert!(warns(Rankings::of_table(&table, &params).selected(), "'donor_02' holds"));
}
