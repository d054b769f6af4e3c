//! The cells that a study uses, as the design takes shape.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

/// A cell that the study uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placed {
    pub row: usize,
    pub is_case: bool,
    pub unit: u32,
    pub cell_type: Option<u32>,
    /// Its level in the design's [`Mix`](super::Mix).
    pub level: u8,
    /// What tells a donor's samples of one group apart: the phenotype's rank, the visit or the level.
    pub stage: u16,
}

// The stages of a trial's cells.
pub(super) const FOLLOW_UP: u16 = 0;
pub(super) const BASELINE: u16 = 1;
/// At baseline, where a donor who is not yet treated may have no group's label.
pub(super) const UNASSIGNED: u16 = 2;

impl Placed {
    /// 0 for a control, and 1 for a case.
    pub fn group(&self) -> usize {
        self.is_case.into()
    }
}

/// Keeps the items that pass `test`, and says how many did not.
pub(super) fn keep<T>(items: &mut Vec<T>, test: impl FnMut(&T) -> bool) -> usize {
    let before = items.len();
    items.retain(test);
    before - items.len()
}

/// The values of each key, in the order that the keys are first seen.
pub(crate) fn grouped<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Numbers keys in the order that they are first seen, so that no result hangs on a label's text.
pub(crate) struct FirstSeen<K>(IndexSet<K>);

impl<K: Hash + Eq> FirstSeen<K> {
    pub fn new() -> Self {
        Self(IndexSet::new())
    }

    pub fn number(&mut self, key: K) -> u32 {
        self.0.insert_full(key).0 as u32
    }

    pub fn into_keys(self) -> impl Iterator<Item = K> {
        self.0.into_iter()
    }
}
