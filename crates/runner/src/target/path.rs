//! Opens a folder, a new file, an existing file or a block device.

use std::path::Path;

use ssdlab_device::{self as device, Opened, Place};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::TargetKind;
use ssdlab_model::units::Bytes;

use super::Options;

/// Less than this says nothing about a drive.
const SMALLEST_TEST_FILE: Bytes = Bytes::mib(16);
const LEAST_LEFT_FREE: Bytes = Bytes::mib(4);
const FILE_ALIGNMENT: Bytes = Bytes::kib(4);

pub(super) struct OpenPath {
    pub opened: Opened,
    pub kind: TargetKind,
    pub capacity: Bytes,
    /// We made it, so it may be written freely and holds nothing yet.
    pub is_ours: bool,
}

/// `size` and `default_size` are this member's share.
pub(super) fn open(
    path: &Path,
    place: Place,
    size: Option<Bytes>,
    default_size: Bytes,
    options: &Options,
) -> Result<OpenPath> {
    match place {
        Place::Folder => {
            let capacity = test_file_size(path, size, default_size)?;
            let opened =
                device::create_scratch(path, if options.dry_run { FILE_ALIGNMENT } else { capacity })?;
            Ok(OpenPath { opened, kind: TargetKind::Folder, capacity, is_ours: true })
        }
        Place::Existing => open_existing(path, size, options),
        Place::Missing => create(path, size, options.dry_run),
    }
}

fn open_existing(path: &Path, size: Option<Bytes>, options: &Options) -> Result<OpenPath> {
    // A dry run asks the guard only if there is an ID to check.
    let claims = options.writes && !(options.dry_run && options.consent.ids.is_empty());
    let opened = if claims { device::claim(path, &options.consent)? } else { device::open_read_only(path)? };
    let whole = opened.device.capacity();
    if let Some(size) = size.filter(|size| *size > whole) {
        return Err(Error::input(format!(
            "{} holds only {whole}, so {size} of it cannot be tested",
            path.display()
        ))
        .fix("use a smaller --size, or leave it out to test all of it"));
    }
    let capacity = size.unwrap_or(whole);
    let kind = if opened.is_block_device { TargetKind::Device } else { TargetKind::File };
    Ok(OpenPath { opened, kind, capacity, is_ours: false })
}

fn create(path: &Path, size: Option<Bytes>, dry_run: bool) -> Result<OpenPath> {
    if size.is_none() {
        return Err(Error::input(format!("{} does not exist", path.display()))
            .fix("name an existing folder, file or device; to create a test file in an existing folder, add --size"));
    }
    let folder = device::folder_for(path)?;
    let capacity = test_file_size(folder, size, Bytes(0))?;
    let opened = if dry_run {
        device::create_scratch(folder, FILE_ALIGNMENT)?
    } else {
        device::create_file(path, capacity)?
    };
    Ok(OpenPath { opened, kind: TargetKind::File, capacity, is_ours: true })
}

/// A size of our own choosing leaves half of the free space; one that was asked for must leave a little.
fn test_file_size(folder: &Path, asked: Option<Bytes>, default: Bytes) -> Result<Bytes> {
    let free = device::free_space(folder)?;
    let no_room = |needed: Bytes| {
        Error::input(format!(
            "{} has {free} of free space, too little for a test file of {needed}",
            folder.display()
        ))
    };
    match asked {
        Some(size) if size < FILE_ALIGNMENT => {
            Err(Error::input(format!("a size of {size} is too small to test"))
                .fix("use a --size such as 1GiB"))
        }
        Some(size) if size.0.saturating_add(LEAST_LEFT_FREE.0.max(free.0 / 100)) > free.0 => {
            Err(no_room(size).fix("use a smaller --size, or free some space"))
        }
        Some(size) => Ok(size.round_down(FILE_ALIGNMENT)),
        None if free.0 / 2 < SMALLEST_TEST_FILE.min(default).0 => {
            Err(no_room(SMALLEST_TEST_FILE).fix("the disk is nearly full: free some space"))
        }
        None => Ok(default
            .min(Bytes(free.0 / 2).round_down(Bytes::mib(1)))
            .max(FILE_ALIGNMENT)
            .round_down(FILE_ALIGNMENT)),
    }
}
