//! Label-blind k-means clusters, for a file that names no cell types.
//!
//! **Purpose.** To compare like cells with like, so that a change in composition is not taken for
//! a change in expression.
//!
//! **Assumptions.** Cell types differ more than a type's diseased and healthy cells do.
//!
//! **When they fail.** Disease then makes clusters of its own. Those that few donors have are
//! merged into their nearest, which need not be their healthy counterpart.

use std::iter::zip;
use std::sync::{Arc, Mutex};

use genesift_anndata::AnnData;
use genesift_core::Monitor;
use linfa::prelude::*;
use linfa_clustering::{KMeans, KMeansInit};
use ndarray::{Array1, Array2, Axis};

use super::expression::Expression;
use super::panel::expressed;
use super::pca::{Centre, Pca};
use crate::cohort::{Cell, Cohort, MOST_CLUSTERS, Member, fair_cap};
use crate::numerics::neighbours::Landmarks;
use crate::numerics::random::{Purpose, generator};
use crate::numerics::summary::{mean, median};
use crate::sync::{into_inner, lock};
use crate::{Params, Result};

/// Started directly, k-means ends where its sample leads it. So many times more clusters, once
/// joined, give another sample nearly the same start.
const FINER: usize = 10;
/// A cluster that fewer of the units have may be one group's form of a type that all have.
const LEAST_SHARE_OF_UNITS: f32 = 0.7;
/// Doublets and misplaced cells alone give a unit up to this much of the mean share of a cluster.
const STRAYS: f32 = 0.02;

/// Finds clusters in the tissue's sample, and puts every cell in one.
pub(super) fn split(
    cohort: &mut Cohort,
    data: &AnnData,
    params: &Params,
    monitor: &Monitor,
) -> Result<()> {
    let members = Vec::from_iter(&cohort.tissue.members);
    let samples = members.iter().map(|member| member.sample.len() as f32);
    let wanted = (median(samples) as usize / (3 * params.min_cells)).min(MOST_CLUSTERS);
    let Some(clusters) =
        (wanted > 1).then(|| Clusters::fit(cohort, members, wanted, params)).flatten()
    else {
        cohort.design.findings.note(
            "No column of cell types is used, and the cells form no clusters that donors share.",
        );
        let tissue = Arc::get_mut(&mut cohort.tissue).expect("a new cohort is not shared");
        let sizes = tissue.members.iter().map(|member| member.sample.len());
        let cap = fair_cap(sizes, params.max_cells_per_type);
        tissue.members.iter_mut().for_each(|member| member.sample.truncate(cap));
        return Ok(());
    };
    let found = Mutex::new(vec![None; cohort.source.cells().len()]);
    cohort.source.for_every_cell(
        |_| true,
        monitor,
        |cells| {
            let (own, mut found) = (clusters.of(cells), lock(&found));
            cells.iter().zip(own).for_each(|(cell, own)| found[cell.number] = Some(own));
        },
    )?;
    let count = clusters.count;
    cohort.design.findings.note(format!(
        "No column of cell types is used, so the cells were put in {count} label-blind clusters; \
         set celltype_keys to use your own."
    ));
    let names = (1..=count).map(|at| format!("cluster {at}")).collect();
    cohort.retype(data, params, monitor, names, into_inner(found))
}

struct Clusters<'a> {
    expression: Expression<'a>,
    pca: Pca,
    centroids: Landmarks,
    /// The cluster that each centroid's was merged into.
    merged: Vec<u32>,
    count: usize,
}

impl<'a> Clusters<'a> {
    fn of(&self, cells: &[Cell]) -> Vec<u32> {
        let points = self.pca.place(&self.expression, cells);
        let nearest = self.centroids.nearest(points.view(), 1, |_| None);
        nearest.iter().map(|own| self.merged[own[0] as usize]).collect()
    }

    /// `None` where fewer than two are widely shared.
    fn fit(
        cohort: &Cohort,
        members: Vec<&'a Member>,
        wanted: usize,
        params: &Params,
    ) -> Option<Self> {
        let (genes, weights) = (expressed(&cohort.tissue), vec![1.0; members.len()]);
        let (expression, sample) = Expression::new(cohort, members, &weights, &genes);
        let pca = Pca::fit(&expression, &sample, Centre::All, params);
        let points = pca.positions(&pca.scores(&sample)).mapv(f64::from);
        let k_means = |start: Array2<f64>, iterations| {
            KMeans::params_with_rng(start.nrows(), generator(params.seed, Purpose::Clusters, 0))
                .init_method(KMeansInit::Precomputed(start))
                .n_runs(1)
                .max_n_iterations(iterations)
                .tolerance(1e-3)
                .fit(&DatasetBase::from(points.view()))
                .ok()
        };
        let fine = k_means(bisect(&points, FINER * wanted)?, 20)?;
        let model = k_means(ward(fine.centroids(), fine.cluster_count(), wanted)?, 200)?;
        let assignment = model.predict(&points);
        let mut cells = Array2::zeros((model.centroids().nrows(), sample.runs.len()));
        for (unit, run) in sample.members() {
            run.for_each(|row| cells[[assignment[row], unit]] += 1.0);
        }
        let merged = merge(cells, model.centroids(), params.min_cells);
        let count = *merged.iter().max()? as usize + 1;
        let centroids = Landmarks::new(model.centroids().mapv(|value| value as f32).view());
        (count > 1).then_some(Self { expression, pca, centroids, merged, count })
    }
}

