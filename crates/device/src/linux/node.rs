//! The file or block device that a path names, pinned so that what is checked is what is opened.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::units::Bytes;

use super::mounts::locate;
use super::sysfs::Block;
use crate::decode::last_part;
use crate::place::{cannot_open, not_a_target};

pub(super) struct Node {
    /// With links resolved.
    pub path: PathBuf,
    pub metadata: Metadata,
    /// `None` for a file.
    pub block: Option<Block>,
    handle: File,
}

impl Node {
    pub fn at(named: &Path) -> Result<Self> {
        let shown = named.display();
        let handle = locate(named).map_err(|cause| cannot_open(named, &cause))?;
        let metadata = handle.metadata().map_err(|cause| cannot_open(named, &cause))?;
        let path = fs::canonicalize(named).unwrap_or_else(|_| named.to_owned());
        let block = if metadata.file_type().is_block_device() {
            Some(Block::numbered(metadata.rdev()).ok_or_else(|| {
                Error::input(format!("the kernel lists no drive for {shown}"))
                    .fix("check that the drive is connected and that /sys is mounted")
            })?)
        } else if metadata.is_file() {
            None
        } else if metadata.file_type().is_char_device() && last_part(&path).starts_with("nvme") {
            return Err(Error::input(format!("{shown} is an NVMe controller, not a block device"))
                .fix("name its namespace, such as /dev/nvme0n1; `ssdlab drives` lists them"));
        } else if metadata.file_type().is_char_device() && last_part(&path).starts_with("ng") {
            let block = last_part(&path).replacen("ng", "nvme", 1);
            return Err(Error::input(format!("{shown} is an NVMe character device, not a block device"))
                .fix(message!("name /dev/{block}, with {Engine} passthrough")));
        } else {
            return Err(not_a_target(named));
        };
        let node = Self { path, metadata, block, handle };
        if node.block.is_some() && node.size().0 == 0 {
            return Err(Error::input(format!("{shown} has a size of 0 bytes"))
                .fix("check that it has a medium or a backing file; `ssdlab drives` lists the drives"));
        }
        Ok(node)
    }

    pub fn size(&self) -> Bytes {
        self.block.as_ref().map_or(Bytes(self.metadata.len()), Block::size)
    }

    /// Opens this very file, whatever its path has come to name since.
    pub fn open(&self, flags: OFlags) -> io::Result<File> {
        let pinned = format!("/proc/self/fd/{}", self.handle.as_raw_fd());
        Ok(rustix::fs::open(pinned, flags | OFlags::CLOEXEC, Mode::empty())?.into())
    }
}
