//! Permutations of the donors' labels.

use std::collections::HashSet;

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Label, Unit, by_block};
use crate::numerics::random::{Purpose, generator};

/// Fewer pairs than this cannot give a p-value under 0.05 by themselves.
const ENOUGH_PAIRS: usize = 5;

/// The relabellings that are as likely as the observed one if the condition changes nothing: a
/// paired block's labels are reversed, and the other blocks' labels shuffle. Visits stay as they are.
///
/// In an interaction each factor may have an effect of its own, so only one of them moves: the one
/// that varies between donors or, if both do, the level among the donors of one group.
pub(crate) struct Permutations {
    observed: Vec<Label>,
    /// Each paired block's units, with their labels when reversed.
    pairs: Vec<Vec<(usize, Label)>>,
    /// Each other block's units, the baseline last.
    singles: Vec<Vec<usize>>,
    /// How many of those, in turn, shuffle among each other.
    strata: Vec<usize>,
    /// For each of them, the rank of its value among the distinct ones.
    ranks: Vec<usize>,
    /// Reversing all values gives another of the relabellings.
    is_symmetric: bool,
}

impl Permutations {
    pub fn new(units: &[Unit]) -> Self {
        let is_interaction = units.iter().any(|unit| unit.is_reference);
        let varies = |own: &[usize], factor: fn(&Unit) -> bool| {
            is_interaction && !own.iter().map(|&at| factor(&units[at])).all_equal()
        };
        let stratum = |own: &Vec<usize>| {
            let within = [varies(own, |unit| unit.is_case), varies(own, |unit| unit.is_reference)];
            (within, is_interaction && within == [false; 2] && units[own[0]].is_case)
        };
        let is_paired = |own: &Vec<usize>| {
            if own.len() == 2 && stratum(own).0[0] != stratum(own).0[1] {
                return false;
            }
            let mut later = own.iter().map(|&at| &units[at]).filter(|unit| !unit.is_baseline);
            later.next().is_some_and(|first| later.any(|other| other.value != first.value))
        };
        let (mut paired, mut singles): (Vec<_>, Vec<_>) =
            by_block(units).into_iter().partition(is_paired);
        // Where a few pairs hold all of one group, single samples could never change their label.
        // The statistic allows for the pairs, so all samples are then nearly exchangeable.
        let is_like_first = |own: &Vec<usize>| units[own[0]].value == units[singles[0][0]].value;
        if singles.len() > paired.len()
            && paired.len() < ENOUGH_PAIRS
            && singles.iter().all(is_like_first)
            && units.iter().all(|unit| unit.group() < 2)
        {
            singles.extend(paired.drain(..).flatten().map(|unit| vec![unit]));
        }
        singles.iter_mut().for_each(|own| own.sort_by_key(|&at| units[at].group()));
        singles.sort_by_key(stratum);
        let strata = singles.chunk_by(|a, b| stratum(a) == stratum(b)).collect_vec();
        let value = |own: &Vec<usize>| units[own[0]].value;
        let sorted = |blocks: &[Vec<usize>]| {
            blocks.iter().map(value).sorted_by(f32::total_cmp).collect_vec()
        };
        let mut values = sorted(&singles);
        let ends = values.first().zip(values.last()).map_or(0.0, |(least, most)| least + most);
        let is_opposite = |(low, high): (&f32, &f32)| (low + high - ends).abs() < 1e-4;
        let is_symmetric = (strata.iter().map(|blocks| sorted(blocks)))
            .all(|own| own.iter().zip(own.iter().rev()).all(is_opposite));
        values.dedup();
        let rank = |own: &Vec<usize>| values.partition_point(|&other| other < value(own));
        Self {
            observed: units.iter().map(Unit::label).collect(),
            pairs: paired.iter().map(|own| reversed(units, own)).collect(),
            ranks: singles.iter().map(rank).collect(),
            strata: strata.iter().map(|blocks| blocks.len()).collect(),
            singles,
            is_symmetric: is_symmetric && values.len() != 1,
        }
    }

