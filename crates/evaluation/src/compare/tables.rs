//! A comparison as CSV files and as Markdown.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use genesift_text::spreadsheet_safe;

use super::{Comparison, Indication, Outcome};
use crate::files::Batch;
use crate::markdown::{self, METRIC_HEADER, count, estimate, percent, table};
use crate::{Baseline, Metrics};

const METRIC_COLUMNS: &str = "indication,scores,kind,held_out,approximate_truth,lift,lift_low,\
    lift_high,hits_at_50,hits_at_100,hits_at_500,auroc,auroc_low,auroc_high,beyond_prior_auroc,\
    beyond_prior_low,beyond_prior_high,permuted_lift,top_100_surviving";
const DIFFERENCE_COLUMNS: &str = "indication,candidate,reference,approximate_truth,lift,lift_low,\
    lift_high,auroc,auroc_low,auroc_high";
const OVERLAP_COLUMNS: &str =
    "indication,candidate,other_indication,other_candidate,shared_top_100";
const CROSS_COLUMNS: &str = "indication,candidate,truth,approximate_truth,lift,auroc,hits_at_100";

pub(super) fn add_csv_files(comparison: &Comparison, batch: &mut Batch, out: &Path) {
    let (mut metrics, mut differences, mut overlaps) = (Vec::new(), Vec::new(), Vec::new());
    for one in &comparison.indications {
        let (name, approximate) = (one.name.as_str(), one.truth.approximate);
        for (label, found, outcome) in one.rows() {
            let kind = if outcome.is_some() { "workflow" } else { "baseline" };
            let permuted = outcome.and_then(|outcome| outcome.permuted_labels.as_ref());
            let numbers = metric_numbers(found, permuted);
            metrics.push(row(&[name, label, kind], &[one.held_out, approximate], numbers));
        }
        for d in one.differences.iter().filter(|d| d.reference == comparison.reference) {
            let (lift, auroc) = (d.lift_interval, d.auroc_interval);
            let numbers = [d.lift, lift.low, lift.high, d.auroc, auroc.low, auroc.high].map(Some);
            differences.push(row(&[name, &d.candidate, &d.reference], &[approximate], numbers));
        }
        for overlap in &one.overlaps {
            let [a, b] = &overlap.candidates;
            overlaps.push(row(&[name, a, name, b], &[], [Some(overlap.shared_top_100)]));
        }
    }
    for overlap in &comparison.indication_overlaps {
        let ([a, b], candidate) = (&overlap.indications, &overlap.candidate);
        overlaps.push(row(&[a, candidate, b, candidate], &[], [Some(overlap.shared_top_100)]));
    }
    let cross = comparison.cross_scores.iter().map(|score| {
        let numbers = [score.lift, score.auroc, score.hits_at_100].map(Some);
        row(&[&score.indication, &score.candidate, &score.truth], &[score.approximate], numbers)
    });
    for (file, columns, rows) in [
        ("metrics.csv", METRIC_COLUMNS, metrics),
        ("differences.csv", DIFFERENCE_COLUMNS, differences),
        ("overlaps.csv", OVERLAP_COLUMNS, overlaps),
        ("cross_scores.csv", CROSS_COLUMNS, cross.collect()),
    ] {
        let header = columns.split(',').map(String::from).collect();
        batch.add_csv(out.join(file), [header].into_iter().chain(rows));
    }
}

fn row(
    labels: &[&str],
    flags: &[bool],
    numbers: impl IntoIterator<Item = Option<f64>>,
) -> Vec<String> {
    let labels = labels.iter().map(|label| spreadsheet_safe(label).into_owned());
    let numbers = numbers.into_iter().map(|x| x.map(|x| format!("{x:.4}")).unwrap_or_default());
    labels.chain(flags.iter().map(bool::to_string)).chain(numbers).collect()
}

