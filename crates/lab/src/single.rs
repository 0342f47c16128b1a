//! One workload or replay, with no result folder.

use std::fmt;

use ssdlab_model::error::Result;
use ssdlab_model::plan::Step;
use ssdlab_model::target::TargetName;
use ssdlab_model::units::Nanos;
use ssdlab_runner as runner;
use ssdlab_runner::target::Target;

use crate::progress::Relay;
use crate::{Access, Ask, Measured, Progress, Stop};

/// A workload or a replay whose target is open and held. Nothing has been written to it yet.
#[must_use]
pub struct PreparedRun {
    step: Step,
    target: Target,
    seed: u64,
    io_timeout: Nanos,
}

impl PreparedRun {
    pub(crate) fn new(
        target: &TargetName,
        step: Step,
        writes: bool,
        access: &Access,
        ask: Ask,
    ) -> Result<Self> {
        let options = access.options(target.text(), writes, access.safety.consent(None, ask));
        let (target, io_timeout) = (Target::open(target, &options)?, access.safety.io_timeout());
        Ok(Self { step, target, seed: options.seed, io_timeout })
    }

    /// Runs until it is done, a request fails or `stop` is requested, and tells `observe` how it goes.
    ///
    /// # Errors
    /// If nothing was measured. What ends it later is in [`Measured::failure`], beside the figures until then.
    pub fn run(self, stop: &Stop, mut observe: impl FnMut(&Progress)) -> Result<Measured> {
        let Self { step, target, seed, io_timeout } = self;
        target.ready_for_writes(&stop.0)?;
        let relay = Relay::new(&target, &mut observe);
        runner::Watcher::expect(&relay, runner::estimate_step(&step, &target).time);
        let (measurement, failure) = runner::single(&target, &step, seed, &relay.controls(stop, io_timeout))?;
        Ok(Measured::new(measurement, target.info, seed, failure))
    }
}

impl fmt::Debug for PreparedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedRun").field("target", &self.target.info.spec).finish_non_exhaustive()
    }
}
