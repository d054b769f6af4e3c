//! Gold sets: the genes at or above the 95th percentile of a disease's nonzero Open Targets scores.

mod bulk;
mod export;
mod gold;
mod service;
mod table;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use genesift_core::files::Guard;
use genesift_core::genes::lookup_in_any_case;
use genesift_core::results::ResultTable;
use genesift_core::text::Table;
use serde::{Deserialize, Serialize};
pub use service::Service;

use crate::files::{self, Place};
use crate::{Error, Result};

const MANIFEST_FILE: &str = "ground_truth_manifest.json";
const GENES_FILE: &str = "ground_truth_genes.csv";
const UNKNOWN: &str = "unknown";

/// A gold set and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Truth {
    /// The source and the rule.
    pub manifest: Manifest,
    /// The gold genes, highest score first.
    pub genes: Vec<GoldGene>,
}

/// A member of a gold set.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldGene {
    /// The current HGNC symbol, or the source's name for a gene that has none.
    pub gene: String,
    name_in_source: String,
    /// Its overall association score, unless the source is a plain list.
    pub score: Option<f64>,
}

/// The content of `ground_truth_manifest.json`. Text that the source does not state is `unknown`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "docs/evaluation.md describes each key")]
pub struct Manifest {
    pub format_version: u32,
    pub disease_id: String,
    pub release: String,
    pub query_date: String,
    pub gene_count: usize,
    pub score_threshold: Option<f64>,
    #[serde(default)]
    pub missing: BTreeMap<String, String>,
    pub nonzero_scores: Option<usize>,
    pub tied_at_threshold: Option<usize>,
    pub tie_rule: String,
    pub approximate: bool,
    pub source: String,
    pub sha256: String,
    pub warnings: Vec<String>,
}

/// What the user knows of a file that the file may not state.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The disease's ontology id. Bulk files need it, to pick the rows.
    pub disease_id: Option<String>,
    /// The Open Targets release.
    pub release: Option<String>,
    /// The day of the download, as `YYYY-MM-DD`.
    pub query_date: Option<String>,
}

/// One row of a source.
struct Association {
    name: String,
    id: Option<String>,
    score: Option<f64>,
}

/// A source's rows, before the cut.
struct Source {
    description: String,
    provenance: Provenance,
    rows: Vec<Association>,
    incomplete: bool,
    warnings: Vec<String>,
}

impl Truth {
    /// Asks an Open Targets GraphQL service for all of a disease's targets.
    pub fn fetch(disease_id: &str, service: &Service) -> Result<Self> {
        gold::cut(service.associations(&checked_id(disease_id)?)?)
    }

    /// Builds the set from a web export, a table of genes and scores, a plain list of genes, or
    /// bulk parquet files (one, or a folder of them).
    pub fn from_file(path: &Path, known: &Provenance) -> Result<Self> {
        let disease_id = known.disease_id.as_deref().map(checked_id).transpose()?;
        let query_date = known.query_date.as_deref().map(checked_date).transpose()?;
        let read = if bulk::is_bulk(path) { bulk::read } else { table::read };
        let mut source = read(path, disease_id.as_deref())?;
        let stated = &mut source.provenance;
        for (what, stated, known) in [
            ("disease id", &mut stated.disease_id, disease_id),
            ("release", &mut stated.release, known.release.clone()),
            ("query date", &mut stated.query_date, query_date),
        ] {
            let Some(known) = known else { continue };
            if let Some(other) = stated.replace(known.clone()).filter(|other| *other != known) {
                source.warnings.push(format!(
                    "The source gives the {what} as {other}, but {known} was recorded, as asked."
                ));
            }
        }
        gold::cut(source)
    }

    /// Reads a folder that [`Truth::write`] made, or else builds the set as [`Truth::from_file`].
    pub fn open(path: &Path, known: &Provenance) -> Result<Self> {
        match path.parent() {
            _ if path.join(MANIFEST_FILE).exists() => Self::read_folder(path),
            Some(folder) if path.ends_with(MANIFEST_FILE) || path.ends_with(GENES_FILE) => {
                Self::read_folder(folder)
            }
            _ => Self::from_file(path, known),
        }
    }

    /// Fails now if [`Truth::write`] would be refused.
    pub fn check_folder(folder: &Path, guard: &Guard) -> Result<()> {
        files::check(&[Self::place(folder)], guard).map(drop)
    }

