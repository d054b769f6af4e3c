//! Antibody counts, as CITE-seq files keep them: among a matrix's features, or in obsm.

use std::collections::HashSet;

use genesift_core::missing::is_missing;
use genesift_core::names::has_word;

use crate::anndata::Entry;
use crate::{AnnData, Block, Error, Frame, Matrix, MatrixPart, OtherFeatures, Result};

/// Words that name an entry of obsm for antibodies, unless it is an embedding of them.
const WORDS: &str = "protein proteins prot adt adts antibody antibodies cite citeseq";
const EMBEDDINGS: &str = "pca apca umap tsne latent harmony scvi totalvi neighbors";
const TRANSFORMED: &str = "clr dsb norm normalized normalised scaled log denoised";
/// Sample tags are antibodies too, but mark donors and measure no protein.
const TAGS: [&str; 4] = ["hash", "hto", "sampletag", "sample tag"];
const NAME_COLUMNS: [&str; 4] = ["feature_name", "gene_symbols", "gene_name", "name"];

/// A file's antibodies, and the way to their counts.
pub struct Antibodies {
    /// The matrix or the entry of obsm that holds them.
    pub place: String,
    /// Their names, in the file's order.
    pub names: Vec<String>,
    /// The feature of each, rising.
    features: Vec<u32>,
    source: Source,
}

enum Source {
    Matrix(Matrix),
    Table(Frame),
}

impl Entry {
    fn open(&self, key: &str, data: &AnnData) -> Result<Source> {
        let matrix =
            |part: &MatrixPart, var| Ok(Source::Matrix(part.open(data.obs().rows(), var, None)?));
        let (store, path) = match self {
            Self::Lent(part) => return matrix(part, data.var()),
            Self::Stored(store, path) => (store, path),
        };
        let Some(width) = MatrixPart::stored_width(store, path)? else {
            return Ok(Source::Table(Frame::open(store, path)?));
        };
        let listed = [&format!("{key}_names"), "protein_names", "adt_names"].map(|name| {
            store.array(&format!("uns/{name}")).ok()?.texts().ok().filter(|all| all.len() == width)
        });
        let var = match listed.into_iter().flatten().next() {
            Some(names) => Frame::from_columns(names, Vec::new())?,
            None => Frame::numbered(width, Vec::new())?,
        };
        matrix(&MatrixPart::stored(path, store, path, None), &var)
    }
}

impl AnnData {
    /// The antibodies among the features of `counts`, else among those of X, else in obsm.
    pub fn antibodies(&self, counts: &Matrix) -> Result<Option<Antibodies>> {
        let x = if counts.name() == "raw" { self.matrix("X").ok() } else { None };
        for matrix in [Some(counts.clone()), x].into_iter().flatten() {
            let Some(others) = OtherFeatures::of(matrix.var()) else { continue };
            if others.is_antibody.contains(&true) {
                let place = matrix.name().into();
                return Antibodies::new(place, Source::Matrix(matrix), |at| others.is_antibody[at]);
            }
        }
        let key = Antibodies::key_among(self.obsm.iter().map(|(key, _)| &key[..]));
        let Some((key, entry)) = self.obsm.iter().find(|one| Some(&one.0[..]) == key) else {
            return Ok(None);
        };
        match entry.open(key, self)? {
            Source::Table(table) if table.rows() != self.obs().rows() => {
                Err(Error::damaged(&format!("obsm/{key}"), "it has other rows than obs"))
            }
            source => Antibodies::new(format!("obsm/{key}"), source, |_| true),
        }
    }
}

impl Antibodies {
    /// The one of obsm's `keys` that is named for antibody counts, if any.
    pub fn key_among<'a>(keys: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let named = keys.filter(|key| has_word(key, WORDS) && !has_word(key, EMBEDDINGS));
        named.min_by_key(|&key| (has_word(key, TRANSFORMED), !has_word(key, "counts raw"), key))
    }

    fn new(place: String, source: Source, is_one: impl Fn(usize) -> bool) -> Result<Option<Self>> {
        let names = match &source {
            Source::Table(table) => table.names().to_vec(),
            Source::Matrix(matrix) => {
                // A column of symbols may be empty for antibodies, or the same for two clones.
                let names_each = |names: &Vec<String>| {
                    let mut seen = HashSet::new();
                    let mut own = (0..names.len()).filter(|&at| is_one(at)).map(|at| &names[at]);
                    own.all(|name| !is_missing(name) && seen.insert(name))
                };
                let columns = NAME_COLUMNS.iter().filter_map(|name| matrix.var().column(name).ok());
                let named = columns.map(|column| column.into_texts()).find(names_each);
                named.map_or_else(|| matrix.var().index(), Ok)?
            }
        };
        let is_tag = |name: &str| {
            let words = name.to_lowercase().replace(['_', '-'], " ");
            TAGS.iter().any(|tag| words.contains(tag))
        };
        let own = (0..).zip(names).filter(|(at, name)| is_one(*at as usize) && !is_tag(name));
        let (features, names): (Vec<u32>, Vec<String>) = own.unzip();
        Ok((!names.is_empty()).then_some(Self { place, names, features, source }))
    }

    /// Gives `visit` each row, antibody and nonzero value, from any thread.
    pub fn read(&self, visit: impl Fn(usize, usize, f32) + Sync) -> Result<()> {
        match &self.source {
            Source::Matrix(matrix) => matrix.for_each_block(|block| {
                self.pick(&block, &visit);
                Ok(())
            }),
            Source::Table(table) => self.names.iter().enumerate().try_for_each(|(at, name)| {
                let values = table.column(name)?.numbers();
                let text = || Error::damaged(&self.place, format!("'{name}' holds no numbers"));
                let nonzero =
                    values.ok_or_else(text)?.into_iter().enumerate().filter(|one| one.1 != 0.0);
                nonzero.for_each(|(row, value)| visit(row, at, value as f32));
                Ok(())
            }),
        }
    }

    /// The same for one block of their matrix, for whoever is reading that anyway.
    pub fn pick(&self, block: &Block, visit: impl Fn(usize, usize, f32)) {
        for (outer, line) in (block.first..).zip(block.values.outer_iterator()) {
            if block.values.is_csc() {
                let Ok(at) = self.features.binary_search(&(outer as u32)) else { continue };
                line.iter().for_each(|(row, &value)| visit(row, at, value));
                continue;
            }
            // Both lists rise, so they are walked side by side.
            let mut entry = line.indices().partition_point(|&feature| feature < self.features[0]);
            for (at, feature) in self.features.iter().enumerate() {
                entry += line.indices()[entry..].iter().take_while(|&own| own < feature).count();
                if line.indices().get(entry) == Some(feature) {
                    visit(outer, at, line.data()[entry]);
                }
            }
        }
    }
}
