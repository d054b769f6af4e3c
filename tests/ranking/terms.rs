//! The three terms of a score: each moves with its own inputs alone.

use std::collections::BTreeMap;

use genesift::anndata::AnnData;
use genesift::simulation::{Column, Table};
use genesift::workflows::genes::lookup;
use genesift::workflows::ranking::Evidence;
use genesift::{Ranking, Workflow};
use serde_json::{Value, json};

use crate::cells::{downsampled, indication, labels, load, set_column};
use crate::{Rankings, SEEDS, simulate, top, warns, with};

fn annotated(seed: u64) -> (Table, Value) {
    let (table, _, params) =
        simulate(seed, |options| (options.programme, options.shifts) = (1.5, 1.5));
    (table, with(&params, json!({"annotation": "builtin"})))
}

fn by_gene(ranking: &Ranking, term: fn(&Evidence) -> f32) -> BTreeMap<&str, f32> {
    ranking.genes.iter().map(|row| &row.gene[..]).zip(ranking.evidence.iter().map(term)).collect()
}

/// Whether the evidence, the context and the prior differ between two rankings.
fn moved(first: &Rankings, second: &Rankings) -> [bool; 3] {
    let terms: [fn(&Evidence) -> f32; 3] =
        [|g| g.score_evidence - g.raised_by, |g| g.score_context, |g| g.score_prior];
    terms.map(|term| {
        let [a, b] = [first, second].map(|rankings| by_gene(rankings.selected(), term));
        a.iter().any(|(gene, value)| (value - b[gene]).abs() > 1e-5)
    })
}

#[test]
fn the_score_is_the_sum_of_its_terms_and_silent_genes_come_last() {
    let (mut table, params) = annotated(1);
    let silent = ["TP53", "EGFR", "AKT1"].map(String::from);
    let silent: Vec<_> = silent.into_iter().filter(|gene| !table.genes.contains(gene)).collect();
    table.genes.extend(silent.clone());
    for ranking in &Rankings::of_table(&table, &params).0 {
        for (row, gene) in ranking.genes.iter().zip(&ranking.evidence) {
            let terms = [gene.score_evidence, gene.score_context, gene.score_prior];
            assert!(terms.iter().all(|&term| term >= 0.0));
            assert!((f64::from(terms.iter().sum::<f32>()) - row.score).abs() < 1e-4);
            assert!(gene.gene_sets.is_empty() || gene.score_context > 0.0);
            assert!(row.score == 0.0 || !silent.contains(&row.gene));
            assert!(row.score > 0.0 || gene.cell_type.is_none());
        }
    }
}

#[test]
fn each_term_moves_only_with_its_own_inputs() {
    let (table, params) = annotated(1);
    let run = |changes: Value| Rankings::of_table(&table, &with(&params, changes));
    let usual = run(json!({}));
    assert_eq!(moved(&usual, &run(json!({"prior_weight": 0.5}))), [false, false, true]);
    assert_eq!(moved(&usual, &run(json!({"reference": "none"}))), [false, true, false]);
    assert_eq!(moved(&usual, &run(json!({"annotation": "go"}))), [false, true, true]);

    let mut relabelled = table.clone();
    let arm = |donor: &str| if donor.ends_with(['1', '3', '5']) { "normal" } else { "disease" };
    set_column(
        &mut relabelled,
        Column::text("disease", labels(&table, "donor").into_iter().map(arm)),
    );
    assert_eq!(moved(&usual, &Rankings::of_table(&relabelled, &params)), [true, true, false]);
}

#[test]
fn the_prior_follows_its_weight_and_no_annotation_leaves_the_data_alone() {
    let (table, params) = annotated(1);
    let run = |changes: Value| Rankings::of_table(&table, &with(&params, changes));
    let [usual, double, zero, none] = [
        json!({}),
        json!({"prior_weight": 2}),
        json!({"prior_weight": 0}),
        json!({"annotation": "none"}),
    ]
    .map(run);
    let priors = [&usual, &double, &zero].map(|one| by_gene(one.selected(), |g| g.score_prior));
    assert!(priors[0].iter().all(|(g, &one)| priors[1][g] == 2.0 * one && priors[2][g] == 0.0));

    let plain = none.selected();
    assert!(plain.evidence.iter().all(|gene| gene.score_context + gene.score_prior == 0.0));
    let rank = |gene: &Evidence| gene.rank_without_annotation as f32;
    assert_eq!(by_gene(plain, rank), by_gene(usual.selected(), rank));
    let ignored = json!({"annotation": "none", "prior_weight": 3, "reference": "none"});
    assert!(run(ignored).tables() == none.tables());
}

