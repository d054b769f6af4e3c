//! Where the results of a run go.

mod checksums;
mod earlier;

use std::collections::HashSet;
use std::ffi::OsString;
use std::iter::once;
use std::path::{Path, PathBuf};

pub use checksums::{RunTable, record_with_checksums};
use genesift_core::files::{Guard, check_writable, write_all};

use crate::biology::Biology;
use crate::{Ranking, Result, Workflow};

const RANKING: &str = "csv";
const EVIDENCE: &str = "evidence.csv";
const EFFECTS: &str = "effects.csv";
const RECORD: &str = "run.json";
const ABUNDANCE: &str = "abundance.csv";
const PATHWAYS: &str = "pathways.csv";
const PROTEINS: &str = "proteins.csv";
/// The tables that only the run of a cohort has.
const BIOLOGY: [&str; 3] = [ABUNDANCE, PATHWAYS, PROTEINS];
/// What follows a run's stem in the name of its page.
pub const PAGE: &str = "html";
const DEFAULT_STEM: &str = "ranked_targets";
/// A ranking's name loses one of these to give the stem.
const TABLE_ENDINGS: [&str; 3] = ["csv", "tsv", "txt"];

/// The names of a run's files, and what they may replace.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    stem: PathBuf,
    names_workflow: bool,
    /// The ranking's own name, where the user gave one that does not end in `.csv`.
    ranking: Option<PathBuf>,
    guard: Guard,
    /// The endings of the optional files that the run writes.
    extras: Vec<&'static str>,
    /// What the record has in place of a workflow, where another command ranks.
    command: Option<&'static str>,
}

impl Destination {
    /// `folder/ranked_targets_<workflow>.csv`.
    pub fn in_folder(folder: &Path) -> Self {
        Self { stem: folder.join(DEFAULT_STEM), names_workflow: true, ..Self::default() }
    }

    /// The ranking at `path` or, with `several` workflows, at `<stem>_<workflow>.csv`.
    pub fn at(path: &Path, several: bool) -> Self {
        let ranking = (!several).then(|| path.to_owned());
        let extension = path.extension().unwrap_or_default();
        let is_table = TABLE_ENDINGS.iter().any(|ending| extension.eq_ignore_ascii_case(ending));
        let stem = if is_table && !path.is_dir() { path.with_extension("") } else { path.into() };
        Self { stem, names_workflow: several, ranking, ..Self::default() }
    }

    /// With another guard than the default one.
    #[must_use]
    pub fn guarded(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    /// For a run that, if `is_written`, also has the page or the table of cells of this ending.
    #[must_use]
    pub fn with_extra(mut self, ending: &'static str, is_written: bool) -> Self {
        self.extras.extend(is_written.then_some(ending));
        self
    }

    /// For the ranking of another command, which replaces only that command's results.
    #[must_use]
    pub fn of_command(self, command: &'static str) -> Self {
        Self { command: Some(command), ..self }
    }

    /// A destination for each case label, with the label in its names as far as is safe there.
    pub fn for_each_case<'a>(&self, labels: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        const LONGEST: usize = 40;
        let mut taken = HashSet::new();
        let of_label = |label: &str| {
            let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let plain: String = Vec::from_iter(words).join("_").chars().take(LONGEST).collect();
            let mut names = once(plain.clone()).chain((2..).map(|at| format!("{plain}_{at}")));
            // Many file systems ignore letter case.
            let name = names.find(|name| !name.is_empty() && taken.insert(name.to_lowercase()));
            let stem = self.stem_and(format!("_{}", name.unwrap_or_default()));
            Self { stem, ranking: None, ..self.clone() }
        };
        labels.into_iter().map(of_label).collect()
    }

    /// The file of `workflow` that ends in `.<ending>`.
    pub fn path(&self, workflow: Workflow, ending: &str) -> PathBuf {
        match &self.ranking {
            Some(path) if ending == RANKING => path.clone(),
            _ if self.names_workflow => self.stem_and(format!("_{workflow}.{ending}")),
            _ => self.stem_and(format!(".{ending}")),
        }
    }

    fn stem_and(&self, suffix: String) -> PathBuf {
        OsString::from_iter([self.stem.as_os_str(), suffix.as_ref()]).into()
    }

    /// The ranking, the evidence and the run record of `workflow`.
    pub fn paths(&self, workflow: Workflow) -> [PathBuf; 3] {
        [RANKING, EVIDENCE, RECORD].map(|ending| self.path(workflow, ending))
    }

    /// The files that any command's ranking has: those, then the effects.
    pub fn all_paths(&self, workflow: Workflow) -> Vec<PathBuf> {
        [RANKING, EVIDENCE, RECORD, EFFECTS].map(|ending| self.path(workflow, ending)).into()
    }

    /// Every file that [`Destination::write`] writes for `ranking`.
    pub fn written(&self, ranking: &Ranking) -> Vec<PathBuf> {
        let biology =
            BIOLOGY.iter().filter(|&&one| one != PROTEINS || ranking.biology.proteins.is_some());
        let biology = biology.map(|ending| self.path(ranking.workflow, ending));
        self.all_paths(ranking.workflow).into_iter().chain(biology).collect()
    }

    /// Fails now, not after a long run, where something is in the way. Creates nothing that stays.
    pub fn check(&self, workflows: &[Workflow]) -> Result<()> {
        for &workflow in workflows {
            self.all_paths(workflow).iter().try_for_each(|path| check_writable(path))?;
            self.check_earlier(workflow)?;
        }
        Ok(())
    }

    /// Writes each ranking's files and the `extra` ones, in place of all of an earlier run's.
    /// No file is replaced until all are whole.
    pub fn write(&self, rankings: &[Ranking], mut extra: Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
        let mut earlier = Vec::new();
        for ranking in rankings {
            self.check_earlier(ranking.workflow)?;
            earlier.extend(self.earlier_extras(ranking.workflow));
            extra.extend(self.files(ranking));
        }
        Ok(write_all(&extra, &earlier)?)
    }

    /// The names and the contents of a ranking's files.
    pub fn files(&self, ranking: &Ranking) -> Vec<(PathBuf, Vec<u8>)> {
        let (table, evidence, effects) =
            (ranking.to_csv(), ranking.evidence_table().to_csv(), ranking.effects_table().to_csv());
        let Biology { abundance, pathways, proteins } = &*ranking.biology;
        let mut biology = vec![abundance.table().to_csv(), pathways.table().to_csv()];
        biology.extend(proteins.iter().map(|one| one.table().to_csv()));
        let record =
            record_with_checksums(&ranking.record, [&table, &evidence, &effects], &biology);
        let contents = [table, evidence, record, effects].into_iter().chain(biology);
        self.written(ranking).into_iter().zip(contents.map(String::into_bytes)).collect()
    }
}
