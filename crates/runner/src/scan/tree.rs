//! Visits all that is below a folder, however deep. Links are not followed, and no other filesystem is entered.

use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use ssdlab_model::result::SkipCause;
use ssdlab_model::units::Bytes;

use super::folder::{Folder, FolderId};

/// A process may have as few as 256 files open, so the folders further up are closed, and opened again on the way back.
const MOST_OPEN: usize = 32;

/// What a name in a folder turns out to be.
pub(super) enum Entry {
    File {
        length: u64,
    },
    Folder,
    Hindered(SkipCause),
    /// A link, a pipe or a device, which holds no data of the drive's.
    Special,
}

/// A name in a folder. What the listing says of its kind is all that is known if it cannot be examined.
pub(super) struct Listed {
    pub name: OsString,
    pub is_folder: bool,
}

pub(super) enum Met<'a> {
    File { folder: &'a Folder, name: &'a OsStr, length: u64 },
    Hindered { is_folder: bool, why: SkipCause },
    Failed { is_folder: bool, error: io::Error },
}

struct Level {
    folder: Option<Folder>,
    id: FolderId,
    /// The next one last.
    left: Vec<Listed>,
}

/// In the order of their names. `visit` gets each path below `root`, which is empty for that itself.
pub(super) fn walk(root: &Path, mut visit: impl FnMut(&Path, Met) -> ControlFlow<()>) -> ControlFlow<()> {
    let (mut levels, mut path) = (Vec::new(), PathBuf::new());
    if let Err(error) = descend(Folder::open(root), &mut levels) {
        visit(&path, Met::Failed { is_folder: true, error })?;
    }
    while let Some(level) = levels.last_mut() {
        let Some(Listed { name, is_folder }) = level.left.pop() else {
            ascend(&mut levels);
            path.pop();
            continue;
        };
        path.push(&name);
        match level.folder.as_ref().map(|folder| (folder, folder.examine(&name))) {
            Some((folder, Ok(Entry::File { length }))) => {
                visit(&path, Met::File { folder, name: &name, length })?
            }
            Some((folder, Ok(Entry::Folder))) => {
                let (inner, depth) = (folder.enter(&name), levels.len());
                if let Err(error) = descend(inner, &mut levels) {
                    visit(&path, Met::Failed { is_folder: true, error })?;
                }
                if levels.len() > depth {
                    continue;
                }
            }
            Some((_, Ok(Entry::Hindered(why)))) => visit(&path, Met::Hindered { is_folder, why })?,
            Some((_, Ok(Entry::Special))) => {}
            Some((_, Err(error))) => visit(&path, Met::Failed { is_folder, error })?,
            None => visit(&path, Met::Hindered { is_folder, why: SkipCause::Gone })?,
        }
        path.pop();
    }
    ControlFlow::Continue(())
}

/// A folder whose listing fails is still entered, for the names that came before the failure.
fn descend(folder: io::Result<Folder>, levels: &mut Vec<Level>) -> io::Result<()> {
    let (folder, mut left) = (folder?, Vec::new());
    let listed = folder.list(&mut left);
    left.sort_unstable_by(|a, b| b.name.cmp(&a.name));
    if let Some(far_up) = levels.len().checked_sub(MOST_OPEN) {
        levels[far_up].folder = None;
    }
    levels.push(Level { id: folder.id(), folder: Some(folder), left });
    listed
}

/// A folder that was moved meanwhile leads up to another parent, which is not taken for its own.
fn ascend(levels: &mut Vec<Level>) {
    let done = levels.pop().and_then(|level| level.folder);
    if let Some(above) = levels.last_mut().filter(|above| above.folder.is_none()) {
        above.folder = done.and_then(|done| done.parent().ok()).filter(|parent| parent.id() == above.id);
    }
}

pub fn bytes_in(folder: &Path) -> Bytes {
    let mut total = 0u64;
    let _ = walk(folder, |_, met| {
        if let Met::File { length, .. } = met {
            total = total.saturating_add(length);
        }
        ControlFlow::Continue(())
    });
    Bytes(total)
}