#[test]
fn the_record_names_the_release_of_each_table_that_was_used() {
    let (table, params) = annotated(1);
    for (changes, count) in
        [(json!({}), 4), (json!({"reference": "none"}), 3), (json!({"annotation": "go"}), 3)]
    {
        let rankings = Rankings::of_table(&table, &with(&params, changes));
        let tables = &rankings.selected().record.tables;
        assert_eq!(tables.len(), count, "{tables:?}");
        assert!(tables.values().all(|one| one.as_str().unwrap().contains(char::is_numeric)));
    }
}

fn assert_clear_findings_stay_up(ranking: &Ranking) -> usize {
    let is_clear = |entry: &(usize, &Evidence)| entry.1.fdr.is_some_and(|fdr| fdr <= 0.05);
    let mut clear: Vec<_> = ranking.evidence.iter().enumerate().filter(is_clear).collect();
    clear.sort_by_key(|entry| entry.1.rank_without_annotation);
    clear.truncate(50);
    assert!(clear.iter().all(|&(at, _)| at < 150), "{}", ranking.workflow);
    clear.len()
}

#[test]
fn no_prior_buries_a_clear_finding() {
    for seed in SEEDS {
        let (table, params) = annotated(seed);
        let rankings = Rankings::of_table(&table, &with(&params, json!({"prior_weight": seed})));
        assert!(assert_clear_findings_stay_up(rankings.selected()) >= 30);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn clear_findings_stay_up_in_real_studies() {
    for name in ["aml", "ifnb"] {
        let (path, params) = indication(name);
        let rankings = Rankings::new(&AnnData::open(path).unwrap(), &params);
        for workflow in [Workflow::Contrast, Workflow::Attribution, Workflow::Ensemble] {
            assert_eq!(assert_clear_findings_stay_up(rankings.by(workflow)), 50);
        }
    }
}

/// The genes with most context.
fn context_leaders(ranking: &Ranking) -> Vec<&str> {
    let mut genes: Vec<_> = by_gene(ranking, |gene| gene.score_context).into_iter().collect();
    genes.sort_by(|a, b| b.1.total_cmp(&a.1));
    genes.into_iter().take(200).map(|gene| gene.0).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_context_survives_shallow_data_and_a_bias_toward_long_genes() {
    let (table, params) = load("ifnb");
    let usual = Rankings::of_table(&table, &params);
    // Nuclei and full-length reads favour long genes; here, in proportion to the root of length.
    let chance = |name: &String| {
        let kilobases = lookup(name).and_then(|gene| gene.kilobases()).unwrap_or(25);
        (f64::from(kilobases) / 200.0).sqrt().min(1.0)
    };
    let by_length: Vec<f64> = table.genes.iter().map(chance).collect();
    for (chances, is_noted) in [(vec![0.2; table.genes.len()], false), (by_length, true)] {
        let other = Rankings::of_table(&downsampled(&table, |_, gene| chances[gene]), &params);
        let leaders = context_leaders(other.selected());
        let kept =
            context_leaders(usual.selected()).into_iter().filter(|g| leaders.contains(g)).count();
        println!("of the 200 genes with most context, {kept} stay");
        assert!(kept >= 120);
        let notes = &other.selected().record.findings.notes;
        assert_eq!(notes.iter().any(|note| note.contains("gene length")), is_noted, "{notes:?}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_targeted_panel_gets_a_context_with_a_note_or_none_with_a_warning() {
    let (table, params) = load("ifnb");
    let whole = Rankings::of_table(&table, &params);
    let mut genes: Vec<_> = by_gene(whole.selected(), |gene| gene.expression).into_iter().collect();
    genes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let panel = |size: usize| {
        let others = genes.iter().enumerate().filter(|(at, _)| at % 4 != 0 || at / 4 >= size);
        let others: Vec<&str> = others.map(|(_, gene)| gene.0).collect();
        Rankings::of_table(&table, &with(&params, json!({"exclude_genes": others})))
    };
    let (usual, tiny) = (panel(400), panel(30));
    assert!(usual.selected().record.findings.notes.iter().any(|note| note.contains("panel")));
    let shared = context_leaders(whole.selected());
    let context = by_gene(usual.selected(), |gene| gene.score_context);
    let leaders: Vec<f32> = shared.iter().filter_map(|gene| context.get(gene).copied()).collect();
    assert!(leaders.iter().filter(|&&term| term > 0.0).count() * 10 >= leaders.len() * 8);
    assert!(warns(tiny.selected(), "no context term") && top(tiny.selected(), 100).len() == 30);
    assert!(tiny.selected().evidence.iter().all(|gene| gene.score_context == 0.0));
}
