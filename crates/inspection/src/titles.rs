//! Columns for what a GEO record says only in its titles, source names and descriptions.
//!
//! They are real columns of the table, so that params can name them once it is imported.

mod split;
mod target;
mod tokens;

use std::collections::BTreeSet;

use genesift_anndata::Column;
use genesift_core::names::{self, ReplicateName};
use itertools::Itertools;
pub use split::NONE;
pub use target::SERIES_COLUMN;
use tokens::Title;

use crate::controls::{self, Likeness};
use crate::ontology::{self, Kind};
use crate::perturbation::{Perturbation, has_method, has_target};
use crate::record::{Columns, Series};
use crate::roles::Role;
use crate::variable::{Variable, nests, refined};
use crate::wording::{has_word, is_digit};
use crate::{category, time};

/// The columns of free text, and how the columns made from each begin.
const SOURCES: [(&str, &str); 4] = [
    ("title", "title"),
    ("source_name_ch1", "source"),
    ("characteristics", "traits"),
    ("description", "described"),
];
/// A title says no more things than this.
const MOST_FACTORS: usize = 5;
/// More labels than this, and none of them a control, are names.
const MOST_CONDITIONS: usize = 12;

/// Whether a column of this name was made here, of labels that are of no known kind.
pub fn is_derived(name: &str) -> bool {
    SOURCES.iter().any(|(_, start)| name.starts_with(&format!("{start}_group")))
}

/// The columns that add to what `columns` say, in the order that they were found.
pub fn derive(columns: &Columns, series: &Series) -> Columns {
    let cells = |name: &str| columns.iter().find(|(own, _)| own == name).map(|(_, cells)| cells);
    let mut known = columns.iter().filter_map(|(name, cells)| variable(name, cells)).collect_vec();
    let mut has_donors =
        known.iter().any(|one| names::replicate(&one.name) == Some(ReplicateName::Donor));
    known.retain(is_replicated);
    let shared = cells("title").and_then(|titles| shared_words(titles)).unwrap_or_default();
    let mut derived = Columns::new();
    for (source, start) in SOURCES {
        let Some(texts) = cells(source) else { continue };
        // Descriptions are mostly file names and protocols, and so the last resort.
        let is_last_resort = source == "description";
        if is_last_resort && known.iter().any(|column| best_control(column).is_some()) {
            continue;
        }
        let titles = texts.iter().map(|text| tokens::read(text)).collect_vec();
        if let Some(donors) = donors(&titles, series).filter(|_| !has_donors && !is_last_resort) {
            derived.push(("donor".into(), donors));
            has_donors = true;
        }
        let times = titles.iter().map(|title| title.time.join(" ")).collect_vec();
        let is_timed = 3 * times.iter().filter(|time| !time.is_empty()).count() >= times.len();
        let factors = factors(&titles).into_iter().map(|labels| with_vector(labels, &shared));
        let factors = factors.map(|labels| (subject(&labels), labels));
        for (subject, labels) in is_timed.then_some(("time", times)).into_iter().chain(factors) {
            let stem = format!("{start}_{subject}");
            let earlier = derived.iter().filter(|(name, _)| name.starts_with(&stem)).count();
            let name = if earlier == 0 { stem } else { format!("{stem}_{}", earlier + 1) };
            let Some(new) = variable(&name, &labels).filter(is_replicated) else { continue };
            let is_wanted = has_control(&new)
                || (!is_last_resort && (subject != "group" || reads_as_conditions(&new, &known)));
            if is_wanted && cells(&name).is_none() && adds_to(&known, &new) {
                known.push(new);
                derived.push((name, labels));
            }
        }
    }
    derived.extend(shared_cell_line(columns, series));
    let explained = target::from_series(&known, series, &shared);
    derived.extend(explained.map(|labels| (SERIES_COLUMN.into(), labels)));
    derived
}

fn variable(name: &str, cells: &[String]) -> Option<Variable> {
    Variable::new(name, Column::text(cells.to_vec()).labels(), &mut Vec::new())
}

/// Whether the column varies, and yet enough samples share a label.
fn is_replicated(column: &Variable) -> bool {
    column.levels.len() > 1 && 3 * column.levels.len() <= 2 * column.codes.len()
}

/// The words that every title has.
fn shared_words(titles: &[String]) -> Option<String> {
    let words = titles.iter().map(|title| tokens::read(title).words);
    let shared = words.reduce(|all, own| all.into_iter().filter(|one| own.contains(one)).collect());
    Some(shared?.join(" "))
}

/// Beside `pcDNA3-GATA3`, the titles without a gene are those of the bare vector.
fn with_vector(labels: Vec<String>, shared: &str) -> Vec<String> {
    match shared.split(' ').find(|word| target::is_vector(word)) {
        Some(vector) if labels.iter().all(|label| label == NONE || has_target(label)) => {
            labels.into_iter().map(|own| if own == NONE { vector.into() } else { own }).collect()
        }
        _ => labels,
    }
}

/// Numbers that repeat are kept as levels, unless that leaves the samples without replicates.
fn factors(titles: &[Title]) -> Vec<Vec<String>> {
    let attempt = |is_wary| split::factors(&tokens::without_numbering(titles, is_wary));
    let wary = attempt(true);
    let design = |row: usize| (wary.iter().map(|own| &own[row]).collect_vec(), &titles[row].time);
    let all =
        if split::has_replicates((0..titles.len()).map(design)) { wary } else { attempt(false) };
    all.into_iter().filter(|own| split::has_replicates(own.iter())).take(MOST_FACTORS).collect()
}

