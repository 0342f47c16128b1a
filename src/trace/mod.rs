//! Block traces: reading, writing, recording, describing and synthesising them.

/// Runs the named parser on arbitrary bytes.
#[cfg(fuzzing)]
pub fn fuzz(_parser: &str, _data: &[u8]) {}
