//! Each file is sent to the drive as it is written, and the drive's cache is emptied once, at the end.

use std::fs::File;
use std::io;
use std::path::Path;

pub(in super::super) struct Durability {
    folder: File,
}

impl Durability {
    pub fn of(folder: &Path) -> io::Result<Self> {
        Ok(Self { folder: File::open(folder)? })
    }

    pub fn file_written(&self, file: &File) -> io::Result<()> {
        Ok(rustix::fs::fsync(file)?)
    }

    /// The standard library uses `F_FULLFSYNC`.
    pub fn finish(self) -> io::Result<()> {
        self.folder.sync_all()
    }
}
