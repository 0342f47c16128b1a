//! Where the requests in a trace that ssdlab wrote came from.

use serde::{Deserialize, Serialize};

/// The command that writes a trace. None replaces a recording, which cannot be made again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Convert,
    Record,
    Synth,
}

/// What the start of a file of ours says of where its requests came from.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Provenance {
    pub synthesised: bool,
    /// By `trace record`, or converted from such a trace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recorded: bool,
}
