//! Label-blind clusters, for a file that names no cell types.

use std::sync::Arc;

use linfa::prelude::*;
use linfa_clustering::KMeans;
use ndarray::{Array2, Axis};

use super::{Centre, Expression, Pca};
use crate::Params;
use crate::cohort::{Cell, Cohort, Member, Stratum, Totals, fair_cap, type_budget};
use crate::numerics::random::{Purpose, generator};
use crate::numerics::summary::median;

const MOST_CLUSTERS: usize = 10;
const MOST_FITTED_CELLS: usize = 5000;
/// A cluster that fewer of the units have may be one arm's form of a type that all have.
const LEAST_SHARE_OF_UNITS: f32 = 0.7;

/// Clusters the tissue's sampled cells, then cuts its sample down to one type's cap.
pub(super) fn split(cohort: &mut Cohort, params: &Params) {
    let tissue = Arc::get_mut(&mut cohort.tissue).expect("a cohort is not shared while it is read");
    let findings = &mut cohort.design.findings;
    let cells_per_unit = median(tissue.members.iter().map(|member| member.sample.len() as f32));
    let wanted = (cells_per_unit as usize / (3 * params.min_cells)).min(MOST_CLUSTERS);
    let assignment = if wanted > 1 { assign(tissue, wanted, params) } else { None };
    let mut clusters = assignment.map_or_else(Vec::new, |found| collect(tissue, &found, params));
    if clusters.len() < 2 {
        clusters.clear();
        findings.note(
            "No column of cell types is used, and the cells form no clusters that donors share.",
        );
    } else {
        findings.note(format!(
            "No column of cell types is used, so {} sampled cells were put in {} label-blind clusters; \
             set celltype_keys to use your own.",
            tissue.members.iter().map(|member| member.sample.len()).sum::<usize>(),
            clusters.len()
        ));
    }
    let budget = type_budget(clusters.iter().map(|c| c.cells_per_unit.iter().sum()), params);
    clusters.iter_mut().for_each(|cluster| cut_sample(cluster, budget));
    cut_sample(tissue, params.max_cells_per_type);
    cohort.cell_types = clusters.into();
}

fn cut_sample(stratum: &mut Stratum, budget: usize) {
    let cap = fair_cap(stratum.members.iter().map(|member| member.sample.len()), budget);
    stratum.members.iter_mut().for_each(|member| member.sample.truncate(cap));
}

/// A cluster number for each sampled cell, member by member.
fn assign(tissue: &Stratum, wanted: usize, params: &Params) -> Option<Vec<usize>> {
    let everyone = vec![1.0; tissue.members.len()];
    let expression = Expression::new(tissue, &everyone, &everyone, params.seed);
    let points = Pca::fit(&expression, Centre::All, params).positions().mapv(f64::from);
    let step = points.nrows().div_ceil(MOST_FITTED_CELLS) as isize;
    let fitted = points.slice(ndarray::s![..;step, ..]).to_owned();
    let model = KMeans::params_with_rng(wanted, generator(params.seed, Purpose::Clusters, 0))
        .n_runs(3)
        .max_n_iterations(50)
        .tolerance(1e-2)
        .fit(&DatasetBase::from(Some(fitted).filter(|points| points.ncols() > 0)?))
        .ok()?;
    let mut assignment = model.predict(&points).to_vec();

    // Merge the cluster that the fewest units have into its nearest, until all are widely shared.
    let mut alive: Vec<usize> = (0..wanted).collect();
    while alive.len() > 1 {
        let units_in = |cluster: usize| {
            let has_enough = |run: &&std::ops::Range<usize>| {
                assignment[(*run).clone()].iter().filter(|&&at| at == cluster).count()
                    >= params.min_cells
            };
            expression.runs.iter().filter(has_enough).count()
        };
        let rarest = alive.iter().copied().min_by_key(|&cluster| units_in(cluster))?;
        if units_in(rarest) as f32 >= LEAST_SHARE_OF_UNITS * tissue.members.len() as f32 {
            break;
        }
        alive.retain(|&cluster| cluster != rarest);
        let centres: &Array2<f64> = model.centroids();
        let distances = (centres - &centres.row(rarest)).pow2().sum_axis(Axis(1));
        let nearest =
            alive.iter().copied().min_by(|&a, &b| distances[a].total_cmp(&distances[b]))?;
        assignment.iter_mut().filter(|at| **at == rarest).for_each(|at| *at = nearest);
    }
    Some(assignment.iter().filter_map(|cluster| alive.binary_search(cluster).ok()).collect())
}

fn collect(tissue: &Stratum, assignment: &[usize], params: &Params) -> Vec<Stratum> {
    let count = assignment.iter().max().map_or(0, |last| last + 1);
    let cluster = |at: usize| {
        let mut assigned = assignment.iter();
        let (mut members, mut cells_per_unit) = (Vec::new(), vec![0; tissue.cells_per_unit.len()]);
        for member in &tissue.members {
            let sample: Vec<Arc<Cell>> =
                member.sample.iter().filter(|_| assigned.next() == Some(&at)).cloned().collect();
            cells_per_unit[member.unit] = sample.len();
            if sample.len() >= params.min_cells {
                let mut totals = Totals::new(member.totals.genes());
                for &(gene, count) in sample.iter().flat_map(|cell| &cell.entries) {
                    totals.add(gene, count.into());
                }
                members.push(Member { unit: member.unit, cells: sample.len(), totals, sample });
            }
        }
        Stratum { name: format!("cluster {}", at + 1), members, cells_per_unit }
    };
    (0..count).map(cluster).collect()
}
