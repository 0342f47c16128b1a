//! Chooses how a guarded block device is erased.

use std::fs::File;
use std::sync::Arc;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::EraseMethod;
use ssdlab_model::units::Bytes;

use super::guard::Hold;
use super::ioctl;
use super::sysfs::{Block, text};
use crate::protocol::{EraseRequest, Erasure, Protocol};

/// Small enough that Ctrl-C is noticed between two discards.
const DISCARD_STEP: Bytes = Bytes::mib(512);

pub(super) struct Eraser<'a> {
    pub file: &'a Arc<File>,
    pub block: &'a Block,
    pub hold: &'a Hold,
    /// Nothing from here on was given up.
    pub end: Bytes,
    pub cancel: &'a Cancel,
    pub tell: &'a dyn Fn(&str),
}

/// A drive's own commands erase all of it, and over a network we cannot know what that is.
pub(super) fn may_use_commands(block: &Block) -> bool {
    let transport = block.hardware().and_then(|hardware| text(hardware.join("transport")));
    !block.is_partition() && transport.is_none_or(|kind| kind == "pcie")
}

impl Eraser<'_> {
    pub fn erase(&self, protocol: Option<&mut Box<dyn Protocol>>) -> Result<EraseMethod> {
        let path = self.block.path().display().to_string();
        let failed = |cause| Error::failed(format!("cannot erase {path}: {cause}"));
        let guarded: Vec<_> = self.hold.siblings.iter().filter_map(|sibling| sibling.value("nsid")).collect();
        let request =
            EraseRequest { path: &path, guarded_namespaces: &guarded, cancel: self.cancel, tell: self.tell };
        let erasure = match protocol.filter(|_| may_use_commands(self.block)) {
            Some(protocol) if self.end < self.block.size() => match protocol.erase_methods().is_empty() {
                true => Erasure::Unsupported,
                false => Erasure::Declined(format!(
                    "its own erase would reach past the {} that --size gives up",
                    self.end
                )),
            },
            Some(protocol) => {
                // Cached pages would otherwise be written after the erase, or read as if it had not happened.
                ioctl::drop_cache(self.file).map_err(failed)?;
                protocol.erase(&request)?
            }
            None => Erasure::Unsupported,
        };
        match (erasure, self.block.can_discard()) {
            (Erasure::Done(method), _) => return Ok(method),
            (Erasure::Unsupported, true) => {}
            (Erasure::Declined(why), true) => (self.tell)(&format!("Erasing {path} by discard, as {why}.")),
            (Erasure::Declined(why), false) => {
                return Err(Error::input(format!(
                    "{path} cannot be erased: it does not accept TRIM, and {why}"
                )));
            }
            (Erasure::Unsupported, false) => {
                return Err(Error::input(format!("{path} cannot be erased: it accepts neither TRIM nor an erase command"))
                    .fix("connect it directly, not through USB or a RAID adapter, or choose tests that need no erase"));
            }
        }
        let size = self.block.size().min(self.end).0;
        if size == 0 {
            return Err(failed(std::io::Error::other("the drive is gone")));
        }
        discard_to(self.file, Bytes(size), self.cancel)?.map_err(failed)?;
        Ok(EraseMethod::Discard)
    }
}

/// The outer error is an interruption, and the inner one is the drive's.
pub(super) fn discard_to(file: &Arc<File>, end: Bytes, cancel: &Cancel) -> Result<std::io::Result<()>> {
    for start in (0..end.0).step_by(DISCARD_STEP.0 as usize) {
        cancel.check()?;
        let (file, range) = (Arc::clone(file), start..end.0.min(start + DISCARD_STEP.0));
        if let Err(refusal) = cancel.outlast(None, move || ioctl::discard(&file, range))? {
            return Ok(Err(refusal));
        }
    }
    Ok(Ok(()))
}
