//! One sync of the filesystem at the end, as `cp -r … && sync` would.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{fstatfs, syncfs};

const FUSE: u32 = 0x6573_5546;

pub(in super::super) struct Durability {
    /// Opened before the copy, so that it hears of every error in writing back.
    folder: File,
    /// FUSE passes on the sync of a file, but not that of a filesystem.
    each_file: bool,
}

impl Durability {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let folder = File::open(folder)?;
        Ok(Self { each_file: fstatfs(&folder)?.f_type as u32 == FUSE, folder })
    }

    pub fn file_written(&self, file: &File) -> io::Result<()> {
        if self.each_file { file.sync_all() } else { Ok(()) }
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(syncfs(&self.folder)?)
    }
}