    /// How many different relabellings there are. One and its mirror image count once, because
    /// no score depends on which way is up.
    pub fn count(&self) -> f64 {
        let (mut ranks, mut orders) = (self.ranks.iter(), 1.0);
        for &size in &self.strata {
            let mut seen = vec![0.0; self.ranks.len()];
            for (at, &rank) in ranks.by_ref().take(size).enumerate() {
                seen[rank] += 1.0;
                orders = orders * (at + 1) as f64 / seen[rank];
            }
        }
        let mirrored = if self.is_symmetric { 2.0 } else { 1.0 };
        (orders * 2f64.powi(self.pairs.len() as i32) / mirrored).round()
    }

    /// The observed labels, then `wanted` different others, or all of them where there are fewer.
    pub fn distinct(&self, wanted: usize, seed: u64) -> Vec<Vec<Label>> {
        let total = ((wanted + 1) as f64).min(self.count()) as usize;
        let mut random = generator(seed, Purpose::Permutations, 0);
        let mut seen = HashSet::new();
        let mut found = Vec::with_capacity(total);
        let mut is_reversed = vec![false; self.pairs.len()];
        let mut sources: Vec<usize> = (0..self.singles.len()).collect();
        while found.len() < total {
            if seen.insert(self.key(&is_reversed, &sources)) {
                found.push(self.labels(&is_reversed, &sources));
            }
            is_reversed.iter_mut().for_each(|flag| *flag ^= random.r#gen::<bool>());
            self.strata.iter().fold(0, |start, size| {
                sources[start..start + size].shuffle(&mut random);
                start + size
            });
        }
        found
    }

    /// The same for two relabellings that count as one.
    fn key(&self, is_reversed: &[bool], sources: &[usize]) -> Vec<u16> {
        let top = self.ranks.iter().copied().max().unwrap_or(0);
        let key = |is_mirror: bool| -> Vec<u16> {
            let ranks = sources.iter().map(|&source| self.ranks[source]);
            let ranks = ranks.map(|rank| if is_mirror { top - rank } else { rank } as u16);
            is_reversed.iter().map(|&flag| u16::from(flag != is_mirror)).chain(ranks).collect()
        };
        if self.is_symmetric { key(false).min(key(true)) } else { key(false) }
    }

    fn labels(&self, is_reversed: &[bool], sources: &[usize]) -> Vec<Label> {
        let mut labels = self.observed.clone();
        for (own, _) in self.pairs.iter().zip(is_reversed).filter(|pair| *pair.1) {
            own.iter().for_each(|&(unit, label)| labels[unit] = label);
        }
        for (own, &source) in self.singles.iter().zip(sources) {
            // A batch may have more units than the one whose label it takes.
            for (&unit, &from) in own.iter().zip(self.singles[source].iter().cycle()) {
                labels[unit] = self.observed[from];
            }
        }
        labels
    }
}

/// One donor's units, with their values mirrored about the donor's mean at that visit.
fn reversed(units: &[Unit], own: &[usize]) -> Vec<(usize, Label)> {
    let mirror = |&at: &usize| {
        let visit =
            own.iter().map(|&at| &units[at]).filter(|u| u.is_baseline == units[at].is_baseline);
        let mean = visit.clone().map(|unit| unit.value).sum::<f32>() / visit.count() as f32;
        let own = units[at].label();
        (at, Label { is_case: !own.is_case, value: 2.0 * mean - own.value, ..own })
    };
    own.iter().map(mirror).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(donor: usize, is_case: bool) -> Unit {
        Unit::new(String::new(), donor, is_case, false)
    }

    #[test]
    fn small_designs_are_permuted_in_full() {
        let unpaired = |all: usize| (0..all).map(|at| unit(at, at < 3)).collect::<Vec<_>>();
        let paired = (0..8).map(|at| unit(at / 2, at % 2 == 0)).collect();
        for (units, splits) in [(unpaired(5), 10), (unpaired(6), 10), (paired, 8)] {
            let found = Permutations::new(&units).distinct(999, 0);
            assert_eq!(found.len(), splits);
            let cases = |labels: &[Label]| labels.iter().filter(|label| label.is_case).count();
            for labels in &found {
                assert_eq!(cases(labels), cases(&found[0]));
                let mut neighbours = units.windows(2).zip(labels.windows(2));
                assert!(
                    neighbours
                        .all(|(unit, own)| unit[0].donor != unit[1].donor || own[0] != own[1])
                );
            }
        }
    }

    #[test]
    fn a_phenotype_has_its_distinct_orders_and_half_as_many_if_it_is_symmetric() {
        let count = |values: &[f32]| {
            let graded = |(at, &value): (usize, &f32)| Unit { value, ..unit(at, at > 1) };
            let units: Vec<Unit> = values.iter().enumerate().map(graded).collect();
            Permutations::new(&units).distinct(999, 0).len()
        };
        assert_eq!(count(&[0.0, 1.0, 2.0, 3.0]), 12);
        assert_eq!(count(&[0.0, 1.0, 2.0, 7.0]), 24);
        assert_eq!(count(&[0.0, 0.0, 1.0, 1.0, 2.0]), 30);
    }

    /// Each relabelling of the units of an interaction, given as donor, `is_case` and `is_reference`.
    fn crossed(units: impl Iterator<Item = (usize, bool, bool)>) -> Vec<Vec<Label>> {
        let unit = |(donor, is_case, is_reference)| {
            let value = if is_case == is_reference { -0.25 } else { 0.25 };
            Unit { is_reference, value, ..unit(donor, is_case) }
        };
        let found = Permutations::new(&units.map(unit).collect_vec()).distinct(999, 0);
        assert!(found.iter().flatten().all(|one| (one.value > 0.0) == (one.group() % 3 != 0)));
        found
    }

    fn stays(found: &[Vec<Label>], factor: fn(&Label) -> bool) -> bool {
        found.iter().map(|labels| labels.iter().map(factor).collect_vec()).all_equal()
    }

    #[test]
    fn an_interaction_between_donors_moves_the_level_within_each_group() {
        let balanced = crossed((0..8).map(|at| (at, at < 4, at % 2 == 0)));
        let uneven = crossed((0..9).map(|at| (at, at < 4, at % 2 == 0)));
        assert_eq!([balanced.len(), uneven.len()], [6 * 6 / 2, 6 * 10]);
        for found in [balanced, uneven] {
            assert!(stays(&found, |one| one.is_case));
            let sizes = |labels: &Vec<Label>| labels.iter().counts_by(|one| one.group());
            assert!(found.iter().map(sizes).all_equal());
        }
    }

    #[test]
    fn an_interaction_moves_no_factor_that_varies_within_donors_alone() {
        let level_within = crossed((0..12).map(|at| (at / 2, at < 6, at % 2 == 0)));
        assert!(level_within.len() == 20 / 2 && stays(&level_within, |one| one.is_reference));
        let disease_within = crossed((0..10).map(|at| (at / 2, at % 2 == 0, at < 4)));
        assert!(disease_within.len() == 10 && stays(&disease_within, |one| one.is_case));
        let both_within = crossed((0..16).map(|at| (at / 4, at % 2 == 0, at % 4 < 2)));
        assert_eq!(both_within.len(), 16 / 2);
    }

    #[test]
    fn a_trial_moves_whole_donors_and_no_visit() {
        let visit = |at: usize| Unit::new(String::new(), at / 2, at < 6, at.is_multiple_of(2));
        let found = Permutations::new(&(0..10).map(visit).collect::<Vec<_>>()).distinct(999, 0);
        assert_eq!(found.len(), 10);
        for donor in found.iter().flat_map(|labels| labels.chunks(2)) {
            assert_eq!((donor[0].is_case, donor[0].value), (donor[1].is_case, 0.0));
            assert_eq!(donor[1].value, f32::from(donor[1].is_case));
        }
    }
}
