//! A study: which workflows to compare, on which indications.

mod file;

use std::path::{Path, PathBuf};

pub use file::Limits;
pub(crate) use file::{Entry, File, Variant};
use genesift_core::files::Guard;

use crate::truth::checked_id;
use crate::{Error, Result, Service, Truth, files};

/// A checked study file. docs/evaluation.md describes the format.
#[derive(Clone, Debug)]
pub struct Study {
    /// Takes each indication's truth from `<truths>/<name>`, as [`Study::fetch_truths`] writes them.
    pub truths: Option<PathBuf>,
    /// Uses this many threads, whatever the file says. Results do not depend on it.
    pub threads: Option<usize>,
    pub(crate) guard: Guard,
    /// What the file's paths are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) file: File,
    /// Ablations last.
    pub(crate) variants: Vec<Variant>,
}

impl Study {
    /// Reads a study file. The files that it names are opened only when they are needed, and
    /// `guard` says what its results may replace.
    pub fn read(path: &Path, guard: Guard) -> Result<Self> {
        let file: File = files::read_versioned(path, "study file")?;
        let variants = file.check().map_err(|problem| Error::content(path, problem))?;
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let guard = guard.reading([path]);
        Ok(Self { truths: None, threads: None, guard, folder, file, variants })
    }

    /// The names of the indications, in file order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.file.indications.iter().map(|entry| entry.name.as_str())
    }

    /// Builds each indication's truth from the service and, if all succeed, writes each into
    /// `folder/<name>`. It passes over those that name no truth and whose `disease_id` is free text.
    pub fn fetch_truths(&self, service: &Service, folder: &Path) -> Result<Vec<(&str, Truth)>> {
        let (mut ids, mut truths) = (Vec::new(), Vec::new());
        for entry in self.file.indications.iter().filter(|entry| !entry.is_data_only()) {
            let missing = || Error::Input("It has no disease_id; add one to the study.".into());
            let id = entry.disease_id.as_deref().ok_or_else(missing).and_then(checked_id);
            ids.push((entry.name.as_str(), id.map_err(Error::within(&entry.name))?));
        }
        let places = Vec::from_iter(ids.iter().map(|(name, _)| Truth::place(&folder.join(name))));
        files::check(&places, &self.guard)?;
        for (name, id) in ids {
            truths.push((name, Truth::fetch(&id, service).map_err(Error::within(name))?));
        }
        let texts = truths.iter().flat_map(|(_, truth)| truth.texts()).collect();
        files::write(&places, texts, &self.guard).map(|()| truths)
    }
}
