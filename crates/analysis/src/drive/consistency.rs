//! `consistency`: the burst, the cliff, the steady level with its spread, and stalls.

use ssdlab_model::result::{Measurement, Outcome, Review, TestRun};
use ssdlab_model::units::Bytes;

use super::curve::Curve;
use super::fall::{Fall, Rule, Verdict, find_apart_from_heat};
use super::heat::Throttling;
use super::level::{Level, seconds, stalls, steady_from, warn_not_steady};
use super::{chart, drawable, inconclusive, is_file_based, mark, metric, say, series, time_axis};
use crate::{Axis, Better, Chart, ChartKind, Mark, MarkShape, Metric, Scale, TestAnalysis, Tone, Unit};

/// Seconds that vary by less than this share of their mean are a strength, and by more than the second a weakness.
const EVEN: f64 = 0.1;
const ERRATIC: f64 = 0.3;
const STEADY_FIGURES: [&str; 4] = ["steady_iops", "steady_cv", "steady-log", "steady-linear"];

/// What a long run of random writes did.
pub(super) struct Course<'a> {
    pub writes: &'a Measurement,
    pub cliff: Verdict,
    pub level: Level,
    /// The cliff came so soon that the first second already held slower writes.
    is_burst_a_bound: bool,
    heat: Throttling<'a>,
}

