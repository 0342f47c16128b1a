//! Other tools' job files and results.

/// Runs the named parser on arbitrary bytes.
#[cfg(fuzzing)]
pub fn fuzz(_parser: &str, _data: &[u8]) {}
