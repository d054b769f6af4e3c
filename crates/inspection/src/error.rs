//! What can stop an inspection. All of it is bad input.

/// One sentence: the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The AnnData file cannot be read.
    #[error(transparent)]
    Data(#[from] genesift_anndata::Error),
    /// The text file cannot be read.
    #[error(transparent)]
    Text(#[from] genesift_text::Error),
    /// The table is not a sample sheet.
    #[error("{0}")]
    Sheet(String),
    /// There is no such group to draft params for.
    #[error("{0}")]
    Group(String),
}

impl Error {
    /// Whether the file is missing or unreadable, as opposed to wrong.
    pub fn is_io(&self) -> bool {
        match self {
            Self::Data(error) => error.is_io(),
            Self::Text(error) => error.is_io(),
            Self::Sheet(_) | Self::Group(_) => false,
        }
    }
}

/// The result of inspecting.
pub type Result<T, E = Error> = std::result::Result<T, E>;
