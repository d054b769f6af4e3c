//! Bottom-k sampling of cells, by a seeded hash of what they hold.
//!
//! A key from the cell's place in the file would give another sample for the same cells in
//! another order. Which cells have the lowest keys does not depend on the order of threads either.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::numerics::random::{Purpose, draw};
use crate::sync::{into_inner, lock};

/// A cell's turn to be sampled, the lowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64, u64);

impl Key {
    /// `depths` are the cell's counts in all genes and in some. Unlike its number of features, they
    /// do not change where a file splits a gene in two. Its `number` only separates ties.
    pub fn new(seed: u64, depths: [f32; 2], number: usize) -> Self {
        let content = u64::from(depths[0].to_bits()) << 32 | u64::from(depths[1].to_bits());
        Self(draw(seed, Purpose::Sampling, content), draw(seed, Purpose::Sampling, number as u64))
    }
}

/// A sample may fall short of its quota by one part in this many, rather than cut among ties.
const SLACK: usize = 10;

/// Several samples, each of which keeps its quota of the items with the lowest keys.
pub(super) struct Reservoirs<T>(Vec<(usize, Mutex<BTreeMap<Key, T>>)>);

impl<T: Clone> Reservoirs<T> {
    pub fn new(quotas: &[usize]) -> Self {
        Self(quotas.iter().map(|&quota| (quota, Mutex::default())).collect())
    }

    /// One more than the quota shows whether the cut falls among ties.
    fn room(&self, sample: usize) -> usize {
        self.0[sample].0 + usize::from(self.0[sample].0 >= SLACK)
    }

    /// Offers an item to two of the samples. It is made only if one of them wants it.
    pub fn offer(&self, samples: [usize; 2], key: Key, make: impl FnOnce() -> T) {
        let kept = |at: usize| lock(&self.0[at].1);
        let wants = samples.map(|at| {
            let kept = kept(at);
            kept.len() < self.room(at) || kept.last_key_value().is_some_and(|last| key < *last.0)
        });
        let Some(item) = wants.contains(&true).then(make) else { return };
        for (at, _) in samples.into_iter().zip(wants).filter(|(_, wants)| *wants) {
            let mut kept = kept(at);
            kept.insert(key, item.clone());
            if kept.len() > self.room(at) {
                kept.pop_last();
            }
        }
    }

    /// Each sample, by rising key, so that any first part of it is a sample too.
    pub fn into_samples(self) -> Vec<Vec<T>> {
        let sample = |(quota, kept): (usize, Mutex<BTreeMap<Key, T>>)| {
            let mut kept = into_inner(kept);
            if let Some(&Key(content, _)) = kept.keys().nth(quota) {
                // Only the order of the file could choose among ties, so a few are all left out.
                let untied = kept.range(..Key(content, 0)).count();
                let size = if SLACK * (quota - untied) <= quota { untied } else { quota };
                kept = kept.into_iter().take(size).collect();
            }
            kept.into_values().collect()
        };
        self.0.into_iter().map(sample).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_follows_the_cells_and_the_seed_and_not_their_order() {
        let sample = |seed: u64, depths: Vec<usize>| {
            let reservoirs = Reservoirs::new(&[200, 0]);
            for (number, depth) in depths.into_iter().enumerate() {
                reservoirs.offer([0, 1], Key::new(seed, [depth as f32, 9.0], number), || depth);
            }
            reservoirs.into_samples()
        };
        let first = sample(0, (0..1000).collect());
        assert_eq!(first, sample(0, (0..1000).rev().collect()));
        assert_ne!(first, sample(1, (0..1000).collect()));
        assert_eq!((first[0].len(), first[1].len()), (200, 0));
        let tied = |order: Vec<usize>| {
            let reservoirs = Reservoirs::new(&[101, 0]);
            for (number, cell) in order.into_iter().enumerate() {
                reservoirs.offer([0, 1], Key::new(0, [(cell / 4) as f32, 9.0], number), || cell);
            }
            reservoirs
                .into_samples()
                .remove(0)
                .into_iter()
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(tied((0..1000).collect()), tied((0..1000).rev().collect()));
        assert!((70..130).contains(&first[0].iter().filter(|&&depth| depth < 500).count()));
    }
}
