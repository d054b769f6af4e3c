//! Which cell type each gene's row of evidence speaks of.

use crate::Workflow;
use crate::scoring::Scored;

/// A stratum, and a gene's place among that one's effects.
#[derive(Clone, Copy)]
pub(super) struct Driver {
    pub stratum: usize,
    pub place: usize,
}

/// For each gene, the stratum where `workflows` score it highest. One where its change is
/// significant comes first, so that the FDR beside a gene says whether it changed anywhere.
pub(super) fn find(scored: &Scored, workflows: &[Workflow]) -> Vec<Option<Driver>> {
    let mut best = vec![((false, -1.0), None); scored.effects.genes.len()];
    for (stratum, (one, effects)) in
        scored.strata.iter().zip(&scored.effects.cell_types).enumerate()
    {
        let readings: Vec<_> =
            one.readings.iter().filter(|read| workflows.contains(&read.workflow)).collect();
        for (place, effect) in
            effects.genes.iter().enumerate().filter(|(_, one)| one.log2_fold_change.is_some())
        {
            let squares: f32 = readings.iter().map(|read| read.observed[place].powi(2)).sum();
            if (effect.is_significant(), squares) > best[effect.position].0 {
                best[effect.position] =
                    ((effect.is_significant(), squares), Some(Driver { stratum, place }));
            }
        }
    }
    best.into_iter().map(|(_, driver)| driver).collect()
}

/// How many of `drivers` each stratum has.
pub(super) fn count(scored: &Scored, drivers: impl Iterator<Item = Option<Driver>>) -> Vec<usize> {
    let mut counts = vec![0; scored.strata.len()];
    drivers.flatten().for_each(|driver| counts[driver.stratum] += 1);
    counts
}

/// For each gene, the strata in which its change is significant.
pub(super) fn significant(scored: &Scored) -> Vec<Vec<usize>> {
    let mut found = vec![Vec::new(); scored.effects.genes.len()];
    for (stratum, effects) in scored.effects.cell_types.iter().enumerate() {
        let changed = effects.genes.iter().filter(|effect| effect.is_significant());
        changed.for_each(|effect| found[effect.position].push(stratum));
    }
    found
}
