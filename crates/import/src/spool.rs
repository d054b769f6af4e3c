//! A scratch file that takes values in any order, and gives them back row by row.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use genesift_core::Error;

/// A row, a feature, and the bits of a value.
type Entry = [u32; 3];

/// The entries that are sorted in memory at a time, and those that are read back at a time.
const RUN_ENTRIES: usize = if cfg!(test) { 5 } else { 1 << 21 };
const READ_ENTRIES: usize = if cfg!(test) { 2 } else { 1 << 12 };

/// One matrix in the file: runs of entries, each sorted by row.
pub type Runs = Vec<Range<u64>>;

pub struct Spool {
    /// It has no name, so nothing is left of it however the process ends.
    file: File,
    /// The output, which messages name in its place.
    out: PathBuf,
    pub entries: u64,
    pending: Vec<Entry>,
    runs: Runs,
}

impl Spool {
    pub fn beside(out: &Path) -> Result<Self, Error> {
        let file = tempfile::tempfile_in(out.with_file_name(".")).map_err(Error::writing(out))?;
        Ok(Self { file, out: out.into(), entries: 0, pending: Vec::new(), runs: Runs::new() })
    }

    pub fn push(&mut self, row: u32, feature: u32, value: f32) -> Result<(), Error> {
        self.pending.push([row, feature, value.to_bits()]);
        if self.pending.len() == RUN_ENTRIES { self.spill() } else { Ok(()) }
    }

    /// Ends the matrix that is being pushed.
    pub fn seal(&mut self) -> Result<Runs, Error> {
        self.spill().map(|()| std::mem::take(&mut self.runs))
    }

    fn spill(&mut self) -> Result<(), Error> {
        self.pending.sort_unstable_by_key(|entry| entry[0]);
        let bytes = bytemuck::cast_slice(&self.pending);
        self.file.write_all(bytes).map_err(Error::writing(&self.out))?;
        let start = self.entries;
        self.entries += self.pending.drain(..).len() as u64;
        self.runs.push(start..self.entries);
        Ok(())
    }

    /// Nothing may be pushed after this.
    pub fn rows(&self, runs: &Runs) -> Rows<'_> {
        Rows { file: &self.file, runs: runs.iter().map(|run| (run.clone(), [].into())).collect() }
    }
}

pub struct Rows<'a> {
    file: &'a File,
    /// The entries of each that are still in the file, and those that have been read ahead.
    runs: Vec<(Range<u64>, VecDeque<Entry>)>,
}

impl Rows<'_> {
    /// Visits the features and values of `row`, in no order. Rows must be asked for in rising order.
    pub fn read(&mut self, row: u32, mut visit: impl FnMut(u32, f32)) -> io::Result<()> {
        for (unread, ahead) in &mut self.runs {
            loop {
                match ahead.pop_front_if(|entry| entry[0] <= row) {
                    Some([own, feature, bits]) if own == row => {
                        visit(feature, f32::from_bits(bits))
                    }
                    Some(_) => {}
                    None if !ahead.is_empty() || unread.is_empty() => break,
                    None => {
                        self.file
                            .seek(SeekFrom::Start(unread.start * size_of::<Entry>() as u64))?;
                        ahead.extend(unread.take(READ_ENTRIES).map(|_| [0; 3]));
                        self.file.read_exact(bytemuck::cast_slice_mut(ahead.make_contiguous()))?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_whole_from_many_runs() {
        let folder = tempfile::tempdir().unwrap();
        let mut spool = Spool::beside(&folder.path().join("x")).unwrap();
        let matrices = [0, 100].map(|base| {
            (0..28).for_each(|at| spool.push(at % 4, at / 4, (base + at) as f32).unwrap());
            (base, spool.seal().unwrap())
        });
        for (base, runs) in matrices {
            let mut rows = spool.rows(&runs);
            for row in [1, 3] {
                let mut found = Vec::new();
                rows.read(row, |feature, value| found.push((feature, value as u32))).unwrap();
                found.sort_unstable();
                assert!(found.into_iter().eq((0..7).map(|at| (at, base + 4 * at + row))));
            }
        }
    }
}
