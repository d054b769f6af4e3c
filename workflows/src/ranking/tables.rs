//! The evidence and the effects as CSV.
//!
//! On one thread: callers are outside the run's pool, and a forked process has no global one.

use std::fmt::{self, Display, Write};

use genesift_text::spreadsheet_safe;

use super::{Direction, Effects, Evidence, RankedGene, Ranking};

const EVIDENCE: &str = "gene,rank,score,direction,log2_fold_change,cell_type,donor_agreement,\
                        expression,expression_control,expression_case,rank_without_annotation,\
                        gene_sets,worst_rank_without_one_donor,driving_donor";
/// These follow the ranks by workflow, so that the columns before them keep their places.
const MORE_EVIDENCE: &str =
    "fdr,changed_in,flags,score_evidence,score_context,score_prior,raised_by";
const EFFECTS: &str = "gene,cell_type,log2_fold_change,standard_error,p_value,fdr,\
                       expression_control,expression_case,donors_control,donors_case";

pub(super) fn evidence(ranking: &Ranking) -> String {
    let ranks: String =
        ranking.computed.iter().map(|workflow| format!(",rank_{workflow}")).collect();
    let rows = ranking.genes.iter().zip(&ranking.evidence).enumerate();
    let rows: String =
        rows.map(|(at, (gene, evidence))| evidence_row(at + 1, gene, evidence)).collect();
    format!("{EVIDENCE}{ranks},{MORE_EVIDENCE}\n{rows}")
}

fn evidence_row(rank: usize, gene: &RankedGene, evidence: &Evidence) -> String {
    let fixed = |value: Option<f32>| Field(value.map(Fixed));
    let flags: Vec<&str> = evidence.flags.iter().map(|flag| flag.name()).collect();
    let before: [&dyn Display; 14] = [
        &gene.gene,
        &rank,
        &gene.score,
        &Field(evidence.direction.map(|way| if way == Direction::Up { "up" } else { "down" })),
        &fixed(evidence.log2_fold_change),
        &Field(evidence.cell_type.as_deref().map(Label)),
        &fixed(evidence.donor_agreement),
        &Fixed(evidence.expression),
        &fixed(evidence.expression_control),
        &fixed(evidence.expression_case),
        &evidence.rank_without_annotation,
        &Label(&evidence.gene_sets.join("; ")),
        &Field(evidence.worst_rank_without_one_donor),
        &Field(evidence.driving_donor.as_deref().map(Label)),
    ];
    let after: [&dyn Display; 7] = [
        &Field(evidence.fdr.map(Probability)),
        &Label(&evidence.changed_in.join("; ")),
        &flags.join("; "),
        &evidence.score_evidence,
        &evidence.score_context,
        &evidence.score_prior,
        &evidence.raised_by,
    ];
    let ranks = evidence.workflow_ranks.iter().map(|rank| rank as &dyn Display);
    let mut row = String::with_capacity(256);
    push_row(&mut row, before.into_iter().chain(ranks).chain(after));
    row
}

pub(super) fn effects(effects: &Effects) -> String {
    let mut rows = format!("{EFFECTS}\n");
    for cell_type in &effects.cell_types {
        let name = Label(&cell_type.name).to_string();
        for effect in &cell_type.genes {
            let fields: [&dyn Display; 10] = [
                &effects.genes[effect.position].symbol(),
                &name,
                &Field(effect.log2_fold_change.map(Fixed)),
                &Field(effect.test.map(|test| Fixed(test.standard_error))),
                &Field(effect.test.map(|test| Probability(test.p_value))),
                &Field(effect.test.map(|test| Probability(test.fdr))),
                &Field(effect.log2_fold_change.map(|_| Fixed(effect.expression[0]))),
                &Field(effect.log2_fold_change.map(|_| Fixed(effect.expression[1]))),
                &effect.donors[0],
                &effect.donors[1],
            ];
            push_row(&mut rows, fields.into_iter());
        }
    }
    rows
}

fn push_row<'a>(table: &mut String, fields: impl Iterator<Item = &'a dyn Display>) {
    for field in fields {
        let _ = write!(table, "{field}");
        table.push(',');
    }
    table.pop();
    table.push('\n');
}

/// A value, or an empty field.
struct Field<T>(Option<T>);

impl<T: Display> Display for Field<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(out))
    }
}

/// Four decimals, by way of an integer, which is several times faster over a million fields.
struct Fixed(f32);

impl Display for Fixed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut units = (f64::from(self.0.abs()) * 1e4 + 0.5) as u64;
        let (mut text, mut start) = ([b'.'; 24], 24);
        while units > 0 || text.len() - start < "0.0000".len() {
            start -= 1;
            if text.len() - start != ".0000".len() {
                (text[start], units) = (b'0' + (units % 10) as u8, units / 10);
            }
        }
        if self.0 < 0.0 {
            start -= 1;
            text[start] = b'-';
        }
        out.write_str(str::from_utf8(&text[start..]).map_err(|_| fmt::Error)?)
    }
}

struct Probability(f64);

impl Display for Probability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.0 < 0.1 { write!(out, "{:.4e}", self.0) } else { Fixed(self.0 as f32).fmt(out) }
    }
}

/// A user's text, quoted as CSV needs and safe in a spreadsheet.
struct Label<'a>(&'a str);

impl Display for Label<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = spreadsheet_safe(self.0);
        match text.contains([',', '"', '\n', '\r']) {
            true => write!(out, "\"{}\"", text.replace('"', "\"\"")),
            false => out.write_str(&text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_read_back_as_they_were() {
        let mut row = String::new();
        let fields: [&dyn Display; 5] = [
            &Label("T, \"naive\"\n"),
            &Fixed(-0.03126),
            &Fixed(12.99999),
            &Probability(1.5e-200),
            &Field(None::<u8>),
        ];
        push_row(&mut row, fields.into_iter());
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(row.as_bytes());
        let read = reader.records().next().unwrap().unwrap();
        assert_eq!(read, vec!["T, \"naive\"\n", "-0.0313", "13.0000", "1.5000e-200", ""]);
    }
}
