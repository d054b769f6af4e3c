//! Antibody counts, summed per donor and cell type.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use genesift_anndata::{Antibodies, RowScale};
use genesift_core::Findings;
use ndarray::{Array3, ArrayViewMut1, s};

use super::layout::NONE;
use super::plan::Plan;
use crate::design::FirstSeen;

/// Sums are kept in whole parts of a count, so that the order of threads changes nothing.
const PARTS: f32 = 256.0;
const LARGEST_COUNT: f32 = 1e9;

/// What a cohort keeps of its antibodies.
pub(crate) struct AntibodyCounts {
    pub names: Vec<String>,
    /// The file's cell types, and then the cells without one, × units × antibodies.
    pub counts: Array3<f32>,
}

/// The sums while they are being read.
pub(super) struct Tally {
    group_of_row: Vec<u32>,
    /// Each group's cell type, its unit, and the bits of its cells' weight.
    groups: Vec<(usize, usize, u64)>,
    sums: Vec<AtomicU64>,
    has_other_values: AtomicBool,
    width: usize,
}

impl Tally {
    pub fn new(Plan { design, cells, data, .. }: &Plan, antibodies: &Antibodies) -> Self {
        let (mut groups, mut group_of_row) = (FirstSeen::new(), vec![NONE; data.obs().rows()]);
        for (cell, weight) in cells.iter().zip(design.cell_weights(cells)) {
            let cell_type = cell.cell_type.map_or(design.cell_types.len(), |at| at as usize);
            group_of_row[cell.row] =
                groups.number((cell_type, cell.unit as usize, weight.to_bits()));
        }
        let (groups, width) = (Vec::from_iter(groups.into_keys()), antibodies.names.len());
        let sums = (0..groups.len() * width).map(|_| AtomicU64::new(0)).collect();
        Self { group_of_row, groups, sums, has_other_values: AtomicBool::new(false), width }
    }

    /// A value that is not whole must share the `scale` of its cell's genes, as where both were
    /// normalised together.
    #[inline]
    pub fn add(&self, row: usize, antibody: usize, value: f32, scale: Option<RowScale>) {
        let count = match scale.filter(|scale| !scale.is_counts()) {
            _ if self.group_of_row[row] == NONE || value.is_nan() => return,
            _ if value == value as u32 as f32 => value,
            Some(scale) => scale.undo(value),
            None => -1.0,
        };
        if (0.0..LARGEST_COUNT).contains(&count) {
            let sum = &self.sums[self.group_of_row[row] as usize * self.width + antibody];
            sum.fetch_add((count * PARTS + 0.5) as u64, Relaxed);
        } else {
            self.has_other_values.store(true, Relaxed);
        }
    }
}

/// Finishes the `tally` of the last pass or, where the antibodies lie elsewhere, reads them.
pub(super) fn counts(
    plan: &Plan,
    tally: Option<Tally>,
    depths: &[f32],
    findings: &mut Findings,
) -> Option<AntibodyCounts> {
    let antibodies = plan.antibodies.as_ref()?;
    let read = || {
        let mut tally = Tally::new(plan, antibodies);
        let shallow = plan.cells.iter().zip(depths).filter(|one| !plan.keeps(*one.1));
        shallow.for_each(|(cell, _)| tally.group_of_row[cell.row] = NONE);
        antibodies
            .read(|row, antibody, value| tally.add(row, antibody, value, None))
            .map(|()| tally)
    };
    let why = match tally.map_or_else(read, Ok) {
        Err(error) => error.to_string(),
        Ok(tally) if tally.has_other_values.load(Relaxed) => format!(
            "their values in '{}' are not counts, and a scale that is not known cannot be compared; \
             store the raw counts there.",
            antibodies.place
        ),
        Ok(Tally { groups, sums, width, .. }) => {
            let design = &plan.design;
            let mut counts =
                Array3::zeros((design.cell_types.len() + 1, design.units.len(), width));
            for (&(cell_type, unit, weight), sums) in groups.iter().zip(sums.chunks(width)) {
                let own: ArrayViewMut1<f32> = counts.slice_mut(s![cell_type, unit, ..]);
                let factor = f64::from_bits(weight) as f32 / PARTS;
                own.into_iter()
                    .zip(sums)
                    .for_each(|(count, sum)| *count += factor * sum.load(Relaxed) as f32);
            }
            return Some(AntibodyCounts { names: antibodies.names.clone(), counts });
        }
    };
    findings.warn(format!("Antibodies were not tested: {why}"));
    None
}
