//! Chooses the charts of a test: rankings, overlaid curves, and plots that switch between drives.

use std::borrow::Cow;
use std::collections::HashSet;

use ssdlab_analysis::compare::{self, Basis};
use ssdlab_analysis::{Axis, Chart, ChartKind, Metric, Scale, Series, Unit};

use super::chart::{Bar, BarGroup, Bars, Curve, Layer, Mode, Plot, Stroke, titled};
use super::flag::Flag;
use super::lineup::{Entry, Lineup, TestLineup, by_merit, direction, dotted};
use super::theme::series_class;

/// Up to this many points, each is drawn as a dot of its own.
const FEW_POINTS: usize = 40;
/// More long curves than this hide each other.
const MOST_DENSE_OVERLAID: usize = 6;
/// Bars that would fill less of the scale that all drives share get their own.
const LEAST_SHARE_OF_SCALE: f64 = 0.2;

/// The drives by one metric, the best first, in groups of like results.
pub(super) fn ranking(lineup: &Lineup, across: &TestLineup, metric: &Metric) -> Bars {
    let bar = |entry: &Entry, own: &Metric, value: f64| Bar {
        value,
        text: own.display(),
        interval: repeat_interval(own),
        ..drive_bar(lineup, entry, own)
    };
    let mut bars = ranked(metric, across.figures(&metric.key).map(|(e, m, v)| (e, bar(e, m, v))).collect());
    let hosts = if across.likeness.remarks.is_empty() { "" } else { "test systems differ" };
    bars.subtitle = dotted(&[across.title(), direction(metric.better), hosts]);
    bars
}

/// Error bars are drawn only from repeats. One run's interval rests on an assumption.
pub(super) fn repeat_interval(metric: &Metric) -> Option<(f64, f64)> {
    let interval = compare::interval(metric).filter(|interval| interval.basis == Basis::Repeats)?;
    Some((interval.low, interval.high))
}

pub(super) fn drive_bar(lineup: &Lineup, entry: &Entry, metric: &Metric) -> Bar {
    Bar {
        name: lineup.drives[entry.drive].name.clone(),
        drive: Some(entry.drive),
        class: if entry.drive == 0 { "c0" } else { "rest" }.to_owned(),
        flags: entry.flags_with(&metric.warnings),
        ..Bar::default()
    }
}

pub(super) fn ranked(metric: &Metric, mut bars: Vec<(&Entry, Bar)>) -> Bars {
    let flags = Flag::common(bars.iter().map(|(_, bar)| bar.flags.as_slice()));
    let place = |entry: &Entry| entry.group.unwrap_or(usize::MAX);
    bars.sort_by(|a, b| place(a.0).cmp(&place(b.0)).then(by_merit(metric.better, a.1.value, b.1.value)));
    let mut groups: Vec<BarGroup> = Vec::new();
    let mut last = None;
    for (entry, mut bar) in bars {
        if last.replace(entry.group) != Some(entry.group) {
            let heading = match (&entry.unlike, entry.group) {
                (Some(unlike), _) => format!("Ranked apart: {}", unlike.detail),
                (None, None) => "Not ranked: the test did not finish".to_owned(),
                (None, Some(_)) => String::new(),
            };
            groups.push(BarGroup { heading, bars: Vec::new() });
        }
        bar.flags.retain(|flag| !flag.is_in(&flags));
        let index = groups.len() - 1;
        groups[index].bars.push(bar);
    }
    let column = titled(&metric.label, metric.unit.symbol());
    Bars { title: metric.label.clone(), column, flags, groups, ..Bars::default() }.fitted()
}

/// One drive's bar charts.
pub(super) fn own_bars(lineup: &Lineup, across: &TestLineup, entry: &Entry) -> Vec<(String, Bars)> {
    let draw = |chart: &Chart| {
        let ChartKind::Bars(categories) = &chart.kind else { return None };
        let is_grouped = chart.series.len() > 1;
        let bar = |index: usize, series: &Series, category: usize| {
            let value = series.points.iter().find(|point| point.0 == category as f64)?.1;
            let name = if is_grouped { &series.name } else { &categories[category] }.clone();
            Some(Bar {
                name,
                class: series_class(index),
                value,
                text: chart.y.unit.display(value),
                ..Bar::default()
            })
        };
        let bars_of = |category| {
            chart.series.iter().enumerate().filter_map(move |(index, one)| bar(index, one, category))
        };
        let mut groups: Vec<BarGroup> = if is_grouped {
            let group = |(category, name): (usize, &String)| BarGroup {
                heading: name.clone(),
                bars: bars_of(category).collect(),
            };
            categories.iter().enumerate().map(group).collect()
        } else {
            vec![BarGroup { heading: String::new(), bars: (0..categories.len()).flat_map(bars_of).collect() }]
        };
        groups.retain(|group| !group.bars.is_empty());
        let longest = |chart: &Chart| {
            chart.series.iter().flat_map(|one| &one.points).map(|point| point.1).fold(0.0, f64::max)
        };
        let own = longest(chart);
        let most = versions(across, chart).into_iter().map(|(_, chart)| longest(chart)).fold(own, f64::max);
        let column = titled(&chart.y.label, chart.y.unit.symbol());
        let bars = Bars {
            title: chart.title.clone(),
            subtitle: dotted(&[&lineup.drives[entry.drive].name, &column]),
            column,
            flags: entry.flags_among_others(&chart.warnings),
            groups,
            full: if own >= most * LEAST_SHARE_OF_SCALE { most } else { own },
        };
        Some((chart.id.clone(), bars))
    };
    entry.test.charts.iter().filter_map(draw).collect()
}

