//! Co-expression centrality: a gene's coupling to other genes changes.
//!
//! **Purpose.** To see a change in regulation at a constant mean. Counts are taken relative to each
//! donor's own mean, so a shift in level is no signal. A gene's centrality is its weighted degree:
//! the sum of its squared correlations with other genes. Each square is a product of one donor's
//! correlation with that of the *other* donors, so noise and one donor's artefact add nothing on
//! average. Correlations are only applied to the leading principal components, so no gene × gene
//! matrix is formed. The donor model compares the degrees. Correlations are larger and surer the
//! more counts a gene has, so each gene is judged against others of like expression.
//!
//! In a trial, the follow-ups alone make the shared network. A coupling that treatment makes or
//! breaks is in half of them, and the baselines would dilute it into the noise.
//!
//! **Assumptions.** Donors have enough cells, some dozens, to show correlations, and a cell type is
//! as pure in one group as in the other.
//!
//! **When they fail.** Doublets, or a contaminating type, couple that type's markers. Only the most
//! expressed genes can be read at all.

use ndarray::{Array1, Array2, Axis, Zip};

use super::{Method, Scores};
use crate::model::evidence;
use crate::numerics::dense::gram;
use crate::numerics::summary::{Trend, median};
use crate::prepare::{Couplings, Prepared, Summary};

/// The change in centrality that is worth one standard error of certainty, in multiples of the median
/// change among genes of like expression.
const UNIT_CHANGE: f32 = 5.0;
/// In a cell type with hardly any network, the median change is next to nothing.
const LEAST_UNIT: f32 = 0.03;
/// The median size of a z-score under chance.
const MEDIAN_Z: f32 = 0.6745;

pub(crate) struct Network;

impl Method for Network {
    fn score(&self, stratum: &Prepared) -> Scores {
        let Prepared { cells, model, .. } = stratum;
        let Couplings { genes, own, parts } =
            cells.couplings.as_ref().expect("they were asked for");
        let parts =
            Vec::from_iter(model.weights.iter().zip(parts).map(|(weight, part)| weight * part));
        let (centralities, strengths) = centralities(own, &parts);
        let fit = model.fit_members(centralities.t(), strengths.as_slice());
        let levels: Vec<f32> = genes.iter().map(|&gene| cells.expression.mean[gene]).collect();
        let [usual_z, usual_change] = [&fit.z, &fit.effect]
            .map(|values| Trend::new(&levels, &values.column(0).abs().to_vec(), median));
        let mut scores = Array2::zeros((stratum.genes.len(), model.analyses()));
        for (at, (&gene, &level)) in genes.iter().zip(&levels).enumerate() {
            let inflation = (usual_z.at(level) / MEDIAN_Z).max(1.0);
            let unit = UNIT_CHANGE * usual_change.at(level) + LEAST_UNIT;
            Zip::from(scores.row_mut(gene))
                .and(fit.z.row(at))
                .and(fit.effect.row(at))
                .for_each(|score, z, change| *score = evidence(z / inflation, change.abs() / unit));
        }
        let features = model.nuisance.residuals(model.nuisance.by_row(centralities.t()));
        Scores { genes: scores, gram: gram(features.t()), held_out_auc: None }
    }

    fn summary(&self) -> Option<Summary> {
        Some(Summary::Couplings)
    }

    /// Across cell types, markers are coupled by composition alone.
    fn reads_mixtures(&self) -> bool {
        false
    }

    fn needs_cells(&self) -> bool {
        true
    }
}

/// Genes × donors: each gene's degree, over the root of its degree in the shared network;
/// and those roots.
fn centralities(own: &[Array2<f32>], weights: &[f32]) -> (Array2<f32>, Array1<f32>) {
    let mut total = Array2::<f32>::zeros(own[0].dim());
    for (own, &weight) in own.iter().zip(weights) {
        total.scaled_add(weight, own);
    }
    let total_weight: f32 = weights.iter().sum();
    let strengths = total.pow2().sum_axis(Axis(1)).sqrt() / total_weight;
    let floor = median(strengths.iter().copied()) + 1e-9;
    let mut centralities = Array2::zeros((total.nrows(), own.len()));
    for (donor, (own, &weight)) in own.iter().zip(weights).enumerate() {
        for (gene, own) in own.rows().into_iter().enumerate() {
            let with_others = own.dot(&total.row(gene)) - weight * own.dot(&own);
            centralities[[gene, donor]] =
                with_others / (total_weight - weight).max(1e-9) / (strengths[gene] + floor);
        }
    }
    (centralities, strengths)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};

    #[test]
    fn a_centrality_pairs_one_donors_couplings_with_the_others() {
        let networks = [1, 2, 3].map(|seed| noise(8, 8, seed));
        let total = &networks[0] + &networks[1] + &networks[2];
        let strengths = (&total / 3.0).pow2().sum_axis(Axis(1)).sqrt();
        let floor = median(strengths.iter().copied());
        let expected = Array2::from_shape_fn((8, 3), |(gene, donor)| {
            let others = (&total - &networks[donor]) / 2.0;
            networks[donor].row(gene).dot(&others.row(gene)) / (strengths[gene] + floor)
        });
        assert_close(&centralities(&networks, &[1.0; 3]).0, &expected, 1e-5);
    }
}
