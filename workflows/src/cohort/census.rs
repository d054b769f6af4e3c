//! A light pass that only a joined file needs: in how many of each unit's cells a feature is seen.

use std::sync::Mutex;

use genesift_anndata::Matrix;
use genesift_core::Monitor;

use crate::Result;
use crate::design::Placed;
use crate::sync::{into_inner, lock};

/// For each unit and feature, the `cells` whose stored value passes `test`. The list of a unit
/// without any is empty.
pub(super) fn census(
    matrix: &Matrix,
    cells: &[Placed],
    units: usize,
    test: impl Fn(usize, f32) -> bool + Sync,
    monitor: &Monitor,
) -> Result<Vec<Vec<u32>>> {
    let mut unit_of = vec![None; matrix.cells()];
    cells.iter().for_each(|cell| unit_of[cell.row] = Some(cell.unit));
    let found = Mutex::new(vec![Vec::new(); units]);
    matrix.for_each_block(|block| {
        let [down, across] = if matrix.by_gene() { [0, block.first] } else { [block.first, 0] };
        let passing: Vec<(u32, usize)> = (block.values.iter())
            .map(|(&value, (row, at))| (down + row as usize, across + at as usize, value))
            .filter(|&(_, feature, value)| test(feature, value))
            .filter_map(|(row, feature, _)| Some((unit_of[row]?, feature)))
            .collect();
        let mut found = lock(&found);
        for (unit, feature) in passing {
            found[unit as usize].resize(matrix.genes(), 0);
            found[unit as usize][feature] += 1;
        }
        Result::<()>::Ok(monitor.check()?)
    })?;
    Ok(into_inner(found))
}
