//! What the top of a container says: its format, its matrices and any logarithm taken.

use std::f64::consts::E;
use std::path::Path;

use crate::storage::{Array, Attribute, Store, indexed};
use crate::{Error, MatrixPart, Result};

/// Other formats in the same containers, by the names at their root.
const OTHER_FORMATS: [(&[&str], &str); 6] = [
    (&["mod"], "it is a MuData file; save its RNA part with mdata['rna'].write_h5ad"),
    (&["matrix", "col_attrs"], LOOM),
    (&["matrix"], TEN_X),
    (&["assays"], "it is an h5Seurat file; turn it into .h5ad with SeuratDisk::Convert"),
    (&["data", "obs", "var"], "it is an scDIOR file; load it with diopy and save it as .h5ad"),
    (&["tables", "images"], "it is a SpatialData store; give the path of one of its tables"),
];
const LOOM: &str = "it is a loom file; load it with anndata.io.read_loom and save it as .h5ad";
const TEN_X: &str = "it is a 10x Genomics .h5 file, which has no cell annotations; make an \
                     .h5ad of all samples with rank import FILES --samples SHEET --out x.h5ad";
/// How many `/` a layer's name may hold, each of which nests a group.
const NESTING: usize = 4;

pub fn refuse_other_formats(path: &Path, store: &Store) -> Result<()> {
    let root = store.children("")?;
    let has = |name: &&str| root.iter().any(|child| child == name);
    let known = OTHER_FORMATS.iter().find(|(names, _)| names.iter().all(has));
    // Cell Ranger 2 named the matrix after the genome.
    let holds_barcodes = |name| store.has(&format!("{name}/barcodes")).unwrap_or(false);
    let advice = match known {
        _ if has(&"X") && has(&"obs") && has(&"var") => return Ok(()),
        Some((_, advice)) => advice,
        None if has(&"obs") && has(&"var") => return Ok(()),
        None if root.iter().any(holds_barcodes) => TEN_X,
        None => "it lacks the tables obs and var; save the data with anndata",
    };
    Err(Error::NotAnnData { path: path.into(), advice: advice.into() })
}

/// Lists the matrices without opening them, so that a broken one stops nothing.
pub fn matrices(store: &Store) -> Vec<MatrixPart> {
    let part = |name: &str, path: &str, own_var| MatrixPart::stored(name, store, path, own_var);
    let mut matrices = Vec::from_iter(is_present(store, "X").then(|| part("X", "X", None)));
    if is_present(store, "raw") && is_present(store, "raw/X") {
        matrices.push(part("raw", "raw/X", Some("raw/var")));
    } else if is_present(store, "raw.X") {
        matrices.push(part("raw", "raw.X", Some("raw.var")));
    }
    for (key, path) in layers(store) {
        let is_taken = matrices.iter().any(|part| part.name == key);
        matrices.push(part(&if is_taken { format!("layers/{key}") } else { key }, &path, None));
    }
    matrices
}

/// The name and the path of each layer, by name.
fn layers(store: &Store) -> Vec<(String, String)> {
    let named = |path: String| (path.strip_prefix("layers/").unwrap_or(&path).into(), path);
    let placed = |(name, child)| (name, format!("layers/{child}"));
    let mut layers: Vec<_> = match indexed::members(store, "layers") {
        _ if !is_present(store, "layers") => Vec::new(),
        Ok(Some(members)) => members.into_iter().map(placed).collect(),
        Ok(None) => nested_matrices(store, "layers", NESTING).into_iter().map(named).collect(),
        // Whoever asks for this stand-in learns that the group is unreadable.
        Err(_) => vec![named("layers".into())],
    };
    layers.retain(|(_, path)| is_present(store, path));
    layers.sort();
    layers
}

/// A node that cannot be read counts as present, so that whoever uses it learns why.
fn is_present(store: &Store, path: &str) -> bool {
    store.has(path).unwrap_or(true)
        && !store.attribute(path, "encoding-type").is_ok_and(|found| found.text() == Some("null"))
}

fn nested_matrices(store: &Store, group: &str, nesting: usize) -> Vec<String> {
    let Ok(children) = store.children(group) else { return vec![group.into()] };
    let within = |path: String| {
        let is_folder = matches!(store.is_group(&path), Ok(true))
            && matches!(store.has(&format!("{path}/indptr")), Ok(false))
            && matches!(store.attribute(&path, "shape"), Ok(Attribute::Absent));
        if is_folder && nesting > 0 {
            nested_matrices(store, &path, nesting - 1)
        } else {
            vec![path]
        }
    };
    children.iter().flat_map(|name| within(format!("{group}/{name}"))).collect()
}

/// The base that `uns/log1p` records. Nothing in `uns` is worth failing for.
pub fn log_base(store: &Store) -> Option<f64> {
    let log1p = indexed::entry(store, "uns", "log1p").ok()??;
    let base = indexed::entry(store, &log1p, "base").ok()?;
    let Some(base) = base.filter(|base| is_present(store, base)) else { return Some(E) };
    scalar(store, &base)?.whole().ok()?.pop()
}

pub fn organism(store: &Store) -> Option<String> {
    let paths = ["uns/organism", "uns/organism_ontology_term_id"];
    paths.into_iter().find_map(|path| scalar(store, path)?.texts().ok()?.pop())
}

fn scalar(store: &Store, path: &str) -> Option<Array> {
    store.array(path).ok().filter(|array| array.len() == 1)
}
