//! Copies a directory as a step of a test.

use super::{Estimate, Runner};
use crate::error::Result;
use crate::plan::{CopySource, Tag};
use crate::result::{Activity, TargetInfo};

impl Runner<'_> {
    pub(super) fn copy(&mut self, tag: &Tag, _source: &CopySource) -> Result<()> {
        self.skip(tag, Activity::Idle, "copying is not available")
    }
}

pub(super) fn estimate(_source: &CopySource, _target: &TargetInfo) -> Estimate {
    Estimate::default()
}
