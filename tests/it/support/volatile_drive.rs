//! A FUSE filesystem with one file, `drive`, whose write cache is lost when its power is cut. It needs root.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fuser::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::TempDir;

use super::fake_drive::attributes;

const CAPACITY: usize = 4 << 20;
const BLOCK: usize = 16 << 10;
const CACHED_WRITES: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Temper {
    Honest,
    /// It ignores flushes, and empties its cache in order.
    Lying,
    /// The same, in any order.
    Reordering,
    /// The same, and the oldest write in its cache gets halfway.
    Tearing,
}

#[derive(Debug, Default, PartialEq)]
pub struct Counts {
    pub lost: u64,
    pub torn: u64,
    pub out_of_order: u64,
}

struct Write {
    offset: usize,
    data: Vec<u8>,
    /// How many promises the drive had made before it.
    promises_before: u64,
}

struct State {
    temper: Temper,
    random: Xoshiro256PlusPlus,
    flash: Vec<u8>,
    history: Vec<Write>,
    /// Places in the history.
    cache: Vec<usize>,
    promised: usize,
    promises: u64,
    /// Until the cut. Only blocks and flushes count.
    requests_left: u64,
}

pub struct VolatileDrive {
    _session: BackgroundSession,
    folder: TempDir,
    state: Arc<Mutex<State>>,
}

impl VolatileDrive {
    pub fn mount(temper: Temper, seed: u64) -> Self {
        let state = Arc::new(Mutex::new(State {
            temper,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            flash: vec![0; CAPACITY],
            history: Vec::new(),
            cache: Vec::new(),
            promised: 0,
            promises: 0,
            requests_left: u64::MAX,
        }));
        let folder = tempfile::tempdir().unwrap();
        let session = spawn_mount(Served(Arc::clone(&state)), folder.path(), &Config::default()).unwrap();
        Self { _session: session, folder, state }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("drive")
    }

    /// The power goes at a random request, in the first pass over the blocks or in a later one.
    pub fn arm(&self) {
        let state = &mut *self.state.lock().unwrap();
        state.requests_left = state.random.random_range(400..1200);
    }

    pub fn syncs(&self) -> u64 {
        self.state.lock().unwrap().promises
    }

    pub fn cut_now(&self) {
        self.state.lock().unwrap().requests_left = 0;
    }

    /// Drops the cache, and counts the promises that this has broken.
    pub fn restore_power(&self) -> Counts {
        let state = &mut *self.state.lock().unwrap();
        let cached = std::mem::take(&mut state.cache);
        if let (Temper::Tearing | Temper::Honest, Some(oldest)) = (state.temper, cached.first()) {
            state.program(*oldest, BLOCK / 2);
        }
        let (history, flash) = (std::mem::take(&mut state.history), &state.flash);
        let blocks = || history.iter().enumerate().filter(|(_, write)| write.data.len() == BLOCK);
        let is_whole = |write: &Write| flash[write.offset..][..BLOCK] == write.data;
        let last_promised: BTreeMap<usize, usize> = blocks()
            .filter(|(place, _)| *place < state.promised)
            .map(|(place, own)| (own.offset, place))
            .collect();
        let newest = blocks().filter(|(_, write)| is_whole(write)).map(|(_, own)| own.promises_before).max();
        let mut counts = Counts::default();
        for (offset, place) in last_promised {
            let since: Vec<&Write> = history[place..].iter().filter(|own| own.offset == offset).collect();
            let is_kept =
                |at: &usize| since.iter().any(|own| own.data[*at..][..512] == flash[offset + at..][..512]);
            let kept = (0..BLOCK).step_by(512).filter(is_kept).count();
            if kept < BLOCK / 512 {
                counts.lost += 1;
                counts.torn += u64::from(kept > 0);
                counts.out_of_order += u64::from(newest > Some(history[place].promises_before));
            }
        }
        (state.promised, state.requests_left) = (0, u64::MAX);
        counts
    }
}

impl State {
    fn has_power(&mut self, counts: bool) -> bool {
        self.requests_left = self.requests_left.saturating_sub(counts.into());
        self.requests_left > 0
    }

    fn program(&mut self, place: usize, length: usize) {
        let write = &self.history[place];
        let length = length.min(write.data.len());
        self.flash[write.offset..][..length].copy_from_slice(&write.data[..length]);
    }

    fn promise(&mut self) {
        (self.promised, self.promises) = (self.history.len(), self.promises + 1);
        if self.temper == Temper::Honest {
            std::mem::take(&mut self.cache).into_iter().for_each(|place| self.program(place, usize::MAX));
        }
    }
}

struct Served(Arc<Mutex<State>>);

impl Filesystem for Served {
    fn lookup(&self, _: &Request, _: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match name == "drive" {
            true => {
                reply.entry(&Duration::from_secs(60), &attributes(INodeNo(2), CAPACITY as u64), Generation(0))
            }
            false => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        reply.attr(&Duration::from_secs(60), &attributes(ino, CAPACITY as u64));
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
        let state = self.0.lock().unwrap();
        let mut seen = state.flash.clone();
        for write in state.cache.iter().map(|place| &state.history[*place]) {
            seen[write.offset..][..write.data.len()].copy_from_slice(&write.data);
        }
        reply.data(&seen[CAPACITY.min(offset as usize)..CAPACITY.min(offset as usize + size as usize)]);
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
        let state = &mut *self.0.lock().unwrap();
        if !state.has_power(data.len() == BLOCK) {
            return reply.error(Errno::EIO);
        }
        let place = state.history.len();
        state.history.push(Write {
            offset: offset as usize,
            data: data.to_vec(),
            promises_before: state.promises,
        });
        // Large writes pass the cache by, so the data at rest is safe on every one of these drives.
        if data.len() > BLOCK {
            state.program(place, usize::MAX);
        } else {
            state.cache.push(place);
        }
        if state.cache.len() > CACHED_WRITES {
            let next = if state.temper == Temper::Reordering { state.random.random_range(0..6) } else { 0 };
            let place = state.cache.remove(next);
            state.program(place, usize::MAX);
        }
        reply.written(data.len() as u32);
    }

    /// The kernel also sends this after a write that asks to be durable.
    fn fsync(&self, _: &Request, _: INodeNo, _: FileHandle, _: bool, reply: ReplyEmpty) {
        let state = &mut *self.0.lock().unwrap();
        if !state.has_power(true) {
            return reply.error(Errno::EIO);
        }
        state.promise();
        reply.ok();
    }
}
