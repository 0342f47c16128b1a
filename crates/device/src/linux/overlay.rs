//! What lies beneath a name in an overlay filesystem, and above a name in one of its layers.

use std::fs;
use std::path::{Path, PathBuf};

use super::mounts::Mount;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Beneath {
    /// The path is not in an overlay.
    Nothing,
    /// The same file in the topmost layer that has it.
    File(PathBuf),
    /// The layers were given by relative paths, or lie outside this container.
    Unknown,
}

pub(super) fn beneath(path: &Path) -> Beneath {
    let Some(mount) = Mount::of_path(path).filter(Mount::is_overlay) else { return Beneath::Nothing };
    let find = || {
        let real = path.canonicalize().ok()?;
        let inside = mount.root.join(real.strip_prefix(&mount.point).ok()?);
        let inside = inside.strip_prefix("/").ok()?;
        // A layer that cannot be seen may hold the file, and would hide those below it.
        let in_sight = mount.layers().into_iter().take_while(|layer| layer.is_absolute() && layer.is_dir());
        // An overlay that is mounted on one of its own layers leads back to itself.
        in_sight.map(|layer| layer.join(inside)).find(|file| file.exists()).filter(|file| *file != real)
    };
    find().map_or(Beneath::Unknown, Beneath::File)
}

/// The names under which overlays show the file at `path`.
pub(super) fn above(path: &Path) -> Vec<PathBuf> {
    let Ok(real) = fs::canonicalize(path) else { return Vec::new() };
    let mounts = Mount::seen_by("/proc/self").into_iter().filter(Mount::is_overlay);
    let names = mounts.flat_map(|mount| {
        let name = |layer: PathBuf| {
            let inside = Path::new("/").join(real.strip_prefix(layer).ok()?);
            Some(mount.point.join(inside.strip_prefix(&mount.root).ok()?))
        };
        mount.layers().into_iter().filter_map(name).collect::<Vec<_>>()
    });
    names.filter(|name| beneath(name) == Beneath::File(real.clone())).collect()
}
