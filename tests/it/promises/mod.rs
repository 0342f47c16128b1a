//! What `docs/reference/results.md` promises: the library's API, the commands, the JSON, the metrics and the stored formats.

mod api;
mod commands;
mod error_codes;
mod formats;
mod json;
mod metrics;
mod snapshot;
mod upgrades;

use std::process::Command;

use crate::support::{fixture, ssdlab};

/// The command, among the frozen samples. What it writes must go elsewhere.
fn among_samples(arguments: &str) -> Command {
    let mut command = ssdlab(arguments);
    command.current_dir(fixture("version-1"));
    command
}
