//! The copy itself, and the read that follows it. Both go through the page cache, as a file manager does.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Instant;

use ssdlab_device::io::Pattern;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Data;
use ssdlab_model::units::Nanos;

use super::system;
use super::tree::Tree;
use crate::engine::of_target;

const CHUNK: usize = 1 << 20;
/// How many chunks the source may be ahead.
const AHEAD: usize = 32;
/// One generated file in this many is half zeros, unless it is the largest.
const COMPRESSIBLE_ONE_IN: usize = 10;

/// What one thread has moved, for another to watch.
#[derive(Default)]
pub(crate) struct Progress {
    calls: AtomicU64,
    bytes: AtomicU64,
    pub stop: Cancel,
}

impl Progress {
    pub fn add(&self, bytes: usize) -> Result<()> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        self.stop.check()
    }

    pub fn so_far(&self) -> Traffic {
        Traffic { ios: self.calls.load(Ordering::Relaxed), bytes: self.bytes.load(Ordering::Relaxed) }
    }
}

/// A buffer, and how much of it is the file's next bytes.
type Chunk = (Vec<u8>, usize);

/// Returns once all is durable, with the time that it waited for the source.
pub(super) fn copy(tree: &Tree, to: &Path, seed: u64, progress: &Progress) -> Result<Nanos> {
    let (filled, chunks) = mpsc::sync_channel(AHEAD);
    let (emptied, spare) = mpsc::sync_channel(AHEAD);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if let Err(error) = supply(tree, seed, &filled, &spare) {
                let _ = filled.send(Err(error));
            }
        });
        write(tree, to, chunks, emptied, progress)
    })
}

fn supply(
    tree: &Tree,
    seed: u64,
    filled: &SyncSender<Result<Chunk>>,
    spare: &Receiver<Vec<u8>>,
) -> Result<()> {
    let mut pattern = Pattern::new(seed);
    let largest = tree.largest().map_or(0, |(_, size)| *size);
    for (index, (name, size)) in tree.files.iter().enumerate() {
        let path = tree.root.as_ref().map(|root| root.join(name));
        let unreadable = |cause: io::Error| {
            Error::failed(format!("cannot read {}: {cause}", path.as_ref().unwrap_or(name).display()))
                .because(&cause)
                .fix("give a `source` that you can read, and that does not change meanwhile")
        };
        let mut file = path.as_deref().map(system::open_source).transpose().map_err(unreadable)?;
        let is_compressible = index % COMPRESSIBLE_ONE_IN == 1 && *size < largest;
        let data = if is_compressible { Data::Compressible(50) } else { Data::Random };
        for done in (0..*size).step_by(CHUNK) {
            let length = (size - done).min(CHUNK as u64) as usize;
            let mut buffer = spare.try_recv().unwrap_or_else(|_| vec![0; CHUNK]);
            match &mut file {
                Some(file) => file.read_exact(&mut buffer[..length]).map_err(unreadable)?,
                None => pattern.fill(&mut buffer[..length.next_multiple_of(4096)], data),
            }
            if filled.send(Ok((buffer, length))).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn write(
    tree: &Tree,
    to: &Path,
    chunks: Receiver<Result<Chunk>>,
    emptied: SyncSender<Vec<u8>>,
    progress: &Progress,
) -> Result<Nanos> {
    let failure = |cause: io::Error| {
        of_target(Error::failed(format!("the copy into {} failed: {cause}", to.display())), &cause)
            .fix("check the free space, the drive's health and the kernel's log")
    };
    let durability = system::Durability::of(to).map_err(failure)?;
    for folder in &tree.folders {
        progress.stop.check()?;
        fs::create_dir(to.join(folder)).map_err(failure)?;
    }
    let mut waited = Nanos::ZERO;
    for (name, size) in &tree.files {
        progress.stop.check()?;
        let mut file = File::create_new(to.join(name)).map_err(failure)?;
        for _ in 0..size.div_ceil(CHUNK as u64) {
            let asked = Instant::now();
            let (buffer, length) =
                chunks.recv().map_err(|_| Error::failed("the copy's source ended early"))??;
            waited += asked.elapsed().into();
            file.write_all(&buffer[..length]).map_err(failure)?;
            let _ = emptied.try_send(buffer);
            progress.add(length)?;
        }
        durability.file_written(&file).map_err(failure)?;
    }
    durability.finish().map_err(failure)?;
    Ok(waited)
}

pub(super) fn read_back(mut file: &File, size: u64, progress: &Progress) -> Result<()> {
    let mut buffer = vec![0; CHUNK];
    for done in (0..size).step_by(CHUNK) {
        let length = (size - done).min(CHUNK as u64) as usize;
        file.read_exact(&mut buffer[..length]).map_err(|cause| {
            of_target(Error::failed(format!("cannot read the copy back: {cause}")), &cause)
                .fix("check the drive's health and the kernel's log")
        })?;
        progress.add(length)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_copied_byte_for_byte() {
        let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::create_dir_all(from.path().join("a/empty")).unwrap();
        let files = [("a/large", 2 * CHUNK + 5), ("a/nothing", 0), ("small", 3)];
        let content = |size: usize| (0..size).map(|index| (index % 251) as u8).collect::<Vec<u8>>();
        files.iter().for_each(|(name, size)| fs::write(from.path().join(name), content(*size)).unwrap());
        let (tree, progress) = (Tree::listed(from.path(), &Cancel::default()).unwrap(), Progress::default());
        copy(&tree, to.path(), 0, &progress).unwrap();
        assert!(files.iter().all(|(name, size)| fs::read(to.path().join(name)).unwrap() == content(*size)));
        assert!(to.path().join("a/empty").is_dir());
        assert_eq!(progress.so_far().bytes, 2 * CHUNK as u64 + 8);
    }
}
