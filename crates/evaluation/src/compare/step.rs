//! Runs every candidate on one indication, and judges the rankings if it has a truth.

use std::path::Path;

use genesift_core::Monitor;
use itertools::Itertools;

use super::baseline_table;
use super::plan::Plan;
use super::record::Record;
use crate::comparison::{Difference, Indication, Outcome, Overlap};
use crate::dataset::{self, Dataset, Job, Run};
use crate::files::{self, FORMAT_VERSION};
use crate::fingerprint::{self, sha256};
use crate::metrics::{self, Measures, estimate};
use crate::universe::{Judged, Universe};
use crate::{Result, Truth};

const NO_TRUTH: &str = "It has no truth, so it counts only for overlap, survival under permuted \
    labels and replication. For its lift, name a truth in the study, or build all with `rank truth \
    --study` and give that folder with --truth.";

impl Plan<'_> {
    /// Stores the results in `out`, and returns their warnings.
    pub fn run(&self, out: &Path, monitor: &Monitor) -> Result<Vec<String>> {
        // Taken first, so that a change during the run makes the results stale.
        let data_sha256 = fingerprint::of_path(&self.data)?;
        let dataset = Dataset::read(&self.data, &self.base, &self.priors, monitor)?;
        let universe = self.truth.as_ref().map(|truth| dataset.universe(truth)).transpose()?;
        let runs = self.runs(&dataset)?;
        let by_name = |value: fn(&Run) -> Option<f64>| {
            let each = self.candidates.iter().zip(&runs);
            each.filter_map(|(one, run)| Some((one.name.clone(), value(run)?))).collect()
        };
        let rankings = runs.iter().map(|run| run.ranking.to_csv()).collect_vec();
        let baselines = baseline_table::write(&dataset);
        let record = Record {
            format_version: FORMAT_VERSION,
            settings_sha256: self.hash(),
            data_sha256,
            rankings_sha256: rankings.iter().map(sha256).collect(),
            baselines_sha256: sha256(&baselines),
            result: universe.map(|universe| self.judge(&universe, &dataset, &runs)).transpose()?,
            top_100_surviving: by_name(Run::surviving),
            top_20_supported: by_name(|run| Some(run.supported())),
            warnings: self.warnings(&dataset, &runs),
            universe: dataset.genes.clone(),
        };
        let texts = self.truth.iter().flat_map(Truth::texts).chain(rankings);
        let texts = texts.chain([baselines, files::json(&record)]).collect();
        files::write(&self.places(out), texts, &self.study.guard).map(|()| record.warnings)
    }

    /// One per candidate. The variants that only annotate share one scoring.
    fn runs(&self, dataset: &Dataset) -> Result<Vec<Run>> {
        let permutations = self.study.file.permutations();
        let jobs = (self.study.variants.iter().zip(&self.params))
            .map(|(one, params)| (one.only_annotates(), Job { params, workflows: &one.workflows }));
        let sharing = Vec::from_iter(jobs.clone().filter(|one| one.0).map(|(_, job)| job));
        let mut shared = dataset.run(&dataset.cohort, &sharing, permutations)?.into_iter();
        let mut runs = Vec::new();
        for (shares, job) in jobs {
            if shares {
                runs.extend(shared.by_ref().take(job.workflows.len()));
            } else {
                let cohort = dataset::read_cohort(&self.data, job.params, dataset.monitor)?;
                runs.extend(dataset.run(&cohort, &[job], permutations)?);
            }
        }
        Ok(runs)
    }

    fn judge(&self, universe: &Universe, dataset: &Dataset, runs: &[Run]) -> Result<Indication> {
        let (mut outcomes, mut judged) = (Vec::new(), Vec::new());
        for (candidate, run) in self.candidates.iter().zip(runs) {
            dataset.monitor.check()?;
            let own = universe.judge(&run.scores);
            outcomes.push(Outcome {
                candidate: candidate.name.clone(),
                workflow: candidate.workflow.clone(),
                variant: candidate.variant.clone(),
                annotated: candidate.annotated,
                ranking: self.ranking_file(candidate),
                metrics: own.metrics(),
                permuted_labels: run.permuted_baseline(universe),
            });
            judged.push((candidate.name.as_str(), own));
        }
        Ok(Indication {
            name: self.entry.name.clone(),
            held_out: self.entry.held_out,
            data: files::name(&self.data),
            truth: universe.truth.manifest.clone(),
            universe_genes: universe.genes.len(),
            gold_in_universe: universe.gold_count(),
            baselines: dataset.baselines(universe)?,
            outcomes,
            differences: judged.iter().permutations(2).map(|x| difference(x[0], x[1])).collect(),
            overlaps: judged.iter().tuple_combinations().map(|(a, b)| overlap(a, b)).collect(),
            warnings: self.warnings(dataset, runs),
        })
    }

    fn warnings(&self, dataset: &Dataset, runs: &[Run]) -> Vec<String> {
        let raised = self.candidates.iter().zip(runs).map(|(candidate, run)| {
            let unpermuted = self.study.file.permutations() > 0 && run.permuted.is_empty();
            let own = run.ranking.record.findings.warnings.iter().map(String::as_str);
            (&*candidate.name, own.chain(unpermuted.then_some(dataset::NO_PERMUTATION)).collect())
        });
        let of_truth = match &self.truth {
            Some(truth) => truth.manifest.warnings.clone(),
            None if self.entry.is_data_only() => Vec::new(),
            None => vec![NO_TRUTH.to_owned()],
        };
        merge([of_truth, dataset.warnings.clone()].concat(), &raised.collect_vec())
    }
}

/// Adds each of the candidates' sentences once, and names those that raised it unless all did.
fn merge(mut warnings: Vec<String>, raised: &[(&str, Vec<&str>)]) -> Vec<String> {
    for sentence in raised.iter().flat_map(|(_, own)| own).unique() {
        let names = raised.iter().filter(|one| one.1.contains(sentence)).map(|one| one.0);
        let names = names.collect_vec();
        let who = if names.len() < raised.len() { names.join(", ") + ": " } else { String::new() };
        if warnings.iter().all(|known| known != sentence) {
            warnings.push(who + sentence);
        }
    }
    warnings
}

fn difference((name, own): &(&str, Judged), (other, theirs): &(&str, Judged)) -> Difference {
    let paired = |metric: fn(&Measures) -> f64| {
        estimate(own.plain.iter().zip(&theirs.plain).map(|(a, b)| metric(a) - metric(b)))
    };
    let (lift, lift_interval) = paired(|measures| measures.lift);
    let (auroc, auroc_interval) = paired(|measures| measures.auroc);
    let (candidate, reference) = (name.to_string(), other.to_string());
    Difference { candidate, reference, lift, lift_interval, auroc, auroc_interval }
}

fn overlap((name, own): &(&str, Judged), (other, theirs): &(&str, Judged)) -> Overlap {
    let shared_top_100 = metrics::shared(&own.order, &theirs.order, 100);
    Overlap { candidates: [name.to_string(), other.to_string()], shared_top_100 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_names_its_candidates_unless_all_share_it() {
        let raised = [("a", vec!["Data.", "All."]), ("b", vec!["All.", "One."])];
        assert_eq!(merge(vec!["Data.".into()], &raised), ["Data.", "All.", "b: One."]);
    }
}
