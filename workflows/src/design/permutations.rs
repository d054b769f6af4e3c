//! Permutations of the donors' labels.

use std::collections::HashSet;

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
        let partner =
            |at: usize| (0..units.len()).find(|&o| o != at && units[o].donor == units[at].donor);
        let (mut pairs, mut singles) = (Vec::new(), Vec::new());
        for at in 0..units.len() {
            match partner(at) {
                Some(other) if other > at => pairs.push([at, other]),
                Some(_) => {}
                None => singles.push(at),
            }
        }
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
