//! Names a file's features from all the columns of var that can.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::Error;
use super::column::Reading;
use super::refusal::require_human;
use super::table::{Match, Route, table};
use super::{Gene, NameColumn, organism, spelling};

/// The genes behind a file's features.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resolution {
    /// One per feature. Several features may share a gene.
    pub genes: Vec<Option<Gene>>,
    /// How the names were resolved, for the run record.
    pub report: NameReport,
    /// What the user should know, as sentences.
    pub warnings: Vec<String>,
    /// Unnamed features that may be former names of genes that other features have.
    pub(crate) doubtful: Vec<Doubtful>,
}

/// A feature whose name several genes have had, or that is only an alias.
#[derive(Clone, Debug)]
pub(crate) struct Doubtful {
    pub feature: usize,
    pub name: String,
    pub genes: &'static [Gene],
}

/// The kind of name that identified the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IdType {
    /// Gene symbols.
    Symbol,
    /// Ensembl gene ids.
    Ensembl,
}

/// How a file's features were named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NameReport {
    /// The columns of var that named a feature, the one that named most first.
    pub columns: Vec<String>,
    /// What the first of those columns holds.
    pub id_type: IdType,
    /// Features in the file, without those that are not gene expression.
    pub features: usize,
    /// Distinct genes among them.
    pub genes: usize,
    /// Features whose symbol in the file is not the current one.
    pub renamed: usize,
    /// Features whose gene an earlier feature also has.
    pub merged: usize,
    /// Features without an HGNC symbol.
    pub unnamed: usize,
    /// What the file calls those, in its order.
    pub unnamed_features: Vec<String>,
}

/// A feature's gene, and the position among the sources of the column that named it.
type Naming = Option<(Gene, usize)>;

/// Finds the gene of every feature, given var's index and text columns.
///
/// The column that names most genes leads, unless `symbol_key` chooses one, and every column that
/// agrees with it fills its gaps. Where columns differ on a feature, the chosen column wins, and
/// otherwise an Ensembl id wins over a symbol, since symbols get reassigned.
///
/// # Errors
///
/// If `symbol_key` is not a column of gene names, or the features are mostly not human genes.
pub fn resolve(columns: &[NameColumn], symbol_key: Option<&str>) -> Result<Resolution, Error> {
    let features = columns.first().map_or(0, |index| index.values.len());
    if features == 0 {
        return Err(Error::NoFeatures);
    }
    let sources = sources(columns, symbol_key)?;
    let mut namings: Vec<Naming> =
        (0..features).map(|feature| best_match(&sources, feature, symbol_key.is_some())).collect();
    settle_doubtful_names(&sources, &mut namings);
    let genes: Vec<_> = namings.iter().map(|naming| naming.map(|(gene, _)| gene)).collect();
    require_human(&genes, &sources[0], columns)?;
    let report = report(&sources, &namings);
    let mut warnings = warnings(&sources, &genes, &report);
    warnings.extend(organism::check(columns, &genes));
    let doubt = |feature: usize| {
        let mut names = sources.iter().map(|source| source.name(feature));
        let name = names.find(|name| !table().candidates(name).is_empty())?;
        Some(Doubtful { feature, name: name.into(), genes: table().candidates(name) })
    };
    let doubtful = (0..features).filter(|&at| genes[at].is_none()).filter_map(doubt).collect();
    Ok(Resolution { genes, report, warnings, doubtful })
}

/// The leading column, then those that agree with it.
fn sources<'a>(columns: &'a [NameColumn], key: Option<&str>) -> Result<Vec<Reading<'a>>, Error> {
    let mut others: Vec<Reading> = columns.iter().map(Reading::of).collect();
    others.sort_by_key(|reading| Reverse(reading.genes));
    let mut lead = 0;
    if let Some(key) = key {
        lead = others.iter().position(|reading| reading.column.name == key).ok_or_else(|| {
            let choices = columns.iter().map(|column| column.name.clone()).collect();
            Error::UnknownColumn { key: key.into(), choices }
        })?;
        if 10 * others[lead].genes < others[0].genes {
            let better = others[0].column.name.clone();
            return Err(Error::WrongColumn { key: key.into(), better });
        }
    }
    let lead = others.remove(lead);
    others.retain(|other| other.agrees_with(&lead));
    others.insert(0, lead);
    Ok(others)
}

