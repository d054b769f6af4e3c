//! The replicates, and what the donor model reads of each.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

/// A donor in one group, at one value of a phenotype or at one visit: what gets a pseudobulk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unit {
    /// The donor's label.
    pub name: String,
    /// The donor's number, which all of its units share.
    pub donor: usize,
    /// Whether it is in the case group or, with a phenotype, among the higher samples.
    pub is_case: bool,
    /// Whether it is a trial's baseline visit.
    pub is_baseline: bool,
    /// Whether it is at the reference level of an interaction.
    pub is_reference: bool,
    /// Its phenotype: the number, or the step counted from 0.
    pub phenotype: Option<f64>,
    /// What expression is regressed on: 1 for a case past baseline and else 0, or the phenotype on
    /// a scale where lower and higher samples are 1 apart, so that its own unit moves no ranking. In
    /// an interaction it is the product of group and level, each as ±½.
    pub(crate) value: f32,
    /// The independent replicate that it is part of: its donor, or a batch that has a random effect.
    pub(crate) block: usize,
    /// What its precision is multiplied by: under 1 for a failed or a swapped sample.
    pub(crate) quality: f32,
}

/// The part of a unit that a permutation moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Label {
    pub is_case: bool,
    pub is_baseline: bool,
    pub is_reference: bool,
    pub value: f32,
}

impl Label {
    /// Which of the [`GROUPS`] it is in.
    pub fn group(self) -> usize {
        usize::from(self.is_case) + 2 * usize::from(self.is_baseline || self.is_reference)
    }
}

/// The controls and the cases, then the same at baseline or at the reference level.
pub(crate) const GROUPS: usize = 4;

impl Unit {
    pub(crate) fn new(name: String, donor: usize, is_case: bool, is_baseline: bool) -> Self {
        let value = f32::from(is_case && !is_baseline);
        let (is_reference, phenotype, block, quality) = (false, None, donor, 1.0);
        Self { name, donor, is_case, is_baseline, is_reference, phenotype, value, block, quality }
    }

    pub(crate) fn label(&self) -> Label {
        let Self { is_case, is_baseline, is_reference, value, .. } = *self;
        Label { is_case, is_baseline, is_reference, value }
    }

    /// Whether it is among those that a positive effect raises.
    pub(crate) fn is_higher(&self) -> bool {
        self.is_case != self.is_reference
    }

    /// Its group among those that need replicates of their own; a trial's visits share them.
    pub(crate) fn replicate_group(&self) -> usize {
        usize::from(self.is_case) + 2 * usize::from(self.is_reference)
    }

    pub(crate) fn group(&self) -> usize {
        self.label().group()
    }

    /// The same for two units whose labels say the same of them.
    pub(crate) fn condition(&self) -> u64 {
        self.phenotype.map_or(self.group() as u64, f64::to_bits)
    }
}

/// How many different donors the controls and the cases among `units` are from.
pub(crate) fn donors_per_group<'a>(units: impl IntoIterator<Item = &'a Unit>) -> [usize; 2] {
    per_group(units, |unit| unit.donor)
}

/// How many independent replicates they are.
pub(crate) fn blocks_per_group<'a>(units: impl IntoIterator<Item = &'a Unit>) -> [usize; 2] {
    per_group(units, |unit| unit.block)
}

/// The fewest that any of so many replicate `groups` has, and that group.
pub(crate) fn fewest_blocks<'a>(
    units: impl IntoIterator<Item = &'a Unit>,
    groups: usize,
) -> (usize, usize) {
    let mut counts = vec![0; groups];
    let blocks = units.into_iter().map(|unit| (unit.block, unit.replicate_group())).unique();
    blocks.for_each(|(_, group)| counts[group] += 1);
    counts.into_iter().zip(0..).min().unwrap_or_default()
}

fn per_group<'a>(units: impl IntoIterator<Item = &'a Unit>, key: fn(&Unit) -> usize) -> [usize; 2] {
    let mut counts = [0; 2];
    for unit in units.into_iter().unique_by(|unit| (key(unit), unit.is_case)) {
        counts[usize::from(unit.is_case)] += 1;
    }
    counts
}

/// Each block's positions in `units`, by the block's number.
pub(crate) fn by_block(units: &[Unit]) -> Vec<Vec<usize>> {
    let mut blocks = BTreeMap::<usize, Vec<usize>>::new();
    units.iter().enumerate().for_each(|(at, unit)| blocks.entry(unit.block).or_default().push(at));
    blocks.into_values().collect()
}

/// In a trial, each follow-up's value as if all had begun at the mean baseline, and NaN at baseline.
pub(crate) fn net_of_baseline(units: &[Unit], values: &[f64]) -> Vec<f64> {
    let units = units.iter().zip(values);
    let baselines: HashMap<_, f64> = (units.clone().filter(|(unit, _)| unit.is_baseline))
        .map(|(unit, &value)| ((unit.donor, unit.is_case), value))
        .collect();
    let known = units.clone().filter(|(unit, value)| unit.is_baseline && value.is_finite());
    let usual = known.clone().map(|one| one.1).sum::<f64>() / known.count() as f64;
    let adjust = |(unit, &value): (&Unit, &f64)| match baselines.get(&(unit.donor, unit.is_case)) {
        _ if unit.is_baseline => f64::NAN,
        Some(baseline) => value - baseline + usual,
        None => value,
    };
    units.map(adjust).collect()
}

/// A random intercept for each block.
#[derive(Clone, Debug)]
pub(crate) struct RandomEffect {
    /// The share of the variance between samples that those of one block have in common.
    pub correlation: f32,
    /// Each block's name, where blocks are batches and not donors.
    pub batches: Vec<String>,
}
