//! One measured stretch of I/O, with the evidence by which it is audited.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Failure, Latency, Skip};
use crate::hardware::{KernelCounters, Layer, Sensors, Traffic, Truth};
use crate::is_zero;
use crate::plan::{Tag, Workload};
use crate::request::Op;
use crate::units::{Bytes, Nanos, mb_per_s, per_second};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    pub tag: Tag,
    pub activity: Activity,
    /// When the measured time began, in seconds since 1970; on a simulated drive, since it was switched on.
    pub started: f64,
    pub state: DriveState,
    /// What this review had written since the last erase, when the measurement began.
    pub written_before: Bytes,
    pub outcome: Outcome,
    /// The host paused during it, and the measurement that follows takes its place.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    pub stats: Stats,
    /// Each stream's own figures, in the workload's order, if there are several.
    pub streams: Vec<Stats>,
    /// Each stream's own seconds, for the output of a fio command with several jobs. They are not stored.
    #[serde(skip)]
    pub stream_samples: Vec<Vec<Sample>>,
    /// What a workload that checks its data as it goes has found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified: Option<super::VerifyFacts>,
    /// Each stripe member's share.
    pub members: Vec<MemberShare>,
    pub evidence: Evidence,
    pub samples: Vec<Sample>,
    /// Of a sequential pass with a limit in bytes: one for each 1/1000 of that limit. Of a workload whose peak is
    /// asked for: one for each 16 MiB of its start.
    pub checkpoints: Vec<Checkpoint>,
    pub readings: Vec<Reading>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Activity {
    #[default]
    Idle,
    /// As it ran: offsets, spans and limits in exact bytes, and rates in IOPS.
    Workload(Workload),
    Replay(super::ReplayFacts),
    Copy(super::CopyFacts),
    Verify(super::VerifyFacts),
    Proof(super::ProofFacts),
    Scan(super::ScanFacts),
    /// Some part of a round of a power-cut test. What that found is in [`super::Review::cuts`].
    PowerCut,
    /// The figures that another tool printed, in our units and by our metric names.
    Imported {
        figures: BTreeMap<String, f64>,
        workload: Option<Workload>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Interrupted or killed. It has its samples, but gives no metric.
    #[default]
    Unfinished,
    Done,
    Skipped(Skip),
    Failed(Failure),
}

/// The last state that the plan put the drive in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriveState {
    #[default]
    AsFound,
    Fresh,
    Trimmed,
    Filled {
        percent: f64,
    },
    Steady {
        percent: f64,
    },
}

impl std::fmt::Display for DriveState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::AsFound => f.write_str("as found"),
            Self::Fresh => f.write_str("fresh"),
            Self::Trimmed => f.write_str("trimmed"),
            Self::Filled { percent } if *percent >= 99.5 => f.write_str("full"),
            Self::Filled { percent } if *percent <= 0.5 => f.write_str("under 1% full"),
            Self::Filled { percent } => write!(f, "{percent:.0}% full"),
            Self::Steady { percent } if *percent >= 99.5 => f.write_str("steady"),
            Self::Steady { percent } => write!(f, "{percent:.0}% steady"),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub elapsed: Nanos,
    /// The time with any request outstanding.
    pub busy: Nanos,
    /// Weighted by time, over the busy time.
    pub mean_queue_depth: f64,
    pub read: OpStats,
    pub write: OpStats,
    pub trim: OpStats,
    pub flush: OpStats,
    /// How long after it was due each request was submitted, where requests have a due time.
    pub lateness: Option<Latency>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpStats {
    pub ios: u64,
    pub bytes: u64,
    /// The time with a request of this kind outstanding.
    pub busy: Nanos,
    pub latency: Latency,
}

impl Stats {
    pub fn op(&self, op: Op) -> &OpStats {
        [&self.read, &self.write, &self.trim, &self.flush][op as usize]
    }

    pub fn op_mut(&mut self, op: Op) -> &mut OpStats {
        match op {
            Op::Read => &mut self.read,
            Op::Write => &mut self.write,
            Op::Trim => &mut self.trim,
            Op::Flush => &mut self.flush,
        }
    }

    /// Reads, writes and trims. Flushes are not counted.
    pub fn ios(&self) -> u64 {
        self.read.ios + self.write.ios + self.trim.ios
    }

    /// Read and written.
    pub fn bytes(&self) -> u64 {
        self.read.bytes + self.write.bytes
    }

    pub fn iops(&self) -> f64 {
        per_second(self.ios(), self.elapsed.as_secs())
    }

    pub fn mb_per_s(&self) -> f64 {
        mb_per_s(self.bytes(), self.elapsed.as_secs())
    }

