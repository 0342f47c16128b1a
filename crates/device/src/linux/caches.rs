//! The caches that direct I/O does not pass by, and this process's own count of what it read from drives.

use std::fs::File;
use std::path::Path;

use ssdlab_model::units::Bytes;

use super::sysfs::{Block, text};
use crate::io::evict;

/// Writes out and forgets what the page cache holds of a file or a device. That needs only the right to read it, and
/// without that right the kernel's counters show that the cache answered.
pub(super) fn drop_cached(path: &Path) {
    let _ = File::open(path).and_then(|file| file.sync_data().and_then(|()| evict(&file)));
}

/// A loop device reads its file through the page cache, unless it was set up for direct I/O.
pub(super) fn drop_behind_loops(block: &Block) {
    let cached = block.leaves().into_iter().filter(|drive| !drive.flag("loop/dio"));
    cached.filter_map(|drive| drive.backing_file()).for_each(|file| drop_cached(&file));
}

/// The block layer adds each read that it is sent to the process that caused it: `read_bytes` in proc_pid_io(5).
pub(super) fn bytes_fetched() -> Option<Bytes> {
    let counts = text("/proc/self/io")?;
    counts.lines().find_map(|line| line.strip_prefix("read_bytes:"))?.trim().parse().ok().map(Bytes)
}
