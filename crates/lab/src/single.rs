//! One workload or replay, with no result folder.

use std::ffi::OsStr;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::Step;
use ssdlab_model::result::{Measurement, TargetInfo};
use ssdlab_runner as runner;
use ssdlab_runner::Controls;
use ssdlab_runner::target::Target;

use super::access::Access;
use super::progress::Relay;
use super::{Progress, Stop};

/// A step whose target is open and held.
pub struct PreparedStep<'a> {
    step: &'a Step,
    target: Target,
    seed: u64,
    access: &'a Access,
}

/// What it measured, and why it ended early if it did.
pub struct MeasuredStep {
    pub target: TargetInfo,
    pub seed: u64,
    pub measurement: Measurement,
    pub failure: Option<Error>,
}

impl<'a> PreparedStep<'a> {
    pub fn new(target: impl AsRef<OsStr>, step: &'a Step, writes: bool, access: &'a Access) -> Result<Self> {
        let options = access.options(&target.as_ref().to_string_lossy(), writes, None);
        Ok(Self { step, target: Target::open(target, &options)?, seed: options.seed, access })
    }

    pub fn run(self, stop: &Stop, mut observe: impl FnMut(&Progress)) -> Result<MeasuredStep> {
        let Self { step, target, seed, access } = self;
        let relay = Relay::new(&target, &mut observe);
        runner::Watcher::expect(&relay, runner::estimate_step(step, &target).time);
        let controls = Controls {
            other_drives: None,
            cancel: &stop.0,
            is_answered: ssdlab_analysis::is_answered,
            more_threads: ssdlab_analysis::audit::more_threads,
            watcher: &relay,
            io_timeout: access.io_timeout(),
            meter: None,
        };
        let (measurement, failure) = runner::single(&target, step, seed, &controls)?;
        Ok(MeasuredStep { target: target.info, seed, measurement, failure })
    }
}
