//! The charts of the power test.

use ssdlab_model::plan::Access;
use ssdlab_model::result::Activity;

use super::Metered;
use crate::warnings::EVERY_POINT;
use crate::{Axis, Chart, ChartKind, Series, Unit};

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
    vec![
        against_power(metered),
        bars("watts", "Power", Unit::Watts, &alone, |one| Some(one.draw.watts)),
        bars("efficiency", "Efficiency", Unit::MbPerSPerWatt, &alone, |one| one.mb_per_s_per_watt()),
        bars("joules", "Energy", Unit::Joules, &alone, energy),
        by_time(&alone),
    ]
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
        let index = curves.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            curves.push((id, Series::new(name, Vec::new())));
            curves.len() - 1
        });
        curves[index].1.extend([(one.draw.watts, speed)], one.measurement);
        curves[index].1.warn(one.draw.watts..=one.draw.watts, one.doubt.as_slice());
    }
    curves.iter_mut().for_each(|(_, series)| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let title = "Speed against power, a point for each queue depth or trace";
    let chart = Chart::new("speed-against-power", title, Axis::linear("Power", Unit::Watts), Axis::speed());
    Chart { kind: ChartKind::Scatter, ..chart }.with(curves.into_iter().map(|(_, series)| series))
}

fn bars(
    id: &str,
    name: &str,
    unit: Unit,
    alone: &[&Metered],
    value: impl Fn(&Metered) -> Option<f64>,
) -> Chart {
    let (mut labels, mut series) = (Vec::new(), Series::new(name, Vec::new()));
    for (one, value) in alone.iter().filter_map(|one| Some((one, value(one)?))) {
        let x = labels.len() as f64;
        series.extend([(x, value)], one.measurement);
        series.warn(x..=x, one.doubt.as_slice());
        labels.push(one.measurement.marked_label());
    }
    Chart::bars(id, &format!("{name} by workload"), Axis::linear(name, unit), labels).with([series])
}

fn by_time(alone: &[&Metered]) -> Chart {
    let timed = alone.iter().filter(|one| !one.is_fixed_work());
    let series = |one: &&Metered| {
        let points = if one.draw.by_time.len() > 2 { one.draw.by_time.clone() } else { Vec::new() };
        let mut series = Series::new(&one.measurement.tag.label, points).audited(one.measurement);
        series.warn(EVERY_POINT, one.doubt.as_slice());
        series
    };
    Chart::new("watts-by-time", "Power by time", Axis::time(), Axis::linear("Power", Unit::Watts))
        .with(timed.map(series))
}
