//! Only an administrator may flush a whole volume, so each file is flushed as it is written.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_NO_BUFFERING, FILE_FLAG_SEQUENTIAL_SCAN};

pub(in super::super) struct Durability;

impl Durability {
    pub fn of(_folder: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn file_written(&self, file: &File) -> io::Result<()> {
        file.sync_all()
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(())
    }
}

pub(in super::super) fn open_source(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(FILE_FLAG_SEQUENTIAL_SCAN).open(path)
}

/// Opening a file unbuffered empties its cache. `None` if that is not allowed.
pub(in super::super) fn open_uncached(path: &Path) -> io::Result<Option<File>> {
    open_direct(path).is_ok().then(|| open_source(path)).transpose()
}

/// For reads that come from the drive.
pub(crate) fn open_direct(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(FILE_FLAG_NO_BUFFERING).open(path)
}

/// Both paths have their links resolved, so each begins with its volume.
pub(in super::super) fn same_filesystem(a: &Path, b: &Path) -> bool {
    a.components().next() == b.components().next()
}
