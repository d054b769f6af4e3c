//! Each donor's ambient RNA, from the markers of other cell types.
//!
//! The soup is taken to have the profile of the donor's whole tissue. A gene that a cell type does
//! not express then shows there at the contamination times its level in the tissue, as SoupX
//! reasons too.

use super::{Imbalance, unequal_shares};
use crate::cohort::{Cohort, Stratum};
use crate::numerics::summary::{descending, median};

/// The abundant genes among which markers are sought, and the markers that each type gets.
const ABUNDANT_GENES: usize = 1000;
const MARKERS: usize = 20;
/// A gene is foreign to a type that has less than this share of its level in the tissue.
const FOREIGN: f64 = 0.3;
/// The counts that a marker would have in pure soup, for a donor's estimate to count.
const LEAST_EXPECTED: f64 = 30.0;

pub(super) fn check(cohort: &Cohort) -> Option<Imbalance> {
    let totals = cohort.gene_totals();
    let mut abundant = descending(&totals.iter().map(|&total| total as f32).collect::<Vec<_>>());
    abundant.retain(|&gene| totals[gene] > 0 && cohort.coverage.is_complete(gene));
    abundant.truncate(ABUNDANT_GENES);
    let soups: Vec<Vec<f64>> = (cohort.tissue.members.iter())
        .map(|one| (one, one.totals.library() as f64))
        .map(|(one, library)| {
            abundant.iter().map(|&g| one.totals.get(g) as f64 / library).collect()
        })
        .collect();

    // For each unit and marker, its counts in the types that it is foreign to, and pure soup's.
    let mut found = vec![vec![[0.0; 2]; abundant.len()]; soups.len()];
    for stratum in cohort.cell_types.iter().filter(|stratum| cohort.can_compare(stratum)) {
        add_markers(cohort, stratum, &abundant, &soups, &mut found);
    }
    // The disease may switch a few of the markers on, so the middle one speaks.
    let contamination = |markers: &Vec<[f64; 2]>| {
        let known = markers.iter().filter(|[_, expected]| *expected >= LEAST_EXPECTED);
        let ratios: Vec<f32> = known.map(|[seen, pure]| ((seen + 0.3) / pure) as f32).collect();
        if ratios.len() < MARKERS / 4 { f64::NAN } else { median(ratios).into() }
    };
    let values: Vec<f64> = found.iter().map(contamination).collect();
    let [control, case] = unequal_shares(cohort, &values, 3.0)?;
    let warning = format!(
        "The arms differ in ambient RNA: by the markers of other cell types, it is up to \
         {case:.0}% of a typical case's counts and {control:.0}% of a typical control's; remove it \
         with a tool such as SoupX or CellBender, or distrust the genes flagged ambient."
    );
    Some(Imbalance { values, warning })
}

fn add_markers(
    cohort: &Cohort,
    stratum: &Stratum,
    abundant: &[usize],
    soups: &[Vec<f64>],
    found: &mut [Vec<[f64; 2]>],
) {
    let libraries: Vec<f64> = stratum.members.iter().map(|m| m.totals.library() as f64).collect();
    let counts = |at: usize| {
        stratum.members.iter().zip(&libraries).map(move |(member, library)| {
            (
                member.unit,
                [member.totals.get(abundant[at]) as f64, library * soups[member.unit][at]],
            )
        })
    };
    // Both arms count alike, or the choice would favour genes that are low in the larger one.
    let relative_level = |at: usize| {
        let mut arms = [[0.0; 2]; 2];
        for (unit, [seen, pure]) in counts(at) {
            let arm = &mut arms[usize::from(cohort.design.units[unit].is_case)];
            *arm = [arm[0] + seen, arm[1] + pure];
        }
        arms.iter().map(|[seen, pure]| (seen + 3.0) / pure.max(1.0)).sum::<f64>() / 2.0
    };
    let levels: Vec<f32> = (0..abundant.len()).map(|at| -relative_level(at) as f32).collect();
    let lowest = descending(&levels).into_iter().take(MARKERS);
    for at in lowest.filter(|&at| f64::from(-levels[at]) < FOREIGN) {
        for (unit, [seen, pure]) in counts(at) {
            found[unit][at] = [found[unit][at][0] + seen, found[unit][at][1] + pure];
        }
    }
}
