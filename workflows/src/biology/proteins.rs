//! Which surface proteins change, by the antibody counts of CITE-seq.
//!
//! **Purpose.** Antibodies are counted far more deeply than genes, so they get a scale of their own.
//! Each donor's summed counts are divided by their median ratio to the typical donor's. That is a
//! centred log-ratio with the median for its centre, which a few large changes cannot move.
//!
//! **Assumptions.** Most antibodies do not change, and both groups were stained alike.
//!
//! **When they fail.** In a small panel of related markers, a change in most looks like the opposite
//! change in the rest. Unspecific binding that differs by group shows in the isotype controls.

use std::collections::HashMap;
use std::f32::consts::LN_2;

use genesift_core::Findings;
use genesift_core::genes::{Gene, Organism, lookup_in_any_case, lookup_mouse};
use genesift_core::names::is_among;
use genesift_core::results::{Number, ResultTable, Symbol};
use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};

use crate::Cohort;
use crate::cohort::{AntibodyCounts, Member, Stratum};
use crate::design::EffectUnit;
use crate::effects::{
    Effect, Effects, PER_TEN_THOUSAND, Tester, control_false_discoveries, group_columns,
    test_columns,
};
use crate::model::{DonorModel, Responses, two_sided};
use crate::numerics::summary::{mean, median};

/// Fewer have no median that one change cannot move.
const LEAST_ANTIBODIES: usize = 3;
/// Unspecific binding gives any antibody some counts, so one with none where this many were
/// expected was not in that donor's panel.
const UNSTAINED_COUNTS: f32 = 10.0;
const PRIOR_COUNT: f32 = 1.0;
/// The classes of genes that an antibody's informal name may stand for.
const SURFACE: &str = "cell_surface receptor ligand";
/// What vendors and pipelines put around an antibody's target.
const AFFIXES: &str =
    "ab adt anti human mouse prot protein totalseq totalseqa totalseqb totalseqc pabo";

/// Each antibody in each cell type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proteins {
    /// In the order of the effects' cell types, and then in the file's.
    pub rows: Vec<Protein>,
    effect_unit: Option<EffectUnit>,
}

/// One antibody in one cell type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Protein {
    /// Its name in the file.
    pub name: String,
    /// Its label, or the whole tissue.
    pub cell_type: String,
    /// Its `expression` is in counts per 10,000 antibody counts.
    pub effect: Effect,
    /// The gene that its name stands for, if only one does.
    pub gene: Option<Gene>,
    /// That gene's effect in the same cell type.
    pub rna: Option<Effect>,
}

impl Proteins {
    pub(super) fn new(cohort: &Cohort, effects: &Effects, findings: &mut Findings) -> Option<Self> {
        let AntibodyCounts { names, counts } = cohort.antibodies.as_deref()?;
        let tissue = counts.sum_axis(Axis(0));
        let (libraries, usual) =
            (tissue.sum_axis(Axis(1)), tissue.sum_axis(Axis(0)) / tissue.sum());
        let is_stained = Array2::from_shape_fn(tissue.dim(), |(unit, at)| {
            tissue[[unit, at]] > 0.0 || libraries[unit] * usual[at] < UNSTAINED_COUNTS
        });
        let genes = genes(names, cohort.names.organism);

        let mut rows = Vec::new();
        for (stratum, rna) in cohort.scored_strata().into_iter().zip(&effects.cell_types) {
            let place = cohort.cell_types.iter().position(|one| std::ptr::eq(one, stratum));
            let (own, by_shares) = match place {
                Some(_) if cohort.design.celltype_key.is_none() => continue,
                Some(at) => (counts.index_axis(Axis(0), at), None),
                None => (tissue.view(), by_shares(cohort)),
            };
            for effect in test(cohort, stratum, own, by_shares, &is_stained).unwrap_or_default() {
                let (name, gene) = (names[effect.position].clone(), genes[effect.position]);
                let own = gene.and_then(|gene| rna.of(effects.genes.binary_search(&gene).ok()?));
                rows.push(Protein {
                    name,
                    cell_type: rna.name.clone(),
                    effect,
                    gene,
                    rna: own.cloned(),
                });
            }
        }
        if rows.is_empty() {
            findings.warn(format!(
                "Antibodies were not tested: that takes {LEAST_ANTIBODIES} or more that were counted in \
                 two donors of each group."
            ));
            return None;
        }
        let unstained = (0..libraries.len())
            .filter(|&at| libraries[at] == 0.0 || is_stained.row(at).iter().contains(&false));
        if let count @ 1.. = unstained.count() {
            findings.note(format!(
                "{count} samples have no count of some antibodies, which were compared in the others."
            ));
        }
        if !cohort.clusters().is_empty() {
            findings.note("Antibodies were tested in the whole tissue; name celltype_keys to test them in cell types.");
        }
        control_false_discoveries(rows.iter_mut().map(|row| &mut row.effect));
        Some(Self { rows, effect_unit: effects.effect_unit })
    }

