//! How long a plan will take and how much it may write, worked out before any I/O.

use std::ops::Add;

use ssdlab_model::plan::{Plan, Rate, Step, Stream, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};

use super::contents::Contents;
use super::schedule::skip_reason;
use super::{copy, fit, replay};
use crate::target::Target;

/// Work that ends at a number of bytes or requests is timed as if the drive were this fast.
const TYPICAL: Speed = Speed { bytes: 500e6, iops_per_request: 10e3, iops: 100e3 };

/// Work that ends at a time is sized as if the drive were as fast as any.
const FASTEST: Speed = Speed { bytes: 15e9, iops_per_request: 120e3, iops: 3.5e6 };
const FASTEST_SATA: Speed = Speed { bytes: 600e6, iops_per_request: 50e3, iops: 110e3 };

/// Rounds that SNIA's rule usually needs.
const TYPICAL_ROUNDS: u32 = 6;

#[derive(Clone, Copy)]
struct Speed {
    bytes: f64,
    iops_per_request: f64,
    iops: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    /// A likely figure.
    pub time: Nanos,
    /// An upper bound.
    pub writes: Bytes,
}

impl Estimate {
    /// For a transfer whose size is known.
    pub(super) fn transfer(read: Bytes, written: Bytes) -> Self {
        Self {
            time: Nanos::from_secs_f64((read.0 as f64 + written.0 as f64) / TYPICAL.bytes),
            writes: written,
        }
    }
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { time: self.time + other.time, writes: Bytes(self.writes.0.saturating_add(other.writes.0)) }
    }
}

impl std::iter::Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(estimates: I) -> Self {
        estimates.fold(Self::default(), Add::add)
    }
}

/// One for each test of each repeat, in running order.
pub fn estimate(plan: &Plan, target: &Target, has_meter: bool) -> Vec<Estimate> {
    let mut estimator =
        Estimator { target: &target.info, contents: Contents::new(&target.info, target.is_ours) };
    let tests = (0..plan.repeats.max(1)).flat_map(|_| &plan.tests);
    let of_test = |test: &ssdlab_model::plan::Test| match skip_reason(test, &target.info, has_meter) {
        Some(_) => Estimate::default(),
        None => estimator.steps(&test.steps),
    };
    tests.map(of_test).collect()
}

pub fn estimate_step(step: &Step, target: &Target) -> Estimate {
    Estimator { target: &target.info, contents: Contents::new(&target.info, target.is_ours) }.step(step)
}

/// Follows a plan as the runner would, without I/O.
pub(super) struct Estimator<'a> {
    pub target: &'a TargetInfo,
    contents: Contents,
}

