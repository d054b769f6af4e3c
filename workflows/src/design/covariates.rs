//! Covariates as numbers per unit: those that are named, and those that may be worth inferring.

mod inference;

use genesift_anndata::{Column, ColumnKind};
use genesift_core::Findings;

use super::association::are_measured;
use super::column::{self, Labelled};
use super::crossing::Crossing;
use super::missing_codes::missing_codes;
use super::{Design, Draft, FirstSeen, Mix, Placed, Result, Unit, adjustable, roles};
use crate::Params;

/// The key of the covariate that the Y chromosome's genes give.
pub(crate) const SEX_FROM_COUNTS: &str = "sex from counts";
/// After a key, this asks that only the genes that follow the column be adjusted for it.
pub(crate) const GENE_BY_GENE: &str = " (gene by gene)";
/// A number with more values than this within the donors is a measurement of cells, not a visit.
const MOST_VISITS: usize = 12;
/// Donors who are spread over more batches than this have too few of them in common to even out.
const MOST_EVENED_BATCHES: usize = 4;
/// Up to this many whole numbers may only name levels, and nothing is lost by taking them so.
const MOST_NUMBERED: usize = 5;

/// A column to adjust for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Covariate {
    /// The obs column.
    pub name: String,
    /// One value per unit: its mean for a number, and its share of each level for a category.
    pub columns: Vec<Vec<f64>>,
}

/// Who decides whether a column is adjusted for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Choice {
    /// It is named, or has been evened out within donors.
    Asked,
    /// It is named with [`GENE_BY_GENE`].
    AskedByGene,
    /// The counts decide.
    #[default]
    Open,
    /// `covariate_keys` leaves it out.
    Declined,
}

/// A column that may be adjusted for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidate {
    /// For [`SEX_FROM_COUNTS`] it has no column yet.
    pub covariate: Covariate,
    pub choice: Choice,
    pub is_number: bool,
    pub is_sex: bool,
    /// Each unit's batch and the batches' names, where the column could have a random effect.
    pub batches: Option<(Vec<usize>, Vec<String>)>,
    /// What to say of it once it is used.
    pub findings: Findings,
}

/// A covariate as the file has it.
struct Source {
    labels: Labelled,
    crossing: Crossing,
    /// Its values, where it is a measurement.
    numbers: Option<Vec<f64>>,
}

impl Source {
    fn read(Draft { obs, cells, .. }: &Draft, name: &str, units: usize) -> Result<Self> {
        let column = column::named(obs, "covariate_keys", name)?;
        let labels = Labelled::new(name, &column);
        let crossing = Crossing::new(&labels, cells, units);
        Ok(Self { numbers: numbers(&labels, &column), crossing, labels })
    }

    /// Whether donors can be given the same shares of its levels.
    fn can_even_out(&self, units: &[Unit]) -> bool {
        let (mixed, levels) = (self.crossing.mixed_units(), self.crossing.levels(units).len());
        match adjustable::is_batch(&self.labels.name) {
            true => 2 * mixed >= units.len() && levels <= MOST_EVENED_BATCHES,
            false => mixed > 0 && (self.numbers.is_none() || levels <= MOST_VISITS),
        }
    }

    fn batches(&self, cells: usize) -> Option<(Vec<usize>, Vec<String>)> {
        let Self { labels, crossing, .. } = self;
        let mut seen = FirstSeen::new();
        let of_units = crossing.commonest().map(|level| seen.number(level) as usize).collect();
        let name = |level: Option<usize>| {
            format!("{} {}", labels.name, level.map_or("unknown", |at| &labels.levels[at]))
        };
        (crossing.is_of_units(cells) && adjustable::is_random(&labels.name))
            .then(|| (of_units, seen.into_keys().map(name).collect()))
    }
}

/// The columns that may be adjusted for, the named ones first, and how those that vary within donors
/// are evened out.
pub(super) fn collect(draft: &mut Draft, design: &Design) -> Result<(Vec<Candidate>, Option<Mix>)> {
    let (Draft { obs, params, .. }, units) = (&*draft, &design.units);
    let named = Vec::from_iter(named(params));
    let has_column = obs.names().iter().any(|name| name == SEX_FROM_COUNTS);
    let place = named.iter().position(|one| one.0 == SEX_FROM_COUNTS && !has_column);
    let read = |&(name, choice): &(&str, _)| Ok((Source::read(draft, name, units.len())?, choice));
    let columns = named.iter().filter(|one| one.0 != SEX_FROM_COUNTS || has_column);
    let mut sources = columns.map(read).collect::<Result<Vec<_>>>()?;
    let unnamed = if params.covariate_keys.is_none() { Choice::Open } else { Choice::Declined };
    for source in inference::sources(draft, design) {
        match source.can_even_out(units) {
            false => sources.push((source, unnamed)),
            true if unnamed == Choice::Open => sources.push((source, Choice::Asked)),
            true => {}
        }
    }

    let varying = sources.iter().filter(|one| one.1 == Choice::Asked && one.0.can_even_out(units));
    let varying: Vec<&Labelled> = varying.map(|one| &one.0.labels).collect();
    let all_cells = draft.cells.len();
    let mix = Mix::assign(draft, &varying, design);
    let cells = &draft.cells;
    let weights = mix.as_ref().map_or_else(|| vec![1.0; cells.len()], |mix| mix.weights(cells));
    let candidate = |(source, choice): &(Source, Choice)| {
        let (name, mut findings) = (source.labels.name.clone(), Findings::default());
        source.labels.warn_of_spellings(&mut findings);
        let cells = cells.iter().zip(weights.iter().copied());
        let columns = match &source.numbers {
            Some(numbers) => vec![means(&name, numbers, cells, units.len(), &mut findings)],
            None => shares(&source.labels, cells, units.len(), &mut findings),
        };
        Candidate {
            covariate: Covariate { name, columns },
            choice: *choice,
            is_number: source.numbers.is_some(),
            is_sex: roles::is_sex(&source.labels.name),
            batches: source.batches(all_cells),
            findings,
        }
    };
    let mut candidates: Vec<Candidate> = sources.iter().map(candidate).collect();

    let mut asked = [draft.params.condition_key()].into_iter().chain(&draft.params.interaction_key);
    if place.is_some() || !asked.any(|name| roles::is_sex(name)) {
        let covariate = Covariate { name: SEX_FROM_COUNTS.into(), columns: Vec::new() };
        let choice = place.map_or(unnamed, |at| named[at].1);
        let sex = Candidate { covariate, choice, is_sex: true, ..Candidate::default() };
        candidates.insert(place.unwrap_or(candidates.len()), sex);
    }
    Ok((candidates, mix))
}

