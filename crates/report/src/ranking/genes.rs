//! What the script knows of each gene: its row of the evidence table, its names, ranks and sets.

use genesift_core::genes::{Gene, lookup};
use genesift_workflows::Ranking;
use genesift_workflows::biology::LeadingSet;
use serde_json::{Value, json};

use super::agreement::Ranks;
use crate::names::id_and_name;

/// `readGene` in `data.js` adds the `columns` to those of the CSV.
pub(super) fn data(ranking: &Ranking, ranks: &Ranks) -> Value {
    let (table, measured) = (ranking.evidence_table(), &ranking.effects.genes);
    let positions = || ranking.evidence.iter().map(|one| one.position);
    let column =
        |field: fn(Gene) -> Value| Value::from_iter(positions().map(|at| field(measured[at])));
    let set = |listed: &LeadingSet| {
        let own = ranking.biology.pathways.sets.iter().find(|set| set.name == listed.name);
        let members = own.iter().flat_map(|set| &set.members).map(|member| member.0);
        json!({"name": listed.name, "top": listed.genes, "positions": Value::from_iter(members)})
    };
    json!({
        "csv": table.to_csv(),
        "headings": table.headings(),
        "workflows": ranks.workflows,
        "sets": Value::from_iter(ranking.record.gene_sets.iter().map(set)),
        "columns": {
            "position": Value::from_iter(positions()),
            "ranks": Value::from_iter(positions().map(|at| &ranks.of_gene[at][..])),
            "hgnc": column(|gene| id_and_name(gene).0.into()),
            "fullName": column(|gene| id_and_name(gene).1.into()),
            "ensembl": column(|gene| gene.ensembl_id().into()),
            // A name that is another gene's symbol today never leads here.
            "former": column(|gene| gene.other_names().filter(|name| lookup(name) == Some(gene)).collect()),
            "doubtful": column(|gene| gene.other_names().filter(|name| lookup(name).is_none()).collect()),
        },
    })
}
