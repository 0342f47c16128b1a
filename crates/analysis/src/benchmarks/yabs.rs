//! The table that yabs prints: reads, writes and their total for each block size.

use ssdlab_model::plan::Figure;
use ssdlab_model::request::Op;
use ssdlab_model::result::Measurement;
use ssdlab_model::units::{Bytes, figure};

use super::{layout, size_stem, warnings_of};
use crate::catalogue::{Kind, MIXED_IOPS, MIXED_SPEED};
use crate::findings::FitnessFact;
use crate::{Axis, Chart, ChartKind, Metric, Roles, Scale, Series, TestAnalysis, Unit};

const SIDES: [(&str, Option<Op>); 3] =
    [("Read", Some(Op::Read)), ("Write", Some(Op::Write)), ("Total", None)];

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let sizes: Vec<(Bytes, &Measurement)> =
        roles.done("mixed").filter_map(|m| Some((Bytes(*m.tag.at.get("bs")? as u64), m))).collect();
    let (Some(&(small, first)), Some(&(large, last))) = (sizes.first(), sizes.last()) else { return };
    let mut rows: Vec<Vec<String>> = sizes.iter().map(|(size, _)| vec![size.to_string()]).collect();
    let mut series = Vec::new();
    for (side, op) in SIDES {
        let mut points = Vec::new();
        for (index, &(size, measurement)) in sizes.iter().enumerate() {
            let metric = |kind: Kind, name: &str, figure: Figure| {
                let key = kind.of(side.to_lowercase()).of(size_stem(size));
                let label = format!("{size} mixed, {} {name}", side.to_lowercase());
                Metric::from_measurement(key, label, measurement, figure, op)
            };
            let pair =
                metric(MIXED_SPEED, "speed", Figure::MbPerS).zip(metric(MIXED_IOPS, "IOPS", Figure::Iops));
            let numbers = pair.as_ref().and_then(|(speed, iops)| speed.as_number().zip(iops.as_number()));
            let cell = |(speed, iops)| format!("{} ({})", figure(speed), figure(iops));
            rows[index].push(numbers.map_or_else(|| "-".to_owned(), cell));
            points.extend(numbers.map(|(speed, _)| (index as f64, speed)));
            let marked = |(speed, iops)| [Metric { headline: op.is_none(), ..speed }, iops];
            out.metrics.extend(pair.into_iter().flat_map(marked));
        }
        series.extend(op.map(|_| Series { name: side.to_owned(), points }));
    }
    out.tables.push(layout(
        "MB/s (IOPS), as yabs lays them out",
        &["Block size", "Read", "Write", "Total"],
        rows,
    ));
    out.charts.push(Chart {
        id: "speeds".to_owned(),
        title: "Mixed random reads and writes, by block size".to_owned(),
        kind: ChartKind::Bars(sizes.iter().map(|(size, _)| size.to_string()).collect()),
        y: Axis::new("Speed", Unit::MbPerS, Scale::Linear),
        series,
        warnings: warnings_of(sizes.iter().map(|(_, measurement)| *measurement)),
        ..Chart::default()
    });
    let fact = FitnessFact::Yabs {
        small_block: small.0 as f64,
        small_iops: first.stats.iops(),
        small_mb_per_s: first.stats.mb_per_s(),
        large_block: large.0 as f64,
        large_mb_per_s: last.stats.mb_per_s(),
    };
    out.find(fact, [small, large].map(|size| MIXED_SPEED.of("total").of(size_stem(size))));
}
