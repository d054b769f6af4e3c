//! From a cohort to one score per gene, workflow and analysis.

mod ambient;
mod combine;
mod composition;
pub(crate) mod ensemble;
mod order;
mod separation;
mod signal;
mod support;
mod verdict;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use combine::Strongest;
use composition::Composition;
use genesift_core::{Monitor, Stage};
use ndarray::{Array1, Array2, Axis};
pub use order::TOP;
pub(crate) use order::{Ties, ranks_of};
use rayon::prelude::*;
pub(crate) use signal::check;
pub use signal::{CellTypeSignal, Signal};
use support::Support;

use crate::biology::{Catalogue, SetTest};
use crate::cohort::{Cohort, Stratum};
use crate::design::Label;
use crate::effects::{CellTypeEffects, Effects};
use crate::methods::{self, Method};
use crate::prepare::{Cells, Panel, Prepared};
use crate::sync::one_per_thread;
use crate::{Params, Result, Workflow};

/// What is kept of a stratum once it is scored. Its genes are those of its effects.
pub(crate) struct ScoredStratum {
    /// For the whole tissue: the share of each change that the shares of cell types explain.
    pub composition: Option<Array1<f32>>,
    pub sets: Vec<SetTest>,
    /// Every donor had a part in the multivariate steps.
    pub has_all_donors: bool,
    pub unadjusted: Vec<String>,
    /// Whether each gene was discounted as ambient RNA.
    pub is_ambient: Vec<bool>,
    pub readings: Vec<Reading>,
}

/// What one workflow read in one stratum.
pub(crate) struct Reading {
    pub workflow: Workflow,
    /// The scores of the stratum's genes, with all donors.
    pub observed: Vec<f32>,
    /// How far apart the groups are under each permutation of the signal check, the observed first.
    /// `None` where that could not be told from contamination.
    pub separation: Option<Vec<f32>>,
    pub held_out_auc: Option<f32>,
}

pub(crate) struct Scored {
    pub strata: Vec<ScoredStratum>,
    /// One entry for each of `strata`.
    pub effects: Arc<Effects>,
    /// Each workflow's genes × analyses, its strata combined.
    pub workflows: Vec<(Workflow, Array2<f32>)>,
    /// From 0 to 1: the share of a group's cells that only the whole tissue speaks for.
    pub uncompared: f32,
    /// For each of the cohort's genes, whether it differs only because the shares of cell types do.
    pub marks_composition: Vec<bool>,
}

struct Scorer<'a> {
    cohort: &'a Cohort,
    params: &'a Params,
    left_out: &'a [usize],
    catalogue: Option<&'a Catalogue>,
    permutations: Vec<Vec<Label>>,
    peaks: ambient::Peaks,
    support: Support<'a>,
    methods: Vec<(Workflow, &'static dyn Method, Strongest)>,
    monitor: &'a Monitor,
}

/// A difference of this many standard errors needs explaining.
const CLEAR: f32 = 3.0;

/// Scores every stratum by each of `workflows` that has a method of its own, with all donors and
/// without each of `left_out`. The sets of a `catalogue` are tested on the way.
pub(crate) fn score(
    cohort: &Cohort,
    params: &Params,
    workflows: &[Workflow],
    left_out: &[usize],
    catalogue: Option<&Catalogue>,
    monitor: &Monitor,
) -> Result<Scored> {
    let strongest = || Strongest::new(cohort.genes.len(), 1 + left_out.len());
    let wanted = if cohort.design.exploratory { 0 } else { params.permutations };
    let scorer = Scorer {
        cohort,
        params,
        left_out,
        catalogue,
        permutations: cohort.design.permutations().distinct(wanted, params.seed),
        peaks: ambient::Peaks::new(cohort),
        support: Support::new(cohort, left_out),
        methods: workflows
            .iter()
            .filter_map(|&w| Some((w, methods::of(w)?, strongest())))
            .collect(),
        monitor,
    };

    let strata = cohort.scored_strata();
    let panels: Vec<Panel> = strata.par_iter().map(|stratum| scorer.panel(stratum)).collect();
    // Those that need the file are read together, and the others each when its turn comes.
    let large = Vec::from_iter(panels.iter().filter(|panel| !panel.is_whole));
    let mut streamed = Cells::stream(cohort, &large, params, monitor)?.into_iter();
    let cells = panels.iter().map(|one| (one, if one.is_whole { None } else { streamed.next() }));
    let done = AtomicUsize::new(0);
    monitor.report(Stage::Scoring, 0, strata.len())?;
    let outcomes = one_per_thread(cells, monitor, |(panel, cells)| {
        let cells = cells.map_or_else(|| Cells::read(cohort, panel, params, monitor), Ok)?;
        let outcome = scorer.stratum(panel, cells)?;
        monitor.report(Stage::Scoring, done.fetch_add(1, Ordering::Relaxed) + 1, strata.len())?;
        Ok(outcome)
    })?;
    let (strata, effects): (Vec<ScoredStratum>, Vec<_>) = outcomes.into_iter().unzip();
    let workflows = (scorer.methods.into_par_iter())
        .map(|(workflow, _, strongest)| (workflow, strongest.combine()))
        .collect();
    let effects = Arc::new(Effects::new(cohort, effects));
    Ok(Scored {
        marks_composition: markers(&effects, &strata[0]),
        uncompared: composition::uncompared_share(cohort),
        strata,
        effects,
        workflows,
    })
}

