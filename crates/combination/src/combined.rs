//! From finished runs to one ranking.

use std::path::Path;

use genesift_core::Findings;
use genesift_core::files::Guard;
use genesift_core::text::quoted;
use genesift_workflows::RankedGene;
use genesift_workflows::ranking::external::{self, Entry};
use genesift_workflows::ranking::{Evidence, METHOD_VERSION, RunRecord};
use itertools::Itertools;

use crate::record::{COMMAND, CohortRecord, FORMAT_VERSION};
use crate::run::{self, Run, listed};
use crate::{
    CombinedEffect, Error, MatchedType, Options, Record, Replication, Result, conjunction,
    evidence, matching, settings, weight,
};

/// One ranking of several cohorts.
#[derive(Clone, Debug)]
pub struct Combined {
    /// Every gene that some cohort measured, by descending score.
    pub genes: Vec<CombinedGene>,
    /// Every gene in every cell type, the whole tissue first.
    pub effects: Vec<CombinedEffect>,
    /// What was combined, and whether it replicates.
    pub record: Record,
    pub(crate) guard: Guard,
}

/// One row of a combined ranking.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the table's columns describe the fields")]
pub struct CombinedGene {
    pub rank: usize,
    pub ranked: RankedGene,
    /// With the factors of its score, its rank by the meta-analysis alone, and its gene sets.
    pub evidence: Evidence,
    /// In the cell type that gives most of its evidence.
    pub effect: Option<CombinedEffect>,
}

impl Combined {
    /// The genes that changed in two cohorts or more at an FDR of 0.05, with none opposed. The best
    /// by the data alone come first.
    pub fn changed(&self) -> Vec<&CombinedGene> {
        let changed = self.genes.iter().filter(has_changed);
        changed.sorted_by_key(|gene| gene.evidence.rank_without_annotation).collect()
    }
}

fn has_changed(gene: &&CombinedGene) -> bool {
    gene.effect.as_ref().is_some_and(CombinedEffect::is_significant)
}

/// Combines the runs whose rankings are at `rankings`, with their other files beside them.
/// Writes nothing.
pub fn combine(rankings: &[impl AsRef<Path>], options: &Options) -> Result<Combined> {
    let rankings: Vec<&Path> = rankings.iter().map(AsRef::as_ref).collect();
    if rankings.len() < 2 {
        return Err(Error::TooFewRuns);
    }
    let (names, mut findings) = (run::names(&rankings), Findings::default());
    let renamed = options.cell_types.as_deref().map(matching::read_table).transpose()?;
    let runs = rankings.iter().zip(&names).map(|(path, name)| Run::read(path, name, &mut findings));
    let mut runs: Vec<Run> = runs.try_collect()?;
    settings::check(&runs, &mut findings)?;
    let (params, gmt) = settings::params(&runs, options, &mut findings)?;
    let matched = matching::find(&mut runs, &renamed.unwrap_or_default(), &mut findings)?;
    let mut effects = effects(&matched);
    let is_shared =
        |at: usize| effects.iter().any(|one| one.cohorts > 1 && one.estimates[at].is_some());
    if let Some(at) = (0..runs.len()).find(|&at| !is_shared(at)) {
        return Err(Error::NoCommonGene { run: names[at].clone() });
    }
    let weights = weight::shares(&matched);
    conjunction::test(&mut effects);
    evidence::score(&mut effects, &weights);
    explain(&runs, &weights, &matched, &mut findings);

    let genes = runs.iter().flat_map(|run| &run.genes).copied().sorted().dedup().collect_vec();
    let entry = |effect: &CombinedEffect| Entry {
        position: genes.partition_point(|&other| other < effect.gene),
        score: effect.score as f32,
        is_significant: effect.is_significant(),
    };
    let of_types = Vec::from_iter(effects.chunk_by(|a, b| a.cell_type == b.cell_type));
    let entries = Vec::from_iter(of_types.iter().map(|own| own.iter().map(entry).collect()));
    let ranked = external::rank(&genes, &entries, &params)?;
    let gene = |(row, rank): (external::Row, usize)| {
        let effect = row.source.map(|(at, place)| of_types[at][place].clone());
        CombinedGene { rank, ranked: row.gene, evidence: row.evidence, effect }
    };
    let genes: Vec<CombinedGene> = ranked.rows.into_iter().zip(1..).map(gene).collect();
    findings.absorb(ranked.findings);
    let resolved = params.to_json();
    let recorded = settings::KEYS.into_iter().chain(["seed"]);
    let cohort = |(run, weight): (&Run, f64)| {
        let RunRecord { control, case, signal, findings, .. } = run.record.clone();
        let (name, warnings) = (run.name.clone(), findings.warnings);
        CohortRecord { name, control, case, weight, signal, warnings }
    };
    let record = Record {
        format_version: FORMAT_VERSION,
        product: "genesift",
        product_version: env!("CARGO_PKG_VERSION"),
        method_version: METHOD_VERSION,
        workflow: COMMAND,
        params: recorded.map(|key| (key, resolved[key].clone())).collect(),
        signal: Replication::new(&names, &matched),
        warnings: findings.warnings,
        notes: findings.notes,
        comparison: runs[0].record.comparison.clone(),
        cohorts: runs.iter().zip(weights).map(cohort).collect(),
        cell_types: matched,
        genes: genes.len(),
        significant_genes: genes.iter().filter(has_changed).count(),
    };
    let inputs = runs.iter().flat_map(|run| &run.paths).chain(&options.cell_types).chain(&gmt);
    Ok(Combined { genes, effects, record, guard: Guard::new(options.force).reading(inputs) })
}

fn effects(matched: &[MatchedType]) -> Vec<CombinedEffect> {
    let (untyped, mut effects) = (matching::untyped(matched), Vec::new());
    for (at, one) in matched.iter().enumerate() {
        for &gene in one.estimates.iter().flat_map(|own| own.keys()).sorted().dedup() {
            let own = one.estimates.iter().map(|own| own.get(&gene).copied());
            let stand_ins = (untyped.iter().filter(|_| at > 0))
                .filter_map(|&cohort| Some((cohort, *matched[0].estimates[cohort].get(&gene)?)));
            effects.push(CombinedEffect::new(gene, &one.name, own.collect(), stand_ins.collect()));
        }
    }
    effects
}

fn explain(runs: &[Run], weights: &[f64], matched: &[MatchedType], findings: &mut Findings) {
    let is_confounded =
        |run: &&Run| run.record.findings.warnings.iter().any(|one| one.starts_with("CONFOUNDED"));
    if let Some(names) = listed(runs.iter().filter(is_confounded).map(|run| &run.name)) {
        findings.warn(format!(
            "The runs {names} warned of a confounded column, which combining does not remove; see \
             their own warnings."
        ));
    }
    findings.note(
        "An effect is the random-effects mean of the cohorts that expressed the gene, with Paule \
         and Mandel's variance between them.",
    );
    findings.note(
        "A finding changed the same way in at least two cohorts, with none opposed, by a test of \
         partial conjunction with AdaFilter's FDR over all genes and cell types.",
    );
    let share = |(run, share): (&Run, _)| format!("{} {:.0}%", quoted([&run.name]), 100.0 * share);
    let each = runs.iter().zip(weights).map(share).join(", ");
    findings
        .note(format!("In the ranking, each cohort counts by the signal that it shows: {each}."));
    if let Some(names) = listed(matching::untyped(matched).into_iter().map(|at| &runs[at].name)) {
        findings.note(format!(
            "For want of matched cell types, the whole tissue of {names} could confirm a change in \
             a cell type, but did not enter its effect."
        ));
    }
}
