//! Recognises data whose cells are in var.

use crate::{AnnData, Error, Result};

/// The shortest run of bases that counts as a barcode. No gene symbol has one.
const BARCODE_BASES: usize = 10;

pub fn check(data: &AnnData) -> Result<()> {
    // A broken index is reported by whoever needs the genes: those of raw may serve.
    let Ok(names) = data.var().index() else { return Ok(()) };
    let barcodes: Vec<_> = names.iter().filter(|name| holds_barcode(name)).collect();
    if 2 * barcodes.len() > names.len() {
        let evidence = format!("var holds cell barcodes such as '{}'", barcodes[0].escape_debug());
        return Err(Error::Transposed { evidence });
    }
    Ok(())
}

fn holds_barcode(name: &str) -> bool {
    name.split(|c| !matches!(c, 'A' | 'C' | 'G' | 'T')).any(|run| run.len() >= BARCODE_BASES)
}
