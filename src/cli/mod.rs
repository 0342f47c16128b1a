//! The command line: it parses arguments into requests, asks questions, prints, and sets the exit status.

mod app;
mod check;
mod fio;
mod help;
mod output;
mod progress;
mod review;
mod trace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, CommandFactory, Parser, Subcommand};
use ssdlab_lab::*;

use self::output::{note, show};

/// Review an SSD as the best hardware reviewers do, in one command.
#[derive(Debug, Parser)]
#[command(name = "ssdlab", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Start with:
  ssdlab app         do it all in a browser
  ssdlab check .     is the drive that holds this folder what the box says?
  ssdlab review .    review the drive that holds this folder, through a temporary file
  ssdlab demo        see a whole report, from simulated drives

Exit status: 0 done, 1 a test, a check, a limit or a read failed, 2 bad input or refused, 130 interrupted.";

const TARGET_HELP: &str = "\
A folder, a file, a block device, null:, sim:PROFILE or raid0:A+B

A folder is tested through a file of our own, which is removed afterwards. On a removable drive that holds files, that \
needs a yes. A path that does not exist is \
created with --size. An existing file or device may be read freely; writing to it needs --destroy.";

#[derive(Debug, Subcommand)]
enum Command {
    /// Do it all in a browser: choose a drive, ask a question, and keep the results
    App(app::Args),
    /// Say whether a drive is genuine, new, healthy, as fast as rated and well connected
    Check(WithJson<check::Args>),
    /// Read a drive or a folder's files, and find what is unreadable or slow
    #[command(after_help = "Exit status: 1 if a block, a file or a folder cannot be read.")]
    Scan(WithJson<Scan>),
    /// Run a plan of tests on one drive or several, and write a report
    Review(WithJson<review::Args>),
    /// Run one workload and print its figures
    #[command(
        after_help = "Example:\n  ssdlab run . --rw randread --bs 4k --qd 32 --time 10s",
        mut_arg("target", explain_target)
    )]
    Run(WithJson<Run>),
    /// Run a fio command, with the guard and the audit
    Fio(fio::Args),
    /// Go on with a review that was interrupted, or check a drive after a power cut
    Resume(WithJson<WithJunit<Resume>>),
    /// Follow a running or finished review in a browser
    Watch(app::WatchArgs),
    /// Print a result
    #[command(mut_arg("json", |flag| flag.help("Print one JSON document, with every measurement")))]
    Show(WithJson<review::ShowArgs>),
    /// Rename a result's drive, or add notes to it
    #[command(
        after_help = "Example:\n  ssdlab edit result --name 'Acme X1 2TB' --note 'Under the heatsink of the board, at 23 °C'"
    )]
    Edit(Edit),
    /// Write one HTML report from one or more results
    #[command(after_help = "Example:\n  ssdlab report mine rivals/ --prices prices.csv --out review.html")]
    Report(Report),
    /// Print the differences between results, with confidence intervals
    Compare(WithJson<Compare>),
    /// Say which results pass a file of limits
    #[command(after_help = "Example:\n  ssdlab judge tray --limits limits.toml --junit junit.xml")]
    Judge(WithJson<WithJunit<Judge>>),
    /// Draft a file of limits from the results of good drives
    #[command(after_help = "Example:\n  ssdlab limits good --margin 15% --out limits.toml")]
    Limits(DraftLimits),
    /// List and search the figures and charts that results have
    #[command(after_help = "Example:\n  ssdlab metrics results/ --search 'random write'")]
    Metrics(WithJson<ListMetrics>),
    /// Write results as tables or pictures
    #[command(after_help = "\
Examples:
  ssdlab export mine rivals/ --format csv --out figures.csv
  ssdlab export mine rivals/ --format png --metric consistency.whole --credit Me --out steady.png")]
    Export(Export),
    /// Turn another tool's output into a result
    #[command(mut_arg("json", |flag| flag.help("Print one JSON document, as `show` does")))]
    Import(WithJson<Import>),
    /// Attach a power meter's log to a result
    #[command(after_help = "\
Without --offset, --start or --by-load, the clocks are aligned by the log's time stamps if it has them, else by \
the pattern of idle and load, and a log that shows neither is refused. Attaching a log again replaces it.")]
    Power(WithJson<AttachPower>),
    /// Review simulated drives, to see what a report looks like
    Demo(Demo),
    /// List the built-in plans, or print one
    #[command(after_help = "\
