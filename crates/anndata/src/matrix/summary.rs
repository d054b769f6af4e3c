//! Totals from one full pass.

use std::sync::Mutex;

use super::Matrix;
use crate::{Error, Result, Scale, counts::scale, storage::read::lock};

/// What a whole matrix holds, after repeated entries are added up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The sum of the finite values, the same at any thread count.
    pub sum: f64,
    /// How many values are not zero, NaN included.
    pub nonzero: u64,
    /// How many values are NaN.
    pub nan: u64,
    /// How many values are infinite.
    pub infinite: u64,
    /// How many finite values are below zero.
    pub negative: u64,
    /// How many finite values are not whole numbers.
    pub fractional: u64,
    /// What kind of values they are.
    pub scale: Scale,
}

const NOTHING: Summary = Summary {
    sum: 0.0,
    nonzero: 0,
    nan: 0,
    infinite: 0,
    negative: 0,
    fractional: 0,
    scale: Scale::Empty,
};

impl Matrix {
    /// Reads the whole matrix and totals it.
    pub fn summarise(&self) -> Result<Summary> {
        let parts = Mutex::new(Vec::new());
        self.for_each_block(|block| {
            let part = summarise(block.values.data());
            lock(&parts).push((block.first, part));
            Ok::<_, Error>(())
        })?;
        let mut parts = lock(&parts);
        parts.sort_by_key(|&(first, _)| first);
        let mut total = NOTHING;
        for (_, part) in parts.iter() {
            total.sum += part.sum;
            total.nonzero += part.nonzero;
            total.nan += part.nan;
            total.infinite += part.infinite;
            total.negative += part.negative;
            total.fractional += part.fractional;
        }
        total.scale = match scale::judge(&self.sample()?, self.log_base()).scale {
            _ if total.nonzero == total.nan + total.infinite => Scale::Empty,
            _ if total.negative > 0 => Scale::Scaled,
            _ if total.fractional == 0 => Scale::Counts,
            Scale::Empty => Scale::Linear,
            sampled => sampled,
        };
        Ok(total)
    }
}

fn summarise(values: &[f32]) -> Summary {
    let count = |test: fn(f32) -> bool| values.iter().filter(|&&value| test(value)).count() as u64;
    // From 2²³ on, every f32 is whole. Below, adding 2²³ rounds, and is faster than `round`.
    const WHOLE: f32 = 8_388_608.0;
    Summary {
        sum: values
            .iter()
            .filter(|value| value.is_finite())
            .fold(0.0, |sum, &v| sum + f64::from(v)),
        nonzero: values.len() as u64,
        nan: count(f32::is_nan),
        infinite: count(f32::is_infinite),
        negative: count(|value| value < 0.0 && value.is_finite()),
        fractional: count(|value| {
            value.abs() < WHOLE && value.abs() + WHOLE - WHOLE != value.abs()
        }),
        ..NOTHING
    }
}
