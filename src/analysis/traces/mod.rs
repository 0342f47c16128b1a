//! Figures of trace replays and directory copies.

use super::TestAnalysis;
use crate::result::{Review, TestRun};

/// Adds to `out` what this run shows. It is called for every run, finished or not.
pub(super) fn analyse(_review: &Review, _run: &TestRun, _out: &mut TestAnalysis) {}
