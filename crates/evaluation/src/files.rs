//! Writes results whole or not at all, and reads our own JSON back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use genesift_core::files::{Guard, check_writable, stored_json, write_all};
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The version of every file format that this crate reads or writes.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// Where one result goes. That is known before the work, which a refusal can then spare.
pub(crate) struct Place {
    /// Its JSON record comes last.
    pub files: Vec<PathBuf>,
    /// An earlier result is known by a record that has this key.
    pub key: &'static str,
    /// Files that an earlier result may have, and that go with it.
    pub superseded: Vec<PathBuf>,
}

/// Fails unless results may be written to the `places`. Returns the earlier files that would go.
pub(crate) fn check(places: &[Place], guard: &Guard) -> Result<Vec<PathBuf>> {
    let mut stale = Vec::new();
    for Place { files, key, superseded } in places {
        let stored = stored_json(files.last().expect("a result has a record"));
        let is_earlier = stored["format_version"].is_u64() && stored.get(key).is_some();
        let superseded = superseded.iter().filter(|_| is_earlier);
        for path in files.iter().chain(superseded.clone()) {
            guard.check(path, "part of an earlier result", || is_earlier)?;
        }
        files.iter().try_for_each(|path| check_writable(path))?;
        stale.extend(superseded.cloned());
    }
    Ok(stale)
}

/// Gives each file of the `places` its text. None replaces an earlier one until all are on disk.
pub(crate) fn write(places: &[Place], texts: Vec<String>, guard: &Guard) -> Result<()> {
    let paths = places.iter().flat_map(|place| place.files.clone());
    let files = paths.zip_eq(texts.into_iter().map(String::into_bytes)).collect_vec();
    Ok(write_all(&files, &check(places, guard)?)?)
}

pub(crate) fn json(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(record).expect("results have string keys") + "\n"
}

/// Reads a JSON file that carries a `format_version`; `kind` says what it should be.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path, kind: &str) -> Result<T> {
    let value = genesift_core::text::read_json(path)?;
    let version = value["format_version"].as_u64().unwrap_or_default();
    if version > FORMAT_VERSION.into() {
        let why = format!("has format version {version}, which needs a newer genesift; upgrade it");
        return Err(Error::content(path, why));
    }
    serde_path_to_error::deserialize(value).map_err(|cause| {
        Error::content(path, format!("is not a valid {kind} ({cause}); see docs/evaluation.md"))
    })
}

/// What a folder holds, in order.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || -> io::Result<Vec<_>> { fs::read_dir(folder)?.map(|x| Ok(x?.path())).collect() };
    let mut paths = read().map_err(genesift_core::Error::reading(folder))?;
    paths.sort();
    Ok(paths)
}

/// The last part of a path: all that results record of where an input lies.
pub(crate) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
