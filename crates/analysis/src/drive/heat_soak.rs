//! `heat-soak`: whether and when a drive slows itself for heat.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::{Measurement, Outcome, Review, TestRun};

use super::curve::Curve;
use super::fall::{self, Rule, Verdict};
use super::heat::Throttling;
use super::level::steady_from;
use super::{chart, drawable, inconclusive, is_file_based, mark, metric, say, series, speed_axis, time_axis};
use crate::series::by_time;
use crate::{Better, Chart, MarkShape, Metric, TestAnalysis, Tone, Unit};

const QUESTION: &str = "Whether the drive throttles";
/// A drive that gains more than this over the last 30% of the test has not reached its final temperature.
const STILL_WARMING_CELSIUS: f64 = 2.0;
const SHORTEST_SOAK_SECONDS: f64 = 60.0;

pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let Some(soak) = drawable(run, "soak") else { return };
    let heat = Throttling::of(soak);
    let mut speed = Chart {
        series: vec![series("Read", by_time(soak, Figure::MbPerS, None))],
        marks: heat.onset_mark().into_iter().collect(),
        ..chart("speed", "Sequential read by time", time_axis(), speed_axis())
    };
    if soak.outcome == Outcome::Done {
        let last = conclude(soak, &heat, is_file_based(review), out);
        speed.marks.push(mark(format!("Ends at {}", Unit::MbPerS.display(last)), MarkShape::AtY(last)));
    }
    out.charts.extend([speed.audited(soak), heat.chart("Temperature by time")]);
}

/// Returns the final speed.
fn conclude(soak: &Measurement, heat: &Throttling, is_file_based: bool, out: &mut TestAnalysis) -> f64 {
    let curve = Curve::of_megabytes(soak);
    let end = curve.end().seconds;
    let start = heat.onset().map_or(end, f64::floor).min(end / 10.0).max(end.min(1.0));
    let (first, last) = (curve.rate(0.0, start), curve.rate(steady_from(end), end));
    out.metrics.push(metric("initial_mb_per_s", "Read at the start", first, Unit::MbPerS, soak));
    out.metrics.push(metric("final_mb_per_s", "Read at the end", last, Unit::MbPerS, soak).headline());
    let peak = heat.peak_celsius();
    let hottest = |celsius| metric("peak_celsius", "Highest temperature", celsius, Unit::Celsius, soak);
    out.metrics.extend(peak.map(|celsius| hottest(celsius).better(Better::Lower)));
    let throttles = |answer| Metric::flag("throttles", "Throttles for heat", answer).audited(soak);
    let [was, now] = [first, last].map(|speed| Unit::MbPerS.display(speed));
    let time = Unit::Seconds.display(end.round().max(end.min(1.0)));

    if let Some(at) = heat.onset() {
        out.metrics.push(throttles(true));
        out.metrics.push(
            metric("throttle_seconds", "Throttles after", at, Unit::Seconds, soak).better(Better::Higher),
        );
        let text =
            format!("The drive throttles for heat {}. Reads start at {was} and end at {now}.", heat.when(at));
        say(out, Tone::Weakness, text);
        return last;
    }
    let rule = Rule { least_amount: 0.0, least_seconds: 1.0, is_file_based };
    let warming = heat.celsius_at(end).zip(heat.celsius_at(steady_from(end))).map(|(now, then)| now - then);
    let reason = match (fall::find(&curve, rule), peak) {
        (Verdict::Fell(fall), _) => {
            let cause = match (heat.is_reported(), heat.may_explain(fall.at.seconds), peak) {
                (true, ..) => "it reported no throttling",
                (_, true, _) => {
                    "it does not report throttling, though at that temperature heat is the likely cause"
                }
                (.., Some(_)) => "it does not report throttling, and was not hot",
                (.., None) => "no temperature could be read",
            };
            format!("reads slow from {was} to {now} {}, but {cause}", heat.when(fall.at.seconds))
        }
        (_, None) => {
            format!("no temperature could be read; reads start at {was} and end at {now} after {time}")
        }
        (Verdict::Unclear(reason), _) if !heat.is_reported() => reason.to_owned(),
        (_, Some(peak)) if end < SHORTEST_SOAK_SECONDS - 1.0 || warming > Some(STILL_WARMING_CELSIUS) => {
            let peak = Unit::Celsius.display(peak);
            format!("it did not in {time}, at up to {peak}, but that is too short for it to finish warming")
        }
        (_, Some(peak)) => {
            out.metrics.push(throttles(false));
            let peak = Unit::Celsius.display(peak);
            say(
                out,
                Tone::Strength,
                format!(
                    "The drive does not throttle in {time} of reads: it ends at {now}, and reaches {peak}."
                ),
            );
            return last;
        }
    };
    inconclusive(out, QUESTION, &reason);
    last
}
