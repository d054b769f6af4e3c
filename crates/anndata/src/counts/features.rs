//! Features that share a matrix with the genes but measure something else.

use genesift_core::names::is_among;

use crate::{ColumnKind, Frame, Labels};

/// Parts of the names of var columns that say what kind each feature is.
const COLUMNS: &str = "type modal assay class kind categor library omic capture";
/// Labels for gene expression, by their letters alone. Beside one, every other label is not.
const EXPRESSION: &str = "geneexpression gex";
/// Beginnings of the labels for antibodies, hashtags, guides, peaks and the like.
const OTHER_STEMS: &str = "antibod antigencapture multiplex hashtag hashing crispr guide sgrna peak \
                           chromatin proteinexpression surfaceprotein citeseq totalseq abseq sampletag";
const OTHER_WORDS: &str = "ab adt adts atac cite cmo grna hto htos";
/// These also mark the genes that code for a protein, which outnumber any panel of antibodies.
const PROTEIN_WORDS: &str = "protein proteins prot";
/// Beginnings of those labels that mean antibodies.
const ANTIBODY_STEMS: &str = "ab adt antibod cite prot surfaceprotein totalseq";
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
    pub(crate) is_antibody: Vec<bool>,
}

impl OtherFeatures {
    /// Reads a column such as `feature_types` or `modality`. `None` if all features are genes.
    pub fn of(var: &Frame) -> Option<Self> {
        let is_named = |name: &&String| COLUMNS.split(' ').any(|part| letters(name).contains(part));
        // A join leaves one such column for each study.
        let found = var.names().iter().filter(is_named).filter_map(|name| Self::read(var, name));
        found.reduce(|mut all, next| {
            all.is_other.iter_mut().zip(next.is_other).for_each(|(is_other, too)| *is_other |= too);
            all.is_antibody
                .iter_mut()
                .zip(next.is_antibody)
                .for_each(|(is_one, too)| *is_one |= too);
            let new: Vec<_> = next.kinds.into_iter().filter(|k| !all.kinds.contains(k)).collect();
            all.kinds.extend(new);
            all
        })
    }

    fn read(var: &Frame, name: &str) -> Option<Self> {
        let is_text = |kind| matches!(kind, ColumnKind::Categorical | ColumnKind::Text);
        let column = var.column(name).ok().filter(|column| is_text(column.kind()))?;
        let Labels { levels, codes } = column.labels();
        let mut sizes = vec![0; levels.len() + 1];
        codes.iter().for_each(|&code| sizes[levels.len().min(code as usize)] += 1);
        let names_expression = levels.iter().any(|label| is_among(&letters(label), EXPRESSION));
        let is_other = |(label, &size): (&String, &usize)| match letters(label).as_str() {
            _ if size == 0 => false,
            "" | "nan" | "na" | "none" | "unknown" | "rna" | "mrna" | "gene" => false,
            text if names_expression => !is_among(text, EXPRESSION),
            text if is_among(text, PROTEIN_WORDS) => size <= LARGEST_PANEL.min(var.rows() / 2),
            text if is_among(text, OTHER_WORDS) => true,
            text => OTHER_STEMS.split_whitespace().any(|stem| text.starts_with(stem)),
        };
        let marks: Vec<bool> = levels.iter().zip(&sizes).map(is_other).collect();
        let is_antibody = |(label, &is_other): (&String, &bool)| {
            is_other && ANTIBODY_STEMS.split(' ').any(|stem| letters(label).starts_with(stem))
        };
        let antibodies: Vec<bool> = levels.iter().zip(&marks).map(is_antibody).collect();
        let [is_other, is_antibody] = [&marks, &antibodies]
            .map(|marks| codes.iter().map(|&at| marks.get(at as usize) == Some(&true)).collect());
        let kinds =
            levels.into_iter().zip(&marks).filter(|pair| *pair.1).map(|pair| pair.0).collect();
        marks.contains(&true).then(|| Self { column: name.into(), kinds, is_other, is_antibody })
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).map(|one| one.to_ascii_lowercase()).collect()
}
