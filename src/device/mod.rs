//! Real drives: identity, the guard, erasing, health and the kernel's counters.

mod ata;
mod content;
mod interface;
#[cfg(target_os = "linux")]
mod linux;
mod nvme;
mod protocol;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

pub(crate) use interface::Device;
#[cfg(target_os = "linux")]
pub(crate) use linux::{claim, create_file, create_scratch, find, free_space, list, open_read_only, system};

use crate::hardware::{EraseMethod, Health, Identity};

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

/// One of this machine's drives.
pub(crate) struct Listing {
    pub identity: Identity,
    /// What `--destroy` needs.
    pub id: String,
    /// False if the drive could say more of its health and erase commands, but is in use or needs root.
    pub was_asked: bool,
    /// Best first.
    pub erase_methods: Vec<EraseMethod>,
    pub erase_obstacle: Option<&'static str>,
    pub health: Option<Health>,
    pub contents: Option<String>,
    /// Why it may not be written to.
    pub refusal: Option<String>,
}

/// An ID as it follows `--destroy`, so that it can be pasted into a shell.
pub(crate) fn as_argument(id: &str) -> String {
    let separator = if id.starts_with('-') { '=' } else { ' ' };
    if id.chars().all(|c| c.is_alphanumeric() || "-_.+:@".contains(c)) {
        format!("{separator}{id}")
    } else {
        format!("{separator}'{}'", id.replace('\'', r"'\''"))
    }
}
