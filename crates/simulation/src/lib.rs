//! Single-cell case/control cohorts with planted truth.
//!
//! Counts are negative binomial around log-normal gene means, with cell types, co-expression
//! programmes, donor effects and uneven depth. On top of that, [`Options`] plants disease signals
//! of four kinds and the nuisances that mislead a ranking. [`simulate`] returns a cohort in
//! memory; [`write()`] streams one of any size to an .h5ad file. The same options give the same
//! bytes at any thread count.
//!
//! ```
//! let mut options = genesift_simulation::Options::null();
//! options.cells = 600;
//! options.rewiring = 1.0;
//! let cohort = genesift_simulation::simulate(&options)?;
//! assert_eq!(cohort.table.cells(), 600);
//! assert!(cohort.truth.rewiring.is_some() && cohort.truth.programme.is_none());
//! # Ok::<(), genesift_simulation::Error>(())
//! ```

mod design;
mod error;
mod genome;
mod labels;
mod model;
mod options;
mod profile;
mod random;
mod table;
mod truth;

use std::path::{Path, PathBuf};

pub use error::Error;
use genesift_anndata::AnnData;
#[doc(inline)]
pub use genesift_anndata::write::{Layout, Storage};
use genesift_anndata::write::{Scalar, uns_if_untouched};
use genesift_core::files::{Batch, Guard, stored_json};
use genesift_core::names::is_among;
use model::Model;
pub use options::{Options, Study};
pub use table::{Column, Table, Values};
pub use truth::{Planted, Truth};

/// The entries of `uns`: a flag, and the truth.
const UNS: [&str; 2] = ["simulated", "simulation_truth"];

/// A simulated cohort in memory: the cells' labels and counts, and what was planted in them.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "described above")]
pub struct Cohort {
    pub table: Table,
    pub truth: Truth,
}

/// A simulated cohort on disk: what was planted, the two files beside it, and its nonzero counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "described above")]
pub struct Written {
    pub truth: Truth,
    pub truth_path: PathBuf,
    pub params_path: PathBuf,
    pub nonzeros: u64,
}

/// Simulates a cohort in memory, with the counts that [`write()`] would store.
pub fn simulate(options: &Options) -> Result<Cohort, Error> {
    let model = Model::new(options)?;
    let mut table = model.empty_table();
    model.blocks().flatten().for_each(|row| table.push_row(row));
    Ok(Cohort { table, truth: Truth::of(&model) })
}

/// Streams a cohort to `x.h5ad`, and writes `x.truth.json` and `x.params.json` beside it.
///
/// Only an earlier simulation is replaced, and no file of it until all three are complete.
/// `progress` is given the number of cells in each finished block.
pub fn write(
    options: &Options,
    path: &Path,
    storage: Storage,
    progress: impl FnMut(usize),
) -> Result<Written, Error> {
    write_guarded(options, path, storage, &Guard::default(), progress)
}

/// As [`write()`], replacing what `guard` allows.
pub fn write_guarded(
    options: &Options,
    path: &Path,
    storage: Storage,
    guard: &Guard,
    mut progress: impl FnMut(usize),
) -> Result<Written, Error> {
    let model = Model::new(options)?;
    let truth = Truth::of(&model);
    let truth_path = path.with_extension("truth.json");
    let params_path = path.with_extension("params.json");
    let kind = "an earlier simulation's, as it was written";
    let earlier = serde_json::from_value::<Truth>(stored_json(&truth_path)).ok();
    guard.check(path, kind, || is_untouched(path))?;
    guard.check(&truth_path, kind, || earlier.is_some())?;
    guard.check(&params_path, kind, || {
        let stored = stored_json(&params_path);
        earlier.iter().chain([&truth]).any(|truth| truth.params() == stored)
    })?;

    let (mut batch, record) = (Batch::default(), serde_json::json!(truth));
    let mut annotations = model.empty_table().annotations(options.cells)?;
    let entries = [Scalar::Boolean(true), Scalar::Text(record.to_string())];
    annotations.uns = UNS.map(String::from).into_iter().zip(entries).collect();
    let expected = options.cells * options.detected_genes;
    let rows = model.blocks().inspect(|rows| progress(rows.len())).flatten();
    let nonzeros = table::write_rows(&mut batch, path, storage, annotations, expected, rows)?;
    batch.add(&truth_path, format!("{record:#}\n"))?;
    batch.add(&params_path, format!("{:#}\n", truth.params()))?;
    batch.commit()?;
    Ok(Written { truth, truth_path, params_path, nonzeros })
}

/// Whether the file is a simulation to which nobody has added a column or an entry.
fn is_untouched(path: &Path) -> bool {
    let is_plain = |data: AnnData| {
        let mut columns = data.obs().names().iter();
        data.var().names().is_empty() && columns.all(|name| is_among(name, labels::COLUMNS))
    };
    uns_if_untouched(path).is_some_and(|uns| uns == UNS) && AnnData::open(path).is_ok_and(is_plain)
}
