//! How a target is reached, and what may be destroyed on it.

use std::ffi::OsString;
use std::path::Path;

use ssdlab_device::io::Engine;
use ssdlab_device::{Consent, Wariness};
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner::target::Options;
use ssdlab_runner::{DEFAULT_IO_TIMEOUT, default_seed};

/// A shorter timeout would pass between two looks at the queue.
const LEAST_IO_TIMEOUT: Nanos = Nanos::millis(100);

#[derive(Debug, Clone, Default)]
pub struct Access {
    pub size: Option<Bytes>,
    pub stripe: Option<Bytes>,
    /// The existing files of a fio command, if it has several.
    pub end_to_end: Vec<OsString>,
    /// `None` takes the best that works.
    pub engine: Option<Engine>,
    pub seed: Option<u64>,
    pub destroy: Vec<String>,
    /// Write beside files that a fake drive could lose.
    pub yes: bool,
    pub io_timeout: Option<Nanos>,
    /// As it was typed, for a refusal to repeat.
    pub command: Option<String>,
    /// Shows a person what would be lost, and returns what they typed.
    pub prompt: Option<fn(&str) -> Option<String>>,
}

impl Access {
    pub fn consent<'a>(&'a self, results: Option<&'a Path>) -> Consent<'a> {
        Consent {
            ids: &self.destroy,
            yes: self.yes,
            wariness: Wariness::OfRemovableDrives,
            prompt: self.prompt.as_ref().map(|ask| ask as _),
            results,
            command: self.command.as_deref(),
        }
    }

    pub fn io_timeout(&self) -> Nanos {
        self.io_timeout.unwrap_or(DEFAULT_IO_TIMEOUT).max(LEAST_IO_TIMEOUT)
    }

    pub fn options<'a>(&'a self, target: &str, writes: bool, results: Option<&'a Path>) -> Options<'a> {
        Options {
            size: self.size,
            stripe: self.stripe,
            end_to_end: &self.end_to_end,
            engine: self.engine,
            writes,
            consent: self.consent(results),
            seed: self.seed.unwrap_or_else(|| default_seed(target)),
            ..Options::default()
        }
    }
}
