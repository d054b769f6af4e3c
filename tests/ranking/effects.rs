//! Fold changes are true to size, and every design's changes are found.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use genesift::Ranking;
use genesift::simulation::{Column, Table};
use serde_json::{Value, json};

use crate::cells::{labels, set_column};
use crate::known::{Change, Study, pairs, unpaired};
use crate::{Rankings, SEEDS, found, median, selected, simulate, with};

fn bulk(controls: usize, cases: usize) -> Study {
    let donors = unpaired(controls, cases);
    Study {
        genes: 5000,
        range: 1.8,
        donors,
        between_donors: 0.25,
        cell_types: 1,
        rows: 1,
        depth: 2e7,
    }
}

/// Donors differ far more than the two samples of one do.
fn paired_cells(count: usize, cell_types: usize) -> Study {
    let (donors, rows) = (pairs(count), 160 / cell_types);
    Study { genes: 2000, range: 1.2, donors, between_donors: 0.8, cell_types, rows, depth: 1500.0 }
}

const THREEFOLD: Change = Change { genes: 40, level: 250.0..1e4, fold: 3.0 };

fn assert_size(ranking: &Ranking, genes: &[String], fold: f64) {
    let rows =
        ranking.genes.iter().zip(&ranking.evidence).filter(|row| genes.contains(&row.0.gene));
    let size = median(rows.map(|row| f64::from(row.1.log2_fold_change.unwrap())));
    assert!((size / fold.log2() - 1.0).abs() < 0.15, "{size} for a fold of {fold}");
}

#[test]
fn changes_in_scarce_genes_are_found_and_sized() {
    let changes = [8.0, 0.125].map(|fold| Change { genes: 25, level: 1.0..10.0, fold });
    for seed in SEEDS {
        let (table, params, changed) = bulk(6, 6).draw(seed, &changes);
        let rankings = Rankings::of_table(&table, &params);
        for (genes, change) in changed.iter().zip(&changes) {
            assert!(found(rankings.selected(), genes, 100) >= 0.9, "seed {seed}");
            assert_size(rankings.selected(), genes, change.fold);
        }
    }
}

#[test]
fn a_change_in_both_of_two_pairs_is_no_outlier() {
    for seed in SEEDS {
        let (table, params, changed) = paired_cells(2, 1).draw(seed, &[THREEFOLD]);
        let rankings = Rankings::of_table(&table, &params);
        assert!(found(rankings.selected(), &changed[0], 100) >= 0.9, "seed {seed}");
        assert_size(rankings.selected(), &changed[0], THREEFOLD.fold);
    }
}

#[test]
fn six_clear_pairs_exceed_chance() {
    let is_detected = |seed: &u64| {
        let (table, params, _) = paired_cells(6, 4).draw(*seed, &[THREEFOLD]);
        Rankings::of_table(&table, &params).selected().record.signal.is_detected()
    };
    assert!((0..10).filter(is_detected).count() >= 9);
}

#[test]
fn a_lone_control_gives_fold_changes_and_no_test() {
    for seed in SEEDS {
        let change = Change { genes: 40, level: 20.0..2000.0, fold: 4.0 };
        let (table, params, changed) = bulk(1, 5).draw(seed, &[change]);
        let rankings = Rankings::of_table(&table, &params);
        let ranking = rankings.selected();
        assert_size(ranking, &changed[0], 4.0);
        assert!(ranking.record.exploratory && ranking.record.significant_genes.is_none());
        let mut effects = ranking.effects.cell_types.iter().flat_map(|one| &one.genes);
        assert!(effects.all(|effect| effect.test.is_none()));
        assert!(ranking.evidence.iter().all(|gene| gene.fdr.is_none()));
    }
}

#[test]
fn intervals_cover_the_truth_and_the_fdr_holds() {
    for seed in SEEDS {
        let changes = [2.0, 0.5].map(|fold| Change { genes: 200, level: 5.0..1000.0, fold });
        let (table, params, changed) = bulk(8, 8).draw(seed, &changes);
        let rankings = Rankings::of_table(&table, &params);
        let effects = &rankings.selected().effects;
        let (mut covered, mut true_finds, mut false_finds) = (0, 0, 0);
        for effect in &effects.cell_types[0].genes {
            let gene = effects.genes[effect.position].symbol().to_owned();
            let truth =
                f32::from(changed[0].contains(&gene)) - f32::from(changed[1].contains(&gene));
            let miss = (effect.log2_fold_change.unwrap() - truth).abs();
            covered += usize::from(miss <= 2.0 * effect.test.unwrap().standard_error);
            let finds = if truth == 0.0 { &mut false_finds } else { &mut true_finds };
            *finds += usize::from(effect.is_significant());
        }
        let coverage = covered as f64 / effects.cell_types[0].genes.len() as f64;
        assert!((0.92..0.98).contains(&coverage), "{coverage}, seed {seed}");
        assert!(true_finds >= 360 && false_finds * 10 <= true_finds, "{true_finds}, {false_finds}");
    }
}

