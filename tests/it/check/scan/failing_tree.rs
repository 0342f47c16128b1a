//! A FUSE filesystem whose files and folders cannot be read. It needs root.

use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use fuser::*;
use tempfile::TempDir;

/// A name says how it behaves. `bad…` is a file of two blocks that fail, and `lost…` a folder that cannot be listed.
/// `gone…` fails as on a drive that was pulled. `slow…` is a sound file that takes hours to read.
pub struct FailingTree {
    _session: BackgroundSession,
    folder: TempDir,
}

impl FailingTree {
    pub fn mount(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let (folder, names) =
            (tempfile::tempdir().unwrap(), Names(names.into_iter().map(Into::into).collect()));
        Self { _session: spawn_mount(names, folder.path(), &Config::default()).unwrap(), folder }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Their inodes count from 2.
struct Names(Vec<String>);

impl Names {
    fn is(&self, ino: INodeNo, start: &str) -> bool {
        ino.0.checked_sub(2).is_some_and(|index| self.0[index as usize].starts_with(start))
    }

    fn attributes(&self, ino: INodeNo) -> FileAttr {
        let (size, time) = (if self.is(ino, "slow") { 1 << 40 } else { 8192 }, UNIX_EPOCH);
        let kind = if ino == INodeNo::ROOT || self.is(ino, "lost") {
            FileType::Directory
        } else {
            FileType::RegularFile
        };
        let (atime, mtime, ctime, crtime, blocks) = (time, time, time, time, size / 512);
        FileAttr {
            ino,
            size,
            blocks,
            atime,
            mtime,
            ctime,
            crtime,
            kind,
            perm: 0o700,
            nlink: 1,
            uid: 0,
            gid: 0,
            rdev: 0,
            flags: 0,
            blksize: 4096,
        }
    }
}

impl Filesystem for Names {
    fn lookup(&self, _: &Request, _: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match (2..).zip(&self.0).find(|(_, own)| name == own.as_str()) {
            Some((ino, _)) => {
                reply.entry(&Duration::from_secs(60), &self.attributes(INodeNo(ino)), Generation(0))
            }
            None => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        reply.attr(&Duration::from_secs(60), &self.attributes(ino));
    }

    fn readdir(&self, _: &Request, folder: INodeNo, _: FileHandle, offset: u64, mut reply: ReplyDirectory) {
        if folder != INodeNo::ROOT {
            return reply.error(Errno::EIO);
        }
        for (ino, name) in (2..).zip(&self.0).skip(offset as usize) {
            if reply.add(INodeNo(ino), ino - 1, self.attributes(INodeNo(ino)).kind, name) {
                break;
            }
        }
        reply.ok();
    }

    fn read(
        &self,
        _: &Request,
        ino: INodeNo,
        _: FileHandle,
        _: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        if !self.is(ino, "slow") {
            return reply.error(if self.is(ino, "gone") { Errno::ENODEV } else { Errno::EIO });
        }
        std::thread::sleep(Duration::from_millis(10));
        reply.data(&vec![1; size as usize]);
    }
}
