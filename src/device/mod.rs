//! Real drives: identity, the guard, erasing, health and the kernel's counters.

mod interface;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use interface::Device;

use crate::error::{Error, Result};
use crate::hardware::System;
use crate::units::Bytes;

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

pub(crate) fn open_read_only(_path: &Path) -> Result<Opened> {
    Err(Error::input("devices are not available"))
}

/// The guard: the only way to write to an existing file or device.
pub(crate) fn claim(_path: &Path, _consent: &Consent) -> Result<Opened> {
    Err(Error::input("devices are not available"))
}

/// A nameless, preallocated file in `folder` that vanishes with the process.
pub(crate) fn create_scratch(_folder: &Path, _size: Bytes) -> Result<Opened> {
    Err(Error::input("devices are not available"))
}

/// A new, preallocated file that is kept.
pub(crate) fn create_file(_path: &Path, _size: Bytes) -> Result<Opened> {
    Err(Error::input("devices are not available"))
}

/// The space that this user can still fill in `folder`.
pub(crate) fn free_space(_folder: &Path) -> Result<Bytes> {
    Err(Error::input("devices are not available"))
}

/// The present path of the block device that a stored result describes.
pub(crate) fn find(_identity: &crate::hardware::Identity) -> Result<PathBuf> {
    Err(Error::input("devices are not available"))
}

pub(crate) fn system() -> System {
    System::default()
}
