//! Ties a ranking and its effects to their record.
//!
//! The sums are of genes and values, not of bytes, so a table may be sorted, saved again by a
//! spreadsheet, or have its cell types renamed.

use std::path::Path;

use genesift_core::Error;
use genesift_core::files::stored_json;
use genesift_core::text::Table;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{BIOLOGY, EFFECTS, EVIDENCE};

const P_VALUE: &str = "p_value";

/// What a record says of one of its tables.
#[derive(Default, Serialize, Deserialize)]
struct Checksum {
    rows: usize,
    sum: u32,
    /// The sum of −ln p. A spreadsheet keeps three digits of a small p-value, so it need only be close.
    log_p: f64,
}

impl Checksum {
    fn add_p_value(&mut self, p_value: Option<f64>) {
        self.log_p -= p_value.map_or(0.0, |p| p.max(f64::MIN_POSITIVE).ln());
    }

    fn add(&mut self, table: RunTable, gene: &str, values: impl Iterator<Item = Option<f64>>) {
        let mut crc = libdeflater::Crc::new();
        crc.update(gene.as_bytes());
        for value in values.flatten() {
            match table {
                // A spreadsheet keeps fewer digits than a score has.
                RunTable::Ranking => crc.update(format!("{value:.2}").as_bytes()),
                // Adding zero drops the sign of a zero, as a spreadsheet does.
                RunTable::Effects => crc.update(&(value as f32 + 0.0).to_le_bytes()),
            }
        }
        self.rows += 1;
        self.sum = self.sum.wrapping_add(crc.sum());
    }
}

/// A table of a run that other commands read back.
#[derive(Clone, Copy, Debug)]
pub enum RunTable {
    /// The genes and their scores.
    Ranking,
    /// The fold changes, their errors and their p-values.
    Effects,
}

impl RunTable {
    /// Its key in the record, and the columns that are summed.
    fn described(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Ranking => ("ranking", &["score"]),
            Self::Effects => ("effects", &["log2_fold_change", "standard_error"]),
        }
    }

    /// Fails if `table`, read from `path`, is not the one that was written with `record`.
    /// Passes where there is no record, or one without checksums.
    pub fn verify(self, table: &Table, path: &Path, record: &Path) -> Result<(), Error> {
        let (key, numbers) = self.described();
        let stored = stored_json(record)["checksums"][key].take();
        let Ok(written) = serde_json::from_value::<Checksum>(stored) else { return Ok(()) };
        let gene = table.require(&["gene"])?;
        let column = |name: &&str| table.numbers(table.require(&[name])?);
        let columns = numbers.iter().map(column).collect::<Result<Vec<_>, _>>()?;
        let mut found = Checksum::default();
        for (at, row) in table.rows().iter().enumerate() {
            found.add(self, row.get(gene), columns.iter().map(|column| column[at]));
        }
        if written.log_p > 0.0 {
            column(&P_VALUE)?.into_iter().for_each(|p_value| found.add_p_value(p_value));
        }
        let (record, Checksum { rows, sum, log_p }) = (record.display(), written);
        let cause = if found.rows != rows {
            format!("has {} rows where {record} counts {rows}, so it was filtered", found.rows)
        } else if found.sum != sum || (found.log_p - log_p).abs() > 1e-3 * log_p {
            format!("has other values than {record} records, so it was rounded or edited")
        } else {
            return Ok(());
        };
        let way_out = "give the files as one run wrote them";
        Err(Error::content(path, format!("{cause}, or is from another run; {way_out}")))
    }

    /// Of the text as it is about to be written, which starts each row with the gene.
    fn checksum(self, text: &str) -> csv::Result<Checksum> {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers()?;
        let position = |name: &&str| header.iter().position(|own| own == *name);
        let columns = Vec::from_iter(self.described().1.iter().filter_map(position));
        let p_column = position(&P_VALUE);
        let (mut checksum, mut row) = (Checksum::default(), csv::StringRecord::new());
        while reader.read_record(&mut row)? {
            checksum.add(self, &row[0], columns.iter().map(|&at| row[at].parse().ok()));
            checksum.add_p_value(p_column.and_then(|at| row[at].parse().ok()));
        }
        Ok(checksum)
    }
}

/// The text of `.run.json`: `record`, and the checksums of the tables that go with it.
pub fn record_with_checksums(
    record: &impl Serialize,
    [ranking, evidence, effects]: [&str; 3],
    biology: &[String],
) -> String {
    #[derive(Serialize)]
    struct File<'a, T> {
        #[serde(flatten)]
        record: &'a T,
        checksums: Value,
    }
    let checksum = |table: RunTable, text| table.checksum(text).expect("rows have one width");
    let width =
        |text: &str| text.lines().next().map_or(0, |line| line.split([',', ';', '\t']).count());
    let tables = [(EVIDENCE, evidence), (EFFECTS, effects)].into_iter();
    let tables = tables.chain(BIOLOGY.into_iter().zip(biology.iter().map(String::as_str)));
    let checksums = json!({
        "ranking": checksum(RunTable::Ranking, ranking),
        "effects": checksum(RunTable::Effects, effects),
        "columns": Value::from_iter(tables.map(|(ending, text)| (ending, width(text)))),
    });
    serde_json::to_string_pretty(&File { record, checksums }).expect("every key is a string") + "\n"
}
