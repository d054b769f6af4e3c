//! Which gene sets and regulators go up or down, in which cell type.

mod catalogue;
mod network;
mod test;

use std::cmp::Reverse;

pub(crate) use catalogue::Catalogue;
use genesift_core::Findings;
use genesift_core::genes::Gene;
use genesift_core::results::{Number, ResultTable};
use genesift_core::statistics::{FDR_LEVEL, false_discovery_rates};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
pub(crate) use test::SetTest;

use crate::Cohort;
use crate::effects::Effects;

/// How many sets the run record names.
const LEADING_SETS: usize = 10;

/// Every set's test in every cell type.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pathways {
    /// The built-in sets, then the user's.
    pub sets: Vec<Pathway>,
    /// The names of [`Effects::cell_types`].
    pub cell_types: Vec<String>,
    /// The significant ones first; among them and among the rest, those of sets that stand for
    /// themselves first, by the size of their score.
    pub rows: Vec<SetEffect>,
}

/// A gene set, or a regulator with its targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pathway {
    /// A built-in name ends with an id in brackets.
    pub name: String,
    /// `builtin`, or the file as the params name it.
    pub collection: String,
    /// Its expressed genes, as positions in [`Effects::genes`], with their weights.
    pub members: Vec<(u16, f32)>,
    /// The position of a stronger set that has mostly the same genes, and stands for this one.
    pub same_as: Option<usize>,
}

/// One set in one cell type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SetEffect {
    /// The position in [`Pathways::sets`].
    pub set: usize,
    /// The position in [`Pathways::cell_types`].
    pub cell_type: usize,
    /// How many of its genes are expressed there.
    pub genes: usize,
    /// Its genes' mean change, in standard deviations of that of random sets. Positive is up in cases.
    pub score: f32,
    /// `None` in an exploratory run.
    pub p_value: Option<f64>,
    /// Over the whole table, with an equal part of the error for each collection.
    pub fdr: Option<f64>,
    /// The genes that give most of the score, the first most; empty where the p-value is over 0.05.
    pub leading_genes: Vec<Gene>,
}

/// A set that changed, as the run record has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeadingSet {
    /// Its name.
    pub name: String,
    /// How many of its genes are expressed.
    pub size: usize,
    /// Its leading genes.
    pub genes: Vec<String>,
    /// Its `cell_type`, `score` and `fdr` or, in an older record, its `fold_enrichment`.
    #[serde(flatten)]
    pub figures: serde_json::Map<String, serde_json::Value>,
}

impl SetEffect {
    /// Whether its FDR is at most [`FDR_LEVEL`].
    pub fn is_significant(&self) -> bool {
        self.fdr.is_some_and(|fdr| fdr <= FDR_LEVEL)
    }
}

impl Pathways {
    pub(super) fn new(
        cohort: &Cohort,
        effects: &Effects,
        catalogue: Catalogue,
        tests: Vec<Vec<SetTest>>,
        findings: &mut Findings,
    ) -> Self {
        let row = |(cell_type, test): (usize, SetTest)| SetEffect {
            set: test.set,
            cell_type,
            genes: test.genes,
            score: test.score,
            p_value: (!cohort.design.exploratory).then_some(test.p_value),
            fdr: None,
            leading_genes: test.leading.iter().map(|&at| cohort.genes[at]).collect(),
        };
        let tests = tests
            .into_iter()
            .enumerate()
            .flat_map(|(at, own)| own.into_iter().map(move |test| (at, test)));
        let mut rows = tests.map(row).collect_vec();
        if rows.is_empty() {
            let why = match cohort.design.bare_model().0.df() {
                0 | 1 => "there are too few samples to tell how sets vary",
                _ => "no set has enough genes that are expressed",
            };
            findings.note(format!("Pathways were not tested: {why}."));
        }

        // A user's few sets would otherwise pay for the thousands that are built in.
        let mut sizes = vec![0.0; catalogue.collections.len()];
        rows.iter().for_each(|row| sizes[catalogue.sets[row.set].collection] += 1.0);
        let even = rows.len() as f64 / sizes.iter().filter(|&&size| size > 0.0).count() as f64;
        let weighted = |row: &SetEffect| {
            Some((row.p_value? * sizes[catalogue.sets[row.set].collection] / even).min(1.0))
        };
        let rates = false_discovery_rates(rows.iter().filter_map(weighted));
        rows.iter_mut().zip(rates).for_each(|(row, fdr)| row.fdr = row.p_value.map(|p| fdr.max(p)));

        rows.sort_by_cached_key(|row| (!row.is_significant(), Reverse(row.score.abs().to_bits())));
        let changed =
            rows.iter().take_while(|row| row.is_significant()).map(|row| row.set).unique();
        let same_as = catalogue.near_identical(changed, cohort.genes.len());
        rows.sort_by_key(|row| (!row.is_significant(), same_as[row.set].is_some()));
        findings.absorb(catalogue.findings);
        let set = |(set, same_as): (catalogue::Set, _)| Pathway {
            name: set.name,
            collection: catalogue.collections[set.collection].clone(),
            members: set.members,
            same_as,
        };
        let sets = catalogue.sets.into_iter().zip(same_as).map(set).collect();
        Self {
            sets,
            cell_types: effects.cell_types.iter().map(|one| one.name.clone()).collect(),
            rows,
        }
    }

    /// The best row of each set that changed and stands for itself, the strongest first.
    pub fn changed(&self) -> impl Iterator<Item = &SetEffect> {
        let own = |row: &&SetEffect| row.is_significant() && self.sets[row.set].same_as.is_none();
        self.rows.iter().take_while(own).unique_by(|row| row.set)
    }

    pub(crate) fn leading(&self) -> Vec<LeadingSet> {
        let leading = |row: &SetEffect| {
            let figures = serde_json::json!({"cell_type": self.cell_types[row.cell_type], "score": (f64::from(row.score) * 100.0).round() / 100.0, "fdr": row.fdr});
            LeadingSet {
                name: self.sets[row.set].name.clone(),
                size: row.genes,
                genes: row.leading_genes.iter().map(|gene| gene.symbol().into()).collect(),
                figures: figures.as_object().cloned().unwrap_or_default(),
            }
        };
        self.changed().take(LEADING_SETS).map(leading).collect()
    }

    /// A row for each set in each cell type.
    pub fn table(&self) -> ResultTable<'_, &SetEffect> {
        ResultTable::new(&self.rows)
            .column("set", "Its name.", |row| &self.sets[row.set].name)
            .column("cell_type", "Its label, or the whole tissue.", |row| {
                &self.cell_types[row.cell_type]
            })
            .column("genes", "How many of its genes are expressed there.", |row| row.genes)
            .column("score", "Its change beside that of random sets; positive is up.", |row| {
                Number::Fixed(row.score)
            })
            .column("p_value", "Over donors and over genes, whichever is larger.", |row| {
                row.p_value.map(Number::probability)
            })
            .column("fdr", "Over the whole table.", |row| row.fdr.map(Number::probability))
            .column("leading_genes", "Those that give most of the score.", |row| {
                row.leading_genes.iter().map(|gene| gene.symbol()).join("; ")
            })
            .column("same_as", "A stronger set with mostly the same genes.", |row| {
                Some(&self.sets[self.sets[row.set].same_as?].name)
            })
            .column("collection", "builtin, or the user's file.", |row| {
                &self.sets[row.set].collection
            })
    }
}
