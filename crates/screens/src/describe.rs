//! What a perturbation's changed genes, or the genes of any list, have in common.

use std::collections::BTreeSet;
use std::path::Path;

use genesift_core::gene_sets::with_first_genes;
use genesift_core::genes::Gene;
use genesift_core::results::{Number, ResultTable, Symbol};
use genesift_core::text::read_gmt;
use genesift_core::{Findings, Monitor, Stage};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::columns::{self, GENE};
use crate::enrichment::SummarySet;
use crate::screen::{Call, Perturbation};
use crate::{Error, Record, Report, Result, Source, names};

/// Of more changed genes in one direction, the strongest are described.
const MOST_GENES: usize = 200;
/// Progress is reported, and the sets are indexed anew, once for this many lists.
const LISTS_AT_A_TIME: usize = 1000;
const LIST: &[&str] = &["list", "cluster", "module", "pert"];

/// One gene set that describes a list, or a list that none describes. The best come first.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the table's columns describe the fields")]
pub struct Description {
    pub list: String,
    pub direction: &'static str,
    pub listed: usize,
    pub set: Option<SummarySet>,
}

impl Record for Description {
    fn table(rows: &[Self]) -> ResultTable<'_, &Self> {
        ResultTable::new(rows)
            .column("list", "The perturbation, or the list's name.", |row| Symbol(&row.list))
            .column("direction", "Which of a perturbation's changes it holds.", |row| row.direction)
            .column("listed", "How many genes were described.", |row| row.listed)
            .column("gene_set", "What some of them share.", |row| Some(&row.set.as_ref()?.name))
            .column("size", "Its genes in the background.", |row| Some(row.set.as_ref()?.size))
            .column("fold_enrichment", "Its share of the list over the background's.", |row| {
                Some(Number::Fixed(row.set.as_ref()?.fold_enrichment))
            })
            .column("genes", "Its listed genes.", |row| Some(row.set.as_ref()?.genes.join("; ")))
    }
}

/// A name, a direction or nothing, and the genes.
type List = (String, &'static str, Vec<Gene>);

/// Describes the genes that each perturbation raised, and those it lowered, among those measured.
pub fn describe_screen(source: &Source, monitor: &Monitor) -> Result<Report<Description>> {
    let (screen, mut findings) = source.read(monitor)?;
    let (mut lists, mut inert) = (Vec::new(), Vec::new());
    for one in &screen.perturbations {
        let before = lists.len();
        for call in [Call::Up, Call::Down, Call::Changed] {
            let genes = strongest(one, call).filter_map(|at| screen.features[at]).collect_vec();
            if !genes.is_empty() {
                lists.push((one.name.clone(), call.word(), genes));
            }
        }
        inert.extend((lists.len() == before).then_some(&one.name));
    }
    names::warn_of(&mut findings, "Perturbations that changed no human gene have no row", inert);
    let background = screen.features.values().flatten().copied().collect();
    Ok(Report { rows: describe(&lists, background, monitor)?, findings })
}

fn strongest(perturbation: &Perturbation, call: Call) -> impl Iterator<Item = usize> {
    let size = |at: usize| perturbation.effects[at].abs().max(0.0);
    let found = perturbation.calls.iter().positions(|&own| own == call);
    let found = found.sorted_by(|&a, &b| size(b).total_cmp(&size(a))).collect_vec();
    // Calls without sizes all tie, and then none is stronger than another.
    let least = found.get(MOST_GENES - 1).map_or(0.0, |&at| size(at));
    found.into_iter().filter(move |&at| size(at) >= least)
}

/// Describes a list of genes, a table with the columns `list` and `gene`, or the sets of a `.gmt`
/// file. `background` lists the genes that could have been listed; by default, all that code for
/// a protein.
pub fn describe_lists(
    path: &Path,
    background: Option<&Path>,
    monitor: &Monitor,
) -> Result<Report<Description>> {
    let mut findings = Findings::default();
    let lists = read_lists(path, "were left out of the lists", &mut findings)?;
    let read = |path| read_lists(path, "were left out of the background", &mut findings);
    let background: BTreeSet<Gene> = match background.map(read).transpose()? {
        Some(lists) => lists.into_iter().flat_map(|(.., genes)| genes).collect(),
        None => Gene::all().filter(|gene| gene.is_protein_coding()).collect(),
    };
    let size = background.len();
    findings.note(format!("The background is {size} genes, and any others that are listed."));
    Ok(Report { rows: describe(&lists, background, monitor)?, findings })
}

fn read_lists(path: &Path, fate: &str, findings: &mut Findings) -> Result<Vec<List>> {
    let file_name = path.to_string_lossy().to_lowercase();
    let lists: Vec<(String, Vec<String>)> = if file_name.trim_end_matches(".gz").ends_with(".gmt") {
        let gmt = with_first_genes(&read_gmt(path)?);
        findings.warnings.extend(gmt.warnings);
        gmt.sets.into_iter().map(|set| (set.name, set.genes)).collect()
    } else {
        let table = columns::read_list(path, GENE, LIST)?;
        let (gene, list) = (columns::or_index(&table, GENE)?, table.column(LIST)?);
        let mut lists = IndexMap::<String, Vec<String>>::new();
        for row in table.rows() {
            let name = list.map_or("", |column| row.get(column));
            lists.entry(name.into()).or_default().push(row.get(gene).into());
        }
        lists.into_iter().collect()
    };
    let written: BTreeSet<&String> = lists.iter().flat_map(|(_, genes)| genes).collect();
    if written.iter().all(|name| names::gene(name).is_none()) {
        let problem = "names no human gene; give one HGNC symbol or Ensembl id on each line";
        return Err(Error::content(path, problem));
    }
    names::doubt(findings, written, fate);
    let genes = |all: &[String]| all.iter().filter_map(|name| names::gene(name)).unique().collect();
    Ok(lists.into_iter().map(|(name, written)| (name, "", genes(&written))).collect())
}

fn describe(
    lists: &[List],
    mut among: BTreeSet<Gene>,
    monitor: &Monitor,
) -> Result<Vec<Description>> {
    // Every batch gets the same background, so that no list's result depends on its place.
    among.extend(lists.iter().flat_map(|(.., genes)| genes));
    let (among, mut rows) = (Vec::from_iter(among), Vec::new());
    for (at, batch) in lists.chunks(LISTS_AT_A_TIME).enumerate() {
        monitor.report(Stage::Scoring, at * LISTS_AT_A_TIME, lists.len())?;
        let genes = batch.iter().map(|(.., genes)| genes.clone()).collect_vec();
        let described = SummarySet::of_lists(&genes, &among);
        for ((name, direction, genes), sets) in batch.iter().zip(described) {
            let row = |set| Description { list: name.clone(), direction, listed: genes.len(), set };
            let none = sets.is_empty().then_some(None);
            rows.extend(sets.into_iter().map(Some).chain(none).map(row));
        }
    }
    Ok(rows)
}
