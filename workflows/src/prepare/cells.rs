//! What the workflows read of a stratum's cells.
//!
//! The sample only defines things: components, landmarks and modules. Every cell then adds to its
//! donor's sums, in two passes over the file that all strata share. The first places the cells and
//! corrects the components, and the second relates the genes to the result. A stratum whose sample
//! has every cell reads that instead.

use std::sync::Mutex;

use genesift_core::Monitor;
use ndarray::Array1;

use super::couplings::{CouplingSums, Couplings};
use super::dispersion::Bursts;
use super::expression::Expression;
use super::following::{Following, FollowingSums, following};
use super::loadings::{LoadingSums, Loadings};
use super::modules::{Modules, Refit};
use super::panel::{Panel, Summary};
use super::pca::Pca;
use super::rows::Rows;
use super::states::{Positions, States};
use crate::numerics::sums::Moments;
use crate::sync::{into_inner, lock, one_per_thread};
use crate::{Cohort, Params, Result};

/// What is optional is there if the panel wants it.
pub(crate) struct Cells<'a> {
    pub expression: Expression<'a>,
    /// For each expressed gene.
    pub fano_factors: Array1<f32>,
    pub pca: Option<Pca>,
    pub loadings: Option<Loadings>,
    pub states: Option<States>,
    pub following: Option<Following>,
    pub couplings: Option<Couplings>,
}

impl<'a> Cells<'a> {
    pub fn read(
        cohort: &Cohort,
        panel: &'a Panel,
        params: &Params,
        monitor: &Monitor,
    ) -> Result<Self> {
        if !panel.is_whole {
            return Ok(Self::stream(cohort, &[panel], params, monitor)?.remove(0));
        }
        let (first, sample) = First::new(cohort, panel, params);
        first.add(&sample);
        let second = first.finish(params);
        second.add(&sample);
        Ok(second.finish(&sample))
    }

    /// For panels that are not whole.
    pub fn stream(
        cohort: &Cohort,
        panels: &[&'a Panel],
        params: &Params,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let strata = Vec::from_iter(panels.iter().map(|one| (one.cell_type, &one.members[..])));
        let firsts = one_per_thread(panels, monitor, |one| Ok(First::new(cohort, one, params).0))?;
        if !firsts.is_empty() {
            cohort.source.for_each_stratum(&strata, monitor, |at, cells| {
                firsts[at].add(&firsts[at].expression.rows(cells.iter().copied()))
            })?;
        }
        let seconds = one_per_thread(firsts, monitor, |first| Ok(first.finish(params)))?;
        if seconds.iter().any(|one| one.following.is_some() || one.couplings.is_some()) {
            cohort.source.for_each_stratum(&strata, monitor, |at, cells| {
                seconds[at].add(&seconds[at].cells.expression.rows(cells.iter().copied()))
            })?;
        }
        one_per_thread(seconds, monitor, |second| {
            let sample = second.cells.expression.sample();
            Ok(second.finish(&sample))
        })
    }
}

/// What the sample defined, and the sums of the first pass.
struct First<'a> {
    panel: &'a Panel<'a>,
    expression: Expression<'a>,
    pca: Option<Pca>,
    modules: Option<Modules>,
    bursts: Option<Mutex<Bursts>>,
    moments: Option<Mutex<Moments>>,
    loadings: Option<LoadingSums>,
    positions: Option<Positions>,
    refit: Option<Refit>,
}

