//! What must change no byte of any ranking, and what must change it.

use genesift::simulation::{Column, Options, Table, Values};
use genesift::workflows::{Cohort, Monitor, rank};
use genesift::{Params, Workflow};
use serde_json::{Value, json};

use crate::cells::{labels, set_column};
use crate::{Rankings, SEEDS, refusal, simulate, top, warns, with};

/// Large enough for the cell caps and the tiles to matter.
fn cohort(seed: u64) -> (Table, Value) {
    let (table, truth, _) = simulate(seed, |options| {
        *options = Options::default();
        (options.seed, options.batch, options.case_depth) = (seed, 1.0, 1.5);
    });
    (table, with(&truth.params(), json!({"max_cells_per_type": 1500, "annotation": "builtin"})))
}

/// Other spellings, which sort the other way round, in the opposite order of levels.
fn renamed(table: &Table, params: &Value) -> (Table, Value) {
    let rename = |label: &str| -> String {
        label.bytes().map(|byte| char::from(b'z' - byte % 26)).chain(label.chars()).collect()
    };
    let mut table = table.clone();
    for column in &mut table.obs {
        if let Values::Labels { levels, codes } = &mut column.values {
            *levels = levels.iter().rev().map(|level| rename(level)).collect();
            codes.iter_mut().for_each(|code| *code = levels.len() as u32 - 1 - *code);
        }
    }
    let label = |key: &str| rename(params[key].as_str().unwrap());
    (
        table,
        with(params, json!({"control_key": label("control_key"), "case_key": label("case_key")})),
    )
}

/// With the file's cell types, and with clusters and no donors.
fn designs(params: &Value) -> [Value; 2] {
    let bare = json!({"celltype_keys": [], "donor_key": null, "covariate_keys": []});
    [params.clone(), with(params, bare)]
}

#[test]
fn renaming_labels_changes_no_byte() {
    for seed in SEEDS {
        let (table, params) = cohort(seed);
        for params in designs(&params) {
            let (other_table, other_params) = renamed(&table, &params);
            let tables = Rankings::of_table(&table, &params).tables();
            assert!(tables == Rankings::of_table(&other_table, &other_params).tables());
        }
    }
}

#[test]
fn a_label_that_reads_as_missing_is_a_label_where_the_cases_have_no_other() {
    let (table, _, params) = simulate(1, |options| (options.cells, options.shifts) = (1500, 1.0));
    let params = with(&params, json!({"case_key": null}));
    let (arms, donors) = (labels(&table, "disease"), labels(&table, "donor"));
    let first_case = donors[arms.iter().position(|&arm| arm == "disease").unwrap()];
    // The labels of one case, and of the others.
    let relabelled = |one: &str, others: &str| {
        let label = |(&arm, &donor)| match arm {
            "disease" if donor == first_case => one,
            "disease" => others,
            _ => arm,
        };
        let mut table = table.clone();
        set_column(&mut table, Column::text("disease", arms.iter().zip(&donors).map(label)));
        table
    };
    let usual = Rankings::of_table(&table, &params);
    for label in ["NA", "None"] {
        let rankings = Rankings::of_table(&relabelled(label, label), &params);
        assert!(
            rankings.tables() == usual.tables() && warns(rankings.selected(), "only label left")
        );
        let repeated = &rankings.selected().record.params;
        assert!(Rankings::of_table(&relabelled(label, label), repeated).tables() == usual.tables());
    }
    let beside_another = Rankings::of_table(&relabelled("NA", "disease"), &params);
    assert_eq!(
        beside_another.selected().record.case.donors + 1,
        usual.selected().record.case.donors
    );
    for [one, others] in [["NA", "nan"], ["", ""], ["doublet", "doublet"]] {
        let error = refusal(&relabelled(one, others), &params).to_string();
        assert!(error.contains("case"), "{error}");
    }
}

#[test]
fn the_thread_count_changes_no_byte() {
    for seed in SEEDS {
        let (table, params) = cohort(seed);
        for params in designs(&params) {
            let outputs = |threads: usize| -> Vec<String> {
                let rankings =
                    Rankings::of_table(&table, &with(&params, json!({"threads": threads})));
                let signal = serde_json::to_string(&rankings.selected().record.signal).unwrap();
                let shared = [signal, rankings.selected().effects_table().to_csv()];
                rankings
                    .0
                    .iter()
                    .map(|ranking| ranking.evidence_table().to_csv())
                    .chain(shared)
                    .collect()
            };
            assert!(outputs(1) == outputs(2 + 2 * seed as usize));
        }
    }
}

#[test]
fn a_workflow_alone_gives_what_it_gives_among_all() {
    let (table, params) = cohort(1);
    let all = Rankings::of_table(&table, &params);
    let params = Params::from_json(&with(&params, json!({"permutations": 0}))).unwrap();
    let cohort = Cohort::read(&table.to_anndata().unwrap(), &params, &Monitor::default()).unwrap();
    for workflow in Workflow::all() {
        let alone = rank(&cohort, &params, &[workflow], &Monitor::default()).unwrap();
        assert!(alone[0].genes == all.by(workflow).genes, "{workflow}");
    }
}

#[test]
fn permuted_labels_give_every_workflow_another_ranking() {
    let (table, params) = cohort(1);
    let params = Params::from_json(&with(&params, json!({"annotation": "none"}))).unwrap();
    let monitor = Monitor::default();
    let cohort = Cohort::read(&table.to_anndata().unwrap(), &params, &monitor).unwrap();
    let observed = rank(&cohort, &params, &Workflow::all(), &monitor).unwrap();
    let mut surviving = vec![0; observed.len()];
    for permuted in cohort.permuted(4, 0) {
        let rankings = rank(&permuted, &params, &Workflow::all(), &monitor).unwrap();
        for ((count, real), chance) in surviving.iter_mut().zip(&observed).zip(&rankings) {
            *count += top(real, 100).intersection(&top(chance, 100)).count();
        }
    }
    assert!(surviving.iter().all(|count| count / 4 <= 50), "{surviving:?}");
}
