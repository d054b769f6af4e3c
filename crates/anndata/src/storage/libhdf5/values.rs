//! Reads whose type is known only at run time, which the safe interface cannot express.

use hdf5_metno::{
    Attribute, Container, Dataset, Dataspace, Datatype, Hyperslab, Result, SliceOrIndex, h5check,
    sync::sync,
    types::{CompoundField, CompoundType, TypeDescriptor, VarLenAscii, VarLenUnicode},
};
use hdf5_metno_sys::{h5a::H5Aread, h5d::H5Dread, h5p::H5P_DEFAULT, h5s::H5S_ALL};

use crate::storage::{Element, NumberType, codec::padded_text, product};

pub fn describe(container: &Container) -> Result<TypeDescriptor> {
    container.dtype()?.to_descriptor()
}

pub fn element(described: &TypeDescriptor) -> Element {
    use TypeDescriptor::*;
    let number = match described {
        FixedAscii(_) | FixedUnicode(_) | VarLenAscii | VarLenUnicode => return Element::Text,
        Compound(record) => {
            return Element::Record(record.fields.iter().map(|field| field.name.clone()).collect());
        }
        Integer(_) => NumberType::integer(described.size(), true),
        Unsigned(_) => NumberType::integer(described.size(), false),
        Float(_) => NumberType::float(described.size()),
        Boolean => Some(NumberType::Bool),
        Enum(levels) => {
            let named = |name: &str, value| {
                levels.members.iter().any(|m| m.name.eq_ignore_ascii_case(name) && m.value == value)
            };
            (described.size() == 1 && named("false", 0) && named("true", 1))
                .then_some(NumberType::Bool)
        }
        _ => None,
    };
    number.map_or(Element::Other, Element::Number)
}

/// A box of a dataset, to go into the corner of a buffer whose shape is `room`.
pub struct Window {
    pub start: Vec<usize>,
    pub count: Vec<usize>,
    pub room: Vec<usize>,
}

/// Reads numbers in the byte order of this machine.
pub fn read_window(dataset: &Dataset, window: &Window, out: &mut [u8]) -> Result<()> {
    let datatype = Datatype::from_descriptor(&describe(dataset)?)?;
    if product(&window.room) * datatype.size() != out.len() {
        return Err("the buffer does not match the selection".into());
    }
    let select = |space: Dataspace, start: &[usize]| {
        let axes =
            start.iter().zip(&window.count).map(|(&start, count)| (start..start + count).into());
        let axes: Vec<SliceOrIndex> = axes.collect();
        if axes.is_empty() { Ok(space) } else { space.select(Hyperslab::from(axes)) }
    };
    let from = select(dataset.space()?, &window.start)?;
    let to = select(Dataspace::try_new(&window.room[..])?, &vec![0; window.room.len()])?;
    let out = out.as_mut_ptr().cast();
    // SAFETY: `to` spans exactly the bytes of `out`, as checked above.
    sync(|| {
        h5check(unsafe {
            H5Dread(dataset.id(), datatype.id(), to.id(), from.id(), H5P_DEFAULT, out)
        })
    })?;
    Ok(())
}

/// One field of every record, and its type.
pub fn read_field(dataset: &Dataset, name: &str) -> Result<(TypeDescriptor, Vec<u8>)> {
    let TypeDescriptor::Compound(record) = describe(dataset)? else {
        return Err("it holds no records".into());
    };
    let field =
        record.fields.into_iter().find(|field| field.name == name).ok_or("it is missing")?;
    let fields = vec![CompoundField::new(name, field.ty.clone(), 0, 0)];
    let alone = TypeDescriptor::Compound(CompoundType { fields, size: field.ty.size() });
    Ok((field.ty, Source::Dataset(dataset).bytes(&Datatype::from_descriptor(&alone)?)?))
}

/// Copies variable-length texts, and frees them.
///
/// # Safety
///
/// `pointers` must be what the library wrote when reading such text, and is not to be used again.
pub unsafe fn take_texts(pointers: &[u8]) -> Vec<String> {
    let take = |pointer: &[u8]| {
        // SAFETY: a `VarLenAscii` is one such pointer, null or not, and frees it when dropped.
        let text = unsafe { pointer.as_ptr().cast::<VarLenAscii>().read_unaligned() };
        if text.as_ptr().is_null() { String::new() } else { padded_text(text.as_bytes()) }
    };
    pointers.chunks_exact(size_of::<VarLenAscii>()).map(take).collect()
}

pub enum Source<'a> {
    Dataset(&'a Dataset),
    Attribute(&'a Attribute),
}

impl Source<'_> {
    fn container(&self) -> &Container {
        match self {
            Self::Dataset(dataset) => dataset,
            Self::Attribute(attribute) => attribute,
        }
    }

    fn bytes(&self, datatype: &Datatype) -> Result<Vec<u8>> {
        let mut bytes = vec![0_u8; self.container().size() * datatype.size()];
        let (source, datatype, out) =
            (self.container().id(), datatype.id(), bytes.as_mut_ptr().cast());
        // SAFETY: `bytes` has room for every element as `datatype`.
        sync(|| {
            h5check(match self {
                Self::Dataset(_) => unsafe {
                    H5Dread(source, datatype, H5S_ALL, H5S_ALL, H5P_DEFAULT, out)
                },
                Self::Attribute(_) => unsafe { H5Aread(source, datatype, out) },
            })
        })?;
        Ok(bytes)
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        let container = self.container();
        Ok(match describe(container)? {
            _ if container.size() == 0 => Vec::new(),
            TypeDescriptor::VarLenAscii => container
                .read_raw::<VarLenAscii>()?
                .iter()
                .map(|t| padded_text(t.as_bytes()))
                .collect(),
            TypeDescriptor::VarLenUnicode => container
                .read_raw::<VarLenUnicode>()?
                .iter()
                .map(|t| padded_text(t.as_bytes()))
                .collect(),
            fixed => {
                let bytes = self.bytes(&Datatype::from_descriptor(&fixed)?)?;
                bytes.chunks_exact(fixed.size().max(1)).map(padded_text).collect()
            }
        })
    }
}
