//! Reads the lines of a count table into the spool.

use genesift_core::text::stream::Rows;
use itertools::Itertools;

use super::columns::Columns;
use super::notation::Notation;
use crate::features::{Feature, is_gene};
use crate::findings::any_of;
use crate::read::{LENGTHS_ROW, Reader};
use crate::{Result, names};

/// The rows in which HTSeq and STAR count the reads that are no gene's.
const UNASSIGNED: [&str; 9] = [
    "no_feature",
    "ambiguous",
    "too_low_aQual",
    "not_aligned",
    "alignment_not_unique",
    "N_unmapped",
    "N_multimapping",
    "N_noFeature",
    "N_ambiguous",
];
/// The rows that people add. Both are arrays, since every line is compared with them.
const TOTALS: [&str; 8] =
    ["total", "totals", "grandtotal", "totalcounts", "totalreads", "sum", "colsums", "librarysize"];

#[derive(Default)]
pub struct Body {
    pub features: Vec<Feature>,
    /// One for each column of counts, and one for each line.
    pub across: Vec<Tally>,
    pub down: Vec<Tally>,
}

/// What a line or a column holds.
#[derive(Default)]
pub struct Tally {
    pub name: String,
    pub total: f64,
    pub largest: f64,
    pub nonzeros: usize,
    /// Its empty cells.
    pub gaps: usize,
    /// What the summary rows count beside its total.
    pub unassigned: f64,
}

struct Line {
    number: usize,
    name: String,
    feature: Feature,
    values: Vec<Option<f64>>,
    length: Option<f64>,
}

impl Body {
    pub fn read(reader: &mut Reader, mut lines: Rows, columns: &Columns) -> Result<Self> {
        let mut body = Self::default();
        for name in columns.counts.iter().map(|&column| &columns.layout.header[column]) {
            body.across.push(Tally { name: name.clone(), ..Tally::default() });
            body.features.extend(columns.are_genes.then(|| columns.feature(name)));
        }
        let mut notation = Notation { columns, decimal_mark: None };
        let (mut summaries, mut blank) = (Vec::new(), Vec::new());
        // The last line waits, since it may add up the others under any name.
        let mut last = None;
        while let Some((number, cells)) = lines.next_row()? {
            if !columns.layout.is_body(number, &cells) {
                continue;
            }
            let text = |at: Option<usize>| at.and_then(|at| cells.get(at)).map_or("", |text| text);
            let [id, symbol] = [columns.id, columns.symbol].map(text);
            let mut titles = [cells[0], id, symbol].into_iter().filter(|t| !t.is_empty()).dedup();
            if let Some(name) = titles.clone().find(|own| TOTALS.contains(&&*names::folded(own))) {
                summaries.push(name.to_owned());
                continue;
            }
            columns.check_width(number, &cells, reader.shown())?;
            let mut read = |&column: &usize| notation.read(reader, cells[column], number, column);
            let values: Vec<_> = columns.counts.iter().map(&mut read).collect::<Result<_>>()?;
            if let Some(name) = titles.find(|name| is_unassigned(name)) {
                summaries.push(name.to_owned());
                for (column, reads) in body.across.iter_mut().zip(values) {
                    column.unassigned += reads.unwrap_or(0.0);
                }
                continue;
            }
            let length = columns.length.as_ref().map(read).transpose()?.flatten();
            let name = [symbol, id].into_iter().find(|name| !name.is_empty());
            let name = name.map_or_else(|| format!("line {number}"), str::to_owned);
            let feature = Feature::new(id, if id.is_empty() { &name } else { symbol }, "");
            if values.iter().all(Option::is_none) {
                blank.push(name);
            } else if let Some(line) = last.replace(Line { number, name, feature, values, length })
            {
                body.add(reader, line, columns)?;
            }
        }
        match last {
            Some(line) if body.is_added_up_by(&line) => summaries.push(line.name),
            Some(line) => body.add(reader, line, columns)?,
            None => {}
        }
        for (rows, what) in [(summaries, "rows of totals"), (blank, "rows without any value")] {
            if let Some(rows) = any_of(rows) {
                reader.note(format!("{what} were left out ({rows})"));
            }
        }
        Ok(body)
    }

    fn is_added_up_by(&self, line: &Line) -> bool {
        let equals = |total: fn(&Tally) -> f64| {
            let mut pairs = line.values.iter().zip(&self.across);
            pairs.all(|(value, sum)| value.is_some_and(|value| (value - total(sum)).abs() <= 0.5))
        };
        self.down.len() > 1
            && !is_gene(line.feature.name())
            && self.across.iter().any(|sum| sum.total > 0.0)
            && (equals(|sum| sum.total) || equals(|sum| sum.total + sum.unassigned))
    }

    fn add(&mut self, reader: &mut Reader, line: Line, columns: &Columns) -> Result<()> {
        self.features.extend((!columns.are_genes).then_some(line.feature));
        reader.check_features(self.features.len())?;
        let (down, mut tally) = (self.down.len(), Tally { name: line.name, ..Tally::default() });
        for (across, &value) in line.values.iter().enumerate().filter(|(_, own)| **own != Some(0.0))
        {
            tally.add(value);
            self.across[across].add(value);
            let at = if columns.are_genes { [down, across] } else { [across, down] };
            let place = || columns.layout.place(line.number, columns.counts[across]);
            match value {
                Some(value) => reader.push(at, value, place)?,
                None => reader.store(at, f32::NAN)?,
            }
            if let Some(length) = value.and(line.length).filter(|length| length.is_finite()) {
                // A transcript that is shorter than the fragments has a length of 0.
                reader.store([LENGTHS_ROW as usize, down], length.max(1.0) as f32)?;
            }
        }
        self.down.push(tally);
        Ok(())
    }
}

impl Tally {
    /// Takes a cell that is not zero.
    fn add(&mut self, value: Option<f64>) {
        self.total += value.unwrap_or(0.0);
        self.largest = self.largest.max(value.unwrap_or(0.0));
        self.nonzeros += usize::from(value.is_some());
        self.gaps += usize::from(value.is_none());
    }
}

fn is_unassigned(name: &str) -> bool {
    name.starts_with("__") || UNASSIGNED.iter().any(|known| known.eq_ignore_ascii_case(name))
}
