//! The biological replicates, and what stands in for them where there are none.

mod inference;

use std::collections::HashMap;

use genesift_anndata::Frame;

use super::column::Labelled;
use super::names;
use super::{FirstSeen, Placed, Result, Unit};
use crate::Params;
use crate::findings::Findings;
use crate::numerics::random::{Purpose, draw};
use crate::params::DonorKey;
use crate::wording::arm_name;

/// The parts that an arm without replicates is cut into.
const PSEUDO_DONORS: usize = 4;
/// Donors that typically have this many rows are made of cells, not of sums.
const SURELY_CELLS: usize = 100;

pub(super) struct Donors {
    pub key: Option<String>,
    /// The donor of each unit, if known, and its arm.
    units: Vec<(Option<String>, bool)>,
}

/// Gives each cell a unit, and drops cells of no known donor where their arm has known ones.
pub(super) fn assign(
    obs: &Frame,
    params: &Params,
    cells: &mut Vec<Placed>,
    findings: &mut Findings,
) -> Result<Donors> {
    let column = match &params.donor_key {
        DonorKey::Column(name) => Some(Labelled::required(obs, "donor_key", name)?),
        DonorKey::Infer => inference::infer(obs, params, cells, findings),
        DonorKey::None => None,
    };
    let is_donor: Vec<bool> = column.as_ref().map(real_donors).unwrap_or_default();
    let donor_of = |cell: &Placed| column.as_ref()?.level(cell.row).filter(|&at| is_donor[at]);

    let has_donors = [false, true]
        .map(|arm| cells.iter().any(|cell| cell.is_case == arm && donor_of(cell).is_some()));
    let before = cells.len();
    cells.retain(|cell| donor_of(cell).is_some() || !has_donors[usize::from(cell.is_case)]);
    if let Some(column) = column.as_ref().filter(|_| cells.len() < before) {
        let why = format!("their '{}' is missing, pooled or unknown", column.name);
        findings.warn(format!("{} cells were left out because {why}.", before - cells.len()));
        findings.left_out(before - cells.len(), "cells", why);
    }

    drop_strays(cells, |cell| (donor_of(cell), cell.is_case), params.min_cells, findings);

    let mut units = FirstSeen::new();
    for cell in cells {
        cell.unit = units.number((donor_of(cell), cell.is_case));
    }
    let label = |level: Option<usize>| Some(column.as_ref()?.levels[level?].clone());
    let units = units.into_keys().into_iter().map(|(level, arm)| (label(level), arm)).collect();
    Ok(Donors { key: column.map(|column| column.name), units })
}

/// A few mislabelled cells must not make a donor, nor a pair. An arm is never emptied.
fn drop_strays(
    cells: &mut Vec<Placed>,
    unit_of: impl Fn(&Placed) -> (Option<usize>, bool),
    least: usize,
    findings: &mut Findings,
) {
    let mut sizes: HashMap<(Option<usize>, bool), usize> = HashMap::new();
    cells.iter().for_each(|cell| *sizes.entry(unit_of(cell)).or_default() += 1);
    let in_large: usize = sizes.values().filter(|&&size| size >= SURELY_CELLS).sum();
    let can_spare = [false, true].map(|arm| {
        2 * in_large > cells.len() && sizes.iter().any(|(unit, &n)| unit.1 == arm && n >= least)
    });
    sizes.retain(|unit, size| *size < least && can_spare[usize::from(unit.1)]);
    if !sizes.is_empty() {
        cells.retain(|cell| !sizes.contains_key(&unit_of(cell)));
        let why = format!("their donor has fewer than {least} cells in their arm (see min_cells)");
        let count: usize = sizes.values().sum();
        findings.warn(format!("{count} cells were left out because {why}."));
        findings.left_out(count, "cells", why);
    }
}

