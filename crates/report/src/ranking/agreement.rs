//! Every gene's rank by every workflow, and how far their top genes overlap.

use genesift_core::Monitor;
use genesift_workflows::ranking::TOP;
use genesift_workflows::{Cohort, Params, Ranking, Result, Workflow, rank_variants};
use minijinja::{Value, context};

pub(super) struct Ranks {
    pub workflows: Vec<Workflow>,
    /// By position in the cohort, then by workflow. Empty for a gene without evidence, whose place
    /// is random, and the same in every workflow.
    pub of_gene: Vec<Vec<usize>>,
}

impl Ranks {
    pub fn new(
        cohort: &Cohort,
        params: &Params,
        rankings: &[Ranking],
        monitor: &Monitor,
    ) -> Result<Self> {
        if let Some(ensemble) = rankings.iter().find(|one| one.workflow == Workflow::Ensemble) {
            return Ok(Self::within(ensemble));
        }
        // A run of its own, so that the files of the one that was asked for cannot change.
        let mut unchecked = params.clone();
        unchecked.permutations = 0;
        let own = rankings.iter().map(|one| one.workflow);
        let wanted = Vec::from_iter([Workflow::Ensemble].into_iter().chain(own));
        Ok(Self::within(&rank_variants(cohort, &[&unchecked], &wanted, monitor)?[0][0]))
    }

    fn within(ensemble: &Ranking) -> Self {
        let mut of_gene = vec![Vec::new(); ensemble.genes.len()];
        for (row, evidence) in ensemble.genes.iter().zip(&ensemble.evidence) {
            if row.score > 0.0 {
                of_gene[evidence.position].clone_from(&evidence.workflow_ranks);
            }
        }
        Self { workflows: ensemble.computed.clone(), of_gene }
    }

    pub fn overlaps(&self) -> Value {
        let ranked = || self.of_gene.iter().filter(|ranks| !ranks.is_empty());
        let shared = |a: usize, b: usize| ranked().filter(|r| r[a] <= TOP && r[b] <= TOP).count();
        let each = || 0..self.workflows.len();
        let genes = ranked().count();
        context! {
            workflows => self.workflows,
            shared => each().map(|a| each().map(|b| shared(a, b)).collect()).collect::<Vec<Vec<_>>>(),
            by_chance => genes.min(TOP).pow(2) as f64 / genes.max(1) as f64,
        }
    }
}
