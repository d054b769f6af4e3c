//! Columns that could be mistaken for the disease.

mod trial;

use std::sync::Arc;

use genesift_anndata::ColumnKind;
use genesift_core::names::{self, ReplicateName, words};
use genesift_core::text::quoted;
use rayon::prelude::*;

use super::association::Values;
use super::column::Labelled;
use super::crossing::{Crossing, Level};
use super::{Design, Draft, FirstSeen, Placed, adjustable, labels, roles};

/// The share of a typical donor's cells that would have to change level to even out the groups.
const UNEQUAL: f64 = 0.15;
/// More tissues or visits than a protocol has: each donor's own value.
const MOST_POOLED: usize = 12;

/// A column that goes with the groups.
#[derive(Clone, Debug)]
pub(crate) struct Suspect {
    pub name: String,
    /// For each unit, the column's number or its share of the level that differs most.
    pub values: Vec<f64>,
    /// Whether each cell of the study has that level, where it varies within donors.
    pub cells: Option<Arc<[bool]>>,
    pub relation: Relation,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Relation {
    /// The groups share no level.
    Separate,
    Uneven,
    /// Tissues or visits, with a phrase on the one that differs most.
    Pooled(String),
}

struct Study<'a> {
    design: &'a Design,
    draft: &'a Draft<'a>,
    samples: Option<Labelled>,
}

/// Every such column.
pub(super) fn find(draft: &Draft, design: &Design) -> Vec<Suspect> {
    let is_worth_reading = |name: &&String| {
        design.is_free(draft, name)
            && (!names::replicate(name).is_some_and(ReplicateName::is_exact)
                || names::has_word(name, "library"))
    };
    let samples = (draft.columns(|name| names::replicate(name) == Some(ReplicateName::Sample)))
        .filter(|column| column.levels.len() <= MOST_POOLED * design.units.len())
        .max_by_key(|column| column.levels.len());
    let study = Study { design, draft, samples };
    let names: Vec<&String> = draft.obs.names().iter().filter(is_worth_reading).collect();
    if design.question.groups() > 2 {
        return trial::find(&study, &names);
    }
    names.par_iter().filter_map(|name| study.examine(name)).collect()
}

