//! The command line: arguments, progress and exit statuses.

mod check;
mod compare;
mod demo;
mod drives;
mod edit;
mod export;
mod fio;
mod help;
mod import;
mod judge;
mod junit;
mod limits;
mod metrics;
mod output;
mod plans;
mod power;
mod progress;
mod report;
mod results;
mod resume;
mod review;
mod run;
mod scan;
mod show;
mod signals;
mod target;
mod trace;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use ssdlab_model::error::{ErrorKind, Result};

use crate::Stop;

/// Review an SSD as the best hardware reviewers do, in one command.
#[derive(Debug, Parser)]
#[command(name = "ssdlab", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Start with:
  ssdlab check .     is the drive that holds this folder what the box says?
  ssdlab review .    review the drive that holds this folder, through a temporary file
  ssdlab demo        see a whole report, from simulated drives

Exit status: 0 done, 1 a test, a check, a limit or a read failed, 2 bad input or refused, 130 interrupted.";

#[derive(Debug, Subcommand)]
enum Command {
    /// Say whether a drive is genuine, new, healthy, as fast as rated and well connected
    Check(check::Args),
    /// Read a drive or a folder's files, and find what is unreadable or slow
    Scan(scan::Args),
    /// Run a plan of tests on one drive or several, and write a report
    Review(review::Args),
    /// Run one workload and print its figures
    Run(run::Args),
    /// Run a fio command, with the guard, the audit and a report
    Fio(fio::Args),
    /// Go on with a review that was interrupted
    Resume(resume::Args),
    /// Follow a running or finished review in a browser
    Watch(watch::Args),
    /// Print a result
    Show(show::Args),
    /// Rename a result's drive, or add notes to it
    Edit(edit::Args),
    /// Write one HTML report from one or more results
    Report(report::Args),
    /// Print the differences between results, with confidence intervals
    Compare(compare::Args),
    /// Say which results pass a file of limits
    Judge(judge::Args),
    /// Draft a file of limits from the results of good drives
    Limits(limits::Args),
    /// List and search the figures and charts that results have
    Metrics(metrics::Args),
    /// Write results as tables or pictures
    Export(export::Args),
    /// Turn another tool's output into a result
    Import(import::Args),
    /// Attach a power meter's log to a result
    Power(power::Args),
    /// Review simulated drives, to see what a report looks like
    Demo(demo::Args),
    /// List the built-in plans, or print one
    Plans(plans::Args),
    /// List this machine's drives, and whether each may be tested
    Drives(drives::Args),
    /// Describe, convert, record, synthesise and replay block traces
    Trace(trace::Args),
    /// Print a script that completes commands and flags in your shell
    Completions(help::CompletionsArgs),
    /// Print the man page, or write those of all commands
    Man(help::ManArgs),
}

/// What every command shares.
struct Session {
    stop: Stop,
}

impl Session {
    /// From here on, Ctrl-C asks the command to stop instead of killing it.
    fn catch_interrupts(&self) -> &Stop {
        signals::request_on_signals(&self.stop.0);
        &self.stop
    }
}

/// Every command and flag.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let cli = Cli::try_parse_from(&words).unwrap_or_else(|misuse| {
        if misuse.use_stderr() {
            junit::void_after_misuse(&words, &misuse.to_string());
        }
        misuse.exit()
    });
    let Err(error) = dispatch(cli.command, &Session { stop: Stop::new() }) else {
        return ExitCode::SUCCESS;
    };
    output::error(&error);
    ExitCode::from(match error.kind() {
        ErrorKind::Input => 2,
        ErrorKind::Interrupted => 130,
        _ => 1,
    })
}

fn dispatch(command: Command, session: &Session) -> Result<()> {
    match command {
        Command::Check(args) => check::run(args, session),
        Command::Scan(args) => scan::run(args, session),
        Command::Review(args) => review::run(args, session),
        Command::Run(args) => run::run(args, session),
        Command::Fio(args) => fio::run(args, session),
        Command::Resume(args) => resume::run(args, session),
        Command::Show(args) => show::run(args, session),
        Command::Watch(args) => watch::run(args),
        Command::Metrics(args) => metrics::run(args),
        Command::Judge(args) => judge::run(args),
        Command::Limits(args) => limits::run(args),
        Command::Edit(args) => edit::run(args),
        Command::Report(args) => report::run(args, session),
        Command::Compare(args) => compare::run(args, session),
        Command::Export(args) => export::run(args, session),
        Command::Import(args) => import::run(args, session),
        Command::Power(args) => power::run(args, session),
        Command::Demo(args) => demo::run(args, session),
        Command::Plans(args) => plans::run(args, session),
        Command::Drives(args) => drives::run(args, session),
        Command::Trace(args) => trace::run(args, session),
        Command::Completions(args) => help::completions(args),
        Command::Man(args) => help::man(args),
    }
}
