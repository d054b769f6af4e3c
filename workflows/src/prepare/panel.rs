//! The donors and genes of a stratum that the multivariate steps take.

use super::pca::Centre;
use crate::cohort::{Cohort, Member, PANEL_PER_GROUP, Stratum};
use crate::design::{Design, GROUPS};
use crate::model::DonorModel;

/// A gene with fewer counts per cell is not expressed in the stratum.
const LEAST_COUNTS_PER_CELL: f64 = 0.002;

/// What may be wanted of its cells.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Summary {
    Loadings,
    States,
    /// The states, and the genes that follow them.
    Following,
    Couplings,
}

pub(crate) struct Panel<'a> {
    pub stratum: &'a Stratum,
    /// Its position among the cell types; `None` for the whole tissue.
    pub cell_type: Option<usize>,
    /// Every donor or, in a large cohort, those with most cells.
    pub members: Vec<&'a Member>,
    pub model: DonorModel,
    /// Whether each member is a trial's baseline.
    pub is_baseline: Vec<bool>,
    /// The cohort's position of each gene that is expressed here.
    pub genes: Vec<usize>,
    /// Its cells are of several types, so that their components are those types.
    pub is_mixed: bool,
    /// The sample has every cell of its members.
    pub is_whole: bool,
    pub(super) centre: Centre,
    wanted: Vec<Summary>,
}

impl<'a> Panel<'a> {
    /// `left_out` has the blocks to leave out in turn.
    pub fn new(
        cohort: &Cohort,
        stratum: &'a Stratum,
        left_out: &[usize],
        mut wanted: Vec<Summary>,
    ) -> Self {
        let (design, members) = (&cohort.design, members(stratum, &cohort.design));
        let has_cells = design.input.has_cells();
        let is_one_type = has_cells && !cohort.is_tissue(stratum);
        let is_mixed = !is_one_type && cohort.cell_types.len() > 1;
        wanted.retain(|&one| one != Summary::Loadings || (has_cells && !is_mixed));
        Self {
            stratum,
            cell_type: cohort.cell_types.iter().position(|one| std::ptr::eq(one, stratum)),
            model: DonorModel::new(design, &members, left_out),
            is_baseline: members.iter().map(|one| design.units[one.unit].is_baseline).collect(),
            genes: expressed(stratum),
            is_mixed,
            is_whole: !has_cells || members.iter().all(|one| one.sample.len() == one.cells),
            centre: if is_one_type { Centre::Donor } else { Centre::All },
            members,
            wanted,
        }
    }

    pub fn wants(&self, summary: Summary) -> bool {
        self.wanted.contains(&summary)
            || (summary == Summary::States && self.wants(Summary::Following))
    }
}

pub(super) fn expressed(stratum: &Stratum) -> Vec<usize> {
    let cells: usize = stratum.members.iter().map(|member| member.cells).sum();
    let least = Stratum::LEAST_COUNTS.max((LEAST_COUNTS_PER_CELL * cells as f64) as u64);
    let counts = stratum.gene_totals();
    let is_own = |gene: &usize| stratum.foreign.binary_search(gene).is_err();
    (0..counts.len()).filter(|&gene| counts[gene] >= least).filter(is_own).collect()
}

/// The members of the donors with most cells, up to [`PANEL_PER_GROUP`] in each group.
fn members<'a>(stratum: &'a Stratum, design: &Design) -> Vec<&'a Member> {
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
