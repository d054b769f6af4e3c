//! Chooses the matrix to analyse.

mod orientation;
pub(crate) mod scale;

use std::{cmp::Reverse, f64::consts::E};

use genesift_text::quoted;

use crate::{AnnData, Error, Matrix, Result};
pub use scale::Scale;
use scale::Verdict;

/// Parts of the names of layers that hold only some of a cell's RNA, or something else.
const PARTIAL: [&str; 17] = [
    "splice",
    "ambiguous",
    "ambient",
    "background",
    "intron",
    "exon",
    "nascent",
    "mature",
    "velocity",
    "protein",
    "adt",
    "cite",
    "antibody",
    "hto",
    "atac",
    "mask",
    "imput",
];
/// Parts of the names of layers whose counts were altered.
const ALTERED: [&str; 9] =
    ["sct", "correct", "soupx", "decontx", "cellbender", "denois", "norm", "log", "scale"];
/// Parts of the names of layers that hold the counts as measured.
const MEASURED: [&str; 3] = ["count", "umi", "raw"];

/// Dropping undetected genes leaves more than this; keeping variable genes leaves fewer.
const EXPRESSED_GENES: usize = 10_000;

/// The matrix to analyse, and how to read its values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counts {
    /// The matrix, with its values as stored.
    pub matrix: Matrix,
    /// [`Scale::Counts`], [`Scale::Linear`] or [`Scale::Log`].
    pub scale: Scale,
    /// The median of the sampled nonzero values, with any logarithm undone.
    pub typical_value: f32,
    /// Sentences on the matrices passed over, and on values that are not plain counts.
    pub notes: Vec<String>,
}

struct Candidate {
    matrix: Matrix,
    verdict: Verdict,
}

pub(crate) fn find(data: &AnnData, requested: Option<&str>) -> Result<Counts> {
    orientation::check(data)?;
    let Some(name) = requested else { return choose(data) };
    let candidate = Candidate::examine(data, name)?;
    if candidate.is_usable() {
        return Ok(candidate.into_counts(Vec::new()));
    }
    let mut usable = data.matrix_names();
    usable.retain(|name| Candidate::examine(data, name).is_ok_and(|other| other.is_usable()));
    Err(no_counts(candidate.description(), &usable))
}

fn choose(data: &AnnData) -> Result<Counts> {
    let (mut candidates, mut broken) = (Vec::new(), Vec::new());
    for name in data.matrix_names() {
        match Candidate::examine(data, &name) {
            Ok(candidate) => candidates.push(candidate),
            Err(error) => broken.push((name, error)),
        }
    }
    let usable = candidates.iter().enumerate().filter(|(_, candidate)| candidate.is_usable());
    let whole = usable.clone().filter(|(_, candidate)| !candidate.is_last_resort());
    let most_genes = whole.map(|(_, candidate)| candidate.matrix.genes()).max().unwrap_or(0);
    let Some((best, _)) = usable.min_by_key(|(_, candidate)| candidate.preference(most_genes))
    else {
        if let Some((_, error)) = broken.into_iter().next() {
            return Err(error);
        }
        let found: Vec<_> = candidates.iter().map(Candidate::description).collect();
        let problem =
            if found.is_empty() { "the data has no matrix".into() } else { found.join(", ") };
        return Err(no_counts(problem, &[]));
    };
    let best = candidates.remove(best);
    let mut notes = Vec::new();
    if !candidates.is_empty() {
        let others: Vec<_> = candidates.iter().map(|other| other.passed_over_for(&best)).collect();
        let (chosen, others) = (best.description(), others.join("; "));
        notes.push(format!("Matrix {chosen} and was used ({others}); set layer to use another."));
    }
    for (name, error) in broken {
        notes
            .push(format!("Matrix '{name}' was skipped, as it cannot be read: {}.", error.cause()));
    }
    if best.is_partial() {
        let name = best.matrix.name();
        notes.push(format!("By its name, '{name}' may hold only part of each cell's RNA."));
    }
    Ok(best.into_counts(notes))
}

fn no_counts(problem: String, usable: &[String]) -> Error {
    let advice = match usable {
        [] => "save the data with its counts, or its log-normalised values, in X or a layer".into(),
        _ => format!("set layer to one of {}, or leave it out", quoted(usable)),
    };
    Error::NoCounts { problem, advice }
}

