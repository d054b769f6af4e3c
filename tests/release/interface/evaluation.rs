//! `genesift::evaluation`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use genesift::evaluation::{
    Baseline, Candidate, Comparison, CrossScore, Data, Difference, Error, Evaluation, GoldGene,
    Indication, IndicationOverlap, Interval, Intervals, Landing, Manifest, Metrics, Outcome,
    Overlap, Provenance, Replacement, Scores, Selection, Service, Study, Truth,
};
use genesift::workflows::Monitor;
use genesift::{Params, evaluation};

fields!(Comparison {
    format_version: u32, product_version: String, candidates: Vec<Candidate>, reference: String,
    selection: Option<Selection>, indications: Vec<Indication>, cross_scores: Vec<CrossScore>,
    indication_overlaps: Vec<IndicationOverlap>
} ..);
fields!(Candidate {
    name: String, workflow: String, variant: Option<String>, annotated: bool,
    geometric_mean_lift: Option<f64>
} ..);
fields!(Selection {
    selected: String, rule: String, indications: Vec<String>, replacements: Vec<Replacement>,
    barred: BTreeMap<String, String>
} ..);
fields!(Replacement { incumbent: String, challengers: Vec<String> } ..);
fields!(Indication {
    name: String, held_out: bool, data: String, truth: Manifest, universe_genes: usize,
    gold_in_universe: usize, outcomes: Vec<Outcome>, baselines: BTreeMap<String, Baseline>,
    differences: Vec<Difference>, overlaps: Vec<Overlap>, warnings: Vec<String>
} ..);
fields!(Outcome {
    candidate: String, workflow: String, variant: Option<String>, annotated: bool,
    ranking: String, metrics: Metrics, permuted_labels: Option<Baseline>
} ..);
fields!(
    Difference {
        candidate: String,
        reference: String,
        lift: f64,
        lift_interval: Interval,
        auroc: f64,
        auroc_interval: Interval
    }..
);
fields!(Overlap { candidates: [String; 2], shared_top_100: f64 }..);
fields!(IndicationOverlap { candidate: String, indications: [String; 2], shared_top_100: f64 }..);
fields!(
    CrossScore {
        candidate: String,
        indication: String,
        truth: String,
        approximate: bool,
        lift: f64,
        auroc: f64,
        hits_at_100: f64
    }..
);
open_variants!(Error: Error::Input(_), Error::Read(_), Error::Write(_), Error::Other(_));
fields!(Evaluation {
    format_version: u32, metrics: Metrics, approximate: bool, universe_genes: usize,
    gold_in_universe: usize, baselines: BTreeMap<String, Baseline>, truth: Manifest,
    gold_genes: Vec<Landing>, warnings: Vec<String>
} ..);
fields!(Baseline {
    description: String, metrics: Metrics, lift_per_permutation: Vec<f64>,
    top_100_surviving: Option<f64>
} ..);
fields!(Landing {
    gene: String, measured: bool, rank: Option<f64>, association_score: Option<f64>
} ..);
fields!(Data { path: PathBuf, params: Params, priors: Vec<PathBuf>, permutations: usize } ..);
fields!(Interval { low: f64, high: f64 });
fields!(Truth { manifest: Manifest, genes: Vec<GoldGene> } ..);
fields!(GoldGene { gene: String, name_in_source: String, score: Option<f64> } ..);
fields!(Manifest {
    format_version: u32, disease_id: String, release: String, query_date: String,
    gene_count: usize, score_threshold: Option<f64>, nonzero_scores: Option<usize>,
    tied_at_threshold: Option<usize>, tie_rule: String, approximate: bool, source: String,
    sha256: String, warnings: Vec<String>
} ..);
fields!(Provenance {
    disease_id: Option<String>, release: Option<String>, query_date: Option<String>
} ..);
fields!(Service { url: String, timeout: Duration, retries: u32, pause: Duration }..);
fields!(Metrics {
    lift: f64, average_precision: f64, auroc: f64, hits_at_50: f64, hits_at_100: f64,
    hits_at_500: f64, beyond_prior_auroc: Option<f64>, intervals: Intervals
} ..);
fields!(Intervals {
    lift: Interval, auroc: Interval, hits_at_50: Interval, hits_at_100: Interval,
    hits_at_500: Interval, beyond_prior_auroc: Option<Interval>
} ..);

const _: fn() = || {
    let _: (usize, Service, Provenance) =
        (evaluation::DEFAULT_PERMUTATIONS, Service::default(), Provenance::default());
    let _ = |study: &Study| study.names().map(str::to_owned).collect::<Vec<String>>();
    let _: fn(&Scores, &Truth) -> Result<Evaluation, Error> = evaluation::evaluate;
    let _: fn(&Scores, &Truth, &Data, &Monitor) -> Result<Evaluation, Error> =
        evaluation::evaluate_with_data;
    let _: fn(&Study, &Path, &Monitor) -> Result<Comparison, Error> = evaluation::compare;
    let _: fn(&Path) -> Result<Comparison, Error> = Comparison::read;
    let _: for<'a> fn(&'a Indication, &str, &str) -> Option<&'a Difference> =
        Indication::difference;
    let _: fn(&Indication, &str, &str) -> Option<f64> = Indication::shared_top_100;
    let _: fn(PathBuf, Params) -> Data = Data::new;
    let _: [fn(&Error) -> bool; 2] = [Error::is_input, Error::is_io];
    let _: fn(Vec<(String, f64)>) -> Scores = Scores::new;
    let _: fn(&Path) -> Result<Scores, Error> = Scores::read;
    let _: fn(&Path) -> Result<Study, Error> = Study::read;
    let _: fn(Study, &Path) -> Study = Study::with_truths;
    let _: fn(Study, usize) -> Study = Study::with_threads;
    let _: fn(&Study, &Service, &Path) -> Result<Vec<Truth>, Error> = Study::fetch_truths;
    let _: fn(&Study, &str) -> Result<(), Error> = Study::check;
    let _: fn(&Study, &str, &Path) -> bool = Study::is_done;
    let _: fn(&Study, &str, &Path, &Monitor) -> Result<Indication, Error> = Study::run;
    let _: fn(&Study, &Path) -> Result<Comparison, Error> = Study::gather;
    let _: fn(&str, &Service) -> Result<Truth, Error> = Truth::fetch;
    let _: [fn(&Path, &Provenance) -> Result<Truth, Error>; 2] = [Truth::from_file, Truth::open];
    let _: fn(&Truth, &Path) -> Result<(), Error> = Truth::write;
};
