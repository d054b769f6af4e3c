//! Tells a change in expression from a change in the shares of cell types, in the whole tissue.
//!
//! Each donor's tissue is rebuilt from its own shares and the types' mean profiles, and the donor
//! model gives the fold change that the shares alone would cause.
//!
//! A cell type that one group lacks, as controls lack a tumour's own cells, has only the whole tissue to
//! speak for it. What it has more of than the other types is therefore never put down to composition.

use ndarray::{Array1, Array2, Axis, Zip};
use rayon::prelude::*;

use super::support::Support;
use crate::cohort::{Cohort, Stratum};
use crate::design::first_linked;
use crate::numerics::summary::{descending, median};
use crate::prepare::Prepared;

/// What a whole-tissue change is worth if composition explains all of it, and if it explains none.
/// The latter is below one, so that a gene is put down to a cell type where one will do.
const CREDIT: [f32; 2] = [0.5, 0.9];
/// Libraries are normalised by the genes of which a typical one has this many counts.
const TELLING_COUNTS: f32 = 10.0;
/// Clusters are one cell type where the log ratios of this many abundant genes spread by less than this.
const TELLING_GENES: usize = 500;
const BETWEEN_STATES: f32 = 0.4;
/// A group lacks a cell type if it has under one in this many of its cells.
const LACKING: usize = 50;

/// For the tissue's genes: from 0 to 1, the share of each change that composition explains.
pub(super) struct Composition {
    /// By the types that both groups have, however few cells a donor has of them.
    pub tested: Array1<f32>,
    /// Genes × analyses, by the types in which the groups are compared.
    scored: Array2<f32>,
}

impl Composition {
    pub fn new(cohort: &Cohort, support: &Support, tissue: &Prepared) -> Self {
        let mut types: Vec<&Stratum> =
            cohort.cell_types.iter().filter(|stratum| !stratum.members.is_empty()).collect();
        types.truncate(if types.len() < 2 { 0 } else { usize::MAX });
        let of_types = |values: &dyn Fn(&Stratum) -> Array1<f32>| {
            let mut all = Array2::zeros((types.len(), tissue.genes.len()));
            for (stratum, mut row) in types.iter().zip(all.rows_mut()) {
                row.assign(&values(stratum).select(Axis(0), tissue.genes));
            }
            all
        };
        let counts = of_types(&|stratum| cohort.completed_totals(stratum));
        let mut profiles = of_types(&|stratum| balanced_profile(cohort, stratum));
        if cohort.design.celltype_key.is_none() && !types.is_empty() {
            join_states(&mut profiles);
        }
        // `known` is types × analyses: 1 where a type's expression may be put down to its share.
        let shares = |known: Array2<f32>| {
            let (mut shares, mut profiles) = (counts.t().dot(&known), profiles.clone());
            if known.column(0).sum() == 0.0 {
                return shares;
            }
            let usual = &shares.column(0) / shares.column(0).sum();
            for (mut profile, _) in
                profiles.rows_mut().into_iter().zip(known.column(0)).filter(|one| *one.1 == 0.0)
            {
                profile.zip_mut_with(&usual, |own, usual| *own = own.min(*usual));
            }
            let expected = changes(cohort, &types, &profiles, &tissue.profiles.coefficients);
            // Only as far as a gene's counts lie in those types.
            let effects = ndarray::aview1(&tissue.profiles.estimates.effect);
            shares *= &(expected / counts.sum_axis(Axis(0)) / effects).insert_axis(Axis(1));
            // A gene without counts or without a change gives NaN, which is no share.
            shares.mapv_into(|share| if share > 0.0 { share.min(1.0) } else { 0.0 })
        };
        let compared: Vec<Vec<bool>> =
            types.iter().map(|stratum| support.is_compared(stratum)).collect();
        let is_shared = |at: usize| {
            let cells =
                [false, true].map(|group| types[at].cells_in_group(&cohort.design.units, group));
            compared[at][0] || LACKING * cells[0].min(cells[1]) > cells[0].max(cells[1])
        };
        let scored =
            shares(Array2::from_shape_fn((types.len(), support.analyses()), |(at, analysis)| {
                compared[at][analysis].into()
            }));
        let tested = match (0..types.len()).all(|at| is_shared(at) == compared[at][0]) {
            true => scored.column(0).to_owned(),
            false => {
                shares(Array2::from_shape_fn((types.len(), 1), |(at, _)| is_shared(at).into()))
                    .remove_axis(Axis(1))
            }
        };
        Self { tested, scored }
    }

