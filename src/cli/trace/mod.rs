//! `ssdlab trace`.

mod replay;
mod stats;
mod write;

use std::path::PathBuf;

use ssdlab_model::error::Result;
use ssdlab_model::units::Nanos;
use ssdlab_trace::{Format, Selection, Stage, TimeUnit};

use super::Session;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Describe a trace: counts, sizes, sequential share, queue depth, footprint and idle time
    Stats(stats::Args),
    /// Write a trace in ssdlab's compact format, or as a fio iolog
    Convert(write::ConvertArgs),
    /// Record what a block device does, through tracefs (needs root)
    Record(write::RecordArgs),
    /// Synthesise a trace from a built-in profile or from your own
    Synth(write::SynthArgs),
    /// Replay a trace on a target and print its figures
    Replay(replay::Args),
    /// List the built-in profiles, or print one to start your own from
    Profiles(write::ProfilesArgs),
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading the trace")]
struct SelectionArgs {
    /// Take one device only, such as 8,16, or one file or folder of a file-level trace
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Leave out what comes before this time, counted from the trace's start
    #[arg(long, value_name = "DURATION")]
    start: Option<Nanos>,
    /// Leave out what comes from this time on
    #[arg(long, value_name = "DURATION")]
    end: Option<Nanos>,
    /// Which events of a kernel trace are the requests [default: the first of these that it has]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    events: Option<Stage>,
    /// The trace's format [default: detected from its content]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The unit of an MQSim or DiskSim trace's times [default: ms with fractions, else ns]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    time_unit: Option<TimeUnit>,
}

impl From<SelectionArgs> for Selection {
    fn from(SelectionArgs { device, start, end, events, format, time_unit }: SelectionArgs) -> Self {
        Self { format, device, start, end, stage: events, time_unit }
    }
}

#[derive(Debug, clap::Args)]
struct InputArgs {
    /// A trace (plain, gzip or zstd), a profile, or the per-CPU files of one blktrace run
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    match args.command {
        Command::Stats(args) => stats::run(args, session),
        Command::Convert(args) => write::convert(args, session),
        Command::Record(args) => write::record(args, session),
        Command::Synth(args) => write::synth(args, session),
        Command::Replay(args) => replay::run(args, session),
        Command::Profiles(args) => write::profiles(args),
    }
}
