//! Copies a directory as a step of a test.

mod destination;
mod modelled;
pub(crate) mod system;
pub(crate) mod transfer;
pub(crate) mod tree;
pub(crate) mod watch;

use std::path::Path;
use std::sync::Arc;

use ssdlab_device::{Space, Volume};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{CopySource, Tag};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, CopyFacts, Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, thousands};

use super::estimate::Estimator;
use super::{Conditions, Estimate, OnPause, Runner, Walk};
use destination::Destination;
use tree::{Shape, Tree};

/// Less than this is all overhead.
const LEAST_ROOM: Bytes = Bytes::mib(1);
/// A copy leaves one part in this many of the free space free.
const LEFT_FREE_ONE_IN: u64 = 10;

/// What a filesystem may write besides the data: the first is for each file and folder, for its inode, its
/// entry and their copies in the journal; the second is for the bitmaps and the commits of all.
const METADATA_EACH: Bytes = Bytes::kib(32);
const METADATA_IN_ALL: Bytes = Bytes::mib(16);

/// What decides the work of a copy: how many folders it has, and the lengths of its files. No name goes into it.
fn fingerprint(tree: &Tree) -> String {
    let mut lengths: Vec<u64> = tree.files.iter().map(|(_, length)| *length).collect();
    lengths.sort_unstable();
    lengths.push(tree.folders.len() as u64);
    let bytes: Vec<u8> = lengths.into_iter().flat_map(u64::to_le_bytes).collect();
    format!("{:016x}", twox_hash::XxHash3_64::oneshot(&bytes))
}

/// The most that a copy may take on this target.
fn room(target: &TargetInfo) -> Result<Bytes> {
    let ([member], TargetKind::Folder) = (&target.members[..], target.kind) else {
        return Ok(target.capacity);
    };
    let Space { free, usable, .. } = Volume::of(&member.path()).space()?;
    let asked = if target.size_asked { target.capacity.0 } else { u64::MAX };
    Ok(Bytes(asked.min(usable.0).min(free.0 - free.0 / LEFT_FREE_ONE_IN)))
}

/// The tree, with a note if it is not all that was asked for.
fn tree_of(source: &CopySource, room: Bytes, cancel: &Cancel) -> Result<(Tree, Option<String>)> {
    match *source {
        CopySource::Folder(ref folder) => {
            let tree = Tree::listed(folder, cancel)?;
            let note = format!("Links and special files left out of the copy: {}.", thousands(tree.left_out));
            let note = (tree.left_out > 0).then_some(note);
            Ok((tree, note))
        }
        CopySource::Generated { bytes, files, folders, largest } => {
            let shape = Shape { bytes, files, folders, largest }.within(room);
            let (from, to) = (bytes.decimal(), shape.bytes.decimal());
            let note =
                format!("The tree was shrunk from {from} to {to}, to fit the target's size and free space.");
            Ok((Tree::generated(shape), (shape.bytes < bytes).then_some(note)))
        }
    }
}

fn halves(tag: &Tag) -> [Tag; 2] {
    let half = |id: &str, label: String| Tag { id: format!("{}_{id}", tag.id), label, ..tag.clone() };
    [half("write", tag.label.clone()), half("read", format!("{}: reading the largest file", tag.label))]
}