/// Unpaired donors that are all in one arm have nobody to be compared with under a paired model.
/// Where they are the majority, they are worth more than the pairing.
fn settle_pairing(units: &mut [Unit], findings: &mut Findings) {
    let is_single =
        |unit: &&Unit| units.iter().filter(|other| other.donor == unit.donor).count() == 1;
    let singles: Vec<bool> = units.iter().filter(is_single).map(|unit| unit.is_case).collect();
    let (alone, pairs) = (singles.len(), (units.len() - singles.len()) / 2);
    if pairs == 0 || singles.contains(&true) == singles.contains(&false) {
        return;
    }
    let arm = arm_name(singles[0]);
    if alone > pairs {
        units.iter_mut().enumerate().for_each(|(number, unit)| unit.donor = number);
        findings.warn(format!(
            "{alone} donors are in the {arm} arm only and {pairs} in both, so the pairing was \
             ignored in order to use them all; filter to the pairs for a paired comparison."
        ));
    } else {
        findings.warn(format!(
            "{alone} of the donors are in the {arm} arm only, and add nothing to the comparison \
             within the {pairs} pairs."
        ));
    }
}

impl Donors {
    /// The units, and whether the run is exploratory. An arm with one unit is cut at random,
    /// unless its rows are sums.
    pub fn into_units(
        self,
        cells: &mut [Placed],
        are_sums: bool,
        params: &Params,
        findings: &mut Findings,
    ) -> (Vec<Unit>, bool) {
        let is_alone =
            [false, true].map(|arm| self.units.iter().filter(|unit| unit.1 == arm).count() < 2);
        let is_cut = |is_case: bool| is_alone[usize::from(is_case)] && !are_sums;
        if is_alone.contains(&true) {
            let arms: Vec<&str> = [false, true]
                .into_iter()
                .filter(|&arm| is_alone[arm as usize])
                .map(arm_name)
                .collect();
            let cause = match &self.key {
                Some(key) => format!("'{key}' names fewer than two {} donors", arms.join(" or ")),
                None => "no column of donors is known (set donor_key)".into(),
            };
            findings.warn(format!(
                "Exploratory run: {cause}, so differences between people cannot be told from \
                 disease, and there is no p-value."
            ));
        }

        let parts = deal(cells, is_cut, params.seed);
        let mut units = FirstSeen::new();
        for (cell, part) in cells.iter_mut().zip(parts) {
            cell.unit = units.number((cell.unit, part));
        }
        let mut donors = FirstSeen::new();
        let units = units.into_keys().into_iter().map(|(unit, part)| {
            let (label, is_case) = &self.units[unit as usize];
            let label = label.as_deref();
            let donor =
                donors.number((label, (part.is_some() || label.is_none()).then_some((unit, part))));
            let whole = label.unwrap_or(arm_name(*is_case));
            let name = part.map_or(whole.into(), |part| format!("{whole} (part {})", part + 1));
            Unit { name, donor: donor as usize, is_case: *is_case }
        });
        let mut units: Vec<Unit> = units.collect();
        settle_pairing(&mut units, findings);
        (units, is_alone.contains(&true))
    }
}

/// Deals the cells of each type of the arms that are cut into equal random parts.
fn deal(cells: &[Placed], is_cut: impl Fn(bool) -> bool, seed: u64) -> Vec<Option<usize>> {
    let mut order: Vec<usize> = (0..cells.len()).filter(|&at| is_cut(cells[at].is_case)).collect();
    order.sort_by_cached_key(|&at| draw(seed, Purpose::PseudoDonors, at as u64));
    let mut dealt: HashMap<(bool, Option<u32>), usize> = HashMap::new();
    let mut parts = vec![None; cells.len()];
    for at in order {
        let count = dealt.entry((cells[at].is_case, cells[at].cell_type)).or_default();
        parts[at] = Some(*count % PSEUDO_DONORS);
        *count += 1;
    }
    parts
}

fn real_donors(column: &Labelled) -> Vec<bool> {
    column.levels.iter().map(|label| !names::is_no_donor(label)).collect()
}
