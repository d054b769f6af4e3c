//! PCA contrast: case donors sit further along a gene programme.
//!
//! **Purpose.** Genes that vary together pool their evidence. The programmes are the principal
//! components of the cells or, for per-sample sums and the whole tissue, of the donors. Each donor
//! is placed on them, and the genes' changes are projected onto those components on which the groups
//! differ. Loadings on the cells' components are fold changes, not correlations, which would favour
//! abundant genes. A component can mix a real programme with something else, so a gene scores the
//! geometric mean of the projection and its own evidence, 5 to 1, and nothing if their signs differ.
//!
//! **Assumptions.** Disease turns up or down programmes that also vary among cells or samples.
//!
//! **When they fail.** A gene that changes alone keeps little of its evidence. A
//! technical programme, such as dissociation stress, counts like any other.

use ndarray::{Array1, Array2, Axis, Zip};

use super::{Method, Scores, scale_to};
use crate::model::{Responses, shrinkage};
use crate::numerics::dense::{gram, product};
use crate::numerics::pca;
use crate::numerics::summary::median;
use crate::prepare::{Prepared, Summary};

/// The exponent of a gene's own evidence in the geometric mean.
const OWN_PART: f32 = 1.0 / 6.0;

pub(crate) struct Contrast;

impl Method for Contrast {
    fn score(&self, stratum: &Prepared) -> Scores {
        let Prepared { model, profiles, params, .. } = stratum;
        let (mut loadings, reliability) = match &stratum.cells.loadings {
            Some(own) => (own.changes.clone(), own.reliability.clone()),
            None => {
                let directions =
                    pca::directions(levelled(&profiles.features).view(), params.components);
                let all = Array1::ones(directions.ncols());
                (directions, all)
            }
        };
        loadings /= &(loadings.pow2().sum_axis(Axis(0)).sqrt() + 1e-20);

        let positions = product(profiles.features.view(), loadings.view());
        let values = &positions / &model.nuisance.roots.view().insert_axis(Axis(1));
        let z = model.fit(Responses { values: values.view(), weights: None, level: None }).z;
        let shifts = product(loadings.t(), profiles.evidence.view())
            * reliability.view().insert_axis(Axis(1));
        let scale = scale_to(&product(loadings.view(), shifts.view()), &profiles.evidence);
        let projected = product(loadings.view(), (shifts * z.mapv_into(shrinkage) * scale).view());
        let genes = Zip::from(&projected).and(&profiles.evidence).map_collect(|projected, own| {
            (projected * own.signum()).max(0.0).powf(1.0 - OWN_PART) * own.abs().powf(OWN_PART)
        });

        let features = levelled(&positions) * reliability.sqrt();
        Scores { genes, gram: gram(features.t()), held_out_auc: None }
    }

    fn summary(&self) -> Option<Summary> {
        Some(Summary::Loadings)
    }
}

/// Donors × features, brought nearer to equal variance, so that a few on which donors differ widely
/// do not hide the others.
pub(super) fn levelled(features: &Array2<f32>) -> Array2<f32> {
    let squares = features.pow2().sum_axis(Axis(0));
    let floor = median(squares.iter().copied()) / 2.0 + 1e-20;
    features / (squares + floor).sqrt()
}
