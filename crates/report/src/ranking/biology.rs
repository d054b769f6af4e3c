//! Abundance, proteins and signalling for `biology.js`, and what the page says of every analysis.

use std::collections::BTreeMap;

use genesift_signalling::{Pairs, Run, Signal, Signalling};
use genesift_workflows::Ranking;
use genesift_workflows::biology::{Protein, Share};
use genesift_workflows::design::EffectUnit;
use genesift_workflows::ranking::Effect;
use itertools::Itertools;
use minijinja::context;
use serde_json::{Value, json};

use super::pathways;
use crate::pack::{number, probability};

/// A sender and a receiver list the pairs that changed, or else their surest few.
const LEAST_PAIRS: usize = 5;
const MOST_PAIRS: usize = 30_000;

/// Each section, how its summary begins, and what the engine's notes on it say.
const SECTIONS: [(&str, &str, &[&str]); 4] = [
    ("abundance", "Shares", &["The abundance of cell types", "so those shares were compared"]),
    ("pathways", "Pathways", &["Pathways were not tested"]),
    ("proteins", "Proteins", &["Antibodies were", "no count of some antibodies"]),
    ("signalling", "Signalling", &[]),
];

/// The script's data, and the templates'.
pub(super) fn describe(ranking: &Ranking, collections: Value) -> (Value, minijinja::Value) {
    let (biology, findings) = (&ranking.biology, &ranking.record.findings);
    let found = Run::of_ranking(ranking).and_then(|run| Signalling::new(&run, &Pairs::built_in()));
    let tested = found.as_ref().ok().filter(|found| !found.rows.is_empty());
    let shares = &biology.abundance.cell_types;
    let surest = shares.iter().sorted_by(|a, b| doubt(&a.effect).total_cmp(&doubt(&b.effect)));
    let data = json!({
        "shares": Value::from_iter(surest.map(|one| share(ranking, one))),
        "collections": collections,
        "proteins": proteins(ranking),
        "signalling": tested.map(|found| signalling(ranking, found)),
    });

    let sentences = biology.summary().into_iter().chain(tested.map(Signalling::summary));
    let summary = sentences.map(|sentence| {
        let section = SECTIONS.iter().find(|one| sentence.starts_with(one.1)).map(|one| one.0);
        let sets = biology.pathways.changed().map(|row| &biology.pathways.sets[row.set]);
        let sentence =
            sets.fold(sentence, |text, set| text.replace(&set.name, pathways::label(set)));
        context! { section, sentence }
    });
    let notes = SECTIONS.iter().map(|(section, _, phrases)| {
        let all = findings.warnings.iter().chain(&findings.notes);
        let own = all.filter(|note| phrases.iter().any(|phrase| note.contains(phrase)));
        (*section, own.collect_vec())
    });
    let said = context! {
        summary => summary.collect_vec(),
        notes => notes.collect::<BTreeMap<_, _>>(),
        abundance => !shares.is_empty(),
        may_follow => shares.iter().any(|one| one.may_follow.is_some()),
        pathways => !biology.pathways.rows.is_empty(),
        proteins => biology.proteins.is_some(),
        signalling => tested.is_some(),
        signalling_error => found.as_ref().err().map(ToString::to_string),
    };
    (data, said)
}

/// The p-value or, without a test, something that falls as the change grows.
fn doubt(effect: &Effect) -> f64 {
    let size = f64::from(effect.log2_fold_change.unwrap_or(0.0).abs());
    effect.test.map_or(1.0 + (1.0 + size).recip(), |test| test.p_value)
}

fn change(ranking: &Ranking, value: f32) -> f64 {
    number(EffectUnit::rounded(ranking.effects.effect_unit, value))
}

fn fdr(effect: &Effect) -> Option<f64> {
    effect.test.map(|test| probability(test.fdr))
}

fn share(ranking: &Ranking, one: &Share) -> Value {
    let rounded = |share: f32| (f64::from(share) * 1e6).round() / 1e6;
    json!({
        "name": one.name,
        "shares": Value::from_iter(one.units.iter().map(|share| share.map(rounded))),
        "change": one.effect.log2_fold_change.map(|value| change(ranking, value)),
        "fdr": fdr(&one.effect),
        "mayFollow": one.may_follow,
    })
}

/// Each antibody, with a cell for each of the effects' cell types.
fn proteins(ranking: &Ranking) -> Value {
    let rows = ranking.biology.proteins.iter().flat_map(|all| &all.rows);
    let rows = rows.filter(|row| row.effect.log2_fold_change.is_some());
    let surest = rows.sorted_by(|a, b| doubt(&a.effect).total_cmp(&doubt(&b.effect))).enumerate();
    let own_change = |effect: &Effect| Some(change(ranking, effect.log2_fold_change?));
    let antibody = |own: Vec<(usize, &Protein)>| {
        let cells = ranking.effects.cell_types.iter().map(|cell_type| {
            let (order, Protein { effect, rna, .. }) =
                own.iter().find(|(_, row)| row.cell_type == cell_type.name)?;
            Some(json!({
                "order": order,
                "change": own_change(effect),
                "fdr": fdr(effect),
                "rna": rna.as_ref().and_then(own_change),
                "rnaFdr": rna.as_ref().and_then(fdr),
            }))
        });
        let Protein { name, gene, .. } = own[0].1;
        json!({"name": name, "gene": gene.map(|gene| gene.symbol()), "cells": Value::from_iter(cells)})
    };
    let antibodies = surest.into_group_map_by(|(_, row)| row.effect.position).into_values();
    antibodies.sorted_by_key(|own| own[0].0).map(antibody).collect()
}

/// Senders by receivers, each with its counts and its surest pairs.
fn signalling(ranking: &Ranking, found: &Signalling) -> Value {
    let of_cell = found.rows.iter().into_group_map_by(|row| row.cell_types);
    let most = (MOST_PAIRS / of_cell.len()).max(LEAST_PAIRS);
    let pair = |row: &&Signal| {
        let [ligand, receptor] = row.changes.map(|value| change(ranking, value));
        let (change, fdr) = (change(ranking, row.log2_fold_change()), probability(row.fdr));
        json!({"pair": row.pair, "ligand": ligand, "receptor": receptor, "change": change, "fdr": fdr})
    };
    let cell = |own: &Vec<&Signal>| {
        let changed = own.iter().filter(|row| row.is_significant());
        let (up, down): (Vec<&Signal>, Vec<_>) =
            changed.partition(|row| row.log2_fold_change() > 0.0);
        let rows = own.iter().take((up.len() + down.len()).clamp(LEAST_PAIRS, most)).map(pair);
        json!({"tested": own.len(), "up": up.len(), "down": down.len(), "rows": Value::from_iter(rows)})
    };
    let types = || 0..found.cell_types.len();
    let from = |sender| Value::from_iter(types().map(|to| of_cell.get(&[sender, to]).map(cell)));
    let pairs: BTreeMap<_, _> =
        found.rows.iter().map(|row| (row.pair, &found.pairs[row.pair])).collect();
    json!({"types": found.cell_types, "pairs": pairs, "cells": Value::from_iter(types().map(from))})
}
