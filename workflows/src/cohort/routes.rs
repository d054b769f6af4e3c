//! Shows each cell of a further pass to the strata that it is in, as a share of its donor.

use std::collections::HashMap;

use genesift_core::Monitor;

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
        let mut routes = HashMap::new();
        for (stratum, &(cell_type, members)) in strata.iter().enumerate() {
            for (at, &member) in members.iter().enumerate() {
                routes.insert((cell_type, member.unit), (stratum, at, member));
            }
        }
        let routes = |cell: &Placed| {
            let types = [None].into_iter().chain(cell.cell_type.map(|at| Some(at as usize)));
            let (routes, unit) = (&routes, cell.unit as usize);
            types.filter_map(move |own| routes.get(&(own, unit)))
        };
        self.for_every_cell(
            |cell| routes(cell).next().is_some(),
            monitor,
            |cells| {
                let mut routed = Vec::new();
                for (cell, placed) in cells.iter().map(|cell| (cell, self.placed(cell))) {
                    routed.extend(routes(placed).map(|&(stratum, at, member)| {
                        let share = member.cell_shares.get(usize::from(placed.level)).copied();
                        (stratum, (at, cell, share.unwrap_or(1.0 / member.cells as f32)))
                    }));
                }
                routed.sort_by_key(|&(stratum, (member, ..))| (stratum, member));
                for own in routed.chunk_by(|a, b| a.0 == b.0).flat_map(|own| own.chunks(TILE)) {
                    visit(own[0].0, &Vec::from_iter(own.iter().map(|one| one.1)));
                }
            },
        )
    }
}
