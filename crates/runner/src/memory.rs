//! Refuses work whose buffers would not fit, before the system has to end the process.

use ssdlab_device::{available_memory, system};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::{Plan, Step};
use ssdlab_model::result::{TargetInfo, TargetKind};
use ssdlab_model::units::Bytes;

use super::{fit, skip_reason};
use crate::engine::memory_for;

/// Of every test that will run, on each of so many drives at once.
pub fn check_memory(plan: &Plan, target: &TargetInfo, at_once: u32) -> Result<()> {
    let limit = Bytes(limit().0 / u64::from(at_once));
    let mut runnable = plan.tests.iter().filter(|test| skip_reason(test, target, true).is_none());
    runnable.try_for_each(|test| {
        check(&test.steps, target, limit).map_err(|error| match at_once {
            1 => error.context(&test.name),
            _ => error
                .context(&test.name)
                .reworded(|cause| cause.and(format!(" for each of {at_once} drives")))
                .fix(message!("test fewer at a time, or use {InTurn}")),
        })
    })
}

/// Half of the machine's memory, and nine tenths of what is free within the limits of our control groups.
pub(super) fn limit() -> Bytes {
    let half = system().memory.unwrap_or(Bytes::gib(8)).0 / 2;
    Bytes(available_memory().map_or(half, |free| half.min(free.0 / 10 * 9)))
}

pub(super) fn check(steps: &[Step], target: &TargetInfo, limit: Bytes) -> Result<()> {
    let needs = Step::flatten(steps).into_iter().filter_map(|step| match step {
        // A simulated drive moves no bytes.
        Step::Workload { workload, .. } if target.kind != TargetKind::Simulated => {
            Some(memory_for(fit::fit(workload, target, &|_| Some(1.0)).ok()?.workload()))
        }
        _ => None,
    });
    match needs.max().filter(|needed| *needed > limit) {
        Some(needed) => Err(Error::input(format!(
            "the buffers would take {needed} of memory, and the limit on this machine is {limit}"
        ))
        .fix("use a lower queue depth, smaller blocks or fewer threads")),
        None => Ok(()),
    }
}
