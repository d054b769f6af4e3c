//! The three real studies.

use std::collections::{HashMap, HashSet};

use genesift::Workflow;
use genesift::anndata::AnnData;
use genesift::workflows::genes::lookup;
use serde_json::json;

use crate::cells::{first_donors, indication, keep, labels, load, summed};
use crate::studies::named;
use crate::{Rankings, SINGLES, selected, top, with};

/// Each study's name, and its case and control donors.
const STUDIES: [(&str, usize, usize); 3] = [("covid19", 3, 2), ("aml", 15, 3), ("ifnb", 8, 8)];

#[test]
#[ignore = "needs ../shared/data"]
fn the_required_keys_alone_find_the_donors() {
    for (name, cases, controls) in STUDIES {
        let (path, params) = indication(name);
        let two =
            json!({"disease_key": params["disease_key"], "control_key": params["control_key"]});
        let bare = Rankings::new(&AnnData::open(&path).unwrap(), &two);
        for rankings in [&named(name).annotated, &bare] {
            let record = &rankings.selected().record;
            assert_eq!((record.case.donors, record.control.donors), (cases, controls), "{name}");
            assert!(record.signal.p_value.is_some());
            assert!(rankings.0.iter().all(|ranking| ranking.genes[499].score > 0.0), "{name}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn no_two_workflows_share_more_than_seventy_of_their_top_hundred() {
    for (name, ..) in STUDIES {
        let rankings = &named(name).plain;
        for (at, first) in SINGLES.into_iter().enumerate() {
            for second in SINGLES.into_iter().skip(at + 1) {
                let [a, b] = [first, second].map(|workflow| top(rankings.by(workflow), 100));
                let shared = a.intersection(&b).count();
                assert!(shared <= 70, "{first} and {second} share {shared} on {name}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn sums_per_sample_rank_much_as_their_cells_do() {
    for (name, ..) in STUDIES {
        let ((table, params), cells) = (load(name), named(name).plain.selected());
        let params = with(&params, json!({"annotation": "none"}));
        let sums = summed(&table);
        for (sums, least) in [(&sums, 33), (&first_donors(&sums, 3), 20)] {
            let rankings = Rankings::of_table(sums, &params);
            assert!(rankings.selected().record.per_sample_sums);
            assert!(rankings.0.iter().all(|ranking| ranking.genes[99].score > 0.0), "{name}");
            let ours = top(rankings.by(Workflow::Ensemble), 100);
            let shared = ours.intersection(&top(cells, 300)).count();
            assert!(shared >= least, "{shared} shared on {name}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_interferon_response_is_found() {
    let (table, params) = load("ifnb");
    let mut totals = HashMap::<&str, [f64; 2]>::new();
    let names: Vec<&str> =
        table.genes.iter().map(|name| lookup(name).map_or(&name[..], |g| g.symbol())).collect();
    let mut all = [0.0; 2];
    for (cell, &label) in labels(&table, "disease").iter().enumerate() {
        let arm = usize::from(params["control_key"] == label);
        for (gene, count) in table.row(cell) {
            totals.entry(names[gene as usize]).or_default()[arm] += f64::from(count);
            all[arm] += f64::from(count);
        }
    }
    let change = |[a, b]: [f64; 2]| ((a / all[0] + 2e-5) / (b / all[1] + 2e-5)).ln().abs();
    let mut changed: Vec<(&str, f64)> = totals.into_iter().map(|(g, n)| (g, change(n))).collect();
    changed.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    let changed: HashSet<&str> = changed[..300].iter().map(|entry| entry.0).collect();

    // The weight's bound is set for the default, and costs the contrast alone more.
    let study = named("ifnb");
    for (rankings, counts) in [(&study.plain, [100, 100]), (&study.annotated, [100, 150])] {
        let both = [rankings.selected(), rankings.by(Workflow::Contrast)];
        for (ranking, count) in both.into_iter().zip(counts) {
            let hits = top(ranking, count).intersection(&changed).count();
            eprintln!("{}: {hits} of the most changed in the top {count}", ranking.workflow);
            assert!(hits >= 50);
            assert_eq!(ranking.record.signal.p_value, Some(1.0 / 128.0));
        }
    }
}

/// Half of the donors are a second study. The halves of `aml` must share its three controls.
#[test]
#[ignore = "needs ../shared/data"]
fn two_halves_of_one_study_agree_more_than_two_studies() {
    let mut halves = Vec::new();
    for name in ["ifnb", "aml"] {
        let (table, params) = load(name);
        let (arms, donors) = (labels(&table, "disease"), labels(&table, "donor"));
        let mut names = donors.clone();
        names.sort_unstable();
        names.dedup();
        halves.extend([0, 1].map(|half| {
            let is_kept = |cell: usize| {
                let is_shared = name == "aml" && params["control_key"] == arms[cell];
                is_shared || names.binary_search(&donors[cell]).unwrap() % 2 == half
            };
            selected(&keep(&table, is_kept), &params)
        }));
    }
    let shared =
        |(a, b): (usize, usize)| top(&halves[a], 100).intersection(&top(&halves[b], 100)).count();
    let (within, between) =
        ([(0, 1), (2, 3)].map(shared), [(0, 2), (0, 3), (1, 2), (1, 3)].map(shared));
    eprintln!(
        "top 100 shared by halves of one study: {within:?}; of different studies: {between:?}"
    );
    assert!(within.iter().min() > between.iter().max());
}
