//! The flags and steps shared by the commands that do I/O.

use std::io::{IsTerminal, Write};

use ssdlab_device::io::Engine;
use ssdlab_model::plan::Step;
use ssdlab_model::result::TargetKind;
use ssdlab_model::target::TargetName;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::json::measurement_json;
use ssdlab_report::terminal::measurement_text;

use super::progress::ProgressView;
use super::{Session, output};
use crate::Result;
use crate::api::{Access, PreparedStep};

pub(super) const TARGET_HELP: &str = "\
A folder, a file, a block device, null:, sim:PROFILE or raid0:A+B

A folder is tested through a file of our own, which is removed afterwards. On a removable drive that holds files, that \
needs a yes. A path that does not exist is \
created with --size. An existing file or device may be read freely; writing to it needs --destroy.";

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(super) enum EngineChoice {
    #[default]
    Auto,
    IoUring,
    Polled,
    Passthrough,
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
            Self::Polled => Some(Engine::Polled),
            Self::Passthrough => Some(Engine::Passthrough),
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
    /// How requests reach the kernel: polled and passthrough are for NVMe drives on Linux, iocp is Windows's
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
    /// Write the test file although the drive holds other files, which a fake drive can then lose
    #[arg(long)]
    yes: bool,
    /// Fail when a request takes longer than this [default: 2min]
    #[arg(long, value_name = "DURATION")]
    io_timeout: Option<Nanos>,
}

impl SafetyArgs {
    pub fn access(&self) -> Access {
        let on_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let (destroy, io_timeout) = (self.destroy.clone(), self.io_timeout);
        Access { destroy, yes: self.yes, io_timeout, prompt: on_terminal.then_some(ask), ..Access::default() }
    }
}

impl TargetArgs {
    pub fn access(&self) -> Access {
        let Self { size, stripe, seed, .. } = *self;
        Access { size, stripe, seed, engine: self.engine.engine(), ..self.safety.access() }
    }

    /// Runs one workload or replay, and prints what it measured however it ended.
    pub fn measure(
        &self,
        target: &TargetName,
        step: &Step,
        writes: bool,
        json: bool,
        session: &Session,
    ) -> Result<()> {
        let access = self.access();
        let prepared = PreparedStep::new(target, step, writes, &access)?;
        let measured = prepared.run(session.catch_interrupts(), ProgressView::observer())?;
        let (measurement, target) = (&measured.measurement, &measured.target);
        let printed = if json {
            let mut document =
                measurement_json(measurement, &target.engine, target.kind == TargetKind::Simulated);
            document["seed"] = measured.seed.into();
            output::print_json(&document)
        } else {
            output::print(&measurement_text(measurement, target))
        };
        measured.failure.map_or(printed, Err)
    }
}

fn ask(question: &str) -> Option<String> {
    write!(std::io::stderr(), "{}", printable(question)).ok()?;
    std::io::stdin().lines().next()?.ok()
}
