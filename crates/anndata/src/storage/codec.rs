//! The decoders that both containers use.

use std::cell::RefCell;

use libdeflater::{DecompressionError, Decompressor};

/// Why a chunk does not decode.
pub type Decoded = Result<(), String>;

/// Inflates a zlib stream that must fill `out` exactly.
pub fn zlib(stored: &[u8], out: &mut [u8]) -> Decoded {
    let size = out.len();
    exactly(inflate(|inflater| inflater.zlib_decompress(stored, out))?, size)
}

pub fn inflate(
    run: impl FnOnce(&mut Decompressor) -> Result<usize, DecompressionError>,
) -> Result<usize, String> {
    thread_local!(static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new()));
    INFLATER.with_borrow_mut(run).map_err(|_| "a compressed chunk is corrupt".into())
}

pub fn exactly(produced: usize, expected: usize) -> Decoded {
    if produced != expected {
        return Err(format!("a chunk holds {produced} bytes instead of {expected}"));
    }
    Ok(())
}

/// Undoes the shuffle filter, which stores every element's first byte, then every second, and so on.
pub fn unshuffle(shuffled: &[u8], width: usize, out: &mut [u8]) {
    fn fixed<const WIDTH: usize>(shuffled: &[u8], out: &mut [u8]) {
        let (elements, _) = out.as_chunks_mut::<WIDTH>();
        let count = elements.len();
        let planes: [&[u8]; WIDTH] = std::array::from_fn(|byte| &shuffled[byte * count..][..count]);
        for (at, element) in elements.iter_mut().enumerate() {
            *element = std::array::from_fn(|byte| planes[byte][at]);
        }
    }
    let count = out.len() / width;
    match width {
        2 => fixed::<2>(shuffled, out),
        4 => fixed::<4>(shuffled, out),
        8 => fixed::<8>(shuffled, out),
        _ => (0..count * width).for_each(|at| out[at] = shuffled[at % width * count + at / width]),
    }
    out[count * width..].copy_from_slice(&shuffled[count * width..]);
}

/// Fills a chunk that was never written with one element, or with zeros if there is none.
pub fn fill(element: &[u8], out: &mut [u8]) {
    if element.iter().all(|&byte| byte == 0) {
        out.fill(0);
    } else {
        out.chunks_exact_mut(element.len()).for_each(|slot| slot.copy_from_slice(element));
    }
}

/// Decodes fixed-length text, which ends at its first zero byte.
pub fn padded_text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}
