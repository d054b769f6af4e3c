//! Sharing work between threads. A lock's contents stay valid even if a holder panicked.

use std::sync::{Mutex, MutexGuard, PoisonError};

use genesift_core::Monitor;
use rayon::prelude::*;

use crate::Result;

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn into_inner<T>(shared: Mutex<T>) -> T {
    shared.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` in parallel, and keeps their order. Through a bridge, a thread that waits for help
/// with one item cannot begin another, so memory holds the work of one item per thread.
pub(crate) fn one_per_thread<T: Send, U: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    monitor: &Monitor,
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let done = items.into_iter().enumerate().par_bridge().map(|(at, item)| {
        monitor.check()?;
        Ok((at, work(item)?))
    });
    let mut done = done.collect::<Result<Vec<_>>>()?;
    done.sort_by_key(|one| one.0);
    Ok(done.into_iter().map(|one| one.1).collect())
}
