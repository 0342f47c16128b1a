//! What is in use, from the kernel's tables, and whether a target is in its way.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::makedev;
use ssdlab_model::error::{Error, Result};

use super::super::mounts::{Mount, unescape};
use super::super::node::Node;
use super::super::sysfs::{Block, entries, text};
use super::super::udev;
use super::footprint::{FileId, Footprint, Loops};
use super::refusal::{Reason, Refusal};
use crate::decode::last_part;

/// What a table names.
#[derive(Debug, Clone, PartialEq)]
enum Object {
    Device(Block),
    Path(PathBuf),
    File(FileId),
}

struct Use {
    footprint: Footprint,
    reason: Reason,
}

/// One reading of the tables.
pub(in super::super) struct Usage {
    /// In the order in which they are worth naming.
    uses: Vec<Use>,
    /// The results' folder, and the whole disks below it.
    results: Option<(PathBuf, Vec<Block>)>,
    loops: Loops,
    is_complete: bool,
}

impl Usage {
    /// Opens no drive.
    pub fn now(results: Option<&Path>) -> Self {
        Self::read(results, Loops::ByName)
    }

    /// For the second look, at which our own lock is no obstacle.
    pub(super) fn while_holding(results: Option<&Path>) -> Self {
        let mut usage = Self::read(results, Loops::Asked);
        usage.uses.retain(|used| used.reason != Reason::ThisRun);
        usage
    }

    fn read(results: Option<&Path>, loops: Loops) -> Self {
        let ours = Mount::seen_by("/proc/self");
        let blocks = Block::listed_in("/sys/class/block");
        let attached = blocks.iter().filter(|block| !block.is_partition() && block.backing_file().is_some());
        let claimed = |block: &Block| Some((Object::Device(block.clone()), claimed_in_kernel(block)?));
        let listed = (attached
            .map(|device| (Object::Device(device.clone()), Reason::BacksLoop(device.path()))))
        .chain(mounted(&ours, |mount| Reason::Mounted(mount.point.clone())))
        .chain(mounted_elsewhere())
        .chain(swap())
        .chain(locks(&blocks, &ours))
        .chain(blocks.iter().filter_map(claimed));
        let mut seen = Vec::new();
        let uses = listed.filter_map(|(object, reason)| {
            // A drive with hundreds of mounts is followed down once.
            let key = (object.clone(), std::mem::discriminant(&reason));
            if seen.contains(&key) {
                return None;
            }
            seen.push(key);
            let footprint = match object {
                Object::Device(block) => Footprint::of_block(&block, loops),
                Object::Path(path) => Footprint::of_path(&path, loops),
                Object::File(file) => Footprint::of_file(file),
            };
            Some(Use { footprint, reason })
        });
        let results = results.map(|folder| (folder.to_owned(), disks_below(folder, 0)));
        Self { uses: uses.collect(), results, loops, is_complete: !ours.is_empty() }
    }

