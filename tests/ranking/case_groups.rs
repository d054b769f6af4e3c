//! Several case groups against one control.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use genesift::anndata::AnnData;
use genesift::combination::Shared;
use genesift::core::Stage;
use genesift::simulation::{Layout, Storage, Study};
use genesift::workflows::{Cohort, Monitor, rank};
use genesift::{Params, Ranking};
use serde_json::json;

use crate::{genes, simulate, with};

/// The rankings, and how often the matrix was read to its end.
fn each_case(data: &AnnData, params: &Params) -> (Vec<Ranking>, usize) {
    let passes = Arc::new(AtomicUsize::new(0));
    let counter = passes.clone();
    let monitor = Monitor::new(move |stage, done, total| {
        counter.fetch_add(usize::from(stage == Stage::Reading && done == total), Ordering::Relaxed);
    });
    let cohorts = Cohort::read_each_case(data, params, &monitor).unwrap();
    let rankings = cohorts
        .iter()
        .flat_map(|(cohort, own)| rank(cohort, own, &[own.workflow], &monitor).unwrap());
    (rankings.collect(), passes.load(Ordering::Relaxed))
}

#[test]
fn one_read_gives_each_group_the_bytes_of_its_own_run() {
    let (table, _, params) =
        simulate(1, |options| (options.design, options.cells) = (Study::Subtypes, 2000));
    let folder = tempfile::tempdir().unwrap();
    // Clusters are each group's own, and are summed in a pass each.
    for (layout, more, reads) in [
        (Layout::Csr, json!({"case_key": null, "celltype_keys": []}), 3),
        (Layout::Csc, json!({"max_cells": 500}), 1),
    ] {
        let path = folder.path().join(format!("{layout:?}.h5ad"));
        table.write(&path, Storage::gzip(layout)).unwrap();
        let mut params = Params::from_json(&with(&params, more)).unwrap();
        params.output_dir = folder.path().into();
        let (rankings, passes) = each_case(&AnnData::open(&path).unwrap(), &params);
        assert_eq!((rankings.len(), passes), (2, reads));
        for ranking in rankings {
            params.case_key = Some(ranking.record.case.labels.clone());
            let alone = genesift::predict(&path, &params).unwrap();
            let files = |one: &Ranking| {
                [one.evidence_table().to_csv(), one.effects_table().to_csv(), one.record.to_json()]
            };
            assert!(files(&ranking) == files(&alone));
        }
    }
}

#[test]
fn a_common_programme_is_shared_and_one_subtypes_shifts_are_not() {
    let (table, truth, params) = simulate(1, |options| {
        (options.design, options.case_donors, options.cells) = (Study::Subtypes, 12, 9000);
        (options.programme, options.shifts) = (2.0, 1.5);
    });
    let (rankings, _) =
        each_case(&table.to_anndata().unwrap(), &Params::from_json(&params).unwrap());
    let table = Shared::new(&rankings).table().to_csv();
    let share = |genes: &[String], groups: &str| {
        let rows = genes.iter().filter(|gene| table.contains(&format!("\n{gene},{groups},")));
        rows.count() as f64 / genes.len() as f64
    };
    assert!(share(genes(&truth.programme), "2,subtype_a; subtype_b") >= 0.75);
    assert!(share(genes(&truth.shifts), "1,subtype_a") >= 0.75);
}