fn best_match(sources: &[Reading], feature: usize, lead_was_chosen: bool) -> Naming {
    let found = sources.iter().enumerate().filter_map(|(at, s)| Some((s.found(feature)?, at)));
    let trust = |&(found, at): &(Match, usize)| (lead_was_chosen && at > 0, found.route);
    found.min_by_key(trust).map(|(found, at)| (found.gene, at))
}

/// Resolves aliases, and previous symbols of several genes, by elimination: exactly one of the
/// genes that the name may mean must be missing from the file, and no other name may want it.
/// Of several missing genes, one whose symbol only lengthens the name is meant.
fn settle_doubtful_names(sources: &[Reading], namings: &mut [Naming]) {
    let mut taken = vec![false; Gene::count()];
    for (gene, _) in namings.iter().flatten() {
        taken[gene.index()] = true;
    }
    let mut claims: HashMap<Gene, Vec<(usize, usize)>> = HashMap::new();
    for feature in (0..namings.len()).filter(|&feature| namings[feature].is_none()) {
        let claim = sources.iter().enumerate().find_map(|(at, source)| {
            let name = source.name(feature);
            let mut free = table().candidates(name).to_vec();
            free.retain(|gene| !taken[gene.index()]);
            let lengthens = |gene: &Gene| gene.symbol().starts_with(name);
            if free.len() > 1 {
                free.retain(lengthens);
            }
            (free.len() == 1).then(|| (free[0], at))
        });
        if let Some((gene, at)) = claim {
            claims.entry(gene).or_default().push((feature, at));
        }
    }
    for (gene, claimants) in claims {
        if let [(feature, at)] = claimants[..] {
            namings[feature] = Some((gene, at));
        }
    }
}

fn report(sources: &[Reading], namings: &[Naming]) -> NameReport {
    let symbols = sources.iter().find(|source| !source.holds_ids());
    let mut named_by = vec![0_usize; sources.len()];
    let mut seen = vec![false; Gene::count()];
    let (mut renamed, mut merged, mut unnamed_features) = (0, 0, Vec::new());
    for (feature, naming) in namings.iter().enumerate() {
        let symbol = symbols.map(|source| source.name(feature)).filter(|name| !name.is_empty());
        let Some((gene, at)) = *naming else {
            unnamed_features.push(symbol.unwrap_or(sources[0].name(feature)).to_owned());
            continue;
        };
        named_by[at] += 1;
        renamed += usize::from(symbol.is_some_and(|symbol| symbol != gene.symbol()));
        merged += usize::from(std::mem::replace(&mut seen[gene.index()], true));
    }
    let mut used: Vec<usize> = (0..sources.len()).filter(|&at| named_by[at] > 0).collect();
    used.sort_by_key(|&at| Reverse(named_by[at]));
    let by_id = used.first().is_some_and(|&at| sources[at].holds_ids());
    NameReport {
        columns: used.iter().map(|&at| sources[at].column.name.clone()).collect(),
        id_type: if by_id { IdType::Ensembl } else { IdType::Symbol },
        features: namings.len(),
        genes: namings.len() - merged - unnamed_features.len(),
        renamed,
        merged,
        unnamed: unnamed_features.len(),
        unnamed_features,
    }
}

fn warnings(sources: &[Reading], genes: &[Option<Gene>], report: &NameReport) -> Vec<String> {
    let unnamed = || report.unnamed_features.iter().map(String::as_str);
    let mut warnings = Vec::from_iter(spelling::date_warning(unnamed()));
    if 2 * report.unnamed > report.features {
        warnings.push(format!(
            "{} of the file's {} features have no HGNC symbol (such as {}) and are not ranked.",
            report.unnamed,
            report.features,
            spelling::examples(unnamed()),
        ));
    }
    let conflicts = (0..genes.len()).filter(|&feature| {
        let mut found = sources.iter().filter_map(|source| source.found(feature));
        found.any(|found| found.route <= Route::Symbol && Some(found.gene) != genes[feature])
    });
    // Annotation releases differ on a few genes in a thousand; more suggests a faulty column.
    let conflicts = conflicts.count();
    if 50 * conflicts > report.features {
        warnings.push(format!(
            "The columns of var name different genes for {conflicts} features; {:?} was followed, \
             and gene_symbol_key chooses another.",
            report.columns[0],
        ));
    }
    warnings
}
