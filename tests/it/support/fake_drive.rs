//! A FUSE filesystem with one file, `drive`, which has the flaw that a test asks for. It needs root.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use fuser::*;
use tempfile::TempDir;

const SECTOR: usize = 512;

#[derive(Debug, Clone, Copy)]
pub enum Flaw {
    None,
    FlipsBitAt(u64),
    WrapsAt(u64),
    DropsFrom(u64),
    /// Takes any address until it holds this much, and then no new one.
    FullAt(u64),
    /// The same, but it then fails the write.
    RefusesAt(u64),
    UnreadableAt(u64),
    /// A read of this place takes 200 ms.
    SlowAt(u64),
    /// The other reads end with EAGAIN or EINTR.
    AnswersOneIn(u64),
}

pub struct FakeDrive {
    _session: BackgroundSession,
    folder: TempDir,
}

impl FakeDrive {
    pub fn mount(flaw: Flaw) -> Self {
        Self::claiming(8 << 20, flaw)
    }

    pub fn claiming(capacity: u64, flaw: Flaw) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let flash = Flash { capacity, flaw, reads: AtomicU64::new(1), sectors: Mutex::default() };
        Self { _session: spawn_mount(flash, folder.path(), &Config::default()).unwrap(), folder }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

struct Flash {
    capacity: u64,
    flaw: Flaw,
    reads: AtomicU64,
    /// By their offset. The others hold ones.
    sectors: Mutex<HashMap<u64, [u8; SECTOR]>>,
}

impl Flash {
    fn cell(&self, offset: u64) -> u64 {
        if let Flaw::WrapsAt(size) = self.flaw { offset % size } else { offset }
    }
}

pub fn attributes(ino: INodeNo, capacity: u64) -> FileAttr {
    FileAttr {
        ino,
        size: capacity,
        blocks: capacity / 512,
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
            true => {
                reply.entry(&Duration::from_secs(60), &attributes(INodeNo(2), self.capacity), Generation(0))
            }
            false => reply.error(Errno::ENOENT),
        }
    }

    fn readdir(&self, _: &Request, _: INodeNo, _: FileHandle, offset: u64, mut reply: ReplyDirectory) {
        if offset == 0 {
            _ = reply.add(INodeNo(2), 1, FileType::RegularFile, "drive");
        }
        reply.ok();
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        reply.attr(&Duration::from_secs(60), &attributes(ino, self.capacity));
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
        let (range, sectors) =
            (offset..self.capacity.min(offset + u64::from(size)), self.sectors.lock().unwrap());
        let sector = |offset| *sectors.get(&self.cell(offset)).unwrap_or(&[1; SECTOR]);
        let mut data = range.clone().step_by(SECTOR).map(sector).collect::<Vec<_>>().concat();
        match self.flaw {
            Flaw::SlowAt(place) if range.contains(&place) => std::thread::sleep(Duration::from_millis(200)),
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
        let mut sectors = self.sectors.lock().unwrap();
        for (offset, sector) in (offset..).step_by(SECTOR).zip(data.as_chunks().0) {
            let is_full = |size| (sectors.len() * SECTOR) as u64 >= size && !sectors.contains_key(&offset);
            match self.flaw {
                Flaw::DropsFrom(size) if offset >= size => {}
                Flaw::FullAt(size) if is_full(size) => {}
                Flaw::RefusesAt(size) if is_full(size) => return reply.error(Errno::EIO),
                _ => _ = sectors.insert(self.cell(offset), *sector),
            }
        }
        reply.written(data.len() as u32);
    }
}
