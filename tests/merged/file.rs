//! A small simulated cohort that is easy to spoil.

use std::sync::LazyLock;

use genesift::anndata::{AnnData, Column, Frame, MatrixData, MatrixPart};
use genesift::simulation::{self, Options};
use genesift::workflows::genes::{Chromosome, lookup};
use serde_json::{Value, json};

use crate::Run;

pub type Rows = Vec<Vec<f32>>;
type Columns = Vec<(String, Vec<String>)>;

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    ByCell,
    ByGene,
    Dense,
}

pub const STORAGES: [Storage; 3] = [Storage::ByCell, Storage::ByGene, Storage::Dense];

#[derive(Clone)]
pub struct File {
    pub obs: Columns,
    pub genes: Vec<String>,
    pub var: Columns,
    pub x: Rows,
    pub layers: Vec<(&'static str, Rows)>,
    pub storage: Storage,
}

/// What a spoiling may depend on.
#[derive(Clone, Copy)]
pub struct Cell {
    pub row: usize,
    pub is_case: bool,
    /// Its donor's number within its group, from 0 to 5.
    pub donor: usize,
}

impl File {
    /// Six cases and six controls that differ only by chance.
    pub fn null() -> Self {
        static NULL: LazyLock<File> = LazyLock::new(|| File::with(|_| {}));
        NULL.clone()
    }

    pub fn with(change: impl Fn(&mut Options)) -> Self {
        let mut options = Options::null();
        (options.seed, options.cells, options.genes) = (1, 1800, 1200);
        (options.detected_genes, options.cell_types) = (300, 3);
        change(&mut options);
        let table = simulation::simulate(&options).unwrap().table;
        let column = |name: &str| {
            (name.into(), table.labels(name).unwrap().into_iter().map(String::from).collect())
        };
        let row = |cell| {
            let mut row = vec![0.0; table.genes.len()];
            table.row(cell).for_each(|(gene, count)| row[gene as usize] = count);
            row
        };
        Self {
            obs: ["disease", "donor", "cell_type"].map(column).into(),
            genes: table.genes.clone(),
            var: Vec::new(),
            x: (0..table.cells()).map(row).collect(),
            layers: Vec::new(),
            storage: Storage::ByCell,
        }
    }

    pub fn labels(&self, name: &str) -> Vec<String> {
        self.obs.iter().find(|column| column.0 == name).unwrap().1.clone()
    }

    pub fn cells(&self) -> Vec<Cell> {
        let mut donors = [Vec::new(), Vec::new()];
        let labels = self.labels("disease").into_iter().zip(self.labels("donor"));
        let cell = |(row, (arm, donor)): (usize, (String, String))| {
            let is_case = arm != "normal";
            let known = &mut donors[usize::from(is_case)];
            if !known.contains(&donor) {
                known.push(donor.clone());
            }
            Cell { row, is_case, donor: known.iter().position(|own| *own == donor).unwrap() }
        };
        labels.enumerate().map(cell).collect()
    }

    /// With an obs column added or replaced.
    pub fn column<T: ToString>(mut self, name: &str, label: impl Fn(Cell) -> T) -> Self {
        let labels = self.cells().into_iter().map(|cell| label(cell).to_string()).collect();
        self.obs.retain(|column| column.0 != name);
        self.obs.push((name.into(), labels));
        self
    }

    /// With each row of X changed.
    pub fn rows(mut self, change: impl Fn(Cell, &mut Vec<f32>)) -> Self {
        self.cells().into_iter().zip(&mut self.x).for_each(|(cell, row)| change(cell, row));
        self
    }

    pub fn rows_if(self, test: impl Fn(Cell) -> bool, change: fn(&mut [f32])) -> Self {
        self.rows(|cell, row| {
            if test(cell) {
                change(row)
            }
        })
    }

    /// With the values of `genes` changed in the cells that pass `test`.
    pub fn values(
        self,
        genes: &[String],
        test: impl Fn(Cell) -> bool,
        change: impl Fn(f32) -> f32,
    ) -> Self {
        let genes = self.positions(genes);
        self.rows(|cell, row| {
            genes.iter().filter(|_| test(cell)).for_each(|&gene| row[gene] = change(row[gene]))
        })
    }

    pub fn positions(&self, genes: &[String]) -> Vec<usize> {
        genes.iter().map(|name| self.genes.iter().position(|own| own == name).unwrap()).collect()
    }

    /// With one more feature.
    pub fn feature(mut self, name: &str, value: impl Fn(Cell, &[f32]) -> f32) -> Self {
        self.genes.push(name.into());
        self.rows(|cell, row| row.push(value(cell, row)))
    }

    /// The autosomal genes that a fifth of the cells have, in an order that has nothing to do with level.
    pub fn expressed(&self) -> Vec<String> {
        let cells = |gene: usize| self.x.iter().filter(|row| row[gene] > 0.0).count();
        let genes = (0..self.genes.len()).filter(|&gene| 5 * cells(gene) >= self.x.len());
        let names = genes.map(|gene| self.genes[gene].clone());
        names.filter(|name| lookup(name).unwrap().chromosome() == Chromosome::Autosome).collect()
    }

