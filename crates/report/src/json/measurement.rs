//! One measurement: alone, or as a step of a test.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::{WarningCode, warnings};
use ssdlab_model::hardware::Traffic;
use ssdlab_model::result::{
    self, Activity, Measurement, OpStats, Outcome, Placement, ProofFacts, TargetInfo, TargetKind,
    VerifyFacts, percentile_us,
};
use ssdlab_model::units::{mb_per_s, per_second};

use super::{DirectoryCopy, Replay, Scan};
use crate::words::{Words, each};

pub(crate) const PERCENTILES: [f64; 5] = [50.0, 95.0, 99.0, 99.9, 99.99];

/// One measurement, as `run` and `trace replay` print it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RunDocument {
    /// The interface through which requests were sent, such as `io_uring`.
    pub engine: String,
    /// The figures are of a simulated drive.
    pub simulated: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// It ran to its end.
    pub complete: bool,
    /// Why it failed or was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the random offsets and data were made from.
    pub seed: u64,
}

/// One measurement of a test. Only a finished one has figures.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// Shared by the points of one curve.
    pub id: String,
    pub label: String,
    /// Its place in the sweeps around it, such as `qd`. Sizes are in bytes and times in seconds.
    pub at: BTreeMap<String, f64>,
    /// From 0.
    pub repeat: u32,
    /// It only put the drive in a state.
    pub preparation: bool,
    /// The last state that the plan put the drive in, such as `fresh` or `75% full`.
    pub drive_state: String,
    /// What the review had written since the last erase.
    pub bytes_written_before: u64,
    #[serde(flatten)]
    pub status: StepStatus,
    #[serde(flatten)]
    pub measured: Option<Figures>,
    /// Of an import: what the other tool printed, in ssdlab's units and by its metric names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figures: Option<BTreeMap<String, f64>>,
    /// The length of the measurement, or of the rest that the drive was given.
    #[serde(rename = "seconds", skip_serializing_if = "Option::is_none")]
    pub idle_seconds: Option<f64>,
    /// Damage is a fact, whether or not the scan finished.
    #[serde(flatten)]
    pub unfinished_scan: Option<Scan>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    Done,
    /// Interrupted or killed, after this many samples of a second.
    Unfinished {
        samples: usize,
    },
    Skipped {
        reason: String,
    },
    Failed {
        reason: String,
    },
}

/// What was measured, with what the audit says of it.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Figures {
    #[serde(flatten)]
    pub totals: Totals,
    pub warnings: Vec<Warning>,
    /// The checks that the audit could not make.
    pub not_checked: Vec<String>,
    /// The most of its span that it can have reached; random requests that repeat reach less.
    pub bytes_touched: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// From the lowest offset that a workload could reach to the highest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span_bytes: Option<u64>,
    /// Of a workload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
    /// Each stream's own figures, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub streams: Vec<Stream>,
    /// Of a replay: the trace was made from a profile, not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synthesised: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    /// Of a finished replay: all its requests together, flushes included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_us: Option<Latency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<DirectoryCopy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<ProofFacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<VerifyFacts>,
    #[serde(flatten)]
    pub scan: Option<Scan>,
    /// Each stripe member's share.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<MemberRates>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Truth>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Totals {
    /// From the end of the ramp until the last request completed.
    pub seconds: f64,
    /// The time with any request outstanding.
    pub busy_seconds: f64,
    /// Weighted by time, over the busy time.
    pub mean_queue_depth: f64,
    /// Bytes read and written, over the busy time.
    pub data_rate_mb_per_s: f64,
    pub read: Operation,
    pub write: Operation,
    pub trim: Operation,
    pub flush: Operation,
    /// How long after it was due each request was submitted, where requests have a due time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lateness_us: Option<Latency>,
}

