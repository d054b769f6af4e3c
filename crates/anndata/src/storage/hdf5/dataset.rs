//! One HDF5 dataset as an array.

use std::sync::Arc;

use bytemuck::cast_slice_mut;
use rust_hdf5::{
    ByteOrder, DatatypeMessage as Datatype, FillValue, FilterPipeline, H5Dataset, H5Type,
    Hdf5Error, StorageLayout,
};

use super::{Heaps, damaged, filters};
use crate::{
    Error, Result, limits,
    storage::{
        Array, Element, NumberType, Outline, codec,
        number::swap_bytes,
        record::{Field, Texts},
    },
};

pub struct Dataset {
    dataset: H5Dataset,
    outline: Outline,
    datatype: Datatype,
    pipeline: FilterPipeline,
    heaps: Arc<Heaps>,
}

impl Dataset {
    pub fn new(path: &str, dataset: H5Dataset, heaps: Arc<Heaps>) -> Result<Self> {
        let layout = dataset.storage_layout().map_err(damaged(path))?;
        if layout == StorageLayout::Virtual
            || !dataset.external_files().map_err(damaged(path))?.is_empty()
        {
            return Err(Error::unsupported(path, "keeps its values in an external file"));
        }
        let datatype = dataset.datatype().map_err(damaged(path))?;
        let pipeline = FilterPipeline { filters: dataset.filters().map_err(damaged(path))? };
        filters::check(path, &pipeline)?;
        let sizes = |sizes: Vec<u64>| sizes.into_iter().map(|size| size as usize).collect();
        let outline = Outline {
            path: path.into(),
            shape: sizes(dataset.shape().map_err(damaged(path))?),
            element: if dataset.is_null() { Element::Other } else { element(&datatype) },
            chunk: dataset.chunk_dims().map(sizes),
        };
        outline.check(dataset.element_size(), heaps.file_bytes)?;
        Ok(Self { dataset, outline, datatype, pipeline, heaps })
    }

    /// Reads numbers of any type that is as wide as `T`.
    fn read_words<T: H5Type>(&self, start: usize, out: &mut [T]) -> Result<()> {
        let (start, count) = (start as u64, out.len() as u64);
        match self.outline.shape[..] {
            [] => self.dataset.read_raw_into(out),
            [_, row] => {
                let row = row as u64;
                self.dataset.read_slice_into(out, &[start / row, 0], &[count / row, row])
            }
            _ => self.dataset.read_slice_into(out, &[start], &[count]),
        }
        .map_err(damaged(&self.outline.path))
    }
}

impl Array for Dataset {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn read_chunk(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        let path = &self.outline.path;
        let position: Vec<u64> = position.iter().map(|&at| at as u64).collect();
        match self.dataset.read_chunk_raw_at(&position) {
            Ok((stored, skipped)) => filters::decode(&self.pipeline, skipped, &stored, out)
                .map_err(|problem| Error::damaged(path, problem))?,
            Err(error) if is_unwritten(&error) => {
                match self.dataset.fill_value().map_err(damaged(path))? {
                    FillValue::UserDefined(element) => codec::fill(&element, out),
                    _ => out.fill(0),
                }
            }
            Err(error) => return Err(damaged(path)(error)),
        }
        if is_big_endian(&self.datatype) {
            swap_bytes(out, self.outline.number_type()?.width());
        }
        Ok(())
    }

    fn read_run(&self, start: usize, out: &mut [u8]) -> Result<()> {
        match self.outline.number_type()?.width() {
            1 => self.read_words(start, out),
            2 => self.read_words::<u16>(start, cast_slice_mut(out)),
            4 => self.read_words::<u32>(start, cast_slice_mut(out)),
            _ => self.read_words::<u64>(start, cast_slice_mut(out)),
        }
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        let path = &self.outline.path;
        limits::at_most(path, self.dataset.element_size(), limits::TEXT_BYTES, "bytes in a label")?;
        self.dataset.read_strings_lossy().map_err(damaged(path))
    }

    fn field(&self, name: &str) -> Result<Arc<dyn Array>> {
        let path = format!("{}/{name}", self.outline.path);
        let Datatype::Compound { members, size } = &self.datatype else {
            return Err(self.outline.holds_no("records"));
        };
        let member = members.iter().find(|member| member.name == name);
        let member = member.ok_or_else(|| Error::damaged(&path, "it is missing"))?;
        let records = self.dataset.read_raw_bytes().map_err(damaged(&path))?;
        let start = member.offset as usize;
        let bytes = start..start + member.datatype.element_size() as usize;
        let mut field =
            Field::cut(path, element(&member.datatype), &records, *size as usize, bytes)?;
        if matches!(member.datatype, Datatype::VarLenString { .. }) {
            let path = &field.outline().path;
            let texts = self.heaps.texts(&field.bytes);
            let texts = texts.ok_or_else(|| Error::damaged(path, "its text cannot be found"))?;
            return Ok(Arc::new(Texts::new(path.clone(), texts)));
        }
        if is_big_endian(&member.datatype) {
            field.swap_bytes();
        }
        Ok(Arc::new(field))
    }
}

/// The library has no variant for this, only the words.
fn is_unwritten(error: &Hdf5Error) -> bool {
    error.to_string().contains("has not been written")
}

fn element(datatype: &Datatype) -> Element {
    let number = match datatype {
        Datatype::FixedString { .. } | Datatype::VarLenString { .. } => return Element::Text,
        Datatype::Compound { members, .. } => {
            return Element::Record(members.iter().map(|member| member.name.clone()).collect());
        }
        Datatype::FixedPoint { size, signed, .. } => NumberType::integer(*size as usize, *signed),
        Datatype::FloatingPoint { size, mantissa_size, .. } => {
            let standard = matches!((size, mantissa_size), (2, 10) | (4, 23) | (8, 52));
            NumberType::float(*size as usize).filter(|_| standard)
        }
        Datatype::BitField { size: 1, .. } => Some(NumberType::Bool),
        Datatype::Enum { base, members } => {
            let named = |name: &str, value: u8| {
                members.iter().any(|m| m.name.eq_ignore_ascii_case(name) && m.value == [value])
            };
            (base.element_size() == 1 && named("false", 0) && named("true", 1))
                .then_some(NumberType::Bool)
        }
        _ => None,
    };
    number.map_or(Element::Other, Element::Number)
}

fn is_big_endian(datatype: &Datatype) -> bool {
    matches!(
        datatype,
        Datatype::FixedPoint { byte_order: ByteOrder::BigEndian, .. }
            | Datatype::FloatingPoint { byte_order: ByteOrder::BigEndian, .. }
    )
}
