//! Tables of counts made from the real files, and from other tables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use genesift::anndata::{AnnData, Error};
use genesift::simulation::{Column, Table};
use genesift_testdata::shared;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Distribution};
use serde_json::Value;

/// A real study that lies beside the repository, and its params.
pub fn indication(name: &str) -> (PathBuf, Value) {
    let params = std::fs::read(shared(&format!("indications/{name}.params.json"))).unwrap();
    (shared(&format!("indications/{name}.h5ad")), serde_json::from_slice(&params).unwrap())
}

/// A real study's counts, with the obs columns that its params name.
pub fn load(name: &str) -> (Table, Value) {
    static LOADED: Mutex<BTreeMap<String, (Table, Value)>> = Mutex::new(BTreeMap::new());
    LOADED.lock().unwrap().entry(name.into()).or_insert_with(|| read(name)).clone()
}

fn read(name: &str) -> (Table, Value) {
    let (path, params) = indication(name);
    let data = AnnData::open(path).unwrap();
    let matrix = data.find_counts(None).unwrap().matrix;
    let rows = Mutex::new(vec![Vec::new(); matrix.cells()]);
    let read = matrix.for_each_block(|block| {
        let mut rows = rows.lock().unwrap();
        for (&count, (cell, gene)) in block.values.iter() {
            let (down, across) = if matrix.by_gene() { (0, block.first) } else { (block.first, 0) };
            rows[down + cell as usize].push((across as u32 + gene, count));
        }
        Ok::<_, Error>(())
    });
    read.unwrap();
    let column = |key: &Value| {
        let labels = data.obs().column(key.as_str().unwrap()).unwrap().labels();
        let texts = labels.codes.iter().map(|&code| &labels.levels[code as usize]);
        Column::text(key.as_str().unwrap(), texts)
    };
    let keys = [&params["disease_key"], &params["donor_key"], &params["celltype_keys"][0]];
    let mut table = Table::new(keys.map(column).into(), matrix.var().index().unwrap());
    rows.into_inner().unwrap().into_iter().for_each(|row| table.push_row(row));
    (table, params)
}

/// Each cell's label in `column`.
pub fn labels<'a>(table: &'a Table, column: &str) -> Vec<&'a str> {
    table.labels(column).unwrap()
}

/// A table with one row per group, which is the sum of the group's rows and has its first's labels.
fn regroup(table: &Table, groups: &[Vec<usize>]) -> Table {
    let column = |column: &Column| {
        let labels = table.labels(&column.name)?;
        Some(Column::text(&column.name, groups.iter().map(|rows| labels[rows[0]])))
    };
    let mut result = Table::new(table.obs.iter().filter_map(column).collect(), table.genes.clone());
    for rows in groups {
        if let [row] = rows[..] {
            result.push_row(table.row(row));
        } else {
            let (mut sums, counts) =
                (vec![0.0; table.genes.len()], rows.iter().flat_map(|&row| table.row(row)));
            counts.for_each(|(gene, count)| sums[gene as usize] += count);
            result.push_row((0..).zip(sums));
        }
    }
    result
}

pub fn keep(table: &Table, is_kept: impl Fn(usize) -> bool) -> Table {
    let rows = (0..table.cells()).filter(|&row| is_kept(row));
    regroup(table, &rows.map(|row| vec![row]).collect::<Vec<_>>())
}

/// The same cells in another order.
pub fn shuffled(table: &Table, seed: u64) -> Table {
    let mut rows: Vec<Vec<usize>> = (0..table.cells()).map(|row| vec![row]).collect();
    rows.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    regroup(table, &rows)
}

/// Each molecule is kept with a chance that depends on its cell and its gene.
pub fn downsampled(table: &Table, chance: impl Fn(usize, usize) -> f64) -> Table {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut result = Table::new(table.obs.clone(), table.genes.clone());
    for cell in 0..table.cells() {
        result.push_row(table.row(cell).map(|(gene, count)| {
            let left = Binomial::new(count as u64, chance(cell, gene as usize)).unwrap();
            (gene, left.sample(&mut random) as f32)
        }));
    }
    result
}

/// The first `count` donors of each group.
pub fn first_donors(table: &Table, count: usize) -> Table {
    let (arms, donors) = (labels(table, "disease"), labels(table, "donor"));
    let mut chosen: Vec<(&str, &str)> = Vec::new();
    for unit in arms.iter().copied().zip(donors.iter().copied()) {
        if !chosen.contains(&unit) && chosen.iter().filter(|own| own.0 == unit.0).count() < count {
            chosen.push(unit);
        }
    }
    keep(table, |row| chosen.contains(&(arms[row], donors[row])))
}

/// One row per combination of labels.
pub fn summed(table: &Table) -> Table {
    let columns: Vec<Vec<&str>> = table.obs.iter().filter_map(|c| table.labels(&c.name)).collect();
    let mut groups = BTreeMap::<Vec<&str>, Vec<usize>>::new();
    for row in 0..table.cells() {
        groups.entry(columns.iter().map(|labels| labels[row]).collect()).or_default().push(row);
    }
    regroup(table, &groups.into_values().collect::<Vec<_>>())
}

/// Replaces or adds a column.
pub fn set_column(table: &mut Table, column: Column) {
    table.obs.retain(|old| old.name != column.name);
    table.obs.push(column);
}
