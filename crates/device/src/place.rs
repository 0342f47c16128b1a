//! What a path names, and why it could not be opened.

use std::io;
use std::path::Path;

use ssdlab_model::error::{Error, Result, message};

const AS_ROOT: &str = if cfg!(windows) { "run as an administrator" } else { "run with sudo" };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Folder,
    /// A file or a device.
    Existing,
    Missing,
}

impl Place {
    /// Opens no device. Refuses one that this system's guard cannot protect, if the work `writes`.
    pub fn of(path: &Path, writes: bool) -> Result<Self> {
        if is_unguarded_device(path) {
            return if writes { Err(whole_drive_refusal(path)) } else { Ok(Self::Existing) };
        }
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => Ok(Self::Folder),
            Ok(_) => Ok(Self::Existing),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::Missing),
            Err(cause) => Err(Error::input(format!("cannot open {}: {cause}", path.display()))
                .because(&cause)
                .about(path)
                .fix("check the path and its permissions")),
        }
    }
}

#[cfg(target_os = "linux")]
fn is_unguarded_device(_path: &Path) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
use super::platform::names_device as is_unguarded_device;

pub(super) fn whole_drive_refusal(path: &Path) -> Error {
    Error::input(format!(
        "refusing to write to {}: ssdlab writes to a whole drive or volume only on Linux",
        path.display()
    ))
    .fix(message!(
        "name a folder on the drive, which keeps its files, or only read it (a review has {ReadOnly})"
    ))
}

pub(super) fn not_a_target(path: &Path) -> Error {
    Error::input(format!("{} is neither a file nor a block device", path.display()))
        .fix("name a folder, a file or a drive; `ssdlab drives` lists the drives")
}

pub(super) fn cannot_open(path: &Path, cause: &io::Error) -> Error {
    let shown = path.display();
    match cause.kind() {
        io::ErrorKind::NotFound => Error::input(format!("{shown} does not exist"))
            .fix("check the path; `ssdlab drives` lists the drives"),
        io::ErrorKind::PermissionDenied => Error::input(format!("no permission to open {shown}"))
            .fix(format!("{AS_ROOT}, or name a folder on the drive that you may write to")),
        io::ErrorKind::ReadOnlyFilesystem => Error::input(format!("{shown} is on a read-only filesystem"))
            .fix("run only tests that read, or mount it for writing"),
        _ => Error::input(format!("cannot open {shown}: {cause}")),
    }
    .because(cause)
    .about(path)
}
