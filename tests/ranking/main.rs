//! Rankings from end to end: on simulated cohorts, on real cells, and against the contract's rules.

mod abundant;
mod calibration;
mod case_groups;
mod cells;
mod contamination;
mod designs;
mod effects;
mod embedding;
mod every_cell;
mod golden;
mod invariance;
mod known;
mod nuisances;
mod outputs;
mod phenotype;
mod planted;
mod real;
mod real_designs;
mod real_planted;
mod rules;
mod score;
mod selection;
mod stability;
mod studies;
mod trial;

use std::collections::HashSet;

use genesift::anndata::AnnData;
use genesift::simulation::{self, Options, Planted, Table, Truth};
use genesift::workflows::design::DesignError;
use genesift::workflows::{Cohort, Design, Monitor, rank_variants};
use genesift::{Params, Ranking, Workflow};
use serde_json::{Value, json};

/// As the command has. The system's gives every large array fresh pages, which is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SEEDS: std::ops::Range<u64> = 1..4;
const SINGLES: [Workflow; 4] =
    [Workflow::Contrast, Workflow::Diffusion, Workflow::Network, Workflow::Attribution];

/// Every workflow's ranking of one cohort.
struct Rankings(Vec<Ranking>);

impl Rankings {
    fn new(data: &AnnData, params: &Value) -> Self {
        Self(ranked(data, params, &Workflow::all()))
    }

    fn of_table(table: &Table, params: &Value) -> Self {
        Self::new(&table.to_anndata().unwrap(), params)
    }

    fn by(&self, workflow: Workflow) -> &Ranking {
        self.0.iter().find(|ranking| ranking.workflow == workflow).unwrap()
    }

    fn selected(&self) -> &Ranking {
        self.by(Workflow::SELECTED)
    }

    fn tables(&self) -> Vec<String> {
        self.0.iter().map(Ranking::to_csv).collect()
    }
}

/// Reads the cohort once, for variants that differ only in their annotation.
fn ranked_variants(
    data: &AnnData,
    variants: &[&Value],
    workflows: &[Workflow],
) -> Vec<Vec<Ranking>> {
    let params = Vec::from_iter(variants.iter().map(|one| Params::from_json(one).unwrap()));
    let monitor = Monitor::default();
    let cohort = Cohort::read(data, &params[0], &monitor).unwrap();
    let rankings = rank_variants(&cohort, &Vec::from_iter(&params), workflows, &monitor).unwrap();
    rankings.iter().flatten().for_each(assert_well_formed);
    rankings
}

fn ranked(data: &AnnData, params: &Value, workflows: &[Workflow]) -> Vec<Ranking> {
    ranked_variants(data, &[params], workflows).remove(0)
}

/// The default's ranking alone, which is quicker than all.
fn selected(table: &Table, params: &Value) -> Ranking {
    ranked(&table.to_anndata().unwrap(), params, &[Workflow::SELECTED]).remove(0)
}

fn assert_well_formed(ranking: &Ranking) {
    let genes = &ranking.genes;
    assert_eq!(top(ranking, usize::MAX).len(), ranking.record.genes);
    assert!(genes.iter().all(|row| row.score.is_finite() && row.score >= 0.0));
    assert!(genes.is_sorted_by(|a, b| a.score >= b.score));
}

fn top(ranking: &Ranking, count: usize) -> HashSet<&str> {
    ranking.genes.iter().take(count).map(|row| &row.gene[..]).collect()
}

/// The share of `genes` that are among the first `count`.
fn found(ranking: &Ranking, genes: &[String], count: usize) -> f64 {
    let top = top(ranking, count);
    genes.iter().filter(|gene| top.contains(&gene[..])).count() as f64 / genes.len() as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn genes(effect: &Option<Planted>) -> &[String] {
    &effect.as_ref().unwrap().genes
}

fn warns(ranking: &Ranking, cause: &str) -> bool {
    ranking.record.findings.warnings.iter().any(|warning| warning.contains(cause))
}

/// Why `params` do not fit the table.
fn refusal(table: &Table, params: &Value) -> DesignError {
    let (data, params) = (table.to_anndata().unwrap(), Params::from_json(params).unwrap());
    Design::new(data.obs(), &params).unwrap_err()
}

/// `params` with the keys of `changes`.
fn with(params: &Value, changes: Value) -> Value {
    let mut params = params.clone();
    params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    params
}

/// A cohort in which nothing is planted but what `plant` sets, and its params without annotation.
fn simulate(seed: u64, plant: impl Fn(&mut Options)) -> (Table, Truth, Value) {
    let mut options = Options::null();
    options.seed = seed;
    plant(&mut options);
    let cohort = simulation::simulate(&options).unwrap();
    let params = with(&cohort.truth.params(), json!({"annotation": "none"}));
    (cohort.table, cohort.truth, params)
}
