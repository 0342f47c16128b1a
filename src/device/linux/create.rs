//! Test files of our own.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rustix::fs::{
    FallocateFlags, FlockOperation, IFlags, fallocate, flock, ioctl_getflags, ioctl_setflags, statvfs,
};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use super::file::FileDevice;
use super::mounts::Mount;
use super::system::memory;
use crate::device::Opened;
use crate::error::{Error, Result};
use crate::units::Bytes;

/// A nameless, preallocated file in `folder` that vanishes with the process.
pub(crate) fn create_scratch(folder: &Path, size: Bytes) -> Result<Opened> {
    if holds_device_nodes(folder) {
        return Err(under_dev(folder));
    }
    // O_TMPFILE where the filesystem has it; elsewhere the name is removed before anything is written.
    let file = tempfile::tempfile_in(folder).map_err(|cause| cannot_create(folder, &cause))?;
    prepare(file, folder, size)
}

/// A new, preallocated file that is kept.
pub(crate) fn create_file(path: &Path, size: Bytes) -> Result<Opened> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = fs::canonicalize(parent).map_err(|cause| cannot_create(parent, &cause))?;
    if folder.starts_with("/dev") || holds_device_nodes(&folder) {
        return Err(under_dev(path));
    }
    let file = File::create_new(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => {
            Error::input(format!("{} already exists, perhaps as a broken link", path.display()))
                .fix("choose another name")
        }
        _ => cannot_create(parent, &cause),
    })?;
    // Tells the guard of another run that the file is in use.
    let _ = flock(&file, FlockOperation::NonBlockingLockExclusive);
    prepare(file, parent, size).inspect_err(|_| drop(fs::remove_file(path)))
}

/// The space that this user can still fill in `folder`.
pub(crate) fn free_space(folder: &Path) -> Result<Bytes> {
    let facts = statvfs(folder).map_err(|cause| cannot_create(folder, &cause.into()))?;
    let free = Bytes(facts.f_bavail.saturating_mul(facts.f_frsize));
    let in_memory = Mount::of_path(folder).is_some_and(|mount| mount.storage().is_memory());
    Ok(match memory("MemAvailable").filter(|_| in_memory) {
        // ramfs has no limit of its own, and that of a tmpfs may be more than the machine has.
        Some(available) if facts.f_blocks == 0 => available,
        Some(available) => free.min(available),
        None => free,
    })
}

pub(super) fn preallocate(file: &File, size: Bytes) -> io::Result<()> {
    match fallocate(file, FallocateFlags::empty(), 0, size.0) {
        Err(Errno::OPNOTSUPP) => file.set_len(size.0),
        allocated => Ok(allocated?),
    }
}

fn prepare(file: File, folder: &Path, size: Bytes) -> Result<Opened> {
    let impossible = |reason: String| {
        Error::input(format!("a test file of {size} does not fit in {}: {reason}", folder.display()))
            .fix("choose a smaller --size, or free some space")
    };
    if size.0 == 0 {
        return Err(Error::input("a test file cannot have a size of 0").fix("give a --size such as 1GiB"));
    }
    let free = free_space(folder)?;
    // Some FUSE filesystems state no size at all; there, only trying tells.
    if size > free && (free.0 > 0 || statvfs(folder).is_ok_and(|facts| facts.f_blocks > 0)) {
        return Err(impossible(format!("only {free} of space is free")));
    }
    // Going past this limit would kill the process with a signal.
    if let Some(limit) = getrlimit(Resource::Fsize).current.filter(|limit| size.0 > *limit) {
        return Err(impossible(format!("`ulimit -f` allows only {}", Bytes(limit))));
    }
    write_in_place(&file);
    preallocate(&file, size).map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge | io::ErrorKind::InvalidInput => {
            impossible("its filesystem allows no file that large".into())
        }
        io::ErrorKind::StorageFull => impossible("there is not enough free space".into()),
        io::ErrorKind::QuotaExceeded => impossible("it is over your quota".into()),
        _ => Error::failed(format!("cannot allocate the test file in {}: {cause}", folder.display())),
    })?;
    FileDevice::opened(file)
}

/// Turns off compression and copy-on-write, which only an empty file allows. Most filesystems have neither.
fn write_in_place(file: &File) {
    let Ok(inherited) = ioctl_getflags(file) else { return };
    // In two steps, as Btrfs refuses the second while the file is still marked as compressed.
    let plain = inherited - IFlags::COMPRESSED;
    let _ = ioctl_setflags(file, plain);
    let _ = ioctl_setflags(file, plain | IFlags::NOCOW);
}

fn holds_device_nodes(folder: &Path) -> bool {
    Mount::of_path(folder)
        .is_some_and(|mount| mount.filesystem == "devtmpfs" || mount.point == Path::new("/dev"))
}

fn under_dev(path: &Path) -> Error {
    Error::input(format!("{} is not a drive, and no file is ever created under /dev", path.display()))
        .fix("check the name; `ssdlab drives` lists the drives")
}

fn cannot_create(folder: &Path, cause: &io::Error) -> Error {
    let shown = folder.display();
    let (cause, fix) = match cause.kind() {
        io::ErrorKind::NotFound => (format!("the folder {shown} does not exist"), "check the path"),
        io::ErrorKind::NotADirectory => (format!("{shown} is not a folder"), "check the path"),
        io::ErrorKind::PermissionDenied => (
            format!("no permission to create a test file in {shown}"),
            "name a folder on the same drive that you may write to",
        ),
        io::ErrorKind::ReadOnlyFilesystem => {
            (format!("{shown} is on a read-only filesystem"), "name a folder that can be written to")
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            (format!("there is no space for a test file in {shown}"), "free some space")
        }
        _ => (format!("cannot create a test file in {shown}: {cause}"), "name another folder on the drive"),
    };
    Error::input(cause).fix(fix)
}
