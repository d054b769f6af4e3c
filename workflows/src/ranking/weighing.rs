//! From each gene's evidence to its score, its place and the cell type that speaks for it.

use genesift_core::genes::Gene;
use ndarray::{Array1, ArrayView1};

use super::{Evidence, RankedGene};
use crate::annotation::Annotator;
use crate::scoring::{Ties, ranks_of};

/// Evidence times weight.
pub(super) struct Weighed<'a> {
    genes: &'a [Gene],
    from_data: ArrayView1<'a, f32>,
    weights: &'a Array1<f32>,
    unweighted_ranks: Vec<usize>,
    /// The genes by descending score, and by descending evidence.
    pub order: Vec<usize>,
    pub data_order: Vec<usize>,
}

impl<'a> Weighed<'a> {
    pub fn new(
        genes: &'a [Gene],
        from_data: ArrayView1<'a, f32>,
        annotator: &'a Annotator,
        ties: &Ties,
    ) -> Self {
        let (weights, data_order) = (&annotator.weights, ties.order(from_data));
        let (order, unweighted_ranks) =
            (ties.order((&from_data * weights).view()), ranks_of(&data_order));
        Self { genes, from_data, weights, unweighted_ranks, order, data_order }
    }

    pub fn gene(&self, at: usize) -> RankedGene {
        let score = shortest(self.from_data[at] * self.weights[at]);
        RankedGene { gene: self.genes[at].symbol().into(), score }
    }

    /// The part of a gene's evidence that needs no donors.
    pub fn evidence(&self, at: usize) -> Evidence {
        Evidence {
            position: at,
            rank_without_annotation: self.unweighted_ranks[at],
            score_evidence: self.from_data[at],
            score_prior: self.weights[at],
            ..Evidence::default()
        }
    }
}

/// For each gene, the stratum where it scores highest and its place there. One where its change is
/// significant comes first, so that the FDR beside a gene says whether it changed anywhere.
///
/// A claim is a gene, whether it is significant, and its score.
pub(super) fn drivers(
    genes: usize,
    strata: impl Iterator<Item = impl Iterator<Item = Option<(usize, bool, f32)>>>,
) -> Vec<Option<(usize, usize)>> {
    let mut best = vec![((false, -1.0), None); genes];
    for (stratum, claims) in strata.enumerate() {
        for (place, claim) in claims.enumerate() {
            let Some((gene, is_significant, score)) = claim else { continue };
            if (is_significant, score) > best[gene].0 {
                best[gene] = ((is_significant, score), Some((stratum, place)));
            }
        }
    }
    best.into_iter().map(|(_, driver)| driver).collect()
}

/// The shortest decimal that names `value`, so that the table and its file agree to the last digit.
pub(super) fn shortest(value: f32) -> f64 {
    (value + 0.0).to_string().parse().unwrap_or(0.0)
}
