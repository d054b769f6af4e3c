//! The per-gene test: for the reader, whichever workflow ranked the genes.

use std::f32::consts::LN_2;
use std::sync::Arc;

use genesift_core::genes::Gene;
use genesift_core::results::{Number, ResultTable, Symbol};
use genesift_core::statistics::{FDR_LEVEL, false_discovery_rates};
use ndarray::Array1;
use rayon::prelude::*;

use crate::cohort::{Cohort, Stratum};
use crate::design::{Design, EffectUnit};
use crate::model::{Estimates, GroupCounts, two_sided};
use crate::prepare::Prepared;

pub(crate) const PER_TEN_THOUSAND: f32 = 10_000.0;
/// The share of genes in which one donor is far from all others. Where a covariate or a shallow
/// library leaves that donor to stand for its group, no residual shows it.
const OUTLYING_SHARE: f64 = 0.01;

/// What the donor model finds for every expressed gene, with nothing winsorised or discounted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Effects {
    /// The genes that [`Effect::position`] refers to.
    pub genes: Arc<[Gene]>,
    /// The whole tissue, unless it is all one cell type, then each type that could be compared.
    pub cell_types: Vec<CellTypeEffects>,
    /// What a fold change is given for; `None` for cases over controls.
    pub effect_unit: Option<EffectUnit>,
}

/// The effects in one cell type, or in the whole tissue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CellTypeEffects {
    /// Its label.
    pub name: String,
    /// The genes that are expressed in it, by rising position.
    pub genes: Vec<Effect>,
}

/// One gene in one cell type. A cell type's share and a protein's level are tested alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Effect {
    /// The gene's position in [`Effects::genes`].
    pub position: usize,
    /// Cases over controls, or as [`Effects::effect_unit`] says; `None` where too few donors measured the gene.
    pub log2_fold_change: Option<f32>,
    /// `None` then too, and in an exploratory run.
    pub test: Option<Test>,
    /// The fitted counts per 10,000 in controls and in cases.
    pub expression: [f32; 2],
    /// The controls and the cases behind it.
    pub donors: [u32; 2],
    /// The share of them on their own group's side.
    pub agreement: f32,
    /// In an interaction, the log2 of cases over controls, averaged over both levels.
    pub main_effect: Option<f32>,
}

/// A moderated t-test that allows for hypervariable genes, outlying donors and scarce counts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Test {
    /// Of the log2 fold change.
    pub standard_error: f32,
    /// Two-sided. In the whole tissue, of the change that the shares of cell types do not explain.
    pub p_value: f64,
    /// Benjamini and Hochberg's, over all genes and cell types.
    pub fdr: f64,
}

impl Effect {
    /// Whether its FDR is at most [`FDR_LEVEL`].
    pub fn is_significant(&self) -> bool {
        self.test.is_some_and(|test| test.fdr <= FDR_LEVEL)
    }

    /// In an interaction, the log2 of cases over controls at the reference level and at the other.
    pub fn at_levels(&self) -> Option<[f32; 2]> {
        let (main, half) = (self.main_effect?, self.log2_fold_change? / 2.0);
        Some([main - half, main + half])
    }
}

/// Turns a fit into effects.
pub(crate) struct Tester<'a> {
    design: &'a Design,
    estimates: &'a Estimates,
    /// Counts so few that they bound a p-value, and the groups to compare for a fall and for a rise.
    counts: Option<(&'a GroupCounts, [Vec<[usize; 2]>; 2])>,
}

impl<'a> Tester<'a> {
    pub fn new(
        design: &'a Design,
        estimates: &'a Estimates,
        counts: Option<&'a GroupCounts>,
    ) -> Self {
        let counts =
            counts.map(|counts| (counts, [0, 1].map(|higher| design.question.rises(higher))));
        Self { design, estimates, counts }
    }

    /// The response `at`, of whose change the share `explained` is not tested. It has no FDR yet.
    pub fn effect(&self, at: usize, explained: f32, expression: [f32; 2]) -> Effect {
        let (change, information) = (self.estimates.effect[at], self.estimates.information[at]);
        let in_log2 =
            |natural: f32| (f64::from(natural / LN_2) / self.design.question.span()) as f32;
        let test = || {
            let (estimates, tested) = (self.estimates, 1.0 - explained);
            let (error, plain) = estimates.variances[at].test(change * tested, information);
            let robust = two_sided(estimates.robust_z[at] * tested);
            let least = (self.counts.as_ref()).map_or(0.0, |(counts, rises)| {
                counts.least_p_value(at, &rises[usize::from(change > 0.0)])
            });
            let p_value = plain.max(OUTLYING_SHARE * robust).max(least);
            Test { standard_error: in_log2(error), p_value, fdr: 1.0 }
        };
        Effect {
            position: at,
            log2_fold_change: (information > 0.0).then(|| in_log2(change)),
            test: (information > 0.0 && !self.design.exploratory).then(test),
            expression,
            donors: self.estimates.donors[at],
            agreement: 0.0,
            main_effect: None,
        }
    }
}

