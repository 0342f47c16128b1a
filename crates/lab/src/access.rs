//! How a target is reached, and what may be destroyed on it.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_device::{Consent, Question, io};
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner::target::Options;
use ssdlab_runner::{DEFAULT_IO_TIMEOUT, default_seed};

/// A shorter timeout would pass between two looks at the queue.
const LEAST_IO_TIMEOUT: Nanos = Nanos::millis(100);

/// Puts a question to a person, and returns what they typed. With `None`, nobody is asked, and whatever needs a
/// consent that [`Safety`] does not give is refused.
pub type Ask<'a> = Option<&'a dyn Fn(&Question) -> Option<String>>;

/// How much of a target is used, and how it is reached.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", command(next_help_heading = "Target"))]
#[non_exhaustive]
pub struct Access {
    /// The size of the test file, or how much of an existing target to use
    #[cfg_attr(feature = "cli", arg(long))]
    pub size: Option<Bytes>,
    /// The stripe size of a raid0: target [default: 64k, or 32k from four members]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = Bytes::parse_block))]
    pub stripe: Option<Bytes>,
    /// How requests reach the kernel: polled and passthrough are for NVMe drives on Linux, iocp is Windows's
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub engine: Engine,
    /// Repeat an earlier run's offsets and data [default: a new one; 1 on a simulated drive]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// What may be lost
    #[cfg_attr(feature = "cli", command(flatten))]
    pub safety: Safety,
}

/// The consent that is given beforehand, and when a drive counts as stuck.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Safety {
    /// Allow everything on this drive or file to be destroyed: its serial number, else its name
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    pub destroy: Vec<String>,
    /// Write the test file although the drive holds other files, which a fake drive can then lose
    #[cfg_attr(feature = "cli", arg(long))]
    pub yes: bool,
    /// Fail when a request takes longer than this [default: 2min]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    pub io_timeout: Option<Nanos>,
}

/// How requests reach the kernel. `Auto` takes the best that works; the manual describes the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Engine {
    #[default]
    Auto,
    IoUring,
    Polled,
    Passthrough,
    Aio,
    Iocp,
    Threads,
}

impl Engine {
    pub(crate) fn chosen(self) -> Option<io::Engine> {
        match self {
            Self::Auto => None,
            Self::IoUring => Some(io::Engine::IoUring),
            Self::Polled => Some(io::Engine::Polled),
            Self::Passthrough => Some(io::Engine::Passthrough),
            Self::Aio => Some(io::Engine::Aio),
            Self::Iocp => Some(io::Engine::Iocp),
            Self::Threads => Some(io::Engine::Threads),
        }
    }
}

impl Safety {
    pub(crate) fn consent<'a>(&'a self, results: Option<&'a Path>, prompt: Ask<'a>) -> Consent<'a> {
        Consent { ids: &self.destroy, yes: self.yes, prompt, results, ..Consent::default() }
    }

    pub(crate) fn io_timeout(&self) -> Nanos {
        self.io_timeout.unwrap_or(DEFAULT_IO_TIMEOUT).max(LEAST_IO_TIMEOUT)
    }
}

impl Access {
    pub(crate) fn options<'a>(&self, target: &str, writes: bool, consent: Consent<'a>) -> Options<'a> {
        Options {
            size: self.size,
            stripe: self.stripe,
            engine: self.engine.chosen(),
            writes,
            consent,
            seed: self.seed.unwrap_or_else(|| default_seed(target)),
            ..Options::default()
        }
    }
}