/// The genes that clearly differ in the whole tissue, mostly by composition, and are changed nowhere.
fn markers(effects: &Effects, first: &ScoredStratum) -> Vec<bool> {
    let mut markers = vec![false; effects.genes.len()];
    for (effect, &explained) in
        effects.cell_types[0].genes.iter().zip(first.composition.iter().flatten())
    {
        let change = effect.log2_fold_change.unwrap_or(0.0).abs();
        markers[effect.position] = explained >= 0.5
            && effect.test.is_some_and(|test| change >= CLEAR * test.standard_error);
    }
    let all = effects.cell_types.iter().flat_map(|cell_type| &cell_type.genes);
    all.filter(|effect| effect.is_significant()).for_each(|one| markers[one.position] = false);
    markers
}

impl Scorer<'_> {
    fn panel<'a>(&self, stratum: &'a Stratum) -> Panel<'a> {
        let methods = self.methods.iter().filter(|one| self.reads(one.1, stratum));
        Panel::new(
            self.cohort,
            stratum,
            self.left_out,
            methods.filter_map(|one| one.1.summary()).collect(),
        )
    }

    fn stratum<'a>(
        &self,
        panel: &'a Panel,
        cells: Cells<'a>,
    ) -> Result<(ScoredStratum, CellTypeEffects)> {
        self.monitor.check()?;
        let (stratum, is_tissue) = (panel.stratum, self.cohort.is_tissue(panel.stratum));
        let prepared = Prepared::new(self.cohort, panel, cells, self.left_out, self.params);
        let composition =
            is_tissue.then(|| Composition::new(self.cohort, &self.support, &prepared));
        let explained = composition.as_ref().map(|one| &one.tested);
        let effects = CellTypeEffects::new(self.cohort, stratum, &prepared, explained);
        let ambient = self.peaks.credit(self.cohort, stratum, prepared.genes);
        let mut kept = explained.map_or_else(|| ambient.clone(), |share| 1.0 - share);
        prepared.profiles.adjusted.iter().for_each(|share| kept *= &share.column(0));
        let sets =
            self.catalogue.map_or_else(Vec::new, |all| all.test(self.cohort, &prepared, &kept));
        let mut credit = &ambient.view().insert_axis(Axis(1)) * &self.support.of(stratum);
        composition.iter().for_each(|composition| credit *= &composition.credit());
        prepared.profiles.adjusted.iter().for_each(|kept| credit *= kept);
        let readings = (self.methods.par_iter())
            .filter(|(_, method, _)| self.reads(*method, stratum))
            .map(|(workflow, method, strongest)| {
                self.monitor.check()?;
                let scores = method.score(&prepared);
                let (design, on_cells) =
                    (&self.cohort.design, method.needs_cells() && prepared.input.has_cells());
                // Contamination is removed from pseudobulks. Among cells it would pass for a state,
                // and clusters are made of cells.
                let is_of_cells = on_cells || (!is_tissue && design.celltype_key.is_none());
                let separation =
                    (!is_of_cells || !self.cohort.is_unequally_contaminated()).then(|| {
                        separation::of(design, &prepared, scores.gram, on_cells, &self.permutations)
                    });
                let genes = scores.genes * &credit;
                strongest.admit(prepared.genes.iter().copied(), &genes);
                let (observed, held_out_auc) = (genes.column(0).to_vec(), scores.held_out_auc);
                Ok(Reading { workflow: *workflow, observed, separation, held_out_auc })
            })
            .collect::<Result<Vec<_>>>()?;
        let scored = ScoredStratum {
            composition: composition.map(|one| one.tested),
            sets,
            has_all_donors: prepared.model.units.len() == stratum.members.len(),
            unadjusted: prepared.profiles.unadjusted,
            is_ambient: ambient.iter().map(|&credit| credit < 1.0).collect(),
            readings,
        };
        Ok((scored, effects))
    }

    /// Whether `method` reads `stratum`. A tissue of one type would count that type twice.
    fn reads(&self, method: &dyn Method, stratum: &Stratum) -> bool {
        let types = &self.cohort.cell_types;
        let is_alone = !types.iter().any(|stratum| self.cohort.can_compare(stratum));
        !self.cohort.is_tissue(stratum) || is_alone || (types.len() > 1 && method.reads_mixtures())
    }
}
