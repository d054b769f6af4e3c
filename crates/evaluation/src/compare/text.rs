//! A comparison as Markdown.

use std::fmt::{self, Display, Formatter};

use super::{Comparison, Indication};
use crate::markdown::{self, METRIC_HEADER, count, estimate, fixed, percent, table};

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.headlines())?;
        self.indications.iter().try_for_each(|one| self.write_indication(one, f))?;
        for one in self.data.iter().filter(|one| !one.has_truth && !one.warnings.is_empty()) {
            writeln!(f, "\n## {} (no truth)", one.name)?;
            write_warnings(&one.warnings, f)?;
        }
        if !self.indication_overlaps.is_empty() {
            self.write_across(f)?;
        }
        Ok(())
    }
}

impl Comparison {
    /// The selection and the tables over the whole study: the start of the Markdown.
    pub fn headlines(&self) -> String {
        let list =
            |items: Vec<String>| items.iter().map(|x| format!("- {x}\n")).collect::<String>();
        let mut parts = vec!["# Workflow comparison\n".to_owned()];
        parts.push(match &self.selection {
            Some(chosen) => {
                let (used, name) = (chosen.indications.join(", "), &chosen.selected);
                format!("Selected on {used}: **{name}**. {}\n", chosen.rule)
            }
            None => format!("{}, so nothing is selected.\n", self.why_no_selection()),
        });
        parts.push(list(
            self.key_figures()
                .iter()
                .map(|one| format!("{}: {} ({})", one.title, one.value, one.note))
                .collect(),
        ));
        let steps = self.selection_steps();
        if !steps.is_empty() {
            parts.extend(["How the rule went:\n".to_owned(), list(steps)]);
        }
        for one in [self.summary_table(), self.lift_table(), self.replication_table()] {
            if !one.rows.is_empty() {
                parts.push(format!("## {}\n\n{}", one.title, table(&one.header, &one.rows)));
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn write_indication(&self, one: &Indication, f: &mut Formatter<'_>) -> fmt::Result {
        let (size, gold) = (one.universe_genes, one.gold_in_universe);
        writeln!(f, "\n## {}\n\nTruth: {}.", one.title(), one.truth)?;
        writeln!(f, "Universe: {size} genes of {}, {gold} gold.\n", one.data)?;
        let rows: Vec<_> = (one.rows())
            .map(|(name, metrics, _)| [vec![name.into()], markdown::metric_cells(metrics)].concat())
            .collect();
        write!(f, "{}", table(&[&["scores"], &METRIC_HEADER[..]].concat(), &rows))?;

        let against = |metric| format!("{metric} less {} (95%)", self.reference);
        let header = ["candidate", &against("lift"), &against("AUROC")].map(String::from);
        let permuted = ["permuted lift", "lift ratio", "top 100 surviving"].map(String::from);
        self.write_per_candidate(f, [header, permuted].concat(), |index| {
            let outcome = &one.outcomes[index];
            let difference = one.difference(&outcome.candidate, &self.reference).map(|d| {
                [estimate(d.lift, d.lift_interval, 2), estimate(d.auroc, d.auroc_interval, 3)]
            });
            let permuted = outcome.permuted_labels.as_ref().map(|permuted| {
                let (lift, null) = (outcome.metrics.lift, permuted.metrics.lift);
                let surviving = permuted.top_100_surviving.map(percent).unwrap_or_default();
                [fixed(Some(null), 2), format!("{:.2}", lift / null), surviving]
            });
            [&difference.unwrap_or_default()[..], &permuted.unwrap_or_default()].concat()
        })?;

        let names = || self.candidates.iter().map(|candidate| &candidate.name);
        let header = ["top 100 shared".into()].into_iter().chain(names().cloned()).collect();
        self.write_per_candidate(f, header, |index| {
            let shared =
                names().map(|other| one.shared_top_100(&self.candidates[index].name, other));
            shared.map(|shared| shared.map(count).unwrap_or_default()).collect()
        })?;
        write_warnings(&one.warnings, f)
    }

    fn write_across(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n## Across indications\n")?;
        writeln!(f, "A ranking that is specific to its disease scores lower on another's truth.")?;
        for one in [self.cross_table(), self.overlap_table()] {
            if !one.rows.is_empty() {
                write!(f, "\n{}:\n\n{}", one.title, table(&one.header, &one.rows))?;
            }
        }
        Ok(())
    }

    /// A table with a row per candidate: its name, then `cells` of its index.
    fn write_per_candidate(
        &self,
        f: &mut Formatter<'_>,
        header: Vec<String>,
        cells: impl Fn(usize) -> Vec<String>,
    ) -> fmt::Result {
        let rows: Vec<_> = (self.candidates.iter().enumerate())
            .map(|(index, candidate)| [vec![candidate.name.clone()], cells(index)].concat())
            .collect();
        write!(f, "\n{}", table(&header, &rows))
    }
}

fn write_warnings(warnings: &[String], f: &mut Formatter<'_>) -> fmt::Result {
    if !warnings.is_empty() {
        writeln!(f, "\nWarnings:\n")?;
    }
    warnings.iter().try_for_each(|warning| writeln!(f, "- {warning}"))
}