type Identity<'a> = (&'a str, Unit, Unit, bool);

fn identity(chart: &Chart) -> Identity<'_> {
    (&chart.id, chart.x.unit, chart.y.unit, matches!(chart.kind, ChartKind::Bars(_)))
}

/// Each drive's version of a chart.
fn versions<'a>(across: &'a TestLineup, chart: &Chart) -> Vec<(&'a Entry<'a>, &'a Chart)> {
    let own = |entry: &'a Entry| {
        Some((entry, entry.test.charts.iter().find(|own| identity(own) == identity(chart))?))
    };
    across.entries.iter().filter_map(own).collect()
}

/// The curves and scatter plots of a test, each with an id.
pub(super) fn plots<'a>(lineup: &'a Lineup, across: &'a TestLineup) -> Vec<(String, Plot<'a>)> {
    let mut seen: Vec<Identity> = Vec::new();
    let mut plots = Vec::new();
    for chart in across.entries.iter().flat_map(|entry| &entry.test.charts) {
        if matches!(chart.kind, ChartKind::Bars(_))
            || chart.series.is_empty()
            || seen.contains(&identity(chart))
        {
            continue;
        }
        seen.push(identity(chart));
        let versions = versions(across, chart);
        let reach = versions.iter().filter_map(|(_, chart)| chart.y.reach).reduce(f64::max);
        let y = Axis { reach, ..chart.y.clone() };
        let plot = |title, mode, layers| Plot { title, mode, x: chart.x.clone(), y: y.clone(), layers };
        let names = series_names(&versions);
        let title = |name: &str| match names.len() > 1 || chart.lost_series {
            true => format!("{}: {name}", chart.title),
            false => chart.title.clone(),
        };
        let layer = |(entry, chart): &(&Entry, &'a Chart), curves: Vec<Curve<'a>>| Layer {
            left_out: (chart.left_out.iter())
                .filter(|(name, _)| curves.iter().any(|curve| curve.name == name))
                .map(|(_, count)| count)
                .sum(),
            drive: entry.drive,
            name: &lineup.drives[entry.drive].name,
            flags: entry.flags_among_others(&chart.warnings),
            curves,
            marks: &chart.marks,
        };
        // A drive's levels are drawn where it has the plot to itself.
        if !can_overlay(&versions, names.len()) || (versions.len() == 1 && !chart.levels.is_empty()) {
            let layers = versions.iter().map(|version| {
                let (_, chart) = version;
                let curves = chart
                    .series
                    .iter()
                    .enumerate()
                    .map(|(index, one)| curve(chart, one, series_class(index)));
                let levels = (!chart.levels.is_empty()).then(|| Curve {
                    name: "Levels found",
                    class: Curve::LEVELS.to_owned(),
                    stroke: Stroke::Line,
                    points: chart.levels.as_slice().into(),
                });
                layer(version, curves.chain(levels).collect())
            });
            let title = if let [only] = names[..] { title(only) } else { chart.title.clone() };
            plots.push((chart.id.clone(), plot(title, Mode::Switch, layers.collect())));
            continue;
        }
        for name in &names {
            let layers = versions.iter().filter_map(|version| {
                let series = version.1.series.iter().find(|series| series.name == *name)?;
                let dashed = if version.0.unlike.is_some() { " dashed" } else { "" };
                Some(layer(version, vec![curve(version.1, series, lineup.colour(version.0.drive) + dashed)]))
            });
            let id = if names.len() > 1 { format!("{}-{name}", chart.id) } else { chart.id.clone() };
            plots.push((id, plot(title(name), Mode::Overlay, layers.collect())));
        }
    }
    plots
}

fn series_names<'a>(versions: &[(&Entry, &'a Chart)]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let series = versions.iter().flat_map(|(_, chart)| &chart.series);
    series.map(|series| series.name.as_str()).filter(|name| seen.insert(*name)).collect()
}

/// Whether each of so many names can have a chart of its own, with all drives in it.
fn can_overlay(versions: &[(&Entry, &Chart)], names: usize) -> bool {
    let first = versions[0].1;
    let mut series = versions.iter().flat_map(|(_, chart)| &chart.series);
    let is_dense = series.any(|series| series.points.len() > FEW_POINTS);
    let is_by_time = first.x.unit == Unit::Seconds && first.x.scale == Scale::Linear;
    let most_series = if is_dense || is_by_time { 1 } else { 2 };
    let is_legible = names <= most_series && (!is_dense || versions.len() <= MOST_DENSE_OVERLAID);
    let are_named_apart = versions.iter().all(|(_, chart)| chart.series.len() <= names);
    versions.len() > 1 && first.kind == ChartKind::Line && is_legible && are_named_apart
}

fn curve<'a>(chart: &Chart, series: &'a Series, class: String) -> Curve<'a> {
    let stroke = match (chart.kind == ChartKind::Scatter, series.points.len() <= FEW_POINTS) {
        (true, true) => Stroke::Dots,
        (true, false) => Stroke::Cloud,
        (false, true) => Stroke::Beads,
        (false, false) => Stroke::Line,
    };
    Curve { name: &series.name, class, stroke, points: Cow::Borrowed(&series.points) }
}
