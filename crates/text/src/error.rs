//! Why a text file could not be read.

use std::io;
use std::path::{Path, PathBuf};

/// One sentence that names the file, the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    #[error("Cannot read {}: {source}; check the path and its permissions.", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: io::Error,
    },
    /// The file holds something else than it should.
    #[error("{} {problem}.", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// The rest of the sentence, after the file's name.
        problem: String,
    },
}

impl Error {
    /// Whether the file could not be read at all, as opposed to holding the wrong thing.
    pub fn is_io(&self) -> bool {
        matches!(self, Self::Io { .. })
    }

    pub(crate) fn content(path: &Path, problem: impl Into<String>) -> Self {
        Self::Content { path: path.to_owned(), problem: problem.into() }
    }
}

/// A value cut to a length that fits in a message.
pub(crate) fn excerpt(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}
