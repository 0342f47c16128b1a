//! Tells devices from files by their names alone, and converts text for the system's calls.

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Whether `path` is a drive, a volume or anything else that is not in a filesystem. Opens nothing.
pub(crate) fn names_device(path: &Path) -> bool {
    device_name(path).is_some()
}

/// The N of `\\.\PhysicalDriveN`.
pub(super) fn drive_number(path: &Path) -> Option<u32> {
    device_name(path)?.strip_prefix("physicaldrive")?.parse().ok()
}

/// In lower case. Windows also finds devices behind names such as `NUL`, so its own reading is tried too.
fn device_name(path: &Path) -> Option<String> {
    let read = |path: &Path| {
        let text = path.to_string_lossy().to_lowercase().replace('/', r"\");
        let name = [r"\\.\", r"\\?\", r"\??\"].iter().find_map(|prefix| text.strip_prefix(prefix))?;
        let is_in_filesystem = name.split_once('\\').is_some_and(|(root, _)| {
            matches!(root.as_bytes(), [b'a'..=b'z', b':'] | b"unc") || root.starts_with("volume{")
        });
        (!is_in_filesystem).then(|| name.to_owned())
    };
    std::path::absolute(path).ok().and_then(|full| read(&full)).or_else(|| read(path))
}

/// A resolved path as people write it, to be shown.
pub(crate) fn familiar(real: &Path) -> PathBuf {
    let text = real.to_string_lossy().replacen(r"\\?\UNC\", r"\\", 1);
    text.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(&text).into()
}

pub(super) fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Up to the first NUL; `None` if that leaves nothing.
pub(super) fn narrow(text: &[u16]) -> Option<String> {
    crate::decode::trimmed(String::from_utf16_lossy(text.split(|unit| *unit == 0).next()?).as_bytes())
}