impl Runner<'_> {
    pub(super) fn run_copy(&mut self, tag: &Tag, source: &CopySource) -> Result<()> {
        let (target, tags) = (&self.target.info, halves(tag));
        let folder = self.target.folder().and_then(|folder| folder.canonicalize().ok());
        if folder.is_none() && target.kind != TargetKind::Simulated {
            let activity = Activity::Copy(CopyFacts::default());
            return self.skip(&tags[0], activity, Skip::NeedsFolder);
        }
        let source_folder =
            if let CopySource::Folder(source) = source { source.canonicalize().ok() } else { None };
        if folder.as_ref().zip(source_folder).is_some_and(|(folder, source)| folder.starts_with(source)) {
            return self.skip(&tags[0], Activity::Copy(CopyFacts::default()), Skip::TargetInsideSource);
        }
        folder.as_deref().inspect(|folder| Destination::remove_abandoned(folder));
        let room = room(target)?;
        let (tree, note) = tree_of(source, room, self.controls.cancel)?;
        let facts = CopyFacts {
            files: tree.files.len() as u64,
            folders: tree.folders.len() as u64,
            source: tree.root.as_ref().map(|root| root.display().to_string()),
            fingerprint: tree.root.is_some().then(|| fingerprint(&tree)),
            source_wait: None,
            same_filesystem: matches!((&tree.root, &folder), (Some(a), Some(b)) if system::same_filesystem(a, b)),
            modelled: folder.is_none(),
            notes: note
                .into_iter()
                .chain(system::NOTE.filter(|_| folder.is_some()).map(str::to_owned))
                .collect(),
        };
        if room < LEAST_ROOM || tree.space_needed() > room || tree.bytes() == Bytes(0) {
            let needed = tree.space_needed().max(LEAST_ROOM);
            return self.skip(&tags[0], Activity::Copy(facts), Skip::NoRoomToCopy { needed, room });
        }
        // The system makes a real copy's writes, so they cannot be stopped at a limit: all of it must fit.
        let besides_data = tree.space_needed().0 - tree.bytes().0 + metadata(&tree, target).0;
        if tree.bytes().0 + besides_data > self.spending.may_write().0 {
            return Err(Error::interrupted());
        }
        self.spending.written.0 += besides_data;
        match folder {
            Some(folder) => self.copy_files(&tags, Arc::new(tree), &folder, facts),
            None => self.model_copy(&tags, &tree, facts),
        }
    }

    fn copy_files(
        &mut self,
        [write, read]: &[Tag; 2],
        tree: Arc<Tree>,
        folder: &Path,
        facts: CopyFacts,
    ) -> Result<()> {
        let failure = |cause: std::io::Error| {
            Error::failed(format!("cannot copy into {}: {cause}", folder.display()))
                .fix("check the folder's permissions and free space")
        };
        // Whichever thread is the last to use the folder removes it, so a stuck one does not hold this one.
        let destination = Arc::new(Destination::create(folder).map_err(failure)?);
        let copied = self.copy_into(&destination, [write, read], &tree, facts, failure);
        let removed = self.controls.cancel.outlast(None, move || drop(destination));
        copied.and(removed)
    }

    fn copy_into(
        &mut self,
        destination: &Arc<Destination>,
        [write, read]: [&Tag; 2],
        tree: &Arc<Tree>,
        facts: CopyFacts,
        failure: impl Fn(std::io::Error) -> Error + Copy,
    ) -> Result<()> {
        let (root, seed) = (destination.root(), self.next_seed());
        // What others have left unwritten must not be charged to the copy.
        let synced = root.clone();
        let sync = move || system::Durability::of(&synced).and_then(system::Durability::finish);
        self.controls.cancel.outlast(None, sync)?.map_err(failure)?;
        self.record(write, Activity::Copy(facts.clone()), &Conditions::default(), |recording| {
            let (tree, destination) = (Arc::clone(tree), Arc::clone(destination));
            let copy = move |progress: &_| transfer::copy(&tree, &destination.root(), seed, progress);
            let waited = watch::watch(recording, Op::Write, copy)?;
            recording.measurement.activity =
                Activity::Copy(CopyFacts { source_wait: Some(waited), ..facts.clone() });
            Ok(())
        })?;
        if self.on_pause == OnPause::Dropped {
            return Ok(());
        }

        let Some((name, size)) = tree.largest() else { return Ok(()) };
        self.drop_cache()?;
        let Some(file) = system::open_uncached(&root.join(name)).map_err(failure)? else {
            return self.skip(read, Activity::Copy(facts), Skip::StaysInCache);
        };
        self.record(read, Activity::Copy(facts), &Conditions::default(), |recording| {
            recording.measurement.evidence.unwritten_percent = Some(0.0);
            let size = *size;
            watch::watch(recording, Op::Read, move |progress| transfer::read_back(&file, size, progress))
        })
        .map(drop)
    }
}

fn metadata(tree: &Tree, target: &TargetInfo) -> Bytes {
    let entries = (tree.files.len() + tree.folders.len()) as u64;
    match target.kind {
        TargetKind::Simulated => Bytes(0),
        _ => Bytes(METADATA_IN_ALL.0 + entries * METADATA_EACH.0),
    }
}

pub(super) fn estimate(source: &CopySource, estimator: &Estimator) -> Estimate {
    let target = estimator.target;
    let Ok((tree, _)) = room(target).and_then(|room| tree_of(source, room, &Cancel::default())) else {
        return Estimate::default();
    };
    estimator.transfer(Bytes(tree.largest().map_or(0, |(_, size)| *size)), tree.space_needed())
        + Estimate { writes: metadata(&tree, target), ..Estimate::default() }
}
