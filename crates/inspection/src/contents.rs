//! What the file holds: matrices, gene names and columns.

use genesift_anndata::{self as anndata, AnnData, Column, ColumnKind, Frame, Labels, Summary};
use genesift_core::genes::{IdType, NameReport, Organism};
use genesift_core::text::quoted;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::Result;
use crate::variable::Variable;

/// The distinct values up to which a column that is not categorical lists its levels.
const MOST_LISTED: usize = 200;
/// More distinct numbers than a study has samples: a measurement of cells.
const MOST_NUMBERS: usize = 5_000;

/// The matrices and their genes. A sample sheet has none.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Expression {
    pub genes: Option<usize>,
    pub gene_names: Option<GeneNames>,
    pub matrices: IndexMap<String, MatrixSummary>,
    /// The matrix that a run takes.
    pub layer: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GeneNames {
    pub id_type: IdType,
    pub columns: Vec<String>,
    /// Distinct genes with an HGNC symbol.
    pub symbols: usize,
    pub organism: Organism,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct MatrixSummary {
    pub sum: Option<f64>,
    pub nonzero: Option<u64>,
    pub scale: Option<&'static str>,
    pub genes: Option<usize>,
    pub not_finite: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ColumnSummary {
    pub kind: Option<String>,
    pub missing: Option<usize>,
    pub levels: IndexMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Expression {
    pub fn read(data: &AnnData, warnings: &mut Vec<String>) -> Result<Self> {
        let counts = match data.find_counts(None) {
            Err(error @ anndata::Error::Transposed { .. }) => return Err(error.into()),
            other => other,
        };
        let (mut matrices, mut errors) = (IndexMap::new(), Vec::new());
        for name in data.matrix_names() {
            let summary = summarise(data, &name, warnings).unwrap_or_else(|error| {
                warnings.push(format!("The matrix {} cannot be read: {error}", quoted([&name])));
                let error = Some(errors.push_mut(error).to_string());
                MatrixSummary { error, ..MatrixSummary::default() }
            });
            matrices.insert(name, summary);
        }
        if !errors.is_empty() && errors.len() == matrices.len() {
            return Err(errors.remove(0));
        }
        let mut counts = counts.map_err(|error| warnings.push(error.to_string())).ok();
        // Only a pass shows which rows a layer is empty for, or on another scale.
        let nonzero = |name: &str| matrices.get(name).map(|matrix| matrix.nonzero);
        if let Some(counts) = &mut counts
            && (counts.is_uneven || nonzero("X") > nonzero(counts.matrix.name()))
        {
            *counts = data.survey_counts(None, &[(0..data.obs().rows()).collect()])?;
        }
        warnings.extend(counts.iter().flat_map(|counts| counts.warnings.clone()));
        let var = counts.as_ref().map_or(data.var(), |counts| counts.matrix.var());
        let names = genesift_workflows::resolve_var(var, None, None);
        let names = names.map_err(|error| warnings.push(error.to_string())).ok();
        let gene_names = names.map(|names| {
            warnings.extend(names.warnings);
            let NameReport { id_type, columns, genes, organism, .. } = names.report;
            GeneNames { id_type, columns, symbols: genes, organism }
        });
        let layer = counts.map(|counts| counts.matrix.name().into());
        Ok(Self { genes: Some(data.var().rows()), gene_names, matrices, layer })
    }
}

fn summarise(data: &AnnData, name: &str, warnings: &mut Vec<String>) -> Result<MatrixSummary> {
    let matrix = data.matrix(name)?;
    let Summary { sum, nonzero, scale, nan, infinite, .. } = matrix.summarise()?;
    warnings.extend(matrix.warning());
    let (sum, nonzero, not_finite) = (Some(sum), Some(nonzero), Some(nan + infinite));
    let (scale, genes) = (Some(scale.name()), Some(matrix.genes()));
    Ok(MatrixSummary { sum, nonzero, scale, genes, not_finite, error: None })
}

/// A summary of every column, and those that could describe a design.
pub fn read_columns(
    table: &Frame,
    warnings: &mut Vec<String>,
) -> (IndexMap<String, ColumnSummary>, Vec<Variable>) {
    let (mut summaries, mut variables) = (IndexMap::new(), Vec::new());
    for name in table.names() {
        let (summary, labels) = table.column(name).map(describe).unwrap_or_else(|error| {
            warnings.push(format!("The column {} cannot be read: {error}", quoted([name])));
            (ColumnSummary { error: Some(error.to_string()), ..ColumnSummary::default() }, None)
        });
        variables.extend(labels.and_then(|labels| Variable::new(name, labels, warnings)));
        summaries.insert(name.clone(), summary);
    }
    (summaries, variables)
}

fn describe(column: Column) -> (ColumnSummary, Option<Labels>) {
    let kind = Some(format!("{:?}", column.kind()).to_lowercase());
    let is_categorical = column.kind() == ColumnKind::Categorical;
    if let Some(numbers) = column.numbers().filter(|_| !is_categorical)
        && numbers.iter().unique_by(|number| number.to_bits()).nth(MOST_NUMBERS).is_some()
    {
        let missing = Some(numbers.iter().filter(|number| number.is_nan()).count());
        return (ColumnSummary { kind, missing, ..ColumnSummary::default() }, None);
    }
    let labels = column.labels();
    let mut rows = vec![0; labels.levels.len() + 1];
    for &code in &labels.codes {
        rows[labels.levels.len().min(code as usize)] += 1;
    }
    let missing = rows.pop();
    let is_listed = is_categorical || rows.len() <= MOST_LISTED;
    let levels = labels.levels.iter().take_while(|_| is_listed).cloned().zip(rows).collect();
    (ColumnSummary { kind, missing, levels, error: None }, Some(labels))
}
