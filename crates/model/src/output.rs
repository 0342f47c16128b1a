//! What a format says of the files that it writes, for the rule on which files may be replaced.

use std::path::Path;

/// What a command writes.
#[derive(Clone, Copy)]
pub struct Kind {
    /// Completes "exists, and is not".
    pub name: &'static str,
    pub is_text: bool,
    /// Whether the file that has this start and this path is such an output. Its name is no evidence.
    pub is_own: fn(&[u8], &Path) -> bool,
}

/// Whether the start of a file holds `mark`.
pub fn holds(head: &[u8], mark: &str) -> bool {
    head.windows(mark.len()).any(|bytes| bytes == mark.as_bytes())
}
