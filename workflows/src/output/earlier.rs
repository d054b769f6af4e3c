//! Recognises the files that an earlier run left at a destination.

use std::path::{Path, PathBuf};

use genesift_core::Error;
use genesift_core::files::{opening, stored_header, stored_json};
use genesift_core::text::Table;

use super::{
    ABUNDANCE, BIOLOGY, DEFAULT_STEM, Destination, EFFECTS, EVIDENCE, PAGE, PATHWAYS, PROTEINS,
    RANKING, RECORD, RunTable, TABLE_ENDINGS,
};
use crate::{CellTable, Workflow};

/// The files that an earlier ranking may have had, and a new one may lack.
const OPTIONAL: [&str; 5] = [PAGE, CellTable::ENDING, ABUNDANCE, PATHWAYS, PROTEINS];

impl Destination {
    /// The page and the further tables that an earlier run left. They go with it.
    pub fn earlier_extras(&self, workflow: Workflow) -> Vec<PathBuf> {
        let earlier = OPTIONAL.into_iter().filter(|ending| self.is_earlier(workflow, ending));
        earlier.map(|ending| self.path(workflow, ending)).collect()
    }

    /// Fails unless the guard lets go every file that the run would replace or remove.
    pub(super) fn check_earlier(&self, workflow: Workflow) -> Result<(), Error> {
        let is_touched = |ending: &&str| {
            self.extras.contains(ending)
                || (self.command.is_none() && BIOLOGY.contains(ending))
                || self.is_earlier(workflow, ending)
        };
        let extras = OPTIONAL.into_iter().filter(is_touched);
        let other = self.other_ranking(workflow);
        let kind = match (&other, self.command) {
            (Some(other), _) => format!("this ranking's, but that of {}", other.display()),
            (None, Some(command)) => format!("an earlier result of `rank {command}`"),
            (None, None) => "part of an earlier run".to_owned(),
        };
        for ending in [RANKING, EVIDENCE, RECORD, EFFECTS].into_iter().chain(extras) {
            let is_earlier = || other.is_none() && self.is_earlier(workflow, ending);
            self.guard.check(&self.path(workflow, ending), &kind, is_earlier)?;
        }
        Ok(())
    }

    fn is_earlier(&self, workflow: Workflow, ending: &str) -> bool {
        let ([_, evidence, record], path) = (self.paths(workflow), self.path(workflow, ending));
        if !has_mark(&path, ending) {
            return false;
        }
        // Any tool writes `gene,score`, so that alone counts only under a name of ours.
        if !has_mark(&record, RECORD) {
            return self.has_default_name() || has_mark(&evidence, EVIDENCE);
        }
        let stored = stored_json(&record);
        let name = stored["workflow"].as_str().unwrap_or_default();
        let is_own =
            self.command.map_or_else(|| name.parse::<Workflow>().is_ok(), |own| own == name);
        // A column that was added holds somebody's work.
        let columns = stored["checksums"]["columns"][ending].as_u64();
        is_own
            && columns.is_none_or(|written| stored_header(&path).len() as u64 <= written)
            && (ending != RANKING || self.has_default_name() || is_recorded(&path, &record))
    }

    fn has_default_name(&self) -> bool {
        self.stem.file_name().unwrap_or_default().to_string_lossy().starts_with(DEFAULT_STEM)
    }

    /// A ranking that differs from this one in its ending alone, and owns the files beside both.
    fn other_ranking(&self, workflow: Workflow) -> Option<PathBuf> {
        let [own, _, record] = self.paths(workflow);
        let stem = record.with_extension("").with_extension("");
        let others = TABLE_ENDINGS.map(|ending| stem.with_added_extension(ending));
        let other =
            others.into_iter().chain([stem]).find(|one| *one != own && has_mark(one, RANKING))?;
        let is_owner = self.ranking.is_none() && self.has_default_name()
            || has_mark(&own, RANKING) && is_recorded(&own, &record);
        (!is_owner).then_some(other)
    }
}

fn is_recorded(ranking: &Path, record: &Path) -> bool {
    let verify = |table| RunTable::Ranking.verify(&table, ranking, record);
    Table::read(ranking, &[]).and_then(verify).is_ok()
}

/// Whether the file at `path` looks like ours of that ending.
fn has_mark(path: &Path, ending: &str) -> bool {
    let starts_with = |columns: &str| stored_header(path).join(",").starts_with(columns);
    match ending {
        RANKING => stored_header(path) == ["gene", "score"],
        EVIDENCE => starts_with("gene,rank,score,direction,"),
        EFFECTS => starts_with("gene,cell_type,log2_fold_change,standard_error,"),
        ABUNDANCE => starts_with("cell_type,share_control,share_case,"),
        PATHWAYS => starts_with("set,cell_type,genes,score,"),
        PROTEINS => starts_with("protein,cell_type,log2_fold_change,"),
        RECORD => stored_json(path)["product"] == "genesift",
        PAGE => opening(path).contains("genesift-format-version"),
        _ => starts_with("cell,association"),
    }
}
