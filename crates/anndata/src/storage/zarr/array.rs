//! Finds and decodes the chunks of a Zarr array.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
};

use serde_json::Value;

use super::{
    codecs::{self, Codec},
    files::Files,
    metadata::{Item, Metadata, Sharding},
};
use crate::{
    Error, Result, limits,
    storage::{
        Array, NumberType, Outline, codec, guard::guard, number::swap_bytes, product, read::lock,
    },
};

/// Writers omit a chunk of zeros, but a sparse matrix does not store this many zeros in a row.
const IMPLAUSIBLE_ZEROS: usize = 64;

pub struct ZarrArray {
    files: Arc<Files>,
    metadata: Metadata,
    is_sparse_entries: bool,
    shard_indexes: Mutex<HashMap<String, Arc<Vec<u8>>>>,
}

impl ZarrArray {
    pub fn new(files: Arc<Files>, mut metadata: Metadata, is_sparse_entries: bool) -> Result<Self> {
        let outline = &mut metadata.outline;
        outline.check(metadata.item.width(), files.size)?;
        if outline.shape.is_empty() {
            outline.chunk = None;
        }
        Ok(Self { files, metadata, is_sparse_entries, shard_indexes: Mutex::default() })
    }

    fn damaged(&self, problem: impl std::fmt::Display) -> Error {
        Error::damaged(&self.outline().path, problem)
    }

    fn decoding<T>(&self, decode: impl FnOnce(&[Codec]) -> Result<T, String>) -> Result<T> {
        guard(&self.outline().path, || decode(&self.metadata.codecs).map_err(|p| self.damaged(p)))
    }

    fn chunk_shape(&self) -> &[usize] {
        self.outline().chunk.as_deref().unwrap_or_default()
    }

    fn key(&self, position: impl Iterator<Item = usize>) -> String {
        let prefix = self.metadata.key_is_prefixed.then(|| "c".to_owned());
        let parts: Vec<_> = prefix.into_iter().chain(position.map(|at| at.to_string())).collect();
        let name =
            if parts.is_empty() { "0".into() } else { parts.join(&self.metadata.key_separator) };
        format!("{}/{name}", self.outline().path)
    }

    /// The bytes of a chunk, if it was written.
    fn stored(&self, position: &[usize]) -> Result<Option<Vec<u8>>> {
        let sharding = self.metadata.sharding.as_ref();
        let key = match sharding {
            Some(shard) => self.key(position.iter().zip(&shard.chunks).map(|(at, n)| at / n)),
            None => self.key(position.iter().copied()),
        };
        let Some(length) = self.files.length(&key)? else { return Ok(None) };
        let range = match sharding {
            Some(sharding) => self.find_in_shard(&key, length, sharding, position)?,
            None => Some(0..length),
        };
        range.map(|range| self.files.read(&key, range)).transpose()
    }

    fn find_in_shard(
        &self,
        key: &str,
        length: usize,
        sharding: &Sharding,
        position: &[usize],
    ) -> Result<Option<Range<usize>>> {
        let known = lock(&self.shard_indexes).get(key).cloned();
        let index = known.map_or_else(|| self.read_shard_index(key, length, sharding), Ok)?;
        let slot = position.iter().zip(&sharding.chunks).fold(0, |slot, (at, n)| slot * n + at % n);
        let word = |at: usize| u64::from_le_bytes(index.as_chunks().0[at]);
        let (start, size) = (word(2 * slot), word(2 * slot + 1));
        match start.checked_add(size) {
            _ if (start, size) == (u64::MAX, u64::MAX) => Ok(None),
            Some(end) if end <= length as u64 => Ok(Some(start as usize..end as usize)),
            _ => Err(self.damaged("a chunk lies outside its shard")),
        }
    }

    fn read_shard_index(
        &self,
        key: &str,
        length: usize,
        sharding: &Sharding,
    ) -> Result<Arc<Vec<u8>>> {
        let codecs: &[Codec] = if sharding.index_has_checksum { &[Codec::Crc32c] } else { &[] };
        let size = product(&sharding.chunks).saturating_mul(16).saturating_add(4 * codecs.len());
        let rest = length.checked_sub(size).ok_or_else(|| self.damaged("a shard is truncated"))?;
        let stored =
            self.files.read(key, if sharding.index_is_first { 0..size } else { rest..length })?;
        let index = codecs::decode(codecs, stored, size);
        let index = Arc::new(index.map_err(|_| self.damaged("a shard is truncated or corrupt"))?);
        lock(&self.shard_indexes).insert(key.into(), Arc::clone(&index));
        Ok(index)
    }

