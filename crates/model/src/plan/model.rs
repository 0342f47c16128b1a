//! A resolved plan: parameters substituted, sweeps unrolled, everything validated. Results store it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Budget, Cuts, Presentation, Start, Workload};
use crate::request::Data;
use crate::result::Promise;
use crate::units::{Bytes, Extent, Nanos};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub title: String,
    /// How many times all the tests run, for error bars. At least 1.
    pub repeats: u32,
    /// The size of the test file in a folder, unless the user gives one.
    pub file_size: Option<Bytes>,
    #[serde(default, skip_serializing_if = "Budget::is_unlimited")]
    pub budget: Budget,
    pub tests: Vec<Test>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub name: String,
    pub title: String,
    /// What the test does and why, for the report.
    pub method: String,
    /// The values used, as the report prints them.
    pub params: BTreeMap<String, String>,
    /// The parameters that were cut to fit a budget, with the values that had been asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shortened_from: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "crate::is_zero")]
    pub cuts: Cuts,
    pub needs: Needs,
    #[serde(skip_serializing_if = "Start::is_as_found")]
    pub start: Start,
    /// The state that it begins by making is not made again, if the test before it has left the drive so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reuses_state: bool,
    pub steps: Vec<Step>,
    pub presentation: Presentation,
}

/// A test is skipped, with the reason, on a target that lacks what it needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    /// Runs on a file too; if it erases, it is labelled as file-based there.
    #[default]
    Anything,
    WholeDrive,
    PowerMeter,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Step {
    Erase,
    /// Writes the start of the target sequentially. Recorded as preparation with the id `fill`.
    Fill {
        span: Extent,
        data: Data,
        passes: u32,
    },
    /// Trims the whole target.
    Trim,
    /// What it reads is written first, where the target may be written.
    Workload {
        tag: Tag,
        workload: Workload,
    },
    /// Recorded, with its sensor readings, if it has a tag.
    Idle {
        tag: Option<Tag>,
        time: Nanos,
    },
    /// Waits until the drive is this cool or, with no figure, until it stops cooling.
    Cool {
        celsius: Option<f64>,
        timeout: Nanos,
    },
    WriteCache {
        on: bool,
    },
    /// Repeats its steps, numbering them by `round` from 1, until SNIA's rule holds for `judge`.
    UntilSteady {
        steps: Vec<Step>,
        judge: Judge,
        max_rounds: u32,
        #[serde(default, skip_serializing_if = "crate::is_zero")]
        preconditioning: Preconditioning,
    },
    Replay {
        tag: Tag,
        replay: Replay,
    },
    /// Recorded twice: with the tag's id and `_write`, then with `_read`.
    Copy {
        tag: Tag,
        source: CopySource,
    },
    /// Recorded twice, like a copy.
    Verify {
        tag: Tag,
        span: Extent,
    },
    /// Looks for a faked capacity all over a drive, and then writes and reads back the span until something is lost.
    /// `time` limits each of those four passes.
    Prove {
        tag: Tag,
        span: Extent,
        time: Option<Nanos>,
    },
    /// Reads all of the target, or the files that are in a folder, and goes on past errors.
    Scan {
        tag: Tag,
    },
    /// It is its test's only step.
    PowerCut {
        tag: Tag,
        spec: PowerCut,
    },
}

/// How a drive is brought near to steady state before the rounds that judge it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preconditioning {
    /// At least the capacity is written at random, until the speed has settled.
    #[default]
    Classic,
    /// The spread of valid data that steady state has is built directly, and confirmed. If it does not hold, the classic
    /// way follows.
    Quick,
}

impl Preconditioning {
    /// As a plan writes them.
    pub const NAMES: [(&str, Self); 2] = [("classic", Self::Classic), ("quick", Self::Quick)];
}

/// The id of the measurement that builds that spread.
pub const SPREAD_ID: &str = "spread";

/// Writes until the power is cut, and checks afterwards what the drive has kept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PowerCut {
    pub span: Extent,
    /// A round uses as much of the span as can be written in this time.
    pub fill_time: Nanos,
    /// With none, rounds take turns.
    pub promise: Option<Promise>,
    /// A round that nobody cuts ends then.
    pub max_time: Nanos,
    /// How many cuts ssdlab makes where it can cut the power itself, and the mean time before each.
    pub cuts: u32,
    pub time: Nanos,
}

impl Test {
    pub fn power_cut(&self) -> Option<&PowerCut> {
        if let [Step::PowerCut { spec, .. }] = &self.steps[..] { Some(spec) } else { None }
    }
}

/// Names a measurement, so that analysis can find it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tag {
    /// Shared by the points of one curve.
    pub id: String,
    pub label: String,
    /// Its place in the sweeps around it, such as `qd = 32`. Sizes are in bytes and times in seconds.
    pub at: BTreeMap<String, f64>,
    /// Only there to put the drive in a state; raises no warning on the figures.
    pub preparation: bool,
}

/// The measurement of each round by which steadiness is judged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judge {
    pub id: String,
    pub at: BTreeMap<String, f64>,
    /// Judge the mean latency rather than the IOPS.
    pub latency: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The name of a built-in profile, `app:` and that of a recorded scenario, or the path of a trace or of a TOML profile.
    pub trace: String,
    pub timing: Timing,
    pub span: Extent,
    pub data: Data,
    #[serde(default, skip_serializing_if = "Start::is_as_found")]
    pub start: Start,
    /// Once its test has run for this long, it is broken off or left out, and gives no figure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Nanos>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Timing {
    /// Each request at its recorded time
    Original,
    /// Idle time removed, keeping order and concurrency
    NoIdle,
    /// As fast as possible
    Asap,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CopySource {
    /// The user's own folder, which is only read.
    Folder(PathBuf),
    Generated {
        bytes: Bytes,
        files: u32,
        folders: u32,
        largest: Bytes,
    },
}

impl Plan {
    pub fn cuts_power(&self) -> bool {
        self.tests.iter().any(|test| test.power_cut().is_some())
    }

    /// Of all its tests, with those of one round in place of each `UntilSteady`.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.tests.iter().flat_map(|test| Step::flatten(&test.steps))
    }
}

impl Replay {
    /// What the name of a recorded scenario follows, wherever a trace is named.
    pub const SCENARIO_PREFIX: &str = "app:";

    /// The name of the recorded scenario that it replays.
    pub fn scenario(&self) -> Option<&str> {
        self.trace.strip_prefix(Self::SCENARIO_PREFIX)
    }
}

impl Tag {
    /// Of work that is only there to put the drive in a state.
    pub fn preparing(id: &str, label: impl Into<String>) -> Self {
        Self { id: id.to_owned(), label: label.into(), at: BTreeMap::new(), preparation: true }
    }

    pub fn matches(&self, id: &str, at: &BTreeMap<String, f64>) -> bool {
        self.id == id && at.iter().all(|(name, value)| self.at.get(name) == Some(value))
    }
}

impl Step {
    pub fn verifies(&self) -> bool {
        matches!(self, Self::Verify { .. } | Self::Prove { .. })
            || self.streams().iter().any(|own| own.verify.is_some())
    }

    pub fn replays_scenario(&self) -> bool {
        matches!(self, Self::Replay { replay, .. } if replay.scenario().is_some())
    }

    pub fn changes_data(&self) -> bool {
        match self {
            Self::Idle { .. } | Self::Cool { .. } | Self::Scan { .. } => false,
            Self::Workload { workload, .. } => workload.changes_data(),
            Self::UntilSteady { steps, .. } => steps.iter().any(Self::changes_data),
            _ => true,
        }
    }
}