/// The columns that `covariate_keys` names.
pub(super) fn named(params: &Params) -> impl Iterator<Item = (&str, Choice)> {
    params.covariate_keys.iter().flatten().map(|key| match key.strip_suffix(GENE_BY_GENE) {
        Some(name) => (name, Choice::AskedByGene),
        None => (key.as_str(), Choice::Asked),
    })
}

fn numbers(labels: &Labelled, source: &Column) -> Option<Vec<f64>> {
    let values: Vec<f64> = labels.numbers_of_levels().into_iter().collect::<Option<_>>()?;
    let is_measured = match source.kind() {
        _ if roles::is_measure(&labels.name) => true,
        _ if adjustable::is_random(&labels.name) => false,
        ColumnKind::Integer | ColumnKind::Float => {
            values.len() > MOST_NUMBERED || values.iter().any(|x| x.fract().abs() > 0.0)
        }
        _ => are_measured(&values),
    };
    let value = |row: usize| labels.level(row).map_or(f64::NAN, |level| values[level]);
    is_measured.then(|| (0..labels.rows()).map(value).collect())
}

fn means<'a>(
    name: &str,
    numbers: &[f64],
    cells: impl Iterator<Item = (&'a Placed, f64)>,
    units: usize,
    findings: &mut Findings,
) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); units];
    for (cell, weight) in cells.filter(|(cell, _)| numbers[cell.row].is_finite()) {
        sums[cell.unit as usize].0 += weight * numbers[cell.row];
        sums[cell.unit as usize].1 += weight;
    }
    let mut means: Vec<f64> = sums.into_iter().map(|(sum, count)| sum / count).collect();
    // In single precision, the mean of equal values is that value.
    let rounded = |mean: f64| f64::from(mean as f32);
    for code in missing_codes(&means.iter().copied().map(rounded).collect::<Vec<_>>()) {
        means.iter_mut().filter(|mean| rounded(**mean) == code).for_each(|mean| *mean = f64::NAN);
        findings
            .warn(format!("The value {} of '{name}' was taken for a missing one.", code as f32));
    }
    let known: Vec<f64> = means.iter().copied().filter(|mean| mean.is_finite()).collect();
    let overall = known.iter().sum::<f64>() / known.len().max(1) as f64;
    findings.note(format!("The covariate '{name}' was taken as a number."));
    if known.len() < units {
        findings.warn(format!(
            "The covariate '{name}' is missing for {} of {units} donors, who were given the mean \
             of the others.",
            units - known.len()
        ));
    }
    // Centred, so that a large offset such as a year does not hide the variation.
    let is_real =
        |departure: &f64| departure.is_finite() && departure.abs() >= 1e-9 * overall.abs();
    means.into_iter().map(|mean| Some(mean - overall).filter(is_real).unwrap_or(0.0)).collect()
}

fn shares<'a>(
    labels: &Labelled,
    cells: impl Iterator<Item = (&'a Placed, f64)>,
    units: usize,
    findings: &mut Findings,
) -> Vec<Vec<f64>> {
    let mut sizes = vec![0.0; units];
    let mut levels = FirstSeen::new();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    let mut missing = 0;
    for (cell, weight) in cells {
        missing += usize::from(labels.level(cell.row).is_none());
        sizes[cell.unit as usize] += weight;
        // More levels than units cannot be fitted, so the rest need no column.
        let level = levels.number(labels.level(cell.row)) as usize;
        if level <= 4 * units {
            columns.resize_with(columns.len().max(level + 1), || vec![0.0; units]);
            columns[level][cell.unit as usize] += weight;
        }
    }
    let name = &labels.name;
    findings.note(format!("The covariate '{name}' was taken as a category."));
    if missing > 0 {
        findings.warn(format!(
            "The covariate '{name}' is missing for {missing} cells, which form a level of their own."
        ));
    }
    for column in &mut columns {
        column.iter_mut().zip(&sizes).for_each(|(count, size)| *count /= size);
    }
    columns
}
