//! Blocking calls and clocks on Unix.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

#[cfg(target_os = "linux")]
use super::linux as kernel;
#[cfg(target_os = "macos")]
use super::macos as kernel;
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::{Member, Request};

pub(super) use kernel::TIMER_SLOP;
use kernel::trim;
pub use kernel::{evict, set_direct};

/// CPU time is exact.
pub const CPU_CLOCK_STEP: Nanos = Nanos::ZERO;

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

/// The members themselves, switched to or from direct I/O.
pub(super) fn for_queue(members: &Arc<[Member]>, direct: bool) -> io::Result<Arc<[Member]>> {
    members.iter().try_for_each(|member| set_direct(&member.file, direct))?;
    Ok(Arc::clone(members))
}

pub(super) fn allows_direct(member: &Member) -> bool {
    set_direct(&member.file, true).is_ok()
}

pub(super) fn drop_cache(member: &Member) -> io::Result<()> {
    let _ = member.file.sync_data();
    evict(&member.file)
}

/// Whether the process was started to outlive its terminal, as by `nohup`.
pub fn ignores_hang_up() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// A clock that also runs while the machine sleeps.
pub fn uptime() -> Nanos {
    #[cfg(target_os = "linux")]
    return time_on(ClockId::Boottime);
    #[cfg(target_os = "macos")]
    time_on(ClockId::Monotonic)
}

/// How often this thread has given up its processor to wait, and its time in the kernel.
pub fn thread_usage() -> Option<(u64, Nanos)> {
    #[cfg(target_os = "linux")]
    // SAFETY: zeros are a valid `rusage`, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        let is_told = libc::getrusage(libc::RUSAGE_THREAD, &mut usage) == 0;
        let system = Nanos::secs(usage.ru_stime.tv_sec as u64) + Nanos::micros(usage.ru_stime.tv_usec as u64);
        is_told.then_some((usage.ru_nvcsw as u64, system))
    }
    #[cfg(target_os = "macos")]
    None
}

pub fn thread_cpu_time() -> Nanos {
    time_on(ClockId::ThreadCPUTime)
}

pub fn process_cpu_time() -> Nanos {
    time_on(ClockId::ProcessCPUTime)
}

fn time_on(clock: ClockId) -> Nanos {
    Duration::try_from(clock_gettime(clock)).unwrap_or_default().into()
}
