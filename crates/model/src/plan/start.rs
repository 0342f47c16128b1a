//! What a test, or one of its workloads, finds on the drive when it begins.

use serde::{Deserialize, Serialize};

use super::{Step, Test};

/// A plan's tests start clean unless it says otherwise. The stored default is what a result holds when it names no
/// start, and what other tools' jobs expect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// Whatever ran before has left its data, its garbage and its heat.
    #[default]
    AsFound,
    /// As though nothing had run before.
    Clean,
}

impl Start {
    /// As a plan writes them.
    pub const NAMES: [(&str, Self); 2] = [("as found", Self::AsFound), ("clean", Self::Clean)];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn is_as_found(&self) -> bool {
        *self == Self::AsFound
    }
}

impl Step {
    pub fn start_mut(&mut self) -> Option<&mut Start> {
        match self {
            Self::Workload { workload, .. } => Some(&mut workload.start),
            Self::Replay { replay, .. } => Some(&mut replay.start),
            _ => None,
        }
    }

    pub fn starts_clean(&self) -> bool {
        match self {
            Self::Workload { workload, .. } => workload.start == Start::Clean,
            Self::Replay { replay, .. } => replay.start == Start::Clean,
            _ => false,
        }
    }

    /// Whether it is there to put the drive in a state.
    pub fn sets_state(&self) -> bool {
        match self {
            Self::Erase | Self::Fill { .. } | Self::Trim | Self::WriteCache { .. } => true,
            Self::UntilSteady { .. } => true,
            Self::Workload { tag, workload } => tag.preparation && workload.changes_data(),
            _ => false,
        }
    }
}

/// The first step that sends the drive any work.
pub fn first_work(steps: &[Step]) -> Option<&Step> {
    let is_work =
        |step: &&Step| !matches!(step, Step::Idle { .. } | Step::Cool { .. } | Step::WriteCache { .. });
    Step::flatten(steps).into_iter().find(is_work)
}

impl Test {
    /// As `state = "75% full"` and `state = "steady"` do.
    pub fn begins_with_fill(&self) -> bool {
        matches!(self.steps[..], [Step::Erase, Step::Fill { .. }, ..])
    }

    pub fn begins_with_erase(&self) -> bool {
        first_work(&self.steps) == Some(&Step::Erase)
    }

    /// Whether it is about what the target holds, which a clean start would remove. A proof of capacity is among
    /// these, since a fake drive is best sent nothing but the proof.
    pub fn examines_contents(&self) -> bool {
        match first_work(&self.steps) {
            Some(Step::Workload { workload, .. }) => {
                workload.as_found || (workload.unprepared && !workload.changes_data())
            }
            first => matches!(first, Some(Step::Scan { .. } | Step::Prove { .. } | Step::PowerCut { .. })),
        }
    }

    pub fn measures(&self) -> bool {
        Step::flatten(&self.steps).iter().any(|step| step.tag().is_some_and(|tag| !tag.preparation))
    }
}
