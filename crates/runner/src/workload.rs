//! Runs synthetic workloads, and the fills that they need.

use std::ops::Range;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Figure, Pick, Plot, Presentation, Stream, Tag, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Activity, DriveState, Stats};
use ssdlab_model::units::{Bytes, Nanos};

use super::contents::region;
use super::monitor::Sensing;
use super::{Drive, Runner, fit};
use crate::engine;

impl Runner<'_> {
    pub(super) fn workload(&mut self, tag: &Tag, workload: &Workload) -> Result<()> {
        let iops_of = |id: &str| Some(self.log.current()?.done(id).last()?.stats.iops());
        let fitted = match fit::fit(workload, &self.target.info, &iops_of) {
            Ok(fitted) => fitted,
            Err(reason) => return self.skip(tag, Activity::Workload(workload.clone()), reason),
        };
        if self.target.info.read_only
            && fitted.streams.iter().any(|stream| stream.data.compressible_percent() > 0)
        {
            let reason = "it reads compressible data, which cannot be written to this target first";
            return self.skip(tag, Activity::Workload(fitted), reason);
        }
        for stream in &fitted.streams {
            if let Some((end, data)) = self.contents.needs(stream) {
                self.prepare(end, data, stream.data)?;
            }
        }
        self.run_fitted(tag, fitted).map(drop)
    }

    /// Makes sure that the first `end` bytes hold data of this kind, where the target may be written.
    pub(super) fn ensure_written(&mut self, end: u64, data: Data) -> Result<()> {
        self.prepare(end, Some(data), data)
    }

    fn prepare(&mut self, end: u64, wanted: Option<Data>, data: Data) -> Result<()> {
        let sector = self.target.info.sector;
        let end = end.next_multiple_of(sector.0).min(self.target.info.capacity.0);
        match self.contents.gap(end, wanted).filter(|_| self.may_prepare) {
            Some(start) => self.fill(Bytes(start).round_down(sector).0..end, data, 1),
            None => Ok(()),
        }
    }

    pub(super) fn fill(&mut self, range: Range<u64>, data: Data, passes: u32) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let length = Bytes(range.end - range.start);
        let tag = Tag {
            id: "fill".to_owned(),
            label: format!("Filling {length}"),
            preparation: true,
            ..Tag::default()
        };
        let stats = self.run_fitted(&tag, fit::pass(Op::Write, range, data, passes))?;
        if stats.write.bytes < length.0 {
            return Err(Error::failed(format!("a fill of {length} wrote only {}", Bytes(stats.write.bytes))));
        }
        if matches!(self.state, DriveState::Fresh | DriveState::Trimmed | DriveState::Filled { .. }) {
            self.state = DriveState::Filled { percent: self.percent_written() };
        }
        Ok(())
    }

    /// Whether the test is after this workload's rare slow requests: it declares a percentile or the maximum,
    /// or it declares nothing and sends one random request at a time. Analyses of speed over time need the heat.
    fn measures_tail(&self, tag: &Tag, workload: &Workload) -> bool {
        let Some(run) = self.log.current() else { return false };
        let Presentation { analysis, metrics, charts } = &self.log.review().test_of(run).presentation;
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

    pub(super) fn percent_written(&self) -> f64 {
        (1000.0 * self.contents.written() as f64 / self.target.info.capacity.0 as f64).round() / 10.0
    }

    pub(super) fn run_fitted(&mut self, tag: &Tag, mut workload: Workload) -> Result<Stats> {
        // Until its first stream starts, nothing is meant to run, and so nothing is measured.
        let lead = workload.streams.iter().map(|stream| stream.start_delay).min().unwrap_or_default();
        let activity = Activity::Workload(workload.clone());
        workload.streams.iter_mut().for_each(|stream| stream.start_delay = stream.start_delay - lead);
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
                && stream.limit == streams[0].limit
        };
        let drive = Drive {
            ramp: workload.ramp,
            buffered: workload.buffered,
            settle: workload.settle,
            reads: streams.iter().filter(|stream| stream.does(Op::Read)).map(region).collect(),
            depth_asked: streams
                .iter()
                .map(|stream| holds_depth(stream).then_some(stream.depth * stream.threads))
                .sum(),
            sensing: match streams.iter().all(|stream| stream.pause.is_some()) {
                true => Sensing::Never,
                false if self.measures_tail(tag, &workload) => Sensing::BeforeAndAfter,
                false => Sensing::EachSecond,
            },
        };
        if workload.drop_cache {
            self.drop_cache()?;
        }
        let jobs = engine::jobs(&workload, self.next_seed());
        let stats = self.drive(tag, activity, jobs, drive, |_, _| {})?;
        self.contents.ran(&workload, stats.write.bytes);
        Ok(stats)
    }
}
