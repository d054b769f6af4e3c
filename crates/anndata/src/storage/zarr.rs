//! Zarr versions 2 and 3, in a folder or a zip archive.
//!
//! Each node's own metadata is read. The consolidated copy is ignored: it can be stale, and it
//! would make a strange entry of `uns` matter.

mod array;
mod codecs;
mod files;
mod metadata;
mod shards;

use std::{path::Path, sync::Arc};

use serde_json::Value;

use super::{Attribute, Node, Store};
use crate::{Error, Result, limits};
use array::ZarrArray;
use files::Files;
use metadata::Metadata;

/// The files of which a group has one.
const GROUP_MARKERS: [&str; 2] = ["zarr.json", ".zgroup"];

pub struct Zarr {
    files: Arc<Files>,
}

impl Zarr {
    /// Opens a folder or a zip archive.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { files: Arc::new(Files::open(path)?) })
    }

    fn json(&self, path: &str, name: &str) -> Result<Option<Value>> {
        let key = join(path, name);
        let Some(length) = self.files.length(&key)? else { return Ok(None) };
        limits::at_most(&key, length, limits::METADATA_BYTES, "bytes")?;
        let parsed = serde_json::from_slice(&self.files.read(&key, 0..length)?);
        parsed.map(Some).map_err(|error| Error::damaged(&key, format!("it is not JSON ({error})")))
    }

    fn is_sparse_indices(&self, path: &str) -> Result<bool> {
        let Some(group) = path.strip_suffix("/indices") else { return Ok(false) };
        let encoding = (self as &dyn Store).text_attribute(group, "encoding-type")?;
        Ok(matches!(encoding.as_deref(), Some("csr_matrix" | "csc_matrix")))
    }
}

impl Store for Zarr {
    fn size(&self) -> u64 {
        self.files.size
    }

    fn node(&self, path: &str) -> Result<Option<Node>> {
        let metadata = if let Some(json) = self.json(path, "zarr.json")? {
            if json["node_type"] == "group" {
                return Ok(Some(Node::Group));
            }
            Metadata::version_3(path, &json)?
        } else if let Some(json) = self.json(path, ".zarray")? {
            Metadata::version_2(path, &json)?
        } else {
            return Ok(self.files.length(&join(path, ".zgroup"))?.map(|_| Node::Group));
        };
        let array = ZarrArray::new(self.files.clone(), metadata, self.is_sparse_indices(path)?)?;
        Ok(Some(Node::Array(Arc::new(array))))
    }

    fn children(&self, path: &str) -> Result<Vec<String>> {
        let mut names = self.files.list(path)?;
        names.retain(|name| {
            let holds = |marker| self.files.length(&join(&join(path, name), marker));
            GROUP_MARKERS.into_iter().chain([".zarray"]).any(|m| !matches!(holds(m), Ok(None)))
        });
        Ok(names)
    }

    fn attribute(&self, path: &str, name: &str) -> Result<Option<Attribute>> {
        let attributes = match self.json(path, "zarr.json")? {
            Some(json) => json.get("attributes").cloned(),
            None => self.json(path, ".zattrs")?,
        };
        Ok(attributes.as_ref().and_then(|attributes| attributes.get(name)).map(|value| {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = items.iter().map(|item| item.as_str().map(String::from));
            let numbers = items.iter().map(Value::as_f64);
            let texts = texts.collect::<Option<_>>().map(Attribute::Texts);
            let numbers = numbers.collect::<Option<_>>().map(Attribute::Numbers);
            texts.or(numbers).unwrap_or(Attribute::Other)
        }))
    }
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}/{name}") }
}
