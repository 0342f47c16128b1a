//! The charts of the power test.

use ssdlab_model::plan::Access;
use ssdlab_model::result::Activity;

use super::Metered;
use crate::{Axis, Chart, ChartKind, Scale, Series, Unit};

/// What the points of one curve have in common.
#[derive(PartialEq)]
enum Kind<'a> {
    SynthesisedTrace,
    Trace,
    /// The same requests, at any depth.
    Requests(Vec<&'a Access>),
    Step(&'a str),
}

pub(super) fn all(metered: &[Metered]) -> Vec<Chart> {
    let alone: Vec<&Metered> = metered.iter().filter(|one| one.stands_alone).collect();
    let energy = |one: &Metered| one.is_fixed_work().then(|| one.draw.joules());
    let charts = [
        against_power(metered),
        bars("watts", "Power", Unit::Watts, &alone, |one| Some(one.draw.watts)),
        bars("efficiency", "Efficiency", Unit::MbPerSPerWatt, &alone, |one| one.mb_per_s_per_watt()),
        bars("joules", "Energy", Unit::Joules, &alone, energy),
        by_time(&alone),
    ];
    charts
        .into_iter()
        .map(|chart| metered.iter().fold(chart, |chart, one| chart.audited(one.measurement)))
        .collect()
}

fn against_power(metered: &[Metered]) -> Chart {
    let mut curves: Vec<(Kind, Series)> = Vec::new();
    for one in metered {
        let speed = one.measurement.stats.mb_per_s();
        let tag = &one.measurement.tag;
        let (id, name) = match &one.measurement.activity {
            _ if one.measurement.is_synthesised() => (Kind::SynthesisedTrace, "Synthesised traces"),
            Activity::Replay(_) => (Kind::Trace, "Traces"),
            Activity::Workload(workload) => (
                Kind::Requests(workload.streams.iter().flat_map(|stream| &stream.mix).collect()),
                tag.label.as_str(),
            ),
            _ => (Kind::Step(&tag.id), tag.label.as_str()),
        };
        match curves.iter_mut().find(|(known, _)| *known == id) {
            Some((_, series)) => series.points.push((one.draw.watts, speed)),
            None => {
                curves.push((id, Series { name: name.to_owned(), points: vec![(one.draw.watts, speed)] }))
            }
        }
    }
    curves.iter_mut().for_each(|(_, series)| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    Chart {
        id: "speed-against-power".to_owned(),
        title: "Speed against power, a point for each queue depth or trace".to_owned(),
        kind: ChartKind::Scatter,
        x: Axis::new("Power", Unit::Watts, Scale::Linear),
        y: Axis::new("Speed", Unit::MbPerS, Scale::Linear),
        series: curves.into_iter().map(|(_, series)| series).collect(),
        ..Chart::default()
    }
}

fn bars(
    id: &str,
    name: &str,
    unit: Unit,
    alone: &[&Metered],
    value: impl Fn(&Metered) -> Option<f64>,
) -> Chart {
    let (labels, values): (Vec<String>, Vec<f64>) =
        alone.iter().filter_map(|one| Some((one.measurement.marked_label(), value(one)?))).unzip();
    let points = values.into_iter().enumerate().map(|(index, value)| (index as f64, value)).collect();
    Chart {
        id: id.to_owned(),
        title: format!("{name} by workload"),
        kind: ChartKind::Bars(labels),
        y: Axis::new(name, unit, Scale::Linear),
        series: vec![Series { name: name.to_owned(), points }],
        ..Chart::default()
    }
}

fn by_time(alone: &[&Metered]) -> Chart {
    let timed = alone.iter().filter(|one| !one.is_fixed_work());
    let series = |one: &&Metered| Series {
        name: one.measurement.tag.label.clone(),
        points: if one.draw.by_time.len() > 2 { one.draw.by_time.clone() } else { Vec::new() },
    };
    Chart {
        id: "watts-by-time".to_owned(),
        title: "Power by time".to_owned(),
        x: Axis::new("Time", Unit::Seconds, Scale::Linear),
        y: Axis::new("Power", Unit::Watts, Scale::Linear),
        series: timed.map(series).collect(),
        ..Chart::default()
    }
}
