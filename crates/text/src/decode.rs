//! From bytes to text: compression, encoding and line endings.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::Error;

const LIMIT_MIB: u64 = 256;
const LIMIT: u64 = LIMIT_MIB << 20;

/// Files that are often given in place of text, by their first bytes.
const BINARY_FORMATS: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "an Excel workbook or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "an Excel or Word document"),
    (b"\x89HDF", "an HDF5 file"),
    (b"PAR1\x15", "a parquet file"),
    (b"%PDF", "a PDF document"),
    (b"{\\rtf", "a rich-text document"),
    (b"\xFD7zXZ", "an xz archive"),
    (b"\x28\xB5\x2F\xFD", "a zstd archive"),
];

/// Bytes 0x80 to 0x9F, the only ones in which Windows-1252 differs from Unicode.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

/// Reads a text file of at most 256 MiB, with `\n` line endings and no byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = File::open(path)
        .and_then(read_capped)
        .map_err(|source| Error::Io { path: path.to_owned(), source })?;
    if bytes.starts_with(b"\x1F\x8B") {
        bytes = read_capped(MultiGzDecoder::new(bytes.as_slice())).map_err(|_| {
            Error::content(path, "is a damaged or cut-off gzip file; download or compress it again")
        })?;
    }
    decode(bytes).map_err(|problem| Error::content(path, problem))
}

fn read_capped(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LIMIT + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    if let Some((_, kind)) = BINARY_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(format!("is {kind}, not text; give a plain-text file, such as CSV or JSON"));
    }
    if bytes.len() as u64 > LIMIT {
        return Err(format!("holds more than {LIMIT_MIB} MiB of text; give a smaller file"));
    }
    let text = match utf16_order(&bytes) {
        Some(unit) => from_utf16(&bytes, unit),
        None => Some(String::from_utf8(bytes).unwrap_or_else(|e| from_windows(e.as_bytes()))),
    };
    match text {
        Some(text) if !text.contains('\0') => Ok(tidy(&text)),
        _ => Err("is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8".to_owned()),
    }
}

/// Drops byte-order marks (joined files hold several), the end-of-file mark of DOS, and the fences
/// around text that was copied from Markdown. Lines keep their numbers.
pub(crate) fn tidy(text: &str) -> String {
    let text = text.trim_end_matches('\x1A').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace('\u{FEFF}', "");
    if !text.trim_start().starts_with("```") {
        return text;
    }
    let lines =
        text.lines().map(|line| if line.trim_start().starts_with("```") { "" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// Without a mark, UTF-16 shows in the zero half of every Latin character.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let head = &bytes[..bytes.len().min(1024)];
    let mostly_zero = |offset| {
        head.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count() * 4 > head.len()
    };
    match bytes {
        [0xFF, 0xFE, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => Some(u16::from_be_bytes),
        _ if mostly_zero(1) => Some(u16::from_le_bytes),
        _ if mostly_zero(0) => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

fn from_windows(bytes: &[u8]) -> String {
    let special = |byte: u8| WINDOWS_1252.chars().nth(byte.checked_sub(0x80)?.into());
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_1252_keeps_its_letters() {
        assert_eq!(decode(b"na\xEFve \x80\x96\x9F".to_vec()).unwrap(), "naïve €–Ÿ");
    }

    #[test]
    fn a_workbook_is_named() {
        assert!(decode(b"PK\x03\x04rest".to_vec()).unwrap_err().contains("Excel workbook"));
    }

    #[test]
    fn cut_off_utf16_is_refused() {
        assert!(decode(b"\xFF\xFEa\0b".to_vec()).unwrap_err().contains("save it as UTF-8"));
    }
}
