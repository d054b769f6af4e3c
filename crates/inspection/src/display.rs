//! What `rank inspect` prints.

use std::fmt::{Display, Formatter, Result};

use genesift_core::genes::IdType;
use genesift_core::text::quoted;
use itertools::{Itertools, chain};
use serde_json::json;

use crate::Inspection;
use crate::experiments::Perturbations;
use crate::factors::{Factor, Size};
use crate::groups::{Group, Side, stratum};
use crate::ontology::Kind;
use crate::wording::{counted, listed, plain};

/// The lines of a section; the JSON has them all.
const MOST_LINES: usize = 30;
const MOST_REASONS: usize = 6;
/// Where the reasons are all that is printed.
const MOST_REASONS_ALONE: usize = 12;

impl Display for Inspection {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if let Some(series) = self.series.as_ref().filter(|series| !series.title.is_empty()) {
            let title = format!("{} {}", plain(&series.accession), quoted([&series.title]));
            writeln!(f, "{}", title.trim())?;
        }
        writeln!(f, "{}", self.size())?;
        let tag =
            |(name, label): (&String, &String)| format!("{}: {}", self.heading(name), plain(label));
        for (heading, lines) in [
            ("Matrices", self.matrices()),
            ("Replicates", self.replicates()),
            ("Factors (vary between samples)", self.factors()),
            ("Tags (constant)", self.tags.iter().map(tag).collect()),
            ("Other columns", self.other_columns()),
            ("Confounded", self.confounded()),
            ("Ontology terms", self.terms()),
            ("Diseases (the id is what `rank truth --disease` takes)", self.diseases()),
            ("Groups", self.groups.iter().map(group).collect()),
            ("Graded phenotypes (--phenotype drafts params for one)", self.phenotypes()),
        ] {
            f.write_str(&section(heading, &lines, MOST_LINES))?;
        }
        f.write_str(&reasons(&self.groups, &self.rejected, MOST_REASONS))?;
        f.write_str(&section("Warnings", &self.warnings, MOST_LINES))
    }
}

impl Display for Perturbations {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let ids = |ids: &[String]| ids.iter().map(|id| plain(id)).join(", ");
        let groups = self.groups.iter().map(|one| {
            let lines = [
                format!("Cell line: {}", plain(one.cell_line.as_deref().unwrap_or("not stated"))),
                format!("Method: {}", one.method),
                format!("Target gene: {}", one.target),
                format!("Control: {}", ids(&one.control)),
                format!("Case: {}", ids(&one.case)),
            ];
            section(&format!("Group {}", one.group), &lines, MOST_LINES)
        });
        let rest = reasons(&self.groups, &self.rejected, MOST_REASONS_ALONE);
        f.write_str(groups.chain([rest]).join("").trim_start())
    }
}

impl Inspection {
    fn size(&self) -> String {
        let cell = if self.cells == self.samples { "sample" } else { "cell" };
        let rows = counted(self.table.rows(), if self.cells.is_some() { cell } else { "row" });
        let genes = self.expression.genes.map(|genes| counted(genes, "gene"));
        let size = format!("{rows}, {}", genes.unwrap_or(counted(self.obs.len(), "column")));
        let Some(names) = &self.expression.gene_names else { return size };
        let kind = if names.id_type == IdType::Ensembl { "Ensembl ids" } else { "symbols" };
        let symbols = counted(names.symbols, "HGNC gene");
        format!("{size} ({kind} in var {}; {symbols})", quoted(names.columns.first()))
    }

    /// A column's name, and its category unless the name says it.
    fn heading(&self, name: &str) -> String {
        match json!(self.categories.get(name)).as_str() {
            Some(kind) if !name.eq_ignore_ascii_case(kind) => format!("{} [{kind}]", plain(name)),
            _ => plain(name),
        }
    }

    fn matrices(&self) -> Vec<String> {
        let lines = self.expression.matrices.iter().map(|(name, matrix)| {
            let mut facts = chain!(
                [matrix.scale.unwrap_or("cannot be read").to_owned()],
                matrix.genes.map(|genes| counted(genes, "gene")),
                matrix.nonzero.map(|values| counted(values as usize, "nonzero value")),
                matrix.not_finite.filter(|&n| n > 0).map(|n| format!("{n} NaN or infinite")),
            );
            let used = if self.expression.layer.as_ref() == Some(name) { " (used)" } else { "" };
            format!("{}: {}{used}", plain(name), facts.join(", "))
        });
        lines.collect()
    }

    fn replicates(&self) -> Vec<String> {
        let line = |count: Option<usize>, noun: &str, key: &Option<String>| {
            let source = key.as_ref().map(|key| format!(", from {}", quoted([key])));
            Some(counted(count?, noun) + &source.unwrap_or_default())
        };
        let donors =
            line(self.donors, "donor", &self.donor_key).or(Some("no column of donors".into()));
        chain(donors, line(self.samples, "sample", &self.sample_key)).collect()
    }

    fn factors(&self) -> Vec<String> {
        let level = |(label, size): (&String, &Size)| {
            let size = Size { donors: size.donors.filter(|_| self.donors > Some(1)), ..*size };
            let label = if label.is_empty() { "missing".into() } else { plain(label) };
            format!("{label} ({})", sizes(size)[0])
        };
        let line = |(name, factor): (&String, &Factor)| {
            let levels = listed(factor.levels.iter().map(level))?;
            let repeats = self.factors.iter().filter(|(_, one)| one.same_as.as_ref() == Some(name));
            let repeats = listed(repeats.map(|(repeat, _)| plain(repeat)));
            let repeats = repeats.map_or(String::new(), |names| format!("\n    same as {names}"));
            Some(format!("{}: {levels}{repeats}", self.heading(name)))
        };
        self.factors.iter().filter(|(_, one)| one.same_as.is_none()).filter_map(line).collect()
    }

