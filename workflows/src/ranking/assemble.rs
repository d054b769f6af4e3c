//! From scores to rankings.

use std::sync::Arc;

use genesift_core::Findings;
use genesift_core::genes::BuiltIn;
use itertools::Itertools;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::comments::{self, lacks_cells};
use super::stability::LeftOut;
use super::weighing::{Weighed, drivers, shortest};
use super::{Evidence, Ranking, RunRecord, TOP};
use crate::annotation::Annotator;
use crate::biology::Biology;
use crate::checks::Flag;
use crate::effects::{Effect, PER_TEN_THOUSAND};
use crate::numerics::summary::descending;
use crate::scoring::{self, Scored, Ties, ensemble};
use crate::{Cohort, Params, Workflow, methods};

/// A scored cohort, which any annotation can turn into rankings.
pub(crate) struct Ranker<'a> {
    cohort: &'a Cohort,
    scored: Scored,
    biology: Arc<Biology>,
    /// The name of each donor that an analysis left out.
    left_out: Vec<String>,
    findings: Findings,
    flags: Vec<Vec<Flag>>,
    /// For each gene, the cell types in which its change is significant.
    changed_in: Vec<Vec<String>>,
    ties: Ties,
}

/// One workflow's scores.
struct Outcome<'a> {
    workflow: Workflow,
    /// The workflows that it is made of, and their genes × analyses.
    parts: (Vec<Workflow>, Vec<&'a Array2<f32>>),
    /// Genes × analyses.
    evidence: Array2<f32>,
    ranks: Vec<usize>,
}

impl<'a> Ranker<'a> {
    /// `left_out` has a unit of each donor that an analysis left out.
    pub fn new(
        cohort: &'a Cohort,
        scored: Scored,
        biology: Biology,
        left_out: &[usize],
        findings: Findings,
        seed: u64,
    ) -> Self {
        let (mut flags, mut changed_in) = (cohort.flags(), vec![Vec::new(); cohort.genes.len()]);
        for cell_type in &scored.effects.cell_types {
            let changed = cell_type.genes.iter().filter(|effect| effect.is_significant());
            changed.for_each(|effect| changed_in[effect.position].push(cell_type.name.clone()));
        }
        for (flags, &marks) in flags.iter_mut().zip(&scored.marks_composition) {
            flags.extend(marks.then_some(Flag::Composition));
        }
        let left_out =
            left_out.iter().map(|&unit| cohort.design.block_name(unit).clone()).collect();
        Self {
            cohort,
            scored,
            biology: Arc::new(biology),
            left_out,
            findings,
            flags,
            changed_in,
            ties: Ties::new(&cohort.genes, seed),
        }
    }

    /// A ranking by each of `wanted`, with its genes' ranks by each of `computed`.
    pub fn rankings(
        &self,
        params: &Params,
        annotator: &Annotator,
        wanted: &[Workflow],
        computed: &[Workflow],
    ) -> Vec<Ranking> {
        let all: Vec<Outcome> =
            computed.par_iter().map(|&one| self.outcome(one, annotator)).collect();
        let outcome = |workflow: &Workflow| all.iter().find(|one| one.workflow == *workflow);
        let outcomes = wanted.par_iter().filter_map(outcome);
        outcomes.map(|outcome| self.ranking(params, annotator, outcome, &all)).collect()
    }

