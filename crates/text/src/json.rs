//! JSON, with the slips of hand-typed files named.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::error::excerpt;
use crate::{Error, decode, read_text};

/// Reads a JSON file. A key that an object holds twice is an error.
pub fn read_json(path: &Path) -> Result<Value, Error> {
    parse_json(&read_text(path)?, path)
}

/// As [`read_json`], from text; `path` only names it in messages.
pub fn parse_json(text: &str, path: &Path) -> Result<Value, Error> {
    let text = decode::tidy(text);
    if text.trim().is_empty() {
        return Err(Error::content(path, "is empty; it should hold JSON"));
    }
    serde_json::from_str::<UniqueKeys>(&text)
        .and_then(|_| serde_json::from_str(&text))
        .map_err(|error| Error::content(path, explain(&text, &error)))
}

fn explain(text: &str, error: &serde_json::Error) -> String {
    let (line, column) = (error.line(), error.column());
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let rest = &source[source.floor_char_boundary(column.saturating_sub(1))..];
    let cause = match rest.chars().next() {
        _ if error.is_data() => message,
        _ if error.is_eof() => "the text ends too early; close every quote, bracket and brace",
        _ if message.contains("escape") => {
            "a backslash starts an unknown escape; write / or \\\\ in paths"
        }
        _ if message.contains("trailing comma") => "a comma follows the last item; remove it",
        _ if message.contains("trailing characters") => {
            "more text follows the value; keep one value, with braces around all of its keys"
        }
        _ if rest.contains(['“', '”', '„', '‘', '’']) => {
            "it has curly quotes; use straight double quotes"
        }
        _ if message.contains("control character") => {
            "a string holds a tab or a line break; close it with a straight double quote"
        }
        Some('\'') => "it has single quotes; use double quotes",
        Some('/' | '#') => "it has a comment, which JSON does not allow; remove it",
        Some('\u{A0}') => "it has a non-breaking space; use an ordinary space",
        _ if ["True", "False", "None", "NULL", "NaN"].iter().any(|w| rest.starts_with(w)) => {
            "it has a Python or R constant; write true, false or null"
        }
        Some('0'..='9') if message.contains("key must be") => {
            "a number has a decimal comma, or a key lacks quotes; write 0.5 and \"key\""
        }
        _ if message.contains("key must be") => "a key lacks quotes; put it in double quotes",
        _ if message.contains("expected `,`") => "a comma or a closing bracket is missing; add it",
        _ if message.contains("expected `:`") => "a key lacks its colon; write \"key\": value",
        _ => "no JSON value starts here; put text in double quotes and keys in braces",
    };
    format!("is not valid JSON at line {line}, column {column}: {cause}")
}

/// Any JSON value whose objects repeat no key; `Value` would keep the last one silently.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniqueKeys)
    }
}

macro_rules! accept {
    ($($method:ident($($scalar:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                let key = excerpt(&key);
                return Err(de::Error::custom(format!("the key {key} appears twice; keep one")));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slip_is_named() {
        for (text, cause) in [
            ("", "is empty"),
            (r#"{"a": {"b": 1, "b": 2}}"#, "\"b\" appears twice"),
            (r#"{"a": 1,}"#, "comma follows"),
            ("{“a”: 1}", "curly quotes"),
            ("{'a': 1}", "single quotes"),
            ("{\n// why\n}", "line 2, column 1: it has a comment"),
            (r#"{"a": None}"#, "Python or R"),
            (r#"{"a": "C:\Users"}"#, "backslash"),
            (r#"{"a": 0,5}"#, "decimal comma"),
            (r#"{a: 1}"#, "lacks quotes"),
            (r#"{"a": 1 "b": 2}"#, "is missing"),
            (r#"{"a": 1"#, "ends too early"),
        ] {
            let message = parse_json(text, "p.json".as_ref()).unwrap_err().to_string();
            assert!(message.starts_with("p.json ") && message.contains(cause), "{message}");
        }
    }
}
