//! Real drives: identity, the guard, erasing, health and the kernel's counters.

mod content;
mod interface;
#[cfg(target_os = "linux")]
mod linux;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

pub(crate) use interface::Device;
#[cfg(target_os = "linux")]
pub(crate) use linux::{claim, create_file, create_scratch, find, free_space, open_read_only, system};

/// An open file or block device.
pub(crate) struct Opened {
    /// Opened for writing only by the guard. Direct I/O is switched on later, by the back end.
    pub file: Arc<File>,
    /// Keeps the guard's exclusive hold for as long as it lives.
    pub device: Arc<dyn Device>,
    pub is_block_device: bool,
}

/// Shows the user what would be lost, and returns what they typed.
pub(crate) type Prompt<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What the user has agreed to lose.
#[derive(Default)]
pub(crate) struct Consent<'a> {
    /// The values of `--destroy`.
    pub ids: &'a [String],
    /// Present on a terminal.
    pub prompt: Option<Prompt<'a>>,
    /// Where the results go, which may not exist yet.
    pub results: Option<&'a Path>,
}
