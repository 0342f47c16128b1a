//! Replays a trace as a step of a test.

use super::Runner;
use super::estimate::{Estimate, Estimator};
use crate::error::Result;
use crate::plan::{Replay, Tag};
use crate::result::Activity;

impl Runner<'_> {
    pub(super) fn replay(&mut self, tag: &Tag, _replay: &Replay) -> Result<()> {
        self.skip(tag, Activity::Idle, "replay is not available")
    }
}

pub(super) fn estimate(_replay: &Replay, _estimator: &mut Estimator) -> Estimate {
    Estimate::default()
}
