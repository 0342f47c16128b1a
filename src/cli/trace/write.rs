//! `ssdlab trace convert`, `record` and `synth`, which write a trace, and `profiles`.

use std::fs::File;
use std::path::{Path, PathBuf};

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::text::suggest;
use ssdlab_model::units::{Bytes, Nanos, thousands};
use ssdlab_trace::{self as trace, Maker, OutputFormat, Profile, Trace};

use super::InputArgs;
use crate::cli::{Session, output};
use crate::destination::{Destination, Terms};

#[derive(Debug, clap::Args)]
struct OutputArgs {
    /// The file to write; - is standard output, for an iolog
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a recording, a read-only file, or a file that is no earlier trace of this kind
    #[arg(long)]
    force: bool,
    /// Its format [default: iolog if its name ends in .iolog or .log, else ssdlab]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<OutputFormat>,
}

#[derive(Debug, clap::Args)]
pub(super) struct ConvertArgs {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Debug, clap::Args)]
pub(super) struct RecordArgs {
    /// A drive or a partition, which is only watched
    device: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// How long to record [default: until Ctrl-C]
    #[arg(long, value_name = "DURATION")]
    time: Option<Nanos>,
    /// The kernel's buffer for each CPU; raise it if events are lost
    #[arg(long, value_name = "SIZE", default_value = "16MiB")]
    buffer: Bytes,
}

#[derive(Debug, clap::Args)]
pub(super) struct SynthArgs {
    /// A built-in profile (`ssdlab trace profiles` lists them) or a TOML file
    profile: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// The same seed gives the same trace
    #[arg(long, value_name = "N", default_value_t = Profile::DEFAULT_SEED)]
    seed: u64,
}

#[derive(Debug, clap::Args)]
pub(super) struct ProfilesArgs {
    /// The profile to print
    name: Option<String>,
}

pub(super) fn convert(args: ConvertArgs, session: &Session) -> Result<()> {
    let cancel = &session.catch_interrupts().0;
    let inputs = trace::files(&args.input.files);
    let file = args.output.create(Maker::of_conversion(&inputs), &inputs)?;
    let mut trace = trace::open(&args.input.files, &args.input.selection.into(), cancel)?;
    args.output.write(file, &mut *trace, cancel)
}

pub(super) fn synth(args: SynthArgs, session: &Session) -> Result<()> {
    let cancel = &session.catch_interrupts().0;
    let profile = Profile::load(&args.profile)?;
    let file = args.output.create(Maker::Synth, std::slice::from_ref(&args.profile))?;
    args.output.write(file, &mut profile.synthesise(args.seed), cancel)
}

#[cfg(target_os = "linux")]
pub(super) fn record(args: RecordArgs, session: &Session) -> Result<()> {
    if args.time == Some(Nanos::ZERO) {
        return Err(Error::input("--time is zero")
            .fix("give a time such as 30s, or leave it out and stop with Ctrl-C"));
    }
    if !(Bytes::kib(4)..=Bytes::gib(1)).contains(&args.buffer) {
        return Err(
            Error::input(format!("a --buffer of {} is not possible", args.buffer)).fix("give 4KiB to 1GiB")
        );
    }
    let stop = &session.catch_interrupts().0;
    let file = args.output.create(Maker::Record, &[])?;
    let mut recorder = trace::Recorder::start(&args.device, args.time, args.buffer, stop)?;
    let how_long = args.time.map_or_else(|| "until Ctrl-C".to_owned(), |time| format!("for {time}"));
    output::note(&format!("Recording {} {how_long}.", args.device.display()));
    // Ctrl-C ends the recording, which is then saved.
    args.output.write(file, &mut recorder, &Cancel::default())?;
    match recorder.lost_events() {
        0 => output::note("No events were lost."),
        _ => output::note(
            "warning: events were lost, so the trace has gaps; record again with a larger --buffer.",
        ),
    }
    if args.time.is_some() { stop.check() } else { Ok(()) }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn record(_args: RecordArgs, _session: &Session) -> Result<()> {
    Err(Error::input("recording needs Linux")
        .fix("on Windows, record with xperf or Process Monitor; ssdlab reads both"))
}

pub(super) fn profiles(args: ProfilesArgs) -> Result<()> {
    let Some(name) = args.name else {
        let row = |name: &str| Ok(format!("{name:<15}{}\n", Profile::load(Path::new(name))?.title));
        return output::print(&Profile::built_in_names().map(row).collect::<Result<String>>()?);
    };
    output::print(Profile::built_in(Path::new(&name)).ok_or_else(|| {
        Error::input(format!("there is no profile `{name}`")).fix(suggest(&name, Profile::built_in_names()))
    })?)
}

/// A trace's file, before the first request is read.
struct Output<'a> {
    place: Destination<'a>,
    draft: File,
    format: OutputFormat,
    maker: Maker,
}

impl OutputArgs {
    fn create<'a>(&self, maker: Maker, inputs: &'a [PathBuf]) -> Result<Output<'a>> {
        let format = OutputFormat::of(&self.out, self.to)?;
        let terms = Terms { inputs, force: self.force, ..Terms::default() };
        let place = Destination::claim(&self.out, maker.kind(format), terms)?;
        Ok(Output { draft: place.draft()?, place, format, maker })
    }

    fn write(&self, file: Output, trace: &mut dyn Trace, cancel: &Cancel) -> Result<()> {
        let Output { place, draft, format, maker } = file;
        let (description, totals) =
            format.write(trace, maker, &draft, cancel, |cause| place.failure(&cause))?;
        draft.sync_all().map_err(|cause| place.failure(&cause))?;
        place.commit(draft)?;
        description.notes.iter().for_each(|note| output::note(&format!("note: {}", note.text())));
        let [reads, writes, trims, flushes] = Op::ALL.map(|op| thousands(totals.requests(op)));
        let durable = match totals.durable_writes {
            0 => String::new(),
            count => format!(" ({} of them durable)", thousands(count)),
        };
        output::wrote(
            &self.out,
            &format!(
                "Wrote {}{}: {reads} reads, {writes} writes{durable}, {trims} trims and {flushes} flushes in {}.",
                self.out.display(),
                if description.synthesised { " (synthesised)" } else { "" },
                description.length
            ),
        )
    }
}
