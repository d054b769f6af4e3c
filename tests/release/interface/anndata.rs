//! `genesift::anndata`.

use std::path::PathBuf;

use genesift::anndata::{
    AnnData, Block, Column, ColumnKind, Counts, Error, Frame, Labels, Matrix, MatrixData,
    MatrixPart, Result, Scale, Summary,
};
use genesift::anndata::{Buffer, Number, Values};

variants!(ColumnKind:
    ColumnKind::Categorical, ColumnKind::Text, ColumnKind::Integer, ColumnKind::Float,
    ColumnKind::Boolean
);
fields!(Labels { levels: Vec<String>, codes: Vec<u32> });
fields!(Counts { matrix: Matrix, scale: Scale, typical_value: f32, notes: Vec<String> } ..);
variants!(Scale: Scale::Counts, Scale::Linear, Scale::Log { base: _ }, Scale::Scaled, Scale::Empty);
open_variants!(Error:
    Error::Io { path: _, source: _ }, Error::NotAnnData { path: _, advice: _ },
    Error::Damaged { part: _, problem: _ }, Error::Unsupported { part: _, feature: _ },
    Error::TooLarge { part: _, problem: _ }, Error::Transposed { evidence: _ },
    Error::UnknownMatrix { name: _, choices: _ },
    Error::UnknownColumn { frame: _, name: _, choices: _ },
    Error::NoCounts { problem: _, advice: _ }
);
fields!(
    Summary {
        sum: f64,
        nonzero: u64,
        nan: u64,
        infinite: u64,
        negative: u64,
        fractional: u64,
        scale: Scale
    }..
);

const _: fn() = || {
    struct Zeros<T>(T);
    impl<T: Number> Buffer for Zeros<T> {
        type Item = T;
        fn length(&self) -> usize {
            0
        }
        fn read(&self, _: usize, _: &mut [T]) {}
    }
    let _: Values = Zeros(0_f32).into();
    let _: u32 = Labels::MISSING;
    let _ = |matrix: &Matrix| {
        matrix.for_each_block(|Block { first, values }| {
            let _: (usize, &[f32], &[u32]) = (first, values.data(), values.indices());
            Ok::<(), Error>(())
        })
    };
    let _: fn(PathBuf) -> Result<AnnData> = AnnData::open;
    let _: fn(Frame, Frame, Vec<MatrixPart>, Option<f64>) -> Result<AnnData> = AnnData::from_parts;
    let _: [fn(&AnnData) -> &Frame; 2] = [AnnData::obs, AnnData::var];
    let _: fn(&AnnData) -> Vec<String> = AnnData::matrix_names;
    let _: fn(&AnnData, &str) -> Result<Matrix> = AnnData::matrix;
    let _: fn(&AnnData, Option<&str>) -> Result<Counts> = AnnData::find_counts;
    let _: fn(Vec<String>, Vec<u32>) -> Result<Column> = Column::categorical;
    let _: fn(Column, Vec<u32>) -> Result<Column> = Column::categorical_of;
    let _: fn(Vec<String>) -> Column = Column::text;
    let _: fn(Vec<i64>) -> Column = Column::integers;
    let _: fn(Vec<f64>) -> Column = Column::floats;
    let _: fn(Vec<bool>) -> Column = Column::booleans;
    let _: fn(Column, &[bool]) -> Column = Column::with_missing;
    let _: fn(&Column) -> usize = Column::rows;
    let _: fn(&Column) -> ColumnKind = Column::kind;
    let _: fn(&Column) -> Labels = Column::labels;
    let _: fn(&Column) -> Option<Vec<f64>> = Column::numbers;
    let _: fn(&Scale) -> &'static str = Scale::name;
    let _: fn(&Error) -> bool = Error::is_io;
    let _: fn(Vec<String>, Vec<(String, Column)>) -> Result<Frame> = Frame::from_columns;
    let _: fn(usize, Vec<(String, Column)>) -> Result<Frame> = Frame::numbered;
    let _: fn(&Frame) -> usize = Frame::rows;
    let _: fn(&Frame) -> &[String] = Frame::names;
    let _: fn(&Frame) -> Result<Vec<String>> = Frame::index;
    let _: fn(&Frame, &str) -> Result<Column> = Frame::column;
    let _: fn(&Matrix) -> &str = Matrix::name;
    let _: [fn(&Matrix) -> usize; 2] = [Matrix::cells, Matrix::genes];
    let _: fn(&Matrix) -> &Frame = Matrix::var;
    let _: fn(&Matrix) -> bool = Matrix::by_gene;
    let _: fn(&Matrix) -> Result<Summary> = Matrix::summarise;
    let _: [fn(Vec<usize>, Vec<u32>, Vec<f32>) -> MatrixData; 2] =
        [MatrixData::csr, MatrixData::csc];
    let _: fn(Vec<u8>) -> MatrixData = MatrixData::dense;
    let _: fn(String, MatrixData) -> MatrixPart = MatrixPart::new;
    let _: fn(MatrixPart, Frame) -> MatrixPart = MatrixPart::with_var;
};