Examples:
  ssdlab plans                            list the built-in suites and tests
  ssdlab plans queue-depth > mine.toml    start a plan of your own from one
  ssdlab plans mine.toml                  check a plan, and print every step that it runs
  ssdlab plans job.fio                    print a fio or Iometer job as a plan")]
    Plans(PrintPlan),
    /// List this machine's drives, and whether each may be tested
    #[command(after_help = "Nothing is written, and nothing is read from a drive that is in use.\n\
        As root on Linux, it also asks each idle drive for its health and its erase commands.")]
    Drives {
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// Describe, convert, record, synthesise and replay block traces
    #[command(subcommand)]
    Trace(trace::Command),
    /// List the JSON Schemas of what --json prints, or print one
    #[command(after_help = "Example:\n  ssdlab schema result > result.schema.json")]
    Schema {
        /// The schema to print
        name: Option<String>,
    },
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "\
Examples:
  ssdlab completions bash > ~/.local/share/bash-completion/completions/ssdlab
  ssdlab completions fish > ~/.config/fish/completions/ssdlab.fish")]
    Completions {
        /// The shell that will read the script
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write those of all commands
    #[command(after_help = "Example:\n  ssdlab man --out ~/.local/share/man/man1")]
    Man {
        /// Write a page for every command into this folder, rather than print the first
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Replace files there that ssdlab did not write
        #[arg(long, requires = "out")]
        force: bool,
    },
}

// In these two, the command's own flags come first so that they fall under no heading of the request.
#[derive(Debug, clap::Args)]
struct WithJson<T: clap::Args> {
    /// Print one JSON document
    #[arg(long, display_order = 100)]
    json: bool,
    #[command(flatten)]
    request: T,
}

#[derive(Debug, clap::Args)]
struct WithJunit<T: clap::Args> {
    #[command(flatten)]
    request: T,
    #[command(flatten)]
    junit: Junit,
}

fn explain_target(target: Arg) -> Arg {
    target.long_help(TARGET_HELP)
}

/// Every command and flag.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.first().is_some_and(|program| fio::is_stand_in(program)) {
        words.splice(..1, ["ssdlab".into(), "fio".into()]);
    }
    #[cfg(windows)]
    if words.len() == 1 && has_console_to_itself() {
        words.push("app".into());
    }
    let cli = Cli::try_parse_from(&words).unwrap_or_else(|misuse| {
        if misuse.use_stderr() {
            review::void_junit_after_misuse(&words, &misuse.to_string());
        }
        misuse.exit()
    });
    let Err(error) = run(cli.command, &words, &Stop::new()) else {
        return ExitCode::SUCCESS;
    };
    output::error(&error);
    ExitCode::from(match error.kind() {
        ErrorKind::Input => 2,
        ErrorKind::Interrupted => 130,
        _ => 1,
    })
}

/// Until a command calls [`Stop::on_signals`] it has nothing to undo, and Ctrl-C simply ends the process.
fn run(command: Command, words: &[OsString], stop: &Stop) -> Result<()> {
    match command {
        Command::Check(WithJson { request, json }) => check::run(request, json, stop),
        Command::Scan(WithJson { request, json }) => review::announce_and_run(request.prepare()?, json, stop),
        Command::Review(WithJson { request, json }) => review::run(request, json, stop),
        Command::Run(WithJson { request, json }) => {
            review::measure(request.prepare(output::ask())?, json, stop)
        }
        Command::Fio(_) => fio::run(&words[2..], stop),
        Command::Resume(WithJson { request, json }) => {
            review::resume(&request.request, &request.junit, json, stop)
        }
        Command::App(args) => app::run(args, stop),
        Command::Watch(args) => app::watch(args),
        Command::Show(WithJson { request, json }) => review::show_stored(&request, json),
        Command::Edit(request) => output::text(&request.write()?),
        Command::Report(request) => output::answer(&request.publish(note)?, ""),
        Command::Compare(WithJson { request, json }) => {
            let comparison = request.run()?;
            show(&comparison, json).and_then(|()| comparison.require_pass(note))
        }
        Command::Judge(WithJson { request: WithJunit { request, junit }, json }) => {
            junit.around(request.limits.as_deref(), |write_junit| {
                let judgement = request.run()?;
                if !junit.is_standard_output() {
                    show(&judgement, json)?;
                }
                write_junit(&judgement).and_then(|()| judgement.require_pass())
            })
        }
        Command::Limits(request) => output::text(&request.write(note)?),
        Command::Metrics(WithJson { request, json }) => {
            let found = request.run()?;
            if json { show(&found, json) } else { found.names().and_then(|_| output::text(&found)) }
        }
        Command::Export(request) => output::text(&request.write(note)?),
        Command::Import(WithJson { request, json }) => {
            let outcome = request.run()?;
            review::print(&outcome, json)?;
            outcome.report().inspect(|report| note(&format!("Report: {}", report.display())));
            outcome.finish().map(drop)
        }
        Command::Power(WithJson { request, json }) => show(&request.run(note)?, json),
        Command::Demo(request) => output::answer(&request.run(stop.on_signals(), note)?, ""),
        Command::Plans(PrintPlan { name: None, .. }) => output::text(&Plans::list()?),
        Command::Plans(request) => output::print(&ssdlab_model::text::printable(&request.toml(note)?)),
        Command::Drives { json } => show(&Drives::list(), json),
        Command::Trace(command) => trace::run(command, stop),
        Command::Schema { name: Some(name) } => output::print(&Schema::named(&name)?.json),
        Command::Schema { name: None } => {
            output::list(Schema::all().iter().map(|one| (one.name, &*one.description)))
        }
        Command::Completions { shell } => help::completions(shell),
        Command::Man { out, force } => help::man(out.as_deref(), force),
    }
}
