//! From scores to rankings.

use ndarray::{Array2, ArrayView1, Axis, s};
use rayon::prelude::*;

use super::comments::{self, lacks_cells};
use super::stability::LeftOut;
use super::{Direction, Evidence, RankedGene, Ranking, RunRecord, TOP};
use crate::annotation::{GeneSets, Spread};
use crate::findings::Findings;
use crate::model::Labellings;
use crate::prepare::PER_TEN_THOUSAND;
use crate::scoring::{self, Combined, Scored, Ties, ensemble};
use crate::{Cohort, Params, Workflow};

/// One workflow's scores, before and after annotation.
struct Outcome {
    workflow: Workflow,
    /// The workflows that it is made of, and their shares.
    parts: Vec<(Workflow, f32)>,
    /// Genes × labellings.
    from_data: Array2<f32>,
    /// For the observed labels alone.
    spread: Option<Spread>,
}

impl Outcome {
    fn scores(&self) -> ArrayView1<'_, f32> {
        self.spread.as_ref().map_or(&self.from_data, |spread| &spread.scores).column(0)
    }
}

pub(crate) struct Ranker<'a> {
    cohort: &'a Cohort,
    params: &'a Params,
    labellings: &'a Labellings,
    scored: &'a Scored,
    sets: &'a GeneSets,
    findings: Findings,
    outcomes: Vec<Outcome>,
    ties: Ties,
}

impl<'a> Ranker<'a> {
    pub fn new(
        cohort: &'a Cohort,
        params: &'a Params,
        labellings: &'a Labellings,
        scored: &'a Scored,
        sets: &'a GeneSets,
        findings: Findings,
        workflows: &[Workflow],
    ) -> Self {
        let ties = Ties::new(&cohort.genes, params.seed);
        let outcome = |&workflow: &Workflow| {
            let is_part = |one: Workflow| match workflow {
                Workflow::Ensemble => !lacks_cells(cohort, one),
                _ => one == workflow,
            };
            let (names, parts): (Vec<Workflow>, Vec<&Combined>) = scored
                .workflows
                .iter()
                .filter(|(one, _)| is_part(*one))
                .map(|(w, s)| (*w, s))
                .unzip();
            let weights = ensemble::weights(&parts);
            let from_data = ensemble::fuse(&parts, &weights);
            let spread = sets.spread(from_data.slice(s![.., ..1]), &ties);
            let parts = names.into_iter().zip(weights.column(0).iter().copied()).collect();
            Outcome { workflow, parts, from_data, spread }
        };
        let outcomes = workflows.par_iter().map(outcome).collect();
        Self { cohort, params, labellings, scored, sets, findings, outcomes, ties }
    }

    fn symbol(&self, gene: usize) -> String {
        self.cohort.genes[gene].symbol().into()
    }

    pub fn ranking(&self, workflow: Workflow) -> Ranking {
        let outcome = self.outcomes.iter().find(|outcome| outcome.workflow == workflow);
        let outcome = outcome.expect("every wanted workflow was computed");
        let scores = outcome.scores();
        let order = self.ties.order(scores);
        let top: Vec<usize> =
            order.iter().copied().take(TOP).filter(|&at| scores[at] > 0.0).collect();
        let drivers = self.drivers(outcome);
        let left_out = self.left_out(outcome);

        let mut top_genes = vec![0; self.scored.strata.len()];
        top.iter()
            .filter_map(|&gene| drivers[gene])
            .for_each(|(stratum, _)| top_genes[stratum] += 1);
        let parts: Vec<Workflow> = outcome.parts.iter().map(|part| part.0).collect();
        let signal = scoring::check(&self.cohort.design, &self.scored.strata, &parts, &top_genes);
        let mut record =
            RunRecord::new(self.cohort, self.params, workflow, self.findings.clone(), signal);
        record.stability = left_out.summary(&top, |gene| self.symbol(gene));
        let from_data = outcome.from_data.column(0);
        record.gene_sets =
            self.sets.summarise(&self.ties.order(from_data), from_data, &self.cohort.genes);
        record.workflow_weights = outcome
            .parts
            .iter()
            .map(|&(part, share)| (part.name().into(), shortest(share).into()))
            .collect();
        comments::add(&mut record, self.cohort, self.scored, &parts);
        if top.is_empty() {
            record
                .findings
                .warn("No gene has any evidence, so the order of this ranking is random.");
        }

        Ranking {
            workflow,
            genes: (order.iter())
                .map(|&gene| RankedGene { gene: self.symbol(gene), score: shortest(scores[gene]) })
                .collect(),
            evidence: self.evidence(outcome, &order, &drivers, &left_out),
            computed: self.outcomes.iter().map(|outcome| outcome.workflow).collect(),
            record,
        }
    }

