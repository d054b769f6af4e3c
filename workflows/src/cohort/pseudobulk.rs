//! Pseudobulk counts, exact in one or two bytes per gene.

use std::collections::HashMap;

/// A pseudobulk: counts summed over cells. Integer sums do not depend on the order of threads.
///
/// An atlas has thousands of these, nearly all of whose sums are small, so only the low bits are
/// stored densely.
#[derive(Clone, Default)]
pub struct Totals {
    low: Low,
    high: HashMap<u16, u64>,
}

#[derive(Clone)]
enum Low {
    Narrow(Vec<u8>),
    Wide(Vec<u16>),
}

impl Default for Low {
    fn default() -> Self {
        Self::Wide(Vec::new())
    }
}

impl Totals {
    pub(crate) fn new(genes: usize) -> Self {
        Self { low: Low::Wide(vec![0; genes]), high: HashMap::new() }
    }

    /// Half the size of [`Totals::new`] while few sums exceed 255.
    pub(crate) fn narrow(genes: usize) -> Self {
        Self { low: Low::Narrow(vec![0; genes]), high: HashMap::new() }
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
            sums.resize(part.genes(), 0);
            match &part.low {
                Low::Narrow(low) => sums.iter_mut().zip(low).for_each(|(s, &n)| *s += u64::from(n)),
                Low::Wide(low) => sums.iter_mut().zip(low).for_each(|(s, &n)| *s += u64::from(n)),
            }
            part.high.iter().for_each(|(&gene, &count)| sums[usize::from(gene)] += count);
        }
        sums
    }

    #[inline]
    pub(crate) fn add(&mut self, gene: u16, count: u64) {
        self.add_all([(gene, count)].into_iter());
    }

    #[inline]
    pub(crate) fn add_all(&mut self, counts: impl Iterator<Item = (u16, u64)>) {
        match &mut self.low {
            Low::Narrow(low) => add(low, &mut self.high, counts, |sum| sum as u8),
            Low::Wide(low) => add(low, &mut self.high, counts, |sum| sum as u16),
        }
    }

    pub(crate) fn genes(&self) -> usize {
        match &self.low {
            Low::Narrow(low) => low.len(),
            Low::Wide(low) => low.len(),
        }
    }

    /// One gene's sum.
    pub fn get(&self, gene: usize) -> u64 {
        let low = match &self.low {
            Low::Narrow(low) => u64::from(low[gene]),
            Low::Wide(low) => u64::from(low[gene]),
        };
        low + self.high.get(&(gene as u16)).unwrap_or(&0)
    }

    /// Every gene's sum.
    pub fn to_vec(&self) -> Vec<u64> {
        Self::plain_sum([self])
    }

    /// The sum over all genes.
    pub fn library(&self) -> u64 {
        let low: u64 = match &self.low {
            Low::Narrow(low) => low.iter().map(|&n| u64::from(n)).sum(),
            Low::Wide(low) => low.iter().map(|&n| u64::from(n)).sum(),
        };
        low + self.high.values().sum::<u64>()
    }
}

#[inline]
fn add<T: Copy + Into<u64>>(
    low: &mut [T],
    high: &mut HashMap<u16, u64>,
    counts: impl Iterator<Item = (u16, u64)>,
    low_bits: impl Fn(u64) -> T,
) {
    for (gene, count) in counts {
        let sum = low[usize::from(gene)].into() + count;
        let kept = low_bits(sum);
        low[usize::from(gene)] = kept;
        if kept.into() != sum {
            carry(high, gene, sum - kept.into());
        }
    }
}

#[cold]
fn carry(high: &mut HashMap<u16, u64>, gene: u16, count: u64) {
    *high.entry(gene).or_default() += count;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::random::{Purpose, draw};

    #[test]
    fn sums_are_exact_beyond_the_low_bits() {
        [Totals::new(3), Totals::narrow(3)].into_iter().for_each(assert_exact);
    }

    fn assert_exact(mut totals: Totals) {
        let mut plain = vec![0; 3];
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
