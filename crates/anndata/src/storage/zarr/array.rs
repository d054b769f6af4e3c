//! Decodes the chunks of a Zarr array.

use std::sync::Arc;

use super::{
    codecs::{self, Codec},
    files::Files,
    metadata::{Item, Metadata},
    shards::Shards,
};
use crate::{
    Error, Result, limits,
    storage::{Array, Outline, codec, guard::guard, number::swap_bytes, product},
};

/// Writers omit a chunk of zeros, but a sparse matrix does not have index 0 this often in a row.
const IMPLAUSIBLE_ZEROS: usize = 64;

pub struct ZarrArray {
    files: Arc<Files>,
    metadata: Metadata,
    is_sparse_indices: bool,
    shards: Shards,
}

impl ZarrArray {
    pub fn new(files: Arc<Files>, mut metadata: Metadata, is_sparse_indices: bool) -> Result<Self> {
        let outline = &mut metadata.outline;
        outline.check(metadata.item.width(), files.size)?;
        if outline.shape.is_empty() {
            outline.chunk = None;
        }
        Ok(Self { files, metadata, is_sparse_indices, shards: Shards::default() })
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

    /// The bytes of a chunk, if it was written.
    fn stored(&self, position: &[usize]) -> Result<Option<Vec<u8>>> {
        let span = self.shards.find(&self.files, &self.metadata, position)?;
        span.map(|span| span.read(&self.files)).transpose()
    }

    fn fill(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        if let ([at], [length], true) = (position, self.chunk_shape(), self.is_sparse_indices)
            && (self.outline().len() - at * length).min(*length) >= IMPLAUSIBLE_ZEROS
        {
            return Err(self.damaged(format!("chunk {at} is missing")));
        }
        let element = self.metadata.fill_element(self.outline().number_type()?);
        codec::fill(&element.ok_or_else(|| self.damaged("its fill value is not a number"))?, out);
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

    fn unwritten(&self) -> usize {
        let (&[length], total) = (self.chunk_shape(), self.outline().len()) else { return 0 };
        let is_unwritten =
            |at: &usize| matches!(self.shards.find(&self.files, &self.metadata, &[*at]), Ok(None));
        (0..total.div_ceil(length))
            .filter(is_unwritten)
            .map(|at| length.min(total - at * length))
            .sum()
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        let (rows, length) = (self.outline().len(), product(self.chunk_shape()));
        let limit = limits::most_in_chunk(self.files.size);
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
