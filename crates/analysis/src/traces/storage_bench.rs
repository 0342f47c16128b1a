//! `storage-bench`: several traces, each replayed once.

use ssdlab_model::plan::{Figure, Pick};
use ssdlab_model::request::Op;
use ssdlab_model::result::Pool;
use ssdlab_model::units::mb_per_s;

use super::facts::{TraceRate, TracesFact};
use super::pass::{KINDS, Pass, bars, by_kind, latencies, metric};
use crate::catalogue::*;
use crate::{Axis, Cell, Chart, Metric, Roles, Row, Table, TestAnalysis, Unit};

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let passes = Pass::all(roles, "replay");
    if passes.is_empty() {
        return;
    }
    // Over some of the traces, the totals would not compare with another drive's.
    if roles.run.status == ssdlab_model::result::Status::Done {
        out.metrics.extend(totals(&passes));
    }
    out.metrics.extend(passes.iter().flat_map(metrics_of));
    let names = || passes.iter().map(|pass| &pass.facts.trace);
    let chart = |id, title, label, unit| Chart::bars(id, title, Axis::linear(label, unit), names());
    let flushes = bars("Flushes", &passes, |pass| pass.busy_seconds(Some(Op::Flush)));
    out.charts.extend([
        chart("data-rate", "Data rate", "Data rate", Unit::MbPerS).with(by_kind(&passes, Pass::data_rate)),
        chart("iops", "Requests per busy second", "Requests", Unit::Iops).with(by_kind(&passes, Pass::iops)),
        chart("busy-time", "Busy time", "Busy time", Unit::Seconds)
            .with(by_kind(&passes, Pass::busy_seconds))
            .with([flushes]),
        chart("latency", "Latency", "Latency", Unit::Microseconds).with(latencies(&passes)),
    ]);
    out.tables.push(table(&passes));
    if let Some(fact) = summary(&passes) {
        out.find(fact, [SPEED.of("data_rate"), BUSY_TIME]);
    }
}

fn totals(passes: &[Pass]) -> impl Iterator<Item = Metric> {
    let busy: f64 = passes.iter().filter_map(|pass| pass.busy_seconds(None)).sum();
    let bytes = passes.iter().map(|pass| pass.measurement.stats.bytes()).fold(0, u64::saturating_add);
    let scope =
        if let [only] = passes { only.facts.trace.clone() } else { format!("{} traces", passes.len()) };
    let rate = (busy > 0.0).then(|| mb_per_s(bytes, busy));
    let rate = metric(SPEED.of("data_rate"), format!("Data rate, {scope}"), rate, passes);
    let busy = metric(BUSY_TIME, format!("Busy time, {scope}"), Some(busy), passes);
    // Unlike each trace's own metrics, these keep their keys when a trace is renamed.
    let pool = Pool::of(passes.iter().map(|pass| pass.measurement), &Pick::default());
    let latency = |kind: Kind, name, figure| {
        metric(kind.of(""), format!("{name} latency, {scope}"), pool.figure(figure), passes)
    };
    let mean = latency(MEAN_LATENCY, "Mean", Figure::MeanLatency);
    [rate.map(Metric::headline), busy, mean, latency(TAIL_LATENCY, "p99", Figure::Percentile(99.0))]
        .into_iter()
        .flatten()
}

fn metrics_of(pass: &Pass) -> Vec<Metric> {
    let name = &pass.facts.trace;
    let prefix: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect();
    let of = |kind: Kind, label: &str, value| metric(kind, format!("{name}: {label}"), value, &[*pass]);
    let mut metrics = Vec::new();
    for (op, _, key) in KINDS {
        let (kind, stem) = (key.replace('_', " "), format!("{prefix}_{key}"));
        let side = stem.strip_suffix('_').unwrap_or_default();
        metrics.extend(of(SPEED.of(side), &format!("{kind}data rate"), pass.data_rate(op)));
        metrics.extend(of(IOPS.of(side), &format!("{kind}IOPS"), pass.iops(op)));
        metrics.extend(of(DURATION.of(stem + "busy"), &format!("{kind}busy time"), pass.busy_seconds(op)));
    }
    metrics.extend(of(MEAN_LATENCY.of(format!("{prefix}_")), "mean latency", pass.mean_us()));
    metrics.extend(of(TAIL_LATENCY.of(format!("{prefix}_")), "p99 latency", pass.p99_us()));
    metrics.extend(of(MEAN_LATENCY.of(prefix + "_flush_"), "mean latency of flushes", pass.flush_mean_us()));
    metrics
}

fn table(passes: &[Pass]) -> Table {
    let row = |pass: &Pass| {
        let figures = [
            Cell::number(pass.data_rate(None), Unit::MbPerS),
            Cell::number(pass.data_rate(Some(Op::Read)), Unit::MbPerS),
            Cell::number(pass.data_rate(Some(Op::Write)), Unit::MbPerS),
            Cell::number(pass.iops(None), Unit::Iops).written(|iops| Unit::Plain.display(iops.round())),
            Cell::number(pass.busy_seconds(None), Unit::Seconds),
            Cell::number(pass.mean_us(), Unit::Microseconds),
            Cell::number(pass.p99_us(), Unit::Microseconds),
        ];
        Row::named(&pass.facts.trace, figures).audited(pass.measurement)
    };
    let columns = ["Trace", "Data rate", "Reads", "Writes", "IOPS", "Busy", "Mean", "p99"];
    Table::new("Each trace", columns, passes.iter().map(row).collect()).primary(true)
}

fn summary(passes: &[Pass]) -> Option<TracesFact> {
    let rate = |pass: &Pass| Some(TraceRate { trace: pass.trace(), speed: pass.data_rate(None)? });
    let mut rates: Vec<TraceRate> = passes.iter().filter_map(rate).collect();
    rates.sort_by(|a, b| a.speed.total_cmp(&b.speed));
    let fastest = rates.pop()?;
    Some(match rates.into_iter().next() {
        Some(slowest) => TracesFact::Several { slowest, fastest },
        None => TracesFact::One {
            only: fastest,
            busy_seconds: passes.iter().find_map(|pass| pass.busy_seconds(None))?,
        },
    })
}