impl Candidate {
    fn examine(data: &AnnData, name: &str) -> Result<Self> {
        let matrix = data.matrix(name)?;
        let mut verdict = scale::judge(&matrix.sample()?, matrix.log_base());
        if verdict.scale == Scale::Empty && verdict.finite {
            // Only a full pass can show that there is nothing at all.
            let summary = matrix.summarise()?;
            (verdict.scale, verdict.finite) = (summary.scale, summary.nan + summary.infinite == 0);
        }
        Ok(Self { matrix, verdict })
    }

    fn is_usable(&self) -> bool {
        self.verdict.finite && !matches!(self.verdict.scale, Scale::Scaled | Scale::Empty)
    }

    fn is_named(&self, parts: &[&str]) -> bool {
        let name = self.matrix.name().to_lowercase();
        parts.iter().any(|part| name.contains(part))
    }

    fn is_partial(&self) -> bool {
        // The last two are scVelo's smoothed spliced and unspliced counts.
        self.is_named(&PARTIAL) || matches!(self.matrix.name(), "Ms" | "Mu")
    }

    fn is_last_resort(&self) -> bool {
        self.is_partial() || self.verdict.binary
    }

    /// Smaller is better, and file order breaks ties.
    fn preference(&self, most_genes: usize) -> impl Ord + use<> {
        // A log can be undone, but a gene that was cut cannot be ranked.
        let genes = self.matrix.genes();
        let is_cut_down = genes < EXPRESSED_GENES && 3 * genes <= 2 * most_genes;
        let scale = match self.verdict.scale {
            Scale::Counts => 0,
            Scale::Linear => 1,
            _ => 2,
        };
        let name = match self.matrix.name() {
            _ if self.is_named(&ALTERED) => 3,
            "X" | "raw" | "spliced" => 1,
            _ if self.is_named(&MEASURED) => 0,
            _ => 2,
        };
        (self.is_last_resort(), is_cut_down, scale, Reverse(genes), name)
    }

    fn description(&self) -> String {
        let holds = match self.verdict.scale {
            _ if !self.verdict.finite => "NaN or infinite values",
            Scale::Counts if self.verdict.binary => "only zeros and ones",
            Scale::Counts => "counts",
            Scale::Linear => "non-integer values",
            Scale::Log { .. } => "log-normalised values",
            Scale::Scaled if self.verdict.negative => "scaled or other negative values",
            Scale::Scaled => "values scaled gene by gene",
            Scale::Empty => "nothing but zeros",
        };
        format!("'{}' holds {holds}", self.matrix.name())
    }

    fn passed_over_for(&self, best: &Self) -> String {
        let description = self.description();
        if self.is_usable() && self.is_partial() && !best.is_partial() {
            format!("{description}, by its name not of all the RNA")
        } else if self.is_usable() && self.matrix.genes() != best.matrix.genes() {
            format!(
                "{description} for {} genes against {}",
                self.matrix.genes(),
                best.matrix.genes()
            )
        } else {
            description
        }
    }

    fn into_counts(self, mut notes: Vec<String>) -> Counts {
        let Verdict { scale, typical_value, binary, base_is_evident, .. } = self.verdict;
        let name = self.matrix.name();
        match scale {
            Scale::Linear => notes.push(format!(
                "The values of '{name}' are not whole numbers, and were taken as normalised or \
                 corrected counts on a linear scale."
            )),
            Scale::Log { base } => {
                let print = |base: f64| if base == E { "e".into() } else { base.to_string() };
                let source = match self.matrix.log_base() {
                    Some(stated) if stated == base => "as uns['log1p'] records".into(),
                    Some(stated) => {
                        format!("as the values show, though uns['log1p'] says {}", print(stated))
                    }
                    None if base_is_evident => "as the values show".into(),
                    None => {
                        "which is a guess; record the base in uns['log1p'] if it is wrong".into()
                    }
                };
                let base = print(base);
                notes.push(format!(
                    "The values of '{name}' are log-normalised, so log1p was undone in base {base}, {source}."
                ));
            }
            _ if binary => notes.push(format!("The sampled values of '{name}' are all 0 or 1.")),
            _ => {}
        }
        Counts { matrix: self.matrix, scale, typical_value, notes }
    }
}
