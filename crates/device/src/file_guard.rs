//! The guard of Windows and macOS, which lets an existing file be written and never a drive.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use ssdlab_model::error::{Error, Result};

use super::consent::Stake;
use super::content::content_of;
use super::place::{cannot_open, not_a_target, whole_drive_refusal};
use super::platform::{FileDevice, familiar, names_device, seize};
use super::{Consent, Opened};

/// Virus scanners and indexers hold a file for a moment.
const PATIENCE: Duration = Duration::from_secs(2);

/// Why a file cannot be held for writing.
pub(super) enum Obstacle {
    InUse,
    NotAFile,
    System(io::Error),
}

impl From<io::Error> for Obstacle {
    fn from(cause: io::Error) -> Self {
        Self::System(cause)
    }
}

/// The guard: the only way to write to an existing file. It holds the file before it asks, so that the
/// file which the user gives up is the one that is written.
pub fn claim(path: &Path, consent: &Consent) -> Result<Opened> {
    if names_device(path) {
        return Err(whole_drive_refusal(path));
    }
    let unopened = |cause| cannot_open(path, &cause);
    let real = fs::canonicalize(path).map_err(unopened)?;
    let opened = FileDevice::opened(hold(&real, path)?)?;
    let size = opened.device.capacity();
    let stake = Stake::file(&familiar(&real), size);
    if !consent.covers(&stake) {
        consent.ask(&stake, &content_of(&File::open(&real).map_err(unopened)?, 0, size))?;
    }
    Ok(opened)
}

/// Refuses to replace a file that is in use. What else is wrong with it shows when it is replaced.
pub fn check_not_in_use(path: &Path) -> Result<()> {
    match seize(path) {
        Err(Obstacle::InUse) => hold(path, path).map(drop),
        _ => Ok(()),
    }
}

fn hold(real: &Path, typed: &Path) -> Result<File> {
    let start = Instant::now();
    loop {
        match seize(real) {
            Ok(file) => return Ok(file),
            Err(Obstacle::InUse) if start.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(20))
            }
            Err(Obstacle::InUse) => {
                return Err(Error::input(format!(
                    "refusing to write to {}: it is in use by another program, by this or another run of \
                     ssdlab, or by the system as its page file",
                    typed.display()
                ))
                .fix("stop that program first, or name a folder"));
            }
            Err(Obstacle::NotAFile) => return Err(not_a_target(typed)),
            Err(Obstacle::System(cause)) => return Err(cannot_open(typed, &cause)),
        }
    }
}
