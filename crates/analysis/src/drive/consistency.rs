//! `consistency`: the burst, the cliff, the steady level with its spread, and stalls.

use ssdlab_model::result::{Measurement, Outcome};
use ssdlab_model::text::capitalised;
use ssdlab_model::units::Bytes;

use super::curve::Curve;
use super::facts::{ConsistencyFact, Load};
use super::fall::{Fall, Rule, Verdict, find_apart_from_heat};
use super::heat::Throttling;
use super::level::{Level, seconds, stalls, steady_from, warn_not_steady};
use super::{chart, mark, metric, series, time_axis};
use crate::{
    Axis, Better, Chart, ChartKind, Mark, MarkShape, Metric, Roles, Scale, TestAnalysis, Unit, Unsettled,
};
const STEADY_FIGURES: [&str; 4] = ["steady_iops", "steady_cv", "steady-log", "steady-linear"];

/// What a long run of random writes did.
pub(super) struct LongRun<'a> {
    pub writes: &'a Measurement,
    pub cliff: Verdict,
    pub level: Level,
    /// The cliff came so soon that the first second already held slower writes.
    is_burst_a_bound: bool,
    heat: Throttling<'a>,
}

impl<'a> LongRun<'a> {
    pub fn of(writes: &'a Measurement, is_file_based: bool) -> Self {
        let (curve, heat) = (Curve::of_requests(writes), Throttling::of(writes));
        let mut cliff = find_apart_from_heat(
            &curve,
            Rule { least_amount: 0.0, least_seconds: 1.0, is_file_based },
            &heat,
        );
        let mut is_burst_a_bound = false;
        if let Verdict::Fell(fall) = &mut cliff {
            is_burst_a_bound = place_within_its_second(fall, &curve);
        }
        let level = Level::of(writes, &curve, fell_at(cliff));
        Self { writes, cliff, level, is_burst_a_bound, heat }
    }

    /// Why the level at the end is not steady state, if it is not.
    pub fn doubt(&self) -> Option<Unsettled> {
        self.level.doubt(fell_at(self.cliff)).or(self.is_cut_short().then_some(Unsettled::SpareAreaLeft))
    }

    /// No cliff, and too little written for there to be none.
    fn is_cut_short(&self) -> bool {
        fell_at(self.cliff).is_none()
            && self.writes.span().is_some_and(|span| self.writes.stats.write.bytes < span.0)
    }
}

fn fell_at(cliff: Verdict) -> Option<f64> {
    if let Verdict::Fell(fall) = cliff { Some(fall.at.seconds) } else { None }
}

/// The second that holds the cliff mixes both levels. Returns whether no whole second of the burst is left.
fn place_within_its_second(fall: &mut Fall, curve: &Curve) -> bool {
    let at = fall.at.seconds;
    let after = curve.rate(at + 1.0, (at + 3.0).min(curve.end().seconds));
    let whole = (at - 1.0).max(1.0);
    let burst = curve.rate(0.0, whole);
    if burst > after && at + 2.0 <= curve.end().seconds {
        let (from, to) = (whole, at + 1.0);
        let share = ((curve.rate(from, to) - after) / (burst - after)).clamp(0.0, 1.0);
        fall.at.seconds = from + share * (to - from);
        fall.at.amount = burst * fall.at.seconds;
    }
    // While throttled, the rate that the search found leaves the slow seconds out.
    fall.before = if fall.before > burst * 1.1 { fall.before } else { burst };
    fall.at.seconds < 1.05
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    if let Some(writes) = roles.drawable("load") {
        report(writes, roles.is_file_based(), out);
    }
}

pub(super) fn report(writes: &Measurement, is_file_based: bool, out: &mut TestAnalysis) {
    if writes.outcome != Outcome::Done {
        return out.charts.push(scatter(writes, "whole", "IOPS each second", 0.0, Scale::Log, Vec::new()));
    }
    let long_run = LongRun::of(writes, is_file_based);
    let mut marks = Vec::new();
    cliff(&long_run, is_file_based, &mut marks, out);
    let steady_marks = steady(&long_run, is_file_based, out);
    marks.extend(steady_marks.first().cloned());
    marks.extend(long_run.heat.onset_mark());
    marks.extend(stalling(writes, out));
    if let Some(at) = long_run.heat.onset() {
        out.find(ConsistencyFact::Throttles(long_run.heat.moment(at)), ["peak_celsius"]);
    }
    let from = steady_from(writes.stats.elapsed.as_secs());
    out.charts.extend([
        scatter(writes, "whole", "IOPS each second", 0.0, Scale::Log, marks),
        scatter(writes, "steady-log", "The last 30%, log scale", from, Scale::Log, steady_marks.clone()),
        scatter(writes, "steady-linear", "The last 30%, linear scale", from, Scale::Linear, steady_marks),
    ]);
    // A file's writes need never exhaust the drive, and a longer test would not change that.
    let doubt = if is_file_based { long_run.level.doubt(fell_at(long_run.cliff)) } else { long_run.doubt() };
    if let Some(doubt) = doubt {
        warn_not_steady(out, writes, doubt, &STEADY_FIGURES);
    }
}

