//! The files and folders that steps read.

use super::{CopySource, Step};

impl Step {
    /// The trace that it replays or the folder that it copies, as the plan names it.
    pub fn input_name(&self) -> Option<String> {
        match self {
            Self::Replay { replay, .. } => Some(replay.trace.clone()),
            Self::Copy { source: CopySource::Folder(folder), .. } => Some(folder.display().to_string()),
            _ => None,
        }
    }
}