    pub(super) fn check(&self, node: &Node) -> Result<()> {
        if !self.is_complete {
            return Err(Error::input(format!("cannot tell whether {} is in use", node.path.display()))
                .fix("mount /proc, and try again"));
        }
        let refusal = match &node.block {
            Some(block) => self.refusal(block),
            None => self.refusal_of_file(&node.path),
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
        self.in_the_way(&Footprint::of_block(block, self.loops), &block.path()).or_else(read_only)
    }

    pub(super) fn refusal_of_file(&self, path: &Path) -> Option<Refusal> {
        self.in_the_way(&Footprint::of_path(path, self.loops), path)
    }

    fn in_the_way(&self, target: &Footprint, name: &Path) -> Option<Refusal> {
        // The layers that the target is made of use what lies below them for its sake.
        let is_own_layer = |Use { footprint, reason }: &Use| match (reason, footprint.blocks.first()) {
            (Reason::BacksLoop(_), Some(device)) => target.passes(device),
            (Reason::Member(_), Some(member)) => member.holders().iter().any(|holder| target.passes(holder)),
            _ => false,
        };
        let Use { footprint, reason } =
            self.uses.iter().find(|used| used.footprint.overlaps(target) && !is_own_layer(used))?;
        let is_related = |block: &Block| {
            target.blocks.iter().any(|own| own == block || own.disk() == *block || *own == block.disk())
        };
        let backing = target.files.first().map_or(name, PathBuf::as_path);
        Some(match (reason, &footprint.blocks[..]) {
            (Reason::BacksLoop(_), _) if target.blocks.is_empty() => Refusal::of(name, reason.clone()),
            (Reason::BacksLoop(other), [_, below @ ..]) => match below.iter().find(|block| is_related(block))
            {
                Some(block) => Refusal::of(&block.path(), reason.clone()),
                None if target.files.is_empty() => Refusal::beside(other, Reason::Attached),
                None => {
                    Refusal::of(name, Reason::SharesBacking { other: other.clone(), backing: backing.into() })
                }
            },
            (_, [used, ..]) if is_related(used) => Refusal::of(&used.path(), reason.clone()),
            (_, [used, ..]) => Refusal::beside(&used.path(), reason.clone()),
            (_, []) => Refusal::of(backing, reason.clone()),
        })
    }
}

/// The whole disks that what is written in `folder` passes through, down through loop devices too.
fn disks_below(folder: &Path, depth: usize) -> Vec<Block> {
    let devices = Mount::of_path(folder).map(Mount::possible_devices).unwrap_or_default();
    let mut disks = Vec::new();
    for footprint in devices.iter().map(|device| Footprint::of_block(device, Loops::ByName)) {
        disks.extend(footprint.blocks.iter().flat_map(Block::leaves));
        // A backing file's name can be hidden by the very filesystem that it holds.
        disks.extend(
            footprint.files.iter().filter(|_| depth < 4).flat_map(|file| disks_below(file, depth + 1)),
        );
    }
    disks
}

fn mounted(mounts: &[Mount], reason: impl Fn(&Mount) -> Reason) -> Vec<(Object, Reason)> {
    let objects = |mount: &Mount| {
        let devices = mount.devices().into_iter().map(Object::Device);
        // EROFS mounts an image file without a loop device.
        let image = (mount.filesystem == "erofs").then(|| Object::Path(mount.source.clone()));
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
    paths.map(|path| (Object::Path(path), Reason::Swap)).collect()
}

/// The `flock` locks on files and on the nodes in `/dev`, which is how runs of ours see each other.
fn locks(blocks: &[Block], mounts: &[Mount]) -> Vec<(Object, Reason)> {
    let nodes: Vec<_> =
        blocks.iter().filter_map(|block| Some((block, fs::metadata(block.path()).ok()?))).collect();
    let table = text("/proc/locks").unwrap_or_default();
    let parse = |line: &str| {
        let [_, "FLOCK", _, _, process, place, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let [major, minor, inode] = place.split(':').collect::<Vec<_>>()[..] else { return None };
        let filesystem = makedev(u32::from_str_radix(major, 16).ok()?, u32::from_str_radix(minor, 16).ok()?);
        let inode = inode.parse().ok()?;
        let object = match nodes.iter().find(|(_, node)| (node.dev(), node.ino()) == (filesystem, inode)) {
            Some((block, _)) => Object::Device((*block).clone()),
            // The table gives an overlay's own numbers, so the file beneath is found through the holder.
            None if mounts.iter().any(|mount| mount.is_overlay() && mount.number == filesystem) => {
                locked_by(process, place).map_or(Object::File(FileId::veiled(inode)), Object::Path)
            }
            None => Object::File(FileId::numbered(filesystem, inode)),
        };
        Some((object, lock_holder(process.parse().ok()?)?))
    };
    table.lines().filter_map(parse).collect()
}

/// The descriptor through which a process holds the lock at `place`, if we may look.
fn locked_by(process: &str, place: &str) -> Option<PathBuf> {
    let holds_it = |facts: &PathBuf| text(facts).is_some_and(|facts| facts.contains(&format!(" {place} ")));
    let facts = entries(format!("/proc/{process}/fdinfo")).into_iter().find(holds_it)?;
    Some(format!("/proc/{process}/fd/{}", last_part(&facts)).into())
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
