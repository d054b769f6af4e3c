//! `rank inspect`.

use std::path::{Path, PathBuf};

use genesift_inspection::{Draft, inspect};
use genesift_workflows::output::write_all;

use super::Failure;
use super::console::{note, print};

#[derive(clap::Args)]
pub(super) struct Args {
    /// An AnnData file (.h5ad, .zarr or .zarr.zip) or a sample sheet (.csv, .tsv or .txt).
    file: PathBuf,
    /// Print JSON, with every column, level and group.
    #[arg(long)]
    json: bool,
    /// Draft params for a case/control group, and say what was guessed.
    #[arg(long, value_name = "FILE.json")]
    write_params: Option<PathBuf>,
    /// The group to draft params for [default: 1].
    #[arg(long, value_name = "N", requires = "write_params")]
    group: Option<usize>,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let inspection = inspect(&args.file).map_err(Failure::input)?;
    print(if args.json { pretty(&inspection)? } else { inspection.to_string() })?;
    let Some(path) = &args.write_params else { return Ok(()) };
    if path.canonicalize().is_ok_and(|real| args.file.canonicalize().is_ok_and(|own| own == real)) {
        return Err(Failure::input(format!(
            "The params would overwrite the input {}; give --write-params another name.",
            path.display()
        )));
    }
    write(path, &inspection.draft_params(args.group).map_err(Failure::input)?)
}

fn write(path: &Path, draft: &Draft) -> Result<(), Failure> {
    write_all(&[(path.to_owned(), pretty(&draft.params)?.into_bytes())])?;
    note(format_args!("\nWrote {}. Check what was guessed:", path.display()));
    draft.guesses.iter().for_each(|guess| note(format_args!("  {guess}")));
    Ok(())
}

fn pretty(value: &impl serde::Serialize) -> Result<String, Failure> {
    Ok(serde_json::to_string_pretty(value).map_err(Failure::other)? + "\n")
}
