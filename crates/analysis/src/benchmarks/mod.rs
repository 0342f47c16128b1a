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
use ssdlab_model::units::Bytes;

use super::charts::speed_of;
use super::{Axis, Chart, Metric, Row, Series, Table};
use crate::catalogue::{MEAN_LATENCY, SPEED};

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

fn layout(title: &str, columns: &[&str], rows: Vec<Row>) -> Table {
    Table::new(title, columns.iter().copied(), rows).primary(true)
}

/// A row of a layout: its name, and its read and its write, where they finished.
type Pair<'a> = (String, [Option<&'a Measurement>; 2]);

fn read_and_write_bars(title: &str, pairs: &[Pair]) -> Chart {
    let series = |(side, name)| speeds(name, pairs.iter().map(|(_, pair): &Pair| pair[side]));
    let series = [(0_usize, "Read"), (1, "Write")].map(series);
    Chart::bars("speeds", title, Axis::speed(), pairs.iter().map(|(name, _)| name)).with(series)
}

/// A bar for each of the measurements that is there.
fn speeds<'a>(name: &str, measurements: impl IntoIterator<Item = Option<&'a Measurement>>) -> Series {
    let bar = |(index, measurement): (usize, Option<_>)| Some((index as f64, speed_of(measurement?)?));
    Series::of_metrics(name, measurements.into_iter().enumerate().filter_map(bar))
}
