//! PCA contrast: case donors sit further along a gene programme.
//!
//! Cells define the programmes, as principal axes. Each donor is placed on them, the donor model
//! is fitted per axis, and the shrunk effects are projected back to genes. An axis can mix a real
//! programme with something that one donor has, so a gene scores only as far as its own donors
//! bear the projection out.

use ndarray::Zip;

use super::{Method, Scores};
use crate::numerics::dense::product;
use crate::prepare::Prepared;

/// The share of a gene's own effect that counts where no programme bears it out. The axes come from
/// variation within donors, and cannot see a gene that shifts alike in all of a donor's cells.
const OFF_AXIS: f32 = 0.15;

pub(crate) struct Contrast;

impl Method for Contrast {
    fn score(&self, stratum: &Prepared) -> Scores {
        let Prepared { model, axes, expression, .. } = stratum;
        let positions = model.adopt(axes.locate(expression, &stratum.profiles.residuals));
        let shifts = model.fit(&positions).shrunk();
        let projected = product(axes.loadings(expression).view(), shifts.view());
        let genes = Zip::from(&projected)
            .and(&stratum.gene_fit.shrunk())
            .map_collect(|projected, own| ((projected + OFF_AXIS * own) * own).max(0.0).sqrt());
        Scores { genes, gram: positions.gram(), held_out_auc: None }
    }
}
