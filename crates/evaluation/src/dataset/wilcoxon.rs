//! The rank-sum test of case against control cells, as scanpy's `rank_genes_groups` does by default.
//!
//! It takes cells for replicates, which is why it is only a baseline.

use genesift_workflows::cohort::{Cohort, Stratum};
use rayon::prelude::*;

/// A z score per gene, on the stratum's sampled cells.
pub(super) fn z_scores(cohort: &Cohort, stratum: &Stratum) -> Vec<f64> {
    let mut detected = vec![Vec::new(); cohort.genes.len()];
    let mut cells = [0; 2];
    for member in &stratum.members {
        let is_case = cohort.design.units[member.unit].is_case;
        cells[usize::from(is_case)] += member.sample.len();
        for cell in &member.sample {
            // Ranks are the same for the share of the library as for its scaled logarithm.
            let library = cell.library() as f32;
            cell.counts()
                .for_each(|(gene, count)| detected[gene].push((count as f32 / library, is_case)));
        }
    }
    detected.into_par_iter().map(|values| z_score(values, cells)).collect()
}

/// `detected` holds the nonzero values; `cells` counts controls and cases, zeros included.
fn z_score(mut detected: Vec<(f32, bool)>, cells: [usize; 2]) -> f64 {
    let cases_in = |values: &[(f32, bool)]| values.iter().filter(|value| value.1).count() as f64;
    let [controls, cases] = cells.map(|count| count as f64);
    let mut below = controls + cases - detected.len() as f64;
    let mut rank_sum = (cases - cases_in(&detected)) * (below + 1.0) / 2.0;
    detected.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    for run in detected.chunk_by(|a, b| a.0 == b.0) {
        rank_sum += cases_in(run) * (below + (run.len() + 1) as f64 / 2.0);
        below += run.len() as f64;
    }
    let top = controls + cases + 1.0;
    (rank_sum - cases * top / 2.0) / (cases * controls * top / 12.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_count_of_pairs_that_cases_win() {
        let (controls, cases) = ([0.0, 0.0, 0.0, 1.0, 2.0], [0.0, 2.0, 2.0, 3.0]);
        let wins =
            |case: f32| controls.map(|control| ((case - control).clamp(-1.0, 1.0) + 1.0) / 2.0);
        let u: f32 = cases.into_iter().flat_map(wins).sum();
        let expected = (f64::from(u) - 10.0) / (5.0 * 4.0 * 10.0 / 12.0_f64).sqrt();

        let labelled = controls.map(|x| (x, false)).into_iter().chain(cases.map(|x| (x, true)));
        let found = z_score(labelled.filter(|value| value.0 > 0.0).collect(), [5, 4]);
        assert!((found - expected).abs() < 1e-12 && found > 1.0, "{found}");
    }
}