fn cliff(long_run: &LongRun, is_file_based: bool, marks: &mut Vec<Mark>, out: &mut TestAnalysis) {
    let writes = long_run.writes;
    let written = Bytes(writes.stats.write.bytes);
    let fact = match long_run.cliff {
        Verdict::Fell(Fall { at, before, .. }) => {
            let (burst, time) =
                (Unit::Iops.display(before), Unit::Seconds.display((at.seconds * 10.0).round() / 10.0));
            let bytes = Bytes(
                (at.amount * writes.stats.write.bytes as f64 / writes.stats.ios().max(1) as f64) as u64,
            );
            let label = if long_run.is_burst_a_bound { "Burst, at least" } else { "Burst" };
            out.metrics.push(metric("burst_iops", label, before, Unit::Iops, writes));
            out.metrics.push(metric("cliff_seconds", "Cliff after", at.seconds, Unit::Seconds, writes));
            marks.push(mark(format!("{label} {burst}"), MarkShape::AtY(before)));
            marks.push(mark(format!("Cliff at {time}"), MarkShape::AtX(at.seconds)));
            ConsistencyFact::Cliff {
                load: Load::of(writes),
                burst: before,
                seconds: at.seconds,
                written: bytes,
                is_burst_a_bound: long_run.is_burst_a_bound,
                is_file_based,
            }
        }
        Verdict::Unclear(reason) => ConsistencyFact::CliffUnclear(reason),
        Verdict::Flat if !is_file_based && long_run.is_cut_short() => ConsistencyFact::NoCliffYet { written },
        Verdict::Flat => ConsistencyFact::NoCliff { written, is_file_based },
    };
    let has_figures = matches!(fact, ConsistencyFact::Cliff { .. });
    out.find(fact, ["cliff_seconds", "burst_iops"].into_iter().filter(|_| has_figures));
}

/// Returns the marks of the level and of its spread.
fn steady(long_run: &LongRun, is_file_based: bool, out: &mut TestAnalysis) -> Vec<Mark> {
    let (writes, Level { from, mean, variation, .. }) = (long_run.writes, long_run.level);
    let load = Load::of(writes);
    if mean <= 0.0 {
        out.find(ConsistencyFact::NothingCompleted(load), ["stalled_seconds"]);
        return Vec::new();
    }
    let is_steady = !is_file_based && long_run.doubt().is_none();
    let each_second = seconds(writes).filter(|point| point.0 > from).map(|point| point.1).collect();
    let level =
        metric("steady_iops", &format!("Steady {}", load.name()), mean, Unit::Iops, writes).headline();
    out.metrics.push(Metric { series: each_second, ..level });
    let shown = Unit::Iops.display(mean);
    let mut marks =
        vec![mark(format!("{} {shown}", if is_steady { "Steady" } else { "Ends at" }), MarkShape::AtY(mean))];
    let burst = match long_run.cliff {
        Verdict::Fell(fall) if !long_run.is_burst_a_bound => Some(fall.before),
        _ => None,
    };
    if let Some(variation) = variation {
        let label = "Its spread (deviation ÷ mean)";
        out.metrics.push(metric("steady_cv", label, variation, Unit::Plain, writes).better(Better::Lower));
        let band = MarkShape::BetweenY(mean * (1.0 - variation).max(0.0), mean * (1.0 + variation));
        marks.extend((variation < 1.0).then(|| mark("± 1 deviation", band)));
    }
    out.find(
        ConsistencyFact::Ends { load, level: mean, is_steady, burst, variation },
        ["steady_iops", "steady_cv"],
    );
    marks
}

/// Returns the mark of the longest stall.
fn stalling(writes: &Measurement, out: &mut TestAnalysis) -> Option<Mark> {
    let stalls = writes.evidence.paused.is_none().then(|| stalls(writes))?;
    let total: f64 = stalls.iter().map(|(start, end)| end - start).sum();
    let load = Load::of(writes);
    let label = &format!("Seconds with no {} completed", load.request());
    out.metrics
        .push(metric("stalled_seconds", label, total.abs(), Unit::Seconds, writes).better(Better::Lower));
    let &(start, end) = stalls.iter().rev().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))?;
    let slowest = writes.stats.latency().max;
    out.find(
        ConsistencyFact::Stalls { load, count: stalls.len(), seconds: total, slowest },
        ["stalled_seconds"],
    );
    Some(mark("Longest stall", MarkShape::BetweenX(start, end)))
}

fn scatter(writes: &Measurement, id: &str, title: &str, from: f64, scale: Scale, marks: Vec<Mark>) -> Chart {
    Chart {
        kind: ChartKind::Scatter,
        series: vec![series(&writes.tag.label, seconds(writes).filter(|point| point.0 > from).collect())],
        marks,
        ..chart(
            id,
            title,
            time_axis(),
            Axis::new(format!("{}s", capitalised(Load::of(writes).request())), Unit::Iops, scale),
        )
    }
    .audited(writes)
}
