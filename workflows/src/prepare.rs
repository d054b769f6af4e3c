//! One stratum, prepared once for every workflow: its pseudobulk profiles, its sampled cells and
//! their principal components.

mod clusters;
mod dispersion;
mod expression;
pub(crate) mod guards;
mod pca;
mod profiles;

use std::sync::Arc;

pub(crate) use expression::{Expression, columns};
use genesift_anndata::AnnData;
use genesift_core::Monitor;
use ndarray::Axis;
pub(crate) use pca::{Centre, Pca};
pub(crate) use profiles::Profiles;

use crate::cohort::{Cohort, Member, Stratum};
use crate::design::{Design, GROUPS, Input};
use crate::model::DonorModel;
use crate::{Params, Result};

/// A gene with fewer counts per cell is not expressed in the stratum.
const LEAST_COUNTS_PER_CELL: f64 = 0.002;
/// The donors of a group that the multivariate steps take, whose cost grows with their square.
pub(crate) const PANEL_PER_GROUP: usize = 100;

impl Cohort {
    /// Checks the design, streams the counts, clusters cells that have no types, and settles what is
    /// adjusted for.
    pub fn read(data: &AnnData, params: &Params, monitor: &Monitor) -> Result<Self> {
        params.install(|| {
            Ok(Self::stream(data, std::slice::from_ref(params), monitor)?
                .remove(0)
                .with_cell_types(params))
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
            Ok(cohorts.map(|(cohort, params)| (cohort.with_cell_types(&params), params)).collect())
        })
    }

    fn with_cell_types(mut self, params: &Params) -> Self {
        if self.design.celltype_key.is_none() && self.design.input.has_cells() {
            clusters::split(&mut self, params);
        }
        let types = Arc::get_mut(&mut self.cell_types).expect("a new cohort is not shared");
        types.iter_mut().for_each(|stratum| stratum.keep_complete(&self.design));
        crate::adjust::settle(&mut self, params);
        self
    }
}

/// What a workflow sees of a stratum.
pub(crate) struct Prepared<'a> {
    pub params: &'a Params,
    pub input: Input,
    /// Its cells are of several types, so that their components are those types.
    pub is_mixed: bool,
    /// The cohort's position of each gene that is expressed here.
    pub genes: Vec<usize>,
    /// The model for the *panel*: every donor or, in a large cohort, those with most cells.
    pub model: DonorModel,
    pub profiles: Profiles,
    /// The panel's sampled cells.
    pub expression: Expression<'a>,
    pub pca: Pca,
    /// The counts of each member of the panel.
    pub libraries: Vec<f32>,
    /// Whether each of them is a trial's baseline.
    pub is_baseline: Vec<bool>,
}

impl<'a> Prepared<'a> {
    /// `left_out` has the blocks to leave out in turn.
    pub fn new(
        cohort: &Cohort,
        stratum: &'a Stratum,
        left_out: &[usize],
        params: &'a Params,
    ) -> Self {
        let design = &cohort.design;
        let genes = expressed(stratum);
        let model_of = |members: &[&Member]| DonorModel::new(design, members, left_out);
        let (everyone, panel): (Vec<&Member>, _) =
            (stratum.members.iter().collect(), panel(stratum, design));
        let model = model_of(&panel);
        let is_one_type = design.input.has_cells() && !cohort.is_tissue(stratum);
        let is_mixed = !is_one_type && cohort.cell_types.len() > 1;
        let centre = if is_one_type { Centre::Donor } else { Centre::All };
        let (profiles, (expression, pca)) = rayon::join(
            || {
                // Across cell types, what differs between cells is not burstiness.
                let alike = if is_mixed { &[] } else { &panel[..] };
                let fano =
                    dispersion::fano_factors(alike, cohort.genes.len()).select(Axis(0), &genes);
                Profiles::new(cohort, stratum, &genes, &fano, &model_of(&everyone), &model)
            },
            || {
                let expression = Expression::new(cohort, &panel, &model.weights, &genes);
                let pca = Pca::fit(&expression, centre, params);
                (expression, pca)
            },
        );
        let libraries = panel.iter().map(|member| member.totals.library().max(1) as f32).collect();
        Self {
            params,
            input: design.input,
            is_mixed,
            genes,
            model,
            profiles,
            expression,
            pca,
            libraries,
            is_baseline: panel.iter().map(|one| design.units[one.unit].is_baseline).collect(),
        }
    }
}

fn expressed(stratum: &Stratum) -> Vec<usize> {
    let cells: usize = stratum.members.iter().map(|member| member.cells).sum();
    let least = Stratum::LEAST_COUNTS.max((LEAST_COUNTS_PER_CELL * cells as f64) as u64);
    let counts = stratum.gene_totals();
    let is_own = |gene: &usize| stratum.foreign.binary_search(gene).is_err();
    (0..counts.len()).filter(|&gene| counts[gene] >= least).filter(is_own).collect()
}

/// The members of the donors with most cells, up to [`PANEL_PER_GROUP`] in each group.
fn panel<'a>(stratum: &'a Stratum, design: &Design) -> Vec<&'a Member> {
    let mut members: Vec<&Member> = stratum.members.iter().collect();
    if members.len() <= PANEL_PER_GROUP {
        return members;
    }
    let mut sizes = vec![(0, 0); design.donors()];
    for member in &members {
        let size = &mut sizes[design.units[member.unit].donor];
        *size = (size.0 + member.cells, size.1 + member.totals.library());
    }
    members.sort_by_key(|member| std::cmp::Reverse(sizes[design.units[member.unit].donor]));
    let mut seen = [0; GROUPS];
    members.retain(|member| {
        let seen = &mut seen[design.units[member.unit].group()];
        *seen += 1;
        *seen <= PANEL_PER_GROUP
    });
    members.sort_by_key(|member| member.unit);
    members
}
