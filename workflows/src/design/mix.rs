//! Adjusting for a covariate that varies within donors, such as the tissue or the visit.
//!
//! A donor's cells of one level are a *part*. Parts are summed apart and then weighted, so that
//! every donor holds the levels in the same shares: direct standardisation, as epidemiologists
//! call it. A donor who lacks a level still differs, and the donor model adjusts for that.

use genesift_core::text::quoted;
use itertools::Itertools;

use super::column::Labelled;
use super::placed::keep;
use super::{Design, Draft, FirstSeen, Placed};

/// A part with less than this share of the usual one would be weighted into mere noise.
const LEAST_OF_USUAL: f64 = 0.1;
/// Each part costs as much memory as a donor.
const MOST_PARTS_PER_UNIT: usize = 12;
const MOST_LEVELS: usize = u8::MAX as usize;

/// Each unit's share of each level, as the analysis sees it.
#[derive(Clone, Debug)]
pub(crate) struct Mix {
    /// By unit, then by [`Placed::level`]. A unit's shares sum to one.
    pub shares: Vec<Vec<f64>>,
}

impl Mix {
    /// Gives each cell its joint level of `columns`, and leaves out parts that are too small to
    /// weight. `None` where there is nothing to standardise.
    pub(super) fn assign(
        draft: &mut Draft,
        columns: &[&Labelled],
        design: &Design,
    ) -> Option<Self> {
        let (Draft { cells, findings, .. }, units, least) =
            (draft, &design.units, design.least_rows);
        let names = quoted(columns.first().and(Some(columns))?.iter().map(|column| &column.name));
        let mut joint = vec![0; cells.len()];
        for column in columns {
            let mut refined = FirstSeen::new();
            for (level, cell) in joint.iter_mut().zip(&*cells) {
                *level = refined.number((*level, column.level(cell.row)));
            }
        }
        let levels = *joint.iter().max()? as usize + 1;
        let mut sizes = vec![vec![0_usize; levels.min(MOST_LEVELS)]; units.len()];
        for (&level, cell) in joint.iter().zip(&*cells).filter(|_| levels <= MOST_LEVELS) {
            sizes[cell.unit as usize][level as usize] += 1;
        }
        let parts = |sizes: &[Vec<usize>]| sizes.iter().flatten().filter(|&&n| n > 0).count();
        if levels > MOST_LEVELS || parts(&sizes) > MOST_PARTS_PER_UNIT * units.len() {
            findings.warn(format!(
                "{names} has too many levels within each donor to be evened out there, so only \
                 each donor's shares of them were adjusted for; merge levels, or filter to some."
            ));
            return None;
        }

        let own: Vec<Vec<f64>> =
            sizes.iter().map(|n| shares(n.iter().map(|&n| n as f64))).collect();
        let usual = shares((0..levels).map(|level| own.iter().map(|unit| unit[level]).sum()));
        let is_shared = |level: usize| {
            let holders = units.iter().zip(&own).filter(|(_, own)| own[level] > 0.0);
            !holders.map(|(unit, _)| unit.is_case).all_equal()
        };
        let is_shared: Vec<bool> = (0..levels).map(is_shared).collect();
        let mut unmatched = 0;
        for (sizes, own) in sizes.iter_mut().zip(&own) {
            // What one group lacks has no share to be given, unless it is all that the donor has.
            if sizes.iter().zip(&is_shared).any(|(&size, &is_shared)| is_shared && size >= least) {
                let others = sizes.iter_mut().zip(&is_shared).filter(|level| !level.1);
                unmatched += others.map(|level| std::mem::take(level.0)).sum::<usize>();
            }
            let largest = sizes.iter().copied().max().unwrap_or(0);
            for (level, size) in sizes.iter_mut().enumerate().filter(|(_, size)| **size < largest) {
                *size *= usize::from(*size >= least && own[level] >= LEAST_OF_USUAL * usual[level]);
            }
        }
        if parts(&sizes) == units.len() && unmatched == 0 {
            return None;
        }
        if unmatched > 0 {
            let why = format!("only one group has their level of {names}");
            findings.warn(format!(
                "{unmatched} cells were left out because {why}; if that level is the disease \
                 itself, set covariate_keys without the column."
            ));
            findings.left_out(unmatched, "cells", why);
        }
        cells.iter_mut().zip(joint).for_each(|(cell, level)| cell.level = level as u8);
        let lost = keep(cells, |cell| sizes[cell.unit as usize][usize::from(cell.level)] > 0);
        let why = format!("their donor has too few cells of their {names} to weight");
        findings.left_out(lost - unmatched, "cells", why);
        findings.note(format!(
            "{names} varies within donors, so each donor's cells were weighted to the same shares \
             of its levels."
        ));
        let standard = |sizes: &Vec<usize>| {
            shares(sizes.iter().zip(&usual).map(|(&size, &usual)| usual * f64::from(size > 0)))
        };
        Some(Self { shares: sizes.iter().map(standard).collect() })
    }

    /// Each cell's weight within its unit.
    pub(super) fn weights(&self, cells: &[Placed]) -> Vec<f64> {
        let part = |cell: &Placed| (cell.unit as usize, usize::from(cell.level));
        let mut sizes = vec![vec![0.0; self.shares[0].len()]; self.shares.len()];
        cells.iter().map(part).for_each(|(unit, level)| sizes[unit][level] += 1.0);
        cells.iter().map(part).map(|(unit, at)| self.shares[unit][at] / sizes[unit][at]).collect()
    }
}

impl Design {
    /// What each of `cells` counts for once levels are evened out. A unit's sum to Kish's effective size.
    pub(crate) fn cell_weights(&self, cells: &[Placed]) -> Vec<f64> {
        let Some(mix) = &self.mix else { return vec![1.0; cells.len()] };
        let (weights, mut squares) = (mix.weights(cells), vec![0.0; self.units.len()]);
        cells.iter().zip(&weights).for_each(|(cell, own)| squares[cell.unit as usize] += own * own);
        cells.iter().zip(weights).map(|(cell, own)| own / squares[cell.unit as usize]).collect()
    }
}

/// The values as shares of their sum.
pub(crate) fn shares(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let values: Vec<f64> = values.collect();
    let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.into_iter().map(|value| value / total).collect()
}
