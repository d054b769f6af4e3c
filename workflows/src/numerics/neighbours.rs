//! An exact k-nearest-neighbour graph, and random walks on it.

use multiversion::multiversion;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::dense::product;

const TILE_ROWS: usize = 64;
/// Candidates ruled out by one vector comparison.
const SCAN: usize = 16;
/// Enough that the usual 15 neighbours seldom share one.
const GROUPS: usize = 64;

/// A symmetric graph in which every point is also its own neighbour.
pub(crate) struct Graph {
    pub neighbours: Vec<Vec<u32>>,
}

impl Graph {
    /// Joins each row of `points` to its `k` nearest, and those to it.
    pub fn new(points: ArrayView2<f32>, k: usize) -> Self {
        let nearest = Landmarks::new(points).nearest(points, k, Some);
        let mut neighbours = nearest.clone();
        for (point, others) in nearest.iter().enumerate() {
            neighbours[point].push(point as u32);
            for &other in others {
                neighbours[other as usize].push(point as u32);
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self { neighbours }
    }

    /// One step of a random walk: each point shares its mass equally among its neighbours.
    pub fn diffuse(&self, mass: &Array2<f32>) -> Array2<f32> {
        let mut moved = Array2::zeros(mass.dim());
        moved.axis_iter_mut(Axis(0)).into_par_iter().zip(&self.neighbours).for_each(
            |(mut row, neighbours)| {
                for &source in neighbours {
                    let share = 1.0 / self.neighbours[source as usize].len() as f32;
                    row.scaled_add(share, &mass.row(source as usize));
                }
            },
        );
        moved
    }
}

/// Points among which to find the nearest to others.
pub(crate) struct Landmarks(Array2<f32>);

impl Landmarks {
    pub fn new(points: ArrayView2<f32>) -> Self {
        // One more column makes the product q·p − |p|²/2, which falls as the distance grows.
        let half_norms = points.map_axis(Axis(1), |point| -0.5 * point.dot(&point));
        Self(ndarray::concatenate![Axis(1), points, half_norms.insert_axis(Axis(1))])
    }

    /// The `k` nearest to each of `points`, nearest first; ties go to the earlier. A point is not
    /// its own neighbour, where `own` gives its place among the landmarks.
    pub fn nearest(
        &self,
        points: ArrayView2<f32>,
        k: usize,
        own: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Vec<Vec<u32>> {
        let queries = ndarray::concatenate![Axis(1), points, Array2::ones((points.nrows(), 1))];
        let tiles = queries.axis_chunks_iter(Axis(0), TILE_ROWS).into_par_iter().enumerate();
        let nearest = tiles.flat_map_iter(|(tile, queries)| {
            let (mut closeness, _) = product(queries, self.0.t()).into_raw_vec_and_offset();
            let rows = closeness.chunks_mut(self.0.nrows()).zip(tile * TILE_ROWS..);
            Vec::from_iter(rows.map(|(row, query)| {
                own(query).inspect(|&own| row[own] = f32::NEG_INFINITY);
                largest(row, k)
            }))
        });
        nearest.collect()
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn largest(values: &[f32], k: usize) -> Vec<u32> {
    let mut best: Vec<(f32, u32)> = Vec::with_capacity(k + 1);
    let mut bar = first_bar(values, k);
    for (run, candidates) in values.chunks(SCAN).enumerate() {
        if !candidates.iter().fold(false, |any, &value| any | (value > bar)) {
            continue;
        }
        for (offset, &value) in candidates.iter().enumerate() {
            if value > bar {
                let place = best.iter().filter(|kept| kept.0 >= value).count();
                best.insert(place, (value, (run * SCAN + offset) as u32));
                best.truncate(k);
                bar = best.get(k - 1).map_or(bar, |last| last.0);
            }
        }
    }
    best.into_iter().map(|(_, index)| index).collect()
}

/// A value that at least `k` of `values` exceed: just below the k-th highest peak of some groups.
#[inline(always)]
fn first_bar(values: &[f32], k: usize) -> f32 {
    let mut peaks = [f32::NEG_INFINITY; GROUPS];
    for run in values.as_chunks::<GROUPS>().0 {
        peaks = std::array::from_fn(|at| if run[at] > peaks[at] { run[at] } else { peaks[at] });
    }
    let is_low_enough = |peak: f32| peaks.iter().filter(|&&other| other >= peak).count() >= k;
    let bar = |&peak: &f32| if is_low_enough(peak) { peak } else { f32::NEG_INFINITY };
    peaks.iter().map(bar).fold(f32::NEG_INFINITY, f32::max).next_down()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::dense::tests::{assert_close, noise};

    #[test]
    fn neighbours_match_sorting_all_distances() {
        // With fewer points than groups, with more neighbours than groups, and with ties.
        for (size, k, steps) in [(300, 7, 1e3), (40, 7, 1e3), (300, 70, 1e3), (300, 15, 2.0)] {
            let points = (noise(size, 5, 1) * steps).round();
            for (point, found) in
                Landmarks::new(points.view()).nearest(points.view(), k, Some).iter().enumerate()
            {
                let distance =
                    |other: u32| (&points.row(point) - &points.row(other as usize)).pow2().sum();
                let mut others: Vec<u32> = (0..size as u32).collect();
                others.remove(point);
                others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                assert_eq!(found, &others[..k]);
            }
        }
    }

    #[test]
    fn diffusion_matches_the_dense_walk_and_keeps_mass() {
        let graph = Graph::new(noise(80, 3, 2).view(), 4);
        let adjacency = Array2::from_shape_fn((80, 80), |(i, j)| {
            f32::from(graph.neighbours[i].contains(&(j as u32)))
        });
        assert_eq!(adjacency, adjacency.t());
        assert_eq!(adjacency.diag().sum(), 80.0);
        let mass = noise(80, 6, 3).abs();
        let moved = graph.diffuse(&mass);
        assert_close(&moved, &(&adjacency / &adjacency.sum_axis(Axis(0))).dot(&mass), 1e-5);
        assert!((moved.sum() - mass.sum()).abs() < 1e-3);
    }
}