    /// The share of its score that each gene keeps.
    pub fn credit(&self) -> Array2<f32> {
        self.scored.mapv(|share| CREDIT[1] - (CREDIT[1] - CREDIT[0]) * share)
    }
}

/// Each gene's share of the counts, with the groups weighted alike: else a change within a type that
/// one group has more of would pass for composition.
fn balanced_profile(cohort: &Cohort, stratum: &Stratum) -> Array1<f32> {
    let mut groups = cohort.shares_by_group(stratum);
    groups.retain(|shares| shares.sum() > 0.0);
    let zeros = Array1::zeros(cohort.genes.len());
    groups.iter().fold(zeros, |sum, shares| sum + shares) / groups.len().max(1) as f32
}

/// Gives clusters that are states of one cell type their mean profile. A change between states is one
/// of expression.
fn join_states(profiles: &mut Array2<f32>) {
    let mut genes = descending(&profiles.sum_axis(Axis(0)).to_vec());
    genes.truncate(TELLING_GENES);
    let own = profiles.select(Axis(1), &genes);
    let logs = (&own + own.mean().unwrap_or(0.0) / 10.0).ln();
    let is_near = |&[a, b]: &[usize; 2]| (&logs.row(a) - &logs.row(b)).std(0.0) < BETWEEN_STATES;
    let pairs = (0..logs.nrows()).flat_map(|a| (0..a).map(move |b| [a, b]));
    let types = first_linked(logs.nrows(), pairs.filter(is_near));
    let same =
        Array2::from_shape_fn((types.len(), types.len()), |(a, b)| f32::from(types[a] == types[b]));
    *profiles = same.dot(profiles) / same.sum_axis(Axis(1)).insert_axis(Axis(1));
}

/// The natural-log fold changes of tissues that differ only in their shares of the `types`.
fn changes(
    cohort: &Cohort,
    types: &[&Stratum],
    profiles: &Array2<f32>,
    coefficients: &[f32],
) -> Array1<f32> {
    const CHUNK: usize = 32;
    let members = &cohort.tissue.members;
    let mut sizes = Array2::<f32>::zeros((members.len(), types.len()));
    for (stratum, mut sizes) in types.iter().zip(sizes.columns_mut()) {
        let libraries: Vec<f32> =
            stratum.members.iter().map(|m| m.totals.library() as f32).collect();
        // Donors with too few cells to be members still have those cells in their tissue.
        let cells: usize = stratum.members.iter().map(|member| member.cells).sum();
        let per_cell = libraries.iter().sum::<f32>() / cells as f32;
        sizes.assign(
            &stratum.cells_per_unit.iter().map(|&n| n as f32 * per_cell).collect::<Array1<_>>(),
        );
        stratum.members.iter().zip(libraries).for_each(|(member, size)| sizes[member.unit] = size);
    }
    let usual = sizes.sum_axis(Axis(0)) / sizes.sum();
    sizes += &usual;
    sizes /= &sizes.sum_axis(Axis(1)).insert_axis(Axis(1));

    let prior = 1.0 / median(members.iter().map(|member| member.totals.library() as f32)).max(1.0);
    let chunks =
        sizes.axis_chunks_iter(Axis(0), CHUNK).into_par_iter().zip(coefficients.par_chunks(CHUNK));
    let parts: Vec<Array1<f32>> = chunks
        .map(|(shares, own)| ndarray::aview1(own).dot(&(shares.dot(profiles) + prior).ln()))
        .collect();
    let mut changes = parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_default();
    let levels = usual.dot(profiles);
    let telling = changes.iter().zip(&levels).filter(|gene| *gene.1 >= TELLING_COUNTS * prior);
    let common = median(telling.map(|gene| *gene.0));
    Zip::from(&mut changes)
        .and(&levels)
        .for_each(|change, level| *change -= common * level / (level + prior));
    changes
}

/// The larger of the two groups' shares of cells in types that cannot be compared; 1 if none can.
pub(super) fn uncompared_share(cohort: &Cohort) -> f32 {
    let (compared, others): (Vec<&Stratum>, Vec<&Stratum>) =
        cohort.cell_types.iter().partition(|stratum| cohort.can_compare(stratum));
    let share = |group: bool| {
        let cells = |stratum: &Stratum| stratum.cells_in_group(&cohort.design.units, group) as f32;
        others.iter().map(|one| cells(one)).sum::<f32>() / cells(&cohort.tissue).max(1.0)
    };
    if compared.is_empty() { 1.0 } else { share(false).max(share(true)) }
}