    /// A row for each antibody in each cell type.
    pub fn table(&self) -> ResultTable<'_, (&Protein, &Effect)> {
        let unit = self.effect_unit;
        let table = ResultTable::new(self.rows.iter().map(|row| (row, &row.effect)))
            .column("protein", "The antibody's name in the file.", |(row, _)| &row.name)
            .column("cell_type", "Its label, or the whole tissue.", |(row, _)| &row.cell_type);
        group_columns(test_columns(table, unit), unit)
            .column("gene", "The gene that the name stands for.", |(row, _)| {
                row.gene.map(|gene| Symbol(gene.symbol()))
            })
            .column(
                "rna_log2_fold_change",
                "That gene's, in the same cell type.",
                move |(row, _)| {
                    Some(EffectUnit::rounded(unit, row.rna.as_ref()?.log2_fold_change?))
                },
            )
            .column("rna_fdr", "Its FDR in the table of effects.", |(row, _)| {
                Some(Number::probability(row.rna.as_ref()?.test?.fdr))
            })
    }
}

/// Units × antibodies: the tissue that each unit's amounts of the types would give, were each cell like
/// the mean of its type. A type that cannot be compared has only the tissue to speak for it.
fn by_shares(cohort: &Cohort) -> Option<Array2<f32>> {
    let counts =
        &cohort.antibodies.as_ref().filter(|_| cohort.design.celltype_key.is_some())?.counts;
    let types =
        cohort.cell_types.iter().zip(counts.outer_iter()).filter(|one| cohort.can_compare(one.0));
    let part = |(stratum, own): (&Stratum, ArrayView2<f32>)| {
        // A sum does not tell its cells, but its counts follow their number.
        let amounts = match cohort.design.input.has_cells() {
            true => Array1::from_iter(stratum.cells_per_unit.iter().map(|&cells| cells as f32)),
            false => own.sum_axis(Axis(1)),
        };
        let profile = own.sum_axis(Axis(0)) / amounts.sum().max(1.0);
        (amounts + 0.01).insert_axis(Axis(1)) * profile
    };
    types.map(part).reduce(|sum, part| sum + part)
}

/// The logs of members × antibodies, each member over its median ratio in the `shared` ones.
fn normalised(counts: Array2<f32>, shared: &[usize]) -> Array2<f32> {
    let logs = (counts.select(Axis(1), shared) + PRIOR_COUNT).ln();
    let ratios = &logs - logs.sum_axis(Axis(0)) / logs.nrows() as f32;
    let factors = ratios.map_axis(Axis(1), |own| median(own.iter().copied()).exp());
    let scaled = counts / factors.insert_axis(Axis(1));
    let library = median(scaled.sum_axis(Axis(1)));
    ((scaled + PRIOR_COUNT) / library).ln()
}

