//! Which cell types are more or less frequent.
//!
//! **Purpose.** Each donor's cells of a type, out of all its typed cells, are tested as a gene's
//! counts are: donors are the replicates, and one with few cells counts for less.
//!
//! **Assumptions.** Sampling and sorting favoured no type in one group.
//!
//! **When they fail.** Handling then passes for disease. Shares also add up to one, so when a type
//! grows all others fall. The fewest types that account for the changes are therefore sought, and
//! the other changed ones are said to follow them.

use std::f32::consts::LN_2;

use genesift_core::Findings;
use genesift_core::results::{Number, ResultTable};
use genesift_core::text::quoted;
use itertools::Itertools;
use ndarray::{Array2, Axis};

use crate::Cohort;
use crate::cohort::Member;
use crate::design::{Design, EffectUnit, grouped};
use crate::effects::{Effect, Tester, control_false_discoveries, test_columns};
use crate::model::{DonorModel, LogCpm, Voom};
use crate::numerics::summary::mean;

/// A batch in which both groups lack a type, though this many cells were expected, did not call it.
const UNCALLED_CELLS: f32 = 5.0;
/// A change that the other types do not explain is one of this many standard errors.
const OWN_CHANGE: f32 = 2.0;

/// Each cell type's share of the cells.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Abundance {
    /// In the order of [`Cohort::cell_types`].
    pub cell_types: Vec<Share>,
    effect_unit: Option<EffectUnit>,
}

/// One cell type's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share {
    /// Its label.
    pub name: String,
    /// Its `expression` is the mean share, from 0 to 1, in controls and in cases.
    pub effect: Effect,
    /// The share in each of [`Design::units`]; `None` where the unit's batch did not call the type.
    pub units: Vec<Option<f32>>,
    /// The type whose change would be enough to explain this one's.
    pub may_follow: Option<String>,
}

impl Abundance {
    pub(super) fn new(cohort: &Cohort, findings: &mut Findings) -> Self {
        let (design, types) = (&cohort.design, &cohort.cell_types);
        let counts = counts(cohort);
        let sizes = counts.sum_axis(Axis(1));
        let members =
            cohort.tissue.members.iter().filter(|one| sizes[one.unit] > 0.0).collect_vec();
        let why = match () {
            () if !design.input.has_cells() => Some("the rows are sums, which count no cells"),
            () if types.len() < 2 => Some("there are fewer than two cell types"),
            () if !design.can_compare(members.iter().map(|one| &design.units[one.unit])) => {
                Some("too few donors of a group have cells with a type")
            }
            () => None,
        };
        if let Some(why) = why {
            findings.note(format!("The abundance of cell types was not tested: {why}."));
            return Self::default();
        }

        let uncalled = uncalled(design, &counts);
        let partial = uncalled.iter().flatten().copied().sorted().dedup().collect_vec();
        if !partial.is_empty() {
            findings.note(format!(
                "Some batches have no cell of {} in either group, so those shares were compared in the \
                 other batches.",
                quoted(partial.iter().map(|&at| &types[at].name))
            ));
        }
        let units = members.iter().map(|one| one.unit).collect_vec();
        let (own, own_sizes) =
            (counts.select(Axis(0), &units), sizes.select(Axis(0), &units).to_vec());
        let lacking = units.iter().map(|&unit| uncalled[unit].clone()).collect();
        let mut logs = LogCpm::of_counts(design, members.iter().copied(), own, own_sizes, lacking);
        logs.fill(&partial);
        let mut model = DonorModel::new(design, &members, &[]);
        model.most_prior_df = types.len() as f32 - 1.0;
        let estimates = model.fit_genes(Voom::new(&model, &logs).responses()).0.ordinary;
        let tester = Tester::new(design, &estimates, Some(&logs.by_group));

        let share = |at: usize| {
            let is_known = |unit: usize| sizes[unit] > 0.0 && !uncalled[unit].contains(&at);
            let units = (0..sizes.len())
                .map(|unit| is_known(unit).then(|| counts[[unit, at]] / sizes[unit]));
            let units = units.collect_vec();
            let in_group = |is_case: bool| {
                let is_own = |one: &&&Member| {
                    design.units[one.unit].is_case == is_case && !design.units[one.unit].is_baseline
                };
                mean(members.iter().filter(is_own).filter_map(|one| units[one.unit]))
            };
            let effect = tester.effect(at, 0.0, [false, true].map(in_group));
            Share { name: types[at].name.clone(), effect, units, may_follow: None }
        };
        let mut cell_types = (0..types.len()).map(share).collect_vec();
        control_false_discoveries(cell_types.iter_mut().map(|one| &mut one.effect));
        find_followers(&mut cell_types, design.question.span() as f32 * LN_2);
        Self { cell_types, effect_unit: design.question.effect_unit() }
    }

