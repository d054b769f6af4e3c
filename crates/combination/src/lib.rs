//! Sets finished rankings side by side: a meta-analysis of cohorts, and the genes that the case
//! groups of one file share. No workflow can reach this crate.
//!
//! ```no_run
//! use genesift_combination::{Options, combine};
//!
//! let both = combine(&["first.csv", "second.csv"], &Options::default())?;
//! println!("{}", both.record.signal.verdict);
//! both.write("both.csv".as_ref())?;
//! # Ok::<(), genesift_combination::Error>(())
//! ```

mod combined;
mod conjunction;
mod error;
mod evidence;
mod matching;
mod meta_analysis;
mod output;
mod overlap;
mod page;
mod record;
mod replication;
mod run;
mod settings;
mod shared;
mod weight;

pub use combined::{Combined, CombinedGene, combine};
pub use error::Error;
pub use matching::MatchedType;
pub use meta_analysis::CombinedEffect;
use meta_analysis::Estimate;
pub use record::{CohortRecord, Record};
pub use replication::{Pair, Replication};
pub use settings::Options;
pub use shared::Shared;

type Result<T> = std::result::Result<T, Error>;
