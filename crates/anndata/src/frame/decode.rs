//! Decodes one stored column, going by its shape rather than by attributes that writers omit.

use crate::{
    Column, Error, Labels, Result,
    column::code_out_of_range,
    limits,
    storage::{Array, Element, Node, NumberType, Store, read},
};

/// What R stores for a missing integer.
const R_MISSING: i64 = i32::MIN as i64;

/// The number of rows of a column, from its header.
pub fn length(store: &dyn Store, path: &str) -> Result<usize> {
    let array = match store.node(path)? {
        Some(Node::Array(array)) => array,
        Some(Node::Group) if is_categorical(store, path)? => {
            store.array(&format!("{path}/codes"))?
        }
        Some(Node::Group) => store.array(&format!("{path}/values"))?,
        None => return Err(Error::damaged(path, "it is missing")),
    };
    Ok(array.outline().len())
}

/// Any column.
pub fn node(store: &dyn Store, path: &str) -> Result<Column> {
    if matches!(store.node(path)?, Some(Node::Group)) && is_categorical(store, path)? {
        let codes = array(store, &*store.array(&format!("{path}/codes"))?)?;
        return categorical(path, &codes, plain(store, &format!("{path}/categories"))?);
    }
    plain(store, path)
}

fn is_categorical(store: &dyn Store, path: &str) -> Result<bool> {
    store.has(&format!("{path}/codes"))
}

/// An array, or a group of values and a mask.
fn plain(store: &dyn Store, path: &str) -> Result<Column> {
    let values = format!("{path}/values");
    match store.node(path)? {
        Some(Node::Array(stored)) => array(store, &*stored),
        Some(Node::Group) if store.has(&values)? => {
            let values = array(store, &*store.array(&values)?)?;
            let mask = array(store, &*store.array(&format!("{path}/mask"))?)?;
            let mask = mask.numbers().filter(|mask| mask.len() == values.rows());
            let mask = mask.ok_or_else(|| Error::damaged(path, "its mask does not match it"))?;
            Ok(values.with_missing(&mask.iter().map(|&flag| flag != 0.0).collect::<Vec<_>>()))
        }
        Some(Node::Group) => Err(Error::unsupported(path, "is a column of an unknown kind")),
        None => Err(Error::damaged(path, "it is missing")),
    }
}

/// A column that is a single array.
pub fn array(store: &dyn Store, array: &dyn Array) -> Result<Column> {
    let outline = array.outline();
    let path = &outline.path;
    if outline.shape.len() > 1 {
        return Err(Error::unsupported(path, "is a column with several dimensions"));
    }
    limits::rows_fit(path, outline.len(), store.size())?;
    Ok(match outline.element {
        Element::Text => {
            let texts = array.read_texts()?;
            let longest = texts.iter().map(String::len).max().unwrap_or(0);
            limits::at_most(path, longest, limits::TEXT_BYTES, "bytes in a label")?;
            Column::text(texts)
        }
        Element::Number(NumberType::Bool) => {
            let flags = read::whole::<i64>(array)?;
            // R writers store a missing logical as a third value.
            let missing: Vec<bool> = flags.iter().map(|&flag| flag > 1).collect();
            Column::booleans(flags.iter().map(|&flag| flag == 1).collect()).with_missing(&missing)
        }
        Element::Number(NumberType::F32) => {
            Column::floats(read::whole::<f32>(array)?.into_iter().map(as_written).collect())
        }
        Element::Number(number) if number.is_float() => Column::floats(read::whole(array)?),
        Element::Number(number) => {
            let values = read::whole::<i64>(array)?;
            if number == NumberType::U64 && values.iter().any(|&value| value < 0) {
                Column::text(values.iter().map(|&value| (value as u64).to_string()).collect())
            } else if number == NumberType::I32 && values.contains(&R_MISSING) {
                let missing: Vec<bool> = values.iter().map(|&value| value == R_MISSING).collect();
                Column::integers(values).with_missing(&missing)
            } else {
                Column::integers(values)
            }
        }
        _ => return Err(Error::unsupported(path, "holds neither numbers nor text")),
    })
}

/// Widens a single-precision number to the decimal that the user sees: 0.1, not 0.10000000149.
fn as_written(value: f32) -> f64 {
    if value.fract() == 0.0 { value.into() } else { value.to_string().parse().unwrap_or(f64::NAN) }
}

/// Joins codes to their categories. Code -1 is missing, and so is R's missing integer.
pub fn categorical(path: &str, codes: &Column, categories: Column) -> Result<Column> {
    let levels = categories.rows();
    limits::at_most(path, levels, limits::LEVELS, "levels")?;
    let codes = codes.numbers().ok_or_else(|| Error::damaged(path, "its codes are not numbers"))?;
    let codes = codes.into_iter().map(|code| {
        if code == -1.0 || code.is_nan() {
            Ok(Labels::MISSING)
        } else if f64::from(code as u32) == code && (code as usize) < levels {
            Ok(code as u32)
        } else {
            Err(code_out_of_range(path, code as i64, levels))
        }
    });
    Column::categorical_of(categories, codes.collect::<Result<_>>()?)
}
