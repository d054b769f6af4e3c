//! Finds a table's index and columns in each layout that writers have used.

use std::sync::Arc;

use super::decode;
use crate::{
    Column, ColumnKind, Error, Result, limits,
    storage::{Array, Attribute, Element, Node, Store},
};

/// What writers call the index when no attribute names it.
const INDEX_NAMES: [&str; 4] = ["_index", "index", "__index_level_0__", "bpcells_name"];
const CATEGORIES: &str = "__categories";

pub struct Stored {
    store: Arc<dyn Store>,
    path: String,
    index: String,
    /// The whole table as one array, up to anndata 0.6.
    records: Option<Arc<dyn Array>>,
}

impl Stored {
    /// The table and the names of its columns.
    pub fn open(store: &Arc<dyn Store>, path: &str) -> Result<(Self, Vec<String>)> {
        let (index, names, records) = match store.node(path)? {
            None => return Err(Error::damaged(path, "it is missing")),
            Some(Node::Group) => {
                let (index, names) = group_names(&**store, path)?;
                (index, names, None)
            }
            Some(Node::Array(array)) => {
                match (&array.outline().element, &array.outline().shape[..]) {
                    (Element::Record(fields), [_]) if !fields.is_empty() => {
                        (fields[0].clone(), fields[1..].to_vec(), Some(array))
                    }
                    _ => return Err(Error::damaged(path, "it is not a table")),
                }
            }
        };
        Ok((Self { store: Arc::clone(store), path: path.into(), index, records }, names))
    }

    pub fn rows(&self) -> Result<usize> {
        let rows = match &self.records {
            Some(records) => records.outline().len(),
            None => decode::length(&*self.store, &format!("{}/{}", self.path, self.index))?,
        };
        limits::rows_fit(&self.path, rows, self.store.size())?;
        Ok(rows)
    }

    pub fn index(&self) -> Result<Column> {
        self.column(&self.index)
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        let store = &*self.store;
        let path = format!("{}/{name}", self.path);
        let (column, categories) = match &self.records {
            Some(records) => {
                (decode::array(store, &*records.field(name)?)?, format!("uns/{name}_categories"))
            }
            // SeuratDisk leaves out the reference to the categories, so they are found by name.
            None => (decode::node(store, &path)?, format!("{}/{CATEGORIES}/{name}", self.path)),
        };
        if column.kind() == ColumnKind::Integer && store.has(&categories)? {
            return decode::categorical(&path, &column, decode::node(store, &categories)?);
        }
        if column.kind() == ColumnKind::Integer
            && self.records.is_none()
            && store.attribute(&path, "categories")?.is_some()
        {
            return Err(Error::damaged(&path, "its categories are missing"));
        }
        Ok(column)
    }
}

fn group_names(store: &dyn Store, path: &str) -> Result<(String, Vec<String>)> {
    let children = store.children(path)?;
    let usual = INDEX_NAMES.iter().find(|name| children.iter().any(|child| child == *name));
    let index = store.text_attribute(path, "_index")?.or(usual.map(|&name| name.into()));
    let index = index.ok_or_else(|| Error::damaged(path, "it has no index"))?;
    let mut names = match store.attribute(path, "column-order")? {
        // An index that shares a column's name is that column too.
        Some(Attribute::Texts(names)) => names,
        _ => children.into_iter().filter(|name| *name != index && name != CATEGORIES).collect(),
    };
    names.retain(|name| !name.is_empty() && name != "_index");
    Ok((index, names))
}
