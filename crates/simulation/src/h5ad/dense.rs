//! X as a two-dimensional array, written a band of rows at a time.

use rayon::prelude::*;
use rust_hdf5::{H5Dataset, H5Group, Result};

use super::chunks::{self, GZIP_LEVEL, VALUE_BYTES};
use super::{Contents, annotations};
use crate::table::Row;

pub(super) fn write(
    root: &H5Group,
    contents: &Contents,
    gzip: bool,
    mut rows: impl Iterator<Item = Row>,
) -> Result<()> {
    let genes = contents.genes.len();
    let shape = [contents.cells as u64, genes as u64];
    let chunk = chunks::chunk_shape(shape);
    let builder = root.new_dataset::<f32>().shape(shape);
    let builder = if gzip { builder.chunk(&chunk).deflate(GZIP_LEVEL) } else { builder };
    let dataset = builder.create("X")?;
    annotations::tag_dataset(&dataset, "array")?;

    let [height, width] = chunk.map(|length| length as usize);
    for first_row in (0..contents.cells).step_by(height) {
        let band: Vec<Row> = rows.by_ref().take(height).collect();
        if gzip {
            write_chunks(&dataset, &band, (first_row / height) as u64, [height, width], genes)?;
        } else {
            let mut values = vec![0.0_f32; band.len() * genes];
            for (row, values) in band.iter().zip(values.chunks_mut(genes)) {
                row.iter().for_each(|&(gene, count)| values[gene as usize] += count);
            }
            dataset.write_slice(&[first_row as u64, 0], &[band.len() as u64, shape[1]], &values)?;
        }
    }
    Ok(())
}

/// Stores the band that is row `grid_row` of the grid of chunks.
fn write_chunks(
    dataset: &H5Dataset,
    band: &[Row],
    grid_row: u64,
    [height, width]: [usize; 2],
    genes: usize,
) -> Result<()> {
    let mut tiles = vec![Vec::new(); genes.div_ceil(width)];
    for (cell, row) in band.iter().enumerate() {
        for &(gene, count) in row {
            tiles[gene as usize / width].push((cell * width + gene as usize % width, count));
        }
    }
    let pack = |entries: &Vec<(usize, f32)>| {
        let mut values = vec![[0; VALUE_BYTES]; height * width];
        for &(at, count) in entries {
            values[at] = (f32::from_le_bytes(values[at]) + count).to_le_bytes();
        }
        chunks::deflate(values.as_flattened())
    };
    let packed: Vec<_> = tiles.par_iter().map(pack).collect();
    let first = grid_row * tiles.len() as u64;
    (first..).zip(packed).try_for_each(|(at, chunk)| dataset.write_chunk_raw(at, &chunk, 0))
}
