//! Ligands and their receptors, each a gene or a complex of several.

use std::path::Path;

use genesift_core::Error;
use genesift_core::genes::{Gene, lookup, lookup_in_any_case, lookup_mouse};
use genesift_core::text::{Table, quoted};
use indexmap::IndexMap;
use itertools::Itertools;

/// The further names are those of LIANA's and OmniPath's tables.
const COLUMNS: [[&str; 3]; 2] = [
    ["ligand", "source_genesymbol", "ligand_complex"],
    ["receptor", "target_genesymbol", "receptor_complex"],
];

/// The pairs to test.
pub struct Pairs {
    /// The subunits of a ligand and of its receptor, and their names as they were given.
    pub(crate) pairs: IndexMap<[Vec<Gene>; 2], [String; 2]>,
    pub(crate) warnings: Vec<String>,
}

impl Pairs {
    /// Those of CellPhoneDB that another resource confirms.
    pub fn built_in() -> Self {
        let table = Table::parse(include_str!("../data/pairs.tsv"), Path::new(""), &["ligand"]);
        table
            .and_then(|table| Self::new(&table, Path::new("")))
            .expect("the built-in table is whole")
    }

    /// Reads a table with the columns `ligand` and `receptor`. Subunits are joined by `_`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::new(&Table::read(path, COLUMNS.as_flattened())?, path)
    }

    fn new(table: &Table, path: &Path) -> Result<Self, Error> {
        // Beside a column of complexes, the plain one names a single subunit.
        let column = |names @ [.., complexes]: [&str; 3]| {
            table.column(&[complexes])?.map_or_else(|| table.require(&names), Ok)
        };
        let columns = [column(COLUMNS[0])?, column(COLUMNS[1])?];
        // As the run read it: a mouse symbol in capitals may be another gene than its orthologue.
        let gene = |name: &str| {
            lookup(name).or_else(|| lookup_mouse(name)).or_else(|| lookup_in_any_case(name))
        };
        // A few symbols have an underscore of their own.
        let subunits = |name: &str| match gene(name) {
            Some(only) => Some(vec![only]),
            None => name.split('_').map(gene).collect::<Option<Vec<_>>>(),
        };
        let (mut pairs, mut unknown) = (IndexMap::new(), Vec::new());
        for names in table.rows().iter().map(|row| columns.map(|at| row.get(at))) {
            match names.map(|name| Some(subunits(name)?.into_iter().sorted().dedup().collect())) {
                [Some(ligand), Some(receptor)] => {
                    _ = pairs.entry([ligand, receptor]).or_insert(names.map(Into::into))
                }
                _ => unknown.push(names.join(" to ")),
            }
        }
        if pairs.is_empty() {
            return Err(Error::content(
                path,
                "has no pair of known genes; name them by symbol, and join subunits by _",
            ));
        }
        let warning = (!unknown.is_empty()).then(|| {
            format!(
                "{} pairs name something that is no known gene, and were left out: {}.",
                unknown.len(),
                quoted(&unknown)
            )
        });
        Ok(Self { pairs, warnings: warning.into_iter().collect() })
    }
}
