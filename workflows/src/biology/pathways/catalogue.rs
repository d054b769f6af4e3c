//! The sets that a run tests: the built-in ones and the user's, cut down to its genes.

use std::ops::RangeInclusive;
use std::path::Path;

use genesift_core::Findings;
use genesift_core::gene_sets::{GeneSet, from_gmt, go, reactome};
use genesift_core::genes::{Gene, lookup_mouse};
use genesift_core::text::{parse_gmt, quoted, read_text};

use super::network;
use crate::cohort::Stratum;
use crate::{Cohort, Params, Result};

/// Smaller built-in sets are mostly one gene's many functions, and larger ones say nothing definite.
const BUILT_IN_SIZES: RangeInclusive<usize> = 10..=500;
const LEAST_OF_A_USERS: usize = 5;
/// Sets are near-identical where this share of the genes in either is in both.
const SAME: f32 = 0.5;

pub(crate) struct Catalogue {
    pub(super) sets: Vec<Set>,
    pub(super) collections: Vec<String>,
    pub(super) findings: Findings,
}

pub(super) struct Set {
    pub name: String,
    pub collection: usize,
    /// Positions among the cohort's genes, with their weights.
    pub members: Vec<(u16, f32)>,
}

impl Set {
    /// The genes that it needs in a cell type.
    pub fn least_genes(&self) -> usize {
        if self.collection == 0 { *BUILT_IN_SIZES.start() } else { LEAST_OF_A_USERS }
    }
}

impl Catalogue {
    pub fn new(cohort: &Cohort, params: &Params) -> Result<Self> {
        let mut position_of = vec![None; Gene::count()];
        for ((gene, total), at) in cohort.genes.iter().zip(cohort.gene_totals()).zip(0..) {
            position_of[gene.index()] = (total >= Stratum::LEAST_COUNTS).then_some(at);
        }
        let set = |collection, name: &String, members: &mut dyn Iterator<Item = (Gene, f32)>| {
            let members =
                members.filter_map(|(gene, weight)| Some((position_of[gene.index()]?, weight)));
            Set { name: name.clone(), collection, members: members.collect() }
        };
        let plain =
            |at, one: &GeneSet| set(at, &one.name, &mut one.genes.iter().map(|&gene| (gene, 1.0)));
        let built_in =
            go().iter().chain(reactome()).filter(|one| one.genes.len() >= *BUILT_IN_SIZES.start());
        let built_in = built_in
            .map(|one| plain(0, one))
            .filter(|one| BUILT_IN_SIZES.contains(&one.members.len()));
        let (mut sets, mut findings) = (Vec::from_iter(built_in), Findings::default());

        for (at, name) in params.pathways.iter().enumerate() {
            let path = Path::new(name);
            let text = match params.pathway_texts.as_ref().and_then(|texts| texts.get(at)) {
                Some(text) => text.clone(),
                None => read_text(&params.inside(path)?)?,
            };
            let (own, warnings): (Vec<Set>, _) = if network::is_one(&text, path) {
                let (sources, warnings) = network::parse(&text, path, cohort.names.organism)?;
                let of_source = |(name, targets): (String, Vec<_>)| {
                    set(at + 1, &name, &mut targets.into_iter())
                };
                (sources.into_iter().map(of_source).collect(), warnings)
            } else {
                let mut gmt = parse_gmt(&text, path)?;
                let names = gmt.sets.iter_mut().flat_map(|set| &mut set.genes);
                for name in names.filter(|_| !cohort.names.organism.is_human()) {
                    lookup_mouse(name).inspect(|gene| *name = gene.symbol().into());
                }
                let (listed, warnings) = from_gmt(&gmt);
                (listed.iter().map(|one| plain(at + 1, one)).collect(), warnings)
            };
            if own.is_empty() {
                let problem = "names no gene that is known; give a GMT file of HGNC symbols, or a table \
                               with the columns source, target and weight";
                return Err(genesift_core::Error::content(path, problem).into());
            }
            let (own, small): (Vec<_>, Vec<_>) =
                own.into_iter().partition(|one| one.members.len() >= LEAST_OF_A_USERS);
            let names = quoted(small.iter().map(|one| &one.name));
            let why =
                format!("fewer than {LEAST_OF_A_USERS} of their genes are expressed: {names}");
            findings.left_out(small.len(), "gene sets", why);
            findings.warnings.extend(warnings);
            sets.extend(own);
        }
        let collections = [vec!["builtin".into()], params.pathways.clone()].concat();
        Ok(Self { sets, collections, findings })
    }

    /// For each set, the one before it in `order` that stands for it, of the same collection.
    pub(super) fn near_identical(
        &self,
        order: impl Iterator<Item = usize>,
        genes: usize,
    ) -> Vec<Option<usize>> {
        let (mut same_as, mut standing) = (vec![None; self.sets.len()], Vec::<usize>::new());
        // For each gene, the places in `standing` of the sets that hold it, and whether they raise it.
        let mut holders = vec![Vec::<(usize, bool)>::new(); genes];
        for at in order {
            let (set, mut shared) = (&self.sets[at], vec![0; standing.len()]);
            for &(gene, weight) in &set.members {
                holders[usize::from(gene)]
                    .iter()
                    .for_each(|one| shared[one.0] += usize::from(one.1 == (weight > 0.0)));
            }
            let is_same = |&(&other, both): &(&usize, usize)| {
                let either = set.members.len() + self.sets[other].members.len() - both;
                self.sets[other].collection == set.collection && both as f32 >= SAME * either as f32
            };
            same_as[at] = standing.iter().zip(shared).find(is_same).map(|(&other, _)| other);
            if same_as[at].is_none() {
                set.members.iter().for_each(|one| {
                    holders[usize::from(one.0)].push((standing.len(), one.1 > 0.0))
                });
                standing.push(at);
            }
        }
        same_as
    }
}
