//! `rank signalling`.

use std::path::PathBuf;

use genesift_core::files::{stored_header, write_all};
use genesift_signalling::{Pairs, Run, Signalling};
use genesift_workflows::{Destination, Workflow};

use super::{Failure, Replacing, console, summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's ranking, with its .effects.csv and .run.json beside it.
    #[arg(long, value_name = "FILE")]
    ranking: PathBuf,
    /// A table with the columns ligand and receptor [default: the built-in pairs of CellPhoneDB].
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// Where the table goes.
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

pub(super) fn run(Args { ranking, pairs, out, replacing }: Args) -> Result<(), Failure> {
    let run = Destination::at(&ranking, false).all_paths(Workflow::SELECTED);
    let guard = replacing.guard().reading(run).reading(&pairs);
    let pairs = pairs.map_or_else(|| Ok(Pairs::built_in()), |path| Pairs::read(&path))?;
    let found = Signalling::new(&Run::read(&ranking)?, &pairs)?;
    let table = found.table();
    let is_earlier = || stored_header(&out).iter().eq(table.headings().iter().map(|one| &one.name));
    guard.check(&out, "an earlier result of this command", is_earlier)?;
    write_all(&[(out.clone(), table.to_csv().into())], &[])?;
    console::warn(&found.findings.warnings);
    for one in &found.findings.dropped {
        console::report(format_args!("{}\n", summary::left_out(one)));
    }
    console::report(format_args!(
        "{}\nWrote {} rows to {}.\n",
        found.summary(),
        found.rows.len(),
        out.display()
    ));
    Ok(())
}
