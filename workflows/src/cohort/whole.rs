//! The fast path for values that are small whole numbers already.

use std::ops::Range;

use multiversion::multiversion;

use crate::cohort::features::Features;
use crate::cohort::fingerprint::Fingerprint;

/// Adding 2²³ pushes a small float's fraction out and leaves the whole number in its low bits,
/// which is far quicker than a checked conversion.
const WHOLE_SHIFT: f32 = 8_388_608.0;

/// Whether all are whole numbers that fit in 16 bits.
#[inline(always)]
pub(super) fn are_small_counts(values: &[f32]) -> bool {
    values.iter().fold(true, |all, &value| {
        all & (0.0..=u16::MAX.into()).contains(&value)
            & ((value + WHOLE_SHIFT) - WHOLE_SHIFT == value)
    })
}

#[inline(always)]
pub(super) fn small_count(value: f32) -> u16 {
    (value + WHOLE_SHIFT).to_bits() as u16
}

/// A gene and its count in one word, which vector instructions can make.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry(u32);

impl Entry {
    #[inline(always)]
    pub fn unpack(&self) -> (u16, u64) {
        (self.0 as u16, (self.0 >> 16).into())
    }
}

/// Gathers the entries of a block's cells.
pub(super) struct Packer<'a> {
    features: &'a Features,
    genes: Vec<u16>,
    pub entries: Vec<Entry>,
}

impl<'a> Packer<'a> {
    pub fn new(features: &'a Features, entries: usize) -> Self {
        Self { features, genes: Vec::new(), entries: Vec::with_capacity(entries) }
    }

    /// Adds a cell whose values need no decoding. Returns its place in `entries`, its counts in
    /// all genes and in the early ones, and its fingerprint.
    pub fn push(
        &mut self,
        features: &[u32],
        values: &[f32],
    ) -> Option<(Range<usize>, [f32; 2], Fingerprint)> {
        // The sum of more counts could overflow.
        if values.len() > u16::MAX.into() {
            return None;
        }
        let (gene_of, start) = (&self.features.gene_of[..], self.entries.len());
        self.genes.clear();
        self.genes.extend(features.iter().map(|&feature| gene_of[feature as usize]));
        let depths = pack(&self.genes, values, self.features.early_genes, &mut self.entries)?;
        Some((start..self.entries.len(), depths, fingerprint(&self.entries[start..])))
    }
}

/// An unused feature becomes a zero of the first gene, so that summing needs no branch.
#[multiversion(targets("x86_64+avx2"))]
fn pack(
    genes: &[u16],
    values: &[f32],
    early_genes: u16,
    entries: &mut Vec<Entry>,
) -> Option<[f32; 2]> {
    if !are_small_counts(values) {
        return None;
    }
    let (start, mut all, mut early) = (entries.len(), 0, 0);
    entries.resize(start + values.len(), Entry::default());
    for ((entry, &gene), &value) in entries[start..].iter_mut().zip(genes).zip(values) {
        let word = u32::from(small_count(value)) << 16 | u32::from(gene);
        *entry = Entry(if gene != Features::UNUSED { word } else { 0 });
        all += entry.0 >> 16;
        early += if gene < early_genes { entry.0 >> 16 } else { 0 };
    }
    Some([all as f32, early as f32])
}

#[multiversion(targets("x86_64+avx2"))]
fn fingerprint(entries: &[Entry]) -> Fingerprint {
    let mut fingerprint = Fingerprint::default();
    for entry in entries {
        fingerprint.add(entry.0 as u16, entry.0 >> 16);
    }
    fingerprint
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_counts_of_16_bits_are_packed_and_unused_features_add_nothing() {
        let (genes, mut entries) = ([9, Features::UNUSED, 2], Vec::new());
        for odd in [65_536.0, 0.5, -1.0, f32::NAN] {
            assert_eq!(pack(&genes, &[1.0, 1.0, odd], 5, &mut entries), None);
        }
        assert_eq!(pack(&genes, &[65_535.0, 7.0, 3.0], 5, &mut entries), Some([65_538.0, 3.0]));
        let unpacked: Vec<_> = entries.iter().map(Entry::unpack).collect();
        assert_eq!(unpacked, [(9, 65_535), (0, 0), (2, 3)]);
    }
}
