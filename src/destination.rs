//! Writes an exported file whole or not at all, and never over a result or a device.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::result::JOURNAL_FILE;

/// Creates the folders above `path`, and replaces an ordinary file that is there.
pub(crate) fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    check_folder(folder)?;
    let refusal = |what: &str| {
        Err(Error::input(format!("{} {what}", path.display())).fix("name another file with --out"))
    };
    let is_result_page = path.ends_with("report.html") && folder.join(JOURNAL_FILE).exists();
    match path.metadata() {
        Ok(found) if found.is_dir() => return refusal("is a folder"),
        Ok(found) if !found.is_file() => return refusal("is not an ordinary file"),
        _ if path.ends_with(JOURNAL_FILE) || is_result_page || is_journal(path) => {
            return refusal("belongs to a result, and results are never overwritten");
        }
        _ => {}
    }
    replace(folder, path, content).map_err(|cause| {
        let text = format!("cannot write {}: {cause}", path.display());
        let is_refused = matches!(
            cause.kind(),
            io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound | io::ErrorKind::ReadOnlyFilesystem
        );
        let error = if is_refused { Error::input(text) } else { Error::failed(text) };
        error.fix("choose a folder that you may write to and that has room")
    })
}

/// Refuses a place that is neither a folder nor free for one, and anything under `/dev`.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let Some(existing) = absolute.ancestors().find_map(|place| place.canonicalize().ok()) else {
        return Ok(());
    };
    let what = match () {
        () if !existing.is_dir() => "is not a folder",
        () if existing.starts_with("/dev") && !existing.starts_with("/dev/shm") => "is for devices",
        () => return Ok(()),
    };
    Err(Error::input(format!("{} {what}", existing.display())).fix("name another place with --out"))
}

fn is_journal(path: &Path) -> bool {
    const MARK: &[u8] = b"ssdlab_journal";
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
    read.is_ok() && start.windows(MARK.len()).any(|bytes| bytes == MARK)
}

fn replace(folder: &Path, path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
