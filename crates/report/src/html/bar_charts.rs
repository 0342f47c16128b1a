//! The bar charts of a test: rankings, each drive's own, and those that group several figures of all drives.

use ssdlab_analysis::compare::{self, Basis, Scaling, ScalingRow};
use ssdlab_analysis::{Better, Chart, ChartKind, Metric, Series, Value};
use ssdlab_model::distinct;

use super::chart::{Bar, Bars, titled};
use super::figures::{anchor, versions};
use super::scaling::key_rates;
use super::theme::series_class;
use crate::flag::Flag;
use crate::lineup::{Entry, Lineup, TestLineup, direction, dotted};

/// Bars that would fill less of the scale that all drives share get their own.
const LEAST_SHARE_OF_SCALE: f64 = 0.2;
/// Up to this many figures stand together under each drive, in shades of its colour. With more, the drives stand
/// together under each figure.
const SHADES: usize = 3;

/// Error bars are drawn only from repeats. One run's interval rests on an assumption.
pub(super) fn repeat_interval(metric: &Metric) -> Option<(f64, f64)> {
    let interval = compare::interval(metric).filter(|interval| interval.basis == Basis::Repeats)?;
    Some((interval.low, interval.high))
}

pub(super) fn metric_bar(entry: &Entry, metric: &Metric) -> Bar {
    let value = match metric.value {
        Value::Number(number) => number,
        Value::Flag(is_so) => f64::from(u8::from(is_so)),
    };
    let (text, flags) = (metric.display(), entry.flags_with(&metric.warnings));
    Bar { value, text, interval: repeat_interval(metric), flags, ..Bar::default() }
}

/// The bars of a drive's chart, each named for its series and grouped under its category.
fn chart_bars(entry: &Entry, chart: &Chart, series: &[&Series]) -> Vec<Bar> {
    let ChartKind::Bars(categories) = &chart.kind else { return Vec::new() };
    let mut bars = Vec::new();
    for (group, heading) in categories.iter().enumerate() {
        for (index, series) in series.iter().enumerate() {
            bars.extend(series.points.iter().find(|point| point.0 == group as f64).map(|&(x, value)| Bar {
                group,
                heading: heading.clone(),
                name: series.name.clone(),
                class: series_class(index),
                value,
                text: chart.y.unit.display(value),
                flags: entry.flags_among_others(&series.warnings_at(x)),
                ..Bar::default()
            }));
        }
    }
    bars
}

/// The same bar, with its drive's name and colour.
fn as_drive(lineup: &Lineup, entry: &Entry, bar: Bar) -> Bar {
    let drive = &lineup.drives[entry.drive];
    Bar {
        name: drive.name.clone(),
        drive: Some(drive.index),
        is_reviewed: drive.is_reviewed,
        class: drive.colour.clone(),
        ..bar
    }
}

/// The best first, and unlike results after like ones.
fn sort_by_merit(bars: &mut [(&Entry, Bar)], better: Better) {
    bars.sort_by(|a, b| a.0.place().cmp(&b.0.place()).then(better.order(a.1.value, b.1.value)));
}

/// The drives by one metric.
pub(super) fn ranking(lineup: &Lineup, test: &TestLineup, metric: &Metric) -> Bars {
    let bars = test
        .entries
        .iter()
        .filter_map(|entry| Some((entry, metric_bar(entry, entry.test.metric(&metric.key)?))));
    let hosts = if test.likeness.remarks.is_empty() { "" } else { "test systems differ" };
    Bars {
        anchor: anchor(test, &metric.key),
        subtitle: dotted(&[test.title(), direction(metric.better), hosts]),
        ..ranked(lineup, metric, bars.collect())
    }
}

/// A bar for each drive, in groups of like results.
pub(super) fn ranked(lineup: &Lineup, metric: &Metric, mut bars: Vec<(&Entry, Bar)>) -> Bars {
    sort_by_merit(&mut bars, metric.better);
    let placed = |(entry, bar): (&Entry, Bar)| {
        let heading = match (&entry.unlike, entry.group) {
            (Some(unlike), _) => format!("Ranked separately: {}", unlike.detail),
            (None, None) => "Not ranked: the test did not finish".to_owned(),
            (None, Some(_)) => String::new(),
        };
        Bar { group: entry.place(), heading, ..as_drive(lineup, entry, bar) }
    };
    let column = titled(&metric.label, metric.unit.symbol());
    Bars { title: metric.label.clone(), column, ..Bars::of(bars.into_iter().map(placed).collect()) }
}

/// One drive's version of a chart, if that is a bar chart.
pub(super) fn own_bars(lineup: &Lineup, test: &TestLineup, entry: &Entry, chart: &Chart) -> Option<Bars> {
    let drive = &lineup.drives[entry.drive];
    let mut bars = chart_bars(entry, chart, &chart.series.iter().collect::<Vec<_>>());
    // A lone series needs no groups: its categories name its bars.
    for bar in bars.iter_mut().filter(|_| chart.series.len() == 1) {
        (bar.group, bar.name, bar.class) = (0, std::mem::take(&mut bar.heading), drive.colour.clone());
    }
    let own = bars.iter().map(|bar| bar.value).reduce(f64::max)?;
    let all =
        versions(test, chart).into_iter().flat_map(|(_, chart)| &chart.series).flat_map(|one| &one.points);
    let most = all.map(|point| point.1).fold(own, f64::max);
    let column = titled(&chart.y.label, chart.y.unit.symbol());
    Some(Bars {
        anchor: anchor(test, &chart.id),
        drive: drive.name.clone(),
        title: chart.title.clone(),
        subtitle: dotted(&[&drive.name, &column]),
        column,
        full: if own >= most * LEAST_SHARE_OF_SCALE { most } else { own },
        ..Bars::of(bars)
    })
}

