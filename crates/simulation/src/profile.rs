//! The expression of one cell type in one sample, and the cells drawn from it.

use rand::Rng;
use rand_distr::Exp1;

use crate::Options;
use crate::design::{Cell, Sample};
use crate::genome::{BACKGROUND_PROGRAMMES, Feature, Genome, Role};
use crate::random::{self, Stream, factor, normal};
use crate::table::Row;

/// Below this mean a gene is drawn as Poisson, which lacks at most 5% of its variance.
const LOW_MEAN: f64 = 0.2;
/// The standard deviation of log depth between a sample's cells.
const CELL_DEPTH_SPREAD: f64 = 0.35;
/// The change in a gene's log mean per standard deviation of its programme's activity.
const PROGRAMME_LOADING: f64 = 0.5;

// Effect sizes at strength 1.
/// Standard deviations of activity between cases and controls.
const PROGRAMME_SHIFT: f64 = 1.2;
const SHIFT_FOLD: f64 = 2.5;
const FAMILY_FOLD: f64 = 1.2;
const RARE_STATE_FOLD: f64 = 8.0;
const REWIRING_LOADING: f64 = 0.7;
/// What the artefact adds on average, as a multiple of a gene's mean.
const ARTEFACT_GAIN: f64 = 4.0;
const BATCH_FOLD: f64 = 2.5;
const AMBIENT_IN_CASES: f64 = 0.1;
const AMBIENT_IN_CONTROLS: f64 = 0.02;

/// A gene that is drawn on its own in every cell.
struct Abundant {
    gene: u32,
    own: f64,
    ambient: f64,
    /// `Plain` where the gene's role does not act in this cell type.
    role: Role,
    weight: f64,
}

/// Most genes are lowly expressed. Their molecules are the points of one Poisson process along
/// their cumulative means, so a cell costs time in proportion to its nonzeros, not to the genes.
pub struct Profile<'a> {
    options: &'a Options,
    sample: &'a Sample,
    abundant: Vec<Abundant>,
    /// By gene; abundant genes add nothing.
    cumulative_means: Vec<f64>,
}

impl<'a> Profile<'a> {
    /// `donor_effects` holds a standard normal per gene, shared by all of the donor's cells.
    pub fn new(
        options: &'a Options,
        genome: &Genome,
        sample: &'a Sample,
        cell_type: usize,
        donor_effects: &[f64],
        stream: &mut Stream,
    ) -> Self {
        let ambient_share =
            options.ambient * if sample.case { AMBIENT_IN_CASES } else { AMBIENT_IN_CONTROLS };

        let mut abundant = Vec::new();
        let mut cumulative_means = Vec::with_capacity(options.genes);
        let mut sum = 0.0;
        for (gene, feature) in genome.features.iter().enumerate() {
            let acts = feature.role.home(options.cell_types).is_none_or(|home| home == cell_type);
            let role = if acts { feature.role } else { Role::Plain };
            let donor_effect = 0.8 * donor_effects[gene] + 0.6 * normal(stream);
            let own = (1.0 - ambient_share)
                * genome.means[cell_type][gene]
                * factor(feature.donor_spread, donor_effect)
                * if acts { sample_fold(feature, sample, options) } else { 1.0 };
            let ambient = ambient_share * genome.ambient[gene];
            let steady = matches!(feature.role, Role::Plain | Role::Marker { .. });
            if steady && genome.means[cell_type][gene] < LOW_MEAN {
                sum += own + ambient;
            } else {
                let weight = feature.weight;
                abundant.push(Abundant { gene: gene as u32, own, ambient, role, weight });
            }
            cumulative_means.push(sum);
        }
        Self { options, sample, abundant, cumulative_means }
    }

    pub fn draw(&self, cell: Cell, stream: &mut Stream) -> Row {
        let Self { options, sample, .. } = self;
        let depth = sample.depth * factor(CELL_DEPTH_SPREAD, normal(stream));

        // The cell's latent factors, each of which moves several genes together.
        let shift = |role| sample.dose(options.design, role) * PROGRAMME_SHIFT;
        let background: [f64; BACKGROUND_PROGRAMMES] = std::array::from_fn(|programme| {
            let raised = shift(Role::Background { programme });
            sample.background_activity[programme] + raised + normal(stream)
        });
        let raised = shift(Role::Programme) * options.programme;
        let activity = sample.programme_activity + raised + normal(stream);
        let module = normal(stream);
        let gain = f64::from(sample.has_artefact) * ARTEFACT_GAIN * options.artefact;
        let artefact = gain * stream.sample::<f64, _>(Exp1);

        let mut row = Row::with_capacity(options.detected_genes * 3 / 2);
        self.draw_lowly_expressed(depth, stream, &mut row);
        for &Abundant { gene, own, ambient, role, weight } in &self.abundant {
            let loading = PROGRAMME_LOADING * weight;
            let fold = match role {
                Role::Background { programme } => factor(loading, background[programme]),
                Role::Programme => factor(loading, activity),
                Role::RareState if cell.rare => (RARE_STATE_FOLD * weight).powf(options.rare_state),
                Role::Rewiring => {
                    // In controls each gene draws its own activity, so no single gene's
                    // distribution differs between the groups.
                    let activity = match sample.dose(options.design, role) {
                        1.0.. => module,
                        dose => dose.sqrt() * module + (1.0 - dose).sqrt() * normal(stream),
                    };
                    factor(REWIRING_LOADING * weight * options.rewiring, activity)
                }
                Role::Artefact => 1.0 + weight * artefact,
                _ => 1.0,
            };
            let count = random::negative_binomial(stream, depth * (own * fold + ambient));
            row.extend((count > 0.0).then_some((gene, count)));
        }
        // The stable sort merges two sorted runs in linear time.
        row.sort_by_key(|&(gene, _)| gene);
        row
    }

    fn draw_lowly_expressed(&self, depth: f64, stream: &mut Stream, row: &mut Row) {
        let (mut point, mut gene) = (0.0, 0);
        loop {
            point += stream.sample::<f64, _>(Exp1) / depth;
            gene += first_above(&self.cumulative_means[gene..], point);
            if gene == self.cumulative_means.len() {
                return;
            }
            match row.last_mut() {
                Some((last, count)) if *last == gene as u32 => *count += 1.0,
                _ => row.push((gene as u32, 1.0)),
            }
        }
    }
}

/// How the sample multiplies a gene's mean in every cell.
fn sample_fold(feature: &Feature, sample: &Sample, options: &Options) -> f64 {
    let dose = || sample.dose(options.design, feature.role);
    let (fold, strength, up) = match feature.role {
        Role::Shift { up } => (SHIFT_FOLD, options.shifts * dose(), up),
        Role::Family => (FAMILY_FOLD, options.family * dose(), true),
        Role::Batch { up } if sample.second_batch => (BATCH_FOLD, options.batch, up),
        _ => return 1.0,
    };
    fold.powf(feature.weight * if up { strength } else { -strength })
}

/// The position of the first of the ascending `sums` above `point`, which is usually near.
fn first_above(sums: &[f64], point: f64) -> usize {
    let mut reach = 64;
    while reach < sums.len() && sums[reach] <= point {
        reach *= 2;
    }
    sums[..reach.min(sums.len())].partition_point(|&sum| sum <= point)
}
