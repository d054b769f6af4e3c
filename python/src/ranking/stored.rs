//! What an AnnData keeps of a run, beyond the evidence table.

use std::collections::HashMap;

use genesift::anndata::AnnData;
use genesift::workflows::biology::{Abundance, Biology};
use genesift::workflows::cohort::Member;
use genesift::workflows::design::Unit;
use genesift::workflows::genes::{self, Gene};
use genesift::workflows::{Cohort, Error, Monitor, Params, Ranking, cell_table, resolve_var};
use genesift_core::results::{Number, ResultTable};
use pyo3::prelude::*;

use crate::convert::{self, Table};

/// The donors' levels that are kept, at two bytes each. The genes that matter least give way.
const MOST_LEVELS: usize = 50_000_000;
const UNMEASURED: u16 = u16::MAX;

/// Reaches Python as a dict.
#[derive(IntoPyObject)]
pub struct Stored {
    /// The symbol of each row of var.
    symbols: Vec<Option<&'static str>>,
    effects: Table,
    biology: HashMap<&'static str, Table>,
    shares: Table,
    association: Vec<Option<f32>>,
    clusters: Vec<String>,
    /// For each cell, if there are clusters; -1 for one that was left out.
    cluster_codes: Vec<isize>,
    markers: Table,
    samples: Table,
    level_genes: Vec<&'static str>,
    /// Samples × genes: log2(1 + counts per 10,000) in thousandths, as `u16`.
    levels: Vec<u8>,
}

impl Stored {
    pub fn new(
        data: &AnnData,
        cohort: &Cohort,
        params: &Params,
        ranking: &Ranking,
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        let cells = cell_table(cohort, params, monitor)?;
        let strata = std::iter::once(&*cohort.tissue).chain(cohort.cell_types.iter());
        let members: Vec<(&String, &Member)> =
            strata.flat_map(|one| one.members.iter().map(|member| (&one.name, member))).collect();
        let shown = shown_genes(cohort, ranking, MOST_LEVELS / members.len().max(1));
        let codes = cells.clusters.iter().flatten();
        Ok(Self {
            symbols: symbols(data, cohort, params)?,
            effects: convert::table(ranking.effects_table()),
            biology: biology(&ranking.biology),
            shares: shares(cohort, &ranking.biology.abundance),
            association: cells.association,
            clusters: cohort.clusters().iter().map(|one| one.name.clone()).collect(),
            cluster_codes: codes.map(|code| code.map_or(-1, |at| at as isize)).collect(),
            markers: markers(cohort),
            samples: samples(cohort, &members),
            level_genes: shown.iter().map(|&gene| cohort.genes[gene].symbol()).collect(),
            levels: members.iter().flat_map(|(_, member)| levels(cohort, member, &shown)).collect(),
        })
    }
}

fn markers(cohort: &Cohort) -> Table {
    let clusters = cohort.clusters().iter().zip(cohort.markers());
    let rows = clusters.flat_map(|(one, own)| std::iter::repeat(&one.name).zip(own));
    let table = ResultTable::new(rows)
        .column("cluster", "Its name.", |(name, _)| name)
        .column("gene", "A gene that marks it.", |(_, one)| one.gene.symbol())
        .column("log2_ratio", "The cluster over the others.", |(_, one)| one.log2_ratio)
        .column("expression", "Counts per 10,000 in the cluster.", |(_, one)| one.expression[0])
        .column("expression_elsewhere", "The same in the others.", |(_, one)| one.expression[1]);
    convert::table(table)
}

fn biology(
    Biology { abundance, pathways, proteins, .. }: &Biology,
) -> HashMap<&'static str, Table> {
    let mut tables = HashMap::from([
        ("abundance", convert::table(abundance.table())),
        ("pathways", convert::table(pathways.table())),
    ]);
    tables.extend(proteins.iter().map(|one| ("proteins", convert::table(one.table()))));
    tables
}

fn samples(cohort: &Cohort, members: &[(&String, &Member)]) -> Table {
    let rows = members.iter().map(|&(name, one)| (name, &cohort.design.units[one.unit], one.cells));
    convert::table(of_units(rows).column("cells", "How many were summed.", |(.., cells)| cells))
}

fn shares(cohort: &Cohort, abundance: &Abundance) -> Table {
    let rows = abundance.cell_types.iter().flat_map(|one| {
        let units = cohort.tissue.members.iter().map(|member| member.unit);
        units.filter_map(move |at| Some((&one.name, &cohort.design.units[at], one.units[at]?)))
    });
    convert::table(
        of_units(rows).column("share", "Of the donor's cells.", |(.., share)| {
            Number::Scientific(share.into())
        }),
    )
}

/// Rows of a cell type, a unit and a value, with the columns that place them in a plot.
fn of_units<'a, T: Copy + Sync>(
    rows: impl Iterator<Item = (&'a String, &'a Unit, T)>,
) -> ResultTable<'a, (&'a String, &'a Unit, T)> {
    ResultTable::new(rows)
        .column("cell_type", "Its label, or the whole tissue.", |(name, ..)| name)
        .column("donor", "Its label.", |(_, unit, _)| &unit.name)
        .column("donor_number", "The same for all of its samples.", |(_, unit, _)| unit.donor)
        .column("case", "1 for a case.", |(_, unit, _)| u8::from(unit.is_case))
        .column("baseline", "1 at a trial's baseline.", |(_, unit, _)| u8::from(unit.is_baseline))
        .column("phenotype", "The number, or the step from 0.", |(_, unit, _)| unit.phenotype)
        .column("reference", "1 at the reference level.", |(_, unit, _)| {
            u8::from(unit.is_reference)
        })
}

/// Up to `most` positions of genes with any count: those that changed, then the others by rank.
fn shown_genes(cohort: &Cohort, ranking: &Ranking, most: usize) -> Vec<usize> {
    let totals = cohort.gene_totals();
    let mut genes: Vec<_> =
        ranking.evidence.iter().filter(|one| totals[one.position] > 0).collect();
    let top = genes.len().min(most / 2);
    genes[top..].sort_by_key(|one| one.changed_in.is_empty());
    genes.iter().take(most).map(|one| one.position).collect()
}

fn levels(cohort: &Cohort, member: &Member, genes: &[usize]) -> Vec<u8> {
    let (counts, library) = (cohort.measured_counts(member), member.totals.library().max(1));
    let level =
        |count: u64| (1e3 * (1.0 + 1e4 * count as f64 / library as f64).log2()).round() as u16;
    genes.iter().flat_map(|&gene| counts[gene].map_or(UNMEASURED, level).to_ne_bytes()).collect()
}

fn symbols(
    data: &AnnData,
    cohort: &Cohort,
    params: &Params,
) -> Result<Vec<Option<&'static str>>, Error> {
    let matrix = data.matrix(&cohort.matrix)?;
    let key = params.gene_symbol_key.as_deref();
    let mut genes = resolve_var(matrix.var(), key, params.organism)?.genes;
    let (names, ranked_names) = (data.var().index()?, matrix.var().index()?);
    // Raw has genes of its own, often more than var.
    if names != ranked_names {
        let by_name: HashMap<&String, Option<Gene>> = ranked_names.iter().zip(genes).collect();
        let gene =
            |name: &String| by_name.get(name).copied().unwrap_or_else(|| genes::lookup(name));
        genes = names.iter().map(gene).collect();
    }
    Ok(genes.into_iter().map(|gene| gene.map(Gene::symbol)).collect())
}
