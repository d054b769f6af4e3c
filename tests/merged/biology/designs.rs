//! Every design gives each analysis, or says why not.

use genesift::Ranking;
use genesift::workflows::{Cohort, Monitor};
use serde_json::{Value, json};

use super::proteins::{panel, stained};
use super::{antibodies, gmt, notes, of_type, protein, set, share};
use crate::file::{Cell, File};
use crate::{Run, assert_has};

const TISSUE: &str = "whole tissue";

/// Where `is_raised`, a set and the first antibody triple, and the second type loses most of its cells.
fn planted(file: File, is_raised: impl Fn(Cell) -> bool + Copy) -> (File, String) {
    let (genes, is_lost) = (&file.expressed()[..20], of_type(&file, "type_2"));
    let panel = panel(&file, |cell, at| if at == 0 && is_raised(cell) { 3.0 } else { 1.0 });
    let file = stained(file.values(genes, is_raised, |x| 3.0 * x), &panel);
    (file.only(|cell| !(is_raised(cell) && is_lost(cell)) || cell.row % 7 == 0), gmt("mine", genes))
}

fn ranked(file: &File, sets: &str, changes: Value) -> Ranking {
    file.run_with(changes).with_sets(&[("sets.gmt", sets)]).unwrap()
}

#[track_caller]
fn assert_rises(ranking: &Ranking, cell_type: &str) {
    let (set, protein) = (set(ranking, "mine", cell_type), protein(ranking, "m0", cell_type));
    assert!(set.is_significant() && set.score > 0.0, "{set:?}");
    assert!(protein.effect.is_significant() && protein.effect.log2_fold_change > Some(0.0));
}

#[track_caller]
fn assert_all_found(ranking: &Ranking) {
    assert_rises(ranking, "type_1");
    let lost = &share(ranking, "type_2").effect;
    assert!(lost.is_significant() && lost.log2_fold_change < Some(0.0), "{lost:?}");
}

#[test]
fn pairs_a_score_and_a_trial_have_every_analysis() {
    let (paired, sets) = planted(File::with(|options| options.paired = true), |cell| cell.is_case);
    assert_all_found(&ranked(&paired, &sets, json!({})));
    let mixed = paired.only(|cell| cell.donor != usize::from(cell.is_case));
    assert_all_found(&ranked(&mixed, &sets, json!({})));

    let graded = File::null().column("score", |cell| cell.donor + 10 * usize::from(cell.is_case));
    let (graded, sets) = planted(graded, |cell| cell.is_case);
    let along = json!({"phenotype_key": "score", "disease_key": null, "control_key": null});
    assert_all_found(&ranked(&graded, &sets, along));

    let trial = File::null().column("visit", |cell| cell.row % 2);
    let (trial, sets) = planted(trial, |cell| cell.is_case && cell.row % 2 == 1);
    assert_all_found(&ranked(&trial, &sets, json!({"baseline": {"visit": 0}})));
    let crossed = json!({"interaction_key": "visit", "interaction_reference": 0});
    assert_all_found(&ranked(&trial, &sets, crossed));
}

#[test]
fn a_design_that_cannot_support_an_analysis_says_so_and_gives_the_rest() {
    let (file, sets) = planted(File::null(), |cell| cell.is_case);
    let (sums, bulk) =
        (file.summed(&["disease", "donor", "cell_type"]), file.summed(&["disease", "donor"]));
    for (file, changes, cell_type, why) in [
        (&sums, json!({}), "type_1", "the rows are sums"),
        (&bulk, json!({}), TISSUE, "the rows are sums"),
        (&file, json!({"filter": {"cell_type": "type_1"}}), "type_1", "fewer than two cell types"),
    ] {
        let ranking = ranked(file, &sets, changes);
        assert_rises(&ranking, cell_type);
        assert!(ranking.biology.abundance.cell_types.is_empty());
        assert_has(&notes(&ranking), &["abundance of cell types was not tested", why]);
    }

    let clustered = ranked(&file, &sets, json!({"celltype_keys": []}));
    assert_rises(&clustered, TISSUE);
    assert!(clustered.biology.abundance.cell_types.len() > 1);
    assert_has(&notes(&clustered), &["Antibodies were tested in the whole tissue"]);

    let exploratory = ranked(&file, &sets, json!({"donor_key": null}));
    let biology = &exploratory.biology;
    assert!(set(&exploratory, "mine", "type_1").score > 0.0 && biology.summary().is_empty());
    assert!(biology.pathways.rows.iter().all(|row| row.p_value.or(row.fdr).is_none()));
    assert!(antibodies(&exploratory).iter().all(|row| row.effect.test.is_none()));
    assert!(share(&exploratory, "type_2").effect.log2_fold_change < Some(-1.0));

    let two = ranked(&bulk.only(|cell| cell.donor == 0), &sets, json!({}));
    assert_has(&notes(&two), &["Pathways were not tested: there are too few samples"]);
}

fn tables(ranking: &Ranking) -> String {
    let biology = &ranking.biology;
    let proteins = biology.proteins.as_ref().unwrap().table().to_csv();
    biology.abundance.table().to_csv() + &biology.pathways.table().to_csv() + &proteins
}

#[test]
fn threads_labels_and_other_case_groups_change_no_byte() {
    let (file, sets) = planted(File::null(), |cell| cell.is_case);
    let usual = ranked(&file, &sets, json!({"threads": 1}));
    let (types, donors) = (file.labels("cell_type"), file.labels("donor"));
    let renamed = (file.clone())
        .column("cell_type", |cell| types[cell.row].replace("type_1", "zzz"))
        .column("donor", |cell| String::from_iter(donors[cell.row].chars().rev()));
    let renamed = ranked(&renamed, &sets, json!({"threads": 3}));
    assert!(tables(&renamed).replace("zzz", "type_1") == tables(&usual));

    let manual = include_str!("../../../docs/biology.md");
    for header in tables(&usual).lines().filter(|line| line.contains(",p_value,")) {
        header.split(',').for_each(|name| assert!(manual.contains(&format!("`{name}`")), "{name}"));
    }

    let labels = ["normal", "normal", "first", "second"];
    let file =
        file.column("disease", |cell| labels[2 * usize::from(cell.is_case) + cell.donor % 2]);
    let each = Cohort::read_each_case(&file.data(), &file.run().params, &Monitor::default());
    let (cohort, params) = each.unwrap().remove(1);
    let alone = file.run_with(json!({"case_key": params.case_key})).ranking();
    assert!(tables(&Run { cohort, params }.ranking()) == tables(&alone));
}