fn metric_numbers(m: &Metrics, permuted: Option<&Baseline>) -> impl Iterator<Item = Option<f64>> {
    let (lift, auroc, beyond) =
        (m.intervals.lift, m.intervals.auroc, m.intervals.beyond_prior_auroc);
    let always = [
        [m.lift, lift.low, lift.high],
        [m.hits_at_50, m.hits_at_100, m.hits_at_500],
        [m.auroc, auroc.low, auroc.high],
    ];
    always.into_iter().flatten().map(Some).chain([
        m.beyond_prior_auroc,
        beyond.map(|interval| interval.low),
        beyond.map(|interval| interval.high),
        permuted.map(|permuted| permuted.metrics.lift),
        permuted.and_then(|permuted| permuted.top_100_surviving),
    ])
}

impl Indication {
    /// The candidates, then the baselines, which have no outcome.
    pub(super) fn rows(&self) -> impl Iterator<Item = (&str, &Metrics, Option<&Outcome>)> {
        let outcomes = self.outcomes.iter().map(|one| (&*one.candidate, &one.metrics, Some(one)));
        outcomes.chain(self.baselines.iter().map(|(name, one)| (&**name, &one.metrics, None)))
    }

    /// The name, with whatever a reader must know before trusting its numbers.
    pub(super) fn title(&self) -> String {
        let notes =
            [(self.held_out, " (held out)"), (self.truth.approximate, " (approximate truth)")];
        notes.iter().filter(|note| note.0).fold(self.name.clone(), |title, note| title + note.1)
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Workflow comparison\n")?;
        self.write_selection(f)?;
        self.indications.iter().try_for_each(|one| self.write_indication(one, f))?;
        if self.indications.len() > 1 {
            self.write_across(f)?;
        }
        Ok(())
    }
}

impl Comparison {
    fn write_selection(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.selection {
            None => writeln!(f, "Every indication is held out, so nothing is selected.")?,
            Some(selection) => {
                let used = selection.indications.join(", ");
                writeln!(
                    f,
                    "Selected on {used}: **{}**.\n\n{}\n",
                    selection.selected, selection.rule
                )?;
                for (name, why) in &selection.barred {
                    writeln!(f, "- {name} is barred: {why}.")?;
                }
                for step in &selection.replacements {
                    writeln!(
                        f,
                        "- {} is beaten by {}.",
                        step.incumbent,
                        step.challengers.join(", ")
                    )?;
                }
                writeln!(f, "- No candidate replaces {}.", selection.selected)?;
            }
        }
        let lift = |lift: Option<f64>| lift.map(|lift| format!("{lift:.2}")).unwrap_or_default();
        let titles = self.indications.iter().map(|one| format!("lift, {}", one.title()));
        let header =
            ["candidate".into()].into_iter().chain(titles).chain(["geometric mean".into()]);
        self.write_per_candidate(f, header.collect(), |index| {
            let lifts = self.indications.iter().map(|one| Some(one.outcomes[index].metrics.lift));
            lifts.chain([self.candidates[index].geometric_mean_lift]).map(lift).collect()
        })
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
                [format!("{null:.2}"), format!("{:.2}", lift / null), surviving]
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
        if !one.warnings.is_empty() {
            writeln!(f, "\nWarnings:\n")?;
        }
        one.warnings.iter().try_for_each(|warning| writeln!(f, "- {warning}"))
    }

    fn write_across(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n## Across indications\n")?;
        writeln!(f, "A ranking that is specific to its disease scores lower on another's truth.")?;
        let cells = |index: usize| {
            let name = &self.candidates[index].name;
            let scores = self.cross_scores.iter().filter(move |score| score.candidate == *name);
            let overlaps =
                self.indication_overlaps.iter().filter(move |one| one.candidate == *name);
            let scores = scores.map(|score| {
                let truth = if score.approximate { "approximate truth" } else { "truth" };
                let title =
                    format!("lift of {} on the {truth} of {}", score.indication, score.truth);
                (title, format!("{:.2}", score.lift))
            });
            scores.chain(overlaps.map(|one| {
                let title = format!("top 100 shared by {}", one.indications.join(" and "));
                (title, count(one.shared_top_100))
            }))
        };
        let header = ["candidate".into()].into_iter().chain(cells(0).map(|cell| cell.0)).collect();
        self.write_per_candidate(f, header, |index| cells(index).map(|cell| cell.1).collect())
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
        write!(f, "\n{}", table(&header.iter().map(String::as_str).collect::<Vec<_>>(), &rows))
    }
}
