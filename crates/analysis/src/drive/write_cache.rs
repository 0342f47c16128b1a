//! `write-cache`: the size of the SLC cache, the speeds in and after it, and how soon it comes back.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::{Measurement, Outcome, Review, TestRun};
use ssdlab_model::units::Bytes;

use super::curve::Curve;
use super::fall::{Fall, Rule, Verdict, find_apart_from_heat};
use super::heat::Throttling;
use super::level::stalls;
use super::{
    chart, drawable, inconclusive, is_file_based, linear, mark, metric, say, series, speed_axis, time_axis,
};
use crate::series::by_time;
use crate::{Axis, Better, Chart, Mark, MarkShape, Scale, TestAnalysis, Tone, Unit};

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

pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let is_file_based = is_file_based(review);
    let Some(empty) = drawable(run, "empty").map(|pass| Pass::of(pass, is_file_based)) else { return };
    if empty.measurement.outcome != Outcome::Done {
        return out.charts.push(empty.chart("empty", Vec::new()));
    }
    let marks = from_empty(&empty, is_file_based, out);
    out.charts.push(empty.chart("empty", marks));
    heat(&empty, out);
    let filled = run.done("filled").last().map(|pass| Pass::of(pass, is_file_based));
    let Some(filled) = filled else { return };
    let Verdict::Fell(cache) = empty.verdict else {
        return out.charts.push(filled.chart("filled", Vec::new()));
    };
    let rested = when_filled(&filled, &cache, out);
    let bursts: Vec<Pass> = run.done("burst").map(|burst| Pass::of(burst, is_file_based)).collect();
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
            inconclusive(out, "Whether the drive has a write cache", reason);
            out.metrics.push(metric("mean_mb_per_s", "Mean write", pass.curve.mean(), Unit::MbPerS, source));
            return Vec::new();
        }
        Verdict::Flat => {
            let (mean, all) = (speed(pass.curve.mean()), size(end.amount * 1e6));
            out.metrics.push(sustained(pass.curve.mean()));
            let text = match (is_file_based, pass.heat.happened()) {
                (true, _) => format!(
                    "No cache ran out in the {all} of the test file, written at {mean}. The drive may have a larger one."
                ),
                (false, true) => {
                    format!("No write cache shows: only heat slows the drive, and all {all} average {mean}.")
                }
                (false, false) => format!("No write cache shows: all {all} are written at about {mean}."),
            };
            say(out, Tone::Neutral, text);
            return vec![mark(format!("Mean {mean}"), MarkShape::AtY(pass.curve.mean()))];
        }
    };
    let (bytes, after) = ((fall.at.amount * 1e6).round(), pass.curve.rate(fall.at.seconds, end.seconds));
    out.metrics.extend([
        metric("cache_bytes", "Write cache", bytes, Unit::Bytes, source).better(Better::Higher).headline(),
        metric("cached_mb_per_s", "Write in the cache", fall.before, Unit::MbPerS, source),
        sustained(after),
    ]);
    let (cache, fast, slow) = (size(bytes), speed(fall.before), speed(after));
    let mut text = match is_file_based {
        true => format!(
            "The first {cache} of the test file are written at {fast}, and the rest at {slow}. That is how a write \
             cache behaves, though a file cannot show whether it is the drive's or the host's."
        ),
        false => format!(
            "The write cache takes {cache} at {fast} on the empty drive. After it, writes average {slow}."
        ),
    };
    let rest = pass.curve.rates(fall.at.seconds, end.seconds, 4);
    if rest[3] < 0.7 * rest[0] && !pass.heat.happened() {
        text += &format!(" They slow again later, and end at {}.", speed(rest[3]));
    }
    say(out, if after < fall.before / 5.0 && !is_file_based { Tone::Weakness } else { Tone::Neutral }, text);
    if let Some(longest) = stalls(source).into_iter().map(|(start, end)| end - start).reduce(f64::max) {
        let text = format!(
            "Sequential writes stall: nothing completes for up to {}.",
            Unit::Seconds.display(longest)
        );
        say(out, Tone::Weakness, text);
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
        let text = format!(
            "The drive throttles for heat {}, and is throttled for {:.0}% of the write. That slowdown is not the cache's.",
            pass.heat.when(at),
            (100.0 * pass.heat.seconds() / pass.curve.end().seconds).min(100.0)
        );
        say(out, Tone::Weakness, text);
    }
}

/// Returns the bytes that the rested cache took.
fn when_filled(pass: &Pass, cache: &Fall, out: &mut TestAnalysis) -> Option<f64> {
    let state = pass.measurement.tag.label.to_lowercase();
    let cached = pass.cached_bytes(cache);
    let mut marks = Vec::new();
    match cached {
        None => {
            inconclusive(out, &format!("The cache's size {state}"), "that write shows no clear end to it")
        }
        Some(0.0) => say(
            out,
            Tone::Neutral,
            format!("Written {state}, the drive shows no cache, even after its rest."),
        ),
        Some(bytes) if bytes >= pass.curve.end().amount * 1e6 => {
            say(
                out,
                Tone::Neutral,
                format!("Written {state}, the cache takes all the remaining {}.", size(bytes)),
            );
        }
        Some(bytes) => {
            let label = format!("Write cache {state}");
            let found = metric("filled_cache_bytes", &label, bytes.round(), Unit::Bytes, pass.measurement);
            out.metrics.push(found.better(Better::Higher));
            let share = bytes / cache.at.amount / 1e4;
            let text = format!(
                "Written {state}, the cache takes {}, {share:.0}% of what it took when empty.",
                size(bytes)
            );
            say(out, Tone::Neutral, text);
            marks.push(end_mark(bytes));
        }
    }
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
    match (back, points.last()) {
        (Some((seconds, _)), _) if burst_bytes >= RECOVERED * rested => {
            let time = Unit::Seconds.display(seconds);
            let found =
                metric("recovery_seconds", "Cache back within", seconds, Unit::Seconds, filled.measurement);
            out.metrics.push(found.better(Better::Lower));
            marks.push(mark(format!("Back within {time}"), MarkShape::AtX(seconds)));
            say(out, Tone::Neutral, format!("Once used up, the cache is back within {time} of idle."));
        }
        (Some((seconds, bytes)), _) => {
            let (time, bytes) = (Unit::Seconds.display(seconds), size(bytes));
            say(out, Tone::Neutral, format!("At least {bytes} of the cache is back after {time} of idle."));
        }
        (None, Some(&(seconds, bytes))) => {
            let text = format!(
                "The cache is slow to come back: {} of idle frees {}, and the longest rest {}.",
                Unit::Seconds.display(seconds),
                size(bytes),
                size(rested)
            );
            say(out, Tone::Neutral, text);
        }
        (None, None) => return inconclusive(out, "The cache's recovery", "no burst shows a clear end to it"),
    }
    points.extend(idle(filled).map(|seconds| (seconds, rested)));
    let axes =
        (Axis::new("Idle time", Unit::Seconds, Scale::Log), linear("Written into the cache", Unit::Bytes));
    let plot = chart("recovery", "Cache available after idling", axes.0, axes.1);
    out.charts.push(Chart { series: vec![series("Cache", points)], marks, ..plot });
}