    /// Writes `ground_truth_manifest.json` and `ground_truth_genes.csv` into a folder.
    pub fn write(&self, folder: &Path, guard: &Guard) -> Result<()> {
        files::write(&[Self::place(folder)], self.texts(), guard)
    }

    pub(crate) fn place(folder: &Path) -> Place {
        let files = [GENES_FILE, MANIFEST_FILE].map(|name| folder.join(name)).into();
        Place { files, key: "tie_rule", superseded: Vec::new() }
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        let genes = ResultTable::new(&self.genes)
            .column("gene", "Its current symbol, if it has one.", |gold| &gold.gene)
            .column("name_in_source", "What the source calls it.", |gold| &gold.name_in_source)
            .column("score", "Its overall association score.", |gold| gold.score);
        vec![genes.to_csv(), files::json(&self.manifest)]
    }

    fn read_folder(folder: &Path) -> Result<Self> {
        let manifest: Manifest = files::read_versioned(&folder.join(MANIFEST_FILE), "manifest")?;
        let path = folder.join(GENES_FILE);
        let table = Table::read(&path, &["gene", "name_in_source", "score"])?;
        let (gene, source) = (table.require(&["gene"])?, table.require(&["name_in_source"])?);
        let scores = table.numbers(table.require(&["score"])?)?;
        // Resolved again, because symbols may have changed since the folder was written.
        let current = |name| lookup_in_any_case(name).map_or(name, |gene| gene.symbol());
        let genes: Vec<_> = std::iter::zip(table.rows(), scores)
            .map(|(row, score)| GoldGene {
                gene: current(row.get(gene)).to_owned(),
                name_in_source: row.get(source).to_owned(),
                score,
            })
            .collect();
        if gold::hash(&genes) != manifest.sha256 {
            let problem = "does not match the hash in its manifest; run `rank truth` again";
            return Err(Error::content(&path, problem));
        }
        Ok(Self { manifest: manifest.explained(), genes })
    }
}

impl Manifest {
    fn explained(mut self) -> Self {
        let id = if self.disease_id == UNKNOWN { "ID" } else { &self.disease_id };
        let fetch = format!("`rank truth --disease {id} --out DIR` fetches a set that has one");
        for (key, value, option) in [
            ("release", &self.release, "--release YY.MM"),
            ("query_date", &self.query_date, "--query-date YYYY-MM-DD"),
        ] {
            if value == UNKNOWN {
                let why = format!(
                    "The source states none. {fetch}; if you know it, `rank truth --from FILE \
                     {option} --out DIR` records it."
                );
                self.missing.insert(key.to_owned(), why);
            }
        }
        if self.score_threshold.is_none() {
            let why = format!("The source is a list with no scores. {fetch}.");
            self.missing.insert("score_threshold".to_owned(), why);
        }
        self
    }
}

impl Display for Manifest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} gold genes", self.gene_count)?;
        if let Some(threshold) = self.score_threshold {
            write!(f, " at or above {threshold:.6}")?;
        }
        let approximate = if self.approximate { ", approximate" } else { "" };
        write!(f, " (disease {}, release {}{approximate})", self.disease_id, self.release)
    }
}

/// An ontology id as Open Targets spells it.
pub(crate) fn checked_id(id: &str) -> Result<String> {
    let plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric());
    match id.trim().split_once(['_', ':']) {
        Some((ontology, number))
            if plain(ontology) && plain(number) && number.contains(|c: char| c.is_numeric()) =>
        {
            let is_orphanet = ontology.eq_ignore_ascii_case("orphanet");
            let ontology = if is_orphanet { "Orphanet".into() } else { ontology.to_uppercase() };
            Ok(format!("{ontology}_{number}"))
        }
        _ => Err(Error::Input(format!(
            "{id:?} is not a disease id; copy one such as MONDO_0000001 from the address of the \
             disease's Open Targets page."
        ))),
    }
}

fn checked_date(date: &str) -> Result<String> {
    let day = date.parse::<chrono::NaiveDate>().ok().filter(|_| date.find('-') == Some(4));
    day.map(|day| day.to_string()).ok_or_else(|| {
        Error::Input(format!("The query date {date:?} is not a date; write it as YYYY-MM-DD."))
    })
}
