//! Uncached I/O, trims and the buffer cache on macOS.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use memmap2::MmapOptions;
use rustix::mm::{MsyncFlags, msync};

use super::Member;

/// How late a wait may end, as timers are coalesced.
pub(super) const TIMER_SLOP: Duration = Duration::from_millis(2);

/// `F_NOCACHE`, but also for writes under 16 KiB. Older kernels reject it.
pub(crate) const F_NOCACHE_EXT: libc::c_int = 112;

/// APFS makes holes of whole blocks; the other filesystems make none.
pub(super) fn trim(member: &Member, offset: u64, length: u64) -> io::Result<()> {
    if member.is_block_device {
        return Err(io::Error::from_raw_os_error(libc::ENOSYS));
    }
    let hole =
        libc::fpunchhole_t { fp_flags: 0, reserved: 0, fp_offset: offset as _, fp_length: length as _ };
    // SAFETY: it reads the one structure, which lives across the call.
    match unsafe { libc::fcntl(member.file.as_raw_fd(), libc::F_PUNCHHOLE, &raw const hole) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

pub fn set_direct(file: &File, direct: bool) -> io::Result<()> {
    rustix::fs::fcntl_nocache(file, direct)?;
    // SAFETY: both commands take a number. If they fail, `F_NOCACHE` alone holds.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_NOCACHE_EXT, libc::c_int::from(direct));
        libc::fcntl(file.as_raw_fd(), libc::F_RDAHEAD, libc::c_int::from(!direct));
    }
    // `F_NOCACHE` adds nothing to the cache, but still reads what is there.
    if direct { evict(file) } else { Ok(()) }
}

/// Writes out the file's pages, and drops them from the cache. A raw drive has none, and a length of 0.
pub fn evict(file: &File) -> io::Result<()> {
    if file.metadata()?.len() == 0 {
        return Ok(());
    }
    let map = MmapOptions::new().map_raw_read_only(file)?;
    // SAFETY: the range is the whole of a mapping that is never read or written.
    Ok(unsafe { msync(map.as_mut_ptr().cast(), map.len(), MsyncFlags::SYNC | MsyncFlags::INVALIDATE) }?)
}
