//! How each system's filesystems treat a test file. Nothing here asks the system, so any of them can test it all.

use ssdlab_model::hardware::{FileIo, Identity};
use ssdlab_model::units::Bytes;

/// With `F_NOCACHE` alone, macOS sends a shorter write through its cache (`MIN_DIRECT_WRITE_SIZE` in XNU).
const SHORTEST_UNCACHED_WRITE: Bytes = Bytes::kib(16);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Linux,
    Windows { is_remote: bool },
    MacOs { has_nocache_ext: bool },
}

impl Platform {
    /// The identity of a file on the filesystem of this name, with `drive` below it.
    pub fn file_on(self, filesystem: Option<&str>, drive: Identity) -> Identity {
        let is = |names: &[&str]| filesystem.is_some_and(|name| names.contains(&name));
        // These cannot punch holes, and fill a file with zeros up to a write that lands past what was written.
        let keeps_file_blocks = match self {
            // `fuseblk` is NTFS or exFAT through FUSE.
            Self::Linux => is(&["exfat", "vfat", "msdos", "ntfs3", "ntfs", "fuseblk", "hfsplus"]),
            Self::Windows { .. } => is(&["exFAT", "FAT32", "FAT"]),
            // `lifs` is FAT, exFAT or NTFS in user space.
            Self::MacOs { .. } => is(&["exfat", "msdos", "ntfs", "lifs", "hfs"]),
        };
        let file_io = match self {
            Self::Linux => FileIo::default(),
            Self::Windows { is_remote } => FileIo {
                is_remote,
                bypasses_cache: !is_remote && is(&["NTFS", "ReFS", "exFAT", "FAT32", "FAT"]),
                // Microsoft's KB 156932, "Asynchronous disk I/O appears as synchronous on Windows".
                extends_in_turn: true,
                ..FileIo::default()
            },
            Self::MacOs { has_nocache_ext } => FileIo {
                caches_writes_under: (!has_nocache_ext).then_some(SHORTEST_UNCACHED_WRITE),
                ..FileIo::default()
            },
        };
        Identity { filesystem: filesystem.map(str::to_owned), keeps_file_blocks, file_io, ..drive }
    }
}
