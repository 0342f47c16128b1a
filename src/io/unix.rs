//! Blocking calls and clocks on Unix.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::{Member, Request};
use crate::request::Op;
use crate::units::Nanos;

/// Carries out one request, and returns the bytes that it covered.
///
/// # Safety
/// For a read or a write, `buffer` must be valid for the request's length and used by nothing else.
pub(super) unsafe fn perform(member: &Member, request: &Request, buffer: *mut u8) -> io::Result<u64> {
    let (file, length, offset) =
        (member.file.as_raw_fd(), request.length as usize, request.offset as libc::off_t);
    let transferred = match request.op {
        // SAFETY: the caller vouches for the buffer.
        Op::Read => unsafe { libc::pread(file, buffer.cast(), length, offset) },
        // SAFETY: the caller vouches for the buffer.
        Op::Write => unsafe { libc::pwrite(file, buffer.cast(), length, offset) },
        Op::Trim => return trim(member, request.offset, request.length).map(|()| request.length),
        // On macOS the standard library uses F_FULLFSYNC, which also empties the drive's cache.
        Op::Flush => return member.file.sync_data().map(|()| 0),
    };
    u64::try_from(transferred).map_err(|_| io::Error::last_os_error())
}

#[cfg(target_os = "linux")]
fn trim(member: &Member, offset: u64, length: u64) -> io::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    const BLKDISCARD: libc::Ioctl = 0x1277;

    if !member.is_block_device {
        return Ok(fallocate(
            &*member.file,
            FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
            offset,
            length,
        )?);
    }
    // SAFETY: BLKDISCARD reads two 64-bit words, which live across the call.
    match unsafe { libc::ioctl(member.file.as_raw_fd(), BLKDISCARD, &[offset, length]) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(target_os = "linux"))]
fn trim(_member: &Member, _offset: u64, _length: u64) -> io::Result<()> {
    Err(io::Error::from_raw_os_error(libc::ENOTSUP))
}

/// Fails where the filesystem has no direct I/O.
#[cfg(target_os = "linux")]
pub(super) fn set_direct(file: &File, direct: bool) -> io::Result<()> {
    use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

    let mut flags = fcntl_getfl(file)?;
    flags.set(OFlags::DIRECT, direct);
    // Only a file's owner may spare it the access-time updates, which cost CPU and cause writes.
    Ok(fcntl_setfl(file, flags | OFlags::NOATIME).or_else(|_| fcntl_setfl(file, flags))?)
}

#[cfg(target_os = "macos")]
pub(super) fn set_direct(file: &File, direct: bool) -> io::Result<()> {
    Ok(rustix::fs::fcntl_nocache(file, direct)?)
}

pub(crate) fn thread_cpu_time() -> Nanos {
    cpu_time(ClockId::ThreadCPUTime)
}

pub(crate) fn process_cpu_time() -> Nanos {
    cpu_time(ClockId::ProcessCPUTime)
}

fn cpu_time(clock: ClockId) -> Nanos {
    Duration::try_from(clock_gettime(clock)).unwrap_or_default().into()
}
