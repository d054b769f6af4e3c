//! X as compressed sparse rows or columns.

use rust_hdf5::{H5Group, Result};

use super::annotations;
use super::chunks::GrowingArray;

pub(super) struct Sparse {
    group: H5Group,
    data: GrowingArray,
    indices: GrowingArray,
    indptr: Vec<i64>,
}

impl Sparse {
    pub fn new(
        root: &H5Group,
        encoding: &str,
        shape: [usize; 2],
        expected_nonzeros: u64,
        gzip: bool,
    ) -> Result<Self> {
        let group = root.create_group("X")?;
        annotations::tag_group(&group, encoding, "0.1.0")?;
        group.set_attr_array_numeric("shape", &shape.map(|length| length as i64))?;
        let data = GrowingArray::new::<f32>(&group, "data", expected_nonzeros, gzip)?;
        let indices = GrowingArray::new::<i32>(&group, "indices", expected_nonzeros, gzip)?;
        Ok(Self { group, data, indices, indptr: vec![0] })
    }

    /// Adds a row of CSR, or a column of CSC.
    pub fn push(&mut self, entries: &[(u32, f32)]) -> Result<()> {
        self.indices.extend(entries.iter().map(|(index, _)| index.to_le_bytes()))?;
        self.data.extend(entries.iter().map(|(_, value)| value.to_le_bytes()))?;
        self.indptr.push(self.indptr[self.indptr.len() - 1] + entries.len() as i64);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.data.finish()?;
        self.indices.finish()?;
        let narrow = self.indptr.iter().map(|&offset| i32::try_from(offset).ok());
        match narrow.collect::<Option<Vec<_>>>() {
            Some(narrow) => annotations::array(&self.group, "indptr", &narrow)?,
            None => annotations::array(&self.group, "indptr", &self.indptr)?,
        };
        Ok(())
    }
}
