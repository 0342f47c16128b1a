//! Direct I/O, trims and the page cache on Linux.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::num::NonZeroU64;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{Advice, FallocateFlags, OFlags, fadvise, fallocate, fcntl_getfl, fcntl_setfl};
use ssdlab_model::request::Readahead;

use super::Member;

pub(super) const TIMER_SLOP: Duration = Duration::ZERO;

pub(super) fn trim(member: &Member, offset: u64, length: u64) -> io::Result<()> {
    if member.is_block_device {
        return crate::linux::discard(&member.file, offset..offset + length);
    }
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    Ok(fallocate(&*member.file, flags, offset, length)?)
}

/// Fails where the filesystem has no direct I/O.
pub fn set_direct(file: &File, direct: bool) -> io::Result<()> {
    let mut flags = fcntl_getfl(file)?;
    flags.set(OFlags::DIRECT, direct);
    // Only a file's owner may spare it the access-time updates, which cost CPU and cause writes.
    Ok(fcntl_setfl(file, flags | OFlags::NOATIME).or_else(|_| fcntl_setfl(file, flags))?)
}

/// Drops the file's clean pages from the cache.
pub fn evict(file: &File) -> io::Result<()> {
    Ok(fadvise(file, 0, None, Advice::DontNeed)?)
}

/// The calls of fio's `__file_invalidate_cache`. A device's dirty pages are written first; a file's are only started.
pub(super) fn invalidate(member: &Member, range: Range<u64>) -> io::Result<()> {
    // That takes root.
    if member.is_block_device && crate::linux::drop_device_cache(&member.file).is_ok() {
        return Ok(());
    }
    let length = NonZeroU64::new(range.end - range.start);
    Ok(fadvise(&*member.file, range.start, length, Advice::DontNeed)?)
}

/// The same file with this advice. Advice holds for all who share an open file, so it is opened again, with the access
/// that it has.
pub(super) fn advised(member: &Member, readahead: Readahead) -> io::Result<Member> {
    let may_write = fcntl_getfl(&*member.file)?.intersects(OFlags::WRONLY | OFlags::RDWR);
    let path = format!("/proc/self/fd/{}", member.file.as_raw_fd());
    let file = File::options().read(true).write(may_write).open(path)?;
    let advice = match readahead {
        Readahead::Random => Advice::Random,
        Readahead::Sequential => Advice::Sequential,
    };
    set_direct(&file, false)?;
    fadvise(&file, 0, None, advice)?;
    Ok(Member { file: Arc::new(file), ..*member })
}

/// Of this thread, and of the threads and requests that it starts.
pub(super) fn set_priority(priority: ssdlab_model::request::Priority) -> io::Result<()> {
    // From linux/ioprio.h.
    const WHO_PROCESS: libc::c_int = 1;
    const CLASS_SHIFT: u32 = 13;
    let value = (priority.class as libc::c_int) << CLASS_SHIFT | libc::c_int::from(priority.level);
    // SAFETY: the call takes only numbers.
    match unsafe { libc::syscall(libc::SYS_ioprio_set, WHO_PROCESS, 0, value) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The `RWF_` flags of a durable write. With direct I/O the kernel sets FUA on it or, if the drive has no FUA, flushes.
pub(super) fn durable_flags(manner: ssdlab_model::request::Manner) -> libc::c_int {
    if manner.sync_metadata { libc::RWF_SYNC } else { libc::RWF_DSYNC }
}