    fn outcome(&self, workflow: Workflow, annotator: &Annotator) -> Outcome<'_> {
        let is_part = |one: Workflow| {
            one == workflow || (methods::is_part(one, workflow) && !lacks_cells(self.cohort, one))
        };
        let parts = self.scored.workflows.iter().filter(|(one, _)| is_part(*one));
        let parts: (Vec<_>, Vec<_>) = parts.map(|(one, scores)| (*one, scores)).unzip();
        let evidence = ensemble::fuse(&parts.1);
        let ranks = self.ties.ranks((&evidence.column(0) * &annotator.weights).view());
        Outcome { workflow, parts, evidence, ranks }
    }

    /// For each stratum's genes, the sum of their squared scores by `workflows`.
    fn squares(&self, workflows: &[Workflow]) -> Vec<Vec<f32>> {
        let strata = self.scored.strata.iter().zip(&self.scored.effects.cell_types);
        let sums = strata.map(|(stratum, effects)| {
            let readings =
                stratum.readings.iter().filter(|read| workflows.contains(&read.workflow));
            let sum =
                |place: usize| readings.clone().map(|read| read.observed[place].powi(2)).sum();
            (0..effects.genes.len()).map(sum).collect()
        });
        sums.collect()
    }

    /// For each gene, the stratum that it is put down to, and its place among the effects there.
    fn drivers(&self, squares: &[Vec<f32>]) -> Vec<Option<(usize, usize)>> {
        let claims =
            self.scored.effects.cell_types.iter().zip(squares).map(|(effects, squares)| {
                effects.genes.iter().zip(squares).map(|(effect, &squares)| {
                    effect
                        .log2_fold_change
                        .map(|_| (effect.position, effect.is_significant(), squares))
                })
            });
        drivers(self.cohort.genes.len(), claims)
    }

    fn cell_type_ranks(&self, squares: &[Vec<f32>], annotator: &Annotator) -> Vec<Vec<u32>> {
        let strata = self.scored.effects.cell_types.par_iter().zip(squares);
        let ranks = strata.map(|(effects, squares)| {
            let score =
                |(one, squares): (&Effect, &f32)| squares.sqrt() * annotator.weights[one.position];
            let scores = Vec::from_iter(effects.genes.iter().zip(squares).map(score));
            let order = descending(&scores).into_iter().take_while(|&at| scores[at] > 0.0);
            let mut ranks = vec![0; scores.len()];
            order.zip(1..).for_each(|(at, rank)| ranks[at] = rank);
            ranks
        });
        ranks.collect()
    }

    fn ranking(
        &self,
        params: &Params,
        annotator: &Annotator,
        outcome: &Outcome,
        all: &[Outcome],
    ) -> Ranking {
        let Self { cohort, scored, ties, .. } = self;
        let (from_data, (parts, part_scores)) = (outcome.evidence.column(0), &outcome.parts);
        let weighed = Weighed::new(&cohort.genes, from_data, annotator, ties);
        let top = Vec::from_iter(
            weighed.order.iter().copied().take(TOP).filter(|&at| from_data[at] > 0.0),
        );
        let squares = self.squares(parts);
        let drivers = self.drivers(&squares);
        let analyses = outcome.evidence.axis_iter(Axis(1)).into_par_iter().skip(1);
        let ranks = analyses.map(|own| ties.ranks((&own * &annotator.weights).view())).collect();
        let left_out = LeftOut { donors: &self.left_out, ranks };

        let mut top_genes = vec![0; scored.strata.len()];
        top.iter()
            .filter_map(|&gene| drivers[gene])
            .for_each(|(stratum, _)| top_genes[stratum] += 1);
        let signal = scoring::check(&cohort.design, scored, parts, &top_genes);
        let shares = ensemble::shares(part_scores, &weighed.data_order[..TOP.min(from_data.len())]);
        let shares = parts
            .iter()
            .zip(shares)
            .map(|(part, share)| (part.name().into(), shortest(share).into()));
        let for_pathways = [BuiltIn::Go, BuiltIn::Reactome]
            .iter()
            .filter(|_| !self.biology.pathways.rows.is_empty());
        let proteins = parts.contains(&Workflow::Embedding).then_some(&BuiltIn::Proteins);
        let tables =
            [BuiltIn::Genes].iter().chain(&annotator.tables).chain(for_pathways).chain(proteins);
        let changed = self.changed_in.iter().filter(|cell_types| !cell_types.is_empty());
        let mut record = RunRecord {
            stability: left_out.summary(&top, &cohort.genes),
            gene_sets: self.biology.pathways.leading(),
            workflow_weights: shares.collect(),
            significant_genes: (!cohort.design.exploratory).then(|| changed.count()),
            tables: tables.map(|table| (table.name().into(), table.release().into())).collect(),
            ..RunRecord::new(cohort, params, outcome.workflow, self.findings.clone(), signal)
        };
        record.findings.absorb(annotator.findings.clone());
        comments::add(&mut record, cohort, scored);
        if top.is_empty() {
            let findings = &mut record.findings;
            findings.warn("No gene has any evidence, so this ranking says nothing of the disease.");
        }

        let totals = cohort.completed_totals(&cohort.tissue);
        let per_count = PER_TEN_THOUSAND / totals.sum().max(1.0);
        let led = record
            .gene_sets
            .iter()
            .flat_map(|set| set.genes.iter().map(|gene| (&gene[..], set.name.clone())));
        let led = led.into_group_map();
        let evidence = |&gene: &usize| {
            let (cell_types, driver) = (&scored.effects.cell_types, drivers[gene]);
            let effect: Option<&Effect> =
                driver.map(|(stratum, place)| &cell_types[stratum].genes[place]);
            let is_ambient =
                driver.is_some_and(|(stratum, place)| scored.strata[stratum].is_ambient[place]);
            let mut flags =
                [&self.flags[gene][..], is_ambient.then_some(Flag::Ambient).as_slice()].concat();
            flags.sort_unstable();
            Evidence {
                log2_fold_change: effect.and_then(|effect| effect.log2_fold_change),
                fdr: effect.and_then(|effect| Some(effect.test?.fdr)),
                cell_type: driver.map(|(stratum, _)| cell_types[stratum].name.clone()),
                changed_in: self.changed_in[gene].clone(),
                flags,
                workflow_ranks: all.iter().map(|other| other.ranks[gene]).collect(),
                donor_agreement: effect.map(|effect| effect.agreement),
                worst_rank_without_one_donor: left_out.worst_rank(gene),
                driving_donor: left_out.driving_donor(gene, outcome.ranks[gene]),
                expression: totals[gene] * per_count,
                expression_control: effect.map(|effect| effect.expression[0]),
                expression_case: effect.map(|effect| effect.expression[1]),
                mouse_symbol: cohort.names.mouse_symbol(cohort.genes[gene]).map(Into::into),
                gene_sets: led.get(cohort.genes[gene].symbol()).cloned().unwrap_or_default(),
                ..weighed.evidence(gene)
            }
        };
        Ranking {
            workflow: outcome.workflow,
            genes: weighed.order.par_iter().map(|&at| weighed.gene(at)).collect(),
            evidence: weighed.order.par_iter().map(evidence).collect(),
            effects: scored.effects.clone(),
            cell_type_ranks: self.cell_type_ranks(&squares, annotator),
            biology: self.biology.clone(),
            computed: all.iter().map(|outcome| outcome.workflow).collect(),
            record,
        }
    }
}
