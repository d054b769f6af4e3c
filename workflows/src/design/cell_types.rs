//! Which column of cell types to compare within.

use genesift_core::names;

use super::column::Labelled;
use super::{Draft, FirstSeen, Placed, Result};

/// The share of cells that must be in types that both groups have, for a column the user listed.
const SHARED_IF_LISTED: f64 = 0.5;
/// A column that nobody asked for must do better.
const SHARED_IF_INFERRED: f64 = 0.8;
/// Where none does, one with less than this is worse than clusters.
const LEAST_SHARED: f64 = 0.25;
const MOST_INFERRED_TYPES: usize = 500;

struct Candidate {
    column: Labelled,
    /// Lower is preferred, before anything else.
    doubt: u8,
    types: usize,
    shared: f64,
}

impl Candidate {
    fn new(column: Labelled, doubt: u8, cells: &[Placed]) -> Self {
        let counts = column.cells_per_group(cells);
        // A stray cell or two does not put a type in a group.
        let is_shared = |count: &&[usize; 2]| {
            let (few, many) = (count[0].min(count[1]), count[0].max(count[1]));
            few >= 10 || few * 20 >= many
        };
        let shared = counts.iter().filter(is_shared).flatten().sum::<usize>() as f64;
        let types = counts.iter().filter(|count| **count != [0, 0]).count();
        Self { column, doubt, types, shared: shared / cells.len() as f64 }
    }
}

/// Gives each cell its type. Returns the column, if any, and the types' labels.
pub(super) fn assign(
    draft: &mut Draft,
    donor_key: Option<&String>,
) -> Result<(Option<String>, Vec<String>)> {
    let column = match &draft.params.celltype_keys {
        Some(keys) => listed(draft, keys)?,
        None => infer(draft, donor_key),
    };
    let Some(column) = column else { return Ok((None, Vec::new())) };
    column.warn_of_spellings(&mut draft.findings);
    let mut types = FirstSeen::new();
    for cell in &mut draft.cells {
        cell.cell_type = column.level(cell.row).map(|level| types.number(level));
    }
    let labels = types.into_keys().map(|level| column.levels[level].clone()).collect();
    Ok((Some(column.name), labels))
}

/// Best first: the finest of those that leave enough cells in shared types, else the most shared.
fn order(candidates: &mut [Candidate], enough: f64) {
    candidates.sort_by_key(|candidate| {
        let shortfall = ((enough - candidate.shared).max(0.0) * 1e6) as u32;
        (shortfall, candidate.types < 2, candidate.doubt, std::cmp::Reverse(candidate.types))
    });
}

fn listed(
    Draft { obs, cells, findings, .. }: &mut Draft,
    keys: &[String],
) -> Result<Option<Labelled>> {
    let read =
        |key: &String| Ok(Candidate::new(Labelled::required(obs, "celltype_keys", key)?, 0, cells));
    let mut candidates = keys.iter().map(read).collect::<Result<Vec<_>>>()?;
    order(&mut candidates, SHARED_IF_LISTED);
    if let [best, _, ..] = candidates.as_slice() {
        findings.note(format!(
            "Of celltype_keys, '{}' was taken: it leaves {:.0}% of the cells in types that both \
             groups have.",
            best.column.name,
            100.0 * best.shared
        ));
    }
    Ok(candidates.into_iter().next().map(|best| best.column))
}

fn infer(draft: &mut Draft, donor_key: Option<&String>) -> Option<Labelled> {
    let Draft { obs, params, cells, findings } = draft;
    let taken = [Some(params.condition_key()), params.crossed_key(), donor_key];
    let is_free = |name: &&String| !taken.contains(&Some(*name));
    let read = |name: &String| {
        let doubt = names::cell_type(name)?;
        Some(Candidate::new(Labelled::inferable(obs, name, "cell types", findings)?, doubt, cells))
    };
    let mut candidates = Vec::from_iter(obs.names().iter().filter(is_free).filter_map(read));
    order(&mut candidates, SHARED_IF_INFERRED);
    let is_usable = |one: &Candidate| one.types <= MOST_INFERRED_TYPES && one.shared > LEAST_SHARED;
    let best = candidates.iter().position(is_usable).map(|at| candidates.remove(at));
    let is_better_named =
        |one: &&Candidate| best.as_ref().is_none_or(|best| one.doubt < best.doubt);
    if let Some(passed) = candidates.iter().filter(is_better_named).min_by_key(|one| one.doubt) {
        findings.warn(format!(
            "'{}' was not taken for the cell types: it has {} of them, and leaves {:.0}% of the \
             cells in types that both groups have; set celltype_keys to use it.",
            passed.column.name,
            passed.types,
            100.0 * passed.shared
        ));
    }
    let best = best?;
    candidates.retain(is_usable);

    let key = &best.column.name;
    findings.inferred.push("celltype_keys".into());
    findings.note(format!("Cell types were taken from '{key}' ({} of them).", best.types));
    candidates.retain(|other| other.doubt == best.doubt && other.shared >= SHARED_IF_INFERRED);
    let rivals = candidates.iter().map(|other| &other.column);
    let rivals = rivals.filter(|other| !other.same_groups(&best.column, cells));
    best.column.warn_of_rivals(rivals, ["cell types", "celltype_keys"], findings);
    Some(best.column)
}