    fn fill(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        if let ([at], [length], true) = (position, self.chunk_shape(), self.is_sparse_entries)
            && (self.outline().len() - at * length).min(*length) >= IMPLAUSIBLE_ZEROS
        {
            return Err(self.damaged(format!("chunk {at} is missing")));
        }
        let fill = &self.metadata.fill;
        let value = match fill {
            Value::Bool(flag) => Some(f64::from(*flag)),
            // NaN and the infinities are spelled out, and other text is the bits in hexadecimal.
            Value::String(text) => Some(text.parse().unwrap_or(f64::NAN)),
            _ => fill.as_f64(),
        };
        let value = value.unwrap_or(0.0);
        let element = match self.outline().number_type()? {
            NumberType::F16 => half::f16::from_f64(value).to_le_bytes().into(),
            NumberType::F32 => (value as f32).to_le_bytes().into(),
            NumberType::F64 => value.to_le_bytes().into(),
            integer => (value as i128).to_le_bytes()[..integer.width()].to_vec(),
        };
        codec::fill(&element, out);
        Ok(())
    }

    fn decode_texts(&self, bytes: &[u8]) -> Option<Vec<String>> {
        let character = |&unit: &[u8; 4]| {
            let code = if self.metadata.big_endian {
                u32::from_be_bytes(unit)
            } else {
                u32::from_le_bytes(unit)
            };
            (code != 0).then(|| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
        };
        let wide = |text: &[u8]| text.as_chunks().0.iter().map_while(character).collect();
        match self.metadata.item {
            Item::Bytes(width) => Some(bytes.chunks_exact(width).map(codec::padded_text).collect()),
            Item::Utf32(width) => Some(bytes.chunks_exact(width).map(wide).collect()),
            _ => {
                let (count, mut rest) = bytes.split_first_chunk()?;
                let next = |_| {
                    let (length, tail) = rest.split_first_chunk()?;
                    let (text, tail) =
                        tail.split_at_checked(u32::from_le_bytes(*length) as usize)?;
                    rest = tail;
                    Some(String::from_utf8_lossy(text).into_owned())
                };
                (0..u32::from_le_bytes(*count)).map(next).collect()
            }
        }
    }
}

impl Array for ZarrArray {
    fn outline(&self) -> &Outline {
        &self.metadata.outline
    }

    fn read_chunk(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        let Some(stored) = self.stored(position)? else { return self.fill(position, out) };
        self.decoding(|codecs| codecs::decode_into(codecs, stored, out))?;
        let width = self.metadata.item.width();
        if self.metadata.big_endian {
            swap_bytes(out, width);
        }
        if let (&[rows, columns], true) = (self.chunk_shape(), self.metadata.column_major) {
            for (at, element) in out.to_vec().chunks_exact(width).enumerate() {
                out[(at % rows * columns + at / rows) * width..][..width].copy_from_slice(element);
            }
        }
        Ok(())
    }

    /// Only a scalar has no chunk shape.
    fn read_run(&self, _start: usize, out: &mut [u8]) -> Result<()> {
        self.read_chunk(&[], out)
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        let (rows, length) = (self.outline().len(), product(self.chunk_shape()));
        let limit = limits::most_bytes(self.files.size).min(limits::CHUNK_BYTES as u64) as usize;
        let mut texts = Vec::new();
        for chunk in 0..rows.div_ceil(length) {
            let wanted = length.min(rows - texts.len());
            let Some(stored) = self.stored(&[chunk][..self.chunk_shape().len()])? else {
                let fill = self.metadata.fill.as_str().unwrap_or_default();
                texts.extend(std::iter::repeat_n(fill.to_owned(), wanted));
                continue;
            };
            let bytes = self.decoding(|codecs| codecs::decode(codecs, stored, limit))?;
            let decoded = self.decode_texts(&bytes).filter(|decoded| decoded.len() == length);
            let decoded = decoded.ok_or_else(|| self.damaged("a chunk of text is corrupt"))?;
            texts.extend(decoded.into_iter().take(wanted));
        }
        Ok(texts)
    }
}
