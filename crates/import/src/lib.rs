//! Turns 10x files and count tables into one AnnData file.
//!
//! Each input is read once into a scratch file beside the output, so no matrix is held in memory.
//! A sample sheet or a GEO record gives the columns of obs.
//!
//! ```
//! use genesift_import::{Options, import};
//!
//! # let folder = tempfile::tempdir()?;
//! # let [table, sheet, out] = ["t.csv", "s.csv", "x.h5ad"].map(|name| folder.path().join(name));
//! std::fs::write(&table, "gene,a,b\nTP53,4,0\nACTB,90,75\n")?;
//! std::fs::write(&sheet, "sample,disease\na,normal\nb,asthma\n")?;
//! let mut options = Options::default();
//! options.samples = Some(sheet);
//! let imported = import(&[table], &out, &options)?;
//! assert_eq!((imported.samples.len(), imported.features), (2, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod counts;
mod droplets;
mod error;
mod features;
mod files;
mod findings;
mod labels;
mod lengths;
mod libraries;
mod names;
mod obs;
mod organism;
mod outputs;
mod pipelines;
mod read;
mod report;
mod run;
mod samples;
mod seal;
mod sheet;
mod source;
mod sources;
mod spool;

use std::path::{Path, PathBuf};

pub use error::{Error, Result};
use genesift_core::Monitor;
pub use report::{Imported, ImportedSample};
pub use run::import_watched;

/// The choices of an import: the flags of `rank import`. The default needs none.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct Options {
    /// A sample sheet or a GEO record, whose columns become obs.
    #[arg(long, value_name = "SHEET")]
    pub samples: Option<PathBuf>,
    /// Leave out cells with fewer counts [default: only a raw matrix's empty droplets].
    #[arg(long, value_name = "N")]
    pub min_counts: Option<u64>,
    /// Accept values that are not whole numbers, such as estimated counts.
    #[arg(long)]
    pub allow_fractions: bool,
    /// Also replace files that are write-protected, or no earlier result of this command.
    #[arg(long)]
    pub force: bool,
}

/// Reads the files, folders and tar archives at `paths`, and writes them to `out` as one `.h5ad`.
///
/// The file appears whole or not at all.
pub fn import(paths: &[impl AsRef<Path>], out: &Path, options: &Options) -> Result<Imported> {
    import_watched(paths, out, options, &Monitor::default())
}
