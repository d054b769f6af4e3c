//! The gzipped tables that `scripts/build_tables.py` and `scripts/embed_proteins.py` write.

use std::io::read_to_string;
use std::sync::OnceLock;

use flate2::bufread::GzDecoder;

/// The whole numbers of a field, which spaces divide.
pub(crate) fn numbers(field: &str) -> impl Iterator<Item = usize> {
    let words = field.as_bytes().split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    words.map(|word| word.iter().fold(0, |number, digit| 10 * number + usize::from(digit - b'0')))
}

/// A table that is built into the program. It is unpacked when it is first needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "NOTICE lists the tables")]
pub enum BuiltIn {
    Genes,
    Go,
    Reactome,
    Ncbi,
    Mouse,
    Rat,
    Proteins,
}

impl BuiltIn {
    /// Every table.
    pub const ALL: &'static [Self] = &[
        Self::Genes,
        Self::Go,
        Self::Reactome,
        Self::Ncbi,
        Self::Mouse,
        Self::Rat,
        Self::Proteins,
    ];

    /// The name of the resource that the table is made from, such as "Reactome".
    pub fn name(self) -> &'static str {
        self.header("# name: ")
    }

    /// That resource's release: a date or a version.
    pub fn release(self) -> &'static str {
        self.header("# release: ")
    }

    pub(crate) fn rows<const N: usize>(self) -> impl Iterator<Item = [&'static str; N]> {
        self.text().lines().skip_while(|line| line.starts_with('#')).map(|line| {
            let mut fields = line.split('\t');
            std::array::from_fn(|_| fields.next().expect("a built-in row has all its fields"))
        })
    }

    fn header(self, key: &str) -> &'static str {
        let value = self.text().lines().find_map(|line| line.strip_prefix(key));
        value.expect("a built-in table has a whole header")
    }

    fn text(self) -> &'static str {
        static TEXTS: [OnceLock<String>; BuiltIn::ALL.len()] = [const { OnceLock::new() }; _];
        TEXTS[self as usize].get_or_init(|| {
            let gzip: &[u8] = match self {
                Self::Genes => include_bytes!("../../data/hgnc.tsv.gz"),
                Self::Go => include_bytes!("../../data/go.tsv.gz"),
                Self::Reactome => include_bytes!("../../data/reactome.tsv.gz"),
                Self::Ncbi => include_bytes!("../../data/ncbi.tsv.gz"),
                Self::Mouse => include_bytes!("../../data/mouse.tsv.gz"),
                Self::Rat => include_bytes!("../../data/rat.tsv.gz"),
                Self::Proteins => include_bytes!("../../data/proteins.tsv.gz"),
            };
            read_to_string(GzDecoder::new(gzip)).expect("a built-in table is gzipped text")
        })
    }
}