/// The requests of one kind.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Operation {
    #[serde(flatten)]
    pub rates: Rates,
    /// The time with a request of this kind outstanding.
    pub busy_seconds: f64,
    /// Their bytes, over that time.
    pub data_rate_mb_per_s: f64,
    pub latency_us: Latency,
    /// The percentiles with fewer than ten requests beyond them. Absent if there were no requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub too_few_ios_for: Option<Vec<String>>,
}

/// What completed, and how much that is for each second of the measurement. An MB is a million bytes.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Rates {
    pub ios: u64,
    pub bytes: u64,
    pub iops: f64,
    pub mb_per_s: f64,
}

/// In microseconds. With no requests, all are zero.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Latency {
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    #[serde(rename = "p99.9")]
    pub p99_9: f64,
    #[serde(rename = "p99.99")]
    pub p99_99: f64,
    pub max: f64,
}

/// A reason to doubt a figure.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
    /// The labels of the measurements that it concerns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub measurements: Vec<String>,
}

/// One of several workloads that ran at once.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stream {
    pub name: String,
    /// What it sent, in words.
    pub workload: String,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MemberRates {
    pub read: Rates,
    pub write: Rates,
}

/// What only a simulated drive can tell.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Truth {
    /// Bytes written to the flash for each byte from the host; null if nothing was written.
    pub write_amplification: Option<f64>,
    pub host_bytes_written: u64,
    pub flash_bytes_written: u64,
}

impl RunDocument {
    pub fn new(measurement: &Measurement, target: &TargetInfo, seed: u64) -> Self {
        Self {
            engine: target.engine.clone(),
            simulated: target.kind == TargetKind::Simulated,
            figures: Figures::new(measurement),
            complete: measurement.outcome == Outcome::Done,
            reason: match StepStatus::of(measurement) {
                StepStatus::Skipped { reason } | StepStatus::Failed { reason } => Some(reason),
                StepStatus::Done | StepStatus::Unfinished { .. } => None,
            },
            seed,
        }
    }
}

impl StepStatus {
    fn of(measurement: &Measurement) -> Self {
        match &measurement.outcome {
            Outcome::Done => Self::Done,
            Outcome::Unfinished => Self::Unfinished { samples: measurement.samples.len() },
            Outcome::Skipped(reason) => Self::Skipped { reason: reason.to_string() },
            Outcome::Failed(reason) => Self::Failed { reason: reason.to_string() },
        }
    }
}

impl Step {
    pub(super) fn new(measurement: &Measurement, repeat: u32) -> Self {
        let (tag, is_done) = (&measurement.tag, measurement.outcome == Outcome::Done);
        let mut step = Self {
            id: tag.id.clone(),
            label: tag.label.clone(),
            at: tag.at.clone(),
            repeat,
            preparation: tag.preparation,
            drive_state: measurement.state.to_string(),
            bytes_written_before: measurement.written_before.0,
            status: StepStatus::of(measurement),
            measured: None,
            figures: None,
            idle_seconds: None,
            unfinished_scan: None,
        };
        match &measurement.activity {
            Activity::Scan(facts) if !is_done => step.unfinished_scan = Some(Scan::new(facts)),
            _ if !is_done => {}
            Activity::Imported { figures, .. } => step.figures = Some(figures.clone()),
            Activity::Idle => step.idle_seconds = Some(measurement.stats.elapsed.as_secs()),
            _ => step.measured = Some(Figures::new(measurement)),
        }
        step
    }
}