/// Several figures of one unit, such as reads and writes, for all drives.
pub(super) fn of_metrics(lineup: &Lineup, metrics: &[(&TestLineup, &Metric)]) -> Bars {
    let (first_test, first) = metrics[0];
    let is_one_test = metrics.iter().all(|(test, _)| std::ptr::eq(*test, first_test));
    let bars = metrics.iter().flat_map(|(test, metric)| {
        let name =
            if is_one_test { metric.label.clone() } else { format!("{}: {}", test.title(), metric.label) };
        test.figures(&metric.key).map(move |(entry, own, _)| {
            let flags = entry.flags_among_others(&own.warnings);
            (entry, Bar { name: name.clone(), flags, ..metric_bar(entry, own) })
        })
    });
    let agree = metrics.iter().all(|(_, metric)| metric.better == first.better);
    let better = if agree { first.better } else { Better::Neither };
    let labels: Vec<&str> = metrics.iter().map(|(_, metric)| metric.label.as_str()).collect();
    Bars {
        title: if is_one_test { first_test.title().to_owned() } else { labels.join("; ") },
        subtitle: direction(better).to_owned(),
        column: first.unit.symbol().to_owned(),
        ..grouped(lineup, bars.collect(), better)
    }
}

/// A bar chart that each drive has, with all drives in it. `only` picks one of its series.
pub(super) fn by_drive(lineup: &Lineup, test: &TestLineup, chart: &Chart, only: Option<&str>) -> Bars {
    let mut bars = Vec::new();
    for (entry, own) in versions(test, chart) {
        let shown: Vec<&Series> =
            own.series.iter().filter(|series| only.is_none_or(|name| series.name == name)).collect();
        for bar in chart_bars(entry, own, &shown) {
            let name =
                if shown.len() > 1 { format!("{}: {}", bar.heading, bar.name) } else { bar.heading.clone() };
            bars.push((entry, Bar { name, ..bar }));
        }
    }
    let (better, column) = (Better::of(chart.y.unit), titled(&chart.y.label, chart.y.unit.symbol()));
    Bars {
        anchor: anchor(test, &chart.id),
        title: only.map_or(chart.title.clone(), |name| format!("{}: {name}", chart.title)),
        subtitle: dotted(&[test.title(), &column, direction(better)]),
        column,
        ..grouped(lineup, bars, better)
    }
}

/// Each bar comes named for its figure. The drives are in the order of their first figure.
fn grouped(lineup: &Lineup, mut bars: Vec<(&Entry, Bar)>, better: Better) -> Bars {
    let figures = distinct(bars.iter().map(|(_, bar)| bar.name.clone()));
    let mut firsts = bars.clone();
    firsts.sort_by_key(|(entry, _)| entry.drive);
    firsts.dedup_by_key(|(entry, _)| entry.drive);
    sort_by_merit(&mut firsts, better);
    let rank =
        |entry: &Entry| firsts.iter().position(|first| first.0.drive == entry.drive).unwrap_or_default();
    let figure = |bar: &Bar| figures.iter().position(|name| *name == bar.name).unwrap_or_default();
    let is_shaded = figures.len() <= SHADES;
    bars.sort_by_cached_key(
        |(entry, bar)| if is_shaded { [rank(entry), figure(bar)] } else { [figure(bar), rank(entry)] },
    );
    let placed = |(entry, bar): (&Entry, Bar)| {
        let (drive, figure) = (&lineup.drives[entry.drive], figure(&bar));
        let class = format!("{} shade{figure}", drive.colour);
        match is_shaded {
            true => Bar { group: drive.index, heading: drive.name.clone(), class, ..bar },
            false => Bar { group: figure, heading: bar.name.clone(), ..as_drive(lineup, entry, bar) },
        }
    };
    Bars::of(bars.into_iter().map(placed).collect())
}

/// What an array gains in each key rate, of one test or of all.
pub(super) fn of_array(
    lineup: &Lineup,
    (array, single, scaling): &(usize, usize, Scaling),
    only: Option<&str>,
) -> Bars {
    let drive = &lineup.drives[*array];
    let bar = |row: &ScalingRow| {
        let of_figures = Flag::of_scaling(lineup, [*array, *single], row);
        Bar {
            group: lineup.tests.iter().position(|test| test.name() == row.test).unwrap_or_default(),
            heading: row.test_title.clone(),
            name: row.label.clone(),
            class: drive.colour.clone(),
            value: row.ratio,
            text: format!("{:.2}×", row.ratio),
            flags: drive.origin.iter().cloned().chain(of_figures).chain(Flag::unlike(&row.unlike)).collect(),
            ..Bar::default()
        }
    };
    let rows = key_rates(scaling).filter(|row| only.is_none_or(|name| row.test == name));
    let against = format!("{} ÷ {}", drive.name, lineup.drives[*single].name);
    Bars {
        title: format!("What an array of {} gains", scaling.members),
        subtitle: dotted(&[&against, &format!("perfect scaling is {}×", scaling.members)]),
        column: "Array ÷ one drive".to_owned(),
        ..Bars::of(rows.map(bar).collect())
    }
}
