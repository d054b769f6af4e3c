//! Human genes and their names.
//!
//! A built-in table holds every approved HGNC symbol with its Ensembl id and former names.
//! [`lookup`] resolves one name; [`resolve`] names all the features of a file, where the other
//! names in the file help to settle doubtful ones. Mouse features are given their human
//! orthologues.

mod column;
mod embedded;
mod error;
mod human;
mod mouse;
mod organism;
mod refusal;
mod report;
mod resolution;
mod spelling;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use embedded::BuiltIn;
pub(crate) use embedded::numbers;
pub use error::Error;
pub use human::{lookup, lookup_in_any_case};
pub use mouse::lookup_mouse;
pub use organism::Organism;
pub use refusal::refuse_other_species;
pub use report::{IdType, NameReport};
pub use resolution::{Doubtful, Resolution, resolve};

/// A gene with an approved HGNC symbol. Genes are ordered by HGNC id, not alphabetically.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gene(u16);

/// The columns of the built-in table.
#[derive(Clone, Copy)]
enum Field {
    Symbol,
    Coding,
    Chromosome,
    Id,
    Previous,
    Aliases,
    Classes,
}

static ROWS: LazyLock<Vec<[&str; 7]>> = LazyLock::new(|| BuiltIn::Genes.rows().collect());

impl Gene {
    /// The current HGNC symbol.
    pub fn symbol(self) -> &'static str {
        self.field(Field::Symbol)
    }

    /// Whether HGNC's locus group is "protein-coding gene".
    pub fn is_protein_coding(self) -> bool {
        self.field(Field::Coding) == "1"
    }

    /// Where the gene lies. It informs the reader and describes samples, and weighs on no score.
    pub fn chromosome(self) -> Chromosome {
        match self.field(Field::Chromosome) {
            "A" => Chromosome::Autosome,
            "X" => Chromosome::X,
            "Y" => Chromosome::Y,
            "XY" => Chromosome::Pseudoautosomal,
            "MT" => Chromosome::Mitochondrial,
            _ => Chromosome::Unknown,
        }
    }

    /// What kind of thing it is, such as `receptor` or `kinase`. Classes never enter a score.
    pub fn classes(self) -> impl Iterator<Item = &'static str> {
        items(self.field(Field::Classes))
    }

    /// Its Ensembl id, without a version.
    pub fn ensembl_id(self) -> Option<&'static str> {
        items(self.field(Field::Id)).next()
    }

    /// Its previous symbols and its aliases. Another gene may have or have had the same.
    pub fn other_names(self) -> impl Iterator<Item = &'static str> {
        items(self.field(Field::Previous)).chain(items(self.field(Field::Aliases)))
    }

    /// The genes whose proteins a language model finds most like its own, with the cosines of their
    /// embeddings, the nearest first. None for a gene without a known protein.
    pub fn similar_proteins(self) -> impl ExactSizeIterator<Item = (Gene, f32)> {
        static NEAREST: LazyLock<Vec<Vec<(Gene, u8)>>> = LazyLock::new(|| {
            let own = |[rows, percents]: [&str; 2]| {
                numbers(rows).map(Gene::at).zip(numbers(percents).map(|one| one as u8)).collect()
            };
            BuiltIn::Proteins.rows().map(own).collect()
        });
        NEAREST[self.index()].iter().map(|&(gene, percent)| (gene, f32::from(percent) / 100.0))
    }

    /// The gene's row in the built-in table, below [`Gene::count`].
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The number of genes in the built-in table.
    pub fn count() -> usize {
        ROWS.len()
    }

    /// Every gene, in order.
    pub fn all() -> impl Iterator<Item = Gene> {
        (0..Self::count()).map(Self::at)
    }

    pub(crate) fn at(row: usize) -> Self {
        Self(u16::try_from(row).expect("the built-in table has fewer than 65,536 rows"))
    }

    fn field(self, field: Field) -> &'static str {
        ROWS[self.index()][field as usize]
    }
}

impl std::fmt::Debug for Gene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.symbol())
    }
}

/// The kind of chromosome that a gene lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Chromosome {
    Autosome,
    X,
    Y,
    /// A region that X and Y share.
    Pseudoautosomal,
    Mitochondrial,
    Unknown,
}

/// A text column of a file's var table, or its index.
#[derive(Clone, Debug)]
pub struct NameColumn {
    /// The column's name; `index` for the index.
    pub name: String,
    /// One value per feature, empty where missing.
    pub values: Vec<String>,
}

/// The symbol of a human gene's NCBI id, or of a mouse gene's that has a human homologue.
///
/// A ranking never reads these ids, since they look like row numbers; an import does.
pub fn symbol_of_ncbi_id(id: &str) -> Option<&'static str> {
    static SYMBOLS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let human = BuiltIn::Ncbi.rows().zip(Gene::all()).map(|([id], gene)| (id, gene.symbol()));
        let mouse = BuiltIn::Mouse.rows().flat_map(|[symbols, _, ids]| {
            items(ids).map(move |id| (id, items(symbols).next().unwrap_or_default()))
        });
        human.filter(|(id, _)| !id.is_empty()).chain(mouse).collect()
    });
    SYMBOLS.get(id).copied()
}

/// The items of a list in a built-in table.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split('|').filter(|item| !item.is_empty())
}
