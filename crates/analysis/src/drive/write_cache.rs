//! `write-cache`: the size of the SLC cache, the speeds in and after it, and how soon it comes back.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::{Measurement, Outcome};
use ssdlab_model::units::Bytes;

use super::curve::Curve;
use super::facts::{CacheFact, FilledCache};
use super::fall::{Fall, Rule, Verdict, find_apart_from_heat};
use super::heat::Throttling;
use super::level::stalls;
use super::{chart, linear, mark, metric, series, speed_axis, time_axis};
use crate::series::by_time;
use crate::{Axis, Better, Chart, Mark, MarkShape, Roles, Scale, TestAnalysis, Unit};

/// A drive's memory buffer, which grows with its capacity, may take a hundredth of a pass, within these bounds.
const BUFFER_MB: (f64, f64) = (12.0, 256.0);
/// With this share of the rested cache back, it has recovered.
const RECOVERED: f64 = 0.9;

/// One sequential write, and where its cache ended.
struct Pass<'a> {
    measurement: &'a Measurement,
    curve: Curve,
    heat: Throttling<'a>,
    verdict: Verdict,
}

impl<'a> Pass<'a> {
    fn of(measurement: &'a Measurement, is_file_based: bool) -> Self {
        let (curve, heat) = (Curve::of_megabytes(measurement), Throttling::of(measurement));
        let least_amount = (curve.end().amount / 100.0).clamp(BUFFER_MB.0, BUFFER_MB.1);
        let rule = Rule { least_amount, least_seconds: 0.0, is_file_based };
        let verdict = find_apart_from_heat(&curve, rule, &heat);
        Self { measurement, curve, heat, verdict }
    }

    /// The bytes that it wrote into a cache like `known`, which may be none or all of them.
    fn cached_bytes(&self, known: &Fall) -> Option<f64> {
        let is_fast = |rate: f64| rate > (known.before + known.after) / 2.0;
        match self.verdict {
            Verdict::Fell(fall) if is_fast(fall.before) => Some(fall.at.amount * 1e6),
            _ if self.heat.happened() => None,
            _ if self.curve.mean() > 0.85 * known.before => Some(self.curve.end().amount * 1e6),
            Verdict::Fell(_) | Verdict::Flat if !is_fast(self.curve.mean()) => Some(0.0),
            _ => None,
        }
    }

    fn chart(&self, id: &str, marks: Vec<Mark>) -> Chart {
        let title = format!("Sequential write {}", self.measurement.tag.label.to_lowercase());
        let plot = chart(id, &title, linear("Written", Unit::Bytes), speed_axis());
        Chart { series: vec![series("Write", self.curve.by_position(500))], marks, ..plot }
            .audited(self.measurement)
    }
}

fn size(bytes: f64) -> String {
    Bytes(bytes as u64).to_string()
}

fn end_mark(bytes: f64) -> Mark {
    mark(format!("Cache ends at {}", size(bytes)), MarkShape::AtX(bytes))
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let is_file_based = roles.is_file_based();
    let Some(empty) = roles.drawable("empty").map(|pass| Pass::of(pass, is_file_based)) else { return };
    if empty.measurement.outcome != Outcome::Done {
        return out.charts.push(empty.chart("empty", Vec::new()));
    }
    let marks = from_empty(&empty, is_file_based, out);
    out.charts.push(empty.chart("empty", marks));
    heat(&empty, out);
    let filled = roles.done("filled").last().map(|pass| Pass::of(pass, is_file_based));
    let Some(filled) = filled else { return };
    let Verdict::Fell(cache) = empty.verdict else {
        return out.charts.push(filled.chart("filled", Vec::new()));
    };
    let rested = when_filled(&filled, &cache, out);
    let bursts: Vec<Pass> = roles.done("burst").map(|burst| Pass::of(burst, is_file_based)).collect();
    if let Some(rested) = rested.filter(|_| !bursts.is_empty()) {
        recovery(&bursts, (&filled, rested), &cache, out);
    }
}

fn from_empty(pass: &Pass, is_file_based: bool, out: &mut TestAnalysis) -> Vec<Mark> {
    let (source, end) = (pass.measurement, pass.curve.end());
    let speed = |rate| Unit::MbPerS.display(rate);
    let sustained =
        |rate| metric("sustained_mb_per_s", "Sustained write", rate, Unit::MbPerS, source).headline();
    let fall = match pass.verdict {
        Verdict::Fell(fall) => fall,
        Verdict::Unclear(reason) => {
            out.find(CacheFact::Unclear(reason), ["mean_mb_per_s"]);
            out.metrics.push(metric("mean_mb_per_s", "Mean write", pass.curve.mean(), Unit::MbPerS, source));
            return Vec::new();
        }
        Verdict::Flat => {
            let (mean, throttled) = (pass.curve.mean(), pass.heat.happened());
            out.metrics.push(sustained(mean));
            let fact = CacheFact::None { written: end.amount * 1e6, mean, is_file_based, throttled };
            out.find(fact, ["sustained_mb_per_s"]);
            return vec![mark(format!("Mean {}", speed(mean)), MarkShape::AtY(mean))];
        }
    };
    let (bytes, after) = ((fall.at.amount * 1e6).round(), pass.curve.rate(fall.at.seconds, end.seconds));
    out.metrics.extend([
        metric("cache_bytes", "Write cache", bytes, Unit::Bytes, source).better(Better::Higher).headline(),
        metric("cached_mb_per_s", "Write in the cache", fall.before, Unit::MbPerS, source),
        sustained(after),
    ]);
    let (fast, slow) = (speed(fall.before), speed(after));
    let rest = pass.curve.rates(fall.at.seconds, end.seconds, 4);
    let ends_at = (rest[3] < 0.7 * rest[0] && !pass.heat.happened()).then_some(rest[3]);
    let fact = CacheFact::Ends { bytes, cached: fall.before, after, ends_at, is_file_based };
    out.find(fact, ["cache_bytes", "cached_mb_per_s", "sustained_mb_per_s"]);
    if let Some(longest) = stalls(source).into_iter().map(|(start, end)| end - start).reduce(f64::max) {
        out.find(CacheFact::Stalls { longest }, ["sustained_mb_per_s"]);
    }
    vec![
        end_mark(bytes),
        mark(format!("In the cache {fast}"), MarkShape::AtY(fall.before)),
        mark(format!("After it {slow}"), MarkShape::AtY(after)),
    ]
}

