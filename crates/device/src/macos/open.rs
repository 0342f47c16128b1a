//! Opens what exists: a file to read or to hold for writing, or a drive to read.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ssdlab_model::error::{Error, Result};

use super::drive::MacDevice;
use super::file::FileDevice;
use super::volume::names_device;
use crate::Opened;
use crate::decode::last_part;
use crate::file_guard::Obstacle;
use crate::place::{cannot_open, not_a_target};

/// Swap files and the image of a sleeping system.
const SWAP_FOLDERS: [&str; 2] = ["/System/Volumes/VM", "/private/var/vm"];

pub(crate) fn holds_device_nodes(folder: &Path) -> bool {
    fs::canonicalize(folder).is_ok_and(|real| real.starts_with("/dev"))
}

/// A resolved path as people write it, to be shown.
pub(crate) fn familiar(real: &Path) -> PathBuf {
    real.to_owned()
}

/// Until it is dropped, the guard refuses the same file.
pub fn open_read_only(path: &Path) -> Result<Opened> {
    let unopened = |cause| cannot_open(path, &cause);
    if path.metadata().map_err(unopened)?.is_file() {
        let file = File::open(path).map_err(unopened)?;
        // Reading is free, so a lock that someone else holds does not stop it.
        let _ = file.try_lock_shared();
        return FileDevice::opened(file);
    }
    let name = last_part(&fs::canonicalize(path).map_err(unopened)?);
    let name = name.strip_prefix('r').unwrap_or(&name);
    if !names_device(path) || !name.starts_with("disk") {
        return Err(not_a_target(path));
    }
    let drive = MacDevice::whole(name).ok_or_else(|| {
        Error::input(format!("{} is not a whole drive", path.display()))
            .fix("name a folder on it, or its drive; `ssdlab drives` lists them")
    })?;
    // The raw node, as the other goes through the cache.
    let file = File::open(format!("/dev/r{name}")).map_err(unopened)?;
    Ok(Opened { file: Arc::new(file), device: Arc::new(drive), is_block_device: true })
}

/// Opens a file for writing, if nothing else has a lock on it. `path` has its links resolved.
pub(crate) fn seize(path: &Path) -> Result<File, Obstacle> {
    if SWAP_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
        return Err(Obstacle::InUse);
    }
    if !path.metadata()?.is_file() {
        return Err(Obstacle::NotAFile);
    }
    let file = File::options().read(true).write(true).custom_flags(libc::O_NOFOLLOW).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(Obstacle::NotAFile);
    }
    // Here `flock` also meets the `fcntl` locks of virtual machines and databases.
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Obstacle::InUse),
        _ => Ok(file),
    }
}
