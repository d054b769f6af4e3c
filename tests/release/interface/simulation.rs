//! `genesift::simulation`.

use std::path::{Path, PathBuf};

use genesift::anndata::AnnData;
use genesift::simulation;
use genesift::simulation::{
    Cohort, Column, Error, Layout, Options, Planted, Storage, Table, Truth, Values, Written,
};
use serde_json::Value;

open_variants!(Error:
    Error::Option { option: _, value: _, allowed: _ }, Error::Table(_),
    Error::Write { path: _, cause: _ }
);
open_variants!(Layout: Layout::Csr, Layout::Csc, Layout::Dense);
fields!(Cohort { table: Table, truth: Truth }..);
fields!(Written { truth: Truth, truth_path: PathBuf, params_path: PathBuf, nonzeros: u64 }..);
fields!(
    Options {
        seed: u64,
        cells: usize,
        genes: usize,
        detected_genes: usize,
        cell_types: usize,
        case_donors: usize,
        control_donors: usize,
        paired: bool,
        programme: f64,
        shifts: f64,
        rare_state: f64,
        rewiring: f64,
        artefact: f64,
        batch: f64,
        ambient: f64,
        case_depth: f64,
        case_only_type: bool,
        demographics: bool
    }..
);
fields!(Column { name: String, values: Values }..);
open_variants!(Values: Values::Labels { levels: _, codes: _ }, Values::Numbers(_));
fields!(Table {
    obs: Vec<Column>, genes: Vec<String>, indptr: Vec<usize>, indices: Vec<u32>, data: Vec<f32>
} ..);
fields!(Truth {
    format_version: u32, options: Options, programme: Option<Planted>, shifts: Option<Planted>,
    rare_state: Option<Planted>, rewiring: Option<Planted>, artefact: Option<Planted>,
    batch: Option<Planted>, case_only_type: Option<Planted>, markers: Vec<Planted>,
    rare_cells: Vec<usize>
} ..);
fields!(Planted {
    cell_type: Option<String>, donor: Option<String>, genes: Vec<String>, down: Vec<String>
} ..);

const _: fn() = || {
    let _: (Options, Options, Layout, Storage) =
        (Options::null(), Options::default(), Layout::default(), Storage::default());
    let _ = |table: &Table| table.row(0).collect::<Vec<(u32, f32)>>();
    let _: fn(&Options) -> Result<Cohort, Error> = simulation::simulate;
    let _: fn(&Options, &Path, Storage, fn(usize)) -> Result<Written, Error> = simulation::write;
    let _: [fn(Layout) -> Storage; 2] = [Storage::gzip, Storage::uncompressed];
    let _: fn(&str, Vec<String>) -> Column = Column::text;
    let _: fn(Vec<Column>, Vec<String>) -> Table = Table::new;
    let _: fn(&mut Table, Vec<(u32, f32)>) = Table::push_row;
    let _: fn(&Table) -> usize = Table::cells;
    let _: for<'a> fn(&'a Table, &str) -> Option<Vec<&'a str>> = Table::labels;
    let _: fn(&Table) -> Result<AnnData, Error> = Table::to_anndata;
    let _: fn(&Table, &Path, Storage) -> Result<(), Error> = Table::write;
    let _: fn(&Truth) -> Value = Truth::params;
};
