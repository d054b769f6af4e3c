//! Tells from a sample of values what was done to the counts.

use std::collections::{HashMap, HashSet};
use std::f64::consts::E;

use super::steps::{Steps, is_whole};
use crate::matrix::{Entry, Sample};

/// No log-normalised value comes near this: a million in base 2 is 20.
pub(super) const LARGEST_LOG: f32 = 25.0;
/// NaN marks the genes that a study lacks, if the cells have it in at most this many patterns.
const MOST_STUDIES: usize = 32;
/// Fewer cells or genes than this show no trend.
const ENOUGH: usize = 20;

/// What kind of values a matrix holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Whole numbers.
    Counts,
    /// Proportional to counts but not whole: TPM, counts per 10,000, ambient-corrected counts.
    Linear,
    /// The logarithm of one plus a linear value.
    Log {
        /// The base of the logarithm.
        base: f64,
    },
    /// Negative, or rescaled gene by gene, so that the counts cannot be recovered.
    Scaled,
    /// Nothing but zeros.
    Empty,
}

impl Scale {
    /// `counts`, `linear`, `log`, `scaled` or `empty`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Counts => "counts",
            Self::Linear => "linear",
            Self::Log { .. } => "log",
            Self::Scaled => "scaled",
            Self::Empty => "empty",
        }
    }

    fn undo(self, value: f32) -> f64 {
        match self {
            Self::Log { base } => (f64::from(value) * base.ln()).exp_m1(),
            _ => value.into(),
        }
    }
}

pub struct Verdict {
    pub scale: Scale,
    pub typical_value: f32,
    /// No value is infinite, and NaN fills only the genes that some studies lack.
    pub finite: bool,
    pub has_nan: bool,
    pub negative: bool,
    /// Every nonzero value is one.
    pub binary: bool,
    /// The values themselves show the base of the logarithm.
    pub base_is_evident: bool,
    /// The values are whole counts, or show those that they were made from.
    pub is_measured: bool,
    /// Some cells hold counts and others do not, or logs were taken twice.
    pub is_uneven: bool,
    /// The share of the sampled cells and genes that have a value.
    pub density: f64,
}

/// Judges a sample. `stated_base` is from `uns/log1p`, which may be about another matrix.
pub fn judge(sample: &Sample, stated_base: Option<f64>) -> Verdict {
    let mut values: Vec<f32> = sample.entries.iter().map(|entry| entry.value).collect();
    values.retain(|value| value.is_finite());
    let negative = values.iter().any(|&value| value < 0.0);
    let (scale, proof) = if values.is_empty() {
        (Scale::Empty, Proof::None)
    } else if negative {
        (Scale::Scaled, Proof::None)
    } else if values.iter().copied().all(is_whole) {
        (Scale::Counts, Proof::Steps)
    } else {
        judge_cells(sample, stated_base)
    };
    let middle = values.len() / 2;
    let typical_value = match scale {
        _ if scale == Scale::Empty || proof == Proof::Uneven => 1.0,
        _ => scale.undo(*values.select_nth_unstable_by(middle, f32::total_cmp).1) as f32,
    };
    let binary = values.len() > 5 * ENOUGH && values.iter().all(|&value| value == 1.0);
    let has_nan = sample.entries.iter().any(|entry| entry.value.is_nan());
    let distinct = |key: fn(&Entry) -> u32| {
        let runs = sample.entries.chunk_by(|a, b| key(a) == key(b));
        runs.map(|run| key(&run[0])).collect::<HashSet<u32>>().len() as f64
    };
    let is_measured = matches!(proof, Proof::Steps | Proof::Uneven);
    let area = || distinct(|entry| entry.cell) * distinct(|entry| entry.gene);
    Verdict {
        scale,
        typical_value,
        finite: !sample.entries.iter().any(|entry| entry.value.is_infinite())
            && (!has_nan || is_nan_a_fill(sample)),
        has_nan,
        negative,
        binary,
        base_is_evident: proof != Proof::None,
        is_measured,
        is_uneven: proof == Proof::Uneven,
        // Measured values come first whatever their density, so it is not worth counting.
        density: if is_measured { 1.0 } else { values.len() as f64 / area().max(1.0) },
    }
}

/// What shows a scale.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    None,
    Totals,
    Steps,
    /// The steps of single cells, which need more than one scale or logarithm.
    Uneven,
}

