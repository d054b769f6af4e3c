//! The kinds of value that a key may have, from JSON and back.

use std::path::PathBuf;

use genesift_core::genes::Organism;
use serde_json::{Value, json};

use super::{ParamsError, Workflow};

type Result<T> = std::result::Result<T, ParamsError>;

/// Where the biological replicates are named.
#[derive(Clone, Debug, PartialEq)]
pub enum DonorKey {
    /// Find the column by its name and how it nests.
    Infer,
    /// There are none.
    None,
    /// This obs column.
    Column(String),
}

/// The gene sets behind a gene's weight.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Annotation {
    /// None: the ranking is purely data-driven.
    None,
    /// The built-in Gene Ontology.
    Go,
    /// A GMT file inside `output_dir`.
    File(PathBuf),
    /// The built-in Gene Ontology and Reactome.
    #[default]
    Builtin,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub value: &'a Value,
}

impl Entry<'_> {
    fn expect<T>(self, read: Option<T>, expected: &str) -> Result<T> {
        let (key, found) = (self.key.into(), self.value.clone());
        read.ok_or(ParamsError::WrongValue { key, expected: expected.into(), found })
    }

    fn items(&self) -> &[Value] {
        self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice)
    }
}

pub(super) fn text(entry: Entry) -> Result<String> {
    entry.expect(entry.value.as_str().map(Into::into), "a string")
}

pub(super) fn names(entry: Entry) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for item in entry.items() {
        let name = entry.expect(item.as_str(), "a name or a list of names")?.to_owned();
        names.extend((!names.contains(&name)).then_some(name));
    }
    Ok(names)
}

/// A label as the reader spells it: whole floats without a point.
fn label(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(|real| real.to_string()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

pub(super) fn one_label(entry: Entry) -> Result<String> {
    entry.expect(label(entry.value), "a label (string, number or boolean)")
}

pub(super) fn labels<const LEAST: usize>(entry: Entry) -> Result<Vec<String>> {
    let labels: Option<Vec<String>> = entry.items().iter().map(label).collect();
    let expected = match LEAST {
        2 => "a list of two or more labels, from least to most",
        _ => "a label (string, number or boolean) or a list of them",
    };
    entry.expect(labels.filter(|labels| labels.len() >= LEAST), expected)
}

pub(super) fn filter(entry: Entry) -> Result<Vec<(String, Vec<String>)>> {
    let one = |(column, value): (&String, &Value)| {
        Ok((column.clone(), labels::<1>(Entry { key: &format!("{}.{column}", entry.key), value })?))
    };
    entry.expect(entry.value.as_object(), r#"like {"column": "label"}"#)?.iter().map(one).collect()
}

pub(super) fn baseline(entry: Entry) -> Result<(String, Vec<String>)> {
    let mut columns = filter(entry)?;
    entry.expect(columns.pop().filter(|_| columns.is_empty()), "one column and its baseline label")
}

pub(super) fn number<const LEAST: i32, const MOST: i32>(entry: Entry) -> Result<f64> {
    let number =
        entry.value.as_f64().filter(|number| (LEAST.into()..=MOST.into()).contains(number));
    entry.expect(number, &format!("a number from {LEAST} to {MOST}"))
}

pub(super) fn whole<const LEAST: u64, const MOST: u64>(entry: Entry) -> Result<u64> {
    let text = label(entry.value).filter(|_| entry.value.is_number());
    let whole = text.and_then(|text| text.parse().ok()).filter(|n| (LEAST..=MOST).contains(n));
    entry.expect(whole, &format!("a whole number from {LEAST} to {MOST}"))
}

pub(super) fn count<const LEAST: u64, const MOST: u64>(entry: Entry) -> Result<usize> {
    Ok(whole::<LEAST, MOST>(entry)? as usize)
}

pub(super) fn donor_key(entry: Entry) -> Result<DonorKey> {
    if entry.value.is_null() { Ok(DonorKey::None) } else { text(entry).map(DonorKey::Column) }
}

pub(super) fn organism(entry: Entry) -> Result<Organism> {
    let organism = entry.value.as_str().and_then(Organism::named);
    entry.expect(organism, r#""human" or "mouse", the species that are ranked"#)
}

pub(super) fn workflow(entry: Entry) -> Result<Workflow> {
    text(entry)?.parse()
}

pub(super) fn annotation(entry: Entry) -> Result<Annotation> {
    let text = text(entry)?;
    Ok(match text.to_lowercase().as_str() {
        "none" => Annotation::None,
        "builtin" => Annotation::Builtin,
        "go" => Annotation::Go,
        _ => Annotation::File(text.into()),
    })
}

/// A key's value, as its reader takes it back.
pub(super) trait Written {
    fn json(&self) -> Value;
}

macro_rules! written {
    ($($($type:ty),* => |$value:pat_param| $json:expr;)*) => {$($(
        impl Written for $type {
            fn json(&self) -> Value {
                let $value = self;
                $json
            }
        }
    )*)*};
}

written! {
    String, Vec<String>, usize, u64, Organism, Workflow => |value| json!(value);
    // As null, which JSON would make of it, NaN would pass for the default.
    f64 => |value| if value.is_finite() { json!(value) } else { json!(value.to_string()) };
    PathBuf => |path| json!(path.to_string_lossy());
    (String, Vec<String>) => |(column, labels)| json!({column: labels});
    Vec<(String, Vec<String>)> => |columns| columns.iter().cloned().collect();
    DonorKey => |key| if let DonorKey::Column(column) = key { json!(column) } else { Value::Null };
    Annotation => |annotation| match annotation {
        Annotation::None => json!("none"),
        Annotation::Go => json!("go"),
        Annotation::Builtin => json!("builtin"),
        Annotation::File(path) => path.json(),
    };
}

impl<T: Written> Written for Option<T> {
    fn json(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::json)
    }
}
