//! Makes a target of a file or a drive: for reading freely, and for writing only through the guard.

use std::path::Path;

use rustix::fs::{FlockOperation, OFlags, flock};
use ssdlab_model::error::Result;

use super::block::BlockDevice;
use super::file::FileDevice;
use super::guard::{self, Claimed};
use super::node::Node;
use crate::place::cannot_open;
use crate::{Consent, Opened};

/// Causes no I/O on the drive. Until it is dropped, the guard refuses the same target.
pub fn open_read_only(path: &Path) -> Result<Opened> {
    let node = Node::at(path)?;
    let file = node.open(OFlags::RDONLY).map_err(|cause| cannot_open(path, &cause))?;
    // Reading is free, so a lock that someone else holds does not stop it.
    let _ = flock(&file, FlockOperation::NonBlockingLockShared);
    match node.block {
        Some(block) => Ok(BlockDevice::opened(file, block, None)),
        None => FileDevice::opened(file),
    }
}

/// The only way to write to an existing file or device.
pub fn claim(path: &Path, consent: &Consent) -> Result<Opened> {
    match guard::claim(path, consent)? {
        Claimed::Drive { file, block, hold } => Ok(BlockDevice::opened(file, block, Some(hold))),
        Claimed::File { file, other_names } => FileDevice::holding(file, other_names),
    }
}
