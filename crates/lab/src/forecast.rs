//! What a review will cost, known before it starts.

use std::time::Duration;

use ssdlab_model::result::{Header, Review, TargetKind};
use ssdlab_model::units::Nanos;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Estimate, estimate, finished_runs, skip_reason};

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
    /// Whether it would write beside files on a removable drive, and still needs [a yes](super::Setup::write_beside_files).
    pub needs_yes: bool,
    /// What to tell the user first, such as the options of a job file that are ignored.
    pub notices: Vec<String>,
    pub header: Header,
    /// The target's own name, whatever the user calls the drive.
    pub target_label: String,
    /// Why the best engine is not in use.
    pub fallback: Option<String>,
    /// Each run of each test, in running order.
    pub runs: Vec<TestForecast>,
}

#[derive(Debug, Clone)]
pub struct TestForecast {
    pub name: String,
    pub estimate: Estimate,
    pub skip_reason: Option<String>,
    /// Whether the budget is likely to have room for it.
    pub fits: bool,
}

impl TestForecast {
    /// Of the runs that the review has left.
    pub(super) fn each(review: &Review, target: &Target) -> Vec<Self> {
        let header = &review.header;
        let tests = review.runs[finished_runs(review)..].iter().map(|run| review.test_of(run));
        let forecast = tests.zip(estimate(review, target)).map(|(test, (estimate, fits))| {
            let cannot_run =
                skip_reason(test, &target.info, header.meter.is_some()).map(|skip| skip.to_string());
            let left_out =
                || format!("it is likely to be left out, to fit the review in {}", header.plan.budget);
            Self {
                name: test.name.clone(),
                estimate,
                fits,
                skip_reason: cannot_run.or_else(|| (!fits).then(left_out)),
            }
        });
        forecast.collect()
    }
}

impl Forecast {
    /// `reviews` says how many times the header's budget may be spent.
    pub(super) fn new(header: &Header, target: &Target, runs: Vec<TestForecast>, reviews: u64) -> Self {
        let total: Estimate = runs.iter().map(|run| run.estimate).sum();
        let budget = header.plan.budget;
        let longest = budget.time.map_or(Nanos::NEVER, |time| Nanos(time.0.saturating_mul(reviews)));
        let most_written = budget.writes.map_or(u64::MAX, |bytes| bytes.0.saturating_mul(reviews));
        Self {
            time: total.time.into(),
            time_range: (total.time - total.sooner).into()..=(total.time + total.later).min(longest).into(),
            max_bytes_written: total.writes.0.min(most_written),
            needs_destroy: !target.is_ours && !target.info.read_only,
            needs_yes: target.needs_yes,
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
            needs_yes: false,
            notices: Vec::new(),
            header: header.clone(),
            target_label: header.label.clone(),
            fallback: None,
            runs: Vec::new(),
        }
    }

    pub fn target_kind(&self) -> TargetKind {
        self.header.target.kind
    }
}