impl Study<'_> {
    fn examine(&self, name: &str) -> Option<Suspect> {
        let (units, cells, column) = (&self.design.units, &self.draft.cells, self.read(name)?);
        let crossing = Crossing::new(&column, cells, units.len());
        let levels = crossing.levels(units);
        let (known, is_nuisance) = (|l: &&Level| l.level.is_some(), roles::is_nuisance(name));
        // What only one group has a value for describes that group, unless it names a study or a method.
        let is_known_in =
            |group: usize| levels.iter().filter(known).any(|one| one.shares[group] > 0.0);
        let is_method = is_nuisance
            && adjustable::is_adjustable(name)
            && !roles::is_sex(name)
            && !roles::is_age(name);
        if levels.len() < 2 || !(is_method || is_known_in(0) && is_known_in(1)) {
            return None;
        }
        let is_separate = levels.iter().all(|one| one.shares.contains(&0.0));
        let is_nested = levels.iter().filter(known).all(|one| one.shares.contains(&0.0));
        if self.restates_disease(&column, &levels, is_nested) {
            return None;
        }

        let widest = levels.iter().filter(known).max_by(|a, b| a.gap().total_cmp(&b.gap()))?;
        let values = crossing.shares_of(widest.level);
        let mut suspect =
            Suspect { name: name.into(), values, cells: None, relation: Relation::Uneven };
        let is_of_donors = crossing.is_of_units(cells.len());
        let mut is_uneven = false;
        if is_of_donors {
            let values = crossing.values(&column);
            let groups = Values::categories(units.iter().map(|unit| unit.is_case.into()).collect());
            let phenotype: Option<Vec<f64>> = units.iter().map(|unit| unit.phenotype).collect();
            is_uneven = match phenotype {
                Some(phenotype) => values.explains(phenotype),
                None => groups.strength(&values).is_some(),
            };
            if let Some(numbers) = values.numbers {
                suspect.values = numbers;
                return is_uneven.then_some(suspect);
            }
        }
        // With a level for each unit, a column is only another name for the sample.
        if is_separate && (is_uneven || (is_method && levels.len() < units.len())) {
            let is_cause = !roles::follows_disease(name);
            let relation = if is_cause { Relation::Separate } else { Relation::Uneven };
            return Some(Suspect { relation, ..suspect });
        }
        let is_of_samples = || {
            let samples = self.samples.as_ref().filter(|_| !is_of_donors && !roles::is_batch(name));
            samples.is_some_and(|samples| samples.nests_in(&column, cells))
        };
        let recurring = levels.iter().filter(|one| one.units > 1).count();
        if levels.len() <= MOST_POOLED
            && 2 * recurring >= levels.len()
            && levels.iter().map(Level::gap).sum::<f64>() / 2.0 >= UNEQUAL
            && (if is_of_donors { roles::is_sampled(name) } else { roles::is_kind_of_sample(name) }
                || is_of_samples())
        {
            let has_it = |cell: &Placed| column.level(cell.row) == widest.level;
            suspect.cells = (!is_of_donors).then(|| cells.iter().map(has_it).collect());
            let [control, case] = widest.shares.map(|share| (100.0 * share).round());
            let label = quoted([&column.levels[widest.level?]]);
            let example = format!("{label} is {case}% of the cases and {control}% of the controls");
            return Some(Suspect { relation: Relation::Pooled(example), ..suspect });
        }
        is_uneven.then_some(suspect)
    }

    /// The column, unless it is unreadable or has a value for each cell.
    fn read(&self, name: &str) -> Option<Labelled> {
        let source = self.draft.obs.column(name).ok()?;
        let most = MOST_POOLED * self.design.units.len();
        if matches!(source.kind(), ColumnKind::Integer | ColumnKind::Float) {
            let (numbers, mut seen) = (source.numbers()?, FirstSeen::new());
            let mut runs = numbers.chunk_by(|a, b| a.to_bits() == b.to_bits());
            // Cells that the study leaves out may be of many more donors.
            if runs.any(|run| seen.number(run[0].to_bits()) as usize > most.max(5_000)) {
                return None;
            }
        }
        let labels = source.labels();
        let mut is_used = vec![false; labels.levels.len() + 1];
        for cell in &self.draft.cells {
            is_used[labels.levels.len().min(labels.codes[cell.row] as usize)] = true;
        }
        let is_few = is_used.iter().filter(|&&is_used| is_used).count() <= most;
        is_few.then(|| Labelled::of_labels(name, source.kind(), labels))
    }

    /// Whether the column says again who is a case, or describes the disease further.
    fn restates_disease(&self, column: &Labelled, levels: &[Level], is_nested: bool) -> bool {
        let (name, design) = (&column.name, self.design);
        let repeats_label = |one: &Level| {
            let own =
                if one.shares[1] > 0.0 { &design.case_labels } else { &design.control_labels };
            let label = one.level.map(|at| labels::folded(&column.levels[at]));
            own.iter()
                .any(|group| label == Some(labels::folded(group)) && group.parse::<f64>().is_err())
        };
        let has_one_control_level = levels.iter().filter(|one| one.shares[0] > 0.0).count() == 1;
        let case_words: Vec<String> = design.case_labels.iter().flat_map(|l| words(l)).collect();
        let is_its_name =
            words(name).iter().any(|word| word.len() > 2 && case_words.contains(word));
        let is_about_it = roles::is_about_disease(name, self.draft.params.condition_key())
            || (is_its_name && !roles::is_nuisance(name));
        let is_stage = has_one_control_level && roles::is_visit(name) && !roles::is_batch(name);
        let is_treatment = roles::is_intervention(name) && levels.len() == 2;
        let repeats_labels = levels.iter().all(repeats_label)
            || (!roles::is_nuisance(name) && levels.iter().any(repeats_label));
        match is_nested {
            true => is_about_it || is_stage || is_treatment || repeats_labels,
            false => is_about_it && (has_one_control_level || !design.question.is_binary()),
        }
    }
}
