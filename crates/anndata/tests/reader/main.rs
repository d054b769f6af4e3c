//! The reader, through its public interface.

mod columns;
mod counts;
#[cfg(target_os = "linux")]
mod damage;
mod files;
mod public;
mod write;
mod writer;

use std::sync::Mutex;

use genesift_anndata::{Error, Matrix, Result};

/// The cell, gene and value of every nonzero, in that order.
fn entries(matrix: &Matrix) -> Result<Vec<(usize, usize, f32)>> {
    let entries = Mutex::new(Vec::new());
    matrix.for_each_block(|block| {
        block.values.check_compressed_structure().unwrap();
        let (down, across) = if matrix.by_gene() { (0, block.first) } else { (block.first, 0) };
        let found =
            block.values.iter().map(|(&v, (c, g))| (c as usize + down, g as usize + across, v));
        entries.lock().unwrap().extend(found);
        Ok::<_, Error>(())
    })?;
    let mut entries = entries.into_inner().unwrap();
    entries.sort_by_key(|&(cell, gene, _)| (cell, gene));
    Ok(entries)
}

/// Checks that an error is one sentence, and returns it.
fn sentence(error: &Error) -> String {
    let text = error.to_string();
    assert!(text.starts_with(|c: char| c.is_uppercase() || c == '\''), "{text}");
    assert!(text.ends_with('.') && !text.contains('\n'), "{text}");
    text
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let Err(error) = result else { panic!("accepted, though it should say '{cause}'") };
    assert!(sentence(&error).contains(cause), "'{cause}' is not in: {error}");
}
