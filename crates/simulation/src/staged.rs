//! Files that appear whole or not at all.

use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempPath;

use crate::Error;

/// A temporary file beside its destination, removed unless it is published.
pub(crate) struct Staged {
    pub temporary: TempPath,
    pub destination: PathBuf,
}

impl Staged {
    pub fn new(destination: &Path) -> Result<Self, Error> {
        if destination.is_dir() || destination.file_name().is_none() {
            return Err(Error::write(destination, "it is a folder"));
        }
        if destination.exists() && !destination.is_file() {
            return Err(Error::write(destination, "it is not a regular file"));
        }
        // Creating the file ourselves gives it ordinary permissions, not a temporary file's.
        let file = tempfile::Builder::new()
            .prefix(".genesift-")
            .make_in(folder(destination), |path| std::fs::File::create_new(path))
            .map_err(|error| Error::write(destination, error.kind()))?;
        Ok(Self { temporary: file.into_temp_path(), destination: destination.to_owned() })
    }

    pub fn json(destination: &Path, value: &impl Serialize) -> Result<Self, Error> {
        let staged = Self::new(destination)?;
        let text = serde_json::to_string_pretty(value).map_err(|e| Error::write(destination, e))?;
        std::fs::write(&staged.temporary, text + "\n").map_err(|e| Error::write(destination, e))?;
        Ok(staged)
    }

    pub fn folder(&self) -> &Path {
        folder(&self.destination)
    }

    pub fn publish(self) -> Result<(), Error> {
        self.temporary.persist(&self.destination).map_err(|e| Error::write(&self.destination, e))
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
