//! Every ranked gene, as compact rows for `table.js`.

use std::collections::HashMap;

use genesift_workflows::Ranking;
use serde_json::{Value, json};

use super::agreement::Ranks;

/// Labels are stored once, and rows hold their numbers.
#[derive(Default)]
struct Labels<'a> {
    texts: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Labels<'a> {
    fn number(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }
}

/// `readGene` in `table.js` names the fields of a row.
pub(super) fn data(ranking: &Ranking, ranks: &Ranks) -> Value {
    let mut labels = Labels::default();
    let hundredths = |value: Option<f32>| value.map(|value| (value * 100.0).round() as i64);
    let rows: Vec<Value> = (ranking.genes.iter().zip(&ranking.evidence))
        .map(|(row, evidence)| {
            if row.score <= 0.0 {
                return json!([row.gene]);
            }
            let terms = [evidence.score_evidence, evidence.score_context, evidence.score_prior];
            json!([
                row.gene,
                hundredths(Some(row.score as f32)),
                hundredths(evidence.log2_fold_change),
                evidence.cell_type.as_deref().map(|name| labels.number(name)),
                hundredths(evidence.donor_agreement),
                hundredths(evidence.expression_control),
                hundredths(evidence.expression_case),
                evidence.rank_without_annotation,
                evidence.worst_rank_without_one_donor,
                evidence.driving_donor.as_deref().map(|name| labels.number(name)),
                evidence.gene_sets.iter().map(|name| labels.number(name)).collect::<Vec<_>>(),
                ranks.of_gene[evidence.position],
                evidence.fdr.and_then(|fdr| format!("{fdr:.1e}").parse::<f64>().ok()),
                terms.map(|term| hundredths(Some(term))),
                evidence.changed_in.iter().map(|name| labels.number(name)).collect::<Vec<_>>(),
                evidence.flags.iter().map(|flag| labels.number(flag.name())).collect::<Vec<_>>(),
            ])
        })
        .collect();
    json!({"rows": rows, "labels": labels.texts, "workflows": ranks.workflows})
}
