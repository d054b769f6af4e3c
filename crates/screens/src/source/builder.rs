//! Gathers the pairs of a screen in any order, and settles names and targets at the end.

use std::collections::BTreeSet;

use genesift_core::Findings;
use genesift_core::missing::is_no_number;
use genesift_core::text::quoted;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::targets::Targets;
use crate::error::Place;
use crate::names::{self, warn_of};
use crate::screen::{Call, Perturbation, Screen};
use crate::{Error, Result};

/// At five bytes a pair, and four more in a match.
const MOST_PAIRS: usize = 1_000_000_000;
/// No log2 fold change is as large.
const LARGEST_EFFECT: f32 = 50.0;

#[derive(Default)]
pub(super) struct Builder {
    /// By perturbation and cell type.
    rows: IndexMap<[String; 2], Row>,
    /// Long tables mostly keep a perturbation's rows together.
    last_row: usize,
    genes: IndexSet<String>,
    notes: IndexSet<String>,
    /// The perturbations that go by the name of their file.
    pub file_names: BTreeSet<String>,
    pub nameless: usize,
    infinite: usize,
    repeats: usize,
}

impl Builder {
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    /// The row and the column of a line of a long table, unless it lacks a name.
    pub fn pair(&mut self, name: &str, cell_type: &str, gene: &str) -> Result<Option<[usize; 2]>> {
        // Judging a name is slow, so those that are known are not judged again.
        let (is_known, column) = (self.is_last(name, cell_type), self.genes.get_index_of(gene));
        if !is_known && is_no_number(name) || column.is_none() && is_no_number(gene) {
            self.nameless += 1;
            return Ok(None);
        }
        Ok(Some([self.row(name, cell_type)?, column.map_or_else(|| self.column(gene), Ok)?]))
    }

    fn is_last(&self, name: &str, cell_type: &str) -> bool {
        self.rows.get_index(self.last_row).is_some_and(|(last, _)| *last == [name, cell_type])
    }

    pub fn row(&mut self, name: &str, cell_type: &str) -> Result<usize> {
        if !self.is_last(name, cell_type) {
            let entry = self.rows.entry([name, cell_type].map(String::from));
            self.last_row = entry.index();
            entry.or_default();
        }
        check_size(self.rows.len(), self.genes.len()).map(|()| self.last_row)
    }

    pub fn column(&mut self, name: &str) -> Result<usize> {
        let (column, _) = self.genes.insert_full(name.into());
        check_size(self.rows.len(), self.genes.len()).map(|()| column)
    }

    /// Records a `pair` of a row and a column.
    pub fn set(&mut self, pair: [usize; 2], mut effect: f32, call: Call, at: Place) -> Result<()> {
        if effect.is_infinite() {
            (effect, self.infinite) = (f32::NAN, self.infinite + 1);
        }
        let [row, column] = pair;
        let ([name, _], row) = self.rows.get_index_mut(row).expect("the builder numbered it");
        row.widen(self.genes.len());
        match row.fill(column, effect, call) {
            Filled::New => {}
            Filled::Same => self.repeats += 1,
            Filled::Different => return Err(Error::repeated(at, name, &self.genes[column])),
        }
        Ok(())
    }

