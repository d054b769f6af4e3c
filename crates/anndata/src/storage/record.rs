//! One field cut out of the records in which early anndata stored a whole table.

use std::ops::Range;

use super::{Array, Element, Outline, codec::padded_text, number::swap_bytes};
use crate::{Error, Result};

pub struct Field {
    outline: Outline,
    width: usize,
    pub bytes: Vec<u8>,
}

impl Field {
    /// Takes the bytes `within` each record of `size` bytes.
    pub fn cut(
        path: String,
        element: Element,
        records: &[u8],
        size: usize,
        within: Range<usize>,
    ) -> Result<Self> {
        if within.is_empty() || within.end > size {
            return Err(Error::damaged(&path, "it lies outside its record"));
        }
        let bytes = records.chunks_exact(size).flat_map(|record| &record[within.clone()]);
        let outline = Outline { path, shape: vec![records.len() / size], element, chunk: None };
        Ok(Self { outline, width: within.len(), bytes: bytes.copied().collect() })
    }

    pub fn swap_bytes(&mut self) {
        swap_bytes(&mut self.bytes, self.width);
    }
}

impl Array for Field {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn read_run(&self, start: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.bytes[start * self.width..][..out.len()]);
        Ok(())
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        Ok(self.bytes.chunks_exact(self.width).map(padded_text).collect())
    }
}

/// A field of variable-length text.
pub struct Texts {
    outline: Outline,
    texts: Vec<String>,
}

impl Texts {
    pub fn new(path: String, texts: Vec<String>) -> Self {
        let outline =
            Outline { path, shape: vec![texts.len()], element: Element::Text, chunk: None };
        Self { outline, texts }
    }
}

impl Array for Texts {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        Ok(self.texts.clone())
    }
}
