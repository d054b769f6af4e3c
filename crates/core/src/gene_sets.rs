//! Sets of genes that share a function: the built-in Gene Ontology and Reactome, or the user's own.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::genes::{self, BuiltIn, Gene};
use crate::text::{self, Gmt, date_warning, tally};

/// A named set of genes, which are sorted and unique. A built-in name ends with an id in brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "described above")]
pub struct GeneSet {
    pub name: String,
    pub genes: Vec<Gene>,
}

/// The distinct Gene Ontology terms of 5 to 2,000 human genes.
///
/// A term holds the genes of its descendants. Annotations inferred from expression patterns are
/// left out, and so are the branches on diseases, drugs and pathogens' life cycles.
pub fn go() -> &'static [GeneSet] {
    static BUILT_IN: LazyLock<Vec<GeneSet>> =
        LazyLock::new(|| BuiltIn::Go.rows().map(parse_term).collect());
    &BUILT_IN
}

/// The distinct human Reactome pathways of 5 to 2,000 genes.
///
/// A pathway holds the genes of its parts. The branches on diseases and drugs are left out.
pub fn reactome() -> &'static [GeneSet] {
    static BUILT_IN: LazyLock<Vec<GeneSet>> =
        LazyLock::new(|| BuiltIn::Reactome.rows().map(parse_term).collect());
    &BUILT_IN
}

fn parse_term([_, name, steps]: [&str; 3]) -> GeneSet {
    let genes = genes::numbers(steps).scan(0, |row, step| {
        *row += step;
        Some(Gene::at(*row))
    });
    GeneSet { name: name.to_owned(), genes: genes.collect() }
}

/// A GMT file's sets with their first genes, where it was saved without its descriptions.
///
/// A set may be described by a gene, such as its regulator, so most sets must have one there.
pub fn with_first_genes(gmt: &Gmt) -> Gmt {
    let starts_with_gene = |set: &text::GeneSet| {
        let text = &set.description;
        // Some words are symbols too, but not in lower case.
        text.contains(char::is_uppercase)
            && !["NA", &set.name].iter().any(|other| text.eq_ignore_ascii_case(other))
            && genes::lookup_in_any_case(text).is_some()
    };
    let mut gmt = gmt.clone();
    let doubted = gmt.sets.iter().filter(|set| starts_with_gene(set)).map(|set| set.name.as_str());
    let lacks_column = 2 * doubted.clone().count() > gmt.sets.len();
    let role = if lacks_column { "a member" } else { "a description" };
    gmt.warnings.extend(tally(doubted).map(|sets| {
        format!(
            "Gene sets have a gene where the description belongs, which was read as {role} {sets}."
        )
    }));
    for set in gmt.sets.iter_mut().filter(|_| lacks_column) {
        let first = std::mem::take(&mut set.description);
        if !first.is_empty() && !set.genes.contains(&first) {
            set.genes.insert(0, first);
        }
    }
    gmt
}

/// Resolves the members of a GMT file's sets with [`genes::lookup`], in any letter case.
///
/// Returns the sets that keep a gene, in file order, and warnings: the file's own, then what was
/// left out here.
pub fn from_gmt(gmt: &Gmt) -> (Vec<GeneSet>, Vec<String>) {
    let Gmt { sets: listed, mut warnings } = with_first_genes(gmt);
    let (mut sets, mut unknown, mut empty) = (Vec::new(), BTreeSet::new(), Vec::new());
    for set in &listed {
        let mut members = BTreeSet::new();
        for name in &set.genes {
            match genes::lookup_in_any_case(name) {
                Some(gene) => members.insert(gene),
                None => unknown.insert(name.as_str()),
            };
        }
        if members.is_empty() {
            empty.push(set.name.as_str());
        } else {
            let genes = members.into_iter().collect();
            sets.push(GeneSet { name: set.name.clone(), genes });
        }
    }
    let names = "Names in the gene-set file that are neither HGNC symbols nor Ensembl gene ids";
    let left_out = |what: &str, tally: Option<_>| Some(format!("{what} were left out {}.", tally?));
    warnings.extend(left_out(names, tally(unknown.iter().copied())));
    warnings.extend(left_out("Gene sets without a known human gene", tally(empty)));
    // The file's reader may already have warned of dates.
    if !warnings.iter().any(|warning| warning.contains("spreadsheet")) {
        warnings.extend(date_warning(unknown));
    }
    (sets, warnings)
}
