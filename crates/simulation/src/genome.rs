//! The genes of a cohort: their names, their roles and their means in each cell type.

use std::iter::repeat_n;

use genesift_core::genes::Gene;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::Options;
use crate::random::{self, Purpose, Stream, factor, normal};

/// Co-expression programmes that have nothing to do with disease.
pub const BACKGROUND_PROGRAMMES: usize = 4;
const MARKERS_PER_TYPE: usize = 25;
/// A marker's level in other cell types, relative to its own.
const MARKER_LEAK: f64 = 0.01;
/// Standard deviations of log means: between genes, between cell types, and typically between
/// donors.
const GENE_SPREAD: f64 = 2.0;
const TYPE_SPREAD: f64 = 0.4;
const DONOR_SPREAD: f64 = 0.15;

/// The stems of the symbols of some families of homologous proteins, and how many of one are planted.
const FAMILIES: [&str; 8] = ["SLC25A", "RAB", "MMP", "CDH", "WNT", "KRT", "FGF", "ADAMTS"];
const FAMILY_GENES: usize = 20;

/// The one thing, if any, that a gene takes part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Marker { cell_type: usize },
    Background { programme: usize },
    Programme,
    Shift { up: bool },
    RareState,
    Rewiring,
    Family,
    Artefact,
    Batch { up: bool },
}

impl Role {
    /// The cell type that a planted effect is confined to, among `cell_types` shared ones.
    pub fn home(self, cell_types: usize) -> Option<usize> {
        let preferred = match self {
            Self::Programme | Self::Family | Self::Artefact => 0,
            Self::RareState => 1,
            Self::Rewiring => 2,
            Self::Shift { .. } => 3,
            _ => return None,
        };
        Some(preferred % cell_types)
    }

    /// Of two subtypes, the one that has this signal, if only one does.
    pub fn subtype(self) -> Option<usize> {
        match self {
            Self::Shift { .. } => Some(0),
            Self::RareState | Self::Rewiring => Some(1),
            _ => None,
        }
    }

    /// A gene with a role gets a mean count at which the role shows, at any depth of the others.
    fn draw_mean(self, stream: &mut Stream) -> f64 {
        let (low, high) = match self {
            Self::Plain => return factor(GENE_SPREAD, normal(stream).min(3.2)),
            Self::Marker { .. } => (1.0, 6.0),
            Self::RareState => (0.15, 0.5),
            Self::Rewiring => (0.5, 1.5),
            _ => (0.25, 1.0),
        };
        stream.gen_range(f64::ln(low)..f64::ln(high)).exp()
    }
}

pub struct Feature {
    pub gene: Gene,
    pub role: Role,
    /// How strongly the gene follows its role, around 1.
    pub weight: f64,
    /// The standard deviation of its log mean between donors.
    pub donor_spread: f64,
    mean: f64,
}

pub struct Genome {
    pub features: Vec<Feature>,
    /// Mean counts by cell type and gene. The last type is the one that only cases may have.
    pub means: Vec<Vec<f64>>,
    /// The make-up of ambient RNA: each gene's mean over the shared cell types.
    pub ambient: Vec<f64>,
}

impl Genome {
    pub fn new(options: &Options) -> Self {
        let stream = &mut random::stream(options.seed, Purpose::Genome, 0);
        let mut features: Vec<Feature> = draw_genes(options.genes, stream)
            .into_iter()
            .zip(roles(options))
            .map(|(gene, role)| Feature {
                gene,
                role,
                weight: stream.gen_range(0.75..1.25),
                donor_spread: DONOR_SPREAD * factor(0.4, normal(stream)),
                mean: role.draw_mean(stream) * if gene.is_protein_coding() { 1.0 } else { 0.1 },
            })
            .collect();
        features.shuffle(stream);
        if options.family > 0.0 {
            plant_family(&mut features, options.seed);
        }
        let means: Vec<_> = (0..=options.cell_types)
            .map(|cell_type| type_means(&features, cell_type, options.detected_genes, stream))
            .collect();
        let weights: Vec<f64> = (0..options.cell_types).map(type_weight).collect();
        let total: f64 = weights.iter().sum();
        let mean = |gene: usize| weights.iter().zip(&means).map(move |(w, m)| w * m[gene] / total);
        Self { ambient: (0..options.genes).map(|gene| mean(gene).sum()).collect(), features, means }
    }
}

