//! Opens a folder, a new file, an existing file or a block device.

use std::path::Path;

use ssdlab_device::{self as device, Opened, Place, Space, Volume};
use ssdlab_model::error::{Error, ErrorCode, Result, message};
use ssdlab_model::result::TargetKind;
use ssdlab_model::units::Bytes;

use super::Options;

const FILE_ALIGNMENT: Bytes = Bytes::kib(4);

pub(super) struct OpenPath {
    pub opened: Opened,
    pub kind: TargetKind,
    pub capacity: Bytes,
    /// We made it, so it may be written freely and holds nothing yet.
    pub is_ours: bool,
    /// In a dry run: `opened` is only the folder that would hold the test file.
    pub is_folder_only: bool,
}

/// `size` and `default_size` are this member's share.
pub(super) fn open(
    path: &Path,
    place: Place,
    size: Option<Bytes>,
    default_size: Bytes,
    options: &Options,
) -> Result<OpenPath> {
    let kept = options.kept_file.as_ref().filter(|_| place == Place::Folder).map(|name| path.join(name));
    if let Some((file, size)) = kept.as_ref().zip(size).filter(|(file, _)| !options.writes || file.exists()) {
        return reopen_kept(path, file, size, options);
    }
    match place {
        Place::Folder => {
            let capacity = test_file_size(path, size, default_size)?;
            let (opened, is_folder_only) = match (options.dry_run, kept) {
                (true, _) => try_out(path)?,
                (false, Some(file)) => (durable(device::create_file(&file, capacity)?, path)?, false),
                (false, None) => (device::create_scratch(path, capacity)?, false),
            };
            Ok(OpenPath { opened, kind: TargetKind::Folder, capacity, is_ours: true, is_folder_only })
        }
        Place::Existing if options.reuses_file => reuse(path, size, options.dry_run),
        Place::Existing => open_existing(path, size, options),
        Place::Missing => create(path, size, options.dry_run),
    }
}

pub(super) fn is_whole(file: &Path, size: Bytes) -> bool {
    file.metadata().is_ok_and(|found| found.len() >= size.0)
}

fn durable(opened: Opened, folder: &Path) -> Result<Opened> {
    device::make_durable(&opened, folder).map(|()| opened)
}

/// Without the right to write, a file that is no longer whole is not opened at all.
fn reopen_kept(folder: &Path, file: &Path, capacity: Bytes, options: &Options) -> Result<OpenPath> {
    let (opened, is_folder_only) = match (options.dry_run, options.writes) {
        (false, true) => (durable(device::reuse_file(file, capacity)?, folder)?, false),
        (false, false) if is_whole(file, capacity) => (device::open_read_only(file)?, false),
        _ => (device::open_folder(folder)?, true),
    };
    Ok(OpenPath { opened, kind: TargetKind::Folder, capacity, is_ours: options.writes, is_folder_only })
}

fn reuse(path: &Path, size: Option<Bytes>, dry_run: bool) -> Result<OpenPath> {
    let folder = device::folder_for(path)?;
    let capacity = test_file_size(folder, size, Bytes(0))?;
    let (opened, is_folder_only) =
        if dry_run { try_out(folder)? } else { (device::reuse_file(path, capacity)?, false) };
    Ok(OpenPath { opened, kind: TargetKind::File, capacity, is_ours: true, is_folder_only })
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
        .fix(message!("use a smaller {Size}, or leave it out to test all of it")));
    }
    let capacity = size.unwrap_or(whole);
    let kind = if opened.is_block_device { TargetKind::Device } else { TargetKind::File };
    Ok(OpenPath { opened, kind, capacity, is_ours: false, is_folder_only: false })
}

fn create(path: &Path, size: Option<Bytes>, dry_run: bool) -> Result<OpenPath> {
    if size.is_none() {
        return Err(Error::input(format!("{} does not exist", path.display()))
            .coded(ErrorCode::NotFound)
            .about(path)
            .fix(message!("name an existing folder, file or device; to create a test file in an existing folder, add {Size}")));
    }
    let folder = device::folder_for(path)?;
    let capacity = test_file_size(folder, size, Bytes(0))?;
    let (opened, is_folder_only) =
        if dry_run { try_out(folder)? } else { (device::create_file(path, capacity)?, false) };
    Ok(OpenPath { opened, kind: TargetKind::File, capacity, is_ours: true, is_folder_only })
}

/// A dry run tries the engine on a file of one block, but only on the system's own fixed drive: on a fake, even that
/// can destroy a file.
fn try_out(folder: &Path) -> Result<(Opened, bool)> {
    let volume = Volume::of(folder);
    if volume.is_system() && !volume.is_removable() {
        return Ok((device::create_scratch(folder, FILE_ALIGNMENT)?, false));
    }
    device::check_writable(folder)?;
    Ok((device::open_folder(folder)?, true))
}

/// Whether opening it writes to a filesystem, and so beside whatever else that holds.
pub(super) fn writes_to_filesystem(path: &Path, place: Place, options: &Options) -> bool {
    match place {
        Place::Folder => options.writes || options.kept_file.is_none(),
        Place::Existing => (options.writes || options.reuses_file) && path.is_file(),
        Place::Missing => options.size.is_some() && device::folder_for(path).is_ok(),
    }
}

/// A size that was asked for must leave a little free space, and on the system's drive enough for the system.
fn test_file_size(folder: &Path, asked: Option<Bytes>, default: Bytes) -> Result<Bytes> {
    let space @ Space { free, usable, is_for_system } = Volume::of(folder).space()?;
    let no_room = |needed: Bytes| {
        let kept = match is_for_system && needed < free {
            true => format!(", since {} of it is left for the running system", Bytes(free.0 - usable.0)),
            false => String::new(),
        };
        Error::input(format!(
            "{} has {free} of free space, too little for a test file of {needed}{kept}",
            folder.display()
        ))
        .coded(ErrorCode::NoRoom)
        .about(folder)
    };
    let half = space.half();
    match asked {
        Some(size) if size < FILE_ALIGNMENT => {
            Err(Error::input(format!("a size of {size} is too small to test"))
                .fix(message!("use a {Size} such as 1GiB")))
        }
        Some(size) if size > usable => {
            Err(no_room(size).fix(message!("use a smaller {Size}, or free some space")))
        }
        Some(size) => Ok(size.round_down(FILE_ALIGNMENT)),
        None if half < Space::SMALLEST_TEST_FILE.min(default) => {
            Err(no_room(Space::SMALLEST_TEST_FILE).fix("the disk is nearly full: free some space"))
        }
        None => {
            Ok(default.min(half.round_down(Bytes::mib(1))).max(FILE_ALIGNMENT).round_down(FILE_ALIGNMENT))
        }
    }
}
