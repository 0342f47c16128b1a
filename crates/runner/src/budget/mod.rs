//! Fits a review to a budget of time and writes, in three stages.
//!
//! Before the review, [`shorten`] picks each test's length by the forecast. As each test is due, [`admit`] decides
//! whether it still fits, at the speeds that the drive has shown. While it runs, [`Spending`] breaks it off at its share.

mod shorten;
mod spending;

pub use shorten::shorten;
pub(super) use spending::Spending;

use ssdlab_model::plan::{Budget, Plan};
use ssdlab_model::units::{Bytes, Nanos};

use super::Estimate;

/// An amount of time and of writes. What has no limit is as large as can be.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Room {
    pub time: Nanos,
    pub writes: Bytes,
}

impl Room {
    pub fn of(budget: Budget) -> Self {
        Self { time: budget.time.unwrap_or(Nanos::NEVER), writes: budget.writes.unwrap_or(Bytes(u64::MAX)) }
    }

    pub fn holds(self, cost: Estimate) -> bool {
        cost.time <= self.time && cost.writes <= self.writes
    }

    pub fn less(self, cost: Estimate) -> Self {
        Self { time: self.time - cost.time, writes: Bytes(self.writes.0.saturating_sub(cost.writes.0)) }
    }
}

/// One run of a test that is yet to come.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn {
    /// Its index in the plan.
    pub test: usize,
    pub repeat: u32,
}

/// For each turn: `None` if it does not fit, or else the room that the more telling ones leave it. Every test gets
/// its first run before any gets its second.
pub(super) fn admit(plan: &Plan, turns: &[Turn], costs: &[Estimate], mut room: Room) -> Vec<Option<Room>> {
    assert_eq!(turns.len(), costs.len());
    let mut by_worth: Vec<usize> = (0..turns.len()).collect();
    by_worth.sort_by_cached_key(|index| (turns[*index].repeat, plan.tests[turns[*index].test].cuts.priority));
    let mut shares = vec![None; turns.len()];
    for index in by_worth {
        if room.holds(costs[index]) {
            shares[index] = Some(room);
            room = room.less(costs[index]);
        }
    }
    shares
}
