//! The four methods. Each scores the genes of one stratum.

mod attribution;
mod contrast;
pub(crate) mod diffusion;
mod network;

use ndarray::Array2;

use crate::Workflow;
use crate::prepare::Prepared;

/// The method of a workflow. The ensemble has none: it fuses the others.
pub(crate) fn of(workflow: Workflow) -> Option<&'static dyn Method> {
    match workflow {
        Workflow::Contrast => Some(&contrast::Contrast),
        Workflow::Diffusion => Some(&diffusion::Diffusion),
        Workflow::Network => Some(&network::Network),
        Workflow::Attribution => Some(&attribution::Attribution),
        Workflow::Ensemble => None,
    }
}

/// Scores genes in one stratum. Scaling to chance, combining strata, the signal check and the
/// outputs are shared.
pub(crate) trait Method: Sync {
    fn score(&self, stratum: &Prepared) -> Scores;

    /// Whether it also scores the whole tissue, beside the cell types.
    fn reads_whole_tissue(&self) -> bool {
        false
    }

    /// Whether its signal lies among the cells of a donor, which per-sample sums do not show.
    fn needs_cells(&self) -> bool {
        false
    }
}

/// A method's result in one stratum.
pub(crate) struct Scores {
    /// Genes × labellings, never negative.
    pub genes: Array2<f32>,
    /// Members × members: the inner products of the features by which the method sees each donor,
    /// less the nuisance. The signal check asks whether the arms differ in these.
    pub gram: Array2<f32>,
    /// How well held-out donors were classified.
    pub held_out_auc: Option<f32>,
}
