//! What a copy asks of the operating system.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(super) use linux::Durability;
#[cfg(target_os = "macos")]
pub(super) use macos::Durability;
#[cfg(unix)]
pub(super) use unix::{open_source, open_uncached, same_filesystem};
#[cfg(windows)]
pub(crate) use windows::open_direct;
#[cfg(windows)]
pub(super) use windows::{Durability, open_source, open_uncached, same_filesystem};

/// What the reader of a copy's figures must know about this system.
pub(super) const NOTE: Option<&str> = match cfg!(target_os = "linux") {
    true => None,
    false => {
        Some("Each file was flushed as it was written, so the time is not comparable with one from Linux.")
    }
};
