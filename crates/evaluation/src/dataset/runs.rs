//! Workflows, run on the true labels and on permuted ones.

use genesift_core::Monitor;
use genesift_workflows::{Cohort, Params, Ranking, Workflow};

use super::Dataset;
use crate::metrics::{self, Order};
use crate::universe::Universe;
use crate::{Baseline, Metrics, Result, scores};

pub(crate) const NO_PERMUTATION: &str =
    "The design allows no other labelling of its donors, so there is no permuted-label baseline.";

/// Workflows to run under one set of params.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub params: &'a Params,
    /// In the order of [`Workflow::all`].
    pub workflows: &'a [Workflow],
}

/// What one workflow gave.
pub(crate) struct Run {
    pub ranking: Ranking,
    pub scores: Vec<f64>,
    /// The scores under each permutation of the labels.
    pub permuted: Vec<Vec<f64>>,
}

impl Dataset<'_> {
    /// Runs the jobs on `cohort`, and on up to `permutations` distinct relabellings of it. Their
    /// params may differ only in how they annotate. Returns a run per workflow of each job.
    pub fn run(&self, cohort: &Cohort, jobs: &[Job], permutations: usize) -> Result<Vec<Run>> {
        let Some(first) = jobs.first() else { return Ok(Vec::new()) };
        let align = |ranking: &Ranking| {
            let genes = ranking.genes.iter().map(|row| (row.gene.clone(), row.score));
            scores::align(&self.genes, &genes.collect())
        };
        let run = |ranking| Run { scores: align(&ranking), ranking, permuted: Vec::new() };
        let mut runs: Vec<_> = rank(cohort, jobs, self.monitor)?.into_iter().map(run).collect();
        for relabelled in cohort.permuted(permutations, first.params.seed) {
            for (run, ranking) in runs.iter_mut().zip(rank(&relabelled, jobs, self.monitor)?) {
                run.permuted.push(align(&ranking));
            }
        }
        Ok(runs)
    }
}

/// The cell types are scored once for all the jobs.
fn rank(cohort: &Cohort, jobs: &[Job], monitor: &Monitor) -> Result<Vec<Ranking>> {
    let mut workflows = Workflow::all();
    workflows.retain(|one| jobs.iter().any(|job| job.workflows.contains(one)));
    let variants: Vec<&Params> = jobs.iter().map(|job| job.params).collect();
    let rankings = genesift_workflows::rank_variants(cohort, &variants, &workflows, monitor)?;
    let wanted = jobs.iter().zip(rankings).flat_map(|(job, rankings)| {
        rankings.into_iter().filter(|ranking| job.workflows.contains(&ranking.workflow))
    });
    Ok(wanted.collect())
}

impl Run {
    /// How many of its top 20 are among the first 300 by the data alone.
    pub fn supported(&self) -> f64 {
        let top = self.ranking.evidence.iter().take(20);
        top.filter(|gene| gene.rank_without_annotation <= 300).count() as f64
    }

    /// The mean share of the top 100 that stays there under permuted labels, if there were any.
    pub fn surviving(&self) -> Option<f64> {
        let observed = Order::new(&self.scores);
        let top: f64 = observed.top(100).iter().sum();
        let share = |scores: &Vec<f64>| metrics::shared(&observed, &Order::new(scores), 100) / top;
        metrics::mean(self.permuted.iter().map(share))
    }

    pub fn permuted_baseline(&self, universe: &Universe) -> Option<Baseline> {
        let surviving = self.surviving()?;
        let nulls: Vec<_> = self.permuted.iter().map(|scores| universe.judge(scores)).collect();
        let (name, count) = (self.ranking.workflow, nulls.len());
        Some(Baseline {
            description: format!("the mean of {name} over {count} permutation(s) of donor labels"),
            metrics: Metrics::mean(&nulls),
            lift_per_permutation: nulls.iter().map(|null| null.plain[0].lift).collect(),
            top_100_surviving: Some(surviving),
        })
    }
}
