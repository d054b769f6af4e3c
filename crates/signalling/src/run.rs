//! What signalling needs of a finished run: the change of each well expressed gene in each cell type.

use std::collections::HashMap;
use std::path::Path;

use genesift_core::genes::{Gene, lookup};
use genesift_core::text::{Table, read_json};
use genesift_workflows::cohort::WHOLE_TISSUE;
use genesift_workflows::design::EffectUnit;
use genesift_workflows::output::RunTable;
use genesift_workflows::ranking::RunRecord;
use genesift_workflows::{Destination, Ranking, Workflow};
use indexmap::IndexMap;
use serde_json::Value;

use crate::Error;

const NUMBERS: [&str; 5] =
    ["log2_fold_change", "standard_error", "p_value", "expression_control", "expression_case"];
/// A gene is expressed with this many counts per cell, about what puts it in a tenth of the cells.
const LEAST_PER_CELL: f64 = 0.1;
/// The counts of a usual cell, for sums that do not tell their cells'.
const USUAL_DEPTH: f64 = 4000.0;

/// A finished run.
pub struct Run {
    pub(crate) cell_types: IndexMap<String, HashMap<Gene, Change>>,
    pub(crate) effect_unit: Option<EffectUnit>,
    /// The controls and the cases together.
    pub(crate) donors: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub log2_fold_change: f64,
    pub standard_error: f64,
    pub p_value: f64,
}

impl Run {
    /// Reads the effects and the record that lie beside a ranking.
    pub fn read(ranking: &Path) -> Result<Self, Error> {
        let paths = Destination::at(ranking, false).all_paths(Workflow::SELECTED);
        let (record, effects) = (&paths[2], &paths[3]);
        RunTable::Ranking.verify(&Table::read(ranking, &["gene", "score"])?, ranking, record)?;
        if let Some(path) = [record, effects].into_iter().find(|path| !path.exists()) {
            return Err(Error::Incomplete { path: path.clone() });
        }
        let table = Table::read(effects, &NUMBERS)?;
        RunTable::Effects.verify(&table, effects, record)?;
        Self::of_table(&table, read_json(record)?)
    }

    /// From the table of effects and the record.
    pub fn of_table(effects: &Table, record: Value) -> Result<Self, Error> {
        let record = serde_json::from_value(record)
            .map_err(|cause| Error::NotARecord { cause: cause.to_string() })?;
        let (gene, cell_type) = (effects.require(&["gene"])?, effects.require(&["cell_type"])?);
        let columns = NUMBERS.map(|name| effects.numbers(effects.require(&[name])?));
        let columns = columns.into_iter().collect::<Result<Vec<_>, _>>()?;
        let rows = effects.rows().iter().enumerate().filter_map(|(at, row)| {
            let numbers: Vec<f64> =
                columns.iter().map(|column| column[at]).collect::<Option<_>>()?;
            Some((row.get(cell_type), lookup(row.get(gene))?, numbers.try_into().ok()?))
        });
        Self::new(&record, rows)
    }

    /// From a ranking in memory.
    pub fn of_ranking(Ranking { effects, record, .. }: &Ranking) -> Result<Self, Error> {
        let all = effects
            .cell_types
            .iter()
            .flat_map(|one| one.genes.iter().map(|effect| (&one.name[..], effect)));
        let rows = all.filter_map(|(name, effect)| {
            let (test, [control, case]) = (effect.test?, effect.expression.map(f64::from));
            let numbers = [
                effect.log2_fold_change?.into(),
                test.standard_error.into(),
                test.p_value,
                control,
                case,
            ];
            Some((name, effects.genes[effect.position], numbers))
        });
        Self::new(record, rows)
    }

    /// Each row has a cell type, a gene and its [`NUMBERS`].
    fn new<'a>(
        record: &RunRecord,
        rows: impl Iterator<Item = (&'a str, Gene, [f64; 5])>,
    ) -> Result<Self, Error> {
        // A table guards a label from spreadsheets with an apostrophe, and the record does not.
        let depth = |name: &str| {
            let own = record
                .cell_types
                .iter()
                .find(|one| one.name == name || Some(&one.name[..]) == name.strip_prefix('\''));
            let own = own.filter(|_| !record.per_sample_sums);
            own.map_or(USUAL_DEPTH, |one| {
                f64::from(one.case.median_depth + one.control.median_depth) / 2.0
            })
        };
        let mut cell_types = IndexMap::<&str, (f64, HashMap<Gene, Change>)>::new();
        for (name, gene, [log2_fold_change, standard_error, p_value, control, case]) in
            rows.filter(|row| row.0 != WHOLE_TISSUE)
        {
            let (depth, genes) =
                cell_types.entry(name).or_insert_with(|| (depth(name), HashMap::new()));
            // By both groups' mean, so that the choice favours no change.
            if (control + case) / 2.0 * *depth / 1e4 >= LEAST_PER_CELL {
                genes.insert(gene, Change { log2_fold_change, standard_error, p_value });
            }
        }
        if record.exploratory {
            return Err(Error::Exploratory);
        } else if cell_types.is_empty() {
            return Err(Error::NoCellTypes);
        }
        let cell_types =
            cell_types.into_iter().map(|(name, (_, genes))| (name.into(), genes)).collect();
        let effect_unit = record.comparison.as_ref().map(|one| one.effect_unit);
        Ok(Self { cell_types, effect_unit, donors: record.control.donors + record.case.donors })
    }
}
