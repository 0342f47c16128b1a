//! What a copy asks of the operating system.

pub(super) use platform::{Durability, drop_from_cache, open_source, same_filesystem};

#[cfg(target_os = "linux")]
mod platform {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
    use std::path::Path;

    use rustix::fs::{Advice, fadvise, fstatfs, syncfs};

    const FUSE: u32 = 0x6573_5546;

    /// One sync of the filesystem at the end, as `cp -r … && sync` would.
    pub struct Durability {
        /// Opened before the copy, so that it hears of every error in writing back.
        folder: File,
        /// FUSE passes on the sync of a file, but not that of a filesystem.
        each_file: bool,
    }

    impl Durability {
        pub fn of(folder: &Path) -> io::Result<Self> {
            let folder = File::open(folder)?;
            Ok(Self { each_file: fstatfs(&folder)?.f_type as u32 == FUSE, folder })
        }

        pub fn file_written(&self, file: &File) -> io::Result<()> {
            if self.each_file { file.sync_all() } else { Ok(()) }
        }

        pub fn finish(self) -> io::Result<()> {
            Ok(syncfs(&self.folder)?)
        }
    }

    /// Leaves even its access time alone, where the file's owner may ask for that.
    pub fn open_source(path: &Path) -> io::Result<File> {
        // It was a plain file when listed; if it has become a link or a pipe, neither follow nor wait.
        let open = |more| {
            OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK | more).open(path)
        };
        open(libc::O_NOATIME).or_else(|_| open(0))
    }

    /// Returns whether the system agreed to.
    pub fn drop_from_cache(file: &File) -> bool {
        fadvise(file, 0, None, Advice::DontNeed).is_ok()
    }

    pub fn same_filesystem(a: &Path, b: &Path) -> bool {
        matches!((a.metadata(), b.metadata()), (Ok(a), Ok(b)) if a.dev() == b.dev())
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    /// Each file is synced as it is written.
    pub struct Durability;

    impl Durability {
        pub fn of(_folder: &Path) -> io::Result<Self> {
            Ok(Self)
        }

        pub fn file_written(&self, file: &File) -> io::Result<()> {
            file.sync_all()
        }

        pub fn finish(self) -> io::Result<()> {
            Ok(())
        }
    }

    pub fn open_source(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn drop_from_cache(_file: &File) -> bool {
        false
    }

    pub fn same_filesystem(_a: &Path, _b: &Path) -> bool {
        false
    }
}
