//! What else the donor model can say of a cohort: the cell types' abundance, pathways and proteins.
//!
//! All is for the reader. Nothing here enters a score.

mod abundance;
mod pathways;
mod proteins;

use std::cmp::Ordering;

pub use abundance::{Abundance, Share};
use genesift_core::Findings;
use genesift_core::statistics::FDR_LEVEL;
use itertools::Itertools;
pub(crate) use pathways::{Catalogue, SetTest};
pub use pathways::{LeadingSet, Pathway, Pathways, SetEffect};
pub use proteins::{Protein, Proteins};

use crate::Cohort;
use crate::effects::{Effect, Effects};

const NAMES_SHOWN: usize = 3;
/// Cell types are few, so where none changed, those within this FDR are worth naming.
const NEAR: f64 = 0.1;

/// The analyses beside a ranking. One that the design cannot support is empty, and a note says why.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub struct Biology {
    pub abundance: Abundance,
    pub pathways: Pathways,
    /// `None` where the file has no antibody counts that can be tested.
    pub proteins: Option<Proteins>,
}

impl Biology {
    /// `tests` has those of the sets of the `catalogue` in each stratum of the `effects`.
    pub(crate) fn new(
        cohort: &Cohort,
        effects: &Effects,
        catalogue: Catalogue,
        tests: Vec<Vec<SetTest>>,
        findings: &mut Findings,
    ) -> Self {
        let mut said = Findings::default();
        let (pathways, (abundance, proteins)) = rayon::join(
            || Pathways::new(cohort, effects, catalogue, tests, &mut said),
            || (Abundance::new(cohort, findings), Proteins::new(cohort, effects, findings)),
        );
        findings.absorb(said);
        Self { abundance, pathways, proteins }
    }

    /// A sentence on each analysis that was tested.
    pub fn summary(&self) -> Vec<String> {
        let Self { abundance, pathways, proteins } = self;
        let is_up = |effect: &Effect| effect.log2_fold_change > Some(0.0);
        let mut sentences = Vec::new();
        if abundance.cell_types.iter().any(|one| one.effect.test.is_some()) {
            let within = |level: f64| {
                abundance
                    .cell_types
                    .iter()
                    .filter(move |one| one.effect.test.is_some_and(|test| test.fdr <= level))
            };
            let level = if within(FDR_LEVEL).count() == 0 && within(NEAR).count() > 0 {
                NEAR
            } else {
                FDR_LEVEL
            };
            let changed = within(level);
            let named = changed.sorted_by(|a, b| surest(&a.effect, &b.effect)).map(|one| {
                let following =
                    one.may_follow.iter().map(|other| format!(" (may only follow {other})"));
                (is_up(&one.effect), one.name.clone() + &following.collect::<String>())
            });
            sentences.push(sentence("Shares of cell types", level, named));
        }
        if pathways.rows.iter().any(|row| row.fdr.is_some()) {
            let named = pathways.changed().map(|row| {
                (
                    row.score > 0.0,
                    format!(
                        "{} in {}",
                        pathways.sets[row.set].name, pathways.cell_types[row.cell_type]
                    ),
                )
            });
            sentences.push(sentence("Pathways", FDR_LEVEL, named));
        }
        if let Some(Proteins { rows, .. }) =
            proteins.as_ref().filter(|all| all.rows.iter().any(|row| row.effect.test.is_some()))
        {
            let changed = rows.iter().filter(|row| row.effect.is_significant());
            let best =
                changed.sorted_by(|a, b| surest(&a.effect, &b.effect)).unique_by(|row| &row.name);
            sentences.push(sentence(
                "Proteins",
                FDR_LEVEL,
                best.map(|row| (is_up(&row.effect), format!("{} in {}", row.name, row.cell_type))),
            ));
        }
        sentences
    }
}

fn surest(first: &Effect, second: &Effect) -> Ordering {
    let p_value = |effect: &Effect| effect.test.map_or(1.0, |test| test.p_value);
    p_value(first).total_cmp(&p_value(second))
}

/// From the names of what changed, the best first, each with whether it rose.
fn sentence(what: &str, level: f64, changed: impl Iterator<Item = (bool, String)>) -> String {
    let (up, down): (Vec<_>, Vec<_>) = changed.partition(|one| one.0);
    let sides = [("up", up), ("down", down)].into_iter().filter(|(_, own)| !own.is_empty());
    let mut sides = sides.map(|(side, own)| {
        let names = own.iter().take(NAMES_SHOWN).map(|one| &one.1).join("; ");
        format!(
            "{} {side}{} {names}",
            own.len(),
            if own.len() > NAMES_SHOWN { ", led by" } else { ":" }
        )
    });
    match sides.join(". ") {
        none if none.is_empty() => format!("{what}: none changed at FDR {FDR_LEVEL}."),
        sides if level > FDR_LEVEL => {
            format!("{what}: none changed at FDR {FDR_LEVEL}, but at {level}, {sides}.")
        }
        sides => format!("{what} at FDR {level}: {sides}."),
    }
}
