//! The share of mitochondrial counts, which rises in damaged cells and is near zero in nuclei.

use super::{Imbalance, share_of, unequal_shares};
use crate::cohort::Cohort;
use crate::genes::Chromosome;

pub(super) fn check(cohort: &Cohort, libraries: &[u64]) -> Option<Imbalance> {
    let values = share_of(cohort, libraries, |gene| gene.chromosome() == Chromosome::Mitochondrial);
    let [control, case] = unequal_shares(cohort, &values, 2.0)?;
    let warning = format!(
        "The arms differ in their share of mitochondrial counts: {case:.1}% in a typical case and \
         {control:.1}% in a typical control; unless the disease explains that, suspect damaged \
         cells or another protocol, and distrust the genes flagged mitochondrial or confounded."
    );
    Some(Imbalance { values, warning })
}
