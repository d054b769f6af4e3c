//! The indexed layout of anndata 0.14, in which a group's children are numbered and their names
//! are listed apart, so that a name can be any text.

use super::{Attribute, Store};
use crate::{Result, limits};

/// A kind of group that can be indexed.
pub struct Kind {
    encoding: [&'static str; 2],
    /// The names are in this attribute, or else in this child.
    attribute: &'static str,
    array: &'static str,
    prefix: &'static str,
}

pub const TABLE: Kind = Kind {
    encoding: ["dataframe", "0.3.0"],
    attribute: "df:columns",
    array: "columns",
    prefix: "column",
};
pub const MAPPING: Kind =
    Kind { encoding: ["dict", "0.2.0"], attribute: "dict:keys", array: "keys", prefix: "item" };

impl Kind {
    /// The name of each member and of the child that holds it, if the group at `path` is indexed.
    pub fn members(&self, store: &dyn Store, path: &str) -> Result<Option<Vec<(String, String)>>> {
        for (attribute, expected) in ["encoding-type", "encoding-version"].iter().zip(self.encoding)
        {
            if store.text_attribute(path, attribute)?.as_deref() != Some(expected) {
                return Ok(None);
            }
        }
        let names = match store.attribute(path, self.attribute)? {
            Some(Attribute::Texts(names)) => names,
            // h5py stores an empty list as numbers.
            Some(_) => Vec::new(),
            None => {
                let array = store.array(&format!("{path}/{}", self.array))?;
                limits::rows_fit(path, array.outline().len(), store.size())?;
                if array.outline().len() == 0 { Vec::new() } else { array.read_texts()? }
            }
        };
        let children = (0..).map(|number: usize| format!("{}_{number}", self.prefix));
        Ok(Some(names.into_iter().zip(children).collect()))
    }
}

/// The path of the entry `key` of a mapping in either layout, if it has one.
pub fn entry(store: &dyn Store, mapping: &str, key: &str) -> Result<Option<String>> {
    let child = match MAPPING.members(store, mapping)? {
        Some(members) => members.into_iter().find(|(name, _)| name == key).map(|(_, child)| child),
        None => Some(key.to_owned()),
    };
    let Some(path) = child.map(|child| format!("{mapping}/{child}")) else { return Ok(None) };
    Ok(store.has(&path)?.then_some(path))
}
