//! A whole review of one target, as folded from its journal.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Failure, Measurement, Outcome, RunNote, Skip};
use crate::distinct;
use crate::hardware::{EraseMethod, Health, Identity, Layer, System};
use crate::limits::Limit;
use crate::plan::{Judge, Plan, Start, Test};
use crate::units::{Bytes, Nanos};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Review {
    pub header: Header,
    /// Every test of the plan for each repeat, in running order, pending ones included.
    pub runs: Vec<TestRun>,
    /// Meter logs attached afterwards.
    pub power_logs: Vec<PowerLog>,
    /// How many times it was resumed.
    pub resumes: u32,
    /// The rounds of its power-cut tests, which add up over resumes.
    pub cuts: Vec<super::Cut>,
}

/// All that is known before the first I/O.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// The version of ssdlab that wrote it.
    pub ssdlab: String,
    /// The drive's name in reports.
    pub label: String,
    /// In seconds since 1970.
    pub started: f64,
    pub origin: Origin,
    pub target: TargetInfo,
    pub system: System,
    /// The user's own remarks: heatsink, room temperature.
    pub notes: Vec<String>,
    pub seed: u64,
    pub plan: Plan,
    /// Where the watts come from, as the user gave it.
    pub meter: Option<String>,
    /// Only some of the plan's tests were asked for, and `plan` holds those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_part_of_plan: bool,
    /// The files and folders that the plan and the target name. `None` if they were not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Input>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<super::CheckRequest>,
    /// Each time that tests were added to the result. `plan` has them all, and the budget of the latest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub additions: Vec<Addition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<Batch>,
    /// What the drive must reach to pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<Limit>,
}

/// The drives that one command reviewed, each into a result of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub drives: u32,
    /// This drive's place among them, from 1.
    pub number: u32,
    /// One after another, rather than side by side.
    pub in_turn: bool,
}