    /// With only the rows that pass `test`.
    pub fn only(mut self, test: impl Fn(Cell) -> bool) -> Self {
        let rows: Vec<usize> =
            self.cells().into_iter().filter(|&c| test(c)).map(|c| c.row).collect();
        for (_, labels) in &mut self.obs {
            *labels = rows.iter().map(|&row| labels[row].clone()).collect();
        }
        Self { x: rows.iter().map(|&row| self.x[row].clone()).collect(), ..self }
    }

    /// With the rows of `other` below.
    pub fn joined(mut self, other: Self) -> Self {
        for (name, labels) in &mut self.obs {
            labels.extend(other.labels(name));
        }
        self.x.extend(other.x);
        self
    }

    /// One row for each combination of the `columns`.
    pub fn summed(&self, columns: &[&str]) -> Self {
        let labels: Vec<_> = columns.iter().map(|name| self.labels(name)).collect();
        let (mut keys, mut x): (Vec<Vec<String>>, Rows) = (Vec::new(), Vec::new());
        for (at, row) in self.x.iter().enumerate() {
            let key: Vec<String> = labels.iter().map(|column| column[at].clone()).collect();
            match keys.iter().position(|known| *known == key) {
                Some(sum) => x[sum].iter_mut().zip(row).for_each(|(sum, count)| *sum += count),
                None => {
                    keys.push(key);
                    x.push(row.clone());
                }
            }
        }
        let column = |(at, name): (usize, &&str)| {
            (name.to_string(), keys.iter().map(|key| key[at].clone()).collect())
        };
        Self { obs: columns.iter().enumerate().map(column).collect(), x, ..self.clone() }
    }

    pub fn stored(&self, storage: Storage) -> Self {
        Self { storage, ..self.clone() }
    }

    pub fn data(&self) -> AnnData {
        self.data_with(None)
    }

    /// With the X and the features of another file as an entry of obsm.
    pub fn data_with(&self, entry: Option<(&str, &Self)>) -> AnnData {
        let text =
            |(name, labels): &(String, Vec<String>)| (name.clone(), Column::text(labels.clone()));
        let obs = Frame::numbered(self.x.len(), self.obs.iter().map(text).collect()).unwrap();
        let var = Frame::from_columns(self.genes.clone(), self.var.iter().map(text).collect());
        let layers = self.layers.iter().map(|(name, rows)| (*name, rows));
        let parts = layers.chain([("X", &self.x)]).map(|(name, rows)| self.part(name, rows));
        let entry = entry.map(|(key, other)| {
            let names = Frame::from_columns(other.genes.clone(), Vec::new()).unwrap();
            other.part(&format!("obsm/{key}"), &other.x).with_var(names)
        });
        AnnData::from_parts(obs, var.unwrap(), parts.chain(entry).collect(), None).unwrap()
    }

    fn part(&self, name: &str, rows: &Rows) -> MatrixPart {
        let compress = |outer: usize, inner: usize, value: &dyn Fn(usize, usize) -> f32| {
            let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
            for line in 0..outer {
                for at in (0..inner).filter(|&at| value(line, at) != 0.0) {
                    indices.push(at);
                    values.push(value(line, at));
                }
                offsets.push(values.len());
            }
            (offsets, indices, values)
        };
        let (cells, genes) = (rows.len(), self.genes.len());
        let data = match self.storage {
            Storage::Dense => MatrixData::dense(rows.concat()),
            Storage::ByCell => {
                let (offsets, indices, values) = compress(cells, genes, &|cell, at| rows[cell][at]);
                MatrixData::csr(offsets, indices, values)
            }
            Storage::ByGene => {
                let (offsets, indices, values) = compress(genes, cells, &|gene, at| rows[at][gene]);
                MatrixData::csc(offsets, indices, values)
            }
        };
        MatrixPart::new(name, data)
    }

    pub fn run(&self) -> Run {
        self.run_with(json!({}))
    }

    pub fn run_with(&self, changes: Value) -> Run {
        Run::new(&self.data(), changes).unwrap()
    }

    /// The error that the file draws.
    pub fn refusal(&self, changes: Value) -> String {
        Run::new(&self.data(), changes).err().expect("the file was read").to_string()
    }
}

/// Scales a row to a total of 10,000.
pub fn normalise(row: &mut [f32]) {
    let total: f64 = row.iter().map(|&value| f64::from(value)).filter(|v| !v.is_nan()).sum();
    row.iter_mut().for_each(|value| *value = (f64::from(*value) * 1e4 / total) as f32);
}

pub fn log(row: &mut [f32]) {
    row.iter_mut().for_each(|value| *value = value.ln_1p());
}

pub fn log_normalise(row: &mut [f32]) {
    normalise(row);
    log(row);
}
