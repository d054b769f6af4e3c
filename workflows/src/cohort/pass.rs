//! One pass over the matrix, as plans describe it.

use super::Stratum;
use super::layout::Layout;
use super::plan::Plan;
use super::standardise::Parts;
use super::stream::{self, Observed};
use crate::Result;

/// What a pass found for one plan.
pub(super) struct Pass {
    pub tissue: Stratum,
    pub cell_types: Vec<Stratum>,
    pub cells: Observed,
    /// Some donor, or part of one, has no cell with counts enough.
    pub has_empty_unit: bool,
}

/// Reads the matrix, which all `plans` share, once.
pub(super) fn read(plans: &[Plan]) -> Result<Vec<Pass>> {
    let layout = |plan: &Plan| {
        let Plan { design, cells, params, data, .. } = plan;
        let Some(mix) = &design.mix else {
            return Layout::new(design, cells, data.obs().rows(), params);
        };
        let (design, cells) = Parts::new(mix, params.seed).split(design, cells);
        Layout::new(&design, &cells, data.obs().rows(), params)
    };
    let layouts: Vec<Layout> = plans.iter().map(layout).collect();
    let found = stream::read(plans, &layouts)?;
    let passes = plans.iter().zip(&layouts).zip(found).map(|((plan, layout), (sums, cells))| {
        let Plan { design, params, .. } = plan;
        let (mut tissue, mut cell_types) =
            layout.assemble(sums, &design.cell_types, |at| plan.keeps(cells.depths[at]));
        let has_empty_unit = tissue.cells_per_unit.contains(&0);
        if let Some(mix) = &design.mix {
            let parts = Parts::new(mix, params.seed);
            tissue = parts.join_tissue(tissue);
            cell_types =
                cell_types.into_iter().map(|one| parts.join_type(one, design.least_rows)).collect();
        }
        if !design.input.has_cells() {
            cell_types.iter_mut().chain([&mut tissue]).for_each(Stratum::take_sums_for_cells);
        }
        Pass { tissue, cell_types, cells, has_empty_unit }
    });
    Ok(passes.collect())
}
