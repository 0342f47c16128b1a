//! What a result records of a trace replay and of a directory copy, beyond their I/O.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReplayFacts {
    pub trace: String,
    pub synthesised: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CopyFacts {
    pub files: u64,
}
