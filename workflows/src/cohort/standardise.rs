//! Gives every donor the same mix of the levels of a covariate, such as the tissue.
//!
//! The pass treats each part of a donor as a donor of its own. The parts are weighted into one
//! afterwards, in each cell type and in the whole tissue.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Cell, Member, Stratum, Totals};
use crate::design::{Design, Mix, Placed, shares};
use crate::numerics::random::{Purpose, uniform};

/// A donor who happens to lack this much of a cell type's usual mix is left out of that type.
const MOST_LACKING: f64 = 0.25;

pub(super) struct Parts<'a> {
    mix: &'a Mix,
    /// Each part's unit and level, by unit.
    parts: Vec<(usize, usize)>,
    seed: u64,
}

impl<'a> Parts<'a> {
    pub fn new(mix: &'a Mix, seed: u64) -> Self {
        let own = |(unit, shares): (usize, &'a Vec<f64>)| {
            (0..shares.len()).filter(|&level| shares[level] > 0.0).map(move |level| (unit, level))
        };
        Self { mix, parts: mix.shares.iter().enumerate().flat_map(own).collect(), seed }
    }

    /// The design and its cells with a unit for each part.
    pub fn split(&self, design: &Design, cells: &[Placed]) -> (Design, Vec<Placed>) {
        let mut split = Design { least_rows: 1, ..design.clone() };
        split.units = self.parts.iter().map(|&(unit, _)| design.units[unit].clone()).collect();
        let in_part = |cell: &Placed| {
            let key = (cell.unit as usize, usize::from(cell.level));
            Placed { unit: self.parts.partition_point(|part| *part < key) as u32, ..*cell }
        };
        (split, cells.iter().map(in_part).collect())
    }

    /// The whole tissue in the design's mix, which its covariates describe.
    pub fn join_tissue(&self, tissue: Stratum) -> Stratum {
        self.join(tissue, |unit, _| Some(self.mix.shares[unit].clone()))
    }

    /// A cell type in the mix of its typical donor, since a type may belong to one tissue.
    pub fn join_type(&self, stratum: Stratum, least: usize) -> Stratum {
        let mut sizes = vec![vec![0.0; self.mix.shares[0].len()]; self.mix.shares.len()];
        for (&(unit, level), &cells) in self.parts.iter().zip(&stratum.cells_per_unit) {
            sizes[unit][level] = cells as f64;
        }
        let own: Vec<Vec<f64>> = sizes.iter().map(|sizes| shares(sizes.iter().copied())).collect();
        let usual = shares((0..own[0].len()).map(|level| own.iter().map(|u| u[level]).sum()));
        self.join(stratum, |unit, cells| {
            let is_lacking = |&at: &usize| own[unit][at] == 0.0 && self.mix.shares[unit][at] > 0.0;
            let lacking: f64 = (0..usual.len()).filter(is_lacking).map(|at| usual[at]).sum();
            (cells >= least && lacking <= MOST_LACKING).then(|| usual.clone())
        })
    }

    /// `target` gives a unit's shares of the levels from its cells, or leaves it out.
    fn join(
        &self,
        stratum: Stratum,
        target: impl Fn(usize, usize) -> Option<Vec<f64>> + Sync,
    ) -> Stratum {
        let mut cells_per_unit = vec![0; self.mix.shares.len()];
        for (&(unit, _), cells) in self.parts.iter().zip(&stratum.cells_per_unit) {
            cells_per_unit[unit] += cells;
        }
        let unit_of = |member: &Member| self.parts[member.unit].0;
        let joined =
            stratum.members.par_chunk_by(|a, b| unit_of(a) == unit_of(b)).filter_map(|own| {
                let unit = unit_of(&own[0]);
                let (cells, target) = (cells_per_unit[unit], target(unit, cells_per_unit[unit])?);
                let present =
                    |one: &Member| f64::from(one.cells > 0) * target[self.parts[one.unit].1];
                let shares = shares(own.iter().map(present));
                let (mut cell_shares, mut squares) = (vec![0.0; target.len()], 0.0);
                for (part, share) in own.iter().zip(&shares) {
                    let own = *share as f32 / part.cells.max(1) as f32;
                    cell_shares[self.parts[part.unit].1] = own;
                    squares += own * *share as f32;
                }
                Some(Member {
                    cell_shares,
                    effective_cells: (1.0 / squares).min(cells as f32),
                    unit,
                    cells,
                    totals: self.weighted(own, &shares),
                    sample: interleaved(own, &shares),
                })
            });
        Stratum::new(stratum.name.clone(), joined.collect(), cells_per_unit)
    }

    /// The parts' profiles in the given shares, scaled to Kish's effective size so that a count's
    /// sampling variance is still its mean.
    fn weighted(&self, parts: &[Member], shares: &[f64]) -> Totals {
        let libraries = parts.iter().map(|part| (part.totals.library() as f64).max(1.0));
        let weights: Vec<f64> = shares.iter().zip(libraries).map(|(share, n)| share / n).collect();
        let effective = 1.0 / shares.iter().zip(&weights).map(|(a, b)| a * b).sum::<f64>();
        let mut sums = vec![0.0; parts[0].totals.genes()];
        for (part, weight) in parts.iter().zip(weights) {
            let counts = part.totals.to_vec().into_iter();
            sums.iter_mut().zip(counts).for_each(|(sum, n)| *sum += effective * weight * n as f64);
        }
        let (mut totals, key) = (Totals::new(sums.len()), effective.round() as u64);
        for (gene, sum) in sums.into_iter().enumerate() {
            // Rounding at random keeps small counts unbiased.
            let jitter = uniform(self.seed, Purpose::Rounding, key << 16 | gene as u64);
            totals.add(gene as u16, (sum + f64::from(jitter)) as u64);
        }
        totals
    }
}

/// As many of the parts' sampled cells as the shares allow, so ordered that any start of the list
/// has those shares too.
fn interleaved(parts: &[Member], shares: &[f64]) -> Vec<Arc<Cell>> {
    let parts = || {
        parts.iter().zip(shares).filter(|(part, share)| **share > 0.0 && !part.sample.is_empty())
    };
    let end = parts()
        .map(|(part, share)| (part.sample.len() as f64 + 0.5) / share)
        .fold(f64::MAX, f64::min);
    let mut cells: Vec<(f64, &Arc<Cell>)> = parts()
        .flat_map(|(part, share)| {
            (0..).map(move |at| (f64::from(at) + 0.5) / share).zip(&part.sample)
        })
        .filter(|(place, _)| *place <= end)
        .collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    cells.into_iter().map(|(_, cell)| cell.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_even_mix_of_uneven_parts_is_worth_fewer_cells() {
        let part = |unit: usize, cells: usize| Member::new(unit, cells, Totals::new(1), Vec::new());
        let (mix, members) = (Mix { shares: vec![vec![0.5; 2]] }, vec![part(0, 90), part(1, 10)]);
        let parts = Stratum::new(String::new(), members, vec![90, 10]);
        let member = &Parts::new(&mix, 0).join_tissue(parts).members[0];
        assert_eq!((member.cells, &member.cell_shares[..]), (100, &[0.5 / 90.0, 0.5 / 10.0][..]));
        // The mean of two means has the variance (1/90 + 1/10) / 4, as does one of 36 cells.
        assert!((member.effective_cells - 36.0).abs() < 1e-3);
    }
}
