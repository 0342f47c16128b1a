//! A block device as a target.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use super::counters::Counters;
use super::guard::Hold;
use super::identity::identify;
use super::sysfs::{Block, KERNEL_SECTOR};
use super::thermometer::Thermometer;
use super::{extents, ioctl};
use crate::cancel::Cancel;
use crate::device::{Device, Opened};
use crate::error::{Error, Result};
use crate::hardware::{EraseMethod, Identity, KernelCounters, Sensors};
use crate::units::Bytes;

/// Covers every partition table and the superblocks that are looked for at either end.
const END: Bytes = Bytes::mib(1);
/// Small enough that Ctrl-C is noticed between two discards.
const DISCARD_STEP: Bytes = Bytes::mib(512);

pub(super) struct BlockDevice {
    file: Arc<File>,
    block: Block,
    /// Taken at the start, so that an unplugged drive can still be named.
    identity: Identity,
    counters: Counters,
    thermometer: Thermometer,
    /// Root can send a drive any command through a read-only handle, so each change asks for this.
    hold: Option<Hold>,
}

impl BlockDevice {
    pub fn opened(file: File, block: Block, hold: Option<Hold>) -> Opened {
        let file = Arc::new(file);
        let device = Self {
            file: file.clone(),
            identity: identify(&block),
            counters: Counters::behind(&block),
            thermometer: Thermometer::of(&block),
            block,
            hold,
        };
        Opened { file, device: Arc::new(device), is_block_device: true }
    }

    fn failure(&self, action: &str, cause: std::io::Error) -> Error {
        Error::failed(format!("cannot {action} {}: {cause}", self.block.path().display()))
    }

    fn discard_all(&self, cancel: &Cancel) -> Result<EraseMethod> {
        if !self.block.can_discard() {
            let path = self.block.path();
            return Err(Error::input(format!(
                "{} has no way to be erased: it does not accept TRIM",
                path.display()
            ))
            .fix(
                "connect it directly, not through USB or a RAID adapter, or choose tests that need no erase",
            ));
        }
        let size = self.capacity().0;
        for start in (0..size).step_by(DISCARD_STEP.0 as usize) {
            cancel.check()?;
            ioctl::discard(&self.file, start..size.min(start + DISCARD_STEP.0))
                .map_err(|cause| self.failure("discard", cause))?;
        }
        Ok(EraseMethod::Discard)
    }
}

impl Device for BlockDevice {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn capacity(&self) -> Bytes {
        self.identity.capacity.unwrap_or_default()
    }

    fn sector(&self) -> Bytes {
        self.identity.logical_sector.unwrap_or(Bytes(KERNEL_SECTOR))
    }

    fn erase(&self, cancel: &Cancel, _tell: &dyn Fn(&str)) -> Result<EraseMethod> {
        self.hold.as_ref().ok_or_else(|| Error::input("the drive was opened only for reading"))?;
        self.discard_all(cancel)
    }

    fn counters(&self) -> Option<KernelCounters> {
        self.counters.read()
    }

    fn is_memory(&self) -> bool {
        self.block.is_memory()
    }

    fn unwritten(&self, range: Range<u64>) -> Option<Bytes> {
        let path = self.block.backing_file().filter(|path| path.is_file())?;
        let start = self.block.disk().value::<u64>("loop/offset")?
            + self.block.value::<u64>("start").unwrap_or(0) * KERNEL_SECTOR;
        extents::unwritten(
            &File::open(path).ok()?,
            start + range.start..start + range.end.min(self.capacity().0),
        )
    }

    fn sensors(&self) -> Sensors {
        Sensors { celsius: self.thermometer.celsius(), ..Sensors::default() }
    }

    fn clear_ends(&self) -> Result<()> {
        if self.hold.is_none() {
            return Ok(());
        }
        let size = self.capacity().0;
        let end = END.0.min(size);
        ioctl::zero_out(&self.file, 0..end)
            .and_then(|()| ioctl::zero_out(&self.file, size - end..size))
            .and_then(|()| self.file.sync_all())
            .map_err(|cause| self.failure("clear the ends of", cause))?;
        if !self.block.partitions().is_empty() {
            // They are gone from the drive; if the kernel keeps listing them, nothing is harmed.
            let _ = ioctl::reread_partitions(&self.file);
        }
        Ok(())
    }
}
