//! Room for test files.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{FallocateFlags, IFlags, fallocate, ioctl_getflags, ioctl_setflags};
use rustix::io::Errno;
use ssdlab_model::units::Bytes;

use super::mounts::Mount;
use super::system::available_memory;
use crate::unix::stated_free_space;

pub(crate) fn free_space(folder: &Path) -> io::Result<Option<Bytes>> {
    let in_memory = Mount::of_path(folder).is_some_and(|mount| mount.storage().is_memory());
    // ramfs has no limit of its own, and that of a tmpfs may be more than we may take.
    Ok(stated_free_space(folder)?.into_iter().chain(available_memory().filter(|_| in_memory)).min())
}

/// Gives a new file its blocks.
pub(crate) fn allocate(file: &File, size: Bytes) -> io::Result<()> {
    write_in_place(file);
    preallocate(file, size)
}

pub(super) fn preallocate(file: &File, size: Bytes) -> io::Result<()> {
    match fallocate(file, FallocateFlags::empty(), 0, size.0) {
        Err(Errno::OPNOTSUPP) => file.set_len(size.0.max(file.metadata()?.len())),
        allocated => Ok(allocated?),
    }
}

/// Turns off compression and copy-on-write, which only an empty file allows. Most filesystems have neither.
fn write_in_place(file: &File) {
    let Ok(inherited) = ioctl_getflags(file) else { return };
    // In two steps, as Btrfs refuses the second while the file is still marked as compressed.
    let plain = inherited - IFlags::COMPRESSED;
    let _ = ioctl_setflags(file, plain);
    let _ = ioctl_setflags(file, plain | IFlags::NOCOW);
}

pub(crate) fn holds_device_nodes(folder: &Path) -> bool {
    Mount::of_path(folder)
        .is_some_and(|mount| mount.filesystem == "devtmpfs" || mount.point == Path::new("/dev"))
}
