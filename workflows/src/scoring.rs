//! From a cohort to one score per gene, workflow and labelling.

mod ambient;
mod combine;
mod effects;
mod empirical_p;
pub(crate) mod ensemble;
mod order;
mod signal;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::cohort::{Cohort, Stratum};
use crate::design::Permutations;
use crate::methods::{self, Method};
use crate::model::Labellings;
use crate::params::Checked;
use crate::prepare::Prepared;
use crate::{Monitor, Params, Result, Stage, Workflow};
pub(crate) use combine::Combined;
use combine::{Strongest, scale_to_chance};
pub(crate) use effects::Effects;
pub use order::TOP;
pub(crate) use order::Ties;
pub(crate) use signal::check;
pub use signal::{CellTypeSignal, Signal};

/// What is kept of a stratum once it is scored.
pub(crate) struct ScoredStratum {
    pub name: String,
    /// The cohort's position of each gene that is expressed here.
    pub genes: Vec<usize>,
    pub effects: Effects,
    pub unadjusted: Vec<String>,
    /// How many genes were discounted as ambient RNA.
    pub ambient: usize,
    pub readings: Vec<Reading>,
}

/// What one workflow read in one stratum.
pub(crate) struct Reading {
    pub workflow: Workflow,
    /// The scores of the stratum's genes under the observed labels, on the scale of chance.
    pub observed: Vec<f32>,
    /// How far apart the arms are under each permutation of the signal check, the observed first.
    pub separation: Vec<f32>,
    pub held_out_auc: Option<f32>,
}

pub(crate) struct Scored {
    pub strata: Vec<ScoredStratum>,
    /// Each workflow's scores, its strata combined.
    pub workflows: Vec<(Workflow, Combined)>,
}

struct Scorer<'a> {
    cohort: &'a Cohort,
    params: &'a Params,
    labellings: &'a Labellings,
    permutations: Vec<Vec<bool>>,
    peaks: ambient::Peaks,
    methods: Vec<(Workflow, &'static dyn Method, Strongest)>,
    monitor: &'a Monitor,
}

/// Scores every stratum by each of `workflows` that has a method of its own.
pub(crate) fn score(
    cohort: &Cohort,
    params: Checked,
    workflows: &[Workflow],
    labellings: &Labellings,
    monitor: &Monitor,
) -> Result<Scored> {
    let strongest = || Strongest::new(cohort.genes.len(), labellings.all.len());
    let wanted = if cohort.design.exploratory { 0 } else { params.permutations };
    let scorer = Scorer {
        cohort,
        params: &params,
        labellings,
        permutations: Permutations::new(&cohort.design.units).distinct(wanted, params.seed),
        peaks: ambient::Peaks::new(cohort),
        methods: workflows
            .iter()
            .filter_map(|&w| Some((w, methods::of(w)?, strongest())))
            .collect(),
        monitor,
    };

    let mut jobs: Vec<(&Stratum, bool)> = cohort.strata().into_iter().map(|s| (s, false)).collect();
    let has_types = cohort.cell_types.len() > 1 && !std::ptr::eq(jobs[0].0, &*cohort.tissue);
    let is_for_all = cohort.types_miss_much();
    if has_types && (is_for_all || scorer.methods.iter().any(|entry| entry.1.reads_whole_tissue()))
    {
        jobs.push((&cohort.tissue, !is_for_all));
    }
    let done = AtomicUsize::new(0);
    monitor.report(Stage::Scoring, 0, jobs.len())?;
    let strata = (jobs.par_iter().with_max_len(1))
        .map(|&(stratum, is_extra)| {
            let scored = scorer.stratum(stratum, is_extra)?;
            monitor.report(Stage::Scoring, done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len())?;
            Ok(scored)
        })
        .collect::<Result<Vec<_>>>()?;
    let workflows = (scorer.methods.into_par_iter())
        .map(|(workflow, _, strongest)| (workflow, Combined::new(strongest, labellings)))
        .collect();
    Ok(Scored { strata, workflows })
}

impl Scorer<'_> {
    /// `is_extra` marks the whole tissue where only the methods that ask for it read it.
    fn stratum(&self, stratum: &Stratum, is_extra: bool) -> Result<ScoredStratum> {
        self.monitor.check()?;
        let prepared = Prepared::new(self.cohort, stratum, &self.labellings.all, self.params);
        let genes = &prepared.expression.genes;
        let effects = Effects::new(self.cohort, stratum, &prepared);
        let credit = self.peaks.credit(self.cohort, stratum, genes, &effects);
        let directions = prepared.model.directions_of(&self.permutations);
        let nulls = self.labellings.chance_among(&prepared.model.units);
        // Where splits are few, every type is near one, and that with more cells is the better bet.
        let precision = ndarray::aview1(&prepared.model.weights).mean().unwrap_or(1.0).sqrt();
        let readings = (self.methods.par_iter())
            .filter(|(_, method, _)| !is_extra || method.reads_whole_tissue())
            .map(|(workflow, method, strongest)| {
                self.monitor.check()?;
                let scores = method.score(&prepared);
                let credited = scores.genes * credit.view().insert_axis(ndarray::Axis(1));
                let scaled = scale_to_chance(credited, &nulls) * precision;
                let observed = scaled.column(0).to_vec();
                strongest.admit(genes, scaled);
                Ok(Reading {
                    workflow: *workflow,
                    observed,
                    separation: prepared.model.separation(scores.gram, &directions),
                    held_out_auc: scores.held_out_auc,
                })
            })
            .collect::<Result<_>>()?;
        Ok(ScoredStratum {
            name: stratum.name.clone(),
            ambient: credit.iter().filter(|&&credit| credit < 1.0).count(),
            genes: prepared.expression.genes,
            effects,
            unadjusted: prepared.model.unadjusted,
            readings,
        })
    }
}