impl Figures {
    fn new(measurement: &Measurement) -> Self {
        let (audit, seconds) = (warnings::of(measurement), measurement.stats.elapsed.as_secs());
        let member = |share: &result::MemberShare| MemberRates {
            read: Rates::new(share.read, seconds),
            write: Rates::new(share.write, seconds),
        };
        let mut figures = Self {
            totals: Totals::new(&measurement.stats),
            warnings: Warning::each(&audit.warnings),
            not_checked: each(&audit.not_checked),
            bytes_touched: measurement.touched().0,
            notes: each(&audit.facts),
            span_bytes: measurement.span().map(|span| span.0),
            placement: measurement.evidence.placement.clone(),
            members: measurement.members.iter().map(member).collect(),
            truth: measurement.evidence.truth.map(|truth| {
                let (host, flash) = (truth.host_written.0, truth.flash_written.0);
                let write_amplification = (host > 0).then(|| flash as f64 / host as f64);
                Truth { write_amplification, host_bytes_written: host, flash_bytes_written: flash }
            }),
            ..Self::default()
        };
        match &measurement.activity {
            Activity::Workload(workload) => {
                figures.verify.clone_from(&measurement.verified);
                figures.threads = Some(workload.streams.iter().map(|stream| stream.threads).sum());
                for (stream, stats) in workload.streams.iter().zip(&measurement.streams) {
                    let (name, workload) = (stream.name.clone(), stream.describe());
                    figures.streams.push(Stream { name, workload, totals: Totals::new(stats) });
                }
            }
            Activity::Replay(facts) => {
                figures.synthesised = Some(facts.synthesised);
                figures.replay = Some(Replay::new(facts));
                let is_done = measurement.outcome == Outcome::Done;
                figures.latency_us = is_done.then(|| Latency::new(&measurement.latency()));
            }
            Activity::Copy(facts) => figures.copy = Some(DirectoryCopy::new(facts)),
            Activity::Proof(facts) => figures.proof = Some(facts.clone()),
            Activity::Verify(facts) => figures.verify = Some(facts.clone()),
            Activity::Scan(facts) => figures.scan = Some(Scan::new(facts)),
            Activity::Idle | Activity::Imported { .. } | Activity::PowerCut => {}
        }
        figures
    }
}

impl Totals {
    fn new(stats: &result::Stats) -> Self {
        let (seconds, busy_seconds) = (stats.elapsed.as_secs(), stats.busy.as_secs());
        Self {
            seconds,
            busy_seconds,
            mean_queue_depth: stats.mean_queue_depth,
            data_rate_mb_per_s: mb_per_s(stats.bytes(), busy_seconds),
            read: Operation::new(&stats.read, seconds),
            write: Operation::new(&stats.write, seconds),
            trim: Operation::new(&stats.trim, seconds),
            flush: Operation::new(&stats.flush, seconds),
            lateness_us: stats.lateness.as_ref().map(Latency::new),
        }
    }
}

impl Operation {
    fn new(stats: &OpStats, seconds: f64) -> Self {
        let rough =
            PERCENTILES.into_iter().filter(|percent| percentile_us(&stats.latency, *percent).is_none());
        Self {
            rates: Rates::new(Traffic { ios: stats.ios, bytes: stats.bytes }, seconds),
            busy_seconds: stats.busy.as_secs(),
            data_rate_mb_per_s: mb_per_s(stats.bytes, stats.busy.as_secs()),
            latency_us: Latency::new(&stats.latency),
            too_few_ios_for: (stats.ios > 0).then(|| rough.map(|percent| format!("p{percent}")).collect()),
        }
    }
}

impl Rates {
    fn new(Traffic { ios, bytes }: Traffic, seconds: f64) -> Self {
        Self { ios, bytes, iops: per_second(ios, seconds), mb_per_s: mb_per_s(bytes, seconds) }
    }
}

impl Latency {
    fn new(latency: &result::Latency) -> Self {
        let [p50, p95, p99, p99_9, p99_99] =
            PERCENTILES.map(|percent| latency.percentile(percent).unwrap_or_default().as_micros());
        let (mean, max) = (latency.mean_us().unwrap_or_default(), latency.max.as_micros());
        Self { mean, p50, p95, p99, p99_9, p99_99, max }
    }
}

impl Warning {
    pub(crate) fn each(warnings: &[ssdlab_analysis::Warning]) -> Vec<Self> {
        let one = |warning: &ssdlab_analysis::Warning| Self {
            code: warning.code(),
            message: warning.words(),
            measurements: warning.measurements.clone(),
        };
        warnings.iter().map(one).collect()
    }
}
