//! Tells whether a data file or store has changed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{Error, files};

/// The SHA-256 of a file's content, or of the names and contents of everything in a folder.
///
/// Sizes and times would not do: an edit can keep both, and a copy to a cluster's node changes the time.
pub(crate) fn sha256(path: &Path) -> Result<String, Error> {
    if path.is_file() {
        return of_file(path).map_err(|cause| Error::read(path, cause));
    }
    let list =
        || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut children = list().map_err(|cause| Error::read(path, cause))?;
    // What is neither, such as a dangling link, is nothing to the reader either.
    children.retain(|child| child.is_file() || child.is_dir());
    children.sort();
    let line = |child: &Path| Ok(format!("{} {}\0", sha256(child)?, files::name(child)));
    let lines = children.iter().map(|child| line(child)).collect::<Result<String, Error>>()?;
    Ok(files::sha256(lines))
}

fn of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut block) = (File::open(path)?, Sha256::new(), Vec::new());
    while file.by_ref().take(1 << 20).read_to_end(&mut block)? > 0 {
        hasher.update(&block);
        block.clear();
    }
    Ok(files::hex(&hasher.finalize()))
}
