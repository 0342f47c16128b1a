//! The files and folders to copy: a generated tree, or a listing of the user's.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::{Bytes, thousands};
use walkdir::{DirEntry, WalkDir};

const MAX_ENTRIES: usize = 1_000_000;
/// What a filesystem is taken to round each file and folder up to.
pub(super) const BLOCK: u64 = 4096;
/// The standard deviation of the logarithm of the sizes: most files are small, and most bytes in large ones.
const SPREAD: f64 = 2.0;

#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// The user's folder; `None` if the contents are generated.
    pub root: Option<PathBuf>,
    /// Relative, with parents first.
    pub folders: Vec<PathBuf>,
    pub files: Vec<(PathBuf, u64)>,
    /// Links, devices and the like.
    pub left_out: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub bytes: Bytes,
    pub files: u32,
    pub folders: u32,
    pub largest: Bytes,
}

impl Shape {
    /// The same proportions in no more than `room`.
    pub fn within(self, room: Bytes) -> Self {
        let needed = self.bytes.0 as f64 + (f64::from(self.files) + f64::from(self.folders)) * BLOCK as f64;
        let scale = |value: u64| (value as f64 * (room.0 as f64 / needed).min(1.0)) as u64;
        Self {
            bytes: Bytes(scale(self.bytes.0)),
            files: (scale(self.files.into()) as u32).max(1),
            folders: scale(self.folders.into()) as u32,
            largest: Bytes(scale(self.largest.0)),
        }
    }
}

impl Tree {
    /// The same for every drive, so that their figures compare.
    pub fn generated(shape: Shape) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut folders: Vec<PathBuf> = Vec::new();
        for index in 0..(shape.folders as usize).min(MAX_ENTRIES) {
            let parent = (index >= 8).then(|| folders[random.random_range(0..index / 4)].clone());
            folders.push(parent.unwrap_or_default().join(format!("folder-{index}")));
        }
        let sizes = sizes(shape, &mut random);
        let count = sizes.len();
        // A copy finishes one folder before it begins the next.
        let place = |(index, size): (usize, u64)| {
            let folder = folders.get(index * folders.len() / count).cloned().unwrap_or_default();
            (folder.join(format!("file-{index}")), size)
        };
        let files = sizes.into_iter().enumerate().map(place).collect();
        Self { root: None, folders, files, left_out: 0 }
    }

    /// Follows no link.
    pub fn listed(root: &Path, cancel: &Cancel) -> Result<Self> {
        let unreadable = |path: &Path, cause: String| {
            Error::input(format!("cannot list {}: {cause}", path.display()))
                .fix("give a `source` folder that you can read")
        };
        let root = root.canonicalize().map_err(|cause| unreadable(root, cause.to_string()))?;
        let unlisted = |error: walkdir::Error| {
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            unreadable(error.path().unwrap_or(&root), cause)
        };
        let mut tree = Self::default();
        for entry in WalkDir::new(&root).min_depth(1).sort_by(listing_order) {
            cancel.check()?;
            let entry = entry.map_err(unlisted)?;
            let path = entry.path().strip_prefix(&root).unwrap_or(entry.path()).to_owned();
            match entry.file_type() {
                kind if kind.is_file() => tree.files.push((path, entry.metadata().map_err(unlisted)?.len())),
                kind if kind.is_dir() => tree.folders.push(path),
                _ => tree.left_out += 1,
            }
            if tree.files.len() + tree.folders.len() > MAX_ENTRIES {
                let limit = thousands(MAX_ENTRIES as u64);
                return Err(Error::input(format!(
                    "{} has more than {limit} files and folders",
                    root.display()
                ))
                .fix("give a smaller `source`"));
            }
        }
        if tree.bytes() == Bytes(0) {
            return Err(
                Error::input(format!("{} holds no data", root.display())).fix("give another `source`")
            );
        }
        Ok(Self { root: Some(root), ..tree })
    }

    pub fn bytes(&self) -> Bytes {
        Bytes(self.files.iter().map(|(_, size)| *size).fold(0, u64::saturating_add))
    }

    pub fn space_needed(&self) -> Bytes {
        let files = self.files.iter().map(|(_, size)| size.div_ceil(BLOCK));
        Bytes(files.fold(self.folders.len() as u64, u64::saturating_add).saturating_mul(BLOCK))
    }

    pub fn largest(&self) -> Option<&(PathBuf, u64)> {
        self.files.iter().max_by_key(|(_, size)| *size)
    }
}

/// A folder's files by name, and then its folders from the last to the first. A result stores a hash of the files in
/// this order, so it cannot change.
fn listing_order(a: &DirEntry, b: &DirEntry) -> Ordering {
    match (a.file_type().is_dir(), b.file_type().is_dir()) {
        (false, false) => a.file_name().cmp(b.file_name()),
        (true, true) => b.file_name().cmp(a.file_name()),
        (a, b) => a.cmp(&b),
    }
}

/// They come to exactly `shape.bytes`, with the largest in the middle.
fn sizes(shape: Shape, random: &mut Xoshiro256PlusPlus) -> Vec<u64> {
    let files = u64::from(shape.files.max(1));
    let largest = shape.largest.0.clamp(shape.bytes.0.div_ceil(files), shape.bytes.0);
    let normal = |_| -> f64 { StandardNormal.sample(random) };
    let weights: Vec<f64> = (1..files).map(normal).map(|normal| (SPREAD * normal).exp()).collect();
    let (mut left, mut weight_left) = (shape.bytes.0 - largest, weights.iter().sum::<f64>());
    let mut sizes = Vec::new();
    for (weight, files_after) in weights.iter().zip((0..files - 1).rev()) {
        let least = left.saturating_sub(files_after.saturating_mul(largest));
        let size = ((left as f64 * weight / weight_left) as u64).min(largest).min(left).max(least);
        (left, weight_left) = (left - size, weight_left - weight);
        sizes.push(size);
    }
    sizes.insert(sizes.len() / 2, largest);
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSIC: Shape =
        Shape { bytes: Bytes(28_600_000_000), files: 9882, folders: 1247, largest: Bytes(6_000_000_000) };

    #[test]
    fn a_generated_tree_has_exactly_its_shape() {
        let tree = Tree::generated(CLASSIC);
        assert_eq!((tree.bytes(), tree.files.len(), tree.folders.len()), (CLASSIC.bytes, 9882, 1247));
        assert_eq!(tree.largest().unwrap().1, CLASSIC.largest.0);
        for (files, largest) in [(1, 5), (3, 1), (7, 5000), (2000, 10)] {
            let shape = Shape { bytes: Bytes(1000), files, folders: 0, largest: Bytes(largest) };
            assert_eq!(Tree::generated(shape).bytes(), Bytes(1000), "{shape:?}");
        }
    }

    #[test]
    fn a_shrunk_tree_fits() {
        for room in [Bytes::mib(8), Bytes::gib(1)] {
            let needed = Tree::generated(CLASSIC.within(room)).space_needed();
            assert!(needed <= room && needed.0 > room.0 / 10 * 9, "{needed} in {room}");
        }
        assert_eq!(CLASSIC.within(Bytes::gib(100)), CLASSIC);
    }
}
