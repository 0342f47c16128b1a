//! The layouts and scores of other benchmarks, and imported jobs and results.

pub mod anvil;
pub mod as_ssd;
pub mod atto;
pub mod crystal;
pub mod hdtach;
pub mod imported;
mod overview;
pub mod yabs;

use ssdlab_model::plan::Figure;
use ssdlab_model::result::Measurement;
use ssdlab_model::units::{Bytes, figure};

use super::{Axis, Chart, ChartKind, Metric, Scale, Series, Table, Unit, WarningCode, warnings};
use crate::catalogue::{MEAN_LATENCY, SPEED};

fn warnings_of<'a>(measurements: impl IntoIterator<Item = &'a Measurement>) -> Vec<WarningCode> {
    let mut codes = Vec::new();
    let warnings = measurements.into_iter().flat_map(|measurement| warnings::of(measurement).warnings);
    warnings::add_codes(&mut codes, warnings.map(|warning| warning.code()));
    codes
}

/// The measurement's speed, as `STEM_mb_per_s`.
fn speed(stem: &str, label: impl Into<String>, measurement: &Measurement) -> Option<Metric> {
    Metric::from_measurement(SPEED.of(stem), label, measurement, Figure::MbPerS, None)
}

/// The measurement's mean latency, as `STEM_mean_us`.
fn mean_latency(stem: &str, label: impl Into<String>, measurement: &Measurement) -> Option<Metric> {
    Metric::from_measurement(
        MEAN_LATENCY.of(format!("{stem}_")),
        label,
        measurement,
        Figure::MeanLatency,
        None,
    )
}

/// A block size as part of a key: `4k`.
fn size_stem(size: Bytes) -> String {
    size.exact().replace("iB", "").to_lowercase()
}

/// A dash stands for what was not measured.
fn cell(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), figure)
}

fn layout(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> Table {
    let columns = columns.iter().map(|column| (*column).to_owned()).collect();
    Table { title: title.to_owned(), columns, rows, primary: true }
}

/// A row of a layout: its name, and its read and its write, where they finished.
type Pair<'a> = (String, [Option<&'a Measurement>; 2]);

fn read_and_write_bars(title: &str, pairs: &[Pair]) -> Chart {
    let series = |(side, name): (usize, &str)| {
        let point = |(index, (_, pair)): (usize, &Pair)| Some((index as f64, pair[side]?.stats.mb_per_s()));
        Series { name: name.to_owned(), points: pairs.iter().enumerate().filter_map(point).collect() }
    };
    Chart {
        id: "speeds".to_owned(),
        title: title.to_owned(),
        kind: ChartKind::Bars(pairs.iter().map(|(name, _)| name.clone()).collect()),
        y: Axis::new("Speed", Unit::MbPerS, Scale::Linear),
        series: ["Read", "Write"].into_iter().enumerate().map(series).collect(),
        warnings: warnings_of(pairs.iter().flat_map(|(_, pair)| pair.iter().flatten().copied())),
        ..Chart::default()
    }
}
