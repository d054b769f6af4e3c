//! The built-in gene sets that describe a list of genes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use genesift_core::gene_sets::{go, reactome};
use genesift_core::genes::Gene;
use itertools::Itertools;
use rayon::prelude::*;

/// Smaller sets describe too little, and larger ones are too general.
const SET_SIZES: RangeInclusive<usize> = 5..=300;
const MOST_SETS: usize = 10;
const LEAST_GENES: usize = 3;
const LEAST_ENRICHMENT: f32 = 2.0;

/// A gene set that holds more of a list than its size would lead one to expect. It tests nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SummarySet {
    /// The set's name.
    pub name: String,
    /// How many of its genes could have been listed.
    pub size: usize,
    /// Its share of the list over its share of those that could have been listed.
    pub fold_enrichment: f32,
    /// The listed genes in it.
    pub genes: Vec<String>,
}

impl SummarySet {
    /// For each list, up to 10 sets, each the one that best explains the genes that earlier ones do
    /// not hold. `background` has the genes that could have been listed, beside the lists' own.
    pub(crate) fn of_lists(lists: &[Vec<Gene>], background: &[Gene]) -> Vec<Vec<Self>> {
        let genes: BTreeSet<Gene> = lists.iter().flatten().chain(background).copied().collect();
        let (mut sets, mut sets_of_gene) = (Vec::new(), vec![Vec::new(); Gene::count()]);
        for set in go().iter().chain(reactome()) {
            let own = set.genes.iter().filter(|gene| genes.contains(gene)).collect_vec();
            if SET_SIZES.contains(&own.len()) {
                own.iter().for_each(|gene| sets_of_gene[gene.index()].push(sets.len()));
                sets.push((&set.name, own.len()));
            }
        }
        let summarise = |list: &Vec<Gene>| {
            let list = list.iter().copied().unique().collect_vec();
            let hits = list
                .iter()
                .flat_map(|&gene| sets_of_gene[gene.index()].iter().map(move |&set| (set, gene)));
            let hits = hits.into_group_map().into_iter().sorted().collect_vec();
            let expected = |set: usize| (sets[set].1 * list.len()) as f32 / genes.len() as f32;
            let (mut explained, mut summary) = (BTreeSet::new(), Vec::new());
            while summary.len() < MOST_SETS {
                // The Poisson log-likelihood ratio of the genes that are still unexplained.
                let ratios = hits.iter().filter_map(|(set, own)| {
                    let found = own.iter().filter(|&gene| !explained.contains(gene)).count();
                    let (count, expected) = (found as f32, expected(*set));
                    (found >= LEAST_GENES && count >= LEAST_ENRICHMENT * expected)
                        .then(|| (count * (count / expected).ln() - count + expected, *set, own))
                });
                let Some((_, set, own)) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
                explained.extend(own.iter().copied());
                summary.push(Self {
                    name: sets[set].0.clone(),
                    size: sets[set].1,
                    fold_enrichment: own.len() as f32 / expected(set),
                    genes: own.iter().map(|gene| gene.symbol().into()).collect(),
                });
            }
            summary
        };
        lists.par_iter().map(summarise).collect()
    }
}