/// A shared cell type's typical frequency, up to a constant: the first is the commonest.
pub fn type_weight(cell_type: usize) -> f64 {
    1.0 / (cell_type + 2) as f64
}

/// Nine in ten are protein-coding while those last. They come first, so they get the roles.
fn draw_genes(count: usize, stream: &mut Stream) -> Vec<Gene> {
    let (mut coding, mut others): (Vec<_>, Vec<_>) =
        Gene::all().partition(|gene| gene.is_protein_coding());
    coding.shuffle(stream);
    others.shuffle(stream);
    coding.truncate(count * 9 / 10);
    coding.into_iter().chain(others).take(count).collect()
}

/// Gives a family's genes their role, in the place of plain ones. It goes by their symbols, so it
/// owes nothing to any model of proteins.
fn plant_family(features: &mut [Feature], seed: u64) {
    let stream = &mut random::stream(seed, Purpose::Genome, 1);
    let stem = FAMILIES[seed as usize % FAMILIES.len()];
    let is_member = |gene: &Gene| {
        let number = gene.symbol().strip_prefix(stem).unwrap_or_default();
        gene.is_protein_coding() && number.trim_end_matches(['A', 'B']).parse::<u8>().is_ok()
    };
    let is_free =
        |gene: &Gene| features.iter().all(|one| one.gene != *gene || one.role == Role::Plain);
    let members = Vec::from_iter(Gene::all().filter(is_member).filter(is_free).take(FAMILY_GENES));
    for &gene in &members {
        let is_spare = |one: &Feature| one.role == Role::Plain && !members.contains(&one.gene);
        let place = features
            .iter()
            .position(|one| one.gene == gene)
            .or_else(|| features.iter().position(is_spare));
        let feature = &mut features[place.expect("most genes are plain")];
        (feature.gene, feature.role, feature.mean) =
            (gene, Role::Family, Role::Family.draw_mean(stream));
    }
}

/// Every role but a family's, whether or not it is switched on, and then plain genes without end.
fn roles(options: &Options) -> impl Iterator<Item = Role> {
    let types = options.cell_types + 1;
    let markers = MARKERS_PER_TYPE.min(options.genes / 4 / types);
    let backgrounds = (0..BACKGROUND_PROGRAMMES).map(|programme| Role::Background { programme });
    [
        (Role::Programme, 40),
        (Role::Shift { up: true }, 10),
        (Role::Shift { up: false }, 10),
        (Role::RareState, 25),
        (Role::Rewiring, 30),
        (Role::Artefact, 40),
        (Role::Batch { up: true }, 25),
        (Role::Batch { up: false }, 25),
    ]
    .into_iter()
    .chain(backgrounds.map(|role| (role, 30)))
    .chain((0..types).map(move |cell_type| (Role::Marker { cell_type }, markers)))
    .flat_map(|(role, genes)| repeat_n(role, genes))
    .chain(std::iter::repeat(Role::Plain))
}

/// One cell type's means, with the plain genes scaled so that a cell detects `detected` genes.
fn type_means(features: &[Feature], of: usize, detected: usize, stream: &mut Stream) -> Vec<f64> {
    let unscaled: Vec<f64> = features
        .iter()
        .map(|feature| match feature.role {
            Role::Plain => feature.mean * factor(TYPE_SPREAD, normal(stream)),
            Role::Marker { cell_type } if cell_type != of => feature.mean * MARKER_LEAK,
            _ => feature.mean,
        })
        .collect();
    let scaled = |scale: f64| {
        let pairs = features.iter().zip(&unscaled);
        pairs.map(move |(f, &mean)| if f.role == Role::Plain { mean * scale } else { mean })
    };
    let (mut low, mut high) = (1e-3_f64, 1e3_f64);
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        let found: f64 = scaled(middle).map(|mean| 1.0 - random::dropout(mean)).sum();
        if found < detected as f64 { low = middle } else { high = middle }
    }
    scaled(high).collect()
}
