//! Who is using a file or device, from the kernel's tables.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::makedev;

use super::super::mounts::{Mount, unescape};
use super::super::node::Node;
use super::super::sysfs::{Block, entries, text};
use super::super::{ioctl, udev};
use super::refusal::{Reason, Refusal};
use crate::device::decode::last_part;
use crate::error::{Error, Result};

/// What a path names, whichever link or node led to it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Object {
    Device(u64),
    File { filesystem: u64, inode: u64 },
}

impl Object {
    fn of(metadata: &Metadata) -> Self {
        if metadata.file_type().is_block_device() {
            Self::Device(metadata.rdev())
        } else {
            Self::File { filesystem: metadata.dev(), inode: metadata.ino() }
        }
    }

    fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }
}

/// One reading of the tables.
pub(in super::super) struct Usage {
    /// In the order in which they are worth naming.
    uses: Vec<(Object, Reason)>,
    /// Each attached loop device, and what is behind it if that can be found by name.
    loops: Vec<(Block, Option<Object>)>,
    results: Option<(PathBuf, Vec<Block>)>,
    is_complete: bool,
}

impl Usage {
    /// Opens no device.
    pub fn now(results: Option<&Path>) -> Self {
        let ours = Mount::seen_by("/proc/self");
        let is_complete = !ours.is_empty();
        let mut uses = mounted(&ours, |mount| Reason::Mounted(mount.point.clone()));
        uses.extend(mounted_elsewhere());
        uses.extend(swap());
        uses.extend(locks());
        let loops = Block::disks().into_iter().filter_map(|disk| {
            let behind = Object::at(&disk.backing_file()?);
            Some((disk, behind))
        });
        let results = results.and_then(|folder| {
            let drives = Mount::of_path(folder)?.storage().devices().iter().flat_map(Block::leaves).collect();
            Some((folder.to_owned(), drives))
        });
        Self { uses, loops: loops.collect(), results, is_complete }
    }

    /// For the second look: our own lock is no obstacle, and a loop device whose backing file was
    /// renamed away or is in another namespace is asked what it is attached to.
    pub(super) fn while_holding(mut self) -> Self {
        self.uses.retain(|(_, reason)| *reason != Reason::ThisRun);
        for (device, behind) in self.loops.iter_mut().filter(|(_, behind)| behind.is_none()) {
            *behind = match File::open(device.path()).and_then(|file| ioctl::loop_backing(&file)) {
                Ok([filesystem, inode, 0]) => Some(Object::File { filesystem, inode }),
                Ok([_, _, number]) => Some(Object::Device(number)),
                Err(_) => None,
            };
        }
        self
    }

    pub(super) fn check(&self, node: &Node) -> Result<()> {
        if !self.is_complete {
            return Err(Error::input(format!("cannot tell whether {} is in use", node.path.display()))
                .fix("mount /proc, and try again"));
        }
        let refusal = match &node.block {
            Some(block) => self.refusal(block),
            None => {
                self.reason(Object::of(&node.metadata), None).map(|reason| Refusal::of(&node.path, reason))
            }
        };
        refusal.map_or(Ok(()), |refusal| Err(refusal.into_error(&node.path)))
    }

    /// The first reason not to write to `block`.
    pub fn refusal(&self, block: &Block) -> Option<Refusal> {
        let disk = block.disk();
        if let Some((folder, _)) = self.results.as_ref().filter(|(_, drives)| drives.contains(&disk)) {
            return Some(Refusal::of(&disk.path(), Reason::HoldsResults(folder.clone())));
        }
        let read_only = || block.flag("ro").then(|| Refusal::of(&block.path(), Reason::ReadOnly));
        self.in_use(block, None).or_else(read_only)
    }

    /// `through` is the loop device by which we came to `block`, which is no reason to refuse it.
    fn in_use(&self, block: &Block, through: Option<&Block>) -> Option<Refusal> {
        let disk = block.disk();
        let overlapping =
            if block.is_partition() { vec![block.clone(), disk.clone()] } else { block.with_partitions() };
        let direct = overlapping.iter().find_map(|part| {
            let listed = part.number().and_then(|number| self.reason(Object::Device(number), through));
            Some(Refusal::of(&part.path(), listed.or_else(|| claimed_in_kernel(part))?))
        });
        direct.or_else(|| self.below_loop(&disk))
    }

    fn below_loop(&self, disk: &Block) -> Option<Refusal> {
        let behind = self.loops.iter().find(|(device, _)| device == disk)?.1?;
        let backing = disk.backing_file()?;
        match (self.reason(behind, Some(disk)), behind) {
            (Some(Reason::BacksLoop(other)), _) => {
                Some(Refusal::of(&disk.path(), Reason::SharesBacking { other, backing }))
            }
            (Some(reason), _) => Some(Refusal::of(&backing, reason)),
            (None, Object::Device(number)) => self.in_use(&Block::numbered(number)?, Some(disk)),
            (None, Object::File { .. }) => None,
        }
    }

