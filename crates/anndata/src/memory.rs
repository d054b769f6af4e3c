//! Matrices that are already in memory, served without a whole copy.

use std::sync::Arc;

use crate::{
    Frame, Result,
    storage::{Array, Element, NumberType, Outline},
};

mod sealed {
    pub trait Stored: bytemuck::Pod + Send + Sync {
        const TYPE: super::NumberType;
    }
}

/// An integer of 8 to 64 bits, `usize`, `f32` or `f64`.
pub trait Number: sealed::Stored {}

macro_rules! numbers {
    ($($number:ty: $stored:ident),*) => {$(
        impl sealed::Stored for $number {
            const TYPE: NumberType = NumberType::$stored;
        }
        impl Number for $number {}
    )*};
}

numbers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
numbers!(f32: F32, f64: F64);
#[cfg(target_pointer_width = "64")]
numbers!(usize: U64);

/// A flat array of numbers from which any range can be copied, by several threads at once.
pub trait Buffer: Send + Sync + 'static {
    /// The type of the numbers.
    type Item: Number;

    /// How many numbers there are.
    fn length(&self) -> usize;

    /// Copies the numbers from `start` into `out`. The range is always within the buffer, and is
    /// whole rows of a dense matrix.
    fn read(&self, start: usize, out: &mut [Self::Item]);
}

impl<T: Number> Buffer for Vec<T> {
    type Item = T;

    fn length(&self) -> usize {
        self.len()
    }

    fn read(&self, start: usize, out: &mut [T]) {
        out.copy_from_slice(&self[start..][..out.len()]);
    }
}

/// A [`Buffer`] of any number type. Make one with `into`.
#[derive(Clone)]
pub struct Values {
    length: usize,
    number: NumberType,
    read: Arc<ReadBytes>,
}

type ReadBytes = dyn Fn(usize, &mut [u8]) + Send + Sync;

impl<B: Buffer> From<B> for Values {
    fn from(buffer: B) -> Self {
        Self {
            length: buffer.length(),
            number: <B::Item as sealed::Stored>::TYPE,
            read: Arc::new(move |start, out| buffer.read(start, bytemuck::cast_slice_mut(out))),
        }
    }
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    /// The buffer as an array, of one dimension unless `shape` says otherwise.
    pub(crate) fn into_array(self, path: String, shape: Option<Vec<usize>>) -> Arc<dyn Array> {
        let shape = shape.unwrap_or_else(|| vec![self.length]);
        let outline = Outline { path, shape, element: Element::Number(self.number), chunk: None };
        Arc::new(Borrowed { outline, values: self })
    }
}

struct Borrowed {
    outline: Outline,
    values: Values,
}

impl Array for Borrowed {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn read_run(&self, start: usize, out: &mut [u8]) -> Result<()> {
        (self.values.read)(start, out);
        Ok(())
    }
}

/// The arrays of a cells × genes matrix. They are checked as those of a file are.
#[derive(Clone)]
pub struct MatrixData(pub(crate) Arrays);

#[derive(Clone)]
pub(crate) enum Arrays {
    Sparse { by_gene: bool, indptr: Values, indices: Values, data: Values },
    Dense(Values),
}

impl MatrixData {
    /// Compressed sparse rows. Indices may be unsorted or repeated.
    pub fn csr(
        indptr: impl Into<Values>,
        indices: impl Into<Values>,
        data: impl Into<Values>,
    ) -> Self {
        Self::sparse(false, indptr.into(), indices.into(), data.into())
    }

    /// Compressed sparse columns. Indices may be unsorted or repeated.
    pub fn csc(
        indptr: impl Into<Values>,
        indices: impl Into<Values>,
        data: impl Into<Values>,
    ) -> Self {
        Self::sparse(true, indptr.into(), indices.into(), data.into())
    }

    /// Every value, cell by cell.
    pub fn dense(values: impl Into<Values>) -> Self {
        Self(Arrays::Dense(values.into()))
    }

    fn sparse(by_gene: bool, indptr: Values, indices: Values, data: Values) -> Self {
        Self(Arrays::Sparse { by_gene, indptr, indices, data })
    }
}

/// One named matrix for [`AnnData::from_parts`](crate::AnnData::from_parts).
#[derive(Clone)]
pub struct MatrixPart {
    pub(crate) name: String,
    pub(crate) data: MatrixData,
    pub(crate) var: Option<Frame>,
}

impl MatrixPart {
    /// A matrix named `X`, `raw` or after a layer.
    pub fn new(name: impl Into<String>, data: MatrixData) -> Self {
        Self { name: name.into(), data, var: None }
    }

    /// Gives the matrix genes of its own, as raw has.
    pub fn with_var(self, var: Frame) -> Self {
        Self { var: Some(var), ..self }
    }
}
