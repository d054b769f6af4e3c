//! Whether the disease's effect differs between two levels.

use genesift::Ranking;
use serde_json::{Value, json};

use super::proteins::{panel, stained};
use super::{assert_near, both, protein};
use crate::assert_has;
use crate::file::{Cell, File};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Within {
    Neither,
    Level,
    Disease,
}

fn params() -> Value {
    json!({"interaction_key": "genotype", "interaction_reference": "plain"})
}

/// The disease triples the genes 20 to 60, and the other level those from 40 to 80. Also gives the
/// genes, and a test for the cells of the other level.
fn main_effects(within: Within) -> (File, Vec<String>, impl Fn(Cell) -> bool) {
    let file = File::with(|options| {
        let donors = if within == Within::Level { 6 } else { 10 };
        (options.case_donors, options.control_donors) = (donors, donors);
        (options.paired, options.cell_types, options.cells) = (within == Within::Disease, 2, 1400);
        options.genes = 800;
    });
    let (genes, donors) = (file.expressed(), file.labels("donor"));
    let is_other = move |cell: Cell| match within {
        Within::Level => cell.row % 2 == 1,
        _ => donors[cell.row].ends_with(['1', '3', '5', '7', '9']),
    };
    let file = file
        .column("genotype", |cell| if is_other(cell) { "other" } else { "plain" })
        .values(&genes[20..60], |cell| cell.is_case, |x| 3.0 * x)
        .values(&genes[40..80], &is_other, |x| 3.0 * x);
    (file, genes, is_other)
}

fn by_all_workflows(file: &File) -> Ranking {
    file.run_with(both(params(), json!({"permutations": 199, "components": 8}))).by_ensemble()
}

fn only_an_interaction_is_found(within: Within) {
    let (file, genes, is_other) = main_effects(within);
    let quiet = by_all_workflows(&file);
    let signal = &quiet.record.signal;
    assert_eq!(quiet.record.significant_genes, Some(0));
    assert!(signal.p_value > Some(0.05) && signal.confounded_with.is_empty(), "{signal:?}");
    assert_eq!(quiet.biology.pathways.changed().count(), 0);

    let file = file.values(&genes[..20], |cell| cell.is_case && is_other(cell), |x| 4.0 * x);
    let ranking = by_all_workflows(&file);
    assert!(ranking.record.signal.is_detected(), "{:?}", ranking.record.signal);
    let found = ranking.genes[..30].iter().filter(|row| genes[..20].contains(&row.gene)).count();
    assert!(found >= 18, "{found}");
    let effects = &ranking.effects;
    // The interaction and the main effect, each as a mean over some genes.
    for (genes, expected) in [(&genes[..20], [2.0, 1.0]), (&genes[20..60], [0.0, 3f32.log2()])] {
        let own = effects.cell_types[0].genes.iter();
        let own = own.filter(|one| genes.contains(&effects.genes[one.position].symbol().into()));
        let sums = own.fold([0.0; 2], |sums, one| {
            [sums[0] + one.log2_fold_change.unwrap(), sums[1] + one.main_effect.unwrap()]
        });
        (0..2).for_each(|at| assert_near(Some(sums[at] / genes.len() as f32), expected[at], 0.3));
    }
}

#[test]
fn with_both_factors_between_donors() {
    only_an_interaction_is_found(Within::Neither);
}

#[test]
fn with_the_level_within_donors() {
    only_an_interaction_is_found(Within::Level);
}

#[test]
fn with_the_disease_within_donors() {
    only_an_interaction_is_found(Within::Disease);
}

#[test]
fn the_reference_sets_the_sign_and_a_protein_has_its_change_at_each_level() {
    let is_other = |cell: Cell| cell.donor % 2 == 1;
    let file = File::null().column("genotype", |cell| if is_other(cell) { "drug" } else { "None" });
    let fold = |cell: Cell, at| match (at, cell.is_case, is_other(cell)) {
        (0, true, true) => 8.0,
        (0, true, false) => 2.0,
        _ => 1.0,
    };
    let file = stained(file.clone(), &panel(&file, fold));
    let named = |reference| both(params(), json!({"interaction_reference": reference}));
    let ranking = file.run_with(named("None")).ranking();
    let effect = &protein(&ranking, "m0", "whole tissue").effect;
    assert_near(effect.log2_fold_change, 2.0, 0.4);
    assert_near(effect.main_effect, 2.0, 0.3);
    assert_near(Some((effect.expression[1] / effect.expression[0]).log2()), 2.0, 0.3);

    let file = file.column("genotype", |cell| if is_other(cell) { "drug" } else { "plain" });
    let ranking = file.run_with(named("drug")).ranking();
    assert_near(protein(&ranking, "m0", "whole tissue").effect.log2_fold_change, -2.0, 0.4);
    let manual = include_str!("../../../docs/designs.md");
    for name in ["log2_fold_change_reference", "log2_fold_change_other"] {
        assert!(ranking.effects_table().headings().iter().any(|column| column.name == name));
        assert!(manual.contains(&format!("`{name}`")));
    }
}

#[test]
fn a_design_without_four_replicated_groups_is_refused() {
    let file = |label: fn(Cell) -> usize| {
        File::null().column("genotype", |cell| ["plain", "other", "third"][label(cell)])
    };
    let three = file(|cell| cell.donor % 3);
    assert_has(&three.refusal(params()), &["must have two levels", "has 3"]);
    let without = both(params(), json!({"filter": {"genotype": ["other", "third"]}}));
    assert_has(&three.refusal(without), &["interaction_reference 'plain'", "'third'"]);
    let lone = file(|cell| usize::from(cell.donor < if cell.is_case { 1 } else { 3 }));
    assert_has(&lone.refusal(params()), &["the case group has 1 at 'other'"]);
}