/// The same pass by time, with the temperature beside it.
fn heat(pass: &Pass, out: &mut TestAnalysis) {
    let mut marks: Vec<Mark> = pass.heat.onset_mark().into_iter().collect();
    if let Verdict::Fell(fall) = pass.verdict {
        marks.push(mark("Cache ends", MarkShape::AtX(fall.at.seconds)));
    }
    let points = by_time(pass.measurement, Figure::MbPerS, None);
    if points.len() >= 5 {
        let plot = chart("by-time", "The write from empty, by time", time_axis(), speed_axis());
        out.charts.push(
            Chart { series: vec![series("Write", points)], marks: marks.clone(), ..plot }
                .audited(pass.measurement),
        );
        out.charts.push(Chart { marks, ..pass.heat.chart("Temperature during the write from empty") });
    }
    if let Some(at) = pass.heat.onset() {
        out.metrics.push(metric("throttle_seconds", "Throttles after", at, Unit::Seconds, pass.measurement));
        let percent = (100.0 * pass.heat.seconds() / pass.curve.end().seconds).min(100.0);
        out.find(CacheFact::Throttles { onset: pass.heat.moment(at), percent }, ["throttle_seconds"]);
    }
}

/// Returns the bytes that the rested cache took.
fn when_filled(pass: &Pass, cache: &Fall, out: &mut TestAnalysis) -> Option<f64> {
    let state = pass.measurement.tag.label.to_lowercase();
    let cached = pass.cached_bytes(cache);
    let mut marks = Vec::new();
    let found = match cached {
        None => FilledCache::Unclear,
        Some(0.0) => FilledCache::None,
        Some(bytes) if bytes >= pass.curve.end().amount * 1e6 => FilledCache::TakesAll { bytes },
        Some(bytes) => {
            let label = format!("Write cache {state}");
            let found = metric("filled_cache_bytes", &label, bytes.round(), Unit::Bytes, pass.measurement);
            out.metrics.push(found.better(Better::Higher));
            marks.push(end_mark(bytes));
            FilledCache::Takes { bytes, percent_of_empty: bytes / cache.at.amount / 1e4 }
        }
    };
    out.find(CacheFact::WhenFilled { state, cache: found }, ["filled_cache_bytes"]);
    out.charts.push(pass.chart("filled", marks));
    cached.filter(|bytes| *bytes > 0.0)
}

fn recovery(bursts: &[Pass], (filled, rested): (&Pass, f64), cache: &Fall, out: &mut TestAnalysis) {
    let idle = |pass: &Pass| pass.measurement.tag.at.get("idle").copied();
    let mut points: Vec<_> =
        bursts.iter().filter_map(|burst| Some((idle(burst)?, burst.cached_bytes(cache)?))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A burst cannot show more of the cache than its own length.
    let burst_bytes = bursts[0].curve.end().amount * 1e6;
    let back = points.iter().find(|(_, bytes)| *bytes >= RECOVERED * rested.min(burst_bytes)).copied();
    let mut marks = Vec::new();
    let fact = match (back, points.last()) {
        (Some((seconds, _)), _) if burst_bytes >= RECOVERED * rested => {
            let time = Unit::Seconds.display(seconds);
            let found =
                metric("recovery_seconds", "Cache back within", seconds, Unit::Seconds, filled.measurement);
            out.metrics.push(found.better(Better::Lower));
            marks.push(mark(format!("Back within {time}"), MarkShape::AtX(seconds)));
            CacheFact::Back { idle: seconds }
        }
        (Some((idle, bytes)), _) => CacheFact::PartlyBack { idle, bytes },
        (None, Some(&(idle, bytes))) => CacheFact::SlowToComeBack { idle, bytes, rested },
        (None, None) => return out.find(CacheFact::RecoveryUnclear, ["recovery_seconds"]),
    };
    out.find(fact, ["recovery_seconds"]);
    points.extend(idle(filled).map(|seconds| (seconds, rested)));
    let axes =
        (Axis::new("Idle time", Unit::Seconds, Scale::Log), linear("Written into the cache", Unit::Bytes));
    let plot = chart("recovery", "Cache available after idling", axes.0, axes.1);
    out.charts.push(Chart { series: vec![series("Cache", points)], marks, ..plot });
}
