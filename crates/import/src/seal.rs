//! Tells an import as it was written from one that the user has since annotated in place.

use std::path::Path;

use flate2::Crc;
use genesift_anndata::write::uns_if_untouched;
use genesift_anndata::{AnnData, Frame, Labels, Result};

/// The name of an import's one entry in `uns`, which ends in a checksum of obs's and var's columns.
pub fn of(obs: &Frame, var: &Frame) -> Result<String> {
    let mut checksum = Crc::new();
    for frame in [obs, var] {
        for name in frame.names() {
            let Labels { levels, codes } = frame.column(name)?.labels();
            checksum.update(format!("{name}\n{}\n", levels.join("\n")).as_bytes());
            checksum.update(bytemuck::cast_slice(&codes));
        }
    }
    Ok(format!("imported_{:08x}", checksum.sum()))
}

pub fn is_intact(path: &Path) -> bool {
    let seal = || AnnData::open(path).and_then(|data| of(data.obs(), data.var()));
    uns_if_untouched(path).is_some_and(|uns| seal().is_ok_and(|seal| uns == [seal]))
}
