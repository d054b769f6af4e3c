//! Real donors with labels dealt at random: few splits may have any finding at FDR 0.05.

use genesift::signalling::{self, Pairs, Signalling};
use genesift_testdata::shared;
use serde_json::json;

use super::{both, interferon, large_cohort, real};
use crate::Run;
use crate::file::{File, Storage};

const SPLITS: usize = 10;

/// Of so many splits, those with any pathway, signal, share, protein and gene.
fn alarms(run: &Run, splits: usize) -> [usize; 5] {
    let (pairs, cohorts, mut counts) = (Pairs::built_in(), run.cohort.permuted(splits, 0), [0; 5]);
    assert_eq!(cohorts.len(), splits);
    for cohort in cohorts {
        let ranking = Run { cohort, params: run.params.clone() }.ranking();
        let biology = &ranking.biology;
        assert!(biology.pathways.rows.iter().filter(|row| row.fdr.is_some()).count() > 1000);
        let signals = signalling::Run::of_ranking(&ranking).ok();
        let signals = signals.map(|run| Signalling::new(&run, &pairs).unwrap().rows);
        let mut proteins = biology.proteins.iter().flat_map(|all| &all.rows);
        let found = [
            biology.pathways.changed().next().is_some(),
            signals.is_some_and(|rows| rows[0].is_significant()),
            biology.abundance.cell_types.iter().any(|one| one.effect.is_significant()),
            proteins.any(|row| row.effect.is_significant()),
            ranking.record.significant_genes > Some(0),
        ];
        counts.iter_mut().zip(found).for_each(|(count, found)| *count += usize::from(found));
    }
    println!("of {splits} splits: {counts:?}");
    counts
}

fn assert_quiet(run: &Run, analyses: usize) {
    assert!(alarms(run, SPLITS)[..analyses].iter().all(|count| 10 * count <= SPLITS));
}

fn untreated() -> Run {
    let whole = genesift::anndata::AnnData::open(shared("indications/ifnb.h5ad")).unwrap();
    let donors = whole.obs().column("donor").unwrap().labels().levels;
    let filter = json!({"disease": "control"});
    let split = json!({"disease_key": "donor", "control_key": donors[..4], "filter": filter});
    interferon(both(split, json!({"max_cells": 100})))
}

fn bulk(name: &str) -> Run {
    real(&shared(&format!("studies/{name}.h5ad")), json!({}))
}

/// Interferon's effect on two cell types, by a level that half of the donors are given.
fn crossed() -> Run {
    let cohort = interferon(json!({})).cohort;
    assert_eq!(cohort.design.paired_donors(), 8);
    let names = ["disease", "donor", "cell_type", "half"];
    let (mut obs, mut x) = (names.map(|name| (name.to_owned(), Vec::new())), Vec::new());
    for stratum in &cohort.cell_types[..2] {
        for member in &stratum.members {
            let unit = &cohort.design.units[member.unit];
            let (group, half) = (unit.is_case.to_string(), (unit.donor % 2).to_string());
            let labels = [group, unit.name.clone(), stratum.name.clone(), half];
            obs.iter_mut().zip(labels).for_each(|(column, label)| column.1.push(label));
            x.push(member.totals.to_vec().into_iter().map(|count| count as f32).collect());
        }
    }
    let genes = cohort.genes.iter().map(|gene| gene.symbol().into()).collect();
    let file =
        File { obs: obs.into(), genes, x, var: vec![], layers: vec![], storage: Storage::Dense };
    file.run_with(json!({"control_key": false, "interaction_key": "half", "components": 2, "variable_genes": 50}))
}

#[test]
#[ignore = "needs ../shared/data"]
fn untreated_donors_are_quiet() {
    assert_quiet(&untreated(), 3);
}

#[test]
#[ignore = "needs the cohort that scripts/test fetches"]
fn a_large_cohort_is_quiet() {
    assert_quiet(&large_cohort(), 5);
}

#[test]
#[ignore = "needs ../shared/data"]
fn bulk_samples_are_quiet() {
    assert_quiet(&bulk("bipolar"), 1);
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_strong_main_effect_is_no_interaction() {
    assert_quiet(&crossed(), 5);
}
