//! What Linux and macOS have in common.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use rustix::fs::{SeekFrom, seek, statvfs};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};
use ssdlab_model::hardware::System;
use ssdlab_model::units::Bytes;

/// `O_TMPFILE` where the filesystem has it; elsewhere the name is removed before anything is written.
pub(super) fn create_vanishing(folder: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder)
}

pub(super) fn create_kept(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Tells the guard of another run that the file is in use.
    let _ = file.try_lock();
    Ok(file)
}

/// `None` if the filesystem states no size.
pub(super) fn stated_free_space(folder: &Path) -> io::Result<Option<Bytes>> {
    let facts = statvfs(folder)?;
    let is_stated = facts.f_blocks > 0 || facts.f_bavail > 0;
    Ok(is_stated.then(|| Bytes(facts.f_bavail.saturating_mul(facts.f_frsize))))
}

pub(super) fn file_size_limit() -> Option<Bytes> {
    getrlimit(Resource::Fsize).current.map(Bytes)
}

/// The bytes of `range` that lie in no hole.
pub(super) fn written_by_seeking(file: &File, range: &Range<u64>) -> Option<u64> {
    let (mut at, mut written) = (range.start, 0);
    while at < range.end {
        let data = match seek(file, SeekFrom::Data(at)) {
            Err(Errno::NXIO) => break,
            found => found.ok()?,
        };
        at = seek(file, SeekFrom::Hole(data)).ok().filter(|hole| *hole > at)?;
        written += at.min(range.end).saturating_sub(data);
    }
    Some(written)
}

/// What every Unix says of itself.
pub(super) fn bare_system() -> System {
    let names = rustix::system::uname();
    let kernel = [names.sysname(), names.release(), names.machine()].map(|name| name.to_string_lossy());
    System {
        host: Some(names.nodename().to_string_lossy().into_owned()),
        cpu_threads: std::thread::available_parallelism().ok().map(|threads| threads.get() as u32),
        kernel: Some(kernel.join(" ")),
        ..System::default()
    }
}
