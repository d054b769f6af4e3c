//! Finds a gene's place in a list that holds only the detected genes, without searching.

/// One run of [`GeneBits::GENES`] genes.
#[derive(Clone, Copy, Default)]
pub(super) struct GeneBits {
    /// A bit for each gene that is detected.
    pub bits: u64,
    /// The detected genes in all earlier runs.
    pub before: u32,
}

impl GeneBits {
    pub const GENES: usize = u64::BITS as usize;

    /// The bit of `gene` in its own run.
    #[inline(always)]
    pub fn bit(gene: usize) -> u64 {
        1 << (gene % Self::GENES)
    }

    /// How many detected genes come before `gene`, which must be in this run. It takes no branch.
    #[inline(always)]
    pub fn place(self, gene: usize) -> usize {
        (self.before + (self.bits & (Self::bit(gene) - 1)).count_ones()) as usize
    }
}
