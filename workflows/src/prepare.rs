//! One stratum, prepared once for every workflow: its cells, its axes and its donors' profiles.

mod clusters;
mod expression;
pub(crate) mod guards;
mod pca;
mod profiles;

use genesift_anndata::AnnData;
use ndarray::Axis;

use crate::cohort::{Cohort, Stratum};
use crate::design::Unit;
use crate::model::{DonorModel, Fit, Labelling, Responses};
use crate::{Monitor, Params, Result};
pub(crate) use expression::Expression;
pub(crate) use pca::{Centre, Pca};
pub(crate) use profiles::{PER_TEN_THOUSAND, profiles};

/// At this many cells, or counts in a sum, a unit's sampling noise is about the size of the
/// differences between donors, and it has half the weight of a large one.
const HALF_WEIGHT_CELLS: f32 = 20.0;
const HALF_WEIGHT_COUNTS: f32 = 20_000.0;
/// Arms closer in depth than this differ less than donors do, and are left as they are.
const DEPTH_TOLERANCE: f32 = 0.9;

impl Cohort {
    /// Checks the design, streams the counts, and clusters the cells where they have no types.
    pub fn read(data: &AnnData, params: &Params, monitor: &Monitor) -> Result<Self> {
        let params = params.check()?;
        params.install(|| {
            let mut cohort = Self::stream(data, params, monitor)?;
            if cohort.design.celltype_key.is_none() && !cohort.design.summed {
                clusters::split(&mut cohort, &params);
            }
            Ok(cohort)
        })
    }
}

/// What a workflow sees of a stratum. Genes are those of `expression`, members those of `model`.
pub(crate) struct Prepared<'a> {
    pub params: &'a Params,
    pub units: &'a [Unit],
    pub labellings: &'a [Labelling],
    /// Each member has one row, its sum.
    pub summed: bool,
    pub model: DonorModel,
    pub expression: Expression,
    pub axes: Pca,
    /// Each gene's log expression in each member, from all its cells.
    pub profiles: Responses,
    /// The donor model, fitted to `profiles`.
    pub gene_fit: Fit,
}

impl<'a> Prepared<'a> {
    pub fn new(
        cohort: &'a Cohort,
        stratum: &Stratum,
        labellings: &'a [Labelling],
        params: &'a Params,
    ) -> Self {
        let design = &cohort.design;
        let weights: Vec<f32> = (stratum.members.iter())
            .map(|member| match design.summed {
                true => member.totals.library() as f32 / HALF_WEIGHT_COUNTS,
                false => member.cells as f32 / HALF_WEIGHT_CELLS,
            })
            .map(|size| size / (1.0 + size))
            .collect();
        let kept = thinning(stratum, &design.units);
        let expression = Expression::new(stratum, &weights, &kept, params.seed);
        let is_one_type = !design.summed && !std::ptr::eq(stratum, &*cohort.tissue);
        let centre = if is_one_type { Centre::Donor } else { Centre::All };
        let axes = Pca::fit(&expression, centre, params);
        let members = stratum.members.iter().map(|member| member.unit).collect();
        let model =
            DonorModel::new(&design.units, &design.covariates, members, weights, labellings);
        let values = profiles(stratum, &expression.genes);
        let level = values.mean_axis(Axis(1)).map(|mean| mean.to_vec()).unwrap_or_default();
        let profiles = model.responses(values, Some(&level));
        let gene_fit = model.fit(&profiles);
        let (units, summed) = (&design.units[..], design.summed);
        Self { params, units, labellings, summed, model, expression, axes, profiles, gene_fit }
    }
}

/// The share of counts that each member keeps. Depth survives log normalisation, so the deeper
/// arm is thinned to the other.
fn thinning(stratum: &Stratum, units: &[Unit]) -> Vec<f32> {
    let depths = stratum.arm_depths(units);
    let kept = |is_case: bool| depths[usize::from(!is_case)] / depths[usize::from(is_case)];
    (stratum.members.iter())
        .map(|member| kept(units[member.unit].is_case))
        .map(|share| if share > 0.0 && share < DEPTH_TOLERANCE { share } else { 1.0 })
        .collect()
}
