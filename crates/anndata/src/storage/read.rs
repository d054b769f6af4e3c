//! Typed reads of any range of an array, whatever its chunks.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{Array, number::Target};
use crate::{Result, limits};

/// A reusable buffer of bytes, aligned for any number type.
#[derive(Default)]
pub struct Scratch(Vec<u64>);

impl Scratch {
    pub fn bytes(&mut self, part: &str, length: usize) -> Result<&mut [u8]> {
        let words = limits::room(part, &mut self.0, length.div_ceil(8))?;
        Ok(&mut bytemuck::cast_slice_mut(words)[..length])
    }
}

/// Fills `out` from `read`, which yields the array's own type: directly, where the types agree.
pub fn typed<T: Target>(
    array: &dyn Array,
    out: &mut [T],
    scratch: &mut Scratch,
    read: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    let stored = array.outline().number_type()?;
    if T::SAME_BYTES.contains(&stored) {
        return read(bytemuck::cast_slice_mut(out));
    }
    let bytes = scratch.bytes(&array.outline().path, out.len() * stored.width())?;
    read(bytes)?;
    stored.convert(bytes, out);
    Ok(())
}

/// Reads the whole of a scalar or one-dimensional array.
pub fn whole<T: Target>(array: &dyn Array) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let out = limits::room(&array.outline().path, &mut values, array.outline().len())?;
    Ranges::new(array).read(0, out, &mut Scratch::default())?;
    Ok(values)
}

/// Reads disjoint ranges of a one-dimensional array from several threads.
///
/// A chunk that ranges share is decoded by whichever needs it first, and kept until all of it has
/// been taken.
pub struct Ranges<'a> {
    array: &'a dyn Array,
    shared: Mutex<HashMap<usize, SharedChunk>>,
}

struct SharedChunk {
    unread: usize,
    decoded: Arc<Mutex<Option<Scratch>>>,
}

impl<'a> Ranges<'a> {
    pub fn new(array: &'a dyn Array) -> Self {
        Self { array, shared: Mutex::default() }
    }

    pub fn read<T: Target>(
        &self,
        mut start: usize,
        mut out: &mut [T],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let array = self.array;
        if out.is_empty() {
            return Ok(());
        }
        let Some(&[length]) = array.outline().chunk.as_deref() else {
            return typed(array, out, scratch, |bytes| array.read_run(start, bytes));
        };
        while !out.is_empty() {
            let (chunk, offset) = (start / length, start % length);
            let (piece, rest) = out.split_at_mut((length - offset).min(out.len()));
            if piece.len() == length {
                typed(array, piece, scratch, |bytes| array.read_chunk(&[chunk], bytes))?;
            } else {
                self.read_shared(chunk, length, offset, piece)?;
            }
            start += piece.len();
            out = rest;
        }
        Ok(())
    }

    fn read_shared<T: Target>(
        &self,
        chunk: usize,
        length: usize,
        offset: usize,
        out: &mut [T],
    ) -> Result<()> {
        let outline = self.array.outline();
        let stored = outline.number_type()?;
        let slot = {
            let mut shared = lock(&self.shared);
            let unread = length.min(outline.len() - chunk * length);
            let entry =
                shared.entry(chunk).or_insert(SharedChunk { unread, decoded: Arc::default() });
            entry.unread = entry.unread.saturating_sub(out.len());
            let slot = Arc::clone(&entry.decoded);
            if entry.unread == 0 {
                shared.remove(&chunk);
            }
            slot
        };
        let size = length * stored.width();
        let mut slot = lock(&slot);
        let decoded = match &mut *slot {
            Some(decoded) => decoded,
            empty => {
                let mut decoded = Scratch::default();
                self.array.read_chunk(&[chunk], decoded.bytes(&outline.path, size)?)?;
                empty.insert(decoded)
            }
        };
        stored.convert(&decoded.bytes(&outline.path, size)?[offset * stored.width()..], out);
        Ok(())
    }
}

/// Locks a mutex whose contents stay valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