/// Whether the cells fall into a few studies that each have NaN in the same genes.
fn is_nan_a_fill(sample: &Sample) -> bool {
    let mut genes: HashMap<u32, Vec<u32>> = HashMap::new();
    for entry in sample.entries.iter().filter(|entry| entry.value.is_nan()) {
        genes.entry(entry.cell).or_default().push(entry.gene);
    }
    let patterns = genes.values().collect::<HashSet<_>>().len();
    patterns <= MOST_STUDIES || 4 * patterns <= genes.len()
}

/// The scale of a sample in which some values are positive fractions.
fn judge_cells(sample: &Sample, stated_base: Option<f64>) -> (Scale, Proof) {
    let cells = group(sample, |entry| entry.cell);
    let steps: Vec<Steps> = cells.iter().map(|cell| Steps::of(cell)).collect();
    // A correction leaves some cells as they were, but only counts are whole in so many genes.
    let whole = cells.iter().zip(&steps).filter(|(cell, s)| s.are_whole && cell.len() >= ENOUGH);
    if ENOUGH * whole.count() >= cells.len() {
        let fractional = cells.iter().zip(&steps).filter(|(_, steps)| !steps.are_whole);
        let fractional: Vec<Vec<f32>> = fractional.map(|(cell, _)| cell.clone()).collect();
        return match judge_fractions(sample, &fractional, stated_base).0 {
            Scale::Scaled => (Scale::Linear, Proof::Uneven),
            scale => (scale, Proof::Uneven),
        };
    }
    let (scale, proof) = judge_fractions(sample, &cells, stated_base);
    if proof == Proof::Steps {
        return (scale, proof);
    }
    let proved: Vec<_> = steps.iter().filter_map(|steps| steps.prove(stated_base)).collect();
    match proved.first() {
        Some(first) if 4 * proved.len() > cells.len() => (first.last_scale(), Proof::Uneven),
        _ if proof == Proof::None && has_totals_under_two_logs(sample) => {
            (Scale::Log { base: E }, Proof::Uneven)
        }
        _ => (scale, proof),
    }
}

/// Whether the cells' totals become equal once two natural logarithms are undone.
pub(super) fn has_totals_under_two_logs(sample: &Sample) -> bool {
    let undo = |cell: Vec<f32>| cell.into_iter().map(f32::exp_m1).collect();
    sample.whole_cells
        && sample.entries.iter().all(|one| one.value <= LARGEST_LOG.ln_1p() || one.value.is_nan())
        && {
            let cells: Vec<Vec<f32>> =
                group(sample, |entry| entry.cell).into_iter().map(undo).collect();
            by_equal_totals(&cells, &[Scale::Log { base: E }]).is_some()
        }
}

/// The stated logarithm; else the natural one, unless that would give a value past a million.
pub(super) fn likeliest_log(largest: f32, stated_base: Option<f64>) -> Scale {
    Scale::Log { base: stated_base.unwrap_or(if largest.exp() > 1e6 { 2.0 } else { E }) }
}

/// The one scale of positive fractions.
fn judge_fractions(
    sample: &Sample,
    cells: &[Vec<f32>],
    stated_base: Option<f64>,
) -> (Scale, Proof) {
    let values = cells.concat();
    let largest = values.iter().copied().fold(0.0, f32::max);
    let could_be_log = largest <= LARGEST_LOG;
    let mut scales = vec![Scale::Linear];
    if could_be_log {
        scales
            .extend(stated_base.into_iter().chain([E, 2.0, 10.0]).map(|base| Scale::Log { base }));
    }
    if let Some(scale) = by_smallest_steps(cells, &scales) {
        return (scale, Proof::Steps);
    }
    if let Some(scale) = sample.whole_cells.then(|| by_equal_totals(cells, &scales)).flatten() {
        return (scale, Proof::Totals);
    }
    let scale = if is_scaled_by_gene(&group(sample, |entry| entry.gene), cells.len()) {
        Scale::Scaled
    } else if !could_be_log || resembles_counts(&values, cells, stated_base.is_some()) {
        Scale::Linear
    } else {
        likeliest_log(largest, stated_base)
    };
    (scale, Proof::None)
}

