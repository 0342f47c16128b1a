//! The figures of one finished replay. Rates are over the busy time, so pauses do not count.

use ssdlab_model::plan::Figure;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, ReplayFacts};
use ssdlab_model::units::{Nanos, mb_per_s, per_second};

use super::facts::TraceName;
use crate::catalogue::Kind;
use crate::{Metric, Roles, Series};

/// The series of a chart, and the prefixes of metrics.
pub(super) const KINDS: [(Option<Op>, &str, &str); 3] =
    [(None, "All requests", ""), (Some(Op::Read), "Reads", "read_"), (Some(Op::Write), "Writes", "write_")];

#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub measurement: &'a Measurement,
    pub facts: &'a ReplayFacts,
}

impl<'a> Pass<'a> {
    pub fn all(roles: &Roles<'a>, role: &str) -> Vec<Self> {
        let pass = |measurement: &'a Measurement| match &measurement.activity {
            Activity::Replay(facts) => Some(Self { measurement, facts }),
            _ => None,
        };
        roles.done(role).filter_map(pass).collect()
    }

    /// The requests, bytes and busy time of one kind, or of all; `None` if there were none.
    fn work(&self, op: Option<Op>) -> Option<(u64, u64, Nanos)> {
        let stats = &self.measurement.stats;
        let of_kind = op.map(|op| stats.op(op)).map(|stats| (stats.ios, stats.bytes, stats.busy));
        Some(of_kind.unwrap_or((stats.ios(), stats.bytes(), stats.busy)))
            .filter(|work| work.0 > 0 && work.2 > Nanos::ZERO)
    }

    pub fn data_rate(&self, op: Option<Op>) -> Option<f64> {
        self.work(op).map(|(_, bytes, busy)| mb_per_s(bytes, busy.as_secs()))
    }

    pub fn iops(&self, op: Option<Op>) -> Option<f64> {
        self.work(op).map(|(ios, _, busy)| per_second(ios, busy.as_secs()))
    }

    pub fn busy_seconds(&self, op: Option<Op>) -> Option<f64> {
        self.work(op).map(|(.., busy)| busy.as_secs())
    }

    pub fn mean_us(&self) -> Option<f64> {
        self.measurement.figure(Figure::MeanLatency, None)
    }

    pub fn p99_us(&self) -> Option<f64> {
        self.measurement.figure(Figure::Percentile(99.0), None)
    }

    pub fn flush_mean_us(&self) -> Option<f64> {
        self.measurement.figure(Figure::MeanLatency, Some(Op::Flush))
    }

    /// The sum of all latencies, those of flushes included.
    pub fn access_seconds(&self) -> Option<f64> {
        self.work(None).map(|_| self.measurement.latency().total_ns / 1e9)
    }

    pub fn trace(&self) -> TraceName {
        TraceName { name: self.facts.trace.clone(), is_synthesised: self.facts.synthesised }
    }
}

/// A figure that came from these passes, with their warnings.
pub(super) fn metric(
    kind: Kind,
    label: impl Into<String>,
    value: Option<f64>,
    passes: &[Pass],
) -> Option<Metric> {
    Some(passes.iter().map(|pass| pass.measurement).fold(kind.number(label, value?), Metric::taken_from))
}

/// A bar for each of these passes that has the figure, with that pass's warnings.
pub(super) fn bars<'a>(name: &str, passes: &[Pass<'a>], figure: impl Fn(&Pass<'a>) -> Option<f64>) -> Series {
    let mut series = Series::new(name, Vec::new());
    for (index, pass) in passes.iter().enumerate() {
        series.extend(figure(pass).map(|value| (index as f64, value)), pass.measurement);
    }
    series
}

/// Bars of one figure, for reads, writes and both.
pub(super) fn by_kind<'a>(
    passes: &[Pass<'a>],
    figure: fn(&Pass<'a>, Option<Op>) -> Option<f64>,
) -> [Series; 3] {
    KINDS.map(|(op, name, _)| bars(name, passes, |pass| figure(pass, op)))
}

pub(super) fn latencies(passes: &[Pass]) -> [Series; 3] {
    let flushes = bars("Mean of the flushes alone", passes, Pass::flush_mean_us);
    [bars("Mean", passes, Pass::mean_us), bars("p99", passes, Pass::p99_us), flushes]
}
