//! A table of regulators and their weighted targets, as decoupler saves CollecTRI and PROGENy.

use std::path::Path;

use genesift_core::Error;
use genesift_core::genes::{Gene, Organism, lookup_in_any_case, lookup_mouse};
use genesift_core::names::words;
use genesift_core::text::{Table, excerpt, quoted};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::design::grouped;

const SOURCES: [&str; 3] = ["source", "tf", "pathway"];
const TARGETS: [&str; 2] = ["target", "gene"];
const WEIGHTS: [&str; 2] = ["weight", "mor"];
/// A title may stand above the header.
const FIRST_LINES: usize = 10;
/// A header has a few words for each column, and a line of a GMT file one for each gene.
const LONGEST_HEADER: usize = 40;

/// Each source's targets, with their weights.
type Network = IndexMap<String, Vec<(Gene, f32)>>;

pub(super) fn is_one(text: &str, path: &Path) -> bool {
    let is_header = |line: &str| {
        let words = words(line);
        let has = |names: &[&str]| names.iter().any(|name| words.iter().any(|word| word == name));
        has(&SOURCES) && has(&TARGETS) && words.len() <= LONGEST_HEADER
    };
    let is_gmt =
        path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().contains(".gmt");
    !is_gmt
        && text.split(['\n', '\r']).filter(|line| !line.is_empty()).take(FIRST_LINES).any(is_header)
}

/// The network, and warnings. Without a column of weights, each is 1.
pub(super) fn parse(
    text: &str,
    path: &Path,
    organism: Organism,
) -> Result<(Network, Vec<String>), Error> {
    let table = Table::parse(text, path, &[&SOURCES[..], &TARGETS, &WEIGHTS].concat())?;
    let (source, target) = (table.require(&SOURCES)?, table.require(&TARGETS)?);
    let mut warnings = Vec::new();
    let weights = match table.column(&WEIGHTS)? {
        Some(column) => table.numbers(column)?,
        None => {
            warnings.extend((table.header().len() > 2).then(|| {
                format!(
                    "{} has no column called 'weight', so every source was taken to raise all its \
                     targets alike; give that name to any column of signs or weights.",
                    path.display()
                )
            }));
            vec![Some(1.0); table.rows().len()]
        }
    };
    let (mut edges, mut unknown) = (IndexMap::<_, (f32, &str)>::new(), Vec::new());
    for (row, weight) in table.rows().iter().zip(weights) {
        let fault = |what: String| {
            Error::content(path, format!("{what} on line {}; mend or remove that row", row.line()))
        };
        let (source, name) = (row.get(source), row.get(target));
        let weight = weight
            .map(|weight| weight as f32)
            .filter(|weight| weight.abs() < 1e15 && !source.is_empty());
        let weight = weight.ok_or_else(|| fault("lacks a source or a usable weight".into()))?;
        let Some(gene) = lookup_mouse(name)
            .filter(|_| !organism.is_human())
            .or_else(|| lookup_in_any_case(name))
        else {
            unknown.push(name);
            continue;
        };
        // A gene's former name may stand beside its current one, which then holds.
        let known = edges.entry((source, gene)).or_insert((weight, name));
        if known.1 == name && known.0 != weight {
            return Err(fault(format!(
                "gives {} a second weight for {}",
                excerpt(source),
                excerpt(name)
            )));
        } else if name == gene.symbol() {
            *known = (weight, name);
        }
    }
    let unknown = unknown.into_iter().unique().collect_vec();
    warnings.extend((!unknown.is_empty()).then(|| {
        format!(
            "{} targets in {} name no known gene, and were left out: {}.",
            unknown.len(),
            path.display(),
            quoted(&unknown)
        )
    }));
    let edges = edges.into_iter().filter(|(_, (weight, _))| *weight != 0.0);
    Ok((
        grouped(edges.map(|((source, gene), (weight, _))| (source.to_owned(), (gene, weight)))),
        warnings,
    ))
}