    /// For each gene, the stratum that gives most of its score, and its place among that one's genes.
    fn drivers(&self, outcome: &Outcome) -> Vec<Option<(usize, usize)>> {
        let mut best = vec![(0.0, None); self.cohort.genes.len()];
        for (at, stratum) in self.scored.strata.iter().enumerate() {
            let share = |workflow: Workflow| outcome.parts.iter().find(|part| part.0 == workflow);
            let readings: Vec<(f32, &[f32])> = (stratum.readings.iter())
                .filter_map(|read| Some((share(read.workflow)?.1, &read.observed[..])))
                .collect();
            for (place, &gene) in stratum.genes.iter().enumerate() {
                let score: f32 = readings.iter().map(|(share, scores)| share * scores[place]).sum();
                if score > best[gene].0 {
                    best[gene] = (score, Some((at, place)));
                }
            }
        }
        best.into_iter().map(|(_, driver)| driver).collect()
    }

    fn left_out(&self, outcome: &Outcome) -> LeftOut {
        let Labellings { nulls, left_out, .. } = self.labellings;
        let from_data = outcome.from_data.slice(s![.., nulls.end..]);
        let spread = self.sets.spread(from_data, &self.ties);
        let scores = spread.as_ref().map_or(from_data, |spread| spread.scores.view());
        let columns = scores.axis_iter(Axis(1)).into_par_iter();
        LeftOut {
            donors: left_out
                .iter()
                .map(|&unit| self.cohort.design.units[unit].name.clone())
                .collect(),
            ranks: columns.map(|column| self.ties.ranks(column)).collect(),
        }
    }

    fn evidence(
        &self,
        outcome: &Outcome,
        order: &[usize],
        drivers: &[Option<(usize, usize)>],
        left_out: &LeftOut,
    ) -> Vec<Evidence> {
        let totals = self.cohort.gene_totals();
        let per_count = PER_TEN_THOUSAND / totals.iter().sum::<u64>().max(1) as f32;
        let unannotated = self.ties.ranks(outcome.from_data.column(0));
        let by_workflow: Vec<Vec<usize>> =
            self.outcomes.par_iter().map(|other| self.ties.ranks(other.scores())).collect();
        let row = |(place, &gene): (usize, &usize)| {
            let was_lifted = place + 1 < unannotated[gene] || place < TOP;
            let mut evidence = Evidence {
                position: gene,
                expression: totals[gene] as f32 * per_count,
                workflow_ranks: by_workflow.iter().map(|ranks| ranks[gene]).collect(),
                rank_without_annotation: unannotated[gene],
                gene_sets: (outcome.spread.as_ref().filter(|_| was_lifted))
                    .map_or_else(Vec::new, |spread| self.sets.lifting(spread, gene)),
                worst_rank_without_one_donor: left_out.worst_rank(gene),
                driving_donor: left_out.driving_donor(gene).filter(|_| place < TOP),
                ..Evidence::default()
            };
            if let Some((stratum, at)) = drivers[gene] {
                let stratum = &self.scored.strata[stratum];
                let change = stratum.effects.log2_fold_change[at];
                evidence.cell_type = Some(stratum.name.clone());
                evidence.direction =
                    Some(if change < 0.0 { Direction::Down } else { Direction::Up });
                evidence.log2_fold_change = Some(change);
                evidence.donor_agreement = Some(stratum.effects.agreement[at]);
                evidence.expression_control = Some(stratum.effects.levels[0][at]);
                evidence.expression_case = Some(stratum.effects.levels[1][at]);
            }
            evidence
        };
        order.par_iter().enumerate().map(row).collect()
    }
}

/// The shortest decimal that names `value`, so that the table and its file agree to the last digit.
fn shortest(value: f32) -> f64 {
    (value + 0.0).to_string().parse().unwrap_or(0.0)
}
