//! One workload or replay.

use anstyle::Style;
use ssdlab_analysis::{Unit, warnings};
use ssdlab_model::request::Op;
use ssdlab_model::result::percentile_us;
use ssdlab_model::result::{Activity, Latency, Measurement, Outcome, Stats, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, figure, mb_per_s, per_second, thousands};

use super::describe_target;
use super::page::{Cell, Page};
use crate::json::PERCENTILES;
use crate::style::{BAD, CAUTION, FAINT, STRONG};
use crate::words::Words;

pub fn measurement_text(measurement: &Measurement, target: &TargetInfo) -> String {
    let mut page = Page::default();
    let title = match &measurement.activity {
        Activity::Workload(workload) if measurement.tag.label.is_empty() => workload.describe(),
        _ => measurement.tag.label.clone(),
    };
    let is_synthesised = matches!(&measurement.activity, Activity::Replay(facts) if facts.synthesised);
    page.line(&[
        (STRONG, &title),
        (CAUTION, if target.kind == TargetKind::Simulated { "SIMULATED" } else { "" }),
        (CAUTION, if is_synthesised { "[synthesised trace]" } else { "" }),
    ]);
    page.paragraph("", FAINT, &describe_target(target));
    match &measurement.outcome {
        Outcome::Done => {}
        Outcome::Unfinished => {
            page.paragraph("", CAUTION, "not finished: these figures are partial, and not audited")
        }
        Outcome::Failed(cause) => page.paragraph("", BAD, &format!("failed: {cause}")),
        Outcome::Skipped(reason) => page.paragraph("", CAUTION, &format!("skipped: {reason}")),
    }
    if Op::ALL.iter().any(|op| measurement.stats.op(*op).ios > 0) {
        figures(measurement, target, &mut page);
    }
    let audit = warnings::of(measurement);
    audit.facts.iter().for_each(|fact| page.paragraph("  ", FAINT, &fact.words()));
    audit.warnings.iter().for_each(|warning| page.warning(warning.code().name(), &warning.words()));
    audit.not_checked.iter().for_each(|check| page.not_checked(*check));
    page.finish()
}

fn figures(measurement: &Measurement, target: &TargetInfo, page: &mut Page) {
    let stats = &measurement.stats;
    let seconds = stats.elapsed.as_secs();
    let plain = |text: String| (Style::new(), text);
    let rate_row = |name: String, ios: u64, bytes: u64, seconds: f64| {
        let moved = |text: String| if bytes > 0 { text } else { String::new() };
        vec![
            plain(name),
            (STRONG, moved(figure(mb_per_s(bytes, seconds)))),
            (STRONG, figure(per_second(ios, seconds))),
            plain(thousands(ios)),
            plain(moved(Bytes(bytes).decimal())),
        ]
    };
    let mut rates = vec![heading(&["", "MB/s", "IOPS", "requests", "data"])];
    let mut latencies = vec![heading(&["latency", "mean", "p50", "p95", "p99", "p99.9", "p99.99", "max"])];
    for (prefix, stats) in parts(measurement) {
        for (op, part) in Op::ALL.map(|op| (op, stats.op(op))).into_iter().filter(|(_, part)| part.ios > 0) {
            let name = format!("{prefix}{}", op.name());
            rates.push(rate_row(name.clone(), part.ios, part.bytes, stats.elapsed.as_secs()));
            latencies.push(latency_row(name, &part.latency));
        }
    }
    for (index, share) in measurement.members.iter().enumerate() {
        let name =
            target.members.get(index).map_or_else(|| format!("member {}", index + 1), |m| m.spec.clone());
        let (ios, bytes) = (share.read.ios + share.write.ios, share.read.bytes + share.write.bytes);
        rates.push(rate_row(name, ios, bytes, seconds));
    }
    let is_replay = matches!(measurement.activity, Activity::Replay(_));
    if is_replay && measurement.outcome == Outcome::Done {
        latencies.push(latency_row("all".to_owned(), &measurement.latency()));
    }
    latencies.extend(stats.lateness.iter().map(|lateness| latency_row("lateness".to_owned(), lateness)));
    for rows in [Some(rates), is_replay.then(|| busy_rows(stats)), Some(latencies)].into_iter().flatten() {
        page.blank();
        page.columns(&rows, |column| column > 0);
    }
    page.blank();
    page.paragraph("  ", FAINT, &conditions(measurement));
    if let Activity::Replay(facts) = &measurement.activity {
        facts.notes.iter().for_each(|note| page.paragraph("  ", FAINT, &note.text()));
    }
}

/// A trace is judged by the time that it kept the drive busy, since it may hold idle time.
fn busy_rows(stats: &Stats) -> Vec<Vec<Cell>> {
    let kinds = [
        ("read", stats.read.ios, stats.read.bytes, stats.read.busy),
        ("write", stats.write.ios, stats.write.bytes, stats.write.busy),
        ("flush", stats.flush.ios, 0, stats.flush.busy),
        ("all", stats.ios(), stats.bytes(), stats.busy),
    ];
    let rows = kinds.into_iter().filter(|(_, ios, ..)| *ios > 0).map(|(name, ios, bytes, busy)| {
        vec![
            (Style::new(), name.to_owned()),
            (STRONG, if bytes > 0 { figure(mb_per_s(bytes, busy.as_secs())) } else { String::new() }),
            (STRONG, figure(per_second(ios, busy.as_secs()))),
            (Style::new(), busy.to_string()),
        ]
    });
    [heading(&["while busy", "MB/s", "IOPS", "busy time"])].into_iter().chain(rows).collect()
}

fn heading(names: &[&str]) -> Vec<Cell> {
    names.iter().map(|name| (FAINT, (*name).to_owned())).collect()
}

/// The whole, then each stream.
fn parts(measurement: &Measurement) -> Vec<(String, &Stats)> {
    let name = |index: usize| match &measurement.activity {
        Activity::Workload(workload) => workload.streams.get(index).map(|stream| stream.name.clone()),
        _ => None,
    };
    let streams = measurement.streams.iter().enumerate().map(|(index, stats)| {
        let name =
            name(index).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("stream {}", index + 1));
        (format!("{name}: "), stats)
    });
    [(String::new(), &measurement.stats)].into_iter().chain(streams).collect()
}

/// A dash stands for a percentile that the count cannot bear.
fn latency_row(name: String, latency: &Latency) -> Vec<Cell> {
    let percentiles = PERCENTILES.map(|percent| percentile_us(latency, percent));
    let values = [latency.mean_us()].into_iter().chain(percentiles).chain([Some(latency.max.as_micros())]);
    let cells =
        values.map(|value| value.map_or_else(|| "–".to_owned(), |value| Unit::Microseconds.display(value)));
    [name].into_iter().chain(cells).map(|text| (Style::new(), text)).collect()
}

fn conditions(measurement: &Measurement) -> String {
    let stats = &measurement.stats;
    let mut text = format!(
        "Ran for {}, busy for {}, at a mean queue depth of {}.",
        stats.elapsed,
        stats.busy,
        figure(stats.mean_queue_depth)
    );
    if let Some(span) = measurement.span() {
        text += &format!(" Touched at most {} of a span of {span}.", measurement.touched());
    }
    if let Some(truth) = measurement.evidence.truth.filter(|truth| truth.host_written.0 > 0) {
        let amplification = truth.flash_written.0 as f64 / truth.host_written.0 as f64;
        text += &format!(" Simulated write amplification: {}.", figure(amplification));
    }
    text
}
