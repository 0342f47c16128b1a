//! The flags and steps shared by the commands that do I/O.

use std::io::{IsTerminal, Write};
use std::path::Path;

use ssdlab_device::io::Engine;
use ssdlab_device::{Consent, Prompt};
use ssdlab_model::error::Result;
use ssdlab_model::plan::Step;
use ssdlab_model::result::{Measurement, Outcome, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::json::measurement_json;
use ssdlab_report::terminal::measurement_text;
use ssdlab_runner::target::{Options, Target};
use ssdlab_runner::{self as runner, Controls};

use super::progress::Progress;
use super::{Session, output};

pub(super) const TARGET_HELP: &str = "\
A folder, a file, a block device, null:, sim:PROFILE or raid0:A+B

A folder is tested through a file of our own, which is removed afterwards. A path that does not exist is \
created with --size. An existing file or device may be read freely; writing to it needs --destroy.";

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(super) enum EngineChoice {
    #[default]
    Auto,
    IoUring,
    Aio,
    Iocp,
    Threads,
}

impl EngineChoice {
    /// `None` takes the best that works.
    pub fn engine(self) -> Option<Engine> {
        match self {
            Self::Auto => None,
            Self::IoUring => Some(Engine::IoUring),
            Self::Aio => Some(Engine::Aio),
            Self::Iocp => Some(Engine::Iocp),
            Self::Threads => Some(Engine::Threads),
        }
    }
}

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Target")]
pub(super) struct TargetArgs {
    /// The size of the test file, or how much of an existing target to use
    #[arg(long)]
    pub size: Option<Bytes>,
    /// The stripe size of a raid0: target [default: 64k, or 32k from four members]
    #[arg(long, value_name = "SIZE", value_parser = Bytes::parse_block)]
    stripe: Option<Bytes>,
    /// How requests reach the kernel: io_uring and aio are Linux's, iocp is Windows's
    #[arg(long, value_enum, default_value_t)]
    engine: EngineChoice,
    /// Repeat an earlier run's offsets and data [default: a new one; 1 on a simulated drive]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub safety: SafetyArgs,
}

#[derive(Debug, Default, clap::Args)]
pub(super) struct SafetyArgs {
    /// Allow everything on this drive or file to be destroyed: its serial number, else its name
    #[arg(long, value_name = "ID")]
    pub destroy: Vec<String>,
    /// Fail when a request takes longer than this [default: 2min]
    #[arg(long, value_name = "DURATION")]
    io_timeout: Option<Nanos>,
}

impl SafetyArgs {
    pub fn consent<'a>(&'a self, results: Option<&'a Path>) -> Consent<'a> {
        let on_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        Consent { ids: &self.destroy, prompt: on_terminal.then_some::<Prompt>(&ask), results }
    }

    pub fn controls<'a>(&self, session: &'a Session, progress: &'a Progress) -> Controls<'a> {
        let io_timeout = self.io_timeout.unwrap_or(runner::DEFAULT_IO_TIMEOUT).max(Nanos::millis(100));
        Controls { cancel: session.catch_interrupts(), watcher: progress, io_timeout, meter: None }
    }
}

impl TargetArgs {
    pub fn options<'a>(&'a self, spec: &str, writes: bool, results: Option<&'a Path>) -> Options<'a> {
        let seed = self.seed.unwrap_or_else(|| runner::default_seed(spec));
        Options {
            size: self.size,
            stripe: self.stripe,
            engine: self.engine.engine(),
            writes,
            consent: self.safety.consent(results),
            seed,
            ..Options::default()
        }
    }

    /// Opens the target and runs one workload or replay on it.
    pub fn measure(&self, spec: &str, step: &Step, writes: bool, session: &Session) -> Result<Single> {
        let options = self.options(spec, writes, None);
        let target = Target::open(spec, &options)?;
        let progress = Progress::new(&target);
        progress.expect(runner::estimate_step(step, &target).time);
        let (measurement, failure) =
            runner::single(&target, step, options.seed, &self.safety.controls(session, &progress))?;
        Ok(Single { target, seed: options.seed, measurement, failure })
    }
}

/// What one workload or replay measured, and why it ended early if it did.
pub(super) struct Single {
    pub target: Target,
    pub seed: u64,
    pub measurement: Measurement,
    pub failure: Option<ssdlab_model::error::Error>,
}

impl Single {
    pub fn print(self, json: bool) -> Result<()> {
        let info = &self.target.info;
        if json {
            let mut document =
                measurement_json(&self.measurement, &info.engine, info.kind == TargetKind::Simulated);
            document["seed"] = self.seed.into();
            document["complete"] = (self.measurement.outcome == Outcome::Done).into();
            output::print_json(&document)?;
        } else {
            output::print(&measurement_text(&self.measurement, info))?;
        }
        self.failure.map_or(Ok(()), Err)
    }
}

fn ask(question: &str) -> Option<String> {
    write!(std::io::stderr(), "{}", ssdlab_model::text::printable(question)).ok()?;
    std::io::stdin().lines().next()?.ok()
}