    fn other_columns(&self) -> Vec<String> {
        let shown =
            || chain!(self.factors.keys(), self.tags.keys(), &self.donor_key, &self.sample_key);
        let others = self.obs.iter().filter(|(name, _)| !shown().contains(name));
        let (labelled, rest): (Vec<_>, Vec<_>) =
            others.partition(|(_, one)| one.kind.as_deref() == Some("categorical"));
        let labelled = (labelled.iter())
            .map(|(name, one)| format!("{} ({})", plain(name), counted(one.levels.len(), "level")))
            .reduce(|list, next| format!("{list}, {next}"));
        chain(labelled, listed(rest.iter().map(|(name, _)| plain(name)))).collect()
    }

    /// The pairs that the list of factors does not already show to be the same.
    fn confounded(&self) -> Vec<String> {
        let pairs =
            self.confounded.iter().filter(|one| self.factors[&one.factors[1]].same_as.is_none());
        let lines = pairs.map(|pair| {
            let partly = format!("partly ({:.0}%)", 100.0 * pair.strength);
            let extent = if pair.complete { "completely" } else { &partly };
            format!("{} and {}: {extent}", plain(&pair.factors[0]), plain(&pair.factors[1]))
        });
        lines.collect()
    }

    fn terms(&self) -> Vec<String> {
        let lines = self.terms.iter().filter_map(|(column, terms)| {
            let others = terms.iter().filter(|(_, term)| term.kind != Kind::Disease);
            let others = listed(others.map(|(label, term)| match label == term.label {
                true => format!("{} ({})", term.label, term.id),
                false => format!("{} = {} ({})", plain(label), term.label, term.id),
            }))?;
            Some(format!("{}: {others}", plain(column)))
        });
        lines.collect()
    }

    fn diseases(&self) -> Vec<String> {
        let labelled = self.terms.iter().flat_map(|(column, terms)| {
            let source = move |label| format!("{} in {}", quoted([label]), plain(column));
            terms.iter().map(move |(label, term)| (*term, source(label)))
        });
        let in_title = self.series.as_ref().and_then(|series| series.disease);
        chain(labelled, in_title.map(|term| (term, "the series' title".into())))
            .filter(|(term, _)| term.kind == Kind::Disease)
            .unique_by(|(term, _)| term.id)
            .map(|(term, from)| format!("{} {}, from {from}", term.plain_id(), term.label))
            .collect()
    }

    fn phenotypes(&self) -> Vec<String> {
        let steps = |order: &Vec<String>| order.iter().map(|label| plain(label)).join(" < ");
        let lines = self.phenotypes.iter().map(|one| {
            let scale = one.phenotype_order.as_ref().map_or("a number".into(), steps);
            format!("{}: {scale}", plain(&one.phenotype_key))
        });
        lines.collect()
    }
}

/// Nothing, where there are no lines.
fn section(heading: &str, lines: &[String], most: usize) -> String {
    let more =
        lines.get(most).map(|_| format!("and {} more, which --json lists", lines.len() - most));
    let shown = lines.iter().take(most).chain(&more).join("\n  ");
    if lines.is_empty() { String::new() } else { format!("\n{heading}\n  {shown}\n") }
}

fn reasons<T>(groups: &[T], rejected: &[String], most: usize) -> String {
    section(if groups.is_empty() { "No valid groups found" } else { "Not valid" }, rejected, most)
}

/// Donors, samples and cells, as far as they are known.
fn sizes(Size { donors, samples, cells }: Size) -> Vec<String> {
    let adds_samples = donors != Some(samples) && (samples > 0 || cells.is_none());
    // The rows of bulk data are its samples.
    let cells = cells.filter(|&cells| cells != samples);
    let counts = [(donors, "donor"), (adds_samples.then_some(samples), "sample"), (cells, "cell")];
    counts.into_iter().filter_map(|(count, noun)| Some(counted(count?, noun))).collect()
}

fn group(group: &Group) -> String {
    let Group { number, control, case, filter, baseline, paired_donors, .. } = group;
    let side = |side: &Side| format!("{} ({})", quoted(&side.labels), sizes(side.size).join(", "));
    let unstated = "perturbation, by a method that is not stated";
    let method = group.method.map_or(unstated.into(), |method| method.to_string());
    let change = baseline.first().map(|(visit, first)| {
        let (first, later) = (quoted([first]), quoted(&filter[visit][..1]));
        format!("each donor's change in {} from {first} to {later}", plain(visit))
    });
    let matched = stratum(filter.iter().filter(|(column, _)| !baseline.contains_key(*column)));
    let accessions = |name: &str, side: &Side| {
        let own = side.sample_ids.iter().filter(|id| id.starts_with("GSM"));
        Some(format!("{name}: {}", listed(own.map(|id| plain(id)))?))
    };
    let paired = format!("{} among both cases and controls", counted(*paired_donors, "donor"));
    let mut lines = chain!(
        [format!("{number}. {}: {} v {}", plain(&group.disease_key), side(case), side(control))],
        group.target.map(|target| format!("{target} {method}")),
        change,
        matched.map(|labels| format!("matched on {labels}")),
        accessions("case", case),
        accessions("control", control),
        (*paired_donors > 0).then_some(paired),
        group.warnings.clone(),
    );
    lines.join("\n     ")
}
