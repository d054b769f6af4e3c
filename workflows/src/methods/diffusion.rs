//! Graph diffusion: some cell states are more frequent in cases.
//!
//! **Purpose.** To find states too rare to move a mean, without clustering. Each donor's cells are
//! diffused over a k-nearest-neighbour graph, which gives that donor's abundance around every cell,
//! and the donor model tests each neighbourhood for differential abundance. A gene scores where it
//! follows the result among the cells *of one donor*, donor after donor, so a shift of a whole
//! donor is no evidence here. Its evidence joins its fold change along the result with the weaker
//! of two certainties: that the abundance changed, and that the gene follows it.
//!
//! **Assumptions.** Cells of one state are neighbours whoever they come from, and sampling did not
//! favour any state in one group.
//!
//! **When they fail.** Sorting, or harsher handling of one group, changes abundances just as disease
//! does. Abundances are shares, so when one state grows the markers of all others fall.

use ndarray::{Axis, Zip};

use super::{Method, Scores};
use crate::model::{UNIT_CHANGE, evidence, shrinkage};
use crate::numerics::dense::gram;
use crate::numerics::summary::top_mean;
use crate::prepare::{Prepared, Summary};

/// The share of the cells whose z-scores stand for the strongest change in abundance.
const STATE_SHARE: f32 = 0.02;
/// Counting noise alone makes dozens of genes follow a state by this z-score.
const BY_CHANCE: f32 = 3.0;

pub(crate) struct Diffusion;

impl Method for Diffusion {
    fn score(&self, Prepared { model, cells, .. }: &Prepared) -> Scores {
        let (states, following) =
            cells.states.as_ref().zip(cells.following.as_ref()).expect("they were asked for");
        let state = (STATE_SHARE * states.z.nrows() as f32).ceil() as usize;
        let strongest =
            states.z.map_axis(Axis(0), |cells| top_mean(cells.iter().map(|z| z.abs()), state));
        let effects = &following.changes * cells.expression.to_fold_change();
        let genes = Zip::from(&effects).and(&following.z).and_broadcast(&strongest).map_collect(
            |effect, &gene, &state| evidence(certainty(state, gene), effect / UNIT_CHANGE),
        );
        let features = model.nuisance.residuals(model.nuisance.by_row(states.abundances.view()));
        Scores { genes, gram: gram(features.t()), held_out_auc: None }
    }

    fn summary(&self) -> Option<Summary> {
        Some(Summary::Following)
    }

    fn needs_cells(&self) -> bool {
        true
    }
}

/// From the z-scores of the state and of the gene. A gene at the level of chance counts for its own
/// alone. Each further unit makes chance far rarer, and doubles what it may take of the state's.
fn certainty(state: f32, gene: f32) -> f32 {
    let z = state.min(BY_CHANCE * (gene - BY_CHANCE).exp2());
    z * shrinkage(z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clearer_state_raises_its_markers_and_no_gene_that_follows_by_chance() {
        assert!(certainty(40.0, 10.0) > 7.0 * certainty(5.0, 10.0));
        assert_eq!(certainty(40.0, BY_CHANCE), certainty(5.0, BY_CHANCE));
    }
}
