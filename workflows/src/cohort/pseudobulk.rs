//! Pseudobulk counts, exact in at most two bytes per gene.

use std::collections::HashMap;

use super::gene_bits::GeneBits;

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
    Packed(Packed),
}

/// Bytes without their zeros.
#[derive(Clone)]
struct Packed {
    genes: usize,
    words: Vec<GeneBits>,
    values: Vec<u8>,
}

impl Packed {
    fn new(bytes: &[u8]) -> Self {
        let (mut values, mut end) = (vec![0; bytes.len()], 0);
        let word = |run: &[u8]| {
            let (mut bits, before) = (0, end as u32);
            for (at, &value) in run.iter().enumerate() {
                bits |= u64::from(value > 0) << at;
                values[end] = value;
                end += usize::from(value > 0);
            }
            GeneBits { bits, before }
        };
        let words = bytes.chunks(GeneBits::GENES).map(word).collect();
        Self { genes: bytes.len(), words, values: values[..end].to_vec() }
    }

    fn get(&self, gene: usize) -> u8 {
        assert!(gene < self.genes);
        let word = self.words[gene / GeneBits::GENES];
        if word.bits & GeneBits::bit(gene) == 0 { 0 } else { self.values[word.place(gene)] }
    }

    fn add_to(&self, sums: &mut [u64]) {
        for (sums, &GeneBits { mut bits, before }) in
            sums.chunks_mut(GeneBits::GENES).zip(&self.words)
        {
            for &value in &self.values[before as usize..][..bits.count_ones() as usize] {
                sums[bits.trailing_zeros() as usize] += u64::from(value);
                bits &= bits - 1;
            }
        }
    }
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

    /// Shrinks a narrow pseudobulk once it is complete: its few cells detect few of the genes.
    pub(crate) fn pack(&mut self) {
        if let Low::Narrow(low) = &self.low {
            self.low = Low::Packed(Packed::new(low));
        }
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
                Low::Packed(low) => low.add_to(&mut sums),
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
            Low::Packed(_) => counts.for_each(|(gene, count)| carry(&mut self.high, gene, count)),
        }
    }

    pub(crate) fn genes(&self) -> usize {
        match &self.low {
            Low::Narrow(low) => low.len(),
            Low::Wide(low) => low.len(),
            Low::Packed(low) => low.genes,
        }
    }

    /// One gene's sum.
    pub fn get(&self, gene: usize) -> u64 {
        let low = match &self.low {
            Low::Narrow(low) => u64::from(low[gene]),
            Low::Wide(low) => u64::from(low[gene]),
            Low::Packed(low) => u64::from(low.get(gene)),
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
            Low::Narrow(low) | Low::Packed(Packed { values: low, .. }) => {
                low.iter().map(|&n| u64::from(n)).sum()
            }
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

    #[test]
    fn packing_keeps_every_sum() {
        let count = |gene: u64| match draw(0, Purpose::Sampling, gene) % 8 {
            0 => 256,
            1..=3 => draw(1, Purpose::Sampling, gene) % 600,
            _ => 0,
        };
        let mut plain: Vec<u64> = (0..1000).map(count).collect();
        let mut totals = Totals::narrow(plain.len());
        totals.add_all((0..).zip(plain.iter().copied()));
        totals.pack();
        totals.add(999, 7);
        plain[999] += 7;
        assert_eq!(totals.to_vec(), plain);
        assert_eq!((0..1000).map(|gene| totals.get(gene)).collect::<Vec<_>>(), plain);
        assert_eq!(totals.library(), plain.iter().sum::<u64>());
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
