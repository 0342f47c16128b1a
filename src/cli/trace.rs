//! `ssdlab trace`.

use ssdlab_lab::*;

use super::output::{self, note};
use super::{WithJson, explain_target, review};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Describe a trace: counts, sizes, sequential share, queue depth, footprint and idle time
    Stats(WithJson<TraceInput>),
    /// Write a trace in ssdlab's compact format, or as a fio iolog
    Convert(ConvertTrace),
    /// Record what a block device does, through tracefs (needs root)
    Record(RecordTrace),
    /// Synthesise a trace from a built-in profile or from your own
    Synth(SynthesiseTrace),
    /// Replay a trace on a target and print its figures
    #[command(
        after_help = "Example:\n  ssdlab trace replay light-2010 . --timing no-idle",
        mut_arg("target", explain_target)
    )]
    Replay(WithJson<Replay>),
    /// List the built-in profiles, or print one to start your own from
    Profiles {
        /// The profile to print
        name: Option<String>,
    },
}

pub(super) fn run(command: Command, stop: &Stop) -> Result<()> {
    match command {
        Command::Stats(WithJson { request, json }) => {
            output::show(&request.describe(stop.on_signals())?, json)
        }
        Command::Convert(request) => output::text(&request.write(stop.on_signals(), note)?),
        Command::Record(request) => {
            output::text(&request.write(stop.on_signals(), note)?)?;
            // Without a time, Ctrl-C is the usual way to end a recording.
            if request.time.is_some() && stop.is_requested() { Err(Error::interrupted()) } else { Ok(()) }
        }
        Command::Synth(request) => output::text(&request.write(stop.on_signals(), note)?),
        Command::Replay(WithJson { request, json }) => {
            review::measure(request.prepare(output::ask(), note)?, json, stop)
        }
        Command::Profiles { name: Some(name) } => output::print(trace_profile(&name)?),
        Command::Profiles { name: None } => {
            output::list(trace_profiles()?.iter().map(|one| (&*one.name, &*one.title)))
        }
    }
}
