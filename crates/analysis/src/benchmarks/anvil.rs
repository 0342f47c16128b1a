//! Anvil's two tables. Its score's weights are not known, so there is no score.

use ssdlab_model::plan::Figure;
use ssdlab_model::units::figure;

use super::{Pair, layout, mean_latency, read_and_write_bars, speed};
use crate::catalogue::IOPS;
use crate::{Cell, Metric, Roles, Row, TestAnalysis, Unit};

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
            let (stem, label) = (format!("{row}_{side}"), format!("{name} {side}"));
            let headline = ["seq", "4k"].contains(&row);
            let speed = speed(&stem, &label, measurement).map(|metric| Metric { headline, ..metric });
            let iops = Metric::from_measurement(
                IOPS.of(&stem),
                format!("{label}, IOPS"),
                measurement,
                Figure::Iops,
                None,
            );
            let response = mean_latency(&stem, format!("{label}, response time"), measurement);
            let moved = Cell::number(measurement.stats.bytes() as f64, Unit::Bytes)
                .written(|bytes| figure(bytes / 1e6));
            let in_ms = Cell::of(&response).written(|us| figure(us / 1e3));
            let moved = moved.flagged(response.iter().flat_map(|metric| metric.warnings.clone()));
            table.push(Row::named(name, [in_ms, moved, Cell::of(&iops).bare(), Cell::of(&speed).bare()]));
            out.metrics.extend([speed, iops, response].into_iter().flatten());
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
