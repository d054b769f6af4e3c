//! X as a two-dimensional array, written a band of rows at a time.

use rayon::prelude::*;
use rust_hdf5::{H5Dataset, H5Group, Result};

use super::annotations;
use super::chunks::{self, GZIP_LEVEL, VALUE_BYTES};

type Row = Vec<(u32, f32)>;

pub(super) struct Dense {
    dataset: H5Dataset,
    gzip: bool,
    genes: usize,
    chunk: [usize; 2],
    /// The rows not yet written, which start at `first_row`.
    band: Vec<Row>,
    first_row: usize,
}

impl Dense {
    pub fn new(root: &H5Group, [cells, genes]: [usize; 2], gzip: bool) -> Result<Self> {
        let shape = [cells as u64, genes as u64];
        let chunk = chunks::chunk_shape(shape);
        let builder = root.new_dataset::<f32>().shape(shape);
        let builder = if gzip { builder.chunk(&chunk).deflate(GZIP_LEVEL) } else { builder };
        let dataset = builder.create("X")?;
        annotations::tag_dataset(&dataset, "array")?;
        let chunk = chunk.map(|length| length as usize);
        Ok(Self { dataset, gzip, genes, chunk, band: Vec::new(), first_row: 0 })
    }

    pub fn push(&mut self, row: &[(u32, f32)]) -> Result<()> {
        self.band.push(row.to_vec());
        if self.band.len() == self.chunk[0] { self.write_band() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        if self.band.is_empty() { Ok(()) } else { self.write_band() }
    }

    fn write_band(&mut self) -> Result<()> {
        let (band, first_row) = (std::mem::take(&mut self.band), self.first_row);
        self.first_row += band.len();
        if self.gzip {
            let grid_row = (first_row / self.chunk[0]) as u64;
            return write_chunks(&self.dataset, &band, grid_row, self.chunk, self.genes);
        }
        let mut values = vec![0.0_f32; band.len() * self.genes];
        for (row, values) in band.iter().zip(values.chunks_mut(self.genes.max(1))) {
            row.iter().for_each(|&(gene, count)| values[gene as usize] += count);
        }
        let shape = [band.len() as u64, self.genes as u64];
        self.dataset.write_slice(&[first_row as u64, 0], &shape, &values)
    }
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
