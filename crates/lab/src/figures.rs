//! What one workload measured.

use std::sync::Arc;
use std::time::Duration;

use ssdlab_analysis::{self as analysis, audit::audit};
use ssdlab_model::error::Error;
use ssdlab_model::result::{Latency, Measurement, OpStats, TargetInfo, TargetKind};
use ssdlab_model::units::{mb_per_s, per_second};
use ssdlab_report::json::RunDocument;
use ssdlab_report::terminal::measurement_text;
use ssdlab_report::words::{Words, each};

use crate::ToText;
use crate::shown::serialise_as;

/// The figures of one workload, with its audit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Measured {
    /// Whether the figures come from the simulator. Say so wherever you show them.
    pub simulated: bool,
    /// The measured time.
    pub elapsed: Duration,
    /// Weighted by time, over the time with any request outstanding.
    pub mean_queue_depth: f64,
    /// Of the reads.
    pub read: Figures,
    /// Of the writes.
    pub write: Figures,
    /// Reasons to doubt the figures. A clean run has none.
    pub warnings: Vec<Warning>,
    /// The audit's checks that could not be made, each as a sentence.
    pub not_checked: Vec<String>,
    /// Why it ended early, if it did. The figures are then of the time until it ended.
    pub failure: Option<Error>,
    /// Repeats its offsets and its data.
    pub seed: u64,
    measurement: Arc<Measurement>,
    target: Arc<TargetInfo>,
}

serialise_as!(Measured, RunDocument);

/// The figures of one kind of request.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Figures {
    /// Requests completed.
    pub ios: u64,
    /// Bytes transferred.
    pub bytes: u64,
    /// Requests a second.
    pub iops: f64,
    /// Millions of bytes a second.
    pub mb_per_s: f64,
    latency: Latency,
}

/// A reason to doubt a figure.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Such as `cached` or `host-limited`.
    pub code: &'static str,
    /// What happened, and what to do.
    pub message: String,
}

impl Measured {
    pub(crate) fn new(
        measurement: Measurement,
        target: TargetInfo,
        seed: u64,
        failure: Option<Error>,
    ) -> Self {
        let (stats, audit) = (&measurement.stats, audit(&measurement));
        let figures = |op: &OpStats| Figures {
            ios: op.ios,
            bytes: op.bytes,
            iops: per_second(op.ios, stats.elapsed.as_secs()),
            mb_per_s: mb_per_s(op.bytes, stats.elapsed.as_secs()),
            latency: op.latency.clone(),
        };
        Self {
            simulated: target.kind == TargetKind::Simulated,
            elapsed: stats.elapsed.into(),
            mean_queue_depth: stats.mean_queue_depth,
            read: figures(&stats.read),
            write: figures(&stats.write),
            warnings: audit.warnings.iter().map(Warning::new).collect(),
            not_checked: each(&audit.not_checked),
            failure,
            seed,
            measurement: Arc::new(measurement),
            target: Arc::new(target),
        }
    }

    fn document(&self) -> RunDocument {
        RunDocument::new(&self.measurement, &self.target, self.seed)
    }
}

impl ToText for Measured {
    fn styled(&self) -> String {
        measurement_text(&self.measurement, &self.target)
    }
}

impl Figures {
    /// The latency that `percent` of the requests did not exceed, within 0.4%. `None` if there were none.
    ///
    /// It is given however few the requests were: p99.99 of 100 requests is only the slowest of them. Ask
    /// [`has_enough_for_percentile`](Self::has_enough_for_percentile) before you quote it.
    pub fn latency_percentile(&self, percent: f64) -> Option<Duration> {
        self.latency.percentile(percent).map(Duration::from)
    }

    /// Whether at least ten requests lie beyond that percentile, which is when ssdlab itself prints it.
    pub fn has_enough_for_percentile(&self, percent: f64) -> bool {
        ssdlab_model::result::percentile_us(&self.latency, percent).is_some()
    }
}

impl Warning {
    pub(crate) fn new(warning: &analysis::Warning) -> Self {
        Self { code: warning.code().name(), message: warning.words() }
    }
}
