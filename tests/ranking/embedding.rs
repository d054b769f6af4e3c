//! The workflow on protein embeddings, and its table.

use std::collections::HashMap;

use genesift::Workflow::Embedding;
use genesift::core::text::Table;
use genesift::workflows::genes::{Gene, lookup};
use genesift_testdata::shared;
use serde_json::json;

use crate::{Rankings, SEEDS, SINGLES, found, genes, simulate, with};

#[test]
#[ignore = "needs ../shared/data"]
fn known_families_are_neighbours() {
    let hgnc = Table::read(&shared("annotation/hgnc.tsv.gz"), &["symbol"]).unwrap();
    let [symbol, group] = ["symbol", "gene_group_id"].map(|name| hgnc.require(&[name]).unwrap());
    let grouped = hgnc.rows().iter().filter(|row| !row.get(group).is_empty());
    let groups: HashMap<Gene, Vec<&str>> = grouped
        .filter_map(|row| Some((lookup(row.get(symbol))?, row.get(group).split('|').collect())))
        .collect();
    let proteins = Vec::from_iter(Gene::all().filter(|gene| gene.similar_proteins().len() > 0));
    assert!(proteins.len() > 18_000 && proteins.iter().all(|gene| gene.is_protein_coding()));

    let known = Vec::from_iter(proteins.iter().filter(|gene| groups.contains_key(gene)));
    let in_one_group = |other: &dyn Fn(usize) -> Gene| {
        let shares = |&at: &usize| {
            groups
                .get(&other(at))
                .is_some_and(|own| own.iter().any(|id| groups[known[at]].contains(id)))
        };
        (0..known.len()).filter(shares).count() as f64 / known.len() as f64
    };
    let nearest = in_one_group(&|at| known[at].similar_proteins().next().unwrap().0);
    let stranger = in_one_group(&|at| proteins[(at * 7919 + 1) % proteins.len()]);
    println!(
        "of {} proteins, {nearest:.3} share a group with the nearest, {stranger:.3} with any",
        known.len()
    );
    assert!(nearest >= 0.6 && stranger < 0.05);
}

#[test]
fn only_true_embeddings_find_a_weak_change_across_a_family() {
    let mut shares = [0.0; 6];
    for seed in SEEDS {
        let (table, truth, params) = simulate(seed, |options| options.family = 1.0);
        let rankings = Rankings::of_table(&table, &params);
        let shuffled = Rankings::of_table(&table, &with(&params, json!({"shuffle_proteins": 1})));
        let all = [rankings.by(Embedding), shuffled.by(Embedding)]
            .into_iter()
            .chain(SINGLES.map(|one| rankings.by(one)));
        for (share, ranking) in shares.iter_mut().zip(all) {
            *share += found(ranking, genes(&truth.family), 100) / SEEDS.count() as f64;
        }
    }
    println!("found by embedding, shuffled, and the others: {shares:.2?}");
    assert!(shares[0] >= 2.0 / 3.0 && shares[1..].iter().all(|&share| share < 0.5), "{shares:?}");
}

#[test]
fn a_gene_needs_a_change_of_its_own_and_no_protein() {
    let (mut table, truth, params) =
        simulate(0, |options| (options.family, options.shifts) = (2.0, 1.0));
    let mut rename = |old: &[String], is_new: &dyn Fn(&Gene) -> bool| {
        let unused = Gene::all().filter(is_new).map(|gene| gene.symbol().to_owned());
        let new = Vec::from_iter(unused.filter(|name| !table.genes.contains(name)).take(old.len()));
        for (old, new) in old.iter().zip(&new) {
            table.genes.iter_mut().find(|name| *name == old).unwrap().clone_from(new);
        }
        new
    };
    let non_coding = rename(genes(&truth.shifts), &|gene| {
        !gene.is_protein_coding() && gene.symbol().starts_with("LINC")
    });
    // Well expressed in the family's cell type, and unchanged.
    let idle = rename(&truth.markers[0].genes, &|gene| {
        gene.is_protein_coding() && gene.symbol().starts_with("SLC25A")
    });
    let rankings = Rankings::of_table(&table, &params);
    let shares = [genes(&truth.family), &non_coding, &idle]
        .map(|own| found(rankings.by(Embedding), own, 50));
    assert!(
        idle.len() >= 20 && shares[0] >= 0.8 && shares[1] >= 2.0 / 3.0 && shares[2] <= 1.0 / 3.0,
        "{shares:?}"
    );
}