/// The finite values of each cell or gene, in rising order.
fn group(sample: &Sample, key: impl Fn(&Entry) -> u32) -> Vec<Vec<f32>> {
    let finite = sample.entries.iter().filter(|entry| entry.value.is_finite());
    // The bits of positive floats sort as the floats do.
    let mut keyed: Vec<_> =
        finite.map(|e| u64::from(key(e)) << 32 | u64::from(e.value.to_bits())).collect();
    keyed.sort_unstable();
    let values = |run: &[u64]| run.iter().map(|&key| f32::from_bits(key as u32)).collect();
    keyed.chunk_by(|a, b| a >> 32 == b >> 32).map(values).collect()
}

/// A cell's two smallest values mostly stand for one molecule and two, whatever its size factor and
/// whichever genes were kept. Only the right scale makes the second a small multiple of the first.
fn by_smallest_steps(cells: &[Vec<f32>], scales: &[Scale]) -> Option<Scale> {
    let mut votes = vec![0; scales.len()];
    let mut voters = 0;
    for cell in cells {
        let Some(&second) = cell.iter().find(|&&value| value > cell[0]) else { continue };
        voters += 1;
        let error = |scale: &Scale| (scale.undo(second) / scale.undo(cell[0]) - 2.0).abs();
        let best = scales.iter().map(error).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((best, _)) = best.filter(|&(_, error)| error < 0.005) {
            votes[best] += 1;
        }
    }
    let (best, &most) = votes.iter().enumerate().max_by_key(|&(_, votes)| votes)?;
    let is_clear = 4 * most > voters && 5 * most > 4 * votes.iter().sum::<usize>();
    is_clear.then_some(scales[best])
}

/// Normalisation gives every cell the same total, which only the right scale restores.
fn by_equal_totals(cells: &[Vec<f32>], scales: &[Scale]) -> Option<Scale> {
    if cells.len() < 4 {
        return None;
    }
    let spread = |&scale: &Scale| {
        let total = |cell: &Vec<f32>| cell.iter().map(|&value| scale.undo(value)).sum();
        let mut totals: Vec<f64> = cells.iter().map(total).collect();
        totals.sort_by(f64::total_cmp);
        (scale, totals[totals.len() * 3 / 4] / totals[totals.len() / 4] - 1.0)
    };
    let (best, spread) = scales.iter().map(spread).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (spread < 0.02).then_some(best)
}

/// Whether each gene was divided by its spread, though no value is negative.
fn is_scaled_by_gene(genes: &[Vec<f32>], cells: usize) -> bool {
    let variance = |gene: &Vec<f32>| {
        let moment =
            |power| gene.iter().map(|&v| f64::from(v).powi(power)).sum::<f64>() / cells as f64;
        moment(2) - moment(1).powi(2)
    };
    let variances: Vec<_> =
        genes.iter().filter(|gene| gene.len() >= ENOUGH).map(variance).collect();
    let near_one = variances.iter().filter(|variance| (0.8..1.2).contains(*variance)).count();
    // Clipping at zero changes the variances. It still leaves rare genes highest where they are
    // seen, which is the reverse of expression.
    near_one >= ENOUGH && 3 * near_one > 2 * variances.len()
        || trend(genes).is_some_and(|trend| trend < -0.6)
}

/// Whether small fractions look like corrected counts, not like logarithms.
fn resembles_counts(values: &[f32], cells: &[Vec<f32>], log_is_stated: bool) -> bool {
    // Taking ambient RNA away leaves most values at or just under a whole number.
    let near_whole = values.iter().filter(|&&value| value.ceil() - value < 0.15).count();
    // Normalising makes the values of deeper cells smaller. Without it they are larger.
    2 * near_whole > values.len() || !log_is_stated && trend(cells).is_some_and(|trend| trend > 0.3)
}

/// The correlation, on log scales, between the number of values in a group and their mean.
fn trend(groups: &[Vec<f32>]) -> Option<f64> {
    let point = |group: &Vec<f32>| {
        let (count, sum) = (group.len() as f64, group.iter().map(|&v| f64::from(v)).sum::<f64>());
        (count.ln(), (sum / count).ln())
    };
    let points: Vec<_> = groups.iter().map(point).collect();
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / points.len() as f64
    };
    let (mx, my) = (mean(&|x, _| x), mean(&|_, y| y));
    let spread = (mean(&|x, _| (x - mx).powi(2)) * mean(&|_, y| (y - my).powi(2))).sqrt();
    (points.len() >= ENOUGH && spread > 1e-9).then(|| mean(&|x, y| (x - mx) * (y - my)) / spread)
}
