//! The gene table that a ranking's page and a combination's share: its data, script and style.

use genesift_core::genes::{Gene, lookup};
use genesift_core::results::{ResultTable, csv_text};
use genesift_workflows::Result;
use genesift_workflows::design::Comparison;
use itertools::Itertools;
use minijinja::context;
use serde::Serialize;
use serde_json::{Value, json};

use crate::names::id_and_name;
use crate::pack::{pack, steps};
use crate::render;
use crate::words::words;

const SCRIPT: &str = concat!(
    include_str!("../assets/dom.js"),
    include_str!("../assets/data.js"),
    include_str!("../assets/state.js"),
    include_str!("../assets/gene.js"),
    include_str!("../assets/search.js"),
    include_str!("../assets/filters.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/export.js"),
);
/// It draws the page, so it comes after a page's own script.
const START: &str = include_str!("../assets/links.js");
const FOREST: &str = include_str!("../assets/forest.js");
const STYLE: &str = include_str!("../assets/genes.css");
/// At two or three bytes each, these fields of effects take half of a page.
const MOST_FIELDS: usize = 2_800_000;

/// A gene's effect in one cell type.
pub struct TableEffect<E> {
    /// The gene's position among the measured ones.
    pub position: usize,
    /// Where a page lacks room, the weakest give way.
    pub strength: f64,
    /// What the columns are read from.
    pub effect: E,
}

/// Genes to search, filter, select and download.
pub struct GeneTable {
    pub(crate) genes: Value,
    pub(crate) effects: Value,
}

impl GeneTable {
    /// `positions` has, for each row of the `evidence`, that of its gene among the `measured`.
    ///
    /// Each of the `cell_types` has a name and its effects by rising position. Their `columns` are
    /// named as those of the evidence that they stand in for. A `height` orders a gene's cell types,
    /// and `rank_in_cell_type` a type's genes.
    pub fn new<'a, R: Copy + Sync, E, T: Copy + Sync>(
        evidence: &ResultTable<R>,
        positions: &[usize],
        measured: &[Gene],
        cell_types: Vec<(&str, Vec<TableEffect<E>>)>,
        columns: impl Fn(Vec<E>) -> ResultTable<'a, T>,
    ) -> Self {
        let column = |field: fn(Gene) -> Value| {
            Value::from_iter(positions.iter().map(|&at| field(measured[at])))
        };
        let genes = json!({
            "csv": evidence.to_csv(),
            "headings": evidence.headings(),
            "sets": [],
            "columns": {
                "position": positions,
                "classes": column(|gene| gene.classes().collect()),
                "hgnc": column(|gene| id_and_name(gene).0.into()),
                "fullName": column(|gene| id_and_name(gene).1.into()),
                "ensembl": column(|gene| gene.ensembl_id().into()),
                // A name that is another gene's symbol today never leads here.
                "former": column(|gene| gene.other_names().filter(|name| lookup(name) == Some(gene)).collect()),
                "doubtful": column(|gene| gene.other_names().filter(|name| lookup(name).is_none()).collect()),
            },
        });
        let most = MOST_FIELDS / columns(Vec::new()).headings().len();
        Self { genes, effects: strongest(cell_types, most, columns) }
    }

    /// The page of a combination, from a `template` that extends `table.html`. A gene opens to a
    /// forest plot of each cohort's `log2_fold_change_<name>` and `standard_error_<name>`.
    pub fn forest_page(
        &self,
        template: &str,
        comparison: Option<&Comparison>,
        own: impl Serialize,
    ) -> Result<String> {
        let packed = context! { tables => pack(json!([self.genes, self.effects]).to_string()) };
        let own = context! { packed, ..minijinja::Value::from_serialize(own) };
        render::page(template, context! { ..own, ..frame(FOREST, comparison) })
    }
}

/// What `table.html` needs besides the data.
pub(crate) fn frame(own_script: &str, comparison: Option<&Comparison>) -> minijinja::Value {
    context! {
        words => words(comparison),
        script => minijinja::Value::from_safe_string([SCRIPT, own_script, START].concat()),
        own_style => minijinja::Value::from_safe_string(STYLE.into()),
    }
}

/// The `most` strongest effects, as a CSV text for each cell type.
pub(crate) fn strongest<'a, E, T: Copy + Sync>(
    cell_types: Vec<(&str, Vec<TableEffect<E>>)>,
    most: usize,
    columns: impl Fn(Vec<E>) -> ResultTable<'a, T>,
) -> Value {
    let mut all = cell_types.iter().flat_map(|one| &one.1).map(|one| one.strength).collect_vec();
    let is_cut = all.len() > most;
    let least = is_cut.then(|| *all.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).1);
    let of_type = |(name, mut own): (&str, Vec<TableEffect<E>>)| {
        own.retain(|one| Some(one.strength) > least);
        let steps = steps(own.iter().map(|one| one.position));
        let table = columns(own.into_iter().map(|one| one.effect).collect());
        let (field, csv) = (csv_text(name, true), table.to_csv());
        json!({"name": name, "field": field, "steps": steps, "headings": table.headings(), "csv": csv})
    };
    json!({"isCut": is_cut, "types": Value::from_iter(cell_types.into_iter().map(of_type))})
}
