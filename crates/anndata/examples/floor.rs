//! `floor FILE THREADS` inflates every chunk of a sparse gzip `X`, keeps none, and prints the
//! number of nonzeros. No tool that uses the whole matrix can do less, so the benchmarks call it
//! the floor.

use std::error::Error;

use libdeflater::Decompressor;
use rayon::prelude::*;
use rust_hdf5::H5File;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, threads] = &arguments[..] else { return Err("usage: floor FILE THREADS".into()) };
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build_global()?;
    let file = H5File::open(path)?;
    inflate(&file, "X/indices")?;
    println!("{}", inflate(&file, "X/data")?);
    Ok(())
}

/// Returns the length of the dataset.
fn inflate(file: &H5File, name: &str) -> Result<u64> {
    let dataset = file.dataset(name)?;
    let length = dataset.shape()?[0];
    let chunk = dataset.chunk_dims().ok_or("the matrix is not compressed")?[0];
    let bytes = chunk as usize * dataset.element_size();
    (0..length.div_ceil(chunk)).into_par_iter().try_for_each_init(
        || (Decompressor::new(), vec![0; bytes]),
        |(decompressor, buffer), position| -> Result<()> {
            let (stored, _) = dataset.read_chunk_raw_at(&[position])?;
            decompressor.zlib_decompress(&stored, buffer)?;
            Ok(())
        },
    )?;
    Ok(length)
}