impl<'a> Course<'a> {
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
    pub fn doubt(&self) -> Option<String> {
        self.level.doubt(fell_at(self.cliff)).or_else(|| {
            self.is_cut_short().then(|| "The drive may not yet have used up its spare area".to_owned())
        })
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

pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    if let Some(writes) = drawable(run, "writes") {
        report(writes, is_file_based(review), out);
    }
}

pub(super) fn report(writes: &Measurement, is_file_based: bool, out: &mut TestAnalysis) {
    if writes.outcome != Outcome::Done {
        return out.charts.push(scatter(writes, "whole", "IOPS each second", 0.0, Scale::Log, Vec::new()));
    }
    let course = Course::of(writes, is_file_based);
    let mut marks = Vec::new();
    cliff(&course, is_file_based, &mut marks, out);
    let steady_marks = steady(&course, is_file_based, out);
    marks.extend(steady_marks.first().cloned());
    marks.extend(course.heat.onset_mark());
    marks.extend(stalling(writes, out));
    if let Some(at) = course.heat.onset() {
        let text = format!(
            "The drive began to throttle {}, so heat has a part in what follows.",
            course.heat.when(at)
        );
        say(out, Tone::Weakness, text);
    }
    let from = steady_from(writes.stats.elapsed.as_secs());
    out.charts.extend([
        scatter(writes, "whole", "IOPS each second", 0.0, Scale::Log, marks),
        scatter(writes, "steady-log", "The last 30%, log scale", from, Scale::Log, steady_marks.clone()),
        scatter(writes, "steady-linear", "The last 30%, linear scale", from, Scale::Linear, steady_marks),
    ]);
    // A file's writes need never exhaust the drive, and a longer test would not change that.
    let doubt = if is_file_based { course.level.doubt(fell_at(course.cliff)) } else { course.doubt() };
    if let Some(doubt) = doubt {
        warn_not_steady(out, writes, &doubt, &STEADY_FIGURES);
    }
}

fn cliff(course: &Course, is_file_based: bool, marks: &mut Vec<Mark>, out: &mut TestAnalysis) {
    let writes = course.writes;
    let written = Bytes(writes.stats.write.bytes).decimal();
    let question = "Whether the drive has a cliff";
    match course.cliff {
        Verdict::Fell(Fall { at, before, .. }) => {
            let (burst, time) =
                (Unit::Iops.display(before), Unit::Seconds.display((at.seconds * 10.0).round() / 10.0));
            let bytes = Bytes(
                (at.amount * writes.stats.write.bytes as f64 / writes.stats.ios().max(1) as f64) as u64,
            );
            let label = if course.is_burst_a_bound { "Burst, at least" } else { "Burst" };
            out.metrics.push(metric("burst_iops", label, before, Unit::Iops, writes));
            out.metrics.push(metric("cliff_seconds", "Cliff after", at.seconds, Unit::Seconds, writes));
            marks.push(mark(format!("{label} {burst}"), MarkShape::AtY(before)));
            marks.push(mark(format!("Cliff at {time}"), MarkShape::AtX(at.seconds)));
            let text = match (is_file_based, course.is_burst_a_bound) {
                (true, _) => format!(
                    "Writes to the test file run at {burst} for {time}, then fall off a cliff. A file cannot show \
                     whether the drive's spare area, a cache or a limit set by the host ran out."
                ),
                (false, true) => {
                    format!("The cliff comes within about a second, after a burst of at least {burst}.")
                }
                (false, false) => {
                    format!(
                        "The drive bursts at {burst} for {time} ({} written), then falls off a cliff.",
                        bytes.decimal()
                    )
                }
            };
            say(out, Tone::Neutral, text);
        }
        Verdict::Unclear(reason) => inconclusive(out, question, reason),
        Verdict::Flat if is_file_based => {
            let text = format!(
                "No cliff appeared in {written} of writes. A test file leaves the drive's free space alone, so it may still have one."
            );
            say(out, Tone::Neutral, text);
        }
        Verdict::Flat if course.is_cut_short() => {
            inconclusive(
                out,
                question,
                &format!("none appeared, but {written} of writes may not have used up its spare area"),
            );
        }
        Verdict::Flat => say(out, Tone::Neutral, format!("No cliff appeared in {written} of writes.")),
    }
}

/// Returns the marks of the level and of its spread.
fn steady(course: &Course, is_file_based: bool, out: &mut TestAnalysis) -> Vec<Mark> {
    let (writes, Level { from, mean, variation, .. }) = (course.writes, course.level);
    if mean <= 0.0 {
        inconclusive(out, "The steady level", "no write completed in the last 30% of the test");
        return Vec::new();
    }
    let is_steady = !is_file_based && course.doubt().is_none();
    let each_second = seconds(writes).filter(|point| point.0 > from).map(|point| point.1).collect();
    let level = metric("steady_iops", "Steady random write", mean, Unit::Iops, writes).headline();
    out.metrics.push(Metric { series: each_second, ..level });
    let shown = Unit::Iops.display(mean);
    let mut marks =
        vec![mark(format!("{} {shown}", if is_steady { "Steady" } else { "Ends at" }), MarkShape::AtY(mean))];
    let mut text = match is_steady {
        true => format!("Under lasting random writes, it settles at {shown}"),
        false => format!("The test ends at {shown}"),
    };
    if let Verdict::Fell(fall) = course.cliff
        && !course.is_burst_a_bound
    {
        text += &format!(", {:.0}% of the burst", 100.0 * mean / fall.before);
    }
    let mut tone = Tone::Neutral;
    if let Some(variation) = variation {
        let label = "Its spread (deviation ÷ mean)";
        out.metrics.push(metric("steady_cv", label, variation, Unit::Plain, writes).better(Better::Lower));
        let band = MarkShape::BetweenY(mean * (1.0 - variation).max(0.0), mean * (1.0 + variation));
        marks.extend((variation < 1.0).then(|| mark("± 1 deviation", band)));
        text += &format!(
            ", with a spread of ±{} from second to second",
            Unit::Percent.display(100.0 * variation)
        );
        tone = match variation {
            ..EVEN if is_steady => Tone::Strength,
            ERRATIC.. if is_steady => Tone::Weakness,
            _ => Tone::Neutral,
        };
    }
    say(out, tone, format!("{text}."));
    marks
}

/// Returns the mark of the longest stall.
fn stalling(writes: &Measurement, out: &mut TestAnalysis) -> Option<Mark> {
    let stalls = writes.evidence.paused.is_none().then(|| stalls(writes))?;
    let total: f64 = stalls.iter().map(|(start, end)| end - start).sum();
    let label = "Seconds with no write completed";
    out.metrics
        .push(metric("stalled_seconds", label, total.abs(), Unit::Seconds, writes).better(Better::Lower));
    let &(start, end) = stalls.iter().rev().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))?;
    let text = format!(
        "Writes stall {}: nothing completes for {} in all, and the slowest write takes {}.",
        if stalls.len() == 1 { "once".to_owned() } else { format!("{} times", stalls.len()) },
        Unit::Seconds.display(total),
        writes.stats.write.latency.max,
    );
    say(out, Tone::Weakness, text);
    Some(mark("Longest stall", MarkShape::BetweenX(start, end)))
}

fn scatter(writes: &Measurement, id: &str, title: &str, from: f64, scale: Scale, marks: Vec<Mark>) -> Chart {
    Chart {
        kind: ChartKind::Scatter,
        series: vec![series(&writes.tag.label, seconds(writes).filter(|point| point.0 > from).collect())],
        marks,
        ..chart(id, title, time_axis(), Axis::new("Writes", Unit::Iops, scale))
    }
    .audited(writes)
}
