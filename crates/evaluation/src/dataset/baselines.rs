//! The scores that a workflow should beat, and that run none.

use std::collections::BTreeMap;

use genesift_workflows::cohort::{Cohort, Stratum};

use super::{Dataset, LIMMA_VOOM, PRIOR_ALONE, pseudobulk, wilcoxon};
use crate::universe::Universe;
use crate::voom::Change;
use crate::{Baseline, Result};

type Test = fn(&Cohort, &Stratum) -> Vec<f64>;

/// The tests of two plain groups, each with its name and its statistic.
const TESTS: [(&str, &str, Test); 2] = [
    ("wilcoxon", "rank-sum z score of case against control cells", wilcoxon::z_scores),
    ("pseudobulk", "moderated t of donors' summed counts", pseudobulk::t_statistics),
];

impl Dataset<'_> {
    pub fn baselines(&self, universe: &Universe) -> Result<BTreeMap<String, Baseline>> {
        let mut all = self.known_beforehand.clone();
        all.push((PRIOR_ALONE.into(), "the score's weight alone".into(), self.weights.clone()));
        if let Some(changes) = &self.changes {
            let what = "the absolute t of limma-voom on the whole tissue's pseudobulk".into();
            all.push((LIMMA_VOOM.into(), what, changes.iter().map(Change::strength).collect()));
        }
        for (name, what, test) in
            TESTS.iter().filter(|_| self.cohort.design.question.comparison().is_none())
        {
            let mut best = vec![0.0_f64; self.positions.len()];
            for stratum in self.cohort.strata() {
                self.monitor.check()?;
                let values = test(&self.cohort, stratum);
                for (best, &at) in best.iter_mut().zip(&self.positions) {
                    // `max` passes over the NaN of a gene that cannot be tested here.
                    *best = best.max(values[at].abs());
                }
            }
            let what = format!("the largest absolute {what} over cell types");
            all.push((name.to_string(), what, best));
        }
        let judge = |(name, description, scores): (String, String, Vec<f64>)| {
            self.monitor.check()?;
            let metrics = universe.judge(&scores).metrics();
            let (lift_per_permutation, top_100_surviving) = (Vec::new(), None);
            Ok((name, Baseline { description, metrics, lift_per_permutation, top_100_surviving }))
        };
        all.into_iter().map(judge).collect()
    }
}
