//! A file as a target, with the drive behind it described but never opened.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use rustix::fs::{AtFlags, FallocateFlags, IFlags, StatxFlags, fallocate, fstatvfs, ioctl_getflags, statx};
use rustix::io::Errno;

use super::counters::Counters;
use super::create::preallocate;
use super::extents;
use super::identity::identify;
use super::mounts::Mount;
use super::sysfs::Block;
use super::thermometer::Thermometer;
use crate::cancel::Cancel;
use crate::device::{Device, Opened};
use crate::error::{Error, Result};
use crate::hardware::{EraseMethod, Identity, KernelCounters, Sensors};
use crate::units::Bytes;

pub(in crate::device) struct FileDevice {
    file: Arc<File>,
    length: Bytes,
    mount: Option<Mount>,
    /// `None` unless exactly one block device holds the filesystem.
    block: Option<Block>,
    counters: Option<Counters>,
    thermometer: Option<Thermometer>,
}

impl FileDevice {
    pub fn opened(file: File) -> Result<Opened> {
        let metadata =
            file.metadata().map_err(|cause| Error::failed(format!("cannot examine the file: {cause}")))?;
        let mount = Mount::of_file(&file).map(Mount::storage);
        let block =
            mount.as_ref().and_then(|mount| <[Block; 1]>::try_from(mount.devices()).ok()).map(|[only]| only);
        let file = Arc::new(file);
        let device = Self {
            file: file.clone(),
            length: Bytes(metadata.len()),
            counters: block.as_ref().map(Counters::behind),
            thermometer: block.as_ref().map(Thermometer::of),
            mount,
            block,
        };
        Ok(Opened { file, device: Arc::new(device), is_block_device: false })
    }

    fn filesystem(&self) -> Option<&str> {
        self.mount.as_ref().map(|mount| mount.filesystem.as_str())
    }

    fn may_be_compressed(&self) -> bool {
        let Some(mount) = &self.mount else { return false };
        let flags = ioctl_getflags(&self.file).unwrap_or(IFlags::empty());
        let asked = flags.contains(IFlags::COMPRESSED)
            || ["compress", "compress-force", "compression"]
                .iter()
                .any(|name| mount.option(name).is_some_and(|method| !matches!(method, "no" | "none")));
        match mount.filesystem.as_str() {
            "btrfs" | "bcachefs" => asked && !flags.contains(IFlags::NOCOW),
            "f2fs" | "ntfs3" => asked,
            // These compress by default, and do not say whether they do.
            "zfs" | "squashfs" | "erofs" | "ubifs" | "jffs2" => true,
            _ => false,
        }
    }

    fn deallocate(&self) -> io::Result<()> {
        match fallocate(&self.file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, 0, self.length.0)
        {
            Err(Errno::OPNOTSUPP) => self.file.set_len(0)?,
            punched => punched?,
        }
        // The commit makes the filesystem free the blocks and, if it is mounted so, trim them.
        self.file.sync_all()?;
        preallocate(&self.file, self.length)?;
        self.file.sync_all()
    }
}

impl Device for FileDevice {
    fn identity(&self) -> Identity {
        Identity {
            filesystem: self.filesystem().map(str::to_owned),
            compresses_file: self.may_be_compressed(),
            ..self.block.as_ref().map(|block| identify(&block.drive())).unwrap_or_default()
        }
    }

    fn capacity(&self) -> Bytes {
        self.length
    }

    fn sector(&self) -> Bytes {
        let stated = statx(&self.file, "", AtFlags::EMPTY_PATH, StatxFlags::DIOALIGN)
            .ok()
            .map(|facts| Bytes(facts.stx_dio_offset_align.into()))
            .filter(|alignment| alignment.0 > 0);
        // Btrfs takes smaller requests, but silently serves them through the page cache.
        let btrfs_block = fstatvfs(&self.file).ok().filter(|_| self.filesystem() == Some("btrfs"));
        btrfs_block
            .map(|facts| Bytes(facts.f_bsize))
            .or(stated)
            .or_else(|| self.block.as_ref()?.sector())
            .unwrap_or(if self.is_memory() { Bytes(512) } else { Bytes::kib(4) })
    }

    fn erase(&self, cancel: &Cancel, _tell: &dyn Fn(&str)) -> Result<EraseMethod> {
        cancel.check()?;
        self.deallocate().map_err(|cause| Error::failed(format!("cannot empty the test file: {cause}")))?;
        Ok(EraseMethod::FileDeallocated)
    }

    fn counters(&self) -> Option<KernelCounters> {
        self.counters.as_ref()?.read()
    }

    fn is_memory(&self) -> bool {
        self.mount.as_ref().is_some_and(Mount::is_memory) || self.block.as_ref().is_some_and(Block::is_memory)
    }

    fn unwritten(&self, range: Range<u64>) -> Option<Bytes> {
        extents::unwritten(&self.file, range)
    }

    fn sensors(&self) -> Sensors {
        self.thermometer.as_ref().map(|thermometer| thermometer.read(Sensors::default)).unwrap_or_default()
    }
}