/// Merges the cluster that the fewest units have into its nearest, until all are widely shared.
/// From the `cells` of each cluster and unit, gives each cluster's new number.
fn merge(mut cells: Array2<f32>, centroids: &Array2<f64>, min_cells: usize) -> Vec<u32> {
    let sizes = cells.sum_axis(Axis(0)).mapv_into(|size| size.max(1.0));
    let mut merged = Vec::from_iter(0..cells.nrows());
    let mut alive = merged.clone();
    while alive.len() > 1 {
        let units_in = |cluster: usize| {
            let own = cells.row(cluster);
            let strays = &sizes * (STRAYS * mean(&own / &sizes));
            zip(own, strays).filter(|&(&own, strays)| own >= strays.max(min_cells as f32)).count()
        };
        let rarest = alive.iter().copied().min_by_key(|&one| units_in(one)).expect("two are left");
        if units_in(rarest) as f32 >= LEAST_SHARE_OF_UNITS * sizes.len() as f32 {
            break;
        }
        alive.retain(|&cluster| cluster != rarest);
        let distances = (centroids - &centroids.row(rarest)).pow2().sum_axis(Axis(1));
        let nearest = alive.iter().copied().min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let (nearest, own) = (nearest.expect("one is left"), cells.row(rarest).to_owned());
        cells.row_mut(nearest).scaled_add(1.0, &own);
        merged.iter_mut().filter(|at| **at == rarest).for_each(|at| *at = nearest);
    }
    merged.iter().map(|own| alive.partition_point(|at| at < own) as u32).collect()
}

/// Ward's method: joins the two clusters that add least to the sum of squares, until `count` are left.
fn ward(centroids: &Array2<f64>, sizes: &Array1<f64>, count: usize) -> Option<Array2<f64>> {
    let all = zip(centroids.rows().into_iter().map(|row| row.to_owned()), sizes.iter().copied());
    let mut left = Vec::from_iter(all.filter(|one| one.1 > 0.0));
    while left.len() > count {
        let pairs = (0..left.len()).flat_map(|later| (0..later).map(move |first| [first, later]));
        let costs = pairs.map(|pair| {
            let [(a, m), (b, n)] = pair.map(|at| &left[at]);
            (zip(a, b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() * m * n / (m + n), pair)
        });
        let (_, [first, later]) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let ((b, n), (a, m)) = (left.swap_remove(later), &left[first]);
        left[first] = ((a * *m + b * n) / (m + n), m + n);
    }
    ndarray::stack(Axis(0), &Vec::from_iter(left.iter().map(|one| one.0.view()))).ok()
}

/// Up to `count` centroids to start from, with no random choice: the widest group is halved along
/// its widest component, again and again.
fn bisect(points: &Array2<f64>, count: usize) -> Option<Array2<f64>> {
    let mut groups = vec![points.clone()];
    while groups.len() < count {
        let spreads = groups.iter().enumerate().flat_map(|(at, group)| {
            let squares = group.var_axis(Axis(0), 0.0) * group.nrows() as f64;
            squares
                .into_iter()
                .enumerate()
                .map(move |(component, squares)| (squares, at, component))
        });
        let (_, at, component) = spreads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let values = groups[at].column(component);
        let middle = values.mean()?;
        let (low, high): (Vec<usize>, Vec<usize>) =
            (0..values.len()).partition(|&row| values[row] < middle);
        if low.is_empty() || high.is_empty() {
            break;
        }
        let group = groups.swap_remove(at);
        groups.extend([low, high].map(|rows| group.select(Axis(0), &rows)));
    }
    let means: Vec<_> = groups.iter().filter_map(|group| group.mean_axis(Axis(0))).collect();
    ndarray::stack(Axis(0), &means.iter().map(|mean| mean.view()).collect::<Vec<_>>()).ok()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn wards_method_joins_small_clusters_before_large_ones_that_lie_closer() {
        let joined = ward(&array![[0.0], [1.0], [10.0], [14.0]], &array![50.0, 50.0, 1.0, 3.0], 3);
        assert_eq!(joined.unwrap(), array![[0.0], [1.0], [13.0]]);
    }

    #[test]
    fn stray_cells_keep_no_cluster_alive_however_large_the_sample() {
        // A type's healthy and diseased forms, a type that triples, and a rare one.
        let centroids = array![[0.0], [1.0], [5.0], [9.0]];
        let cells = array![
            [400.0, 400.0, 1.0, 1.0],
            [1.0, 1.0, 400.0, 400.0],
            [100.0, 100.0, 300.0, 300.0],
            [5.0, 5.0, 5.0, 5.0]
        ];
        for times in [1.0, 100.0] {
            assert_eq!(merge(&cells * times, &centroids, 5), [0, 0, 1, 2], "{times}");
        }
    }
}
