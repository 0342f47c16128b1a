//! Looks at what a filesystem holds without making it write: even a time of access can land on a fake drive's files.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

use ssdlab_model::units::Bytes;

use super::platform;

/// A walk ends after this many entries, so that it ends at once.
const MOST_ENTRIES: usize = 5000;
/// A shorter file says little about a drive's speed.
const LARGE_FILE: Bytes = Bytes::mib(16);

/// What Windows, macOS, Linux and Android put at the top of a drive for their own use.
const HOUSEKEEPING: [&str; 14] = [
    "System Volume Information",
    ".fseventsd",
    ".Spotlight-V100",
    ".TemporaryItems",
    ".DocumentRevisions-V100",
    ".metadata_never_index",
    ".com.apple.timemachine.donotpresent",
    ".VolumeIcon.icns",
    "._.",
    "._.Trashes",
    ".journal",
    ".journal_info_block",
    "aquota.user",
    "aquota.group",
];
/// The files that all those may hold.
const MOST_HOUSEKEEPING: u64 = 256;
/// Folders of theirs that can also hold deleted or recovered files. Linux desktops add `.Trash-UID`.
const BINS: [&str; 6] = ["lost+found", "$RECYCLE.BIN", "RECYCLER", ".Trashes", ".Trash", "LOST.DIR"];
/// A bin's own records are smaller than this, and a photo in it is larger.
const LEAST_IN_A_BIN: Bytes = Bytes::kib(64);
/// What file managers leave in any folder that they show.
const VIEW_SETTINGS: [&str; 3] = [".DS_Store", "desktop.ini", "Thumbs.db"];

fn is_among(names: &[&str], name: &OsStr) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Whether the filesystem at `root` holds a user's file, other than the one at `target`.
pub(super) fn any_file(root: &Path, target: &Path) -> bool {
    let depth = target.strip_prefix(root).map_or(0, |below| below.components().count());
    let has_housekeeping = HOUSEKEEPING.iter().chain(&BINS[1..]).any(|name| root.join(name).exists());
    // Where a listing would be recorded, the filesystem's counts may show without one that files are there.
    let is_in_use =
        platform::looks_used(root, depth as u64 + if has_housekeeping { MOST_HOUSEKEEPING } else { 0 });
    let (mut folders, mut bins, mut seen) = (vec![root.to_owned()], Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        if is_in_use && !platform::is_read_unnoticed(&folder) {
            return true;
        }
        let Some(entries) = entries(&folder) else { return true };
        for (path, metadata) in entries {
            let (name, is_at_top) = (path.file_name().unwrap_or_default(), folder == root);
            seen += 1;
            if is_at_top && (is_among(&BINS, name) || name.as_encoded_bytes().starts_with(b".Trash-")) {
                bins.push(path);
            } else if (is_at_top && is_among(&HOUSEKEEPING, name)) || is_among(&VIEW_SETTINGS, name) {
                continue;
            } else if metadata.is_dir() && seen < MOST_ENTRIES {
                folders.push(path);
            } else if path != target {
                return true;
            }
        }
    }
    bins.iter().flat_map(|bin| files(bin, false)).any(|(_, length)| length >= LEAST_IN_A_BIN)
}

/// The largest of the first few thousand files in `folder`, if it is large enough to time a drive by.
pub(super) fn large_file(folder: &Path, unnoticed: bool) -> Option<PathBuf> {
    let is_usable = |(path, length): &(PathBuf, Bytes)| {
        *length >= LARGE_FILE && (!unnoticed || platform::is_read_unnoticed(path)) && File::open(path).is_ok()
    };
    files(folder, unnoticed)
        .into_iter()
        .filter(is_usable)
        .max_by_key(|(_, length)| *length)
        .map(|(path, _)| path)
}

/// Plain files with their lengths, the nearest first.
fn files(top: &Path, unnoticed: bool) -> Vec<(PathBuf, Bytes)> {
    let (mut folders, mut files, mut seen) = (VecDeque::from([top.to_owned()]), Vec::new(), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MOST_ENTRIES) {
        if unnoticed && !platform::is_read_unnoticed(&folder) {
            continue;
        }
        for (path, metadata) in entries(&folder).into_iter().flatten() {
            seen += 1;
            if metadata.is_dir() {
                folders.push_back(path);
            } else if metadata.is_file() {
                files.push((path, Bytes(metadata.len())));
            }
        }
    }
    files
}

/// What a folder holds on its own filesystem, with no link followed. `None` if any of it cannot be read.
fn entries(folder: &Path) -> Option<Vec<(PathBuf, Metadata)>> {
    let mut found = Vec::new();
    for name in platform::names_in(folder, MOST_ENTRIES).ok()? {
        let path = folder.join(&name);
        let metadata = match path.symlink_metadata() {
            // The system may let no user look at its own folders.
            Err(_) if is_among(&HOUSEKEEPING, &name) || is_among(&BINS, &name) => continue,
            found => found.ok()?,
        };
        if !(metadata.is_dir() && platform::is_mount_point(&path)) {
            found.push((path, metadata));
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn holds_files(files: &[(&str, usize)]) -> bool {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("empty/inner")).unwrap();
        for (name, length) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, vec![1; *length]).unwrap();
        }
        any_file(root.path(), &root.path().join("target"))
    }

    #[test]
    fn what_systems_leave_on_a_drive_is_not_a_users_file() {
        assert!(!holds_files(&[
            ("System Volume Information/WPSettings.dat", 12),
            ("$Recycle.Bin/S-1-5-21/desktop.ini", 129),
            (".Spotlight-V100/Store-V2/store.db", 200_000),
            (".fseventsd/fseventsd-uuid", 36),
            (".Trash-1000/info/a.trashinfo", 70),
            ("empty/.DS_Store", 6148),
            ("target", 100),
        ]));
        for (name, length) in
            [("empty/inner/note", 0), (".hidden", 1), ("lost+found/#12", 100_000), ("a/.fseventsd/mine", 1)]
        {
            assert!(holds_files(&[(name, length)]), "{name}");
        }
    }
}
