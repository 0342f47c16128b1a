//! `storage-bench`: several traces, each replayed once.

use ssdlab_model::request::Op;
use ssdlab_model::result::TestRun;
use ssdlab_model::units::mb_per_s;

use super::pass::{KINDS, Pass, by_kind, cell, chart_of, latencies, metric};
use super::{bars, finding};
use crate::{Better, Metric, Table, TestAnalysis, Tone, Unit};

pub(super) fn analyse(run: &TestRun, out: &mut TestAnalysis) {
    let passes = Pass::all(run, "replay");
    if passes.is_empty() {
        return;
    }
    // Over some of the traces, the totals would not compare with another drive's.
    if run.status == ssdlab_model::result::Status::Done {
        out.metrics.extend(totals(&passes));
    }
    out.metrics.extend(passes.iter().flat_map(metrics_of));
    let names = || passes.iter().map(|pass| pass.facts.trace.clone()).collect();
    let charts = [
        bars(
            ("data-rate", "Data rate"),
            ("Data rate", Unit::MbPerS),
            names(),
            by_kind(&passes, Pass::data_rate),
        ),
        bars(
            ("iops", "Requests per busy second"),
            ("Requests", Unit::Iops),
            names(),
            by_kind(&passes, Pass::iops),
        ),
        bars(
            ("busy-time", "Busy time"),
            ("Busy time", Unit::Seconds),
            names(),
            by_kind(&passes, Pass::busy_seconds),
        ),
        bars(("latency", "Latency"), ("Latency", Unit::Microseconds), names(), latencies(&passes)),
    ];
    out.charts.extend(charts.map(|chart| chart_of(chart, &passes)));
    out.tables.push(table(&passes));
    out.findings.extend(summary(&passes).map(|text| finding(Tone::Neutral, text)));
}

fn totals(passes: &[Pass]) -> impl Iterator<Item = Metric> {
    let busy: f64 = passes.iter().filter_map(|pass| pass.busy_seconds(None)).sum();
    let bytes = passes.iter().map(|pass| pass.measurement.stats.bytes()).fold(0, u64::saturating_add);
    let scope =
        if let [only] = passes { only.facts.trace.clone() } else { format!("{} traces", passes.len()) };
    let rate = (busy > 0.0).then(|| mb_per_s(bytes, busy));
    let rate = metric("data_rate_mb_per_s", &format!("Data rate, {scope}"), rate, Unit::MbPerS, passes);
    let busy = metric("busy_seconds", &format!("Busy time, {scope}"), Some(busy), Unit::Seconds, passes);
    rate.map(Metric::headline).into_iter().chain(busy.map(|busy| busy.better(Better::Lower)))
}

fn metrics_of(pass: &Pass) -> Vec<Metric> {
    let name = &pass.facts.trace;
    let prefix: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect();
    let of = |key: &str, label: &str, value, unit| {
        metric(&format!("{prefix}_{key}"), &format!("{name}: {label}"), value, unit, &[*pass])
    };
    let mut metrics = Vec::new();
    for (op, _, key) in KINDS {
        let kind = key.replace('_', " ");
        let busy = of(
            &format!("{key}busy_seconds"),
            &format!("{kind}busy time"),
            pass.busy_seconds(op),
            Unit::Seconds,
        );
        metrics.extend(of(
            &format!("{key}mb_per_s"),
            &format!("{kind}data rate"),
            pass.data_rate(op),
            Unit::MbPerS,
        ));
        metrics.extend(of(&format!("{key}iops"), &format!("{kind}IOPS"), pass.iops(op), Unit::Iops));
        metrics.extend(busy.map(|busy| busy.better(Better::Lower)));
    }
    metrics.extend(of("mean_us", "mean latency", pass.mean_us(), Unit::Microseconds));
    metrics.extend(of("p99_us", "p99 latency", pass.p99_us(), Unit::Microseconds));
    metrics
}

fn table(passes: &[Pass]) -> Table {
    let row = |pass: &Pass| {
        vec![
            pass.facts.trace.clone(),
            cell(pass.data_rate(None), Unit::MbPerS),
            cell(pass.data_rate(Some(Op::Read)), Unit::MbPerS),
            cell(pass.data_rate(Some(Op::Write)), Unit::MbPerS),
            cell(pass.iops(None).map(f64::round), Unit::Plain),
            cell(pass.busy_seconds(None), Unit::Seconds),
            cell(pass.mean_us(), Unit::Microseconds),
            cell(pass.p99_us(), Unit::Microseconds),
        ]
    };
    Table {
        title: "Each trace".to_owned(),
        columns: ["Trace", "Data rate", "Reads", "Writes", "IOPS", "Busy", "Mean", "p99"]
            .map(String::from)
            .into(),
        rows: passes.iter().map(row).collect(),
        primary: true,
    }
}

fn summary(passes: &[Pass]) -> Option<String> {
    let mut rated: Vec<(f64, &Pass)> =
        passes.iter().filter_map(|pass| Some((pass.data_rate(None)?, pass))).collect();
    rated.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rate = |rate: f64| Unit::MbPerS.display(rate);
    Some(match rated[..] {
        [] => return None,
        [(only, pass)] => format!(
            "The trace {} kept the drive busy for {}, at {}.",
            pass.trace(),
            cell(pass.busy_seconds(None), Unit::Seconds),
            rate(only)
        ),
        [(least, slowest), .., (most, fastest)] => format!(
            "Whole workloads ran at between {} in {} and {} in {}.",
            rate(least),
            slowest.trace(),
            rate(most),
            fastest.trace()
        ),
    })
}