/// Whether a further gene, with these counts by row, is called changed.
fn is_called(table: &Table, params: &Value, count: impl Fn(usize) -> f32) -> bool {
    // A study's own genes are autosomal.
    const GENE: &str = "GATA1";
    let mut wider = Table::new(table.obs.clone(), [&table.genes[..], &[GENE.into()]].concat());
    for row in 0..table.cells() {
        wider.push_row(table.row(row).chain([(table.genes.len() as u32, count(row))]));
    }
    let ranking = selected(&wider, params);
    let at = ranking.genes.iter().position(|row| row.gene == GENE).unwrap();
    ranking.evidence[at].fdr.unwrap() <= 0.05
}

#[test]
fn counts_in_one_cell_of_each_donor_are_no_finding_and_as_many_in_all_cells_are() {
    const CELLS: usize = 40;
    let study = Study { genes: 2000, rows: CELLS, depth: 1500.0, ..bulk(3, 9) };
    for seed in SEEDS {
        let (table, params, _) = study.draw(seed, &[]);
        let in_every = |step: usize| {
            move |row: usize| f32::from(row < 3 * CELLS && row.is_multiple_of(step)) * step as f32
        };
        assert!(is_called(&table, &params, in_every(1)), "seed {seed}");
        assert!(!is_called(&table, &params, in_every(CELLS)), "seed {seed}");
    }
}

#[test]
fn one_outlying_case_is_no_finding_though_it_alone_shares_the_controls_batch() {
    for seed in SEEDS {
        let (mut table, params, _) = bulk(4, 4).draw(seed, &[]);
        let batches = |names: &'static str| Column::text("batch", names.split(' '));
        let params = with(&params, json!({"covariate_keys": "batch"}));
        let high_in =
            |rows: Range<usize>| move |row| if rows.contains(&row) { 30_000.0 } else { 300.0 };
        set_column(&mut table, batches("a a a a a b b b"));
        assert!(!is_called(&table, &params, high_in(4..5)), "seed {seed}");
        set_column(&mut table, batches("a a a a a a a b"));
        assert!(is_called(&table, &params, high_in(4..8)), "seed {seed}");
    }
}

#[test]
fn the_two_tables_and_the_record_agree() {
    let (table, _, params) =
        simulate(1, |options| (options.shifts, options.programme) = (1.5, 1.5));
    let rankings = Rankings::of_table(&table, &params);
    let ranking = rankings.selected();
    let rows = |csv: String| -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let number = |row: &HashMap<String, String>, column: &str| row[column].parse::<f64>().unwrap();
    let (effects, mut by_key) = (rows(ranking.effects_table().to_csv()), HashMap::new());
    for row in &effects {
        let (change, levels) = (
            number(row, "log2_fold_change"),
            number(row, "expression_case") - number(row, "expression_control"),
        );
        assert!(change * levels >= 0.0 && number(row, "fdr") >= number(row, "p_value"), "{row:?}");
        assert!(number(row, "donors_control").min(number(row, "donors_case")) >= 2.0);
        by_key.insert((&row["gene"], &row["cell_type"]), row);
    }
    assert_eq!(ranking.effects.cell_types.len(), 1 + 5);

    let evidence = rows(ranking.evidence_table().to_csv());
    let mut significant = 0;
    for row in evidence.iter().filter(|row| !row["cell_type"].is_empty()) {
        let effect = by_key[&(&row["gene"], &row["cell_type"])];
        assert!(["log2_fold_change", "fdr"].iter().all(|&column| row[column] == effect[column]));
        assert_eq!(number(row, "fdr") <= 0.05, row["changed_in"].contains(&row["cell_type"]));
        significant += usize::from(number(row, "fdr") <= 0.05);
    }
    assert!(significant >= 30 && ranking.record.significant_genes == Some(significant));
}

#[test]
fn a_cell_type_named_like_the_whole_tissue_keeps_rows_of_its_own() {
    let (mut table, _, params) = simulate(1, |options| options.cells = 1500);
    let renamed =
        labels(&table, "cell_type").into_iter().map(|one| one.replace("type_1", "whole tissue"));
    let column = Column::text("cell_type", renamed);
    set_column(&mut table, column);
    let rankings = Rankings::of_table(&table, &params);
    let names = rankings.selected().effects.cell_types.iter().map(|one| &one.name);
    assert_eq!(names.collect::<HashSet<_>>().len(), 1 + 5);
}
