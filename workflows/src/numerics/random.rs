//! Seeded randomness that does not depend on the order of work.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Each use of the seed has its own stream.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Sampling,
    PseudoDonors,
    Rounding,
    Clusters,
    Permutations,
    Ties,
    Proteins,
}

/// The SplitMix64 finaliser.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// Random bits that belong to one item.
pub(crate) fn draw(seed: u64, purpose: Purpose, item: u64) -> u64 {
    mix(mix(mix(seed) ^ purpose as u64) ^ item)
}

/// A uniform number in [0, 1) that belongs to one item.
pub(crate) fn uniform(seed: u64, purpose: Purpose, item: u64) -> f32 {
    (draw(seed, purpose, item) >> 40) as f32 / (1 << 24) as f32
}

/// A generator that belongs to one item.
pub(crate) fn generator(seed: u64, purpose: Purpose, item: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(draw(seed, purpose, item))
}
