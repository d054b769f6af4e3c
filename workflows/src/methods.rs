//! The methods. Each scores the genes of one stratum.

mod attribution;
mod contrast;
mod diffusion;
mod embedding;
mod network;

use ndarray::{Array1, Array2, Axis};

use crate::Workflow;
use crate::numerics::summary::top_mean;
use crate::prepare::{Prepared, Summary};

macro_rules! dispatch {
    ($($name:ident $variant:ident $purpose:literal),*; $($ensemble:tt)*) => {
        /// The method of a workflow. The ensemble has none: it fuses the others.
        pub(crate) fn of(workflow: Workflow) -> Option<&'static dyn Method> {
            match workflow {
                $(Workflow::$variant => Some(&$name::$variant),)*
                Workflow::Ensemble => None,
            }
        }
    };
}
crate::params::each_workflow!(dispatch);

/// Whether the ranking of `whole` needs the scores of `part`.
pub(crate) fn is_part(part: Workflow, whole: Workflow) -> bool {
    part == whole
        || (whole == Workflow::Ensemble && of(part).is_some_and(|one| one.is_in_ensemble()))
}

/// Scores genes in one stratum. Combining strata, the signal check and the outputs are shared.
pub(crate) trait Method: Sync {
    fn score(&self, stratum: &Prepared) -> Scores;

    /// What it reads of the cells, beside the pseudobulks.
    fn summary(&self) -> Option<Summary> {
        None
    }

    /// Whether it can read cells of several types together, and so the whole tissue beside them.
    fn reads_mixtures(&self) -> bool {
        true
    }

    /// Whether it has earned a place in the ensemble, by the rule in APPROACH.md.
    fn is_in_ensemble(&self) -> bool {
        true
    }

    /// Whether its signal lies among the cells of a donor, which per-sample sums do not show.
    fn needs_cells(&self) -> bool {
        false
    }
}

/// A method's result in one stratum.
pub(crate) struct Scores {
    /// Genes × analyses: never negative, and about on the scale of a z-score.
    pub genes: Array2<f32>,
    /// The Gram matrix of the features by which the method sees each donor, weighted and less the
    /// nuisance. They must not depend on the labels: the signal check asks if the groups differ in them.
    pub gram: Array2<f32>,
    /// How well held-out donors were classified.
    pub held_out_auc: Option<f32>,
}

/// For each column, the factor that makes the largest `values` as large as those of `reference`.
fn scale_to(values: &Array2<f32>, reference: &Array2<f32>) -> Array1<f32> {
    const TOP_GENES: usize = 50;
    let top = |matrix: &Array2<f32>| {
        matrix.map_axis(Axis(0), |column| top_mean(column.iter().map(|x| x.abs()), TOP_GENES))
    };
    top(reference) / (top(values) + 1e-20)
}
