//! Finds a table's index and columns in each layout that writers have used.

use std::sync::Arc;

use super::decode;
use crate::{
    Column, ColumnKind, Error, Result, limits,
    storage::{Array, Attribute, Element, Node, Store, indexed},
};

/// What writers call the index when no attribute names it.
const INDEX_NAMES: [&str; 4] = ["_index", "index", "__index_level_0__", "bpcells_name"];
const CATEGORIES: &str = "__categories";

pub struct Stored {
    store: Arc<dyn Store>,
    path: String,
    /// What the file calls the index and each column. An indexed table may have no index.
    index: Option<String>,
    columns: Vec<String>,
    /// The whole table as one array, up to anndata 0.6.
    records: Option<Arc<dyn Array>>,
}

impl Stored {
    /// The table and the names of its columns.
    pub fn open(store: &Arc<dyn Store>, path: &str) -> Result<(Self, Vec<String>)> {
        let table = |index, columns, records| Self {
            store: Arc::clone(store),
            path: path.into(),
            index,
            columns,
            records,
        };
        let (index, names, records) = match store.node(path)? {
            None => return Err(Error::damaged(path, "it is missing")),
            Some(Node::Group) => {
                if let Some(mut members) = indexed::TABLE.members(&**store, path)? {
                    let index = index_position(&**store, path, &members)?;
                    let index = index.map(|position| members.remove(position).1);
                    let (names, children) = members.into_iter().unzip();
                    return Ok((table(index, children, None), names));
                }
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
        Ok((table(Some(index), names.clone(), records), names))
    }

    pub fn rows(&self) -> Result<usize> {
        let store = &*self.store;
        let rows = match (&self.records, &self.index) {
            (Some(records), _) => records.outline().len(),
            (None, Some(index)) => decode::length(store, &format!("{}/{index}", self.path))?,
            (None, None) => match store.attribute(&self.path, "df:shape")? {
                Some(Attribute::Numbers(shape)) if !shape.is_empty() => shape[0] as usize,
                _ => return Err(Error::damaged(&self.path, "it has no index and no shape")),
            },
        };
        limits::rows_fit(&self.path, rows, store.size())?;
        Ok(rows)
    }

    pub fn index(&self) -> Result<Column> {
        match &self.index {
            Some(index) => self.read(index),
            None => Ok(Column::integers((0..self.rows()? as i64).collect())),
        }
    }

    pub fn column(&self, position: usize) -> Result<Column> {
        self.read(&self.columns[position])
    }

    fn read(&self, name: &str) -> Result<Column> {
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

/// `df:index` gives the index by its position among the members, or by its name.
fn index_position(
    store: &dyn Store,
    path: &str,
    members: &[(String, String)],
) -> Result<Option<usize>> {
    let position = match store.attribute(path, "df:index")? {
        None | Some(Attribute::Other) => return Ok(None),
        Some(Attribute::Numbers(at)) => (0..members.len()).find(|&own| at == [own as f64]),
        Some(Attribute::Texts(name)) => members.iter().position(|own| name.first() == Some(&own.0)),
    };
    position.map(Some).ok_or_else(|| Error::damaged(path, "its index is not among its columns"))
}

fn group_names(store: &dyn Store, path: &str) -> Result<(String, Vec<String>)> {
    let children = store.children(path)?;
    let usual = INDEX_NAMES.iter().find(|name| children.iter().any(|child| child == *name));
    let index = store.text_attribute(path, "_index")?.or(usual.map(|&name| name.into()));
    let Some(index) = index else {
        return Err(match store.text_attribute(path, "encoding-version")? {
            Some(version) if !["0.1.0", "0.2.0"].contains(&&*version) => {
                Error::unsupported(path, format!("is in version {version} of the table encoding"))
            }
            _ => Error::damaged(path, "it has no index"),
        });
    };
    let mut names = match store.attribute(path, "column-order")? {
        // An index that shares a column's name is that column too.
        Some(Attribute::Texts(names)) => names,
        _ => children.into_iter().filter(|name| *name != index && name != CATEGORIES).collect(),
    };
    names.retain(|name| !name.is_empty() && name != "_index");
    Ok((index, names))
}
