//! `rank --data x.h5ad --params p.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use genesift_anndata::AnnData;
use genesift_report::ranking_pages;
use genesift_workflows::params::Annotation;
use genesift_workflows::{Cohort, Destination, Error, Params, Workflow, rank};

use super::progress::Progress;
use super::{Failure, console, summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The AnnData file (.h5ad, .zarr or .zarr.zip).
    #[arg(long, value_name = "FILE", required = true)]
    data: Option<PathBuf>,
    /// The params, as a JSON file (see PARAMS.md).
    #[arg(long, value_name = "FILE", required = true)]
    params: Option<PathBuf>,
    /// contrast, diffusion, network, attribution, ensemble, or all [default: as in the params].
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// Where the ranking goes [default: ranked_targets_<workflow>.csv in output_dir].
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Also write an HTML page to judge each ranking by (see docs/report.md).
    #[arg(long)]
    report: bool,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (Some(data_path), Some(params_path)) = (&args.data, &args.params) else {
        return Err(Failure::input("Give both --data and --params."));
    };
    let mut params = Params::from_path(params_path)?;
    read_gene_sets(&mut params, params_path)?;
    let workflows = match args.workflow.as_deref() {
        Some("all") => Workflow::all(),
        Some(name) => vec![name.parse()?],
        None => vec![params.workflow],
    };
    let destination = match &args.out {
        Some(path) => Destination::at(path, workflows.len() > 1),
        None => Destination::in_folder(&params.output_dir),
    };
    let data = AnnData::open(data_path).map_err(Error::from)?;
    let pages: Vec<PathBuf> = workflows.iter().map(|&one| destination.path(one, "html")).collect();
    let wanted_pages = if args.report { &pages[..] } else { &[] };
    let outputs = workflows.iter().flat_map(|&workflow| destination.all_paths(workflow));
    refuse_to_overwrite(outputs.chain(wanted_pages.iter().cloned()), [data_path, params_path])?;
    destination.check(&workflows)?;

    let progress = Progress::new();
    let cohort = Cohort::read(&data, &params, &progress.monitor)?;
    let rankings = rank(&cohort, &params, &workflows, &progress.monitor)?;
    let mut extra = Vec::new();
    if args.report {
        let source = data_path.file_name().unwrap_or_default().to_string_lossy();
        let texts = ranking_pages(&source, &cohort, &params, &rankings, &progress.monitor)?;
        extra.extend(pages.iter().cloned().zip(texts.into_iter().map(String::into_bytes)));
    }
    destination.write(&rankings, extra)?;
    drop(progress);
    summary::print(&rankings, &destination);
    mention_pages(&pages, args.report);
    Ok(())
}

fn mention_pages(pages: &[PathBuf], are_new: bool) {
    for page in pages.iter().filter(|page| page.is_file()).map(|page| page.display()) {
        if are_new {
            console::report(format_args!("Open {page} in a browser to judge the ranking.\n"));
        } else {
            console::warn([format!("{page} is from an earlier run; --report renews it.")]);
        }
    }
}

/// `predict` reads gene sets from `output_dir` alone; the command also takes them from the current
/// folder, from beside the params, or from an absolute path.
fn read_gene_sets(params: &mut Params, params_path: &Path) -> Result<(), Error> {
    let Annotation::File(path) = &params.annotation else { return Ok(()) };
    let places = [params.output_dir.join(path), path.clone(), params_path.with_file_name(path)];
    let found = places.iter().find(|place| place.is_file()).ok_or_else(|| {
        Error::Params(format!(
            "annotation '{}' is not a file; use \"builtin\", \"go\", \"none\" or a GMT file.",
            path.display()
        ))
    })?;
    params.annotation_sets = Some(Arc::new(genesift_text::read_gmt(found)?));
    Ok(())
}

fn refuse_to_overwrite(
    mut outputs: impl Iterator<Item = PathBuf>,
    inputs: [&PathBuf; 2],
) -> Result<(), Failure> {
    let inputs = inputs.map(|input| input.canonicalize().ok());
    match outputs
        .find(|output| output.canonicalize().is_ok_and(|real| inputs.contains(&Some(real))))
    {
        Some(output) => Err(Failure::input(format!(
            "The results would overwrite the input {}; choose another --out.",
            output.display()
        ))),
        None => Ok(()),
    }
}
