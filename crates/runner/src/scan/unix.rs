//! An open folder on Linux and macOS. Names are opened relative to it, since a whole path may be too long to open.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat, fstat, openat, statat};
use ssdlab_model::result::SkipCause;

use super::tree::{Entry, Listed};

#[cfg(target_os = "linux")]
const NO_ACCESS_TIME: OFlags = OFlags::NOATIME;
#[cfg(not(target_os = "linux"))]
const NO_ACCESS_TIME: OFlags = OFlags::empty();

pub(super) struct Folder {
    fd: OwnedFd,
    stat: Stat,
}

pub(super) struct FolderId(Stat);

impl PartialEq for FolderId {
    fn eq(&self, other: &Self) -> bool {
        (self.0.st_dev, self.0.st_ino) == (other.0.st_dev, other.0.st_ino)
    }
}

/// A new access time would be a write to the drive. Only the owner and root may ask for none.
fn open_at(folder: impl AsFd, name: &OsStr, flags: OFlags) -> io::Result<OwnedFd> {
    let open = |more| openat(&folder, name, OFlags::RDONLY | OFlags::CLOEXEC | flags | more, Mode::empty());
    match open(NO_ACCESS_TIME) {
        Err(rustix::io::Errno::PERM) => Ok(open(OFlags::empty())?),
        opened => Ok(opened?),
    }
}

impl Folder {
    fn of(fd: OwnedFd) -> io::Result<Self> {
        Ok(Self { stat: fstat(&fd)?, fd })
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of(open_at(CWD, path.as_os_str(), OFlags::DIRECTORY)?)
    }

    pub fn enter(&self, name: &OsStr) -> io::Result<Self> {
        Self::of(open_at(&self.fd, name, OFlags::DIRECTORY | OFlags::NOFOLLOW)?)
    }

    pub fn parent(&self) -> io::Result<Self> {
        self.enter(OsStr::new(".."))
    }

    pub fn id(&self) -> FolderId {
        FolderId(self.stat)
    }

    pub fn list(&self, names: &mut Vec<Listed>) -> io::Result<()> {
        for entry in Dir::new(self.fd.try_clone()?)? {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name != "." && name != ".." {
                names.push(Listed {
                    name: name.to_owned(),
                    is_folder: entry.file_type() == FileType::Directory,
                });
            }
        }
        Ok(())
    }

    pub fn examine(&self, name: &OsStr) -> io::Result<Entry> {
        let stat = statat(&self.fd, name, AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(match FileType::from_raw_mode(stat.st_mode) {
            _ if is_in_the_cloud(&stat) => Entry::Hindered(SkipCause::InTheCloud),
            FileType::RegularFile => Entry::File { length: u64::try_from(stat.st_size).unwrap_or(0) },
            FileType::Directory if stat.st_dev == self.stat.st_dev || self.shares_mount_with(name) => {
                Entry::Folder
            }
            FileType::Directory => Entry::Hindered(SkipCause::OtherFilesystem),
            _ => Entry::Special,
        })
    }

    /// For reads that come from the drive. Where the filesystem has no direct I/O, the file is dropped from the cache.
    pub fn open_direct(&self, name: &OsStr) -> io::Result<File> {
        // It was a plain file when examined; if it has become a link or a pipe, neither follow nor wait.
        let file = File::from(open_at(&self.fd, name, OFlags::NOFOLLOW | OFlags::NONBLOCK)?);
        ssdlab_device::io::set_direct(&file, true).or_else(|_| ssdlab_device::io::evict(&file))?;
        Ok(file)
    }

    /// A Btrfs subvolume has a device number of its own, but lies in its parent's mount. Linux says so since 5.8.
    #[cfg(target_os = "linux")]
    fn shares_mount_with(&self, name: &OsStr) -> bool {
        use rustix::fs::{StatxFlags, statx};

        let mount = |name: &OsStr| {
            let flags = AtFlags::EMPTY_PATH | AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT;
            let facts = statx(&self.fd, name, flags, StatxFlags::MNT_ID).ok()?;
            (facts.stx_mask & StatxFlags::MNT_ID.bits() != 0).then_some(facts.stx_mnt_id)
        };
        mount(name).is_some_and(|inner| Some(inner) == mount(OsStr::new("")))
    }

    #[cfg(not(target_os = "linux"))]
    fn shares_mount_with(&self, _name: &OsStr) -> bool {
        false
    }
}

fn is_in_the_cloud(_stat: &Stat) -> bool {
    // `SF_DATALESS` of `sys/stat.h`.
    #[cfg(target_os = "macos")]
    return _stat.st_flags & 0x4000_0000 != 0;
    #[cfg(not(target_os = "macos"))]
    false
}

pub(super) fn is_in_use(_error: &io::Error) -> bool {
    false
}
