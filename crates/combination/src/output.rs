//! The tables and the files of a combination.

use std::path::{Path, PathBuf};

use genesift_core::files::write_all;
use genesift_core::results::{Number, ResultTable, Symbol};
use genesift_workflows::design::EffectUnit;
use genesift_workflows::output::{PAGE, record_with_checksums};
use genesift_workflows::{Destination, RankedGene, Workflow};

use crate::record::COMMAND;
use crate::{Combined, CombinedEffect, Result};

/// A table whose rows may each have an effect.
type WithEffects<'a, R> = ResultTable<'a, (R, Option<&'a CombinedEffect>)>;

impl Combined {
    /// Writes the ranking to `path`, and beside it the evidence, the record, the effects and the
    /// page. Only an earlier combination is replaced, and no file of it until all are whole.
    /// Returns their names in that order.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>> {
        // A single ranking's names do not depend on the workflow.
        let any = Workflow::SELECTED;
        let destination = Destination::at(path, false).guarded(self.guard.clone());
        let destination = destination.of_command(COMMAND).with_extra(PAGE, true);
        destination.check(&[any])?;
        let mut paths = destination.all_paths(any);
        paths.push(destination.path(any, PAGE));
        let ranking = RankedGene::table(self.genes.iter().map(|gene| &gene.ranked)).to_csv();
        let (evidence, effects) = (self.evidence_table().to_csv(), self.effects_table().to_csv());
        let record = record_with_checksums(&self.record, [&ranking, &evidence, &effects], &[]);
        let texts = [ranking, evidence, record, effects, self.page()?];
        let files: Vec<_> = paths.iter().cloned().zip(texts.map(String::into_bytes)).collect();
        write_all(&files, &destination.earlier_extras(any))?;
        Ok(paths)
    }

    /// A row for each gene, the best first.
    pub fn evidence_table(&self) -> ResultTable<'_, impl Copy + Sync> {
        let table = ResultTable::new(self.genes.iter().map(|gene| (gene, gene.effect.as_ref())))
            .column("gene", "The current HGNC symbol.", |(gene, _)| Symbol(&gene.ranked.gene))
            .column("rank", "Its place in the ranking.", |(gene, _)| gene.rank)
            .column("score", "Its evidence times its weight.", |(gene, _)| gene.ranked.score)
            .column("direction", "Up or down in cases.", |(_, effect)| {
                Some(if effect?.log2_fold_change < 0.0 { "down" } else { "up" })
            })
            .column("rank_without_annotation", "Its rank by the data alone.", |(gene, _)| {
                gene.evidence.rank_without_annotation
            })
            .column("score_evidence", "From the data alone.", |(gene, _)| {
                gene.evidence.score_evidence
            })
            .column("score_prior", "Its weight from annotation.", |(gene, _)| {
                gene.evidence.score_prior
            });
        self.add_effects(table)
    }

    /// A row for each gene in each cell type.
    pub fn effects_table(&self) -> ResultTable<'_, impl Copy + Sync> {
        let table = ResultTable::new(self.effects.iter().map(|one| (one.gene.symbol(), Some(one))));
        self.add_effects(table.column("gene", "The current HGNC symbol.", |(gene, _)| Symbol(gene)))
    }

    pub(crate) fn add_effects<'a, R: Copy + Sync + 'a>(
        &self,
        table: WithEffects<'a, R>,
    ) -> WithEffects<'a, R> {
        let unit = self.record.comparison.as_ref().map(|comparison| comparison.effect_unit);
        let change = move |value: f64| Some(EffectUnit::rounded(unit, value as f32));
        let chance = |value: f64| Some(Number::probability(value));
        let fixed = |value: f64| Some(Number::Fixed(value as f32));
        let level = move |one: &CombinedEffect, group: usize| {
            fixed(one.total(|own| own.expression[group]) / one.cohorts as f64)
        };
        let donors =
            |one: &CombinedEffect, group: usize| Some(one.total(|own| own.donors[group]) as u64);
        let mut table = table
            .column("cell_type", "Its label, or the whole tissue.", |(_, one)| {
                Some(&one?.cell_type)
            })
            .column("log2_fold_change", "The random-effects mean.", move |(_, one)| {
                change(one?.log2_fold_change)
            })
            .column("standard_error", "Of that.", move |(_, one)| change(one?.standard_error))
            .column("p_value", "For a change in two cohorts.", move |(_, one)| chance(one?.p_value))
            .column("fdr", "Over all genes and cell types.", move |(_, one)| chance(one?.fdr))
            .column("expression_control", "Mean counts per 10,000.", move |(_, one)| level(one?, 0))
            .column("expression_case", "The same in cases.", move |(_, one)| level(one?, 1))
            .column("donors_control", "The controls behind it.", move |(_, one)| donors(one?, 0))
            .column("donors_case", "The cases behind it.", move |(_, one)| donors(one?, 1))
            .column("cohorts", "Those that have the gene.", |(_, one)| Some(one?.cohorts))
            .column("cohorts_agreeing", "Those with the mean's sign.", |(_, one)| {
                Some(one?.cohorts_agreeing)
            })
            .column("opposed", "One rises and another falls, each at p < 0.05.", |(_, one)| {
                Some(u8::from(one?.is_opposed))
            })
            .column("heterogeneity", "I².", move |(_, one)| fixed(one?.heterogeneity?))
            .column("heterogeneity_p_value", "Of Cochran's Q.", move |(_, one)| {
                chance(one?.heterogeneity_p_value?)
            })
            .column("tau", "The spread of the cohorts' true effects.", move |(_, one)| {
                change(one?.tau?)
            })
            .column("mean_p_value", "Knapp and Hartung's.", move |(_, one)| {
                chance(one?.mean_p_value?)
            });
        for (at, cohort) in self.record.cohorts.iter().enumerate() {
            let name = format!("log2_fold_change_{}", cohort.name);
            table = table.column(name, "That cohort's own.", move |(_, one)| {
                change(one?.estimates[at]?.log2_fold_change)
            });
        }
        table.optional_column("effect_unit", EffectUnit::HELP, move |(_, one)| {
            one.and(unit).map(EffectUnit::name)
        })
    }
}
