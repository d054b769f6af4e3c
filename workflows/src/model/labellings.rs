//! Other ways to label the units: permuted, and with one donor left out.

use std::collections::HashSet;

use crate::design::{Permutations, Unit};

/// Permutations that every gene is scored under, to set the scale of chance.
const NULLS: usize = 23;
/// Donors left out in turn.
const MOST_LEFT_OUT: usize = 24;

/// An arm for each unit of the design.
#[derive(Clone)]
pub(crate) struct Labelling {
    pub is_case: Vec<bool>,
    pub is_out: Vec<bool>,
}

impl Labelling {
    pub fn new(is_case: Vec<bool>) -> Self {
        Self { is_out: vec![false; is_case.len()], is_case }
    }
}

/// The labellings that genes are scored under: observed, then permuted, then leave-one-out.
pub(crate) struct Labellings {
    pub all: Vec<Labelling>,
    /// Where the permuted ones are.
    pub nulls: std::ops::Range<usize>,
    /// A unit of the donor that each later one leaves out.
    pub left_out: Vec<usize>,
}

impl Labellings {
    /// `suspects` are the units whose donors to leave out, the most pressing first.
    pub fn new(units: &[Unit], suspects: &[usize], seed: u64) -> Self {
        let mut all: Vec<Labelling> = Permutations::new(units)
            .distinct(NULLS, seed)
            .into_iter()
            .map(Labelling::new)
            .collect();
        let nulls = 1..all.len();
        let mut donors = HashSet::new();
        let left_out: Vec<usize> = (suspects.iter().copied())
            .filter(|&unit| donors.insert(units[unit].donor))
            .take(MOST_LEFT_OUT)
            .collect();
        for &suspect in &left_out {
            let is_out = units.iter().map(|unit| unit.donor == units[suspect].donor).collect();
            all.push(Labelling { is_case: all[0].is_case.clone(), is_out });
        }
        Self { all, nulls, left_out }
    }

    /// The labellings that set the scale of chance in a stratum of these `members`.
    ///
    /// Those that leave an arm one donor score little, and would make chance seem too low. The
    /// observed one counts too, so that a stratum with few splits cannot stand out far.
    pub fn chance_among(&self, members: &[usize]) -> Vec<usize> {
        let smaller_arm = |at: usize| {
            let cases = members.iter().filter(|&&unit| self.all[at].is_case[unit]).count();
            cases.min(members.len() - cases)
        };
        (0..self.nulls.end).filter(|&at| smaller_arm(at) >= smaller_arm(0).min(2)).collect()
    }
}
