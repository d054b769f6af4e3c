//! Each disease signal has the property that it is meant to have, and not the others'.

use std::collections::HashSet;

use crate::measures::*;

#[test]
fn the_programme_covaries_and_is_raised_in_its_cell_type_only() {
    for seed in 0..3 {
        let cohort = cohort(seed, |options| options.programme = 1.0);
        let planted = cohort.truth.programme.as_ref().unwrap();
        let home = arms(&cohort, planted);
        assert_between(1.45, mean(folds(&cohort, &planted.genes, &home)), 2.2);
        assert!(home.iter().all(|cells| coupling(&cohort, &planted.genes, cells) > 0.06));
        let elsewhere = arms(&cohort, &cohort.truth.markers[1]);
        assert_between(0.9, mean(folds(&cohort, &planted.genes, &elsewhere)), 1.1);
    }
}

#[test]
fn shifted_genes_move_both_ways_without_covarying() {
    for seed in 0..3 {
        let cohort = cohort(seed, |options| options.shifts = 1.0);
        let planted = cohort.truth.shifts.as_ref().unwrap();
        let home = arms(&cohort, planted);
        assert_directions(&cohort, planted, &home);
        assert_between(-0.02, coupling(&cohort, &planted.genes, &home[0]), 0.02);
    }
}

#[test]
fn the_rare_state_is_rare_marked_and_almost_absent_from_controls() {
    for seed in 0..3 {
        let cohort = cohort(seed, |options| options.rare_state = 1.0);
        let planted = cohort.truth.rare_state.as_ref().unwrap();
        let [cases, controls] = arms(&cohort, planted);
        let is_rare = |cell: &usize| cohort.truth.rare_cells.contains(cell);
        let (rare, common): (Vec<_>, Vec<_>) = cases.iter().copied().partition(is_rare);
        assert_between(0.03, rare.len() as f64 / cases.len() as f64, 0.09);
        assert!(cohort.truth.rare_cells.len() <= rare.len() + 3);
        assert_between(6.0, mean(folds(&cohort, &planted.genes, &[rare, common.clone()])), 10.0);
        assert_between(0.85, mean(folds(&cohort, &planted.genes, &[common, controls])), 1.15);
    }
}

#[test]
fn the_rewired_module_changes_its_correlations_but_not_its_means_or_variances() {
    for seed in 0..3 {
        let cohort = cohort(seed, |options| (options.rewiring, options.cell_types) = (1.0, 2));
        let planted = cohort.truth.rewiring.as_ref().unwrap();
        let home = arms(&cohort, planted);
        assert_between(0.93, mean(folds(&cohort, &planted.genes, &home)), 1.07);
        let [in_cases, in_controls] = home.each_ref().map(|cells| {
            mean(levels(&cohort, &planted.genes, cells).iter().map(|gene| covariance(gene, gene)))
        });
        assert_between(0.8, in_cases / in_controls, 1.2);
        assert!(coupling(&cohort, &planted.genes, &home[0]) > 0.15);
        assert_between(-0.02, coupling(&cohort, &planted.genes, &home[1]), 0.02);
    }
}

#[test]
fn effects_have_disjoint_genes_that_do_not_depend_on_the_other_switches() {
    let truth = cohort(0, |o| {
        (o.programme, o.shifts, o.rare_state, o.rewiring) = (1.0, 1.0, 1.0, 1.0);
        (o.artefact, o.batch, o.case_only_type, o.cells) = (1.0, 1.0, true, 100);
    })
    .truth;
    let alone = cohort(0, |options| (options.rewiring, options.cells) = (2.0, 100)).truth;
    assert_eq!((&alone.rewiring, alone.programme), (&truth.rewiring, None));

    let signals = [truth.programme, truth.shifts, truth.rare_state, truth.rewiring];
    let nuisances = [truth.artefact, truth.batch, truth.case_only_type];
    let effects = signals.into_iter().chain(nuisances).map(Option::unwrap).chain(truth.markers);
    let genes: Vec<String> = effects.flat_map(|planted| planted.genes).collect();
    assert_eq!(genes.iter().collect::<HashSet<_>>().len(), genes.len());
}
