//! Opening a copy's files on Linux and macOS.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

#[cfg(target_os = "linux")]
const NO_ACCESS_TIME: i32 = libc::O_NOATIME;
#[cfg(not(target_os = "linux"))]
const NO_ACCESS_TIME: i32 = 0;

/// Leaves even its access time alone, where the file's owner may ask for that.
pub(in super::super) fn open_source(path: &Path) -> io::Result<File> {
    // It was a plain file when listed; if it has become a link or a pipe, neither follow nor wait.
    let open =
        |more| File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK | more).open(path);
    open(NO_ACCESS_TIME).or_else(|_| open(0))
}

/// `None` if the system would not drop the file from its cache.
pub(in super::super) fn open_uncached(path: &Path) -> io::Result<Option<File>> {
    Ok(Some(File::open(path)?).filter(|file| ssdlab_device::io::evict(file).is_ok()))
}

pub(in super::super) fn same_filesystem(a: &Path, b: &Path) -> bool {
    matches!((a.metadata(), b.metadata()), (Ok(a), Ok(b)) if a.dev() == b.dev())
}
