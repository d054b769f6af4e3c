//! Permutations of the donors' labels.

use std::collections::{BTreeMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;

use super::Unit;
use crate::numerics::random::{Purpose, generator};

/// The relabellings that are as likely as the observed one if disease changes nothing: a paired
/// donor's two labels swap, and the other donors' labels shuffle.
pub(crate) struct Permutations {
    observed: Vec<bool>,
    pairs: Vec<[usize; 2]>,
    singles: Vec<usize>,
}

impl Permutations {
    pub fn new(units: &[Unit]) -> Self {
        let mut of_donor = BTreeMap::<usize, Vec<usize>>::new();
        units
            .iter()
            .enumerate()
            .for_each(|(at, unit)| of_donor.entry(unit.donor).or_default().push(at));
        let pairs = of_donor.values().filter_map(|own| own[..].try_into().ok()).collect();
        let singles = of_donor.values().filter(|own| own.len() == 1).map(|own| own[0]).collect();
        Self { observed: units.iter().map(|unit| unit.is_case).collect(), pairs, singles }
    }

    /// How many different splits there are. A split and its mirror image count once, because
    /// no score depends on which arm is which.
    pub fn count(&self) -> f64 {
        let cases = self.singles.iter().filter(|&&unit| self.observed[unit]).count();
        let choices: f64 = (0..cases)
            .map(|taken| (self.singles.len() - taken) as f64 / (taken + 1) as f64)
            .product();
        let mirrored = if 2 * cases == self.singles.len() { 2.0 } else { 1.0 };
        (choices * 2f64.powi(self.pairs.len() as i32) / mirrored).round()
    }

    /// The observed split, then `wanted` different others, or all of them where there are fewer.
    pub fn distinct(&self, wanted: usize, seed: u64) -> Vec<Vec<bool>> {
        let total = ((wanted + 1) as f64).min(self.count()) as usize;
        let mut random = generator(seed, Purpose::Permutations, 0);
        let mut seen = HashSet::new();
        let mut found = Vec::with_capacity(total);
        let mut is_case = self.observed.clone();
        while found.len() < total {
            if seen.insert(is_case.iter().map(|&arm| arm == is_case[0]).collect::<Vec<_>>()) {
                found.push(is_case.clone());
            }
            for &[first, second] in &self.pairs {
                if random.r#gen() {
                    is_case.swap(first, second);
                }
            }
            let mut arms: Vec<bool> = self.singles.iter().map(|&unit| is_case[unit]).collect();
            arms.shuffle(&mut random);
            self.singles.iter().zip(arms).for_each(|(&unit, arm)| is_case[unit] = arm);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_designs_are_permuted_in_full() {
        let unit = |donor, is_case| Unit { name: String::new(), donor, is_case };
        let unpaired = |all: usize| (0..all).map(|at| unit(at, at < 3)).collect::<Vec<_>>();
        let paired = (0..8).map(|at| unit(at / 2, at % 2 == 0)).collect();
        for (units, splits) in [(unpaired(5), 10), (unpaired(6), 10), (paired, 8)] {
            let found = Permutations::new(&units).distinct(999, 0);
            assert_eq!(found.len(), splits);
            let cases = |arms: &[bool]| arms.iter().filter(|&&arm| arm).count();
            for arms in &found {
                assert_eq!(cases(arms), cases(&found[0]));
                let mut neighbours = units.windows(2).zip(arms.windows(2));
                assert!(
                    neighbours
                        .all(|(unit, arm)| unit[0].donor != unit[1].donor || arm[0] != arm[1])
                );
            }
        }
    }
}
