//! Finds a chunk's bytes: in a file of its own, or inside one or more levels of shards.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
};

use super::{
    codecs,
    files::Files,
    metadata::{Metadata, Sharding},
};
use crate::{
    Error, Result, limits,
    storage::{guard::guard, product, read::lock},
};

/// Indexes and decoded shards are kept up to this size, or two for each thread if that is more.
const KEPT_BYTES: usize = 128 << 20;
/// Both words of the index entry of a chunk that was not written.
const UNWRITTEN: u64 = u64::MAX;

/// Stored bytes: a range of a file, or of a shard that had to be decoded whole.
#[derive(Clone)]
pub struct Span {
    key: Arc<str>,
    decoded: Option<Arc<Vec<u8>>>,
    range: Range<usize>,
}

impl Span {
    pub fn read(&self, files: &Files) -> Result<Vec<u8>> {
        match &self.decoded {
            Some(bytes) => Ok(bytes[self.range.clone()].to_vec()),
            None => files.read(&self.key, self.range.clone()),
        }
    }

    fn part(&self, start: u64, length: u64) -> Option<Self> {
        let end = start.checked_add(length).filter(|&end| end <= self.range.len() as u64)?;
        let range = self.range.start + start as usize..self.range.start + end as usize;
        Some(Self { range, ..self.clone() })
    }
}

struct Shard {
    span: Span,
    /// The start and the length of each chunk.
    index: Vec<u64>,
}

/// The opened shards of one array, by level and position.
#[derive(Default)]
pub struct Shards(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    shards: HashMap<(usize, Vec<usize>), Arc<Shard>>,
    bytes: usize,
}

impl Shards {
    /// Where the innermost chunk at `position` is stored, if it was written.
    pub fn find(
        &self,
        files: &Files,
        array: &Metadata,
        position: &[usize],
    ) -> Result<Option<Span>> {
        self.find_within(files, array, array.sharding.len(), position)
    }

    /// As [`Shards::find`], for a piece that lies `depth` levels of shards deep.
    fn find_within(
        &self,
        files: &Files,
        array: &Metadata,
        depth: usize,
        position: &[usize],
    ) -> Result<Option<Span>> {
        let Some(level) = depth.checked_sub(1) else {
            let key = array.key(position);
            let length = files.length(&key)?;
            return Ok(length.map(|length| Span {
                key: key.into(),
                decoded: None,
                range: 0..length,
            }));
        };
        let sharding = &array.sharding[level];
        let axes = || position.iter().zip(&sharding.chunks);
        let id = (level, axes().map(|(at, chunks)| at / chunks).collect::<Vec<_>>());
        let kept = lock(&self.0).shards.get(&id).cloned();
        let shard = match kept {
            Some(shard) => shard,
            None => match self.find_within(files, array, level, &id.1)? {
                Some(span) => self.keep(id, open(files, &array.outline.path, sharding, span)?),
                None => return Ok(None),
            },
        };
        let step = |slot: usize, (at, chunks): (&usize, &usize)| slot * chunks + at % chunks;
        let slot =
            if sharding.column_major { axes().rev().fold(0, step) } else { axes().fold(0, step) };
        match (shard.index[2 * slot], shard.index[2 * slot + 1]) {
            (UNWRITTEN, UNWRITTEN) => Ok(None),
            (start, length) => shard.span.part(start, length).map(Some).ok_or_else(|| {
                Error::damaged(&array.outline.path, "a chunk lies outside its shard")
            }),
        }
    }

    fn keep(&self, id: (usize, Vec<usize>), shard: Shard) -> Arc<Shard> {
        let mut kept = lock(&self.0);
        if kept.bytes > KEPT_BYTES && kept.shards.len() >= 2 * rayon::current_num_threads() {
            *kept = Kept::default();
        }
        let decoded = if shard.span.decoded.is_some() { shard.span.range.len() } else { 0 };
        kept.bytes += size_of_val(&shard.index[..]) + decoded;
        Arc::clone(kept.shards.entry(id).or_insert(Arc::new(shard)))
    }
}

fn open(files: &Files, path: &str, sharding: &Sharding, mut span: Span) -> Result<Shard> {
    let corrupt = || Error::damaged(path, "a shard is truncated or corrupt");
    if !sharding.codecs.is_empty() {
        let (stored, limit) = (span.read(files)?, limits::most_in_chunk(files.size));
        let whole =
            guard(path, || codecs::decode(&sharding.codecs, stored, limit).map_err(|_| corrupt()))?;
        span = Span { key: span.key, range: 0..whole.len(), decoded: Some(Arc::new(whole)) };
    }
    let checksums = 4 * sharding.index_codecs.len();
    let size = product(&sharding.chunks).saturating_mul(16).saturating_add(checksums);
    let start = if sharding.index_is_first { 0 } else { span.range.len().saturating_sub(size) };
    let stored = span.part(start as u64, size as u64).ok_or_else(corrupt)?.read(files)?;
    let bytes = codecs::decode(&sharding.index_codecs, stored, size).map_err(|_| corrupt())?;
    let word = if sharding.index_is_big_endian { u64::from_be_bytes } else { u64::from_le_bytes };
    Ok(Shard { span, index: bytes.as_chunks().0.iter().copied().map(word).collect() })
}
