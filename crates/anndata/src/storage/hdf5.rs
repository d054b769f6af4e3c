//! HDF5 through the `rust-hdf5` crate.

mod dataset;
mod filters;
mod heap;

use std::{path::Path, sync::Arc};

use rust_hdf5::{DatatypeMessage, H5Attribute, H5File, Hdf5Error, LinkClass};

use super::{Attribute, Node, Store};
use crate::{Error, Result};
use dataset::Dataset;
use heap::Heaps;

/// How many soft links one path may pass through.
const SOFT_LINKS: usize = 8;

pub struct Hdf5 {
    file: H5File,
    heaps: Arc<Heaps>,
}

impl Hdf5 {
    pub fn open(path: &Path, size: u64) -> Result<Self> {
        let file = H5File::options().no_locking().open(path);
        let file = file.map_err(damaged(&path.to_string_lossy()))?;
        let heaps = Heaps { path: path.into(), file_bytes: size, base: file.userblock_size() };
        Ok(Self { file, heaps: Arc::new(heaps) })
    }

    /// Follows a path link by link, because the library would open the target of an external one.
    fn resolve(&self, path: &str, soft_links: usize) -> Result<Option<String>> {
        let mut resolved = String::new();
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            let next = format!("{resolved}/{name}");
            resolved = match self.file.root_group().link_class(&next[1..]) {
                Ok(LinkClass::Hard) => next,
                Ok(LinkClass::Soft { .. }) if soft_links == 0 => {
                    return Err(Error::damaged(path, "its links form a loop"));
                }
                Ok(LinkClass::Soft { path: target }) => {
                    let base = if target.starts_with('/') { "" } else { &resolved };
                    match self.resolve(&format!("{base}/{target}"), soft_links - 1)? {
                        Some(target) => target,
                        None => return Ok(None),
                    }
                }
                Ok(_) => {
                    return Err(Error::unsupported(path, "is an external link to another file"));
                }
                Err(Hdf5Error::NotFound(_)) => return Ok(None),
                Err(error) => return Err(damaged(path)(error)),
            };
        }
        Ok(Some(resolved))
    }

    fn group(&self, resolved: &str) -> rust_hdf5::Result<rust_hdf5::H5Group> {
        let root = self.file.root_group();
        if resolved.is_empty() { Ok(root) } else { root.group(&resolved[1..]) }
    }

    fn find_attribute(&self, resolved: &str, name: &str) -> rust_hdf5::Result<Option<H5Attribute>> {
        let listed = |names: Vec<String>| names.iter().any(|listed| listed == name);
        if let Ok(group) = self.group(resolved) {
            return listed(group.attr_names()?).then(|| group.attr(name)).transpose();
        }
        let dataset = self.file.dataset(&resolved[1..])?;
        listed(dataset.attr_names()?).then(|| dataset.attr(name)).transpose()
    }
}

impl Store for Hdf5 {
    fn size(&self) -> u64 {
        self.heaps.file_bytes
    }

    fn node(&self, path: &str) -> Result<Option<Node>> {
        let Some(resolved) = self.resolve(path, SOFT_LINKS)? else { return Ok(None) };
        if self.group(&resolved).is_ok() {
            return Ok(Some(Node::Group));
        }
        let dataset = self.file.dataset(&resolved[1..]).map_err(damaged(path))?;
        Ok(Some(Node::Array(Arc::new(Dataset::new(path, dataset, self.heaps.clone())?))))
    }

    fn children(&self, path: &str) -> Result<Vec<String>> {
        let Some(resolved) = self.resolve(path, SOFT_LINKS)? else { return Ok(Vec::new()) };
        let names = self.group(&resolved).and_then(|group| group.link_names());
        let mut names = names.map_err(damaged(path))?;
        names.sort();
        Ok(names)
    }

    fn attribute(&self, path: &str, name: &str) -> Result<Option<Attribute>> {
        let Some(resolved) = self.resolve(path, SOFT_LINKS)? else { return Ok(None) };
        let read = |attribute: H5Attribute| {
            Ok(match attribute.datatype()? {
                _ if attribute.is_null()? => Attribute::Other,
                DatatypeMessage::FixedString { .. } | DatatypeMessage::VarLenString { .. } => {
                    Attribute::Texts(attribute.read_strings_lossy()?)
                }
                DatatypeMessage::FixedPoint { .. } => {
                    let numbers = attribute.read_numeric_as::<i64>()?;
                    Attribute::Numbers(numbers.into_iter().map(|number| number as f64).collect())
                }
                DatatypeMessage::FloatingPoint { .. } => {
                    Attribute::Numbers(attribute.read_numeric_as()?)
                }
                _ => Attribute::Other,
            })
        };
        let found = self.find_attribute(&resolved, name);
        found.and_then(|found| found.map(read).transpose()).map_err(damaged(path))
    }
}

fn damaged(part: &str) -> impl Fn(Hdf5Error) -> Error {
    move |error| Error::damaged(part, format!("its HDF5 structure cannot be read ({error})"))
}
