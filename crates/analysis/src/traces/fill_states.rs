//! `fill-states`: one trace on an empty, a filled and a steady drive.

use ssdlab_model::result::TestRun;

use super::pass::{Pass, by_kind, chart_of, latencies, metric};
use super::{bars, finding};
use crate::{Better, Metric, TestAnalysis, Tone, Unit};

/// The step's id, and the metric's prefix.
const STATES: [(&str, &str); 3] = [("empty", "empty"), ("filled", "filled"), ("worn_in", "steady")];
/// Keeping this share of the empty drive's rate is a strength, and less than the second a weakness.
const HOLDS_PERCENT: f64 = 90.0;
const SLOWS_PERCENT: f64 = 70.0;

pub(super) fn analyse(run: &TestRun, out: &mut TestAnalysis) {
    let states = STATES.map(|(id, _)| Pass::all(run, id).pop());
    let empty_rate = states[0].and_then(|pass| pass.data_rate(None));
    let kept = |pass: &Pass| Some(100.0 * pass.data_rate(None)? / empty_rate?);
    for (pass, (_, key)) in
        states.iter().zip(STATES).filter_map(|(pass, state)| Some((pass.as_ref()?, state)))
    {
        let state = pass.measurement.tag.label.to_lowercase();
        let of = |suffix: &str, label: &str, value, unit| {
            metric(&format!("{key}_{suffix}"), &format!("{label}, {state}"), value, unit, &[*pass])
        };
        let rate = of("mb_per_s", "Data rate", pass.data_rate(None), Unit::MbPerS);
        out.metrics.extend(rate.map(|rate| Metric { headline: key == "steady", ..rate }));
        out.metrics.extend(of("p99_us", "p99 latency", pass.p99_us(), Unit::Microseconds));
        let share = of("percent_of_empty", "Share of the empty drive's rate", kept(pass), Unit::Percent);
        out.metrics.extend(share.filter(|_| key != "empty").map(|share| share.better(Better::Higher)));
    }
    let passes: Vec<Pass> = states.into_iter().flatten().collect();
    let names = || passes.iter().map(|pass| pass.measurement.tag.label.clone()).collect();
    let charts = [
        bars(
            ("data-rate", "Data rate by state"),
            ("Data rate", Unit::MbPerS),
            names(),
            by_kind(&passes, Pass::data_rate),
        ),
        bars(("latency", "Latency by state"), ("Latency", Unit::Microseconds), names(), latencies(&passes)),
    ];
    out.charts.extend(charts.map(|chart| chart_of(chart, &passes)));

    let [Some(empty), Some(filled), Some(steady)] = states else { return };
    let (Some(rate), Some(when_filled), Some(when_steady)) = (empty_rate, kept(&filled), kept(&steady))
    else {
        return;
    };
    let tone = match when_filled.min(when_steady) {
        least if least >= HOLDS_PERCENT => Tone::Strength,
        least if least < SLOWS_PERCENT => Tone::Weakness,
        _ => Tone::Neutral,
    };
    let text = format!(
        "The empty drive runs {} at {}. It keeps {when_filled:.0}% of that when {}, and {when_steady:.0}% when {}.",
        empty.trace(),
        Unit::MbPerS.display(rate),
        filled.measurement.tag.label,
        steady.measurement.tag.label,
    );
    out.findings.push(finding(tone, text));
}