impl<'a> First<'a> {
    /// Also gives the sample.
    fn new(cohort: &Cohort, panel: &'a Panel, params: &Params) -> (Self, Rows<'a>) {
        let Panel { members, model, genes, is_baseline, .. } = panel;
        let (expression, sample) = Expression::new(cohort, members.clone(), &model.weights, genes);
        let needs_pca = panel.wants(Summary::Loadings) || panel.wants(Summary::States);
        let needs_modules = panel.wants(Summary::Couplings);
        let (pca, modules) = rayon::join(
            || needs_pca.then(|| Pca::fit(&expression, &sample, panel.centre, params)),
            || needs_modules.then(|| Modules::fit(&expression, &sample, is_baseline, params)),
        );
        let pca_for = |summary| pca.as_ref().filter(|_| panel.wants(summary));
        // Across cell types, what differs between cells is not burstiness.
        let are_alike = expression.has_cells && !panel.is_mixed;
        let needs_moments = (needs_pca || needs_modules) && !panel.is_whole;
        let first = Self {
            bursts: are_alike.then(|| Mutex::new(Bursts::new(members.len(), cohort.genes.len()))),
            moments: needs_moments.then(|| Mutex::new(Moments::new(genes.len()))),
            loadings: pca_for(Summary::Loadings).map(|pca| LoadingSums::new(pca, &expression)),
            positions: pca_for(Summary::States).map(|pca| Positions::new(panel, pca.wanted())),
            refit: modules.as_ref().filter(|_| !panel.is_whole).map(Refit::new),
            panel,
            expression,
            pca,
            modules,
        };
        (first, sample)
    }

    fn add(&self, rows: &Rows) {
        let weights = rows.weighted(&self.expression.weights);
        self.bursts.iter().for_each(|bursts| lock(bursts).add(&rows.cells, &rows.runs));
        self.moments.iter().for_each(|moments| lock(moments).add(&rows.logs, rows.all(), &weights));
        self.refit.iter().zip(&self.modules).for_each(|(refit, own)| refit.add(own, rows));
        if let Some(pca) = &self.pca {
            let scores = pca.scores(rows);
            self.positions
                .iter()
                .for_each(|positions| positions.add(rows, &pca.positions(&scores)));
            self.loadings.iter().for_each(|loadings| loadings.add(pca, rows, &scores));
        }
    }

    fn finish(self, params: &Params) -> Second<'a> {
        let Self { panel, mut expression, pca, mut modules, .. } = self;
        self.moments.into_iter().for_each(|moments| expression.set(&into_inner(moments)));
        self.refit
            .into_iter()
            .zip(&mut modules)
            .for_each(|(refit, own)| refit.finish(own, &expression));
        let fano = |bursts| into_inner::<Bursts>(bursts).fano_factors(&panel.members, &panel.genes);
        let loadings = self.loadings.zip(pca.as_ref());
        let (states, placed) =
            self.positions.map(|own| own.finish(panel, params.neighbours)).unzip();
        let placed = placed.filter(|_| panel.wants(Summary::Following) && !panel.is_whole);
        Second {
            panel,
            following: placed
                .zip(states.as_ref())
                .map(|(own, all)| FollowingSums::new(own, all, &expression)),
            couplings: modules.map(|modules| CouplingSums::new(modules, params)),
            cells: Cells {
                fano_factors: self.bursts.map_or_else(|| Array1::ones(panel.genes.len()), fano),
                loadings: loadings.map(|(sums, pca)| sums.finish(pca, &expression, params)),
                following: None,
                couplings: None,
                states,
                expression,
                pca,
            },
        }
    }
}

/// What the first pass gave, and the sums of the second.
struct Second<'a> {
    panel: &'a Panel<'a>,
    cells: Cells<'a>,
    following: Option<FollowingSums>,
    couplings: Option<CouplingSums>,
}

impl<'a> Second<'a> {
    fn add(&self, rows: &Rows) {
        self.following.iter().for_each(|sums| sums.add(rows, &self.cells.expression));
        self.couplings.iter().for_each(|sums| sums.add(rows));
    }

    fn finish(self, sample: &Rows) -> Cells<'a> {
        let Self { panel, cells, .. } = self;
        let states = cells.states.as_ref().filter(|_| panel.wants(Summary::Following));
        let follow = |own| following(own, &cells.expression, sample, &panel.model, self.following);
        Cells {
            following: states.map(follow),
            couplings: self.couplings.map(|sums| sums.finish(&cells.expression)),
            ..cells
        }
    }
}
