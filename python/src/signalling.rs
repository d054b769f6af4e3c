//! Ligand-receptor pairs: an extension module of its own, which ranking code never loads.

use pyo3::prelude::*;

#[pymodule]
mod signaller {
    use std::path::{Path, PathBuf};

    use genesift::signalling::{Error, Pairs, Run, Signalling};
    use genesift_core::text::Table;
    use pyo3::prelude::*;

    use crate::convert::{self, exception};
    use crate::interrupt;

    /// From the CSV of a run's effects and its record. Returns the table, its summary and warnings.
    #[pyfunction]
    fn test_pairs(
        py: Python<'_>,
        effects: String,
        record: &str,
        pairs: Option<PathBuf>,
    ) -> PyResult<(convert::Table, String, Vec<String>)> {
        let record = serde_json::from_str(record).map_err(exception)?;
        let work = move || -> Result<_, Error> {
            let pairs = pairs.map_or_else(|| Ok(Pairs::built_in()), |path| Pairs::read(&path))?;
            let effects = Table::parse(&effects, Path::new("the stored effects"), &["gene"])?;
            let found = Signalling::new(&Run::of_table(&effects, record)?, &pairs)?;
            let (table, summary) = (convert::table(found.table()), found.summary());
            Ok((table, summary, found.findings.warnings))
        };
        interrupt::run_in_pool(py, |_| work().map_err(exception))
    }
}
