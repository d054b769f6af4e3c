//! The study design, worked out from obs alone, before any matrix is read.
//!
//! A *unit* is a donor in one group, at one value of a phenotype or at one visit. Units and cell
//! types are ordered by their first cell in the file, never by label, so renaming a label cannot move
//! a result. The only text that is read is what writers put for a missing value, the mark that joins
//! several labels, and spellings that differ only in letter case or outer spaces.
//!
//! Later steps take the model matrix from [`Design::nuisance`] and the relabellings from
//! [`Design::permutations`], and leave what differs between designs to [`Question`] and [`Input`].

mod adjustable;
pub mod association;
mod build;
mod cell_types;
mod column;
mod confounding;
mod covariates;
mod crossing;
mod donors;
mod draft;
mod groups;
mod input;
mod interaction;
mod labels;
mod missing_codes;
mod mix;
mod nuisance;
mod permutations;
mod phenotype;
mod placed;
mod pools;
mod provenance;
mod question;
mod revision;
mod roles;
mod rows;
mod studies;
mod unit;
mod visits;

use std::iter::zip;

pub(crate) use build::{case_groups, check_orientation};
pub(crate) use confounding::{Relation, Suspect};
pub use covariates::Covariate;
pub(crate) use covariates::{Candidate, Choice, GENE_BY_GENE, SEX_FROM_COUNTS};
use draft::Draft;
use genesift_core::Findings;
pub use input::Input;
pub use labels::Respellings;
pub(crate) use mix::{Mix, shares};
use ndarray::Array1;
pub(crate) use nuisance::Nuisance;
pub(crate) use permutations::Permutations;
pub(crate) use placed::{FirstSeen, Placed, grouped};
pub(crate) use provenance::are_secondary;
pub use question::{Comparison, EffectUnit, Question};
pub(crate) use revision::{Revision, first_linked};
pub(crate) use rows::Row;
use studies::Studies;
pub use unit::Unit;
pub(crate) use unit::{
    GROUPS, Label, RandomEffect, blocks_per_group, by_block, donors_per_group, fewest_blocks,
    net_of_baseline,
};

pub use crate::error::DesignError;

type Result<T> = std::result::Result<T, DesignError>;

/// Params, checked against a file's obs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Design {
    pub control_labels: Vec<String>,
    pub case_labels: Vec<String>,
    pub question: Question,
    pub input: Input,
    /// The column of donors, given or inferred.
    pub donor_key: Option<String>,
    /// The column of cell types, given or inferred; without one, cells are clustered.
    pub celltype_key: Option<String>,
    pub units: Vec<Unit>,
    /// The labels in `celltype_key`.
    pub cell_types: Vec<String>,
    /// The covariates that are adjusted for. They are settled once the counts are read.
    pub covariates: Vec<Covariate>,
    /// A group lacks independent biological replicates, so there is no p-value.
    pub exploratory: bool,
    pub findings: Findings,
    /// The rows that a unit needs to count in a cell type.
    pub(crate) least_rows: usize,
    /// How covariates that vary within donors are evened out.
    pub(crate) mix: Option<Mix>,
    /// Further ones, which only the genes that follow them are adjusted for.
    pub(crate) by_gene: Vec<Covariate>,
    /// The columns that may be adjusted for.
    pub(crate) candidates: Vec<Candidate>,
    /// The columns that go with the groups, less those that have been adjusted for.
    pub(crate) suspects: Vec<Suspect>,
    /// The `covariate_keys` that repeat the run.
    pub(crate) covariate_keys: Vec<String>,
    /// What the disease cannot be told from.
    pub(crate) inseparable: Vec<String>,
    /// Without one, a donor with several units is compared with itself alone.
    pub(crate) random_effect: Option<RandomEffect>,
    /// The column that names the joined studies, and the units of each.
    pub(crate) studies: Option<Studies>,
}

impl Design {
    /// The model matrix of these `members` without covariates: the mean, the blocks, and the visit or
    /// an interaction's two factors.
    pub(crate) fn nuisance(&self, members: &[usize], weights: &[f32]) -> Nuisance {
        let correlation = self.random_effect.as_ref().map(|effect| effect.correlation);
        let model = Nuisance::new(&self.units, members, weights, correlation);
        let unit = |at: usize| &self.units[members[at]];
        match self.question {
            Question::Interaction(_) => model
                .with_term(|at| unit(at).is_case.into())
                .with_term(|at| unit(at).is_reference.into()),
            _ => model,
        }
    }

