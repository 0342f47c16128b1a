//! The guard: the only code that opens an existing file or device for writing.
//!
//! It refuses from the kernel's tables before it opens anything, asks for consent with the target
//! open only for reading, then takes an exclusive hold and looks at the tables once more.

mod footprint;
mod naming;
mod refusal;
mod usage;

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, OFlags, flock};
use rustix::process::{Flock, FlockType, fcntl_getlk};

use footprint::{Footprint, Loops};
pub(super) use naming::id_of;
use refusal::{Reason, Refusal};
pub(super) use usage::Usage;

use ssdlab_model::error::{Error, Result};

use super::node::Node;
use super::overlay;
use super::sysfs::Block;
use crate::Consent;
use crate::content::content_of;
use crate::place::cannot_open;

/// udev locks a drive while it probes it, and the kernel takes a moment to release a killed run's.
const PATIENCE: Duration = Duration::from_secs(2);

/// The proof that a device may be changed. It keeps others away from all that a change reaches.
pub(super) struct Hold {
    /// The other namespaces of an NVMe drive that the user has given up too.
    pub siblings: Vec<Block>,
    _handles: Vec<File>,
}

/// What the guard has opened for writing, with the locks that must live as long.
pub(super) enum Claimed {
    Drive { file: File, block: Block, hold: Hold },
    File { file: File, other_names: Vec<File> },
}

pub(super) fn claim(path: &Path, consent: &Consent) -> Result<Claimed> {
    let node = Node::at(path)?;
    let sequence = || node.block.as_ref().and_then(|block| block.disk().text("diskseq"));
    let checked = sequence();
    Usage::now(consent.results).check(&node)?;

    let reader = node.open(OFlags::RDONLY).map_err(|cause| cannot_open(&node.path, &cause))?;
    let stake = naming::stake(&node);
    if !consent.covers(&stake) {
        // Nobody should be asked for an ID, only to be refused after giving it.
        drop(seize(&node, OFlags::RDONLY)?);
        consent.ask(&stake, &content_of(&reader, 0, node.size()))?;
    }

    let file = seize(&node, OFlags::RDWR)?;
    Usage::while_holding(consent.results).check(&node)?;
    if sequence() != checked {
        return Err(Error::input(format!(
            "{} became another drive while it was checked",
            node.path.display()
        ))
        .fix("look at `ssdlab drives`, and try again"));
    }
    Ok(match node.block {
        Some(block) => Claimed::Drive { file, hold: hold_around(&block, consent)?, block },
        None => Claimed::File { file, other_names: hold_other_names(&node.path)? },
    })
}

/// Refuses to replace a file that is in use.
pub fn check_not_in_use(path: &Path) -> Result<()> {
    if let Some(refusal) = Usage::while_holding(None).refusal_of_file(path) {
        return Err(refusal.into_error(path));
    }
    match File::open(path).is_ok_and(|file| !lock(&file)) {
        true => Err(Refusal::of(path, Reason::Locked(None)).into_error(path)),
        false => Ok(()),
    }
}

/// Whether two files, folders or devices are the same storage, overlap, or lie one inside the other. Opens neither.
pub fn overlap(a: &Path, b: &Path) -> bool {
    let own = |path| Footprint::of_path(path, Loops::ByName);
    // Files of one filesystem never overlap each other, but each lies within whatever holds that filesystem.
    let around = |path: &Path| {
        let nearest =
            std::path::absolute(path).ok()?.ancestors().find_map(|folder| folder.metadata().ok())?;
        let block = Block::numbered(nearest.dev()).filter(|_| nearest.is_file() || nearest.is_dir())?;
        Some(Footprint::of_block(&block, Loops::ByName))
    };
    let lies_in = |inner, outer| around(inner).is_some_and(|around| around.overlaps(&own(outer)));
    own(a).overlaps(&own(b)) || lies_in(a, b) || lies_in(b, a)
}

