//! Finds the column of donors by its name and by how it divides the cells.

use genesift_anndata::ColumnKind;
use genesift_core::missing::are_donors;
use genesift_core::names::{self, ReplicateName};

use crate::design::column::Labelled;
use crate::design::{Draft, Placed};

/// Beyond this many levels, a column with under two rows per level names cells, not samples.
const MOST_SINGLE_ROW_SAMPLES: usize = 2000;

struct Candidate {
    column: Labelled,
    name: Option<ReplicateName>,
    donors: usize,
    /// Its levels may be lanes or replicate numbers, which would pair strangers.
    is_shared_run: bool,
    spans_groups: bool,
}

impl Candidate {
    /// The column, if it divides `cells` as replicates would. The vaguer its name, the more
    /// its shape must show.
    fn new(column: Labelled, cells: &[Placed]) -> Option<Self> {
        let name = names::replicate(&column.name);
        let counts: Vec<[usize; 2]> = (column.cells_per_group(cells).into_iter())
            .zip(are_donors(&column.levels))
            .filter_map(|(count, is_donor)| (is_donor && count != [0, 0]).then_some(count))
            .collect();
        let donors = counts.len();
        let covered: usize = counts.iter().flatten().sum();
        let replicated =
            [0, 1].iter().all(|&group| counts.iter().filter(|n| n[group] > 0).count() > 1);
        let within_groups = counts.iter().all(|count| count.contains(&0));
        let fits = match name {
            Some(ReplicateName::Donor) => donors >= 2,
            Some(ReplicateName::Sample) => {
                donors >= 3 || (replicated && !names::is_run(&column.name))
            }
            Some(ReplicateName::Partial) => replicated,
            None => {
                let is_text = matches!(column.kind, ColumnKind::Categorical | ColumnKind::Text);
                let is_short = cells.len() <= 200;
                replicated
                    && within_groups
                    && (is_text || names::is_identifier(&column.name))
                    && (is_short || covered >= 2 * donors)
            }
        };
        let names_cells = donors > MOST_SINGLE_ROW_SAMPLES && covered < 2 * donors;
        let is_shared_run = !within_groups && names::is_run(&column.name);
        // A group may be pooled throughout, which is no reason to ignore the other's donors.
        let has_donors = [0, 1].map(|group| counts.iter().any(|count| count[group] > 0));
        let coverable = cells.iter().filter(|cell| has_donors[cell.group()]).count();
        let candidate = Self { column, name, donors, is_shared_run, spans_groups: !within_groups };
        (fits && !names_cells && 2 * covered > coverable).then_some(candidate)
    }
}

pub(super) fn infer(Draft { obs, params, cells, findings }: &mut Draft) -> Option<Labelled> {
    let is_free = |name: &&String| {
        **name != *params.condition_key()
            && !params.celltype_keys.iter().flatten().any(|key| key == *name)
            && !params.covariate_keys.iter().flatten().any(|key| key == *name)
            && params.crossed_key() != Some(*name)
    };
    let mut search = |is_worth_reading: &dyn Fn(&str) -> bool| -> Vec<Candidate> {
        let names = obs.names().iter().filter(is_free).filter(|name| is_worth_reading(name));
        let columns = names.filter_map(|name| Labelled::inferable(obs, name, "donors", findings));
        columns.filter_map(|column| Candidate::new(column, cells)).collect()
    };
    let mut candidates = search(&|name| names::replicate(name).is_some());
    if candidates.is_empty() {
        candidates = search(&|name| {
            names::cell_type(name).is_none()
                && names::replicate(name).is_none()
                && (!names::is_trait(name) || name.eq_ignore_ascii_case("batch"))
        });
    }
    candidates.sort_by_key(|candidate| {
        let is_vague = candidate.name.is_none() && !names::is_identifier(&candidate.column.name);
        (candidate.is_shared_run, candidate.name, is_vague, candidate.donors)
    });
    // A vaguely named column that holds whole samples is their donor.
    let holds_best = |other: &Candidate| {
        let best = &candidates[0];
        best.name == Some(ReplicateName::Sample)
            && other.name == Some(ReplicateName::Partial)
            && !other.is_shared_run
            && other.donors < best.donors
            && best.column.nests_in(&other.column, cells)
    };
    let chosen = candidates.iter().position(holds_best).unwrap_or(0);
    let best = (!candidates.is_empty()).then(|| candidates.remove(chosen))?;

    let key = &best.column.name;
    findings.inferred.push("donor_key".into());
    findings.note(format!("Donors were taken from '{key}' ({} of them).", best.donors));
    if best.name.is_none() {
        findings.warn(format!(
            "No column is named like a donor; '{key}' was taken because each of its levels lies \
             in one group, so set donor_key if that is wrong."
        ));
    }
    if best.is_shared_run || (best.spans_groups && best.name == Some(ReplicateName::Sample)) {
        findings.warn(format!(
            "Levels of '{key}' occur in both groups, so they were paired as one donor each; set \
             donor_key if they are lanes or replicate numbers."
        ));
    }
    candidates.retain(|one| (one.is_shared_run, one.name) == (best.is_shared_run, best.name));
    let rivals = candidates.iter().map(|other| &other.column).filter(|other| match best.name {
        Some(_) => !other.nests_in(&best.column, cells),
        None => !other.same_groups(&best.column, cells),
    });
    best.column.warn_of_rivals(rivals, ["donors", "donor_key"], findings);
    Some(best.column)
}