    /// That of every unit, and what each unit is regressed on.
    pub(crate) fn bare_model(&self) -> (Nuisance, Vec<f32>) {
        let everyone: Vec<usize> = (0..self.units.len()).collect();
        let values = self.units.iter().map(|unit| unit.value).collect();
        (self.nuisance(&everyone, &vec![1.0; everyone.len()]), values)
    }

    /// Every term but the condition, with a row for each of `members` whatever its block.
    pub(crate) fn model_of_samples(&self, members: &[usize]) -> Nuisance {
        let model = self.adjusted(Nuisance::of_samples(&self.units, members));
        // Where changes are compared, a lasting difference between the groups is nuisance too.
        let (is_crossed, unit) = (self.question.groups() > 2, |at: usize| &self.units[members[at]]);
        model
            .with_term(|at| f32::from(is_crossed && unit(at).is_case))
            .with_term(|at| unit(at).is_reference.into())
    }

    /// For an interaction, each member's coefficient in the disease's mean effect over both levels.
    pub(crate) fn main_effect(&self, members: &[usize]) -> Option<Array1<f32>> {
        let Question::Interaction(_) = self.question else { return None };
        let unit = |at: usize| &self.units[members[at]];
        let model = (self.adjusted(Nuisance::of_samples(&self.units, members)))
            .with_term(|at| unit(at).is_reference.into())
            .with_term(|at| unit(at).value);
        let cases = Vec::from_iter((0..members.len()).map(|at| f32::from(unit(at).is_case)));
        let length = model.spread(&cases).sqrt() as f32;
        (length > 0.0).then(|| model.direction(|at| cases[at]) / length)
    }

    /// `model` with the covariates.
    pub(crate) fn adjusted(&self, model: Nuisance) -> Nuisance {
        self.covariates.iter().fold(model, |model, covariate| model.with(covariate))
    }

    /// The relabellings that are as likely as the observed one if the condition changes nothing.
    pub(crate) fn permutations(&self) -> Permutations {
        Permutations::new(&self.units)
    }

    /// The same design with other labels, one for each unit.
    pub(crate) fn relabelled(mut self, labels: &[Label]) -> Self {
        for (unit, label) in self.units.iter_mut().zip(labels) {
            let moved = f64::from(label.value - unit.value) * self.question.span();
            unit.phenotype = unit.phenotype.map(|phenotype| phenotype + moved);
            (unit.is_case, unit.is_reference, unit.value) =
                (label.is_case, label.is_reference, label.value);
        }
        self
    }

    /// Whether these units have the replicates that each group needs: two, or its only one.
    pub(crate) fn can_compare<'a>(&self, units: impl IntoIterator<Item = &'a Unit>) -> bool {
        match self.question {
            Question::Interaction(_) => fewest_blocks(units, 4).0 >= 2,
            _ => zip(blocks_per_group(units), self.least_blocks()).all(|(has, least)| has >= least),
        }
    }

    pub(crate) fn least_blocks(&self) -> [usize; 2] {
        blocks_per_group(&self.units).map(|blocks| blocks.min(2))
    }

    /// Whether a column has no part in the design yet, and is no other column's ontology terms.
    fn is_free(&self, Draft { obs, params, .. }: &Draft, name: &String) -> bool {
        let (donors, types) = (self.donor_key.as_ref(), self.celltype_key.as_ref());
        let keys = [Some(params.condition_key()), donors, types, params.crossed_key()];
        let label = name.strip_suffix("_ontology_term_id");
        !keys.contains(&Some(name)) && !obs.names().iter().any(|other| Some(&**other) == label)
    }

    /// What the blocks are.
    pub(crate) fn replicates(&self) -> &'static str {
        let has_batches = self.random_effect.as_ref().is_some_and(|one| !one.batches.is_empty());
        if has_batches { "batches" } else { "donors" }
    }

    /// The name of a unit's block.
    pub(crate) fn block_name(&self, unit: usize) -> &String {
        let unit = &self.units[unit];
        let batches = self.random_effect.as_ref().map(|effect| &effect.batches);
        batches.and_then(|names| names.get(unit.block)).unwrap_or(&unit.name)
    }

    /// How many donors are in both groups.
    pub fn paired_donors(&self) -> usize {
        donors_per_group(&self.units).iter().sum::<usize>() - self.donors()
    }

    /// How many donors there are; their numbers run from zero without gaps.
    pub fn donors(&self) -> usize {
        self.units.iter().map(|unit| unit.donor + 1).max().unwrap_or(0)
    }
}
