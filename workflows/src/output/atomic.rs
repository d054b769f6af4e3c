//! Writes files so that they appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Writes every file beside its place, and only then renames them all. Makes missing folders.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut staged = Vec::new();
    for (path, contents) in files {
        let stage = || {
            refuse_unless_file(path)?;
            fs::create_dir_all(folder_of(path))?;
            let mut file = temporary(folder_of(path))?;
            file.as_file_mut().write_all(contents)?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        staged.push(stage().map_err(at(path))?);
    }
    for (file, (path, _)) in staged.into_iter().zip(files) {
        file.persist(path).map_err(|failure| at(path)(failure.error))?;
    }
    Ok(())
}

pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Output { path: path.to_owned(), source }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Renaming over a folder would fail half way, and over a device would destroy it.
pub(super) fn refuse_unless_file(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => {
            Err(io::Error::other("it is a folder or a device, not a file"))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

pub(super) fn temporary(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened as any new file is, so that results get the user's usual permissions.
    tempfile::Builder::new().prefix(".genesift-").make_in(folder, |path| fs::File::create_new(path))
}
