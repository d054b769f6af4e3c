//! How far the top genes depend on any one donor.

use genesift_core::Findings;
use genesift_core::genes::Gene;
use serde::{Deserialize, Serialize};

use super::TOP;
use crate::design::{Design, blocks_per_group, fewest_blocks};
use crate::error::group_name;

/// A top gene whose rank falls past this without a donor is driven by that donor.
const FALLEN: usize = 10 * TOP;
/// Up to this many donors are all left out in turn. Of more, fewer are: each costs more, and one
/// matters less.
const ALL_UP_TO: usize = 24;
const LEFT_OUT_OF_MORE: usize = 7;

/// A unit of each donor to leave out. `outlying` has all units, the most outlying first.
pub(crate) fn donors_to_leave_out(
    design: &Design,
    mut outlying: Vec<usize>,
    findings: &mut Findings,
) -> Vec<usize> {
    let sizes = blocks_per_group(&design.units);
    // Pseudo-donors are parts of one person, so leaving one out would show nothing.
    if design.exploratory {
        return Vec::new();
    }
    if let (..3, group) = fewest_blocks(&design.units, design.question.replicate_groups()) {
        let place = if design.question.replicate_groups() > 2 { " at one level" } else { "" };
        findings.warn(format!(
            "The {} group has only two {}{place}, too few to tell whether a gene rests on one of them, \
             so worst_rank_without_one_donor is empty.",
            group_name(group % 2 == 1),
            design.replicates()
        ));
        return Vec::new();
    }
    // One donor of a much smaller group weighs more than any outlier of the other.
    outlying.sort_by_key(|&unit| {
        let group = usize::from(design.units[unit].is_case);
        2 * sizes[group] > sizes[1 - group]
    });
    // So does the donor whose phenotype is furthest from the others'.
    if let Some(at) = design.question.most_leverage(&design.units, &outlying) {
        outlying[..=at].rotate_right(1);
    }
    let mut is_taken = vec![false; design.donors()];
    outlying.retain(|&unit| !std::mem::replace(&mut is_taken[design.units[unit].block], true));
    let all = outlying.len();
    if all > ALL_UP_TO {
        outlying.truncate(LEFT_OUT_OF_MORE);
        findings.note(format!(
            "Of {all} donors, the {} likeliest to matter were left out in turn.",
            outlying.len()
        ));
    }
    outlying
}

/// The top genes with each donor left out in turn. The components and graphs stay as they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stability {
    /// How many donors were left out: all, or the most outlying where there are many.
    pub donors_left_out: usize,
    /// The fewest of the top 100 that stayed in it.
    pub least_kept: usize,
    /// Each donor, the most influential first.
    pub donors: Vec<DrivingDonor>,
}

/// What leaving one donor out does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DrivingDonor {
    /// The donor's label.
    pub donor: String,
    /// How many of the top 100 stay in it.
    pub kept: usize,
    /// The top genes that fall past rank 1,000, further than without any other donor.
    pub drives: Vec<String>,
}

/// Every gene's rank without each of some donors.
pub(super) struct LeftOut<'a> {
    pub donors: &'a [String],
    pub ranks: Vec<Vec<usize>>,
}

impl LeftOut<'_> {
    /// The donor whose absence costs `gene` most, and its rank then.
    fn worst(&self, gene: usize) -> Option<(usize, usize)> {
        self.ranks.iter().map(|ranks| ranks[gene]).enumerate().max_by_key(|&(_, rank)| rank)
    }

    pub fn worst_rank(&self, gene: usize) -> Option<usize> {
        self.worst(gene).map(|(_, rank)| rank)
    }

    fn driver(&self, gene: usize) -> Option<usize> {
        self.worst(gene).filter(|&(_, rank)| rank > FALLEN).map(|(donor, _)| donor)
    }

    /// For a gene whose `rank` is among the top.
    pub fn driving_donor(&self, gene: usize, rank: usize) -> Option<String> {
        self.driver(gene).filter(|_| rank <= TOP).map(|donor| self.donors[donor].clone())
    }

    pub fn summary(&self, top: &[usize], genes: &[Gene]) -> Option<Stability> {
        let effect = |(at, (donor, ranks)): (usize, (&String, &Vec<usize>))| {
            let driven = top.iter().filter(|&&gene| self.driver(gene) == Some(at));
            let drives = driven.map(|&gene| genes[gene].symbol().into()).collect();
            let kept = top.iter().filter(|&&gene| ranks[gene] <= TOP).count();
            DrivingDonor { donor: donor.clone(), kept, drives }
        };
        let mut donors: Vec<DrivingDonor> =
            self.donors.iter().zip(&self.ranks).enumerate().map(effect).collect();
        donors.sort_by_key(|donor| donor.kept);
        Some(Stability { donors_left_out: donors.len(), least_kept: donors.first()?.kept, donors })
    }
}
