//! AS SSD's rows, scores and copy tests.

use ssdlab_model::result::Measurement;
use ssdlab_model::units::figure;

use super::{Pair, layout, mean_latency, read_and_write_bars, speed, speeds};
use crate::catalogue::{DURATION, SCORE};
use crate::roles::Half;
use crate::{Axis, Cell, Chart, Metric, Roles, Row, TestAnalysis};

const ROWS: [(&str, &str); 3] = [("seq", "Seq"), ("4k", "4K"), ("4k64", "4K-64Thrd")];
const COPIES: [(&str, &str); 3] = [("iso", "ISO"), ("program", "Program"), ("game", "Game")];
const SIDES: [&str; 2] = ["read", "write"];

/// Each score's weights for the read and the write of each row.
const SCORES: [(&str, &str, [[f64; 2]; 3]); 3] = [
    ("read", "Read score", [[0.1, 0.0], [1.0, 0.0], [1.0, 0.0]]),
    ("write", "Write score", [[0.0, 0.1], [0.0, 1.0], [0.0, 1.0]]),
    ("total", "Total score", [[0.1, 0.15], [2.0, 1.0], [1.5, 1.0]]),
];

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    rows(roles, out);
    copies(roles, out);
}

/// What AS SSD calls MB/s.
fn mib_per_s(measurement: &Measurement) -> f64 {
    measurement.stats.mb_per_s() / 1.048576
}

fn rows(roles: &Roles, out: &mut TestAnalysis) {
    let pairs: [Pair; 3] =
        ROWS.map(|(row, name)| (name.to_owned(), SIDES.map(|side| roles.last(&format!("{row}_{side}")))));
    if pairs.iter().all(|(_, pair)| pair.iter().all(Option::is_none)) {
        return;
    }
    let mut table = Vec::new();
    for ((row, name), (_, pair)) in ROWS.iter().zip(&pairs) {
        let mut line = Row::new([*name]);
        for (side, measurement) in SIDES.iter().zip(pair) {
            let metric =
                measurement.and_then(|m| speed(&format!("{row}_{side}"), format!("{name} {side}"), m));
            let in_mib = measurement.map(|m| format!("{} MiB/s", figure(mib_per_s(m))));
            line.cells.push(Cell::of(&metric).detail(in_mib.unwrap_or_default()));
            out.metrics.extend(metric.map(|metric| Metric { headline: *row == "seq", ..metric }));
        }
        table.push(line);
    }

    let access = SIDES.map(|side| {
        mean_latency(
            &format!("access_{side}"),
            format!("Access time, {side}"),
            roles.last(&format!("access_{side}"))?,
        )
    });
    let in_ms = |metric: &Option<Metric>| Cell::of(metric).written(|us| format!("{:.3} ms", us / 1e3));
    table.push(Row::named("Acc.time", access.each_ref().map(in_ms)));
    out.metrics.extend(access.into_iter().flatten());

    let scores = SCORES.map(|(key, label, weights)| score(key, label, weights, &pairs));
    let [read, write, total] = scores.each_ref().map(Cell::of);
    table.push(Row::named("Score", [read, write]));
    table.push(Row::named("Total score", [total, Cell::text("")]));
    out.metrics.extend(scores.into_iter().flatten());
    out.tables.push(layout("AS SSD's layout", &["", "Read", "Write"], table));
    out.charts.push(read_and_write_bars("Speed of each row", &pairs));
}

/// There is none unless every row that it weighs was measured.
fn score(key: &str, label: &str, weights: [[f64; 2]; 3], pairs: &[Pair; 3]) -> Option<Metric> {
    let terms = weights.as_flattened().iter().zip(pairs.iter().flat_map(|(_, pair)| pair));
    let weighed = terms.filter(|(weight, _)| **weight > 0.0).map(|(weight, m)| Some((*weight, (*m)?)));
    let weighed: Vec<(f64, &Measurement)> = weighed.collect::<Option<_>>()?;
    let value: f64 = weighed.iter().map(|(weight, measurement)| weight * mib_per_s(measurement)).sum();
    let metric = SCORE.of(key).number(label, value.round()).headline();
    Some(weighed.iter().map(|(_, measurement)| *measurement).fold(metric, Metric::mean_of))
}

fn copies(roles: &Roles, out: &mut TestAnalysis) {
    let copies = COPIES.map(|(id, _)| roles.half_of_copy(id, Half::Write));
    if copies.iter().all(Option::is_none) {
        return;
    }
    let mut table = Vec::new();
    for ((id, name), copy) in COPIES.iter().zip(copies) {
        let speed = copy.and_then(|copy| speed(id, format!("{name} copy"), copy)).map(Metric::headline);
        let label = format!("{name} copy, duration");
        let duration = copy.map(|copy| DURATION.of(id).measured(label, copy.stats.elapsed.as_secs(), copy));
        table.push(Row::named(*name, [Cell::of(&speed).bare(), Cell::of(&duration).bare()]));
        out.metrics.extend(speed.into_iter().chain(duration));
    }
    out.tables.push(layout("AS SSD's copy layout", &["", "Speed (MB/s)", "Duration (s)"], table));
    let chart = Chart::bars("copies", "Speed of each copy", Axis::speed(), COPIES.map(|(_, name)| name));
    out.charts.push(chart.with([speeds("Copy", copies)]));
}
