//! Opens what exists: a file to read or to hold for writing, or a drive to read.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use ssdlab_model::error::{Error, Result};
use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, GENERIC_READ, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_FLAG_NO_BUFFERING, FILE_READ_ATTRIBUTES, FILE_SHARE_READ, FILE_SHARE_WRITE,
};

use super::drive::WindowsDevice;
use super::file::FileDevice;
use super::names::{drive_number, names_device};
use super::volume::is_plain_file;
use crate::Opened;
use crate::file_guard::Obstacle;
use crate::io::windows::{SHARE_ALL, drive_path, reopen};
use crate::place::{cannot_open, not_a_target};

/// How a file is held. Our queues must open it again, so reading and writing have to be shared. But asking
/// for deletion without sharing it keeps out other runs, and every program that does not share everything.
pub(super) const HOLD_ACCESS: u32 = GENERIC_READ | GENERIC_WRITE | DELETE;
pub(super) const HOLD_SHARING: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE;

/// Until it is dropped, the guard refuses the same file.
pub fn open_read_only(path: &Path) -> Result<Opened> {
    if names_device(path) {
        return open_drive(path);
    }
    let unopened = |cause| cannot_open(path, &cause);
    let pinned = pin(path).map_err(unopened)?;
    if !is_plain_file(&pinned) {
        return Err(not_a_target(path));
    }
    FileDevice::opened(reopen(&pinned, GENERIC_READ, SHARE_ALL, FILE_FLAG_NO_BUFFERING).map_err(unopened)?)
}

fn open_drive(path: &Path) -> Result<Opened> {
    let number = drive_number(path).ok_or_else(|| {
        Error::input(format!("{} is a volume or another device, not a file or a drive", path.display()))
            .fix(r"name a folder on it, or its drive, such as \\.\PhysicalDrive1; `ssdlab drives` lists them")
    })?;
    let file = File::open(drive_path(number)).map_err(|cause| cannot_open(path, &cause))?;
    let drive = WindowsDevice::numbered(number).ok_or_else(|| {
        Error::input(format!("{} does not say how large it is", path.display()))
            .fix("check that it has a medium; `ssdlab drives` lists the drives")
    })?;
    Ok(Opened { file: Arc::new(file), device: Arc::new(drive), is_block_device: true })
}

/// Opens a file for writing, if nothing else has it open.
pub(crate) fn seize(path: &Path) -> Result<File, Obstacle> {
    let obstacle = |cause: io::Error| match cause.raw_os_error() {
        Some(code) if code as u32 == ERROR_SHARING_VIOLATION => Obstacle::InUse,
        _ => cause.into(),
    };
    let pinned = pin(path).map_err(obstacle)?;
    // A link, or a letter that was defined as one, may still have led to a device.
    if !is_plain_file(&pinned) {
        return Err(Obstacle::NotAFile);
    }
    drop(reopen(&pinned, HOLD_ACCESS, 0, FILE_FLAG_NO_BUFFERING).map_err(obstacle)?);
    reopen(&pinned, HOLD_ACCESS, HOLD_SHARING, FILE_FLAG_NO_BUFFERING).map_err(obstacle)
}

/// A handle that can neither read nor write, and is in nobody's way.
fn pin(path: &Path) -> io::Result<File> {
    File::options().access_mode(FILE_READ_ATTRIBUTES).open(path)
}
