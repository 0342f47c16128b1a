//! Other tools' job files and results.

mod job;
mod names;

pub(crate) use job::{Job, is_job_file, load_job};

/// Runs the named parser on arbitrary bytes.
#[cfg(fuzzing)]
pub fn fuzz(_parser: &str, _data: &[u8]) {}
