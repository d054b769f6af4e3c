//! Turns a stream of rows into columns, in bounded memory.

use std::io::{Read, Result, Seek, SeekFrom, Write};

use crate::table::Row;

/// A cell's row and its count.
const ENTRY_BYTES: usize = 8;

/// Runs of consecutive rows, each sorted by column and kept in scratch storage.
pub(super) struct Transposed<Scratch> {
    scratch: Scratch,
    /// For each run, the byte at which each column starts, and then the run's end.
    runs: Vec<Vec<u64>>,
}

impl<Scratch: Read + Write + Seek> Transposed<Scratch> {
    pub fn new(
        mut scratch: Scratch,
        rows: impl Iterator<Item = Row>,
        columns: usize,
        run_entries: usize,
    ) -> Result<Self> {
        let mut rows = (0_u32..).zip(rows).peekable();
        let mut runs = Vec::new();
        let mut end = 0;
        while rows.peek().is_some() {
            let mut run = vec![Vec::new(); columns];
            let mut entries = 0;
            while let Some((cell, row)) = rows.next_if(|_| entries < run_entries) {
                entries += row.len();
                for (gene, count) in row {
                    let entry = u64::from(cell) << 32 | u64::from(count.to_bits());
                    run[gene as usize].extend_from_slice(&entry.to_le_bytes());
                }
            }
            let mut starts = vec![end];
            for column in &run {
                scratch.write_all(column)?;
                end += column.len() as u64;
                starts.push(end);
            }
            runs.push(starts);
        }
        Ok(Self { scratch, runs })
    }

    /// The (row, count) pairs of one column, by ascending row.
    pub fn column(&mut self, column: usize) -> Result<Row> {
        let mut entries = Row::new();
        for starts in self.runs.iter().filter(|starts| starts[column + 1] > starts[column]) {
            let mut bytes = vec![0; (starts[column + 1] - starts[column]) as usize];
            self.scratch.seek(SeekFrom::Start(starts[column]))?;
            self.scratch.read_exact(&mut bytes)?;
            entries.extend(bytes.as_chunks::<ENTRY_BYTES>().0.iter().map(|&entry| {
                let entry = u64::from_le_bytes(entry);
                ((entry >> 32) as u32, f32::from_bits(entry as u32))
            }));
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_the_same_however_the_rows_are_cut_into_runs() {
        let rows = [vec![(0, 1.0), (2, 2.0)], vec![], vec![(2, 3.0)], vec![(0, 4.0), (2, 5.0)]];
        let expected = [vec![(0, 1.0), (3, 4.0)], vec![], vec![(0, 2.0), (2, 3.0), (3, 5.0)]];
        for run_entries in 1..=6 {
            let scratch = std::io::Cursor::new(Vec::new());
            let mut transposed =
                Transposed::new(scratch, rows.iter().cloned(), 3, run_entries).unwrap();
            assert_eq!([0, 1, 2].map(|column| transposed.column(column).unwrap()), expected);
        }
    }
}
