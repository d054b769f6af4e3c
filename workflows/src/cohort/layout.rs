//! Where a pass sums each cell and how many it samples, and the strata that come of that.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Cell, Member, Stratum, Totals, WHOLE_TISSUE};
use crate::Params;
use crate::design::{Design, Placed};

/// Every unit gives at least this many cells to a sample, whatever the caps.
const LEAST_SAMPLED: usize = 4;
/// Beyond this many groups, those with few cells are summed in one byte a gene, not two.
const MANY_GROUPS: usize = 2000;
const FEW_CELLS: usize = 64;
pub(super) const NONE: u32 = u32::MAX;

/// Where one row of the file goes.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Its position among the cells of the study, or `NONE`. Random choices hang on this, not on
    /// the row, so cells that the study leaves out change nothing.
    pub number: u32,
    pub group: u32,
}

/// Cells that are summed together: a unit's cells of one type, or its remainder.
struct Group {
    unit: usize,
    cell_type: Option<usize>,
    cells: usize,
}

pub(super) struct Layout {
    pub slots: Vec<Slot>,
    pub cells: Vec<Placed>,
    /// The cells to sample from each group, then from each unit for the whole tissue.
    pub quotas: Vec<usize>,
    groups: Vec<Group>,
    least_rows: usize,
}

/// A pseudobulk for each group of a layout, and a sample for each quota.
pub(super) type Sums = (Vec<Totals>, Vec<Vec<Arc<Cell>>>);

/// The largest cap under which the capped sizes sum to at most `budget`.
pub(crate) fn fair_cap(sizes: impl Iterator<Item = usize>, mut budget: usize) -> usize {
    let mut sizes: Vec<usize> = sizes.collect();
    sizes.sort_unstable();
    for (served, &size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - served);
        if size > share {
            return share.max(LEAST_SAMPLED);
        }
        budget -= size;
    }
    usize::MAX
}

/// The cells that a type may contribute, so that all types together stay within `max_cells`.
pub(super) fn type_budget(sizes: impl Iterator<Item = usize>, params: &Params) -> usize {
    let capped = sizes.map(|size| size.min(params.max_cells_per_type));
    fair_cap(capped, params.max_cells).min(params.max_cells_per_type)
}

/// How many of each size to take, for a total of about `budget`.
fn quotas(
    sizes: impl Iterator<Item = usize> + Clone,
    budget: usize,
) -> impl Iterator<Item = usize> {
    let cap = fair_cap(sizes.clone(), budget);
    sizes.map(move |size| size.min(cap))
}

impl Layout {
    pub fn new(design: &Design, cells: &[Placed], rows: usize, params: &Params) -> Self {
        let mut unit_sizes = vec![0; design.units.len()];
        let mut by_type = vec![BTreeMap::<usize, Vec<usize>>::new(); design.cell_types.len()];
        let mut slots = vec![Slot { number: NONE, group: NONE }; rows];
        for (number, &Placed { row, unit, cell_type, .. }) in cells.iter().enumerate() {
            unit_sizes[unit as usize] += 1;
            slots[row] = Slot { number: number as u32, group: unit };
            if let Some(cell_type) = cell_type {
                by_type[cell_type as usize].entry(unit as usize).or_default().push(row);
            }
        }
        for units in &mut by_type {
            units.retain(|_, rows| rows.len() >= design.least_rows);
        }

        // The first groups are the units' remainders.
        let remainder = |(unit, &cells)| Group { unit, cell_type: None, cells };
        let mut groups: Vec<Group> = unit_sizes.iter().enumerate().map(remainder).collect();
        let mut wanted = vec![0; groups.len()];
        let budget = type_budget(by_type.iter().map(|u| u.values().map(Vec::len).sum()), params);
        for (cell_type, units) in by_type.iter().enumerate() {
            wanted.extend(quotas(units.values().map(Vec::len), budget));
            for (&unit, rows) in units {
                rows.iter().for_each(|&row| slots[row].group = groups.len() as u32);
                groups[unit].cells -= rows.len();
                groups.push(Group { unit, cell_type: Some(cell_type), cells: rows.len() });
            }
        }
        let will_cluster = design.celltype_key.is_none() && design.cell_types.is_empty();
        // The tissue holds every type, so it takes up to twice a type's share where cells are to spare.
        let spare = params.max_cells.saturating_sub(wanted.iter().sum());
        let usual = params.max_cells_per_type;
        let tissue_budget = if will_cluster {
            params.max_cells
        } else {
            spare.clamp(usual, usual.saturating_mul(2))
        };
        wanted.extend(quotas(unit_sizes.into_iter(), tissue_budget.min(params.max_cells)));
        if !design.input.has_cells() {
            wanted.fill(0);
        }
        Self { slots, cells: cells.to_vec(), quotas: wanted, groups, least_rows: design.least_rows }
    }

