//! Draws the charts that a plan declares.

use ssdlab_model::plan::{ChartSpec, CoordinateUnit, Figure, Pick, Plot, SeriesSpec};
use ssdlab_model::result::Pool;
use ssdlab_model::result::{Measurement, Outcome, TestRun};

use super::declared::matching;
use super::unit_of;
use super::{Axis, Chart, ChartKind, Scale, Series, Unit, series};

pub(super) fn draw(spec: &ChartSpec, run: &TestRun) -> Chart {
    let figure = spec.series.first().map(|series| series.pick.figure).unwrap_or_default();
    let y_label = match figure {
        Figure::MbPerS => "Speed",
        Figure::Iops => "Requests",
        _ => "Latency",
    };
    let mut chart = Chart {
        id: spec.id.clone(),
        title: spec.title.clone(),
        x: x_axis(&spec.plot),
        y: Axis::new(y_label, unit_of(figure), if spec.log_y { Scale::Log } else { Scale::Linear }),
        ..Chart::default()
    };
    let mut categories = Vec::new();
    for series in &spec.series {
        let measurements: Vec<&Measurement> = matching(run, &series.pick).collect();
        chart = measurements.iter().fold(chart, |chart, measurement| chart.audited(measurement));
        match &spec.plot {
            Plot::Bars => add_bar(series, &measurements, &mut categories, &mut chart),
            plot => {
                let points = points(plot, &measurements, &series.pick);
                chart.series.push(Series { name: series.name.clone(), points });
            }
        }
    }
    if spec.plot == Plot::Bars {
        chart.kind = ChartKind::Bars(categories);
    }
    chart
}

fn x_axis(plot: &Plot) -> Axis {
    match plot {
        Plot::Bars => Axis::default(),
        Plot::Curve { label, unit, log, .. } => {
            let (unit, log_scale) = match unit {
                CoordinateUnit::Plain => (Unit::Plain, Scale::Log2),
                CoordinateUnit::Bytes => (Unit::Bytes, Scale::Log2),
                CoordinateUnit::Seconds => (Unit::Seconds, Scale::Log),
                CoordinateUnit::Percent => (Unit::Percent, Scale::Log),
            };
            Axis::new(label, unit, if *log { log_scale } else { Scale::Linear })
        }
        Plot::Time => Axis::new("Time", Unit::Seconds, Scale::Linear),
        Plot::Position => Axis::new("Position", Unit::Bytes, Scale::Linear),
        Plot::Percentiles => Axis::new("1 in N is slower (100 is p99)", Unit::Plain, Scale::Log),
        Plot::LatencyIops => Axis::new("Requests", Unit::Iops, Scale::Linear),
    }
}

fn add_bar(
    spec: &SeriesSpec,
    measurements: &[&Measurement],
    categories: &mut Vec<String>,
    chart: &mut Chart,
) {
    let Some(value) = Pool::of(measurements.iter().copied(), &spec.pick).figure(spec.pick.figure) else {
        return;
    };
    let (category, name) = match &spec.category {
        Some(category) => (category, &spec.name),
        None => (&spec.name, &chart.y.label),
    };
    let x = categories.iter().position(|known| known == category).unwrap_or_else(|| {
        categories.push(category.clone());
        categories.len() - 1
    });
    match chart.series.iter_mut().find(|series| series.name == *name) {
        Some(series) => series.points.push((x as f64, value)),
        None => chart.series.push(Series { name: name.clone(), points: vec![(x as f64, value)] }),
    }
}

fn points(plot: &Plot, measurements: &[&Measurement], pick: &Pick) -> Vec<(f64, f64)> {
    let done = measurements.iter().copied().filter(|measurement| measurement.outcome == Outcome::Done);
    match plot {
        Plot::Bars => Vec::new(),
        Plot::Curve { x, unit, .. } => {
            let mut placed: Vec<_> = done.filter_map(|m| Some((coordinate(m, x, *unit)?, m))).collect();
            placed.sort_by(|a, b| a.0.total_cmp(&b.0));
            let point = |same: &[(f64, &Measurement)]| {
                Some((same[0].0, Pool::of(same.iter().map(|(_, m)| *m), pick).figure(pick.figure)?))
            };
            placed.chunk_by(|a, b| a.0 == b.0).filter_map(point).collect()
        }
        Plot::Time => end_to_end(measurements.iter().map(|m| {
            (
                series::by_time(m, pick.figure, pick.op),
                m.samples.last().map_or(0.0, |last| last.end.as_secs()),
            )
        })),
        Plot::Position => end_to_end(
            measurements
                .iter()
                .map(|m| (series::by_position(m), m.checkpoints.last().map_or(0.0, |c| c.bytes.0 as f64))),
        ),
        Plot::Percentiles => series::by_percentile(&Pool::of(done, pick).latency),
        Plot::LatencyIops => {
            let pools = done.map(|measurement| Pool::of([measurement], pick));
            pools.filter_map(|pool| Some((pool.figure(Figure::Iops)?, pool.figure(pick.figure)?))).collect()
        }
    }
}

/// A span is drawn as it was used, since the plan may give it as a share or a bound.
fn coordinate(measurement: &Measurement, name: &str, unit: CoordinateUnit) -> Option<f64> {
    let used = measurement.span().filter(|_| name == "span" && unit == CoordinateUnit::Bytes);
    used.map(|span| span.0 as f64).or_else(|| measurement.tag.at.get(name).copied())
}

/// Joins curves, each given with its length.
fn end_to_end(curves: impl Iterator<Item = (Vec<(f64, f64)>, f64)>) -> Vec<(f64, f64)> {
    let mut start = 0.0;
    let mut joined = Vec::new();
    for (points, length) in curves {
        joined.extend(points.into_iter().map(|(x, y)| (start + x, y)));
        start += length;
    }
    joined
}