impl Batch {
    pub fn at_once(self) -> u32 {
        if self.in_turn { 1 } else { self.drives.max(1) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Addition {
    /// In seconds since 1970.
    pub started: f64,
    pub tests: Vec<String>,
    /// The host, its processor or its kernel was not that of the first tests.
    pub is_on_another_system: bool,
}

/// A trace, a profile or a folder to copy, as it was when the review began.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// As the plan or the target names it.
    pub name: String,
    pub path: String,
    /// XXH3 of a file's bytes, or of the names and lengths in a folder, in hexadecimal. A pipe has none.
    pub hash: Option<String>,
}

impl Header {
    /// What was asked for: "Plan `quick`", or the tests that were picked from one. `quote` goes around a name.
    pub fn scope(&self, quote: &str) -> String {
        let names: Vec<String> =
            self.plan.tests.iter().map(|test| format!("{quote}{}{quote}", test.name)).collect();
        let is_added_to = !self.additions.is_empty();
        match (self.is_part_of_plan, names.len()) {
            (false, _) if is_added_to => format!("Plan {quote}{}{quote} and later tests", self.plan.name),
            (false, _) => format!("Plan {quote}{}{quote}", self.plan.name),
            (true, count @ 5..) if is_added_to => format!("{count} tests"),
            (true, 1) => format!("Test {}", names[0]),
            (true, 2..=4) => format!("Tests {}", names.join(", ")),
            (true, count) => format!("{count} tests of the plan {quote}{}{quote}", self.plan.name),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Real,
    Simulated,
    /// From another tool, named with its version.
    Imported {
        tool: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetInfo {
    /// As the user wrote it.
    pub spec: String,
    pub kind: TargetKind,
    /// The bytes under test: of a folder, the test file.
    pub capacity: Bytes,
    /// The user chose that capacity.
    pub size_asked: bool,
    pub sector: Bytes,
    pub read_only: bool,
    /// The back end's name.
    pub engine: String,
    /// One, or those of a stripe.
    pub members: Vec<Member>,
    pub stripe: Option<Bytes>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    /// An absolute path, or a `sim:` or `null:` target.
    pub spec: String,
    /// That path byte by byte, if it is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_path: Option<Vec<u8>>,
    pub kind: TargetKind,
    pub identity: Identity,
    /// How the write cache was set before a plan that switches it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_cache_found: Option<bool>,
    /// The name of a folder's test file, if that must outlive a power cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_file: Option<String>,
}

impl Member {
    pub fn path(&self) -> PathBuf {
        #[cfg(unix)]
        if let Some(bytes) = &self.raw_path {
            return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
        }
        PathBuf::from(&self.spec)
    }
}

impl TargetInfo {
    /// Whether it is several existing files or drives that a fio command names, rather than a stripe.
    pub fn is_end_to_end(&self) -> bool {
        self.members.len() > 1 && self.stripe.is_none() && self.kind != TargetKind::Simulated
    }

    /// The drive of each member. Files that lie end to end on one drive give it once.
    pub fn drives(&self) -> Vec<&Identity> {
        let drives = self.members.iter().map(|member| &member.identity);
        if self.is_end_to_end() && self.kind == TargetKind::File {
            distinct(drives)
        } else {
            drives.collect()
        }
    }

    /// Of the whole drives that it lies on, where they are known.
    pub fn drive_capacity(&self) -> Option<Bytes> {
        let each = self.drives().into_iter().map(|drive| drive.capacity.map(|capacity| capacity.0));
        each.sum::<Option<u64>>().filter(|bytes| *bytes > 0).map(Bytes)
    }

    /// What stands between the target and its drives. `None` if that was not looked for.
    pub fn layers(&self) -> Option<Vec<Layer>> {
        let known = || self.members.iter().filter_map(|member| member.identity.layers.as_ref());
        known().next().is_some().then(|| distinct(known().flatten().copied()))
    }

    pub fn has_layer(&self, layer: Layer) -> bool {
        self.layers().is_some_and(|layers| layers.contains(&layer))
    }

    /// The layers in words, if there are any.
    pub fn describe_layers(&self) -> Option<String> {
        let names: Vec<&str> = self.layers()?.into_iter().map(Layer::name).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }

    /// The most requests that the interfaces pass to the drives at once. Members on one drive share its queue.
    pub fn interface_depth(&self) -> Option<u32> {
        let by_drive: BTreeMap<_, _> =
            self.members.iter().map(|member| (&member.identity.path, member.identity.queue_depth)).collect();
        by_drive.into_values().sum::<Option<u32>>().filter(|depth| *depth > 0)
    }

    /// The filesystem of a member that cannot trim a file.
    pub fn filesystem_without_trims(&self) -> Option<&str> {
        self.members.iter().find(|member| member.identity.keeps_file_blocks)?.identity.filesystem.as_deref()
    }
}

/// A stripe has the kind of its members, or `File` if they differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Folder,
    #[default]
    File,
    Device,
    Null,
    Simulated,
}

impl TargetKind {
    /// Whether the test went through a filesystem, and so could not control the drive's state.
    pub fn is_file_based(self) -> bool {
        matches!(self, Self::Folder | Self::File)
    }
}

/// One run of one test.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestRun {
    /// Its index in the plan.
    pub test: usize,
    /// From 0.
    pub repeat: u32,
    pub status: Status,
    pub measurements: Vec<Measurement>,
    pub events: Vec<Event>,
    /// Of each member.
    pub health_before: Vec<Option<Health>>,
    pub health_after: Vec<Option<Health>>,
    pub outlook: Option<Outlook>,
}

/// Where a review stood as a test began, and the latest forecast of what was then left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outlook {
    /// On the clock of [`Measurement::started`].
    pub at: f64,
    /// The likely time of this test, and of all after it.
    pub this_test: Nanos,
    pub later_tests: Nanos,
    /// How much less and how much more all those together may take.
    #[serde(skip_serializing_if = "crate::is_zero")]
    pub sooner: Nanos,
    #[serde(skip_serializing_if = "crate::is_zero")]
    pub later: Nanos,
    /// What counts against the budget so far.
    pub time_spent: Nanos,
    pub written: Bytes,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Not begun, or not finished.
    #[default]
    Pending,
    Done,
    Skipped(Skip),
    Failed(Failure),
}

/// Something done to the drive that is not a measurement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// The method used on each member.
    Erased { methods: Vec<EraseMethod> },
    /// The judged figure of each round, and whether SNIA's rule held at the end.
    Rounds { judge: Judge, values: Vec<f64>, steady: bool },
    /// Anything else that the reader should know.
    Note(RunNote),
    /// An earlier attempt at the test, which this one replaces, failed.
    FailedBefore { cause: Failure },
    /// In this attempt or an earlier one, the drive could not read or write a block, or gave back a wrong one.
    MediaError { cause: Failure },
}

/// A meter's log, on the clock of [`Measurement::started`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PowerLog {
    pub source: String,
    /// How the two clocks were aligned.
    pub alignment: String,
    /// Nothing showed how they align.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_assumed: bool,
    /// Time in seconds, and the joules used since the first point.
    pub energy: Vec<(f64, f64)>,
}

impl Review {
    pub fn is_complete(&self) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(TestRun::is_over)
    }