/// The donors, where every title names one and some have several samples.
fn donors(titles: &[Title], Series { design, .. }: &Series) -> Option<Vec<String>> {
    // `P1` may also be a passage, or a day after birth.
    let has_patients = has_word(design, "patient patients")
        && !has_word(design, "passage passages passaged postnatal");
    let donor = |title: &Title| title.donor.clone().or(title.initialled().filter(|_| has_patients));
    let donors: Vec<_> = titles.iter().map(donor).collect::<Option<_>>()?;
    // "Healthy donor 1" and "diabetic donor 1" are two people, and "patient 1" is a third.
    let is_status = |word: &String| {
        let is_disease = ontology::mentions(word).iter().any(|one| one.term.kind == Kind::Disease);
        let is_control = has_word(word, "control") && !has_method(word);
        is_disease || controls::is_healthy(word) || is_control
    };
    let counts_apart = donors.iter().any(|(_, before)| before.last().is_some_and(is_status));
    let labels = (donors.iter())
        .map(|(donor, before)| before.iter().filter(|_| counts_apart).chain([donor]).join(" "))
        .collect_vec();
    (2..labels.len()).contains(&variable("donor", &labels)?.levels.len()).then_some(labels)
}

/// The cell line that every title names or else the only one of the series, where no column has one.
fn shared_cell_line(columns: &Columns, series: &Series) -> Option<(String, Vec<String>)> {
    let lines = |text: &String| BTreeSet::from_iter(ontology::stated(text, Kind::CellLine));
    let is_stated = columns.iter().any(|(name, cells)| {
        has_word(name, "line")
            || (has_word(name, "source cell") && cells.iter().any(|one| !lines(one).is_empty()))
    });
    let has_tissue = columns.iter().any(|(name, _)| has_word(name, "tissue"));
    let (_, titles) = columns.iter().find(|(name, _)| name == "title").filter(|_| !is_stated)?;
    let (name, found) = match titles.iter().map(lines).all_equal_value().ok()? {
        own if !own.is_empty() || has_tissue => ("title_cell_line", own),
        _ => ("series_cell_line", lines(&format!("{}. {}", series.title, series.design))),
    };
    Some((name.into(), vec![found.into_iter().exactly_one().ok()?.into(); titles.len()]))
}

/// The end of a factor's name, which gives it its role.
fn subject(labels: &[String]) -> &'static str {
    let distinct = labels.iter().unique().collect_vec();
    let all_are = |kind| {
        let names = |text: &str| ontology::named(text, kind).is_some();
        distinct.iter().all(|label| names(label) || names(&format!("{label} cell")))
    };
    let subjects = [
        ("sex", category::are_sexes(&distinct)),
        ("time", distinct.iter().all(|label| time::is_time_point(label))),
        ("cell_line", all_are(Kind::CellLine)),
        ("tissue", all_are(Kind::Tissue)),
        ("cell_type", all_are(Kind::CellType)),
    ];
    subjects.into_iter().find_map(|(name, fits)| fits.then_some(name)).unwrap_or("group")
}

fn best_control(column: &Variable) -> Option<Likeness> {
    column.role.can_contrast().then(|| column.likeness().into_iter().flatten().min())?
}

fn has_control(column: &Variable) -> bool {
    best_control(column).is_some_and(|best| best < Likeness::Doubtful)
}

/// Whether a factor without a control is more than the initials of donors or the codes of a lab.
/// Mere letters, as in `N1` and `T1`, serve where there is nothing else.
fn reads_as_conditions(new: &Variable, known: &[Variable]) -> bool {
    let is_code = |label: &&String| {
        let digits = label.split(|letter| !is_digit(letter)).map(str::len).max();
        let letters = label.split(|letter: char| !letter.is_alphabetic()).map(str::len).max();
        digits > Some(4) || letters < Some(1) || (letters < Some(2) && !known.is_empty())
    };
    let singles = new.codes.iter().counts().values().filter(|&&size| size == 1).count();
    let unnamed = (0..new.codes.len()).filter(|&row| new.label(row) == NONE).count();
    let named = new.levels.iter().filter(|label| *label != NONE);
    new.levels.len() <= MOST_CONDITIONS
        && 3 * singles <= new.levels.len()
        && 3 * unnamed <= 2 * new.codes.len()
        && 2 * named.clone().filter(is_code).count() < named.count()
}

/// Whether `new` divides the samples further, or names a control or a target that is missing.
fn adds_to(known: &[Variable], new: &Variable) -> bool {
    let is_missing = |has: fn(&Variable) -> bool| {
        has(new) && !known.iter().any(|column| column.restates(new) && has(column))
    };
    let is_design = |column: &Variable| column.role != Role::Other && !column.is_free_text();
    let design = known.iter().filter(|column| is_design(column) || column.is_same_as(new));
    !nests(&refined(vec![0; new.codes.len()], design), &new.codes)
        || is_missing(|column| has_control(column) && !column.is_free_text())
        || is_missing(|one| one.levels.iter().any(|own| Perturbation::read(own).is_complete()))
}
