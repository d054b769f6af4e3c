//! The entries of obsm, which are opened only when they are wanted.

use crate::MatrixPart;
use crate::storage::{Store, indexed};

/// An entry of obsm, not yet opened.
pub(crate) enum Entry {
    Stored(Store, String),
    Lent(MatrixPart),
}

impl Entry {
    /// With its name. Nothing in obsm is worth failing for.
    pub fn list(store: &Store) -> Vec<(String, Self)> {
        let plain =
            || store.children("obsm").ok().map(|all| all.into_iter().map(|n| (n.clone(), n)));
        let members =
            indexed::members(store, "obsm").ok().flatten().or_else(|| Some(plain()?.collect()));
        let entry = |(name, child)| (name, Self::Stored(store.clone(), format!("obsm/{child}")));
        members.into_iter().flatten().map(entry).collect()
    }
}