    /// The drives behind a result: one, or those of a stripe or an md array.
    pub fn member_drives(&self) -> Vec<&Identity> {
        (self.header.target.drives().into_iter())
            .flat_map(|identity| match &identity.array {
                Some(array) if !array.members.is_empty() => array.members.iter().collect(),
                _ => vec![identity],
            })
            .collect()
    }

    pub fn is_simulated(&self) -> bool {
        self.header.origin == Origin::Simulated
    }

    /// The runs of the tests that were added last, or else all. A budget and a drive's state go no further back.
    pub fn latest_runs(&self) -> &[TestRun] {
        let Some(addition) = self.header.additions.last() else { return &self.runs };
        let is_added = |run: &TestRun| addition.tests.contains(&self.test_of(run).name);
        &self.runs[self.runs.iter().position(is_added).unwrap_or(0)..]
    }

    /// Whether this run took the drive as it was after other tests had written to it.
    pub fn began_after_writes(&self, run: &TestRun) -> bool {
        let test = self.test_of(run);
        let mut earlier =
            self.runs.iter().take_while(|other| (other.test, other.repeat) != (run.test, run.repeat));
        let has_written = |other: &TestRun| {
            other.measurements.iter().any(|measurement| measurement.evidence.sent_write.bytes > 0)
        };
        test.start == Start::AsFound && !test.begins_with_erase() && earlier.any(has_written)
    }

    pub fn test_of(&self, run: &TestRun) -> &Test {
        &self.header.plan.tests[run.test]
    }
}

impl TestRun {
    pub fn is_over(&self) -> bool {
        matches!(self.status, Status::Done | Status::Skipped(_))
    }

    pub fn was_over_budget(&self) -> bool {
        matches!(self.status, Status::Skipped(Skip::LeftOut { .. } | Skip::BrokenOff { .. }))
    }

    /// The latest moment that it recorded, on the clock of [`Measurement::started`].
    pub fn last_heard(&self) -> Option<f64> {
        let end = |m: &Measurement| {
            m.started + m.samples.last().map_or(Nanos::ZERO, |last| last.end).max(m.stats.elapsed).as_secs()
        };
        self.measurements.iter().map(end).chain(self.outlook.map(|outlook| outlook.at)).reduce(f64::max)
    }

    /// The finished measurements with this id, in running order.
    pub fn done<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Measurement> {
        self.measurements.iter().filter(move |m| m.outcome == Outcome::Done && m.tag.id == id)
    }

    /// The last finished measurement with this id at these coordinates.
    pub fn find(&self, id: &str, at: &BTreeMap<String, f64>) -> Option<&Measurement> {
        self.measurements.iter().rfind(|m| m.outcome == Outcome::Done && m.tag.matches(id, at))
    }
}
