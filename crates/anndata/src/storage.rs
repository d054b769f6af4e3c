//! The tree of groups, arrays and attributes that HDF5 and Zarr have in common.

pub mod codec;
mod detect;
mod guard;
mod hdf5;
pub mod indexed;
#[cfg(feature = "libhdf5")]
pub mod libhdf5;
pub mod number;
pub mod read;
mod record;
mod zarr;

use std::sync::Arc;

pub use detect::open;
pub use number::NumberType;

use crate::{Error, Result, limits};

/// A read-only container. Paths have no leading slash, and the root is `""`.
pub trait Store: Send + Sync {
    /// The bytes that the container takes on disk.
    fn size(&self) -> u64;
    fn node(&self, path: &str) -> Result<Option<Node>>;
    /// The names in a group, sorted.
    fn children(&self, path: &str) -> Result<Vec<String>>;
    fn attribute(&self, path: &str, name: &str) -> Result<Option<Attribute>>;
}

impl dyn Store + '_ {
    /// An array that the format requires.
    pub fn array(&self, path: &str) -> Result<Arc<dyn Array>> {
        match self.node(path)? {
            Some(Node::Array(array)) => Ok(array),
            Some(Node::Group) => Err(Error::damaged(path, "it is a group, not an array")),
            None => Err(Error::damaged(path, "it is missing")),
        }
    }

    pub fn has(&self, path: &str) -> Result<bool> {
        Ok(self.node(path)?.is_some())
    }

    pub fn text_attribute(&self, path: &str, name: &str) -> Result<Option<String>> {
        Ok(match self.attribute(path, name)? {
            Some(Attribute::Texts(texts)) => texts.into_iter().next(),
            _ => None,
        })
    }
}

pub enum Node {
    Group,
    Array(Arc<dyn Array>),
}

/// An attribute's value. A scalar is a list of one, as R writes it anyway.
pub enum Attribute {
    Texts(Vec<String>),
    Numbers(Vec<f64>),
    Other,
}

/// An array. Numbers come out row by row, in the byte order of this machine.
pub trait Array: Send + Sync {
    fn outline(&self) -> &Outline;

    /// Decodes one whole chunk of a chunked array, padding included.
    fn read_chunk(&self, _position: &[usize], _out: &mut [u8]) -> Result<()> {
        Err(self.outline().holds_no("chunks"))
    }

    /// Reads from element `start` of an unchunked array: whole rows, if it has two dimensions.
    fn read_run(&self, _start: usize, _out: &mut [u8]) -> Result<()> {
        Err(self.outline().holds_no("unchunked numbers"))
    }

    /// How many elements of a one-dimensional array lie in chunks that a Zarr store lacks. A writer
    /// omits a chunk that holds only the fill value, and a lost chunk looks the same.
    fn unwritten(&self) -> usize {
        0
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        Err(self.outline().holds_no("text"))
    }

    /// One field of an array of records, as an array.
    fn field(&self, _name: &str) -> Result<Arc<dyn Array>> {
        Err(self.outline().holds_no("records"))
    }
}

/// What an array's header says.
pub struct Outline {
    pub path: String,
    pub shape: Vec<usize>,
    pub element: Element,
    /// The shape of the pieces that can only be decoded whole.
    pub chunk: Option<Vec<usize>>,
}

#[derive(Clone, PartialEq)]
pub enum Element {
    Number(NumberType),
    Text,
    /// The names of the fields.
    Record(Vec<String>),
    Other,
}

impl Outline {
    /// The number of elements.
    pub fn len(&self) -> usize {
        product(&self.shape)
    }

    pub fn number_type(&self) -> Result<NumberType> {
        match self.element {
            Element::Number(number) => Ok(number),
            _ => Err(self.holds_no("numbers")),
        }
    }

    /// Refuses sizes that no valid array of `width`-byte elements in such a file has.
    pub fn check(&self, width: usize, file_bytes: u64) -> Result<()> {
        if self.shape.len() < 2 {
            limits::bytes_fit(&self.path, self.len().saturating_mul(width), file_bytes)?;
        }
        let Some(chunk) = &self.chunk else { return Ok(()) };
        if chunk.len() != self.shape.len() || chunk.contains(&0) {
            return Err(Error::damaged(&self.path, "its chunks do not match its shape"));
        }
        let bytes = product(chunk).saturating_mul(width);
        limits::bytes_fit(&self.path, bytes, file_bytes)?;
        limits::at_most(&self.path, bytes, limits::CHUNK_BYTES, "bytes in one chunk")
    }

    fn holds_no(&self, what: &str) -> Error {
        Error::damaged(&self.path, format!("it should hold {what} but does not"))
    }
}

/// The number of elements in a shape, saturating.
pub fn product(shape: &[usize]) -> usize {
    shape.iter().fold(1, |total, &length| total.saturating_mul(length))
}
