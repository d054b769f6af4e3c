//! Turns a stream of rows into columns, in bounded memory.

use std::io::{Read, Result, Seek, SeekFrom, Write};

/// A cell's row and its count.
const ENTRY_BYTES: usize = 8;

/// Runs of consecutive rows, each sorted by column and kept in scratch storage.
pub(super) struct Transposer<Scratch> {
    scratch: Scratch,
    run_entries: usize,
    /// For each stored run, the byte at which each column starts, and then the run's end.
    runs: Vec<Vec<u64>>,
    /// The run that is being gathered, by column, and the number of its entries.
    pending: Vec<Vec<u8>>,
    pending_entries: usize,
    rows: u32,
}

impl<Scratch: Read + Write + Seek> Transposer<Scratch> {
    pub fn new(scratch: Scratch, columns: usize, run_entries: usize) -> Self {
        let pending = vec![Vec::new(); columns];
        Self { scratch, run_entries, runs: Vec::new(), pending, pending_entries: 0, rows: 0 }
    }

    pub fn push(&mut self, row: &[(u32, f32)]) -> Result<()> {
        for &(column, value) in row {
            let entry = u64::from(self.rows) << 32 | u64::from(value.to_bits());
            self.pending[column as usize].extend_from_slice(&entry.to_le_bytes());
        }
        self.rows += 1;
        self.pending_entries += row.len();
        if self.pending_entries >= self.run_entries { self.store_run() } else { Ok(()) }
    }

    fn store_run(&mut self) -> Result<()> {
        let mut end = self.scratch.seek(SeekFrom::End(0))?;
        let mut starts = vec![end];
        for column in self.pending.iter_mut().map(std::mem::take) {
            self.scratch.write_all(&column)?;
            end += column.len() as u64;
            starts.push(end);
        }
        self.runs.push(starts);
        self.pending_entries = 0;
        Ok(())
    }

    /// The (row, value) pairs of one column, by ascending row.
    pub fn column(&mut self, column: usize) -> Result<Vec<(u32, f32)>> {
        if self.pending_entries > 0 {
            self.store_run()?;
        }
        let mut entries = Vec::new();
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
            let mut transposed = Transposer::new(scratch, 3, run_entries);
            rows.iter().for_each(|row| transposed.push(row).unwrap());
            assert_eq!([0, 1, 2].map(|column| transposed.column(column).unwrap()), expected);
        }
    }
}
