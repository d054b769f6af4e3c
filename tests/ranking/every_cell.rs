//! Beyond the cell caps, the sample only defines things, and every cell counts.

use std::collections::HashMap;

use genesift::anndata::AnnData;
use genesift::simulation::{Column, Layout, Storage, Table};
use genesift::workflows::design::DesignError;
use genesift::workflows::{Cohort, Monitor, cell_table};
use genesift::{Params, Ranking, Workflow};
use serde_json::{Value, json};

use crate::cells::{indication, labels};
use crate::{Rankings, SEEDS, found, genes, ranked, refusal, simulate, top, with};

fn capped(params: &Value, cells: usize, seed: u64) -> Value {
    with(params, json!({"max_cells": 1_000_000, "max_cells_per_type": cells, "seed": seed}))
}

/// `params` for the rows that `is_kept`, which a new column of the table marks.
fn only(table: &mut Table, params: &Value, is_kept: &[bool]) -> Value {
    table.obs.push(Column::text("kept", is_kept.iter().map(bool::to_string)));
    with(params, json!({"filter": {"kept": "true"}, "covariate_keys": []}))
}

fn scores(ranking: &Ranking) -> HashMap<&str, f64> {
    ranking.genes.iter().map(|row| (&row.gene[..], row.score)).collect()
}

#[test]
fn what_needs_no_definition_does_not_depend_on_the_sample() {
    let (table, _, params) = simulate(1, |options| (options.cells, options.shifts) = (3000, 1.0));
    let params = with(&params, json!({"covariate_keys": []}));
    let [few, all] = [200, 100_000].map(|cap| Rankings::of_table(&table, &capped(&params, cap, 0)));
    let [few, all] = [&few, &all].map(|one| scores(one.by(Workflow::Attribution)));
    assert!(all.values().any(|&score| score > 3.0));
    assert!(all.iter().all(|(gene, score)| (few[gene] - score).abs() < 1e-3));
}

#[test]
fn a_matrix_stored_by_gene_gives_the_same_bytes_in_several_sweeps() {
    let (table, _, params) = simulate(1, |one| (one.cells, one.rare_state) = (3000, 1.0));
    let folder = tempfile::tempdir().unwrap();
    let [by_cell, by_gene] = [Layout::Csr, Layout::Csc].map(|layout| {
        let path = folder.path().join(format!("{layout:?}.h5ad"));
        table.write(&path, Storage::gzip(layout)).unwrap();
        let params = with(&params, json!({"max_cells": 700}));
        Rankings::new(&AnnData::open(path).unwrap(), &params).tables()
    });
    assert!(by_cell == by_gene);
}

#[test]
fn a_coupling_too_weak_for_the_sample_is_found_in_all_the_cells() {
    let (mut in_sample, mut in_all) = (0.0, 0.0);
    for seed in SEEDS {
        let (mut table, truth, params) =
            simulate(seed, |one| (one.cells, one.rewiring) = (12_000, 0.9));
        let fifth = only(&mut table, &params, &Vec::from_iter((0..12_000).map(|row| row % 5 == 0)));
        let share = |params: &Value| {
            let rankings =
                ranked(&table.to_anndata().unwrap(), &capped(params, 600, 0), &[Workflow::Network]);
            found(&rankings[0], genes(&truth.rewiring), 100) / 3.0
        };
        (in_sample, in_all) = (in_sample + share(&fifth), in_all + share(&params));
    }
    assert!(in_all >= 2.0 / 3.0 && in_all >= in_sample + 0.1, "{in_all} against {in_sample}");
}

