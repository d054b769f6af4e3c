//! Numerical kernels. Each splits its work in fixed tiles, so no result depends on the thread count.

pub(crate) mod dense;
pub(crate) mod least_squares;
pub(crate) mod neighbours;
pub(crate) mod pca;
pub(crate) mod random;
pub(crate) mod ridge;
pub(crate) mod sparse;
pub(crate) mod summary;
pub(crate) mod sums;

#[cfg(all(test, feature = "lapack"))]
#[link(name = "openblas")]
unsafe extern "C" {}
