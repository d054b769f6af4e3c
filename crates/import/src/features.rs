//! The features of every sample, joined into one var.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use genesift_anndata::{Column, Frame, MEASURED_IN_ALL, OtherFeatures};
use genesift_core::genes::{lookup, lookup_mouse, symbol_of_ncbi_id};
use itertools::Itertools;

use crate::{Result, labels, names};

const GENE_EXPRESSION: &str = "Gene Expression";
const FEATURE_TYPES: &str = "feature_types";

/// What a file does not say is empty.
#[derive(Clone, Debug, Default)]
pub struct Feature {
    pub id: String,
    pub symbol: String,
    pub kind: String,
    pub genome: String,
    /// Whether some sample has no value for it.
    pub has_gaps: bool,
}

impl Feature {
    /// Files put ids where symbols belong, and the reverse, and repeat the one that they have.
    pub fn new(id: &str, symbol: &str, kind: &str) -> Self {
        let lacks_symbol = ["NA", "-", "nan"].contains(&symbol) && !id.is_empty();
        let symbol = if lacks_symbol { "" } else { symbol };
        let (id, symbol) = match (id, symbol) {
            (_, "") if is_digits(id) => (id, ""),
            (name, "") | ("", name) if is_ensembl_id(name) => (name, ""),
            (name, "") | ("", name) => ("", name),
            _ if id == symbol => return Self::new(id, "", kind),
            _ if is_ensembl_id(symbol) && !is_ensembl_id(id) => (symbol, id),
            _ => (id, symbol),
        };
        let known = (symbol.is_empty() && is_digits(id)).then(|| symbol_of_ncbi_id(id)).flatten();
        let symbol = known.unwrap_or(symbol).into();
        let kind = if kind.is_empty() { GENE_EXPRESSION } else { kind };
        Self { id: id.into(), symbol, kind: kind.into(), ..Self::default() }
    }

    pub fn name(&self) -> &str {
        if self.symbol.is_empty() { &self.id } else { &self.symbol }
    }

    /// Releases of one annotation differ in the versions of their ids.
    fn stable_id(&self) -> &str {
        match self.id.split_once('.') {
            Some((id, version)) if is_ensembl_id(id) && is_digits(version) => id,
            _ => &self.id,
        }
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_ensembl_id(name: &str) -> bool {
    let digits = name.trim_start_matches(|c: char| c.is_ascii_uppercase());
    name.starts_with("ENS") && digits.get(..11).is_some_and(is_digits)
}

/// Whether this is an Ensembl id, or a human or mouse symbol.
pub fn is_gene(name: &str) -> bool {
    is_ensembl_id(name) || lookup(name).or_else(|| lookup_mouse(name)).is_some()
}

/// For each feature, whether it measures a gene's expression.
pub fn are_genes(features: &[Feature]) -> Vec<bool> {
    let kinds = Column::text(features.iter().map(|feature| feature.kind.clone()).collect());
    let var = Frame::numbered(features.len(), vec![(FEATURE_TYPES.into(), kinds)]);
    let others = var.ok().and_then(|var| OtherFeatures::of(&var));
    (0..features.len()).map(|at| others.as_ref().is_none_or(|own| !own.is_other[at])).collect()
}

/// Where each of a sample's features lies in var. Samples of one annotation share one.
pub type Positions = Rc<[u32]>;

#[derive(Default)]
pub struct Union {
    pub features: Vec<Feature>,
    by_id: HashMap<String, Vec<usize>>,
    by_symbol: HashMap<String, Vec<usize>>,
    distinct: HashSet<Positions>,
}

impl Union {
    /// Features are the same if their ids are or, where ids cannot be compared, their symbols.
    pub fn add(&mut self, features: &[Feature]) -> Positions {
        let mut is_taken = vec![false; self.features.len()];
        let position = |feature: &Feature| {
            let at = self.find(feature, &is_taken).unwrap_or_else(|| {
                let (kind, genome) = (feature.kind.clone(), feature.genome.clone());
                let has_gaps = !self.distinct.is_empty();
                self.features.push(Feature { kind, genome, has_gaps, ..Feature::default() });
                is_taken.push(true);
                self.features.len() - 1
            });
            self.learn_names(at, feature);
            is_taken[at] = true;
            self.features[at].has_gaps |= feature.has_gaps;
            at as u32
        };
        let positions: Positions = features.iter().map(position).collect();
        self.features.iter_mut().zip(is_taken).for_each(|(own, taken)| own.has_gaps |= !taken);
        self.distinct.insert(positions.clone());
        self.distinct.get(&positions).cloned().unwrap_or(positions)
    }

    fn find(&self, feature: &Feature, is_taken: &[bool]) -> Option<usize> {
        let is_free = |&&at: &&usize| !is_taken[at] && self.features[at].kind == feature.kind;
        let scheme = |one: &Feature| (!one.id.is_empty()).then(|| is_ensembl_id(&one.id));
        let has_no_rival_id = |&&at: &&usize| {
            scheme(&self.features[at]).is_none_or(|own| Some(own) != scheme(feature))
        };
        let by_id = self.by_id.get(feature.stable_id()).and_then(|own| own.iter().find(is_free));
        let by_symbol =
            || self.by_symbol.get(&feature.symbol)?.iter().filter(is_free).find(has_no_rival_id);
        by_id.or_else(by_symbol).copied()
    }

    fn learn_names(&mut self, at: usize, feature: &Feature) {
        let known = &mut self.features[at];
        if known.id.is_empty() && !feature.id.is_empty() {
            known.id.clone_from(&feature.id);
            self.by_id.entry(feature.stable_id().into()).or_default().push(at);
        }
        if known.symbol.is_empty() && !feature.symbol.is_empty() {
            known.symbol.clone_from(&feature.symbol);
            self.by_symbol.entry(feature.symbol.clone()).or_default().push(at);
        }
    }

    /// With the index and the columns that scanpy gives 10x data.
    pub fn var(&self) -> Result<Frame> {
        let all = |field: fn(&Feature) -> &str| self.features.iter().map(field);
        let categorical = |field| {
            let labels = labels::collect(all(field).map(Some));
            Column::categorical(labels.levels, labels.codes)
        };
        let mut index = all(Feature::name).map_into().collect_vec();
        names::make_unique(&mut index);
        let mut columns = Vec::new();
        if self.features.iter().any(|feature| !feature.id.is_empty()) {
            columns.push(("gene_ids".into(), Column::text(all(|f| &f.id).map_into().collect())));
        }
        columns.push((FEATURE_TYPES.into(), categorical(|feature| &feature.kind)?));
        if self.features.iter().any(|feature| !feature.genome.is_empty()) {
            columns.push(("genome".into(), categorical(|feature| &feature.genome)?));
        }
        let in_all = self.features.iter().map(|feature| !feature.has_gaps).collect();
        columns.push((MEASURED_IN_ALL.into(), Column::booleans(in_all)));
        Ok(Frame::from_columns(index, columns)?)
    }
}
