//! A FUSE filesystem with one file, `drive`, which has the flaw that a test asks for. It needs root.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use fuser::*;
use tempfile::TempDir;

pub const CAPACITY: u64 = 8 << 20;

#[derive(Clone, Copy)]
pub enum Flaw {
    None,
    FlipsBitAt(u64),
    WrapsAt(u64),
    UnreadableAt(u64),
    /// The other reads end with EAGAIN or EINTR.
    AnswersOneIn(u64),
}

pub struct FakeDrive {
    _session: BackgroundSession,
    folder: TempDir,
}

impl FakeDrive {
    pub fn mount(flaw: Flaw) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let flash = Flash { flaw, reads: AtomicU64::new(1), bytes: Mutex::new(vec![1; CAPACITY as usize]) };
        Self { _session: spawn_mount(flash, folder.path(), &Config::default()).unwrap(), folder }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

struct Flash {
    flaw: Flaw,
    reads: AtomicU64,
    bytes: Mutex<Vec<u8>>,
}

impl Flash {
    fn cell(&self, offset: u64) -> usize {
        (if let Flaw::WrapsAt(size) = self.flaw { offset % size } else { offset }) as usize
    }
}

fn attributes(ino: INodeNo) -> FileAttr {
    FileAttr {
        ino,
        size: CAPACITY,
        blocks: CAPACITY / 512,
        atime: UNIX_EPOCH,
        mtime: UNIX_EPOCH,
        ctime: UNIX_EPOCH,
        crtime: UNIX_EPOCH,
        kind: if ino == INodeNo::ROOT { FileType::Directory } else { FileType::RegularFile },
        perm: 0o700,
        nlink: 1,
        uid: 0,
        gid: 0,
        rdev: 0,
        flags: 0,
        blksize: 4096,
    }
}

impl Filesystem for Flash {
    fn lookup(&self, _: &Request, _: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match name == "drive" {
            true => reply.entry(&Duration::from_secs(60), &attributes(INodeNo(2)), Generation(0)),
            false => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        reply.attr(&Duration::from_secs(60), &attributes(ino));
    }

    fn read(
        &self,
        _: &Request,
        _: INodeNo,
        _: FileHandle,
        offset: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        let (range, bytes) = (offset..CAPACITY.min(offset + u64::from(size)), self.bytes.lock().unwrap());
        let mut data: Vec<u8> = range.clone().map(|offset| bytes[self.cell(offset)]).collect();
        match self.flaw {
            Flaw::UnreadableAt(place) if range.contains(&place) => return reply.error(Errno::EIO),
            Flaw::AnswersOneIn(count) => match self.reads.fetch_add(1, Ordering::Relaxed) % count {
                0 => {}
                1 => return reply.error(Errno::EAGAIN),
                _ => return reply.error(Errno::EINTR),
            },
            Flaw::FlipsBitAt(place) if range.contains(&place) => data[(place - offset) as usize] ^= 4,
            _ => {}
        }
        reply.data(&data);
    }

    fn write(
        &self,
        _: &Request,
        _: INodeNo,
        _: FileHandle,
        offset: u64,
        data: &[u8],
        _: WriteFlags,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyWrite,
    ) {
        let mut bytes = self.bytes.lock().unwrap();
        (offset..).zip(data).for_each(|(offset, byte)| bytes[self.cell(offset)] = *byte);
        reply.written(data.len() as u32);
    }
}
