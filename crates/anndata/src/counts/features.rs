//! Features that share a matrix with the genes but measure something else.

use crate::{ColumnKind, Frame};

/// Parts of the names of var columns that say what kind each feature is.
const COLUMNS: [&str; 9] =
    ["type", "modal", "assay", "class", "kind", "categor", "library", "omic", "capture"];
/// Labels for gene expression, by their letters alone. Beside one, every other label is not.
const EXPRESSION: [&str; 2] = ["geneexpression", "gex"];
/// Beginnings of the labels for antibodies, hashtags, guides, peaks and the like.
const OTHER_STEMS: [&str; 16] = [
    "antibod",
    "antigencapture",
    "multiplex",
    "hashtag",
    "hashing",
    "crispr",
    "guide",
    "sgrna",
    "peak",
    "chromatin",
    "proteinexpression",
    "surfaceprotein",
    "citeseq",
    "totalseq",
    "abseq",
    "sampletag",
];
const OTHER_WORDS: [&str; 9] = ["ab", "adt", "adts", "atac", "cite", "cmo", "grna", "hto", "htos"];
/// These also mark the genes that code for a protein, which outnumber any panel of antibodies.
const PROTEIN_WORDS: [&str; 3] = ["protein", "proteins", "prot"];
const LARGEST_PANEL: usize = 1_000;

/// The features that var marks as not gene expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OtherFeatures {
    /// The column that says so.
    pub column: String,
    /// What it calls them.
    pub kinds: Vec<String>,
    /// For each feature, whether it is one of them.
    pub is_other: Vec<bool>,
}

impl OtherFeatures {
    /// Reads a column such as `feature_types` or `modality`. `None` if all features are genes.
    pub fn of(var: &Frame) -> Option<Self> {
        let is_named = |name: &&String| COLUMNS.iter().any(|part| letters(name).contains(part));
        // A join leaves one such column for each study.
        let found = var.names().iter().filter(is_named).filter_map(|name| Self::read(var, name));
        found.reduce(|mut all, next| {
            all.is_other.iter_mut().zip(next.is_other).for_each(|(is_other, too)| *is_other |= too);
            let new: Vec<_> = next.kinds.into_iter().filter(|k| !all.kinds.contains(k)).collect();
            all.kinds.extend(new);
            all
        })
    }

    fn read(var: &Frame, name: &str) -> Option<Self> {
        let is_text = |kind| matches!(kind, ColumnKind::Categorical | ColumnKind::Text);
        let labels = var.column(name).ok().filter(|column| is_text(column.kind()))?.labels();
        let mut sizes = vec![0; labels.levels.len() + 1];
        labels.codes.iter().for_each(|&code| sizes[labels.levels.len().min(code as usize)] += 1);
        let texts: Vec<String> = labels.levels.iter().map(|label| letters(label)).collect();
        let names_expression = texts.iter().any(|text| EXPRESSION.contains(&text.as_str()));
        let is_other = |(text, &size): (&String, &usize)| match text.as_str() {
            _ if size == 0 => false,
            "" | "nan" | "na" | "none" | "unknown" | "rna" | "mrna" | "gene" => false,
            text if names_expression => !EXPRESSION.contains(&text),
            text if PROTEIN_WORDS.contains(&text) => size <= LARGEST_PANEL.min(var.rows() / 2),
            text => OTHER_WORDS.contains(&text) || OTHER_STEMS.iter().any(|s| text.starts_with(s)),
        };
        let marks: Vec<bool> = texts.iter().zip(&sizes).map(is_other).collect();
        let kinds = labels.levels.iter().zip(&marks).filter(|pair| *pair.1);
        marks.contains(&true).then(|| Self {
            column: name.into(),
            kinds: kinds.map(|(label, _)| label.clone()).collect(),
            is_other: labels
                .codes
                .iter()
                .map(|&at| marks.get(at as usize) == Some(&true))
                .collect(),
        })
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).map(|one| one.to_ascii_lowercase()).collect()
}
