//! What an import did.

use std::fmt::{Display, Formatter, Result};
use std::path::{Path, PathBuf};

use genesift_anndata::Labels;
use genesift_core::genes::Organism;
use genesift_core::text::quoted;
use itertools::Itertools;
use serde::Serialize;

use crate::counts::Counts;
use crate::features::are_genes;
use crate::findings::{Findings, counted};
use crate::sheet::Join;

/// The samples that are printed.
const MOST_LINES: usize = 30;

/// An account of the file that was written. It prints as a summary, without the warnings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The `.h5ad` file.
    #[serde(skip)]
    pub path: PathBuf,
    /// The rows of obs: cells, or bulk samples.
    pub rows: usize,
    /// The rows of var.
    pub features: usize,
    /// The genes that some sample did not measure. They are NaN there.
    pub unmeasured_genes: usize,
    /// The barcodes that were left out for too few counts.
    pub empty_droplets: usize,
    /// The species of the genes, if their names show it.
    pub organism: Option<Organism>,
    /// The levels of obs's `sample`, in order.
    pub samples: Vec<ImportedSample>,
    /// The samples of the sheet that the data lacks.
    pub only_in_sheet: Vec<String>,
    /// What was chosen or left out, as sentences.
    pub notes: Vec<String>,
    /// What the user should check, as sentences.
    pub warnings: Vec<String>,
}

/// One sample of an import.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ImportedSample {
    /// Its label in obs's `sample`.
    pub name: String,
    /// The matrices or tables that it came from.
    pub files: Vec<String>,
    /// Its cells, or 1 for a bulk sample.
    pub rows: usize,
    /// The genes of var that its files do not list.
    pub unmeasured_genes: usize,
    /// Whether the sheet describes it.
    pub in_sheet: bool,
}

impl Imported {
    pub(crate) fn new(
        path: &Path,
        counts: &Counts,
        sample_of: &Labels,
        join: Option<Join>,
        organism: Option<Organism>,
        Findings { mut notes, mut warnings }: Findings,
    ) -> Self {
        let named = |name: &String| ImportedSample { name: name.clone(), ..Default::default() };
        let mut samples = sample_of.levels.iter().map(named).collect_vec();
        let mut codes = sample_of.codes.iter().enumerate();
        for (block, unmeasured) in counts.with_unmeasured() {
            let file = block.source.file.shown.display().to_string();
            for (row, &code) in codes.by_ref().take(block.rows.len()) {
                let sample = &mut samples[code as usize];
                sample.rows += 1;
                sample.unmeasured_genes = sample.unmeasured_genes.max(unmeasured.len());
                sample.in_sheet |=
                    join.as_ref().is_some_and(|own| own.rows[row] != Labels::MISSING);
                sample.files.extend((sample.files.last() != Some(&file)).then(|| file.clone()));
            }
            if block.empty_droplets > 0 {
                let (name, least) = (quoted([&block.source.name]), block.min_counts);
                let empty = counted(block.empty_droplets, "empty droplet");
                notes.add(format!("Left out of {name}: {empty}, with under {least} counts."));
            }
        }
        let genes = are_genes(&counts.union.features).into_iter().zip(&counts.union.features);
        let unmeasured_genes = genes.filter(|&(is_gene, own)| is_gene && own.has_gaps).count();
        if unmeasured_genes > 0 {
            warnings.add(format!(
                "Not measured in every sample, and so NaN in the others: {}; var's \
                 'measured_in_all' marks the rest.",
                counted(unmeasured_genes, "gene")
            ));
        }
        if organism == Some(Organism::Mouse) {
            notes.add(
                "The genes are mouse genes, and will be ranked under their human orthologues.",
            );
        } else if organism.is_none() {
            warnings.add(
                "The features are not named like human or mouse genes, so the file cannot be \
                 ranked; import counts of genes, with symbols, Ensembl ids or NCBI ids.",
            );
        }
        Self {
            path: path.into(),
            rows: sample_of.codes.len(),
            features: counts.union.features.len(),
            unmeasured_genes,
            empty_droplets: counts.blocks.iter().map(|block| block.empty_droplets).sum(),
            organism,
            samples,
            only_in_sheet: join.map(|join| join.unused).unwrap_or_default(),
            notes: notes.into_sentences(),
            warnings: warnings.into_sentences(),
        }
    }
}

impl Display for Imported {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let has_cells = self.rows > self.samples.len();
        let cells = |rows| has_cells.then(|| counted(rows, "cell"));
        let in_samples = [cells(self.rows), Some(counted(self.samples.len(), "sample"))];
        let (rows, path) = (in_samples.iter().flatten().join(" in "), self.path.display());
        writeln!(f, "Wrote {path}: {rows}, {}.", counted(self.features, "feature"))?;
        let listed = self.samples.iter().filter(|one| has_cells || one.unmeasured_genes > 0);
        for sample in listed.clone().take(MOST_LINES) {
            let genes = sample.unmeasured_genes;
            let genes = (genes > 0).then(|| counted(genes, "gene") + " not measured");
            let facts = cells(sample.rows).into_iter().chain(genes).join(", ");
            writeln!(f, "  {}: {facts}", sample.name.replace(['\n', '\t'], " "))?;
        }
        if let more @ 1.. = listed.count().saturating_sub(MOST_LINES) {
            writeln!(f, "  and {more} more")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
