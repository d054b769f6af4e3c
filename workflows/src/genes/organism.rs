//! Other species that borrow human symbols, as the primates do.

use super::{Gene, NameColumn, spelling};

/// Whether the name or NCBI taxon of an organism is ours.
pub(crate) fn is_human(organism: &str) -> bool {
    let organism = organism.trim().to_lowercase();
    organism.contains("sapiens")
        || organism.starts_with("human")
        || ["ncbitaxon:9606", "9606", "hsa", "hs"].contains(&organism.as_str())
}

/// A warning that the genes are ranked as human against the `evidence`.
pub(crate) fn warning(evidence: &str) -> String {
    format!(
        "The organism is not human: {evidence}. Its genes were ranked as the human genes of the \
         same name, which may not be their orthologues; map them first to be sure."
    )
}

/// A warning if most named features have another species' id, or taxon.
pub(super) fn check(columns: &[NameColumn], genes: &[Option<Gene>]) -> Option<String> {
    let is_foreign = |value: &&str| {
        spelling::is_foreign_id(value) || (value.starts_with("NCBITaxon:") && !is_human(value))
    };
    columns.iter().find_map(|column| {
        let named = column.values.iter().zip(genes).filter(|(_, gene)| gene.is_some());
        let foreign = named.clone().map(|(value, _)| value.as_str()).filter(is_foreign);
        (2 * foreign.clone().count() > named.count()).then(|| {
            let example = spelling::examples(foreign.take(1));
            warning(&format!(
                "var's {:?} holds another species' ids, such as {example}",
                column.name
            ))
        })
    })
}