    /// Of reads, writes and trims together.
    pub fn latency(&self) -> Latency {
        let mut all = self.read.latency.clone();
        all.merge(&self.write.latency);
        all.merge(&self.trim.latency);
        all
    }
}

/// What completed in one second; the last sample may be shorter. A stall gives samples of zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    /// Since the measured time began.
    pub end: Nanos,
    pub length: Nanos,
    pub read_ios: u64,
    pub read_bytes: u64,
    pub write_ios: u64,
    pub write_bytes: u64,
    pub trim_ios: u64,
    /// The flushes of a replay. They count in the latencies, and not in [`Sample::ios`].
    #[serde(skip_serializing_if = "is_zero")]
    pub timed_flushes: u64,
    /// The latencies of those requests, added up.
    pub total_latency: Nanos,
    /// The writes' part of that, if there were other requests too.
    #[serde(rename = "of_writes", skip_serializing_if = "is_zero")]
    pub write_latency: Nanos,
    pub max_latency: Nanos,
    /// Zero where it is not known. A day has 86,400 samples, so the stored names are short.
    #[serde(rename = "p50", skip_serializing_if = "is_zero")]
    pub p50_latency: Nanos,
    #[serde(rename = "p99", skip_serializing_if = "is_zero")]
    pub p99_latency: Nanos,
}

impl Sample {
    pub fn ios(&self) -> u64 {
        self.read_ios + self.write_ios + self.trim_ios
    }

    pub fn iops(&self) -> f64 {
        per_second(self.ios(), self.length.as_secs())
    }

    pub fn mb_per_s(&self) -> f64 {
        mb_per_s(self.read_bytes + self.write_bytes, self.length.as_secs())
    }
}

/// By the time `at`, a pass had transferred `bytes`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub at: Nanos,
    pub bytes: Bytes,
}

/// Of a stripe: the hottest member, and the watts of all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Since the measured time began.
    pub at: Nanos,
    pub sensors: Sensors,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct MemberShare {
    pub read: Traffic,
    pub write: Traffic,
}

/// Raw observations over the whole run, ramp included. The audit draws its conclusions from them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub elapsed: Nanos,
    pub sent_read: Traffic,
    pub sent_write: Traffic,
    pub sent_trim: Traffic,
    /// What the kernel counted meanwhile; `None` where it cannot be read.
    pub kernel: Option<KernelCounters>,
    /// In place of those counts: what this process, or on macOS the drive's driver, read from drives meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetched: Option<Bytes>,
    /// The system sends a shorter write to its cache, even by direct I/O.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caches_writes_under: Option<Bytes>,
    /// The CPU time of each I/O thread, in the order of their streams.
    pub thread_cpu: Vec<Nanos>,
    /// The kernel's part of that, where the system counts it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread_system_cpu: Vec<Nanos>,
    /// The part in which it polled a drive that had nothing for it; empty if none did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread_spin: Vec<Nanos>,
    /// `None` if the I/O threads ran wherever the user allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
    /// How often each I/O thread went to sleep, where the system counts that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread_sleeps: Vec<u64>,
    /// For how long the process was stopped or the machine slept, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<Nanos>,
    /// The most requests that the interface passes to the drives at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interface_depth: Option<u32>,
    /// The CPU time of the whole process.
    pub process_cpu: Option<Nanos>,
    pub cpu_threads: u32,
    /// The mean depth that the workload should hold; `None` if it pauses, flushes or has a set rate.
    pub depth_asked: Option<u32>,
    /// The target is simulated or `null:`, so there are no kernel counters to miss.
    pub has_no_drive: bool,
    /// The share of the span read that was never written; `None` if unknown.
    pub unwritten_percent: Option<f64>,
    pub in_memory: bool,
    pub through_page_cache: bool,
    pub filesystem_compresses: bool,
    /// What stands between the target and the drive.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    /// The engine's name, if it is one that has to be asked for and that only some drives have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// Why a lesser back end than the best was used.
    pub fallback: Option<String>,
    pub truth: Option<Truth>,
    /// In a batch, how many drives were under test as it began, this one included. Otherwise 0.
    #[serde(skip_serializing_if = "is_zero")]
    pub drives_at_once: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared_links: Vec<SharedLink>,
}

/// The processors that the I/O threads were held to, and why those.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    pub cpus: Vec<usize>,
    /// The drive's node, if those of other nodes were left out.
    pub numa_node: Option<u32>,
    /// Slower cores were left out.
    pub fast_cores: bool,
}

/// A link on the way to the processor, and what the batch's other drives moved over it meanwhile.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SharedLink {
    pub speed: crate::link::LinkSpeed,
    pub others_read: Bytes,
    pub others_written: Bytes,
}