    /// An empty pseudobulk for each group.
    pub fn pseudobulks(&self, genes: usize) -> impl ParallelIterator<Item = Totals> {
        let is_atlas = self.groups.len() > MANY_GROUPS;
        self.groups.par_iter().map(move |group| match is_atlas && group.cells <= FEW_CELLS {
            true => Totals::narrow(genes),
            false => Totals::new(genes),
        })
    }

    /// The places in `quotas` of the two samples that a cell may enter.
    pub fn samples_of(&self, slot: Slot) -> [usize; 2] {
        [slot.group as usize, self.groups.len() + self.groups[slot.group as usize].unit]
    }

    /// The whole tissue and the cell types. `is_kept` says which cells had counts enough.
    pub fn assemble(
        &self,
        (mut totals, mut samples): Sums,
        cell_types: &[String],
        is_kept: impl Fn(usize) -> bool,
    ) -> (Stratum, Vec<Stratum>) {
        let units = self.quotas.len() - self.groups.len();
        let empty = |name: &str| Stratum::new(name.into(), Vec::new(), vec![0; units]);
        let mut tissue = empty(WHOLE_TISSUE);
        let of_type = |name: &String| match name == WHOLE_TISSUE {
            true => empty(&format!("{name} (cell type)")),
            false => empty(name),
        };
        let mut types: Vec<Stratum> = cell_types.iter().map(of_type).collect();
        for (_, cell) in self.cells.iter().enumerate().filter(|(number, _)| is_kept(*number)) {
            tissue.cells_per_unit[cell.unit as usize] += 1;
            if let Some(cell_type) = cell.cell_type {
                types[cell_type as usize].cells_per_unit[cell.unit as usize] += 1;
            }
        }

        totals.par_iter_mut().for_each(Totals::pack);
        let mut parts = vec![Vec::new(); units];
        self.groups.iter().zip(&totals).for_each(|(group, sum)| parts[group.unit].push(sum));
        let whole = parts.into_par_iter().zip(samples.split_off(self.groups.len())).enumerate();
        let member = |(unit, (parts, sample))| {
            Member::new(unit, tissue.cells_per_unit[unit], Totals::sum(parts), sample)
        };
        tissue.members = whole.map(member).collect();
        for ((&Group { unit, cell_type, .. }, totals), sample) in
            self.groups.iter().zip(totals).zip(samples)
        {
            let Some(stratum) = cell_type.map(|at| &mut types[at]) else { continue };
            let cells = stratum.cells_per_unit[unit];
            let member = Member::new(unit, cells, totals, sample);
            stratum.members.extend((cells >= self.least_rows).then_some(member));
        }
        (tissue, types)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fair_cap_gives_small_groups_all_they_have() {
        assert_eq!(fair_cap([10, 500, 80].into_iter(), 110), 50);
        assert_eq!(fair_cap([10, 20].into_iter(), 30), usize::MAX);
        assert_eq!(fair_cap([100; 50].into_iter(), 10), LEAST_SAMPLED);
    }
}