/// The sample has all the cells of a small donor and few of a large one, and components fit its noise.
#[test]
fn a_group_with_a_tenth_of_the_cells_raises_no_alarm() {
    let mut alarms = [0; 2];
    for seed in 0..12 {
        let (mut table, _, params) = simulate(seed, |one| {
            (one.cells, one.genes, one.cell_types) = (12_000, 1500, 1);
            (one.case_donors, one.control_donors) = (10, 10);
        });
        let groups = labels(&table, "disease").into_iter().enumerate();
        let is_kept = groups.map(|(row, group)| group != params["control_key"] || row % 10 == 0);
        let is_kept = Vec::from_iter(is_kept);
        let params = only(&mut table, &params, &is_kept);
        let rankings = ranked(
            &table.to_anndata().unwrap(),
            &capped(&params, 800, 0),
            &[Workflow::Diffusion, Workflow::Network],
        );
        for (alarms, ranking) in alarms.iter_mut().zip(rankings) {
            *alarms += usize::from(ranking.record.signal.is_detected());
        }
    }
    assert!(alarms.iter().all(|&count| count <= 2), "{alarms:?} of 12");
}

#[test]
fn a_clear_state_lends_little_to_genes_that_follow_it_by_chance() {
    for seed in SEEDS {
        let (table, truth, params) = simulate(seed, |options| options.rare_state = 1.0);
        let rankings = Rankings::of_table(&table, &params);
        let ranking = rankings.by(Workflow::Diffusion);
        let marker =
            crate::median(genes(&truth.rare_state).iter().map(|one| scores(ranking)[&one[..]]));
        assert!(ranking.genes[99].score < marker / 2.0, "{:?} against {marker}", ranking.genes[99]);
    }
}

#[test]
fn without_cell_types_every_cell_is_in_a_clusters_pseudobulks() {
    let (table, _, params) = simulate(1, |options| options.cells = 4000);
    let params = with(&params, json!({"celltype_keys": [], "max_cells": 1000}));
    let (params, monitor) = (Params::from_json(&params).unwrap(), Monitor::default());
    let cohort = Cohort::read(&table.to_anndata().unwrap(), &params, &monitor).unwrap();
    let clusters = cell_table(&cohort, &params, &monitor).unwrap().clusters.unwrap();
    assert!(cohort.clusters().len() > 1 && clusters.iter().all(Option::is_some));

    let donors = labels(&table, "donor");
    for (at, cluster) in cohort.clusters().iter().enumerate() {
        for member in &cluster.members {
            let donor = &cohort.design.units[member.unit].name;
            let rows = (0..4000).filter(|&row| clusters[row] == Some(at) && donors[row] == donor);
            let counts: f32 = rows.clone().flat_map(|row| table.row(row)).map(|one| one.1).sum();
            assert_eq!((member.cells, member.totals.library()), (rows.count(), counts as u64));
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn another_sample_of_real_cells_keeps_the_list() {
    let (path, params) = indication("ifnb");
    let data = AnnData::open(path).unwrap();
    let [first, second, all] = [(1000, 0), (1000, 1), (100_000, 0)]
        .map(|(cap, seed)| Rankings::new(&data, &capped(&params, cap, seed)));
    let shared = |other: &Rankings| {
        top(first.selected(), 100).intersection(&top(other.selected(), 100)).count()
    };
    assert!(shared(&second) >= 97 && shared(&all) >= 95, "{} {}", shared(&second), shared(&all));
}

#[test]
fn a_column_of_barcodes_is_refused_as_donors_or_cell_types() {
    let cells = 100_001;
    let obs = vec![
        Column::text("disease", (0..cells).map(|row| ["well", "ill"][row % 2])),
        Column::text("donor", (0..cells).map(|row| (row % 8).to_string())),
        Column::text("barcode", (0..cells).map(|row| format!("c{row}"))),
    ];
    let mut table = Table::new(obs, vec!["ACTB".into()]);
    (0..cells).for_each(|_| table.push_row([]));
    let params = json!({"disease_key": "disease", "control_key": "well", "donor_key": "donor"});
    for (key, what, limit) in
        [("donor_key", "donors", 100_000), ("celltype_keys", "cell types", 10_000)]
    {
        let error = refusal(&table, &with(&params, json!({key: "barcode"})));
        let start = format!("This design has {cells} {what}, past the limit of {limit}; ");
        assert!(matches!(error, DesignError::PastLimit { .. }), "{error}");
        assert!(
            error.to_string().starts_with(&start) && error.to_string().contains(key),
            "{error}"
        );
    }
}
