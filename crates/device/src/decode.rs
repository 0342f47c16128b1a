//! Numbers and names out of what drives and systems report.

use std::path::Path;

/// A little-endian number; one too large for 64 bits reads as the largest.
pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |sum: u64, byte| sum.saturating_mul(256).saturating_add((*byte).into()))
}

/// Without its padding; `None` if nothing else is there.
pub(super) fn trimmed(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    Some(text.trim_matches(|c: char| c.is_whitespace() || c == '\0').to_owned())
        .filter(|text| !text.is_empty())
}

/// The parts that are known, or `None` if none is.
pub(super) fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> Option<String> {
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(separator)).filter(|text| !text.is_empty())
}

pub(super) fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
