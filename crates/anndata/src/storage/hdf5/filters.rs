//! Undoes a chunk's HDF5 filters.

use std::cell::RefCell;

use rust_hdf5::{FilterPipeline, format::messages::filter::*};

use crate::{
    Error, Result,
    storage::codec::{self, Decoded},
};

const SUPPORTED: [u16; 12] = [
    FILTER_DEFLATE,
    FILTER_SHUFFLE,
    FILTER_FLETCHER32,
    FILTER_SZIP,
    FILTER_NBIT,
    FILTER_SCALEOFFSET,
    FILTER_LZF,
    FILTER_BLOSC,
    FILTER_BLOSC2,
    FILTER_BSHUF,
    FILTER_LZ4,
    FILTER_ZSTD,
];

/// Refuses, by name, a filter that cannot be undone.
pub fn check(path: &str, pipeline: &FilterPipeline) -> Result<()> {
    let Some(filter) = pipeline.filters.iter().find(|f| !SUPPORTED.contains(&f.id)) else {
        return Ok(());
    };
    let name = match filter.id {
        FILTER_BZIP2 => "bzip2",
        FILTER_ZFP => "ZFP",
        32017 => "SZ",
        32024 => "SZ3",
        _ => "unknown",
    };
    Err(Error::unsupported(path, format!("is compressed with HDF5 filter {} ({name})", filter.id)))
}

/// Decodes a chunk. A set bit in `skipped` marks a filter that the writer left out for it.
pub fn decode(pipeline: &FilterPipeline, skipped: u32, stored: &[u8], out: &mut [u8]) -> Decoded {
    thread_local!(static SHUFFLED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    match &pipeline.filters[..] {
        [only] if skipped == 0 && only.id == FILTER_DEFLATE => codec::zlib(stored, out),
        [first, second]
            if skipped == 0
                && (first.id, second.id) == (FILTER_SHUFFLE, FILTER_DEFLATE)
                && matches!(first.cd_values[..], [1..=8]) =>
        {
            SHUFFLED.with_borrow_mut(|shuffled| {
                shuffled.resize(out.len(), 0);
                codec::zlib(stored, shuffled)?;
                codec::unshuffle(shuffled, first.cd_values[0] as usize, out);
                Ok(())
            })
        }
        _ => reverse_filters_masked_into(pipeline, stored, skipped, out)
            .map(drop)
            .map_err(|error| format!("a compressed chunk is corrupt ({error})")),
    }
}
