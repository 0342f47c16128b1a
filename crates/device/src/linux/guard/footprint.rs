//! The bytes that a file or a block device really occupies, below partitions, loop devices and volumes.
//!
//! Two things with different names are in each other's way exactly when their footprints overlap.

use std::fs::{self, File, Metadata};
use std::ops::Range;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::super::ioctl;
use super::super::mapper;
use super::super::overlay::{self, Beneath};
use super::super::sysfs::{Block, KERNEL_SECTOR};

/// The kernel refuses loops among its devices, so only a path that has come to name something else goes deeper.
const DEEPEST: usize = 32;

/// A file, whichever link or overlay led to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct FileId {
    filesystem: u64,
    inode: u64,
    /// Its length and when it was made, which an overlay passes on unchanged.
    looks: Option<(u64, SystemTime)>,
    /// It is seen through an overlay whose layers cannot be found, so its numbers may not be the real ones.
    is_veiled: bool,
}

impl FileId {
    pub fn numbered(filesystem: u64, inode: u64) -> Self {
        Self { filesystem, inode, looks: None, is_veiled: false }
    }

    /// All that is known of it is its number in an overlay.
    pub fn veiled(inode: u64) -> Self {
        Self { is_veiled: true, ..Self::numbered(0, inode) }
    }

    fn of(metadata: &Metadata) -> Self {
        let made = metadata.created().or_else(|_| metadata.modified()).ok();
        Self {
            looks: made.map(|made| (metadata.len(), made)),
            ..Self::numbered(metadata.dev(), metadata.ino())
        }
    }

    fn may_be(self, other: Self) -> bool {
        match self.is_veiled || other.is_veiled {
            true if self.looks.is_some() && other.looks.is_some() => self.looks == other.looks,
            true => self.inode == other.inode,
            false => (self.filesystem, self.inode) == (other.filesystem, other.inode),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Store {
    Disk(Block),
    File(FileId),
}

#[derive(Debug, Clone, PartialEq)]
struct Extent {
    store: Store,
    range: Range<u64>,
    /// The bytes lie somewhere in the range, wherever an array or a pool has put them. What such a layer
    /// hands out never overlaps.
    is_allotted: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Footprint {
    extents: Vec<Extent>,
    /// The devices on the way down, the first being the one that it is of.
    pub blocks: Vec<Block>,
    /// What lies behind the loop devices among them, or the file that it is of.
    pub files: Vec<PathBuf>,
}

/// How a loop device's backing file is found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Loops {
    /// By its name in sysfs, which opens no device.
    ByName,
    /// Also by asking the device, in case the file was renamed away or is in another namespace.
    Asked,
}

impl Footprint {
    pub fn of_block(block: &Block, loops: Loops) -> Self {
        let mut footprint = Self::default();
        footprint.add_block(block, 0..block.size().0, false, loops, 0);
        footprint
    }

    /// Of a file or a device node. Empty if there is none.
    pub fn of_path(path: &Path, loops: Loops) -> Self {
        let mut footprint = Self::default();
        footprint.add_path(path, 0..u64::MAX, false, loops, 0);
        footprint
    }

    pub fn of_file(file: FileId) -> Self {
        let whole = Extent { store: Store::File(file), range: 0..u64::MAX, is_allotted: false };
        Self { extents: vec![whole], ..Self::default() }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Extent, b: &Extent| {
            let share_store = match (&a.store, &b.store) {
                (Store::File(a), Store::File(b)) => a.may_be(*b),
                (a, b) => a == b,
            };
            share_store
                && a.range.start.max(b.range.start) < a.range.end.min(b.range.end)
                && !(a.is_allotted && b.is_allotted)
        };
        self.extents.iter().any(|a| other.extents.iter().any(|b| meet(a, b)))
    }

    /// Whether the way down leads through `disk`, or through a partition of it.
    pub fn passes(&self, disk: &Block) -> bool {
        self.blocks.iter().any(|block| block.disk() == *disk)
    }

    fn add_block(&mut self, block: &Block, range: Range<u64>, is_allotted: bool, loops: Loops, depth: usize) {
        if depth > DEEPEST {
            return;
        }
        if !self.blocks.contains(block) {
            self.blocks.push(block.clone());
        }
        let range = range.start..range.end.min(block.size().0);
        let disk = block.disk();
        let range = shifted(&range, block.value::<u64>("start").unwrap_or(0) * KERNEL_SECTOR);
        self.extents.push(Extent { store: Store::Disk(disk.clone()), range: range.clone(), is_allotted });
        if let Some(backing) = disk.backing_file() {
            let range = shifted(&range, disk.value("loop/offset").unwrap_or(0));
            if !self.add_path(&backing, range.clone(), is_allotted, loops, depth + 1) && loops == Loops::Asked
            {
                match File::open(disk.path()).and_then(|device| ioctl::loop_backing(&device)) {
                    Ok([filesystem, inode, 0]) => {
                        let store = Store::File(FileId::numbered(filesystem, inode));
                        self.extents.push(Extent { store, range, is_allotted });
                    }
                    Ok([_, _, number]) => Block::numbered(number).into_iter().for_each(|below| {
                        self.add_block(&below, range.clone(), is_allotted, loops, depth + 1)
                    }),
                    Err(_) => {}
                }
            }
        } else if let Some(places) = mapper::places(&disk, &range) {
            for (below, range) in places {
                self.add_block(&below, range, is_allotted, loops, depth + 1);
            }
        } else {
            for member in disk.members() {
                self.add_block(&member, 0..u64::MAX, true, loops, depth + 1);
            }
        }
    }

    /// False if `path` names nothing.
    fn add_path(
        &mut self,
        path: &Path,
        range: Range<u64>,
        is_allotted: bool,
        loops: Loops,
        depth: usize,
    ) -> bool {
        let Ok(metadata) = fs::metadata(path) else { return false };
        if metadata.file_type().is_block_device() {
            let block = Block::numbered(metadata.rdev());
            block.iter().for_each(|block| self.add_block(block, range.clone(), is_allotted, loops, depth));
            return block.is_some();
        }
        self.files.push(path.to_owned());
        let beneath = overlay::beneath(path);
        let file = FileId { is_veiled: beneath == Beneath::Unknown, ..FileId::of(&metadata) };
        self.extents.push(Extent { store: Store::File(file), range: range.clone(), is_allotted });
        if let (Beneath::File(real), true) = (beneath, depth < DEEPEST) {
            self.add_path(&real, range, is_allotted, loops, depth + 1);
        }
        true
    }
}

fn shifted(range: &Range<u64>, by: u64) -> Range<u64> {
    range.start.saturating_add(by)..range.end.saturating_add(by)
}
