//! AS SSD's rows, scores and copy tests.

use ssdlab_model::result::Measurement;
use ssdlab_model::units::thousands;

use super::{Pair, cell, layout, mean_latency, read_and_write_bars, speed, warnings_of};
use crate::catalogue::{DURATION, SCORE};
use crate::roles::Half;
use crate::{Axis, Chart, ChartKind, Metric, Roles, Scale, Series, TestAnalysis, Unit};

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
        for (side, measurement) in SIDES.iter().zip(pair) {
            let metric =
                measurement.and_then(|m| speed(&format!("{row}_{side}"), format!("{name} {side}"), m));
            out.metrics.extend(metric.map(|metric| Metric { headline: *row == "seq", ..metric }));
        }
        let both = |m: &Measurement| {
            format!("{} ({} MiB/s)", Unit::MbPerS.display(m.stats.mb_per_s()), cell(Some(mib_per_s(m))))
        };
        table.push(line(name, pair.map(|measurement| measurement.map(both))));
    }

    let access = SIDES.map(|side| {
        mean_latency(
            &format!("access_{side}"),
            format!("Access time, {side}"),
            roles.last(&format!("access_{side}"))?,
        )
    });
    let in_ms = |metric: &Option<Metric>| Some(format!("{:.3} ms", metric.as_ref()?.as_number()? / 1e3));
    table.push(line("Acc.time", access.each_ref().map(in_ms)));
    out.metrics.extend(access.into_iter().flatten());

    let scores = SCORES.map(|(key, label, weights)| score(key, label, weights, &pairs));
    let [read, write, total] =
        scores.each_ref().map(|score| Some(thousands(score.as_ref()?.as_number()? as i64)));
    table.push(line("Score", [read, write]));
    table.push(line("Total score", [total, Some(String::new())]));
    out.metrics.extend(scores.into_iter().flatten());
    out.tables.push(layout("AS SSD's layout", &["", "Read", "Write"], table));
    out.charts.push(read_and_write_bars("Speed of each row", &pairs));
}

fn line(name: &str, cells: [Option<String>; 2]) -> Vec<String> {
    std::iter::once(name.to_owned()).chain(cells.map(|text| text.unwrap_or_else(|| cell(None)))).collect()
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
    let mut points = Vec::new();
    for (index, ((id, name), copy)) in COPIES.iter().zip(copies).enumerate() {
        let seconds = copy.map(|copy| copy.stats.elapsed.as_secs());
        table.push(vec![(*name).to_owned(), cell(copy.map(|copy| copy.stats.mb_per_s())), cell(seconds)]);
        let Some((copy, seconds)) = copy.zip(seconds) else { continue };
        out.metrics.extend(speed(id, format!("{name} copy"), copy).map(Metric::headline));
        out.metrics.push(DURATION.of(id).measured(format!("{name} copy, duration"), seconds, copy));
        points.push((index as f64, copy.stats.mb_per_s()));
    }
    out.tables.push(layout("AS SSD's copy layout", &["", "Speed (MB/s)", "Duration (s)"], table));
    out.charts.push(Chart {
        id: "copies".to_owned(),
        title: "Speed of each copy".to_owned(),
        kind: ChartKind::Bars(COPIES.map(|(_, name)| name.to_owned()).into()),
        y: Axis::new("Speed", Unit::MbPerS, Scale::Linear),
        series: vec![Series { name: "Copy".to_owned(), points }],
        warnings: warnings_of(copies.into_iter().flatten()),
        ..Chart::default()
    });
}