impl Estimator<'_> {
    fn steps(&mut self, steps: &[Step]) -> Estimate {
        steps.iter().map(|step| self.step(step)).sum()
    }

    fn step(&mut self, step: &Step) -> Estimate {
        let TargetInfo { capacity, sector, .. } = *self.target;
        let waiting = |time| Estimate { time, writes: Bytes(0) };
        match step {
            Step::Erase | Step::Trim => {
                self.contents.emptied();
                waiting(Nanos::secs(if self.target.kind == TargetKind::Device { 10 } else { 0 }))
            }
            Step::Fill { span, data, passes } => {
                self.fill(0, fit::bytes_of(*span, capacity, sector).min(capacity).0, *data, *passes)
            }
            Step::Workload { workload, .. } => self.workload(workload),
            Step::Idle { time, .. } => waiting(*time),
            Step::Cool { timeout, .. } => waiting((*timeout).min(Nanos::secs(120))),
            Step::WriteCache { .. } => Estimate::default(),
            Step::UntilSteady { steps, max_rounds, .. } => {
                let (first, later) = (self.steps(steps), self.steps(steps));
                let times = |count: u32, amount: u64| amount.saturating_mul(count.saturating_sub(1).into());
                let time = Nanos(times(TYPICAL_ROUNDS.min(*max_rounds), later.time.0));
                first + Estimate { time, writes: Bytes(times(*max_rounds, later.writes.0)) }
            }
            Step::Replay { replay, .. } => replay::estimate(replay, self),
            Step::Copy { source, .. } => copy::estimate(source, self.target),
            Step::Verify { span, .. } => Estimate::transfer(span.of(capacity), span.of(capacity)),
        }
    }

    fn fill(&mut self, start: u64, end: u64, data: Data, passes: u32) -> Estimate {
        let bytes = end.saturating_sub(start).saturating_mul(passes.into());
        if bytes > 0 {
            self.contents.ran(&fit::pass(Op::Write, start..end, data, passes), bytes);
        }
        Estimate::transfer(Bytes(0), Bytes(bytes))
    }

    /// The fill, if any, that must come before the first `end` bytes are read.
    pub fn prepare(&mut self, end: u64, wanted: Option<Data>, data: Data) -> Estimate {
        let gap = self.contents.gap(end, wanted).filter(|_| !self.target.read_only);
        gap.map(|start| self.fill(start, end, data, 1)).unwrap_or_default()
    }

    fn workload(&mut self, workload: &Workload) -> Estimate {
        let Ok(fitted) = fit::fit(workload, self.target, &|_| Some(FASTEST.iops)) else {
            return Estimate::default();
        };
        let mut total = Estimate::default();
        for stream in &fitted.streams {
            if let Some((end, data)) = self.contents.needs(stream) {
                total = total + self.prepare(end, data, stream.data);
            }
        }
        let is_sata = |member: &ssdlab_model::result::Member| {
            member.identity.interface.as_deref().is_some_and(|name| name.contains("SATA"))
        };
        let fastest = if self.target.members.iter().all(is_sata) { FASTEST_SATA } else { FASTEST };
        let foreground = fitted.streams.iter().filter(|stream| !stream.background);
        let seconds =
            foreground.map(|stream| stream.start_delay.as_secs() + duration(stream)).fold(0.0, f64::max);
        let written = |stream: &Stream| {
            let iops = iops(stream, fastest) * self.target.members.len() as f64;
            let by_time = stream
                .limit
                .time
                .map(Nanos::as_secs)
                .or(stream.background.then_some(seconds))
                .map(|time| time * iops);
            let requests =
                by_time.unwrap_or(f64::MAX).min(most_requests(stream)) + iops * fitted.ramp.as_secs();
            requests * fit::mean_size(stream, |access| access.op == Op::Write)
        };
        let writes = Bytes(fitted.streams.iter().map(written).sum::<f64>() as u64);
        let is_sure_to_finish = fitted.streams.iter().all(|stream| stream.limit.time.is_none());
        self.contents.ran(&fitted, if is_sure_to_finish { writes.0 } else { 0 });
        total + Estimate { time: fitted.ramp + Nanos::from_secs_f64(seconds), writes }
    }
}

fn iops(stream: &Stream, speed: Speed) -> f64 {
    let unpaced = (speed.bytes / fit::mean_size(stream, |access| access.op.moves_data()))
        .min(speed.iops_per_request * f64::from(stream.depth * stream.threads))
        .min(speed.iops);
    let paused =
        stream.pause.map(|pause| f64::from(pause.every) * f64::from(stream.threads) / pause.time.as_secs());
    let offered = if let Some(Rate::Iops(iops)) = stream.rate { iops } else { f64::MAX };
    unpaced.min(offered).min(paused.unwrap_or(f64::MAX))
}

fn most_requests(stream: &Stream) -> f64 {
    let by_bytes = stream
        .limit
        .bytes
        .map(|bytes| (bytes.of(Bytes(0)).0 as f64 / fit::mean_size(stream, |_| true)).ceil());
    stream.limit.ios.map_or(f64::MAX, |ios| ios as f64).min(by_bytes.unwrap_or(f64::MAX))
}

fn duration(stream: &Stream) -> f64 {
    stream.limit.time.map_or(f64::MAX, Nanos::as_secs).min(most_requests(stream) / iops(stream, TYPICAL))
}
