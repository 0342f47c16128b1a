//! A folder on Windows. It is only a path, since the standard library opens one of any length there.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ssdlab_model::result::SkipCause;
use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS};

use super::tree::{Entry, Listed};

pub(super) struct Folder(PathBuf);

pub(super) type FolderId = PathBuf;

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub fn enter(&self, name: &OsStr) -> io::Result<Self> {
        Self::open(&self.0.join(name))
    }

    pub fn parent(&self) -> io::Result<Self> {
        Self::open(self.0.parent().unwrap_or(&self.0))
    }

    pub fn id(&self) -> FolderId {
        self.0.clone()
    }

    pub fn list(&self, names: &mut Vec<Listed>) -> io::Result<()> {
        for entry in self.0.read_dir()? {
            let entry = entry?;
            names.push(Listed { name: entry.file_name(), is_folder: !entry.file_type()?.is_file() });
        }
        Ok(())
    }

    pub fn examine(&self, name: &OsStr) -> io::Result<Entry> {
        let path = self.0.join(name);
        let metadata = path.symlink_metadata()?;
        let is_placeholder =
            metadata.file_attributes() & (FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS) != 0;
        // A volume that is mounted on a folder looks like a link to its name.
        let is_volume = || path.read_link().is_ok_and(|to| to.to_string_lossy().starts_with(r"\\?\Volume{"));
        Ok(match () {
            () if metadata.is_symlink() && is_volume() => Entry::Hindered(SkipCause::OtherFilesystem),
            () if metadata.is_symlink() => Entry::Special,
            () if is_placeholder => Entry::Hindered(SkipCause::InTheCloud),
            () if metadata.is_dir() => Entry::Folder,
            () => Entry::File { length: metadata.len() },
        })
    }

    /// For reads that come from the drive.
    pub fn open_direct(&self, name: &OsStr) -> io::Result<File> {
        crate::copy::system::open_direct(&self.0.join(name))
    }
}

pub(super) fn is_in_use(error: &io::Error) -> bool {
    [ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION]
        .iter()
        .any(|code| error.raw_os_error() == Some(*code as i32))
}
