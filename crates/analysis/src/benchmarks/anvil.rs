//! Anvil's two tables. Its score's weights are not known, so there is no score.

use ssdlab_model::plan::Figure;

use super::{Pair, cell, layout, mean_latency, read_and_write_bars, speed};
use crate::catalogue::IOPS;
use crate::{Metric, Roles, TestAnalysis};

const ROWS: [(&str, &str); 6] = [
    ("seq", "Seq 4MB"),
    ("4k", "4K"),
    ("4k_qd4", "4K QD4"),
    ("4k_qd16", "4K QD16"),
    ("32k", "32K"),
    ("128k", "128K"),
];
const SIDES: [(&str, &str, &str); 2] = [("read", "Read", "MB read"), ("write", "Write", "MB written")];

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let last = |row: &str, side: &str| roles.last(&format!("{row}_{side}"));
    let pairs: [Pair; 6] = ROWS.map(|(row, name)| (name.to_owned(), SIDES.map(|(side, ..)| last(row, side))));
    for (side, title, amount) in SIDES {
        let mut table = Vec::new();
        for (row, name) in ROWS {
            let Some(measurement) = last(row, side) else { continue };
            let (stem, label, stats) =
                (format!("{row}_{side}"), format!("{name} {side}"), &measurement.stats);
            let headline = ["seq", "4k"].contains(&row);
            out.metrics.extend(speed(&stem, &label, measurement).map(|metric| Metric { headline, ..metric }));
            let (key, name_of_iops) = (IOPS.of(&stem), format!("{label}, IOPS"));
            out.metrics.extend(Metric::from_measurement(key, name_of_iops, measurement, Figure::Iops, None));
            out.metrics.extend(mean_latency(&stem, format!("{label}, response time"), measurement));
            let figures = [Some(stats.bytes() as f64 / 1e6), Some(stats.iops()), Some(stats.mb_per_s())];
            let response = cell(stats.latency().mean_us().map(|mean| mean / 1e3));
            table.push([name.to_owned(), response].into_iter().chain(figures.map(cell)).collect());
        }
        if !table.is_empty() {
            let columns = [title, "Resp. time (ms)", amount, "IOPS", "MB/s"];
            out.tables.push(layout(&format!("Anvil's layout: {side}s"), &columns, table));
        }
    }
    if !out.tables.is_empty() {
        out.charts.push(read_and_write_bars("Speed of each row", &pairs));
    }
}
