//! One stratum, prepared once for every workflow: its pseudobulk profiles, and what its cells show.

mod cells;
mod clusters;
mod couplings;
mod covariance;
mod dispersion;
mod expression;
mod following;
pub(crate) mod guards;
mod loadings;
mod modules;
mod panel;
mod pca;
mod profiles;
mod residuals;
mod rows;
mod states;

use std::sync::Arc;

pub(crate) use cells::Cells;
pub(crate) use couplings::Couplings;
pub(crate) use expression::columns;
use genesift_anndata::AnnData;
use genesift_core::Monitor;
pub(crate) use panel::{Panel, Summary};
pub(crate) use profiles::Profiles;

use crate::cohort::Cohort;
use crate::design::Input;
use crate::model::DonorModel;
use crate::{Params, Result};

impl Cohort {
    /// Checks the design, streams the counts, clusters cells that have no types, and settles what is
    /// adjusted for.
    pub fn read(data: &AnnData, params: &Params, monitor: &Monitor) -> Result<Self> {
        params.install(|| {
            let cohort = Self::stream(data, std::slice::from_ref(params), monitor)?.remove(0);
            cohort.with_cell_types(data, params, monitor)
        })
    }

    /// A cohort for each case label against the controls, with its params, from one pass over the
    /// counts. Each is what [`Cohort::read`] gives for those params.
    pub fn read_each_case(
        data: &AnnData,
        params: &Params,
        monitor: &Monitor,
    ) -> Result<Vec<(Self, Params)>> {
        params.install(|| {
            crate::design::check_orientation(data, params)?;
            let alone = |label| Params { case_key: Some(vec![label]), ..params.clone() };
            let each: Vec<Params> =
                crate::design::case_groups(data.obs(), params)?.into_iter().map(alone).collect();
            let cohorts = Self::stream(data, &each, monitor)?.into_iter().zip(each);
            cohorts
                .map(|(one, params)| Ok((one.with_cell_types(data, &params, monitor)?, params)))
                .collect()
        })
    }

    fn with_cell_types(
        mut self,
        data: &AnnData,
        params: &Params,
        monitor: &Monitor,
    ) -> Result<Self> {
        if self.design.celltype_key.is_none() && self.design.input.has_cells() {
            clusters::split(&mut self, data, params, monitor)?;
        }
        let types = Arc::get_mut(&mut self.cell_types).expect("a new cohort is not shared");
        types.iter_mut().for_each(|stratum| stratum.keep_complete(&self.design));
        crate::adjust::settle(&mut self, params);
        Ok(self)
    }
}

/// What a workflow sees of a stratum.
pub(crate) struct Prepared<'a> {
    pub params: &'a Params,
    pub input: Input,
    /// The cohort's position of each gene that is expressed here.
    pub genes: &'a [usize],
    /// The model for the *panel*: every donor or, in a large cohort, those with most cells.
    pub model: &'a DonorModel,
    pub profiles: Profiles,
    /// The panel's cells.
    pub cells: Cells<'a>,
}

impl<'a> Prepared<'a> {
    /// `left_out` has the blocks that the panel's model leaves out in turn.
    pub fn new(
        cohort: &Cohort,
        panel: &'a Panel,
        cells: Cells<'a>,
        left_out: &[usize],
        params: &'a Params,
    ) -> Self {
        let Panel { stratum, genes, model, .. } = panel;
        let everyone = DonorModel::new(&cohort.design, &Vec::from_iter(&stratum.members), left_out);
        let profiles = Profiles::new(cohort, stratum, genes, &cells.fano_factors, &everyone, model);
        Self { params, input: cohort.design.input, genes, model, profiles, cells }
    }
}
