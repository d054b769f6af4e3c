//! The codecs that turn bytes into bytes. The HDF5 crate already has most, as filters.

use rust_hdf5::{Filter, FilterPipeline, format::messages::filter::*};
use serde_json::Value;

use crate::{
    Error, Result,
    storage::codec::{self, Decoded},
};

#[derive(Clone, Copy)]
pub enum Codec {
    Blosc,
    Crc32c { is_first: bool },
    Gzip,
    Shuffle(usize),
    Zlib,
    Zstd,
}

impl Codec {
    pub fn named(path: &str, name: &str, settings: &Value) -> Result<Self> {
        Ok(match name.trim_start_matches("numcodecs.") {
            "blosc" => Self::Blosc,
            "crc32c" => Self::Crc32c { is_first: settings["location"] == "start" },
            "gzip" => Self::Gzip,
            "shuffle" => {
                Self::Shuffle(settings["elementsize"].as_u64().unwrap_or(4).max(1) as usize)
            }
            "zlib" => Self::Zlib,
            "zstd" => Self::Zstd,
            _ => return Err(Error::unsupported(path, format!("uses the Zarr codec '{name}'"))),
        })
    }

    /// Decodes to at most `limit` bytes.
    fn decode(self, mut stored: Vec<u8>, limit: usize) -> Result<Vec<u8>, String> {
        let length = match self {
            Self::Crc32c { is_first } => {
                let body = stored.len().checked_sub(4).ok_or("a chunk is truncated")?;
                let sum: Vec<u8> =
                    stored.drain(if is_first { 0..4 } else { body..body + 4 }).collect();
                if sum != crc32c::crc32c(&stored).to_le_bytes() {
                    return Err("a chunk does not match its checksum".into());
                }
                return Ok(stored);
            }
            Self::Shuffle(_) => stored.len(),
            Self::Gzip => stored.last_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize),
            _ => {
                let decoded = reverse_filters_masked_bounded(&self.as_filter(), &stored, 0, limit);
                return decoded.map_err(corrupt);
            }
        };
        let mut out = vec![0; length.min(limit)];
        self.decode_into(stored, &mut out)?;
        Ok(out)
    }

    fn decode_into(self, stored: Vec<u8>, out: &mut [u8]) -> Decoded {
        let size = out.len();
        match self {
            Self::Crc32c { .. } => copy(&self.decode(stored, size)?, out),
            Self::Gzip => {
                codec::exactly(codec::inflate(|i| i.gzip_decompress(&stored, out))?, size)
            }
            Self::Zlib => codec::zlib(&stored, out),
            Self::Shuffle(width) => {
                codec::exactly(stored.len(), size).map(|()| codec::unshuffle(&stored, width, out))
            }
            Self::Blosc | Self::Zstd => {
                reverse_filters_masked_into(&self.as_filter(), &stored, 0, out)
                    .map(drop)
                    .map_err(corrupt)
            }
        }
    }

    fn as_filter(self) -> FilterPipeline {
        let (id, cd_values) = match self {
            Self::Blosc => (FILTER_BLOSC, vec![]),
            Self::Zstd => (FILTER_ZSTD, vec![]),
            _ => (FILTER_DEFLATE, vec![6]),
        };
        FilterPipeline {
            filters: vec![Filter { id, flags: 0, cd_values, name: Default::default() }],
        }
    }
}

/// Undoes codecs, listed in the order of writing, on a chunk of unknown size.
pub fn decode(codecs: &[Codec], stored: Vec<u8>, limit: usize) -> Result<Vec<u8>, String> {
    codecs.iter().rev().try_fold(stored, |bytes, codec| codec.decode(bytes, limit))
}

/// Undoes codecs, listed in the order of writing, on a chunk that must fill `out`.
pub fn decode_into(codecs: &[Codec], stored: Vec<u8>, out: &mut [u8]) -> Decoded {
    match codecs {
        [] => copy(&stored, out),
        // Incompressible bytes grow a little with each codec.
        [first, rest @ ..] => first.decode_into(decode(rest, stored, 2 * out.len() + 1024)?, out),
    }
}

fn copy(bytes: &[u8], out: &mut [u8]) -> Decoded {
    codec::exactly(bytes.len(), out.len()).map(|()| out.copy_from_slice(bytes))
}

fn corrupt(error: impl std::fmt::Display) -> String {
    format!("a compressed chunk is corrupt ({error})")
}
