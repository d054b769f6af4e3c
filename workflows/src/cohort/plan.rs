//! Before the pass: where each cell is summed, and which are sampled. After it: the strata.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::cell::{Cell, CellBuilder};
use super::stream::Read;
use super::{Member, Stratum, Totals, WHOLE_TISSUE};
use crate::Params;
use crate::design::{Design, Placed};
use crate::numerics::random::{Purpose, draw};

/// Every unit gives at least this many cells to a sample, whatever the caps.
const LEAST_SAMPLED: usize = 4;
pub(super) const NONE: u32 = u32::MAX;

/// Where one row of the file goes.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Its position among the cells of the study, or `NONE`. Random choices hang on this, not on
    /// the row, so cells that the study leaves out change nothing.
    pub number: u32,
    pub group: u32,
    /// Its place in the sample, or `NONE`.
    pub sample: u32,
}

/// Cells that are summed together: a unit's cells of one type, or its remainder.
struct Group {
    unit: usize,
    cell_type: Option<usize>,
    sample: Vec<usize>,
}

pub(super) struct Plan {
    pub slots: Vec<Slot>,
    pub cells: Vec<Placed>,
    /// The numbers of the sampled cells.
    pub sampled: Vec<usize>,
    groups: Vec<Group>,
    tissue_samples: Vec<Vec<usize>>,
}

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
pub(crate) fn type_budget(sizes: impl Iterator<Item = usize>, params: &Params) -> usize {
    let capped = sizes.map(|size| size.min(params.max_cells_per_type));
    fair_cap(capped, params.max_cells).min(params.max_cells_per_type)
}

fn truncate_fairly<'a>(lists: impl Iterator<Item = &'a mut Vec<usize>>, budget: usize) {
    let lists: Vec<_> = lists.collect();
    let cap = fair_cap(lists.iter().map(|list| list.len()), budget);
    lists.into_iter().for_each(|list| list.truncate(cap));
}

impl Plan {
    pub fn new(design: &Design, cells: &[Placed], rows: usize, params: &Params) -> Self {
        let mut shuffled: Vec<usize> = (0..cells.len()).collect();
        shuffled.par_sort_by_cached_key(|&cell| draw(params.seed, Purpose::Sampling, cell as u64));
        let mut tissue_samples = vec![Vec::new(); design.units.len()];
        let mut by_type = vec![BTreeMap::<usize, Vec<usize>>::new(); design.cell_types.len()];
        for number in shuffled {
            let Placed { unit, cell_type, .. } = cells[number];
            tissue_samples[unit as usize].push(number);
            if let Some(cell_type) = cell_type {
                by_type[cell_type as usize].entry(unit as usize).or_default().push(number);
            }
        }

        // The first groups are the units' remainders.
        let mut groups: Vec<Group> = (0..design.units.len())
            .map(|unit| Group { unit, cell_type: None, sample: Vec::new() })
            .collect();
        let mut slots = vec![Slot { number: NONE, group: NONE, sample: NONE }; rows];
        for (number, cell) in cells.iter().enumerate() {
            slots[cell.row] = Slot { number: number as u32, group: cell.unit, sample: NONE };
        }
        for units in &mut by_type {
            units.retain(|_, numbers| design.summed || numbers.len() >= params.min_cells);
        }
        let budget = type_budget(by_type.iter().map(|u| u.values().map(Vec::len).sum()), params);
        for (cell_type, units) in by_type.into_iter().enumerate() {
            let first = groups.len();
            for (unit, sample) in units {
                sample.iter().for_each(|&cell| slots[cells[cell].row].group = groups.len() as u32);
                groups.push(Group { unit, cell_type: Some(cell_type), sample });
            }
            truncate_fairly(groups[first..].iter_mut().map(|group| &mut group.sample), budget);
        }
        let will_cluster = design.celltype_key.is_none();
        let tissue_budget = if will_cluster { params.max_cells } else { params.max_cells_per_type };
        truncate_fairly(tissue_samples.iter_mut(), tissue_budget.min(params.max_cells));

        let mut sampled = Vec::new();
        let lists = groups.iter().map(|group| &group.sample).chain(&tissue_samples);
        for &number in lists.flatten().filter(|_| !design.summed) {
            let slot = &mut slots[cells[number].row];
            if slot.sample == NONE {
                slot.sample = sampled.len() as u32;
                sampled.push(number);
            }
        }
        Self { slots, cells: cells.to_vec(), sampled, groups, tissue_samples }
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Whether some unit was left with no cell, or with none of those that were to be sampled.
    pub fn has_empty_unit(&self, read: &Read) -> bool {
        self.tissue_samples.iter().any(|sample| !sample.iter().any(|&cell| read.is_kept(cell)))
    }

    /// The whole tissue and the cell types.
    pub fn assemble(
        &self,
        read: Read,
        design: &Design,
        params: &Params,
    ) -> (Stratum, Vec<Stratum>) {
        let empty = |name: &str| Stratum {
            name: name.into(),
            members: Vec::new(),
            cells_per_unit: vec![0; design.units.len()],
        };
        let mut tissue = empty(WHOLE_TISSUE);
        let mut types: Vec<Stratum> = design.cell_types.iter().map(|name| empty(name)).collect();
        for (_, cell) in self.cells.iter().enumerate().filter(|(number, _)| read.is_kept(*number)) {
            tissue.cells_per_unit[cell.unit as usize] += 1;
            if let Some(cell_type) = cell.cell_type {
                types[cell_type as usize].cells_per_unit[cell.unit as usize] += 1;
            }
        }

        let member = |unit: usize, cells: usize, totals: Totals, numbers: &[usize]| {
            let sample: Vec<Arc<Cell>> = if design.summed {
                vec![Arc::new(CellBuilder::from_totals(numbers[0], &totals))]
            } else {
                let place = |number: &usize| self.slots[self.cells[*number].row].sample as usize;
                numbers.iter().filter_map(|number| read.sample[place(number)].clone()).collect()
            };
            Member { unit, cells, totals, sample }
        };
        tissue.members = (self.tissue_samples.par_iter().enumerate())
            .map(|(unit, numbers)| {
                let parts = self.groups.iter().zip(&read.totals).filter(|(g, _)| g.unit == unit);
                let totals = Totals::sum(parts.map(|(_, totals)| totals));
                member(unit, tissue.cells_per_unit[unit], totals, numbers)
            })
            .collect();
        let least = if design.summed { 1 } else { params.min_cells };
        for (group, totals) in self.groups.iter().zip(read.totals) {
            let Some(stratum) = group.cell_type.map(|at| &mut types[at]) else { continue };
            let cells = stratum.cells_per_unit[group.unit];
            let member = member(group.unit, cells, totals, &group.sample);
            if cells >= least && !member.sample.is_empty() {
                stratum.members.push(member);
            }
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
