//! Prints what each file holds, and how long a pass over each matrix takes.
//!
//! `cargo run -p genesift-anndata --example summarise -- x.h5ad`

use std::time::Instant;

use genesift_anndata::{AnnData, Error, Result};

fn main() {
    for path in std::env::args().skip(1) {
        println!("{path}");
        if let Err(error) = summarise(&path) {
            println!("  {error}");
        }
    }
}

fn summarise(path: &str) -> Result<()> {
    let data = AnnData::open(path)?;
    for name in data.matrix_names() {
        let matrix = data.matrix(&name)?;
        let start = Instant::now();
        matrix.for_each_block(|_| Ok::<_, Error>(()))?;
        println!("  {matrix:?} streams in {:.2?}: {:?}", start.elapsed(), matrix.summarise()?);
    }
    let start = Instant::now();
    let counts = data.find_counts(None)?;
    println!("  found in {:.2?}: {counts:?}", start.elapsed());
    Ok(())
}
