//! `fill-states`: one trace on an empty, a filled and a steady drive.

use super::bars;
use super::facts::{FillStatesFact, Kept, TraceRate};
use super::pass::{Pass, by_kind, chart_of, latencies, metric};
use crate::{Better, Metric, Roles, TestAnalysis, Unit, steadiness};

/// The roles, which are also the metrics' prefixes.
const STATES: [&str; 3] = ["empty", "filled", "steady"];

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let states = STATES.map(|role| Pass::all(roles, role).pop());
    let empty_rate = states[0].and_then(|pass| pass.data_rate(None));
    let kept = |pass: &Pass| Some(100.0 * pass.data_rate(None)? / empty_rate?);
    for (pass, key) in states.iter().zip(STATES).filter_map(|(pass, state)| Some((pass.as_ref()?, state))) {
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

    if steadiness::of(roles.review, roles.run).iter().any(|end| !end.is_steady) {
        let concerned =
            ["steady_mb_per_s", "steady_p99_us", "steady_percent_of_empty", "data-rate", "latency"];
        steadiness::mark_not_steady(&concerned, out);
    }

    let [Some(empty), Some(filled), Some(steady)] = states else { return };
    let (Some(rate), Some(when_filled), Some(when_steady)) = (empty_rate, kept(&filled), kept(&steady))
    else {
        return;
    };
    let kept = |pass: Pass, percent| Kept { label: pass.measurement.tag.label.clone(), percent };
    let fact = FillStatesFact {
        empty: TraceRate { trace: empty.trace(), speed: rate },
        filled: kept(filled, when_filled),
        steady: kept(steady, when_steady),
    };
    out.find(fact, ["empty_mb_per_s", "filled_percent_of_empty", "steady_percent_of_empty"]);
}
