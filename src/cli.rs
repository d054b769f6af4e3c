//! The `rank` command: arguments, dispatch and exit status.

// These macros panic on a closed stream; `console` does not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod cgroup;
mod combine;
mod compare;
mod console;
mod evaluate;
mod failure;
mod import;
mod inspect;
mod progress;
mod rank;
mod replacing;
mod screen;
mod signalling;
#[cfg(unix)]
mod signals;
mod simulate;
mod summary;
mod truth;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use failure::Failure;
use replacing::Replacing;

/// Rank candidate disease genes from case/control single-cell RNA-seq.
#[derive(Parser)]
#[command(name = "rank", version, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    rank: rank::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Make one .h5ad from 10x files or count tables.
    Import(import::Args),
    /// Describe a file and work out its study design.
    Inspect(inspect::Args),
    /// Predict perturbations' effects, or match a screen to a ranking.
    #[command(subcommand)]
    Screen(screen::Command),
    /// Build a gold set of genes from Open Targets.
    Truth(truth::Args),
    /// Score a ranking against a gold set.
    Evaluate(evaluate::Args),
    /// Run and score workflows on the indications of a study file.
    Compare(compare::Args),
    /// Make one ranking of the finished runs of several cohorts.
    Combine(combine::Args),
    /// Find the ligand-receptor pairs that changed between the cell types of a finished run.
    Signalling(signalling::Args),
    /// Write a simulated cohort with planted truth.
    Simulate(simulate::Args),
}

/// Runs the command line, program name first, and returns the exit status. It is for a process that
/// is the command: it takes over Ctrl-C, SIGTERM and SIGHUP.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    #[cfg(unix)]
    signals::clean_up_on_signals();
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let outcome = match cli.command {
        None => rank::run(cli.rank),
        Some(Command::Import(args)) => import::run(args),
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Screen(command)) => screen::run(command),
        Some(Command::Truth(args)) => truth::run(args),
        Some(Command::Evaluate(args)) => evaluate::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Combine(args)) => combine::run(args),
        Some(Command::Signalling(args)) => signalling::run(args),
        Some(Command::Simulate(args)) => simulate::run(args),
    };
    let Err(failure) = outcome else { return 0 };
    console::note(format_args!("error: {}", failure.message));
    failure.status
}
