//! Files as people join and annotate them: each reads as the clean one does, or names the cause.

mod biology;
mod blocks;
mod confounding;
mod covariates;
mod donors;
mod expression;
mod features;
mod file;
mod inspect;
mod labels;
mod matrices;
mod real;
mod replicates;
mod unmeasured;
mod verdict;
mod within_donors;

use genesift::anndata::AnnData;
use genesift::workflows::{Cohort, Flag, Monitor, rank};
use genesift::{Params, Ranking, Workflow};
use serde_json::{Value, json};

/// A file that has been read.
struct Run {
    cohort: Cohort,
    params: Params,
}

impl Run {
    /// Reads `data` with the usual params and the keys of `changes`.
    fn new(data: &AnnData, changes: Value) -> Result<Self, genesift::Error> {
        let mut params = json!({
            "disease_key": "disease",
            "control_key": "normal",
            "donor_key": "donor",
            "annotation": "none",
            "permutations": 0,
        });
        params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let params = Params::from_json(&params)?;
        Ok(Self { cohort: Cohort::read(data, &params, &Monitor::default())?, params })
    }

    fn ranking(&self) -> Ranking {
        rank(&self.cohort, &self.params, &[Workflow::Contrast], &Monitor::default())
            .unwrap()
            .remove(0)
    }

    /// How many of `genes` are among the first `count`.
    fn on_top(&self, genes: &[String], count: usize) -> usize {
        self.ranking().genes[..count].iter().filter(|row| genes.contains(&row.gene)).count()
    }

    /// The warnings from reading, which lack those of the checks on expression.
    fn said(&self) -> String {
        self.cohort.design.findings.warnings.join("\n")
    }

    fn said_in_all(&self) -> String {
        self.ranking().record.findings.warnings.join("\n")
    }

    /// Controls, cases and pairs.
    fn donors(&self) -> [usize; 3] {
        let design = &self.cohort.design;
        let cases = design.units.iter().filter(|unit| unit.is_case).count();
        [design.units.len() - cases, cases, design.paired_donors()]
    }

    fn cells(&self) -> usize {
        self.cohort.tissue.cells_per_unit.iter().sum()
    }

    fn flagged(&self, flag: Flag) -> Vec<String> {
        let genes = self.cohort.genes.iter().zip(self.cohort.flags());
        genes.filter(|(_, own)| own.contains(&flag)).map(|(gene, _)| gene.symbol().into()).collect()
    }

    /// Whether both have the same genes, and donors in the same groups with the same counts.
    fn reads_as(&self, other: &Self) -> bool {
        let pseudobulks = |cohort: &Cohort| -> Vec<_> {
            let strata = cohort.cell_types.iter().chain([&*cohort.tissue]);
            let members = strata.flat_map(|stratum| &stratum.members);
            members
                .map(|one| (cohort.design.units[one.unit].is_case, one.totals.to_vec()))
                .collect()
        };
        self.cohort.genes == other.cohort.genes
            && self.donors() == other.donors()
            && pseudobulks(&self.cohort) == pseudobulks(&other.cohort)
    }
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?} not in {text:?}");
}

fn shared(genes: &[String], others: &[String]) -> usize {
    genes.iter().filter(|gene| others.contains(gene)).count()
}
