//! The table that yabs prints: reads, writes and their total for each block size.

use ssdlab_model::plan::Figure;
use ssdlab_model::request::Op;
use ssdlab_model::result::Measurement;
use ssdlab_model::units::{Bytes, figure};

use super::{layout, size_stem};
use crate::catalogue::{Kind, MIXED_IOPS, MIXED_SPEED};
use crate::findings::FitnessFact;
use crate::{Axis, Cell, Chart, Metric, Roles, Row, Series, TestAnalysis};

const SIDES: [(&str, Option<Op>); 3] =
    [("Read", Some(Op::Read)), ("Write", Some(Op::Write)), ("Total", None)];

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let sizes: Vec<(Bytes, &Measurement)> =
        roles.done("mixed").filter_map(|m| Some((Bytes(*m.tag.at.get("bs")? as u64), m))).collect();
    let (Some(&(small, first)), Some(&(large, last))) = (sizes.first(), sizes.last()) else { return };
    let mut rows: Vec<Row> = sizes.iter().map(|(size, _)| Row::new([size.to_string()])).collect();
    let mut series = Vec::new();
    for (side, op) in SIDES {
        let mut bars = Series::new(side, Vec::new());
        for (index, &(size, measurement)) in sizes.iter().enumerate() {
            let metric = |kind: Kind, name: &str, figure: Figure| {
                let key = kind.of(side.to_lowercase()).of(size_stem(size));
                let label = format!("{size} mixed, {} {name}", side.to_lowercase());
                Metric::from_measurement(key, label, measurement, figure, op)
            };
            let pair =
                metric(MIXED_SPEED, "speed", Figure::MbPerS).zip(metric(MIXED_IOPS, "IOPS", Figure::Iops));
            let Some((speed, iops)) = pair else {
                rows[index].cells.push(Cell::missing());
                continue;
            };
            rows[index]
                .cells
                .push(Cell::of(&speed).bare().detail(iops.as_number().map(figure).unwrap_or_default()));
            bars.add(index as f64, &speed);
            out.metrics.extend([Metric { headline: op.is_none(), ..speed }, iops]);
        }
        series.extend(op.map(|_| bars));
    }
    out.tables.push(layout(
        "MB/s (IOPS), as yabs lays them out",
        &["Block size", "Read", "Write", "Total"],
        rows,
    ));
    let (title, names) =
        ("Mixed random reads and writes, by block size", sizes.iter().map(|(size, _)| size.to_string()));
    out.charts.push(Chart::bars("speeds", title, Axis::speed(), names).with(series));
    let fact = FitnessFact::Yabs {
        small_block: small.0 as f64,
        small_iops: first.stats.iops(),
        small_mb_per_s: first.stats.mb_per_s(),
        large_block: large.0 as f64,
        large_mb_per_s: last.stats.mb_per_s(),
    };
    out.find(fact, [small, large].map(|size| MIXED_SPEED.of("total").of(size_stem(size))));
}
