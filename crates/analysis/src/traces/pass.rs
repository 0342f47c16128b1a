//! The figures of one finished replay. Rates are over the busy time, so pauses do not count.

use ssdlab_model::plan::Figure;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, ReplayFacts};
use ssdlab_model::units::{Nanos, mb_per_s, per_second};

use super::facts::TraceName;
use crate::catalogue::Kind;
use crate::{Chart, Metric, Roles};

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

/// Bars with a category for each of these passes, each with its pass's warnings.
pub(super) fn chart_of(chart: Chart, passes: &[Pass]) -> Chart {
    passes
        .iter()
        .enumerate()
        .map(|(index, pass)| (index as f64, pass.measurement))
        .fold(chart, Chart::audited_at)
}

/// Bars of one figure, for reads, writes and both.
pub(super) fn by_kind<'a>(
    passes: &[Pass<'a>],
    figure: fn(&Pass<'a>, Option<Op>) -> Option<f64>,
) -> Vec<(&'static str, Vec<Option<f64>>)> {
    KINDS.iter().map(|(op, name, _)| (*name, passes.iter().map(|pass| figure(pass, *op)).collect())).collect()
}

pub(super) fn latencies(passes: &[Pass]) -> Vec<(&'static str, Vec<Option<f64>>)> {
    let mut series = vec![
        ("Mean", passes.iter().map(Pass::mean_us).collect()),
        ("p99", passes.iter().map(Pass::p99_us).collect()),
    ];
    series.extend(of_flushes("Mean of the flushes alone", passes, Pass::flush_mean_us));
    series
}

/// A series of bars, if any of the passes has flushes.
pub(super) fn of_flushes<'a>(
    name: &'static str,
    passes: &[Pass<'a>],
    figure: fn(&Pass<'a>) -> Option<f64>,
) -> Option<(&'static str, Vec<Option<f64>>)> {
    let values: Vec<_> = passes.iter().map(figure).collect();
    values.iter().any(Option::is_some).then_some((name, values))
}