/// An overlay and its layers each have their own locks on one file.
fn hold_other_names(file: &Path) -> Result<Vec<File>> {
    let mut names = Footprint::of_path(file, Loops::ByName).files;
    names.extend(names.last().map(|real| overlay::above(real)).unwrap_or_default());
    let nodes = names.iter().filter_map(|name| Node::at(name).ok());
    let mut seen = Vec::new();
    let distinct = nodes.filter(|node| {
        let id = (node.metadata.dev(), node.metadata.ino());
        let is_new = !seen.contains(&id);
        seen.push(id);
        is_new
    });
    // The first is the file itself.
    distinct.skip(1).map(|node| seize(&node, OFlags::RDONLY)).collect()
}

/// Holds what lies below a loop device, what overlaps the target, and each sibling namespace that
/// `--destroy` names.
fn hold_around(block: &Block, consent: &Consent) -> Result<Hold> {
    let mut handles = Vec::new();
    let mut backing = block.backing_file();
    // A backing file that was deleted has no name by which anyone else could open it.
    while let Some(below) = backing.and_then(|path| Node::at(&path).ok()) {
        // Partitions of one loop device share it, and may be members of one stripe.
        if !block.is_partition() {
            handles.push(seize(&below, OFlags::RDONLY)?);
        }
        backing = below.block.and_then(|block| block.backing_file());
    }
    for neighbour in neighbours(block) {
        // Without a node, nothing can mount it. It gets no lock, which would pass for one on the target.
        let Ok(node) = Node::at(&neighbour.path()) else { continue };
        match node.open(OFlags::RDONLY | OFlags::EXCL) {
            Err(cause) if cause.kind() == io::ErrorKind::ResourceBusy => {
                return Err(Refusal::beside(&node.path, Reason::Held(None)).into_error(&block.path()));
            }
            held => handles.extend(held),
        }
    }
    let mut siblings = block.sibling_namespaces();
    siblings.retain(|sibling| consent.ids.contains(&sibling.name()));
    for sibling in &siblings {
        let node = Node::at(&sibling.path())?;
        Usage::now(consent.results).check(&node)?;
        handles.push(seize(&node, OFlags::RDONLY)?);
    }
    Ok(Hold { siblings, _handles: handles })
}

/// The partitions and volumes that overlap `block`, and that the kernel would still let others claim.
fn neighbours(block: &Block) -> Vec<Block> {
    let own = Footprint::of_block(block, Loops::Asked);
    let mut all = Block::listed_in("/sys/class/block");
    all.retain(|other| {
        let is_related = |own: &Block| own == other || own.disk() == *other || *own == other.disk();
        !own.blocks.iter().any(is_related) && Footprint::of_block(other, Loops::ByName).overlaps(&own)
    });
    all
}

/// Opens `node` so that nothing can mount, assemble or claim it while the handle lives.
fn seize(node: &Node, access: OFlags) -> Result<File> {
    let flags = if node.block.is_some() { access | OFlags::EXCL } else { access };
    let start = Instant::now();
    loop {
        let reason = match node.open(flags) {
            Ok(file) if lock(&file) => return Ok(file),
            Ok(_) => Reason::Locked(None),
            Err(cause) if cause.kind() == io::ErrorKind::ResourceBusy => Reason::Held(None),
            Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy => Reason::Running,
            Err(cause) => return Err(cannot_open(&node.path, &cause)),
        };
        if start.elapsed() >= PATIENCE {
            // A ZFS pool shows in no table of the kernel's, so only its label can name the holder.
            let content = || Some(content_of(&node.open(OFlags::RDONLY).ok()?, 0, node.size()).to_string());
            let reason = if reason == Reason::Held(None) { Reason::Held(content()) } else { reason };
            return Err(Refusal::of(&node.path, reason).into_error(&node.path));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// False if another program has a lock of either kind; virtual machines and databases use `fcntl`'s.
fn lock(file: &File) -> bool {
    let taken = flock(file, FlockOperation::NonBlockingLockExclusive) == Err(rustix::io::Errno::WOULDBLOCK);
    let foreign = || fcntl_getlk(file, &Flock::from(FlockType::WriteLock)).is_ok_and(|other| other.is_some());
    // NFS makes one kind of lock out of the other, and would show us our own.
    let on_nfs = rustix::fs::fstatfs(file).is_ok_and(|facts| facts.f_type == rustix::fs::NFS_SUPER_MAGIC);
    !taken && (on_nfs || !foreign())
}
