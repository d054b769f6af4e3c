//! Finds the public data in `../shared/data`, beside the repository.
//!
//! A test that reads it is marked `#[ignore = "needs ../shared/data"]`, so that a checkout without
//! the data shows it as not run. `scripts/test` includes those tests where the folder exists.

use std::path::{Path, PathBuf};

/// The path of a file or folder within `../shared/data`. Panics if there is none.
#[track_caller]
pub fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name);
    assert!(path.exists(), "This test needs {}.", path.display());
    path
}
