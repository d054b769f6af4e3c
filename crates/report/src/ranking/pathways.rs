//! The few gene sets that the page shows, out of the thousands that were tested.

use std::collections::HashMap;

use genesift_workflows::Ranking;
use genesift_workflows::biology::{Pathway, Pathways, SetEffect};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::pack::{probability, steps};

/// Of each collection, the page has this many of the strongest sets, and a few for each cell type.
const STRONGEST: usize = 50;
const PER_CELL_TYPE: usize = 5;
const BUILT_IN: &str = "builtin";

/// A built-in set's name without its id.
pub(super) fn label(set: &Pathway) -> &str {
    let parts = set.name.rsplit_once(" (").filter(|_| set.collection == BUILT_IN);
    parts.map_or(&set.name, |(label, _)| label)
}

/// The sets to show, by the `rows` of one collection. A built-in set must have changed, if it could
/// be tested: the best of thousands would otherwise pass for findings.
fn shown<'a>(all: &'a Pathways, rows: &'a [&SetEffect]) -> impl Iterator<Item = usize> {
    let candidates = rows.iter().filter(|row| {
        let set = &all.sets[row.set];
        let is_wanted = row.is_significant() || row.fdr.is_none() || set.collection != BUILT_IN;
        is_wanted && set.same_as.is_none()
    });
    let strongest = candidates.clone().map(|row| row.set).unique().take(STRONGEST);
    let of_types = (0..all.cell_types.len()).flat_map(move |at| {
        candidates.clone().filter(move |row| row.cell_type == at).take(PER_CELL_TYPE)
    });
    strongest.chain(of_types.map(|row| row.set)).unique()
}

/// How many sets of each collection changed, the built-in one first, and the sets to show.
pub(super) fn data(ranking: &Ranking) -> (Value, Value) {
    let all = &ranking.biology.pathways;
    let names = all.sets.iter().map(|set| &*set.collection);
    let (mut collections, mut chosen) = (Vec::new(), Vec::new());
    for (number, name) in std::iter::once(BUILT_IN).chain(names).unique().enumerate() {
        let rows = all.rows.iter().filter(|row| all.sets[row.set].collection == name).collect_vec();
        let changed = rows.iter().filter(|row| row.is_significant()).map(|row| row.set).unique();
        collections.push(json!({
            "name": name,
            "tested": rows.iter().map(|row| row.set).unique().count(),
            "changed": changed.clone().count(),
            "distinct": changed.filter(|&set| all.sets[set].same_as.is_none()).count(),
        }));
        chosen.extend(shown(all, &rows).map(|set| (set, number)));
    }

    let empty = vec![Value::Null; all.cell_types.len()];
    let mut cells: HashMap<_, _> = chosen.iter().map(|&(set, _)| (set, empty.clone())).collect();
    for (order, row) in all.rows.iter().enumerate() {
        let Some(own) = cells.get_mut(&row.set) else { continue };
        own[row.cell_type] = json!({
            "order": order,
            "score": (100.0 * f64::from(row.score)).round() / 100.0,
            "fdr": row.fdr.map(probability),
            "size": row.genes,
            "leading": Value::from_iter(row.leading_genes.iter().map(|gene| gene.symbol())),
        });
    }
    // The evidence table names a gene's pathways in the order of the record.
    let listed = |at: usize| {
        ranking.record.gene_sets.iter().find_position(|one| one.name == all.sets[at].name)
    };
    chosen.sort_by_key(|&(at, _)| listed(at).map_or(usize::MAX, |(place, _)| place));
    let describe = |(at, collection): (usize, usize)| {
        let set = &all.sets[at];
        let alike = all.sets.iter().filter(|other| other.same_as == Some(at));
        json!({
            "name": set.name,
            "label": label(set),
            "collection": collection,
            "steps": steps(set.members.iter().map(|member| member.0.into()).sorted()),
            "top": listed(at).map_or(&[][..], |(_, one)| &one.genes),
            "alike": Value::from_iter(alike.map(label)),
            "cells": cells[&at],
        })
    };
    (collections.into(), chosen.into_iter().map(describe).collect())
}
