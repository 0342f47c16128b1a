//! Runs synthetic workloads, and the fills that they need.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Figure, Pick, Plot, Presentation, Stream, Tag, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, DriveState, Stats};
use ssdlab_model::units::{Bytes, Nanos};

use super::fit::Fitted;
use super::monitor::Sensing;
use super::{Conditions, Runner};
use crate::engine;

/// Fine enough to see a cache of 100 MB end, which takes a fiftieth of a second.
const PEAK_CHECKPOINT: Bytes = Bytes::mib(16);

impl Runner<'_> {
    pub(super) fn run_fill(&mut self, pass: Fitted) -> Result<()> {
        let length = Bytes(pass.streams().map(|stream| stream.span()).sum());
        let stats = self.run_fitted(&Tag::preparing("fill", format!("Filling {length}")), pass)?;
        if stats.write.bytes < length.0 {
            return Err(Error::failed(format!("a fill of {length} wrote only {}", Bytes(stats.write.bytes))));
        }
        // Writing in order also ends a steady state: it adds data, or tidies what was scattered.
        if self.state != DriveState::AsFound {
            self.state = DriveState::Filled { percent: self.percent_written() };
        }
        Ok(())
    }

    /// Whether the test is after this workload's rare slow requests: it declares a percentile or the maximum,
    /// or it declares nothing and sends one random request at a time. Analyses of speed over time need the heat.
    fn measures_tail(&self, tag: &Tag, workload: &Workload) -> bool {
        let Some(run) = self.log.current() else { return false };
        let Presentation { analysis, metrics, charts, .. } = &self.log.review().test_of(run).presentation;
        let is_tail = |pick: &Pick| matches!(pick.figure, Figure::Percentile(_) | Figure::MaxLatency);
        let charted = charts.iter().flat_map(|chart| {
            let is_of_tails = chart.plot == Plot::Percentiles;
            chart.series.iter().map(|series| &series.pick).filter(move |pick| is_of_tails || is_tail(pick))
        });
        let mut tails = metrics.iter().map(|metric| &metric.pick).filter(|pick| is_tail(pick)).chain(charted);
        let is_lone_request = matches!(&workload.streams[..], [only] if only.depth * only.threads == 1 && !only.is_sequential());
        analysis.is_none()
            && (tails.any(|pick| tag.matches(&pick.id, &pick.at)) || (metrics.is_empty() && is_lone_request))
    }

    /// Whether a metric or a chart asks for this workload's peak.
    fn measures_peak(&self, tag: &Tag) -> bool {
        let Some(run) = self.log.current() else { return false };
        let Presentation { metrics, charts, .. } = &self.log.review().test_of(run).presentation;
        let charted = charts.iter().flat_map(|chart| &chart.series).map(|series| &series.pick);
        let mut picks = metrics.iter().map(|metric| &metric.pick).chain(charted);
        picks.any(|pick| pick.peak && tag.matches(&pick.id, &pick.at))
    }

    pub(super) fn percent_written(&self) -> f64 {
        (1000.0 * self.contents.written() as f64 / self.target.info.capacity.0 as f64).round() / 10.0
    }

    pub(super) fn run_fitted(&mut self, tag: &Tag, mut fitted: Fitted) -> Result<Stats> {
        let activity = Activity::Workload(fitted.workload().clone());
        // Until its first stream starts, nothing is meant to run, and so nothing is measured.
        let lead = fitted.take_lead();
        let workload = fitted.workload();
        if lead > Nanos::ZERO {
            self.controls.watcher.activity(&format!("Waiting {lead} to start"));
            self.wait(lead)?;
        }
        let streams = &workload.streams;
        let holds_depth = |stream: &Stream| {
            stream.start_delay.0 == 0
                && stream.rate.is_none()
                && stream.pause.is_none()
                && stream.flush_every.is_none()
                && !stream.trim_first
                && stream.low_depth.is_none()
                && stream.drop_cache_every.is_none()
                && stream.limit == streams[0].limit
        };
        let mut conditions = Conditions {
            ramp: workload.ramp,
            buffered: workload.buffered,
            settle: workload.settle,
            until: workload.until,
            reads: fitted
                .streams()
                .filter(|stream| stream.settings.does(Op::Read))
                .map(|stream| stream.region())
                .collect(),
            depth_asked: streams
                .iter()
                .map(|stream| holds_depth(stream).then_some(stream.depth * stream.threads))
                .sum(),
            sensing: match streams.iter().all(|stream| stream.pause.is_some()) {
                true => Sensing::Never,
                false if self.measures_tail(tag, workload) => Sensing::BeforeAndAfter,
                false => Sensing::EachSecond,
            },
            ..Conditions::default()
        };
        if workload.drop_cache {
            self.drop_cache()?;
        }
        if let Some(passes) = workload.verified_passes() {
            return self.run_verified(tag, activity, &fitted, passes, conditions);
        }
        let mut jobs = engine::jobs(&fitted, self.next_seed());
        if self.measures_peak(tag) {
            // Whole requests, so that each of a thread's checkpoints stands for the same number of bytes.
            let largest = streams.iter().flat_map(|stream| &stream.mix).map(|access| access.size.0).max();
            let every = (PEAK_CHECKPOINT.0 / jobs.len() as u64).next_multiple_of(largest.unwrap_or(1));
            jobs.iter_mut().for_each(|job| job.checkpoint_every = Some(every));
            conditions.peak_checkpoint = Some(Bytes(every));
        }
        let stats = self.drive(tag, activity, jobs, conditions, |_, _| {})?;
        self.contents.ran(&fitted, stats.write.bytes);
        Ok(stats)
    }
}
