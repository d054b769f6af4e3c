//! Protein embeddings: related proteins change together.
//!
//! **Purpose.** To see a change that is too weak in any one gene, and to lend it to a little-studied
//! protein as readily as to a famous one. A language model has placed every protein by its sequence
//! alone. A donor is described by its expression around each place: the sum over that protein's
//! nearest others, weighted by their cosines. One mean embedding per donor would not do, since a
//! family of twenty is lost there among the noise of thousands.
//!
//! A gene is credited with the product of its own value in a donor and the change that the *other*
//! donors show, in itself and around it. Genes that merely vary together so earn nothing on average,
//! and neither does a gene that does not move. A neighbourhood counts as far as the donor model
//! believes its change. A gene without a protein has only itself.
//!
//! **Assumptions.** Similar proteins are regulated alike.
//!
//! **When they fail.** Paralogues that replace each other cancel. Reads that map to several
//! near-identical genes are one piece of evidence, and pass for several.

use genesift_core::genes::Gene;
use ndarray::{Array2, Axis, Zip};
use rand::seq::SliceRandom;

use super::attribution::targets;
use super::contrast::levelled;
use super::{Method, Scores, scale_to};
use crate::model::{Responses, shrinkage};
use crate::numerics::dense::{gram, product};
use crate::numerics::random::{Purpose, generator};
use crate::numerics::sparse::{Sparse, Thin};
use crate::prepare::{Prepared, columns};

/// What a gene's own change is worth beside that of its neighbourhood. More would make this a per-gene test.
const OWN_PART: f32 = 0.2;

pub(crate) struct Embedding;

impl Method for Embedding {
    fn score(&self, stratum: &Prepared) -> Scores {
        let Prepared { model, profiles, .. } = stratum;
        // Genes × rows, less the mean gene, which every neighbourhood would otherwise add up.
        let mut own = profiles.features.t().as_standard_layout().into_owned();
        own -= &(own.sum_axis(Axis(0)) / own.nrows().max(1) as f32);
        let around = neighbourhoods(stratum).times(&Thin::new(own.view()));
        let values =
            (&around / &model.nuisance.roots).reversed_axes().as_standard_layout().into_owned();
        let z = model.fit(Responses { values: values.view(), weights: None, level: None }).z;

        let targets = targets(model);
        let free = model.nuisance.leverages().mapv(|own| (1.0 - own).max(0.1));
        let (changes, selves) =
            (product(own.view(), targets.view()), targets.pow2() / free.insert_axis(Axis(1)));
        // The product of two changes, less the terms in which a donor meets itself.
        let held_out = |other: &Array2<f32>| {
            &changes * product(other.view(), targets.view())
                - product((&own * other).view(), selves.view())
        };
        let alone = held_out(&own);
        // By the genes alone, or a cell type in which only a family moves would be scaled down to chance.
        let scale = scale_to(&alone.mapv(|square| square.max(0.0).sqrt()), &profiles.evidence);
        let genes =
            Zip::from(&alone).and(&held_out(&around)).and(&z).and_broadcast(&scale).map_collect(
                |alone, shared, &z, scale| {
                    scale * (OWN_PART * alone + shrinkage(z) * shared).max(0.0).sqrt()
                },
            );
        Scores { genes, gram: gram(levelled(&around.reversed_axes()).t()), held_out_auc: None }
    }

    fn is_in_ensemble(&self) -> bool {
        false
    }
}

/// Genes × genes: each one's similar proteins that are expressed here, with weights of unit length.
fn neighbourhoods(stratum: &Prepared) -> Sparse {
    let mut genes = stratum.cells.expression.genes.clone();
    if let shuffle @ 1.. = stratum.params.shuffle_proteins {
        // Over all proteins, so that every cell type has the same wrong ones.
        let proteins = Vec::from_iter(Gene::all().filter(|gene| gene.similar_proteins().len() > 0));
        let mut others = proteins.clone();
        others.shuffle(&mut generator(stratum.params.seed, Purpose::Proteins, shuffle));
        genes
            .iter_mut()
            .for_each(|gene| *gene = proteins.binary_search(gene).map_or(*gene, |at| others[at]));
    }
    let column_of = columns(&Vec::from_iter(genes.iter().map(|gene| gene.index())), Gene::count());
    let mut weights = Sparse::with_capacity(genes.len(), 0);
    for gene in &genes {
        weights.push_row(
            gene.similar_proteins().map(|(other, cosine)| (column_of[other.index()], cosine)),
        );
    }
    for row in 0..genes.len() {
        let length = weights.row(row).map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        // A few distant neighbours are not scaled up to pass for a family.
        weights.update(row..row + 1, |_, weight| weight / length.max(1.0));
    }
    weights
}
