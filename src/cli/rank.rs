//! `rank --data x.h5ad --params p.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use genesift_anndata::AnnData;
use genesift_combination::Shared;
use genesift_core::files::write_all;
use genesift_core::text::{read_gmt, read_text};
use genesift_report::ranking_pages;
use genesift_workflows::output::PAGE;
use genesift_workflows::params::{Annotation, ParamsError};
use genesift_workflows::{CellTable, Cohort, Destination, Params, Workflow, cell_table, rank};
use itertools::Itertools;

use super::{Failure, Replacing, console, progress, summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The AnnData file (.h5ad, .zarr or .zarr.zip).
    #[arg(long, value_name = "FILE", required = true)]
    data: Option<PathBuf>,
    /// The params, as a JSON file (see PARAMS.md).
    #[arg(long, value_name = "FILE", required = true)]
    params: Option<PathBuf>,
    #[arg(long, value_name = "NAME", help = workflow_help())]
    workflow: Option<String>,
    /// Where the ranking goes [default: ranked_targets_<workflow>.csv in output_dir].
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Also write an HTML page to judge each ranking by (see docs/report.md).
    #[arg(long)]
    report: bool,
    /// Also write each cell's disease association, and its cluster if clusters were made.
    #[arg(long)]
    per_cell: bool,
    /// Rank each case label against the controls on its own, and say which genes they share.
    #[arg(long)]
    each_case: bool,
    #[command(flatten)]
    replacing: Replacing,
}

fn workflow_help() -> String {
    let each = Workflow::all().into_iter().map(|one| format!("\n  {one:12} {}", one.purpose()));
    format!("One of these, or all [default: as in the params].{}", String::from_iter(each))
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (data_path, params_path) = &args.data.zip(args.params).expect("both are required");
    let mut params = Params::from_path(params_path)?;
    let gene_sets = read_gene_sets(&mut params, params_path)?;
    let guard = args.replacing.guard().reading([data_path, params_path]).reading(gene_sets);
    let workflows = match args.workflow.as_deref() {
        Some("all") => Workflow::all(),
        Some(name) => vec![name.parse()?],
        None => vec![params.workflow],
    };
    let destination = match &args.out {
        Some(path) => Destination::at(path, workflows.len() > 1),
        None => Destination::in_folder(&params.output_dir),
    };
    let destination = destination
        .guarded(guard.clone())
        .with_extra(PAGE, args.report)
        .with_extra(CellTable::ENDING, args.per_cell);
    let (data, monitor) = (AnnData::open(data_path)?, progress::monitor());
    let shared_path = |workflow| destination.path(workflow, Shared::ENDING);
    let (cohorts, destinations) = if args.each_case {
        workflows.iter().try_for_each(|&one| Shared::check(&shared_path(one), &guard))?;
        let cohorts = Cohort::read_each_case(&data, &params, &monitor)?;
        let labels = cohorts.iter().flat_map(|(_, params)| params.case_key.iter().flatten());
        let destinations = destination.for_each_case(labels.map(String::as_str));
        destinations.iter().try_for_each(|own| own.check(&workflows))?;
        (cohorts, destinations)
    } else {
        destination.check(&workflows)?;
        (vec![(Cohort::read(&data, &params, &monitor)?, params)], vec![destination.clone()])
    };

    // Nothing is written or said until every ranking has been made.
    let (mut files, mut earlier, mut results) = (Vec::new(), Vec::new(), Vec::new());
    for ((cohort, params), destination) in cohorts.iter().zip(&destinations) {
        let rankings = rank(cohort, params, &workflows, &monitor)?;
        let mut account = summary::describe(&rankings, destination);
        let paths = |ending| workflows.iter().map(move |&one| destination.path(one, ending));
        if args.per_cell {
            let table = cell_table(cohort, params, &monitor)?;
            let table = table.to_csv(&data.obs().index()?, cohort);
            for path in paths(CellTable::ENDING) {
                account += &format!("Wrote {}.\n", path.display());
                files.push((path, table.clone().into_bytes()));
            }
        }
        if args.report {
            let source = data_path.file_name().unwrap_or_default().to_string_lossy();
            let pages = ranking_pages(&source, cohort, params, &rankings, &monitor)?;
            for (path, page) in paths(PAGE).zip(pages) {
                account += &format!("Open {} in a browser to judge the ranking.\n", path.display());
                files.push((path, page.into_bytes()));
            }
        }
        for ranking in &rankings {
            files.extend(params.install(|| Ok(destination.files(ranking)))?);
            earlier.extend(destination.earlier_extras(ranking.workflow));
        }
        results.push((rankings, account));
    }
    let mut shared = String::new();
    for (at, &workflow) in workflows.iter().enumerate().filter(|_| args.each_case) {
        let genes = Shared::new(results.iter().map(|(rankings, _)| &rankings[at]));
        shared += &format!("\n{genes}Wrote {}.\n", shared_path(workflow).display());
        files.push((shared_path(workflow), genes.table().to_csv().into_bytes()));
    }
    write_all(&files, &earlier)?;
    drop(monitor);
    for (at, (rankings, account)) in results.iter().enumerate() {
        console::report(if at > 0 { "\n" } else { "" });
        console::warn(rankings.iter().flat_map(|one| &one.record.findings.warnings).unique());
        console::report(account);
    }
    console::report(shared);
    for stale in earlier.iter().filter(|path| !path.exists()) {
        console::note(format_args!("Removed {}, which was the earlier run's.", stale.display()));
    }
    Ok(())
}

/// `predict` reads gene sets from `output_dir` alone; the command also takes them from the current
/// folder, from beside the params, or from an absolute path. Returns the files that it read.
fn read_gene_sets(params: &mut Params, params_path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let find = |path: &Path| {
        let beside = params_path.parent().unwrap_or(params_path).join(path);
        [params.output_dir.join(path), path.into(), beside]
            .into_iter()
            .find(|place| place.is_file())
    };
    let missing = |name: &String| ParamsError::NoPathways { path: name.into() };
    let found = params.pathways.iter().map(|name| find(name.as_ref()).ok_or_else(|| missing(name)));
    let mut found: Vec<PathBuf> = found.try_collect()?;
    let texts = found.iter().map(|path| read_text(path)).try_collect()?;
    if let Annotation::File(path) = &params.annotation {
        let file = find(path).ok_or_else(|| ParamsError::NoSets { path: path.clone() })?;
        params.annotation_sets = Some(Arc::new(read_gmt(&file)?));
        found.push(file);
    }
    params.pathway_texts = Some(texts);
    Ok(found)
}
