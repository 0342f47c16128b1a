//! How every run ends: with its figures first, and only then with what is still to be done to the drive.

use std::sync::Arc;

use ssdlab_device::Device;
use ssdlab_model::cancel::{Cancel, GRACE_POLLS, POLL_INTERVAL};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Plan, Step};
use ssdlab_model::result::{Member, Review, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};

use super::Runner;
use crate::target::Target;

/// All that was measured, and why the run ended early if it did.
pub struct Ended {
    pub review: Review,
    pub failure: Option<Error>,
    pub cleanup: Cleanup,
}

/// What may still be sent to the drive, from the best to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Condition {
    #[default]
    Sound,
    /// It answers, but a request failed or an erase was left undone: settings are put back, and nothing is written.
    Doubtful,
    /// An erase failed, and the drive may be locked or still at work on it: nothing is sent.
    Unknown,
}

/// Puts back the settings that a run changed, and clears the ends of what it wrote. Drop it, or call
/// [`Cleanup::perform`], once the figures are saved and shown.
#[derive(Default)]
pub struct Cleanup {
    chores: Vec<Chore>,
    condition: Condition,
    cancel: Cancel,
    timeout: Nanos,
}

#[derive(Clone)]
enum Chore {
    SetWriteCache(Arc<dyn Device>, bool),
    ClearEnds(Arc<dyn Device>, Bytes),
}

pub(super) fn switches_cache(plan: &Plan) -> bool {
    plan.all_steps().any(|step| matches!(step, Step::WriteCache { .. }))
}

/// Notes the settings that `plan` will change in what the header says of the target, which is stored before the
/// first change. A resumed review puts them back from there.
pub fn note_settings(plan: &Plan, target: &Target) -> TargetInfo {
    let mut info = target.info.clone();
    if switches_cache(plan) {
        let members = info.members.iter_mut().zip(&target.devices);
        members.for_each(|(member, device)| member.write_cache_found = device.write_cache());
    }
    info
}

impl Runner<'_> {
    /// Each drive that has a switch for its write cache, and how that was set before the review.
    pub(super) fn caches_as_found(&self) -> Vec<(Arc<dyn Device>, bool)> {
        let members = self.log.review().header.target.members.iter().zip(&self.target.devices);
        // The first release stored only what the kernel said.
        let found = |member: &Member| member.write_cache_found.or(member.identity.write_cache);
        members.filter_map(|(member, device)| Some((Arc::clone(device), found(member)?))).collect()
    }

    pub(super) fn end(self, outcome: Result<()>) -> Ended {
        let mut chores = Vec::new();
        if self.has_switched_cache {
            chores.extend(
                self.caches_as_found().into_iter().map(|(device, on)| Chore::SetWriteCache(device, on)),
            );
        }
        let has_ends = self.target.info.members.iter().any(|member| member.kind == TargetKind::Device);
        let mut steps = self.log.review().header.plan.tests.iter().flat_map(|test| &test.steps);
        let is_left_as_it_is =
            steps.all(|step| matches!(step, Step::Workload { workload, .. } if workload.as_found));
        if has_ends
            && !is_left_as_it_is
            && self.condition == Condition::Sound
            && self.written_since_erase.0 > 0
        {
            let members = self.target.devices.iter().zip(&self.target.ends);
            chores.extend(members.map(|(device, end)| Chore::ClearEnds(Arc::clone(device), *end)));
        }
        let (cancel, timeout) = (self.controls.cancel.clone(), self.command_timeout());
        let cleanup = Cleanup { chores, condition: self.condition, cancel, timeout };
        Ended { review: self.log.into_review(), failure: outcome.err(), cleanup }
    }
}

impl Cleanup {
    /// The error says what was left undone.
    pub fn perform(&mut self) -> Result<()> {
        let chores = std::mem::take(&mut self.chores);
        if chores.is_empty() {
            return Ok(());
        }
        let mut polls = 0..GRACE_POLLS;
        while self.cancel.has_pending_calls() && polls.next().is_some() {
            std::thread::sleep(POLL_INTERVAL);
        }
        let mut outcome = Ok(());
        for (index, chore) in chores.iter().cloned().enumerate() {
            if self.condition == Condition::Unknown || self.cancel.has_pending_calls() {
                return Err(self.left_undone(&chores[index..]));
            }
            match self.cancel.outlast(Some(self.timeout), move || chore.run()) {
                Ok(done) => outcome = outcome.and(done),
                Err(_) => return Err(self.left_undone(&chores[index..])),
            }
        }
        outcome
    }

    fn left_undone(&self, chores: &[Chore]) -> Error {
        let why =
            if self.condition == Condition::Unknown { "its erase failed" } else { "it does not answer" };
        let cause = format!("nothing more was sent to the drive, as {why}");
        match chores.iter().any(|chore| matches!(chore, Chore::SetWriteCache(..))) {
            true => Error::failed(format!("{cause}, so its write cache may still be as the plan set it"))
                .fix("`ssdlab resume` puts it back, and so does a power cycle"),
            false => Error::failed(format!("{cause}, so its ends still hold test data")),
        }
    }
}

impl Chore {
    fn run(self) -> Result<()> {
        match self {
            Self::SetWriteCache(device, on) => device.set_write_cache(on).map(drop),
            Self::ClearEnds(device, end) => device.clear_ends(end),
        }
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _ = self.perform();
    }
}
