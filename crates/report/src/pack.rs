//! Large data inside a page: gzip in Base64, which `data.js` unpacks.

use base64::Engine;
use genesift_core::results::Number;
use libdeflater::Compressor;

pub(crate) fn pack(data: impl AsRef<[u8]>) -> String {
    let (bytes, mut compressor) = (data.as_ref(), Compressor::default());
    let mut gzip = vec![0; compressor.gzip_compress_bound(bytes.len())];
    let size = compressor.gzip_compress(bytes, &mut gzip).expect("the buffer is of the bound");
    base64::engine::general_purpose::STANDARD.encode(&gzip[..size])
}

/// With the digits that a table has of it.
pub(crate) fn number(rounded: Number) -> f64 {
    rounded.to_string().parse().unwrap_or(0.0)
}

pub(crate) fn probability(value: f64) -> f64 {
    number(Number::probability(value))
}

/// Rising numbers as the differences between them, which pack far better.
pub(crate) fn steps(rising: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut last = 0;
    rising.into_iter().map(|next| next - std::mem::replace(&mut last, next)).collect()
}

/// Seven bits to a byte, the lowest first; the top bit says that more follow.
pub(crate) fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