    pub fn finish(mut self, listed: Option<&Targets>) -> Result<(Screen, Findings)> {
        let mut findings = self.losses()?;
        // Each column, and the feature that it is a name of.
        let (mut features, mut sources) = (IndexMap::new(), Vec::new());
        for (name, from) in names::by_precedence(self.genes.iter().zip(0..)) {
            let (to, _) = features.insert_full(names::key(name).to_owned(), names::gene(name));
            sources.push((from, to));
        }
        let has_cell_types = !self.rows.keys().map(|[_, cell_type]| cell_type).all_equal();
        self.rows.sort_keys();

        let (mut perturbations, mut on_target) = (Vec::new(), Vec::new());
        let (mut groups, mut clashes) = (IndexSet::new(), BTreeSet::new());
        let (mut empty, mut unlisted, mut of_files) = (Vec::new(), Vec::new(), IndexSet::new());
        for ([mut name, cell_type], written) in self.rows {
            let mut row = Row::default();
            row.widen(features.len());
            for &(from, to) in sources.iter().filter(|(from, _)| *from < written.calls.len()) {
                if row.fill(to, written.effects[from], written.calls[from]) == Filled::Different {
                    clashes.insert(from);
                }
            }
            let Row { mut effects, mut calls } = row;
            if effects.iter().zip(&calls).all(|(&effect, &call)| is_blank(effect, call)) {
                empty.push(name);
                continue;
            }
            let given = listed.and_then(|listed| listed.get(&name));
            unlisted.extend((listed.is_some() && given.is_none()).then(|| name.clone()));
            let aim = given.unwrap_or(&name);
            let targets = names::targets(aim);
            if given.is_none() && !targets.is_empty() && self.file_names.contains(&name) {
                of_files.insert(format!("{} from {name}", names::symbols(&targets)));
            }
            let mut own: Vec<&str> = targets.iter().map(|gene| gene.symbol()).collect();
            if own.is_empty() {
                own.push(if aim.is_empty() { &name } else { aim });
            }
            for at in own.iter().filter_map(|name| features.get_index_of(*name)) {
                on_target.push(calls[at]);
                (effects[at], calls[at]) = (f32::NAN, Call::Unknown);
            }
            let (group, _) = groups.insert_full(own.join("+"));
            if has_cell_types && !cell_type.is_empty() {
                name = format!("{name} ({cell_type})");
            }
            perturbations.push(Perturbation { name, targets, group, effects, calls });
        }
        if perturbations.is_empty() {
            return Err(Error::Empty);
        }

        let fate = "match only the same text among the measured genes";
        names::doubt(&mut findings, &self.genes, fate);
        let clashes = clashes.into_iter().map(|column| &self.genes[column]);
        warn_of(&mut findings, "Second names of a gene lost their values to the first", clashes);
        warn_of(&mut findings, "Perturbations without any value were left out", empty);
        let what = "Perturbations that the table of targets lacks go by their names";
        warn_of(&mut findings, what, unlisted);
        let with = |test: fn(usize) -> bool| {
            perturbations.iter().filter(move |one| test(one.targets.len())).map(|one| &one.name)
        };
        let what = "Perturbations that name no gene have no function or rank; a table of targets \
                    can give them one";
        warn_of(&mut findings, what, with(|targets| targets == 0));
        let what = "Perturbations that name several genes are taken to hit all";
        warn_of(&mut findings, what, with(|targets| targets > 1));
        let (rows, genes, groups) = (perturbations.len(), features.len(), groups.len());
        findings.note(format!(
            "The screen has {rows} perturbation(s) of {groups} target(s), by {genes} gene(s)."
        ));
        if !of_files.is_empty() {
            findings.note(format!("Targets were read from file names: {}.", quoted(of_files)));
        }
        findings.notes.extend(self.notes);
        Ok((Screen { perturbations, features, groups, on_target }, findings))
    }

    /// Warnings on the values that were not used as they stand.
    fn losses(&self) -> Result<Findings> {
        let (mut least, mut largest, mut uncalled, mut unsigned) = (0.0f32, 0.0f32, 0, 0);
        let pairs = self.rows.values().flat_map(|row| row.effects.iter().zip(&row.calls));
        for (effect, &call) in pairs {
            (least, largest) = (least.min(*effect), largest.max(*effect));
            uncalled += usize::from(call == Call::Unknown && !effect.is_nan());
            unsigned += usize::from(call == Call::Changed);
        }
        if least == 0.0 && largest > LARGEST_EFFECT {
            return Err(Error::NotFoldChanges { largest });
        }
        let mut findings = Findings::default();
        for (count, what) in [
            (self.nameless, "row(s) without a perturbation or a gene were left out"),
            (self.repeats, "pair(s) are repeated with the same value, and count once"),
            (self.infinite, "infinite fold change(s) enter no match"),
            (uncalled, "fold change(s) without an FDR or a call are neither changed nor unchanged"),
            (unsigned, "changed pair(s) have no direction, and inform only the chance of a change"),
        ] {
            if count > 0 {
                findings.warn(format!("In the screen, {count} {what}."));
            }
        }
        if least == 0.0 && largest > 0.0 {
            findings.warn("No gene ever goes down; check that the values are signed.");
        }
        Ok(findings)
    }
}

pub(super) fn check_size(perturbations: usize, genes: usize) -> Result<()> {
    match perturbations.saturating_mul(genes) > MOST_PAIRS {
        true => Err(Error::TooLarge { perturbations, genes, most: MOST_PAIRS }),
        false => Ok(()),
    }
}

#[derive(Default)]
struct Row {
    effects: Vec<f32>,
    calls: Vec<Call>,
}

#[derive(PartialEq)]
enum Filled {
    New,
    Same,
    Different,
}

impl Row {
    fn widen(&mut self, genes: usize) {
        if self.calls.len() < genes {
            self.effects.resize(genes, f32::NAN);
            self.calls.resize(genes, Call::Unknown);
        }
    }

    /// Fills a blank pair, and leaves any other as it is.
    fn fill(&mut self, at: usize, effect: f32, call: Call) -> Filled {
        let (old_effect, old_call) = (self.effects[at], self.calls[at]);
        if is_blank(old_effect, old_call) {
            (self.effects[at], self.calls[at]) = (effect, call);
        } else if !is_blank(effect, call) {
            let is_same = old_effect == effect || old_effect.is_nan() && effect.is_nan();
            return if is_same && old_call == call { Filled::Same } else { Filled::Different };
        }
        Filled::New
    }
}

fn is_blank(effect: f32, call: Call) -> bool {
    effect.is_nan() && call == Call::Unknown
}