/// `counts`, `by_shares` and `is_stained` are units × antibodies.
fn test(
    cohort: &Cohort,
    stratum: &Stratum,
    counts: ArrayView2<f32>,
    by_shares: Option<Array2<f32>>,
    is_stained: &Array2<bool>,
) -> Option<Vec<Effect>> {
    let design = &cohort.design;
    let members: Vec<&Member> =
        stratum.members.iter().filter(|one| counts.row(one.unit).sum() > 0.0).collect();
    let units = members.iter().map(|one| one.unit).collect_vec();
    let (counts, is_stained) = (counts.select(Axis(0), &units), is_stained.select(Axis(0), &units));
    let is_counted = counts.sum_axis(Axis(0)).mapv(|total| total >= Stratum::LEAST_COUNTS as f32);
    let shared = (0..counts.ncols())
        .filter(|&at| is_counted[at] && !is_stained.column(at).iter().contains(&false));
    let shared = shared.collect_vec();
    if shared.len() < LEAST_ANTIBODIES
        || !design.can_compare(units.iter().map(|&unit| &design.units[unit]))
    {
        return None;
    }

    let mut model = DonorModel::new(design, &members, &[]);
    model.most_prior_df = shared.len() as f32 - 1.0;
    let (logs, nuisance) = (normalised(counts, &shared), &model.nuisance);
    let weights = Array2::from_shape_fn((nuisance.rows.len(), logs.ncols()), |(row, at)| {
        let is_known =
            is_counted[at] && nuisance.rows[row].members().all(|member| is_stained[[member, at]]);
        f32::from(is_known) * nuisance.roots[row].powi(2)
    });
    let stained = |at: usize| is_stained.column(at).into_iter().positions(|&is_one| is_one);
    let of_stained = |at: usize| stained(at).map(|one| logs[[one, at]]).collect_vec();
    let levels = (0..logs.ncols()).map(|at| mean(of_stained(at))).collect_vec();
    let values = nuisance.by_row(logs.view());
    let responses =
        Responses { values: values.view(), weights: Some(weights.view()), level: Some(&levels) };
    let estimates = model.fit_genes(responses).0.ordinary;

    let coefficients = model.coefficients();
    let expected = by_shares
        .map(|own| aview1(&coefficients).dot(&normalised(own.select(Axis(0), &units), &shared)));
    let (tester, centre) =
        (Tester::new(design, &estimates, None), mean(model.values.iter().copied()));
    let sides = [false, true].map(|is_case| {
        let own = units
            .iter()
            .map(|&unit| &design.units[unit])
            .filter(|one| one.is_case == is_case && !one.is_baseline);
        mean(own.map(|unit| unit.value)) - centre
    });
    let effect = |at: usize| {
        let change = estimates.effect[at];
        let explained = expected.as_ref().map_or(0.0, |own| own[at] / change);
        let explained = if explained > 0.0 { explained.min(1.0) } else { 0.0 };
        let main = (design.main_effect(&stained(at).map(|one| units[one]).collect_vec()))
            .map(|own| own.dot(&aview1(&of_stained(at))));
        let shifts = main.map_or(sides.map(|side| side * change), |main| [-main / 2.0, main / 2.0]);
        let expression = shifts.map(|shift| (levels[at] + shift).exp() * PER_TEN_THOUSAND);
        let main_effect = main.map(|main| main / LN_2);
        let mut effect = Effect { main_effect, ..tester.effect(at, explained, expression) };
        // One badly stained sample moves many antibodies, so a change must also hold when winsorised.
        let robust = two_sided(estimates.robust_z[at]);
        effect.test.iter_mut().for_each(|test| test.p_value = test.p_value.max(robust));
        effect
    };
    Some((0..logs.ncols()).filter(|&at| is_counted[at]).map(effect).collect())
}

/// The gene of each name, or of one of its parts: by symbol, or by an alias of one surface protein.
fn genes(names: &[String], organism: Organism) -> Vec<Option<Gene>> {
    let on_surface =
        Gene::all().filter(|gene| gene.classes().any(|class| is_among(class, SURFACE)));
    let others =
        on_surface.flat_map(|gene| gene.other_names().map(move |name| (name.to_uppercase(), gene)));
    let others: HashMap<String, Vec<Gene>> = others.into_group_map();
    let find = |name: &str| {
        let own = lookup_in_any_case(name).filter(|gene| gene.symbol().eq_ignore_ascii_case(name));
        // A few letters without a number, as a class of antibodies is named, may be any gene's alias.
        let bearers = others.get(&name.to_uppercase()).filter(|_| name.contains(char::is_numeric));
        let of_mouse = lookup_mouse(name).filter(|_| !organism.is_human());
        of_mouse.or(own).or_else(|| bearers?.iter().copied().all_equal_value().ok())
    };
    let of_name = |name: &String| {
        let parts = |marks: &'static str| name.split(move |letter| marks.contains(letter));
        let is_target = |part: &&str| part.len() > 2 && !is_among(&part.to_lowercase(), AFFIXES);
        let only = |marks| parts(marks).filter(is_target).filter_map(find).all_equal_value().ok();
        find(name).or_else(|| only("_:.| ()")).or_else(|| {
            // A hyphen may be part of a name, so it only parts a target from affixes and counters.
            find(
                parts("_:.| ()-")
                    .filter(|part| part.parse::<u8>().is_err())
                    .filter(|part| !is_among(&part.to_lowercase(), AFFIXES))
                    .exactly_one()
                    .ok()?,
            )
        })
    };
    names.iter().map(of_name).collect()
}