    fn reason(&self, object: Object, through: Option<&Block>) -> Option<Reason> {
        let listed = self.uses.iter().find(|(used, _)| *used == object).map(|(_, reason)| reason.clone());
        let device =
            self.loops.iter().find(|(device, behind)| *behind == Some(object) && Some(device) != through);
        device.map(|(device, _)| Reason::BacksLoop(device.path())).or(listed)
    }
}

fn mounted(mounts: &[Mount], reason: impl Fn(&Mount) -> Reason) -> Vec<(Object, Reason)> {
    let objects = |mount: &Mount| {
        let devices = mount.devices().into_iter().filter_map(|block| block.number()).map(Object::Device);
        // EROFS mounts an image file without a loop device.
        let image = (mount.filesystem == "erofs").then(|| Object::at(&mount.source)).flatten();
        devices.chain(image).map(|object| (object, reason(mount))).collect::<Vec<_>>()
    };
    mounts.iter().flat_map(objects).collect()
}

fn mounted_elsewhere() -> Vec<(Object, Reason)> {
    let namespace = |process: &Path| fs::read_link(process.join("ns/mnt")).ok();
    let mut seen: HashSet<_> = namespace(Path::new("/proc/self")).into_iter().collect();
    let mut uses = Vec::new();
    for folder in entries("/proc") {
        let Ok(process) = last_part(&folder).parse() else { continue };
        if namespace(&folder).is_some_and(|namespace| seen.insert(namespace)) {
            let reason = |mount: &Mount| Reason::MountedElsewhere { point: mount.point.clone(), process };
            uses.extend(mounted(&Mount::seen_by(&folder), reason));
        }
    }
    uses
}

fn swap() -> Vec<(Object, Reason)> {
    let table = text("/proc/swaps").unwrap_or_default();
    let paths = table.lines().skip(1).filter_map(|line| line.split_whitespace().next()).map(unescape);
    paths.filter_map(|path| Some((Object::at(&path)?, Reason::Swap))).collect()
}

/// The `flock` locks on files and on the nodes in `/dev`, which is how runs of ours see each other.
fn locks() -> Vec<(Object, Reason)> {
    let nodes: Vec<_> = Block::listed_in("/sys/class/block")
        .iter()
        .filter_map(|block| fs::metadata(block.path()).ok())
        .collect();
    let table = text("/proc/locks").unwrap_or_default();
    let parse = |line: &str| {
        let [_, "FLOCK", _, _, process, place, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let [major, minor, inode] = place.split(':').collect::<Vec<_>>()[..] else { return None };
        let filesystem = makedev(u32::from_str_radix(major, 16).ok()?, u32::from_str_radix(minor, 16).ok()?);
        let inode = inode.parse().ok()?;
        let node = nodes.iter().find(|node| (node.dev(), node.ino()) == (filesystem, inode));
        Some((
            node.map_or(Object::File { filesystem, inode }, Object::of),
            lock_holder(process.parse().ok()?)?,
        ))
    };
    table.lines().filter_map(parse).collect()
}

/// `None` for a lock that is about to go: udev's, or that of a process that has died.
fn lock_holder(process: u32) -> Option<Reason> {
    if process == std::process::id() {
        return Some(Reason::ThisRun);
    }
    text(format!("/proc/{process}/cmdline"))?;
    match text(format!("/proc/{process}/comm"))? {
        program if program.contains("udev") => None,
        program if program.starts_with("ssdlab") => Some(Reason::OtherRun(process)),
        program => Some(Reason::Locked(Some(format!("{program} (process {process})")))),
    }
}

/// Arrays, volumes, pools, and filesystems that no mount table shows.
fn claimed_in_kernel(block: &Block) -> Option<Reason> {
    if let Some(holder) = block.holders().first() {
        let name = holder.text("dm/name").unwrap_or_else(|| holder.path().display().to_string());
        let kind = match holder.text("dm/uuid").unwrap_or_default() {
            _ if holder.folder.join("md").exists() => "md array",
            uuid if uuid.starts_with("LVM-") => "LVM volume",
            uuid if uuid.starts_with("CRYPT-") => "encrypted volume",
            _ if holder.folder.join("dm").exists() => "device-mapper volume",
            _ => "device",
        };
        return Some(Reason::Member(format!("the {kind} {name}")));
    }
    let facts = udev::Facts::of(block);
    let pool = facts.get("ID_FS_LABEL").filter(|_| facts.get("ID_FS_TYPE") == Some("zfs_member"));
    if let Some(pool) = pool.filter(|pool| Path::new("/proc/spl/kstat/zfs").join(pool).exists()) {
        return Some(Reason::Member(format!("the ZFS pool {pool}")));
    }
    let btrfs = entries("/sys/fs/btrfs").into_iter().map(|pool| pool.join("devices"));
    let mut live =
        ["ext4", "xfs", "f2fs", "erofs"].iter().map(|kind| Path::new("/sys/fs").join(kind)).chain(btrfs);
    live.any(|folder| folder.join(block.name()).exists()).then_some(Reason::MountedUnseen)
}
