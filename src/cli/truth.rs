//! `rank truth`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use genesift_evaluation::{Provenance, Service, Study, Truth};

use super::console::{print, warn};
use super::{Failure, Replacing};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("source").required(true).multiple(true)))]
pub(super) struct Args {
    /// The disease's ontology id. Alone, it asks the Open Targets API.
    #[arg(long, value_name = "ID", group = "source")]
    disease: Option<String>,
    /// A web export, a table of genes and scores, a gene list, or bulk parquet files.
    #[arg(long, value_name = "FILE", group = "source")]
    from: Option<PathBuf>,
    /// Ask the API for every indication of a study file, each into DIR/<name>.
    #[arg(long, value_name = "FILE", group = "source", conflicts_with_all = ["disease", "from"])]
    study: Option<PathBuf>,
    /// The folder for the gold genes and their manifest.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The release that a file came from, if it does not say.
    #[arg(long, value_name = "YY.MM", requires = "from")]
    release: Option<String>,
    /// The day that a file was downloaded, if it does not say.
    #[arg(long, value_name = "YYYY-MM-DD", requires = "from")]
    query_date: Option<String>,
    /// The GraphQL endpoint.
    #[arg(long, default_value_t = Service::default().url)]
    url: String,
    /// How long one request may take.
    #[arg(long, value_name = "SECONDS", default_value_t = Service::default().timeout.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// How often a request that fails is repeated.
    #[arg(long, value_name = "N", default_value_t = Service::default().retries)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=10))]
    retries: u32,
    #[command(flatten)]
    replacing: Replacing,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let Args { disease, release, query_date, url, retries, .. } = args;
    let service = Service { url, timeout: Duration::from_secs(args.timeout), retries };
    let guard = args.replacing.guard().reading(&args.from);
    if let Some(path) = &args.study {
        let study = Study::read(path, guard)?;
        let truths = study.fetch_truths(&service, &args.out)?;
        let skipped = study.names().filter(|name| truths.iter().all(|(own, _)| own != name));
        let why = "its disease_id is no ontology id";
        warn(skipped.map(|name| format!("{name} gets no truth: {why}.")));
        return truths.iter().try_for_each(|(name, truth)| {
            warn(truth.manifest.warnings.iter().map(|warning| format!("{name}: {warning}")));
            print(format_args!("{name}: {}\n", truth.manifest))
        });
    }
    Truth::check_folder(&args.out, &guard)?;
    let known = Provenance { disease_id: disease, release, query_date };
    let truth = match &args.from {
        Some(path) => Truth::from_file(path, &known)?,
        None => Truth::fetch(&known.disease_id.unwrap_or_default(), &service)?,
    };
    truth.write(&args.out, &guard)?;
    warn(&truth.manifest.warnings);
    print(format_args!("{}\n", truth.manifest))
}
