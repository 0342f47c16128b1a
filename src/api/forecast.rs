//! What a review will cost, known before it starts.

use std::time::Duration;

use ssdlab_model::result::{Header, TargetKind};
use ssdlab_runner::target::Target;
use ssdlab_runner::{Estimate, estimate, skip_reason};

/// What a review will cost.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Forecast {
    /// A likely figure. On a simulated drive, it is simulated time.
    pub time: Duration,
    /// The range of that time, where tests run until they know. Otherwise both ends are `time`.
    pub time_range: std::ops::RangeInclusive<Duration>,
    /// An upper bound, on the fastest of drives.
    pub max_bytes_written: u64,
    /// Whether it would destroy what the target holds, and so needs [consent](super::Setup::destroy).
    pub needs_destroy: bool,
    /// What to tell the user first, such as the options of a job file that are ignored.
    pub notices: Vec<String>,
    pub(crate) header: Header,
    /// The target's own name, whatever the user calls the drive.
    pub(crate) target_label: String,
    /// Why the best engine is not in use.
    pub(crate) fallback: Option<String>,
    /// Each run of each test, in running order.
    pub(crate) runs: Vec<TestForecast>,
}

#[derive(Debug, Clone)]
pub(crate) struct TestForecast {
    pub(crate) name: String,
    pub(crate) estimate: Estimate,
    pub(crate) skip_reason: Option<String>,
}

impl TestForecast {
    pub(super) fn each<'a>(header: &'a Header, target: &'a Target) -> impl Iterator<Item = Self> + 'a {
        let has_meter = header.meter.is_some();
        let estimates = estimate(&header.plan, target, has_meter);
        header.plan.tests.iter().cycle().zip(estimates).map(move |(test, estimate)| Self {
            name: test.name.clone(),
            estimate,
            skip_reason: skip_reason(test, &target.info, has_meter).map(|skip| skip.to_string()),
        })
    }
}

impl Forecast {
    pub(super) fn new(header: &Header, target: &Target, runs: impl Iterator<Item = TestForecast>) -> Self {
        let runs: Vec<TestForecast> = runs.collect();
        let total: Estimate = runs.iter().map(|run| run.estimate).sum();
        Self {
            time: total.time.into(),
            time_range: (total.time - total.sooner).into()..=(total.time + total.later).into(),
            max_bytes_written: total.writes.0,
            needs_destroy: !target.is_ours && !target.info.read_only,
            target_label: target.label(),
            fallback: target.backend.fallback(),
            runs,
            ..Self::of_nothing(header)
        }
    }

    /// Of a review that has nothing left to run.
    pub(super) fn of_nothing(header: &Header) -> Self {
        Self {
            time: Duration::ZERO,
            time_range: Duration::ZERO..=Duration::ZERO,
            max_bytes_written: 0,
            needs_destroy: false,
            notices: Vec::new(),
            header: header.clone(),
            target_label: header.label.clone(),
            fallback: None,
            runs: Vec::new(),
        }
    }

    pub(crate) fn target_kind(&self) -> TargetKind {
        self.header.target.kind
    }
}
