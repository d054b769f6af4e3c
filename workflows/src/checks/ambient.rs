//! Each donor's ambient RNA, from the markers of other cell types.
//!
//! The soup is taken to have the profile of the donor's whole tissue. A gene that a cell type does
//! not express then shows there at the contamination times its level in the tissue, as SoupX
//! reasons too.

use super::{Imbalance, unequal_shares};
use crate::cohort::{Cohort, Member, Stratum};
use crate::design::shares;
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
        .map(|member| shares(counts(member, &abundant).into_iter()))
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

fn counts(member: &Member, genes: &[usize]) -> Vec<f64> {
    genes.iter().map(|&gene| member.totals.get(gene) as f64).collect()
}

fn add_markers(
    cohort: &Cohort,
    stratum: &Stratum,
    abundant: &[usize],
    soups: &[Vec<f64>],
    found: &mut [Vec<[f64; 2]>],
) {
    let mut arms = vec![[[0.0; 2]; 2]; abundant.len()];
    let mut libraries = Vec::new();
    for member in &stratum.members {
        let (counts, soup) = (counts(member, abundant), &soups[member.unit]);
        let (library, arm) = (counts.iter().sum::<f64>(), cohort.design.units[member.unit].is_case);
        for ((arms, count), share) in arms.iter_mut().zip(counts).zip(soup) {
            add(&mut arms[usize::from(arm)], [count, library * share]);
        }
        libraries.push(library);
    }
    // Both arms count alike, or the choice would favour genes that are low in the larger one.
    let relative = |[seen, pure]: [f64; 2]| (seen + 3.0) / pure.max(1.0);
    let levels: Vec<f64> =
        arms.iter().map(|arms| (relative(arms[0]) + relative(arms[1])) / 2.0).collect();
    let lowest = descending(&levels.iter().map(|&level| -level as f32).collect::<Vec<_>>());
    for at in lowest.into_iter().take(MARKERS).filter(|&at| levels[at] < FOREIGN) {
        for (member, library) in stratum.members.iter().zip(&libraries) {
            let own = [member.totals.get(abundant[at]) as f64, library * soups[member.unit][at]];
            add(&mut found[member.unit][at], own);
        }
    }
}

fn add(sums: &mut [f64; 2], more: [f64; 2]) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}
