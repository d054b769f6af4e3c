//! `rank compare`.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use genesift_core::Monitor;
use genesift_evaluation::Study;

use super::console::{note, print, warn};
use super::{Failure, Replacing, cgroup};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The study file.
    study: PathBuf,
    /// The folder for the HTML page, tables, plots, rankings and manifests.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take each truth from DIR/<name>, as `rank truth --study` writes them.
    #[arg(long, value_name = "DIR")]
    truth: Option<PathBuf>,
    /// Run this indication alone, and leave the tables to --gather.
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Run nothing; make the tables and plots from the indications that have been run.
    #[arg(long, conflicts_with_all = ["only", "resume"])]
    gather: bool,
    /// Skip indications whose results are already there and up to date.
    #[arg(long)]
    resume: bool,
    /// Worker threads [default: as the study says, else all cores].
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    replacing: Replacing,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let mut study = Study::read(&args.study, args.replacing.guard())?;
    (study.truths, study.threads) = (args.truth, args.threads.map(NonZeroUsize::get));
    let only = args.only.as_deref();
    if !args.gather {
        let pending = study.pending(only, args.resume, &args.out)?;
        let monitor = Monitor::default().with_memory_limit(cgroup::memory_limit());
        for name in study.names().filter(|&name| only.is_none_or(|only| only == name)) {
            if !pending.contains(&name) {
                note(format_args!("{name} is up to date"));
                continue;
            }
            note(format_args!("running {name}"));
            let warnings = study.step(name, &args.out, &monitor)?;
            warn(warnings.iter().map(|warning| format!("{name}: {warning}")));
        }
    }
    if only.is_some() {
        return Ok(());
    }
    let comparison = study.gather(&args.out)?;
    // The whole Markdown would push its headlines off the screen.
    let is_terminal = io::stdout().is_terminal();
    print(if is_terminal { comparison.headlines() } else { comparison.to_string() })?;
    let page = args.out.join("comparison.html");
    note(format_args!("Open {} in a browser for the plots.", page.display()));
    Ok(())
}
