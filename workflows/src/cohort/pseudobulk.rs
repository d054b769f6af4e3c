//! Exact sums of counts, in two bytes per gene.

use std::collections::HashMap;

/// Counts summed over cells. Integer sums do not depend on the order in which threads add to them.
///
/// An atlas has thousands of these, nearly all of whose sums are small, so only the low 16 bits
/// are stored densely.
#[derive(Clone, Default)]
pub struct Totals {
    low: Vec<u16>,
    high: HashMap<u16, u64>,
}

impl Totals {
    pub(crate) fn new(genes: usize) -> Self {
        Self { low: vec![0; genes], high: HashMap::new() }
    }

    pub(crate) fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let sums = Self::plain_sum(parts);
        let mut totals = Self::new(sums.len());
        sums.into_iter().enumerate().for_each(|(gene, sum)| totals.add(gene as u16, sum));
        totals
    }

    /// Every gene's sum over `parts`.
    pub(crate) fn plain_sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Vec<u64> {
        let mut sums = Vec::new();
        for part in parts {
            sums.resize(part.low.len(), 0);
            sums.iter_mut().zip(&part.low).for_each(|(sum, &low)| *sum += u64::from(low));
            part.high.iter().for_each(|(&gene, &count)| sums[usize::from(gene)] += count);
        }
        sums
    }

    #[inline]
    pub(crate) fn add(&mut self, gene: u16, count: u64) {
        let low = &mut self.low[usize::from(gene)];
        let sum = u64::from(*low) + count;
        *low = sum as u16;
        if sum > u64::from(u16::MAX) {
            self.carry(gene, sum & !u64::from(u16::MAX));
        }
    }

    #[cold]
    fn carry(&mut self, gene: u16, count: u64) {
        *self.high.entry(gene).or_default() += count;
    }

    pub(crate) fn genes(&self) -> usize {
        self.low.len()
    }

    /// One gene's sum.
    pub fn get(&self, gene: usize) -> u64 {
        u64::from(self.low[gene]) + self.high.get(&(gene as u16)).unwrap_or(&0)
    }

    /// Every gene's sum.
    pub fn to_vec(&self) -> Vec<u64> {
        Self::plain_sum([self])
    }

    /// The sum over all genes.
    pub fn library(&self) -> u64 {
        self.low.iter().map(|&low| u64::from(low)).sum::<u64>() + self.high.values().sum::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::random::{Purpose, draw};

    #[test]
    fn sums_are_exact_beyond_sixteen_bits() {
        let (mut totals, mut plain) = (Totals::new(3), vec![0; 3]);
        for step in 0..3000 {
            let count = draw(0, Purpose::Sampling, step) >> (30 + step % 34);
            totals.add((step % 3) as u16, count);
            plain[step as usize % 3] += count;
        }
        assert_eq!(totals.to_vec(), plain);
        assert_eq!(totals.library(), plain.iter().sum::<u64>());
        assert_eq!(Totals::sum([&totals, &totals]).get(1), 2 * plain[1]);
    }
}