/// Gives the `effects` their FDR, as one family.
pub(crate) fn control_false_discoveries<'a>(effects: impl IntoIterator<Item = &'a mut Effect>) {
    let tests = Vec::from_iter(effects.into_iter().filter_map(|effect| effect.test.as_mut()));
    let rates = false_discovery_rates(tests.iter().map(|test| test.p_value));
    tests.into_iter().zip(rates).for_each(|(test, fdr)| test.fdr = fdr);
}

/// Adds a fold change and its test to the rows, each of which has an effect.
pub(crate) fn test_columns<'a, R: Copy + Sync>(
    table: ResultTable<'a, (R, &'a Effect)>,
    unit: Option<EffectUnit>,
) -> ResultTable<'a, (R, &'a Effect)> {
    let change = move |value: f32| EffectUnit::rounded(unit, value);
    table
        .column("log2_fold_change", "Cases over controls.", move |(_, one)| {
            one.log2_fold_change.map(change)
        })
        .column("standard_error", "Of that.", move |(_, one)| {
            Some(change(one.test?.standard_error))
        })
        .column("p_value", "Two-sided.", |(_, one)| Some(Number::probability(one.test?.p_value)))
        .column("fdr", "Over the whole table.", |(_, one)| Some(Number::probability(one.test?.fdr)))
}

/// Adds the groups' levels and donors, and what a fold change is given for.
pub(crate) fn group_columns<'a, R: Copy + Sync>(
    table: ResultTable<'a, (R, &'a Effect)>,
    unit: Option<EffectUnit>,
) -> ResultTable<'a, (R, &'a Effect)> {
    let level = |group: usize| {
        move |(_, one): (R, &Effect)| {
            one.log2_fold_change.map(|_| Number::Fixed(one.expression[group]))
        }
    };
    let at_level =
        |at: usize| move |(_, one): (R, &Effect)| Some(Number::Fixed(one.at_levels()?[at]));
    table
        .column("expression_control", "The controls' fitted counts per 10,000.", level(0))
        .column("expression_case", "The cases'.", level(1))
        .column("donors_control", "The controls behind it.", |(_, one)| one.donors[0])
        .column("donors_case", "The cases behind it.", |(_, one)| one.donors[1])
        .optional_column("effect_unit", EffectUnit::HELP, move |_| unit.map(EffectUnit::name))
        .optional_column(
            "log2_fold_change_reference",
            "Cases over controls at the reference level.",
            at_level(0),
        )
        .optional_column("log2_fold_change_other", "The same at the other level.", at_level(1))
}

impl CellTypeEffects {
    /// In the whole tissue, composition has `explained` a share of each change.
    pub(crate) fn new(
        cohort: &Cohort,
        stratum: &Stratum,
        prepared: &Prepared,
        explained: Option<&Array1<f32>>,
    ) -> Self {
        let profiles = &prepared.profiles;
        let tester = Tester::new(&cohort.design, &profiles.estimates, Some(&profiles.by_group));
        let effect = |(at, &position): (usize, &usize)| {
            let expression = profiles.shares[at].map(|share| share * PER_TEN_THOUSAND);
            Effect {
                position,
                agreement: profiles.agreement[at],
                main_effect: profiles.main_effects.as_ref().map(|main| main[at] / LN_2),
                ..tester.effect(at, explained.map_or(0.0, |shares| shares[at]), expression)
            }
        };
        Self {
            name: stratum.name.clone(),
            genes: prepared.genes.par_iter().enumerate().map(effect).collect(),
        }
    }

    /// That of the gene at this position, if it is expressed here.
    pub fn of(&self, position: usize) -> Option<&Effect> {
        Some(&self.genes[self.genes.binary_search_by_key(&position, |one| one.position).ok()?])
    }
}

impl Effects {
    /// A row for each gene in each cell type. `ranks` has one for each effect, or 0.
    pub(crate) fn table<'a>(
        &'a self,
        ranks: &'a [Vec<u32>],
    ) -> ResultTable<'a, ((&'a String, u32), &'a Effect)> {
        let rows =
            self.cell_types.iter().zip(ranks).flat_map(|(one, ranks)| {
                ranks.iter().map(|&rank| (&one.name, rank)).zip(&one.genes)
            });
        let table = ResultTable::new(rows)
            .column("gene", "The current HGNC symbol.", |(_, one)| {
                Symbol(self.genes[one.position].symbol())
            })
            .column("cell_type", "Its label, or the whole tissue.", |((name, _), _)| name);
        group_columns(test_columns(table, self.effect_unit), self.effect_unit).column(
            "rank_in_cell_type",
            "Its place by its score in this cell type alone.",
            |((_, rank), _)| (rank > 0).then_some(rank),
        )
    }

    pub(crate) fn new(cohort: &Cohort, mut cell_types: Vec<CellTypeEffects>) -> Self {
        control_false_discoveries(cell_types.iter_mut().flat_map(|cell_type| &mut cell_type.genes));
        Self {
            genes: cohort.genes.clone(),
            cell_types,
            effect_unit: cohort.design.question.effect_unit(),
        }
    }
}
