//! Shows each cell of a further pass to the strata that it is in, as a share of its donor.

use std::collections::HashMap;

use genesift_core::Monitor;
use itertools::Itertools;

use super::cell::Cell;
use super::every_cell::Source;
use super::stratum::Member;
use crate::Result;
use crate::design::Placed;

/// The cells of a stratum that are shown at once, few enough to stay in cache.
const TILE: usize = 32;

/// A member's position, one of its cells, and that cell's part in the member's mean.
type Share<'a> = (usize, &'a Cell, f32);

impl Source {
    /// Calls `visit`, from any thread, with the position of one of `strata` and some of its cells,
    /// in the members' order. A stratum is some members of a cell type, or of the whole tissue.
    pub fn for_each_stratum(
        &self,
        strata: &[(Option<usize>, &[&Member])],
        monitor: &Monitor,
        visit: impl Fn(usize, &[Share]) + Sync,
    ) -> Result<()> {
        // For a cell type, a unit and a level of the mix: the stratum, the member, and a cell's share.
        let mut routes = HashMap::<_, (usize, usize, f32)>::new();
        for (stratum, &(cell_type, members)) in strata.iter().enumerate() {
            for (at, member) in members.iter().enumerate() {
                // The sample has each level in the share that the design asks for.
                for cell in member.sample.iter().map(|cell| self.placed(cell)) {
                    let key = (cell_type.map(|at| at as u32), cell.unit, cell.level);
                    routes.entry(key).or_insert((stratum, at, 0.0)).2 +=
                        1.0 / member.sample.len() as f32;
                }
            }
        }
        let keys = |cell: &Placed| {
            let (unit, level) = (cell.unit, cell.level);
            [None].into_iter().chain(cell.cell_type.map(Some)).map(move |own| (own, unit, level))
        };
        let sizes = self.kept().flat_map(keys).counts();
        routes.iter_mut().for_each(|(key, route)| route.2 /= sizes[key] as f32);
        let is_wanted = |cell: &Placed| keys(cell).any(|key| routes.contains_key(&key));
        self.for_every_cell(is_wanted, monitor, |cells| {
            let mut routed = Vec::new();
            for cell in cells {
                let own = keys(self.placed(cell)).filter_map(|key| routes.get(&key));
                routed
                    .extend(own.map(|&(stratum, member, share)| (stratum, (member, cell, share))));
            }
            routed.sort_by_key(|&(stratum, (member, ..))| (stratum, member));
            for own in routed.chunk_by(|a, b| a.0 == b.0).flat_map(|own| own.chunks(TILE)) {
                visit(own[0].0, &Vec::from_iter(own.iter().map(|one| one.1)));
            }
        })
    }
}
