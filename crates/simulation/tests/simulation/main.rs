//! The planted properties, checked statistically, and the files that hold them.

mod files;
mod measures;
mod nuisances;
mod signals;
