//! The two short lists, and the donors and cells that they rest on.

use std::collections::HashSet;

use genesift_core::statistics::FDR_LEVEL;
use genesift_workflows::cohort::{Member, Stratum, WHOLE_TISSUE};
use genesift_workflows::ranking::{GroupRecord, RunRecord};
use genesift_workflows::{Cohort, Marker, Ranking};
use minijinja::{Value, context};

use crate::names::id_and_name;

const LISTED: usize = 10;

/// The best genes, and the best from the data alone among those that clearly changed.
pub(super) fn lists(ranking: &Ranking, top: usize) -> Value {
    let evidence = &ranking.evidence;
    let is_clear = |at: &usize| evidence[*at].fdr.is_some_and(|fdr| fdr <= FDR_LEVEL);
    let row = |at: usize| {
        let one = &evidence[at];
        context! {
            gene => ranking.genes[at].gene,
            name => id_and_name(ranking.effects.genes[one.position]).1,
            evidence => one.score_evidence,
            weight => one.score_prior,
            direction => one.direction(),
            change => one.log2_fold_change,
            cell_type => one.cell_type,
            fdr => one.fdr,
            is_clear => is_clear(&at),
            has_caution => one.driving_donor.is_some() || !one.flags.is_empty(),
        }
    };
    // Without replicates nothing is clear, and the data's own best stand in.
    let is_listed = |at: &usize| match ranking.record.exploratory {
        true => evidence[*at].log2_fold_change.is_some(),
        false => is_clear(at),
    };
    let mut changed: Vec<usize> = (0..evidence.len()).filter(is_listed).collect();
    changed.sort_by_key(|&at| evidence[at].rank_without_annotation);
    context! {
        leading => (0..top.min(LISTED)).map(row).collect::<Vec<_>>(),
        changed => changed.iter().copied().take(LISTED).map(row).collect::<Vec<_>>(),
        all_changed => changed.len(),
        from_data => evidence[..top].iter().filter(|one| one.rank_without_annotation <= top).count(),
    }
}

/// The donors and cells of the whole tissue and of each cell type, by its name.
pub(super) fn groups(cohort: &Cohort, record: &RunRecord) -> Value {
    let both = |stratum: &Stratum, case: &GroupRecord, control: &GroupRecord| {
        let units = &cohort.design.units;
        let donors = stratum.members.iter().map(|one| units[one.unit].donor);
        // An interaction's controls and cases at the reference level, and then at the other.
        let four = [(true, false), (true, true), (false, false), (false, true)].map(|group| {
            let is_own = |&at: &usize| (units[at].is_reference, units[at].is_case) == group;
            let cells = (0..units.len()).filter(is_own).map(|at| stratum.cells_per_unit[at]);
            let donors = stratum.members.iter().map(|one| one.unit).filter(is_own).count();
            context! { donors, cells => cells.sum::<usize>() }
        });
        context! { case, control, four, people => donors.collect::<HashSet<_>>().len() }
    };
    let types = (record.cell_types.iter().zip(cohort.cell_types.iter()))
        .map(|(one, stratum)| (&*one.name, both(stratum, &one.case, &one.control)));
    types.chain([(WHOLE_TISSUE, both(&cohort.tissue, &record.case, &record.control))]).collect()
}

/// The axes of each donor's cells against their depth, where a group that was sequenced differently
/// shows: where each ends, and round values along it.
pub(super) fn depth_axes(cohort: &Cohort) -> Value {
    let axis = |value: fn(&Member) -> f64| {
        let end = 1.1 * cohort.tissue.members.iter().map(value).fold(4.0, f64::max);
        let power = 10f64.powf((end / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| 5.0 * factor * power >= end);
        let step = (step.unwrap_or(10.0) * power).round() as usize;
        context! { end, ticks => Value::from_iter((0..=end as u64).step_by(step)) }
    };
    context! {
        across => axis(|one| one.cells as f64),
        up => axis(|one| one.totals.library() as f64 / one.cells.max(1) as f64),
    }
}

/// The markers of each cluster, by its name.
pub(super) fn markers(cohort: &Cohort) -> Value {
    let symbols = |own: Vec<Marker>| Value::from_iter(own.iter().map(|one| one.gene.symbol()));
    let names = cohort.clusters().iter().map(|one| &*one.name);
    names.zip(cohort.markers().into_iter().map(symbols)).collect()
}
