//! What the model adjusts for: the mean, paired donors and covariates, under weighted least squares.

use std::collections::HashMap;

use ndarray::Array1;

use super::{Covariate, Unit};

/// A vector that keeps less than this share of its length is one that the model already spans.
const SPANNED: f64 = 1e-4;

/// An orthonormal basis of the nuisance, in coordinates scaled by the root of each weight.
#[derive(Clone)]
pub(crate) struct Nuisance {
    units: Vec<usize>,
    roots: Vec<f64>,
    /// One basis vector per paired donor, kept sparse: its two members and their coordinates.
    pairs: Vec<[(usize, f64); 2]>,
    dense: Vec<Vec<f64>>,
}

impl Nuisance {
    /// The mean and the pairs, for the `members` of `units`.
    pub fn new(units: &[Unit], members: &[usize], weights: &[f32]) -> Self {
        let roots: Vec<f64> = weights.iter().map(|&weight| f64::from(weight).sqrt()).collect();
        let mut first_of_donor = HashMap::new();
        let mut pairs = Vec::new();
        for (second, &unit) in members.iter().enumerate() {
            if let Some(first) = first_of_donor.insert(units[unit].donor, second) {
                let length = roots[first].hypot(roots[second]);
                pairs.push([first, second].map(|member: usize| (member, roots[member] / length)));
            }
        }
        let mut nuisance = Self { units: members.to_vec(), roots, pairs, dense: Vec::new() };
        nuisance.add(vec![1.0; members.len()]);
        nuisance
    }

    pub fn with(&self, covariate: &Covariate) -> Self {
        let mut extended = self.clone();
        for column in &covariate.columns {
            extended.add(self.units.iter().map(|&unit| column[unit]).collect());
        }
        extended
    }

    /// The nuisance with `members` absorbed, which is the same as leaving them out, and the
    /// basis vectors that this adds.
    pub fn without(&self, members: impl Iterator<Item = usize>) -> (Self, Vec<Vec<f64>>) {
        let mut reduced = self.clone();
        for member in members {
            reduced.add((0..self.units.len()).map(|other| f64::from(other == member)).collect());
        }
        let added = reduced.dense[self.dense.len()..].to_vec();
        (reduced, added)
    }

    /// The degrees of freedom left for the case effect and the noise.
    pub fn df(&self) -> usize {
        self.units.len().saturating_sub(self.pairs.len() + self.dense.len())
    }

    pub fn can_estimate(&self, is_case: &[bool]) -> bool {
        self.df() >= 2 && self.spread(is_case) > 0.0
    }

    /// The sum of squares of the case indicator that the nuisance leaves.
    pub fn spread(&self, is_case: &[bool]) -> f64 {
        f64::from(self.direction(is_case).1).powi(2)
    }

    /// The case indicator less the nuisance, scaled to unit length, and the length it had.
    /// Both are zero where nothing is left.
    pub fn direction(&self, is_case: &[bool]) -> (Array1<f32>, f32) {
        match self.new_part(is_case.iter().map(|&flag| f64::from(flag)).collect()) {
            Some((part, length)) => (part.into_iter().map(|x| x as f32).collect(), length as f32),
            None => (Array1::zeros(is_case.len()), 0.0),
        }
    }

    /// Weights `values` and removes the nuisance from them.
    pub fn remove_from<T>(&self, values: &mut [T])
    where
        T: ndarray::NdFloat + Into<f64>,
    {
        let narrow = |value: f64| T::from(value).unwrap_or_else(T::zero);
        for (value, &root) in values.iter_mut().zip(&self.roots) {
            *value *= narrow(root);
        }
        for pair in &self.pairs {
            let along: f64 = pair.iter().map(|&(member, part)| part * values[member].into()).sum();
            pair.iter().for_each(|&(member, part)| values[member] -= narrow(along * part));
        }
        for basis in &self.dense {
            let along: f64 =
                basis.iter().zip(values.iter()).map(|(part, &x)| part * x.into()).sum();
            values.iter_mut().zip(basis).for_each(|(value, part)| *value -= narrow(along * part));
        }
    }

    /// How much of each member's own value the nuisance absorbs.
    pub fn leverages(&self) -> Vec<f32> {
        let mut leverages = vec![0.0; self.units.len()];
        let dense = self.dense.iter().flat_map(|basis| basis.iter().copied().enumerate());
        for (member, part) in self.pairs.iter().flatten().copied().chain(dense) {
            leverages[member] += (part * part) as f32;
        }
        leverages
    }

    fn add(&mut self, column: Vec<f64>) {
        self.dense.extend(self.new_part(column).map(|(part, _)| part));
    }

    fn new_part(&self, mut column: Vec<f64>) -> Option<(Vec<f64>, f64)> {
        let norm = |vector: &[f64]| vector.iter().map(|x| x * x).sum::<f64>().sqrt();
        let before = norm(&column);
        self.remove_from(&mut column);
        let length = norm(&column);
        (length > SPANNED * before).then(|| (column.iter().map(|x| x / length).collect(), length))
    }
}
