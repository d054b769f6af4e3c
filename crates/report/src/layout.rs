//! A seeded 2D layout of a neighbour graph.
//!
//! Neighbours attract and random pairs repel under the Cauchy kernel, by stochastic gradient
//! descent, as in LargeVis and UMAP. It starts from the first two components, which keeps the
//! coarse arrangement.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const EPOCHS: usize = 150;
const REPULSIONS_PER_EDGE: usize = 3;
const START_RADIUS: f32 = 10.0;
const LONGEST_STEP: f32 = 4.0;

pub(crate) type Point = [f32; 2];

/// Places each node within the unit square, keeping the aspect ratio.
pub(crate) fn arrange(start: &[Point], neighbours: &[&[u32]], seed: u64) -> Vec<Point> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    // Points in the same place exert no force on each other, hence the jitter.
    let mut points: Vec<Point> = (fit_unit_square(start).into_iter())
        .map(|point| point.map(|x| (2.0 * x - 1.0) * START_RADIUS + random.gen_range(-0.01..0.01)))
        .collect();
    for epoch in 0..EPOCHS {
        let rate = 0.5 * (1.0 - epoch as f32 / EPOCHS as f32);
        for (node, near) in neighbours.iter().enumerate() {
            for other in near.iter().map(|&other| other as usize).filter(|&other| other != node) {
                let pull = step(points[node], points[other], rate, |d2| -2.0 / (1.0 + d2));
                shift(&mut points[node], pull);
                shift(&mut points[other], pull.map(|x| -x));
                for _ in 0..REPULSIONS_PER_EDGE {
                    let far = points[random.gen_range(0..points.len() as u32) as usize];
                    let push = step(points[node], far, rate, |d2| 2.0 / ((0.01 + d2) * (1.0 + d2)));
                    shift(&mut points[node], push);
                }
            }
        }
    }
    fit_unit_square(&points)
}

/// `force` takes the squared distance, and is positive away from `other`.
fn step(point: Point, other: Point, rate: f32, force: impl Fn(f32) -> f32) -> Point {
    let apart = [point[0] - other[0], point[1] - other[1]];
    let force = force(apart[0] * apart[0] + apart[1] * apart[1]);
    apart.map(|x| rate * (force * x).clamp(-LONGEST_STEP, LONGEST_STEP))
}

fn shift(point: &mut Point, by: Point) {
    *point = [point[0] + by[0], point[1] + by[1]];
}

pub(crate) fn fit_unit_square(points: &[Point]) -> Vec<Point> {
    let [x, y] = [0, 1].map(|axis| {
        let values = points.iter().map(|point| point[axis]);
        values.fold((f32::MAX, f32::MIN), |(low, high), x| (low.min(x), high.max(x)))
    });
    let side = (x.1 - x.0).max(y.1 - y.0).max(1e-9);
    let place = |value: f32, (low, high): (f32, f32)| 0.5 + (value - (low + high) / 2.0) / side;
    points.iter().map(|point| [place(point[0], x), place(point[1], y)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const GROUPS: usize = 6;

    fn nearest<const N: usize>(points: &[[f32; N]], to: usize, count: usize) -> Vec<u32> {
        let distance = |&other: &u32| {
            let pairs = points[to].iter().zip(points[other as usize]);
            pairs.map(|(a, b)| (a - b).powi(2)).sum::<f32>().to_bits()
        };
        let mut order: Vec<u32> = (0..points.len() as u32).collect();
        order.sort_by_cached_key(distance);
        order[..count].to_vec()
    }

    /// The share of points whose nearest other point is of their own group.
    fn purity(points: &[Point]) -> f32 {
        let is_pure = |&at: &usize| nearest(points, at, 2)[1] as usize % GROUPS == at % GROUPS;
        (0..points.len()).filter(is_pure).count() as f32 / points.len() as f32
    }

    #[test]
    fn groups_that_overlap_on_the_first_two_axes_come_apart() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let place = |at: usize| {
            std::array::from_fn(|axis| {
                random.gen_range(-1.0..1.0) + if axis == at % GROUPS { 4.0 } else { 0.0 }
            })
        };
        let cells: Vec<[f32; GROUPS]> = (0..600).map(place).collect();
        let graph: Vec<Vec<u32>> = (0..cells.len()).map(|at| nearest(&cells, at, 15)).collect();
        let graph: Vec<&[u32]> = graph.iter().map(Vec::as_slice).collect();
        let start: Vec<Point> = cells.iter().map(|cell| [cell[0], cell[1]]).collect();

        let points = arrange(&start, &graph, 0);
        assert!(purity(&start) < 0.6 && purity(&points) > 0.98);
        assert_eq!(points, arrange(&start, &graph, 0));
    }

    #[test]
    fn coincident_points_stay_finite_and_inside_the_square() {
        for count in 0..4 {
            let points = arrange(&vec![[3.0; 2]; count], &vec![&[0][..]; count], 0);
            assert_eq!(points.len(), count);
            assert!(points.iter().flatten().all(|x| (-0.001..=1.001).contains(x)));
        }
    }
}
