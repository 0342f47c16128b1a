//! What a running review has spent of its budget, and where its current test must stop.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::Budget;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, Outcome, Review, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};

use super::Room;
use crate::estimate::{Estimate, Speeds};

/// A test may overrun by this share of the budget's time, rather than be lost when it is nearly done.
const GRACE: f64 = 0.05;
/// Clearing a drive's two ends after the review takes 2 MiB, and NVMe counts its writes in units of 512 kB.
const AFTER_THE_REVIEW: Bytes = Bytes::mib(3);
/// Kept back for a filesystem's own writes: one part in this many.
const FOR_METADATA_ONE_IN: u64 = 50;
/// A killed review has journalled all but so much of its last measurement.
const UNJOURNALLED: Nanos = Nanos::secs(2);

/// The part of a budget that tests may use.
pub(crate) fn usable(budget: Budget, target: &TargetInfo) -> Room {
    let Some(Bytes(writes)) = budget.writes else { return Room::of(budget) };
    let kept_back = match target.kind {
        _ if target.read_only => 0,
        TargetKind::Null | TargetKind::Simulated => 0,
        TargetKind::Device => AFTER_THE_REVIEW.0 * target.members.len() as u64,
        TargetKind::Folder | TargetKind::File => {
            // Such a filesystem fills a new file with zeros.
            let zeros = target.filesystem_without_trims().map_or(0, |_| target.capacity.0);
            AFTER_THE_REVIEW.0 + writes / FOR_METADATA_ONE_IN + zeros
        }
    };
    Room { writes: Bytes(writes.saturating_sub(kept_back)), ..Room::of(budget) }
}

pub(crate) struct Spending {
    pub budget: Budget,
    room: Room,
    /// When this process began to spend, on the target's clock, and what earlier ones had spent.
    began: Nanos,
    time_before: Nanos,
    pub written: Bytes,
    /// The current test stops when the totals reach these.
    limit: Room,
}

impl Spending {
    pub fn new(review: &Review, target: &TargetInfo, now: Nanos) -> Self {
        let budget = review.header.plan.budget;
        let last = review.latest_runs().iter().rev().find_map(|run| Some((run, run.outlook?)));
        let (time_before, written) = last.map_or_else(Default::default, |(run, outlook)| {
            let since = Nanos::from_secs_f64(run.last_heard().unwrap_or(outlook.at) - outlook.at);
            let written = run.measurements.iter().map(|measurement| at_most_written(measurement, target));
            (outlook.time_spent + since, Bytes(written.fold(outlook.written.0, u64::saturating_add)))
        });
        let (room, limit) = (usable(budget, target), Room::of(Budget::default()));
        Self { budget, room, began: now, time_before, written, limit }
    }

    pub fn time(&self, now: Nanos) -> Nanos {
        self.time_before + (now - self.began)
    }

    pub fn left(&self, now: Nanos) -> Room {
        self.room.less(Estimate { time: self.time(now), writes: self.written, ..Estimate::default() })
    }

    /// Lets the next test use this much of what is left.
    pub fn allow(&mut self, share: Room, now: Nanos) {
        let grace = Nanos::from_secs_f64(self.room.time.as_secs() * GRACE);
        self.limit = Room {
            time: self.time(now) + share.time + grace,
            writes: Bytes(self.written.0.saturating_add(share.writes.0)),
        };
    }

    /// Has the current test stop by this time at the latest. Returns the limit that held before, for [`Self::stop_at`].
    pub fn stop_by(&mut self, time: Nanos) -> Nanos {
        let before = self.limit.time;
        self.stop_at(time.min(before));
        before
    }

    pub fn stop_at(&mut self, time: Nanos) {
        self.limit.time = time;
    }

    pub fn may_write(&self) -> Bytes {
        Bytes(self.limit.writes.0.saturating_sub(self.written.0))
    }

    pub fn lift_time_limit(&mut self) {
        self.limit.time = Nanos::NEVER;
    }

    /// A test is broken off as by Ctrl-C. The schedule tells the two apart.
    pub fn check(&self, now: Nanos) -> Result<()> {
        if self.time(now) > self.limit.time { Err(Error::interrupted()) } else { Ok(()) }
    }
}

/// A measurement that was killed has no totals, and its ramp and its last moments are in no sample.
fn at_most_written(measurement: &Measurement, target: &TargetInfo) -> u64 {
    if measurement.outcome != Outcome::Unfinished || measurement.evidence.elapsed > Nanos::ZERO {
        return measurement.evidence.sent_write.bytes;
    }
    let ramp = match &measurement.activity {
        Activity::Workload(workload) if workload.does(Op::Write) => workload.ramp,
        Activity::Workload(_) | Activity::Idle => return 0,
        _ => Nanos::ZERO,
    };
    let seconds = || measurement.samples.iter().map(|sample| sample.write_bytes);
    let fastest =
        seconds().max().map_or(Speeds::bounds(target).fastest_bytes_per_second(), |bytes| bytes as f64);
    seconds().fold((fastest * (ramp + UNJOURNALLED).as_secs()) as u64, u64::saturating_add)
}
