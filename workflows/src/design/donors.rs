//! The biological replicates, and what stands in for them where there are none.

mod inference;
mod strangers;

use std::collections::HashMap;

use genesift_anndata::Frame;
use genesift_text::quoted;

use super::column::Labelled;
use super::{FirstSeen, Placed, Result, Unit, labels};
use crate::Params;
use crate::findings::Findings;
use crate::numerics::random::{Purpose, draw};
use crate::params::DonorKey;
use crate::wording::arm_name;

/// The parts that an arm without replicates is cut into.
const PSEUDO_DONORS: usize = 4;
const MOST_STUDIES_APART: usize = 8;
/// Donors that typically have this many rows are made of cells, not of sums.
const SURELY_CELLS: usize = 100;

pub(super) struct Donors {
    pub key: Option<String>,
    /// The person of each unit, if known, and its arm.
    units: Vec<(Option<usize>, bool)>,
    names: Vec<String>,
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
        let why = format!(
            "their '{}' is missing, pooled or unknown, or a doublet, negative or unassigned call",
            column.name
        );
        findings.warn(format!("{} cells were left out because {why}.", before - cells.len()));
        findings.left_out(before - cells.len(), "cells", why);
    }

    let ids = cells.iter().map(donor_of).collect();
    let people = match &column {
        Some(column) => {
            column.warn_of_spellings(findings);
            warn_of_joined_ids(column, cells, findings);
            strangers::tell_apart(obs, params, column, ids, cells, findings)
        }
        None => strangers::People { of_cells: ids, names: Vec::new() },
    };
    let mut found = FirstSeen::new();
    for (cell, person) in cells.iter_mut().zip(people.of_cells) {
        cell.unit = found.number((person, cell.is_case));
    }
    let found = found.into_keys();
    drop_strays(cells, params.min_cells, findings);

    let mut units = FirstSeen::new();
    for cell in cells {
        cell.unit = units.number(found[cell.unit as usize]);
    }
    Ok(Donors {
        key: column.map(|column| column.name),
        units: units.into_keys(),
        names: people.names,
    })
}

/// Some demultiplexers name a doublet by joining its donors' ids. So may a real id, and it stays.
fn warn_of_joined_ids(column: &Labelled, cells: &[Placed], findings: &mut Findings) {
    let sizes = column.cells_per_arm(cells).into_iter().map(|[controls, cases]| controls + cases);
    let sizes: HashMap<&str, usize> = column.levels.iter().map(String::as_str).zip(sizes).collect();
    let joins_two = |label: &&String| {
        let is_larger = |part| sizes.get(part).is_some_and(|&size| size > 2 * sizes[&label[..]]);
        let mut halves = label
            .match_indices(['_', ',', '/', '+', '|', ';'])
            .map(|(at, _)| (&label[..at], &label[at + 1..]));
        sizes[&label[..]] > 0 && halves.any(|(first, second)| is_larger(first) && is_larger(second))
    };
    let joined: Vec<&String> = column.levels.iter().filter(joins_two).collect();
    if !joined.is_empty() {
        findings.warn(format!(
            "Some ids in {} join two others, as doublet calls do, and were counted as donors: {}; \
             if they are doublets, filter them out.",
            quoted([&column.name]),
            quoted(joined)
        ));
    }
}

/// A few mislabelled cells must not make a donor, nor a pair. An arm is never emptied.
fn drop_strays(cells: &mut Vec<Placed>, least: usize, findings: &mut Findings) {
    let unit_of = |cell: &Placed| (cell.unit, cell.is_case);
    let mut sizes: HashMap<(u32, bool), usize> = HashMap::new();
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
        studies: Option<&Labelled>,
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

        let parts = deal(cells, studies, is_cut, params.seed);
        let mut units = FirstSeen::new();
        for (cell, part) in cells.iter_mut().zip(parts) {
            cell.unit = units.number((cell.unit, part));
        }
        let mut donors = FirstSeen::new();
        let units = units.into_keys().into_iter().map(|(unit, part)| {
            let (person, is_case) = &self.units[unit as usize];
            let donor = donors
                .number((*person, (part.is_some() || person.is_none()).then_some((unit, part))));
            let whole = person.map_or(arm_name(*is_case), |person| &self.names[person]);
            let name = part.map_or(whole.into(), |part| format!("{whole} (part {})", part + 1));
            Unit { name, donor: donor as usize, is_case: *is_case }
        });
        let mut units: Vec<Unit> = units.collect();
        settle_pairing(&mut units, findings);
        (units, is_alone.contains(&true))
    }
}

/// Deals the cells of each type of the arms that are cut into equal random parts. No part spans
/// two studies, which may have measured different genes.
fn deal(
    cells: &[Placed],
    studies: Option<&Labelled>,
    is_cut: impl Fn(bool) -> bool,
    seed: u64,
) -> Vec<Option<usize>> {
    let mut order: Vec<usize> = (0..cells.len()).filter(|&at| is_cut(cells[at].is_case)).collect();
    let studies = studies.filter(|studies| studies.levels.len() <= MOST_STUDIES_APART);
    let mut numbers = [FirstSeen::new(), FirstSeen::new()];
    let mut study = vec![0; cells.len()];
    for &at in &order {
        let level = studies.map(|studies| studies.level(cells[at].row));
        study[at] = numbers[usize::from(cells[at].is_case)].number(level) as usize;
    }
    order.sort_by_cached_key(|&at| draw(seed, Purpose::PseudoDonors, at as u64));
    let mut dealt: HashMap<(bool, usize, Option<u32>), usize> = HashMap::new();
    let mut parts = vec![None; cells.len()];
    for at in order {
        let count = dealt.entry((cells[at].is_case, study[at], cells[at].cell_type)).or_default();
        parts[at] = Some(study[at] * PSEUDO_DONORS + *count % PSEUDO_DONORS);
        *count += 1;
    }
    parts
}

fn real_donors(column: &Labelled) -> Vec<bool> {
    labels::are_donors(&column.levels)
}
