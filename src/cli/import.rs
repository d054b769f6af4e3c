//! `rank import`.

use std::path::{Path, PathBuf};

use genesift_import::{Options, import_watched};
use genesift_inspection::inspect;

use super::console::{report, warn};
use super::{Failure, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// 10x Matrix Market or .h5 files, count tables, or folders and tar archives of them.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write.
    #[arg(long, value_name = "FILE.h5ad")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub(super) fn run(Args { paths, out, options }: Args) -> Result<(), Failure> {
    let imported = import_watched(&paths, &out, &options, &progress::monitor())?;
    warn(&imported.warnings);
    report(&imported);

    // The file is in place, so a design that cannot be worked out is no failure.
    let design = inspect(&out).map_err(|error| warn([error])).ok();
    design.iter().for_each(|design| report(format_args!("\n{design}")));
    let (data, params) = (word(&out), word(&out.with_extension("params.json")));
    let next = if design.is_some_and(|design| design.draft_params(None).is_ok()) {
        format!(
            "draft the params, check them, and rank:\n  rank inspect {data} --write-params {params}"
        )
    } else if options.samples.is_none() {
        "import again with --samples, to say which samples are cases; or write the params, and:"
            .into()
    } else {
        format!("write {params} with disease_key and control_key, since no group was found, and:")
    };
    report(format_args!("\nNext, {next}\n  rank --data {data} --params {params} --report\n"));
    Ok(())
}

/// A path as one word of a shell's command.
fn word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