    /// A row for each cell type.
    pub fn table(&self) -> ResultTable<'_, (&Share, &Effect)> {
        let share = |group: usize| {
            move |(_, one): (_, &Effect)| Number::Scientific(one.expression[group].into())
        };
        let table = ResultTable::new(self.cell_types.iter().map(|one| (one, &one.effect)))
            .column("cell_type", "Its label.", |(one, _)| &one.name)
            .column("share_control", "Its mean share of a control's cells.", share(0))
            .column("share_case", "The same for cases.", share(1));
        test_columns(table, self.effect_unit)
            .column("may_follow", "The type whose change would explain this one's.", |(one, _)| {
                one.may_follow.as_ref()
            })
            .column("donors_control", "The controls behind it.", |(_, one)| one.donors[0])
            .column("donors_case", "The cases behind it.", |(_, one)| one.donors[1])
            .optional_column("effect_unit", EffectUnit::HELP, |_| {
                self.effect_unit.map(EffectUnit::name)
            })
    }
}

/// Units × cell types.
fn counts(cohort: &Cohort) -> Array2<f32> {
    let design = &cohort.design;
    let shape = (design.units.len(), cohort.cell_types.len());
    if design.mix.is_none() {
        return Array2::from_shape_fn(shape, |(unit, at)| {
            cohort.cell_types[at].cells_per_unit[unit] as f32
        });
    }
    let mut counts = Array2::<f64>::zeros(shape);
    let cells = Vec::from_iter(cohort.source.kept().copied());
    for (cell, weight) in cells.iter().zip(design.cell_weights(&cells)) {
        cell.cell_type.inspect(|&at| counts[[cell.unit as usize, at as usize]] += weight);
    }
    counts.mapv(|count| count.round() as f32)
}

/// For each unit, the types that its batch or study has no label for.
fn uncalled(design: &Design, counts: &Array2<f32>) -> Vec<Vec<usize>> {
    let mut uncalled = vec![Vec::new(); counts.nrows()];
    for (batch_of, _) in design.candidates.iter().filter_map(|one| one.batches.as_ref()) {
        let batches = grouped(batch_of.iter().zip(0..)).into_values().collect_vec();
        let totals = batches
            .iter()
            .map(|units| counts.select(Axis(0), units).sum_axis(Axis(0)))
            .collect_vec();
        for at in 0..counts.ncols() {
            let others: f32 = totals.iter().filter(|own| own[at] > 0.0).map(|own| own.sum()).sum();
            let usual = counts.column(at).sum() / others;
            for (units, own) in batches.iter().zip(&totals) {
                // A batch of one group may lack a type because of the disease.
                let has_both = !units.iter().map(|&unit| design.units[unit].is_case).all_equal();
                if has_both && own[at] == 0.0 && usual * own.sum() >= UNCALLED_CELLS {
                    units.iter().for_each(|&unit| uncalled[unit].push(at));
                }
            }
        }
    }
    uncalled.into_iter().map(|own| own.into_iter().unique().collect()).collect()
}

/// Sets aside, one by one, the changed type whose odds against the remaining cells moved most. A
/// changed type that is left has no clear change among the rest. `to_natural` scales a fold change.
fn find_followers(types: &mut [Share], to_natural: f32) {
    let change = |one: &Share| one.effect.log2_fold_change.unwrap_or(0.0) * to_natural;
    let fitted = |one: &Share| {
        let (both, ratio) = (one.effect.expression.iter().sum::<f32>(), change(one).exp());
        [both / (1.0 + ratio), both * ratio / (1.0 + ratio)]
    };
    let (mut left, mut leaders) = ((0..types.len()).collect_vec(), Vec::new());
    while left.len() > 1 {
        let rest =
            [0, 1].map(|group| left.iter().map(|&at| fitted(&types[at])[group]).sum::<f32>());
        let odds = |&at: &usize| {
            let (one, own) = (&types[at], fitted(&types[at]));
            let others = [0, 1].map(|group| (rest[group] - own[group]).max(1e-9));
            let (among_rest, error) =
                (change(one) - (rest[1] / rest[0]).ln(), one.effect.test?.standard_error);
            let is_own = leaders.is_empty()
                || among_rest * change(one).signum() >= OWN_CHANGE * error * to_natural;
            (one.effect.is_significant() && is_own)
                .then(|| (at, (change(one) - (others[1] / others[0]).ln()).abs()))
        };
        let Some((leader, _)) = left.iter().filter_map(odds).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        left.retain(|&at| at != leader);
        leaders.push(leader);
    }
    for at in left {
        let push = |&leader: &usize| {
            (fitted(&types[leader])[0] - fitted(&types[leader])[1]) * change(&types[at])
        };
        let leader = leaders.iter().copied().max_by(|a, b| push(a).total_cmp(&push(b)));
        let leader =
            leader.filter(|leader| types[at].effect.is_significant() && push(leader) > 0.0);
        types[at].may_follow = leader.map(|leader| types[leader].name.clone());
    }
}
