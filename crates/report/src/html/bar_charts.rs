//! The bar charts of a test: rankings, each drive's own, and those that group several figures of all drives.

use ssdlab_analysis::compare::{self, Basis, Scaling};
use ssdlab_analysis::{Better, Chart, ChartKind, Metric, Series, Value};

use super::chart::{Bar, BarGroup, Bars, titled};
use super::figures::{anchor, is_grouped_by_drive, versions};
use super::scaling::key_rates;
use super::theme::series_class;
use crate::flag::Flag;
use crate::lineup::{Entry, Lineup, TestLineup, direction, dotted};

/// Bars that would fill less of the scale that all drives share get their own.
const LEAST_SHARE_OF_SCALE: f64 = 0.2;
/// Up to this many figures stand together under each drive, in shades of its colour. With more, the drives stand
/// together under each figure.
const SHADES: usize = 3;

/// The drives by one metric, the best first, in groups of like results.
pub(super) fn ranking(lineup: &Lineup, test: &TestLineup, metric: &Metric) -> Bars {
    let bars = test.entries.iter().filter_map(|entry| {
        let own = entry.test.metric(&metric.key)?;
        let value = match own.value {
            Value::Number(number) => number,
            Value::Flag(is_so) => f64::from(u8::from(is_so)),
        };
        Some((
            entry,
            Bar {
                value,
                text: own.display(),
                interval: repeat_interval(own),
                ..drive_bar(lineup, entry, own)
            },
        ))
    });
    let mut bars = Bars { anchor: anchor(test, &metric.key), ..ranked(metric, bars.collect()) };
    let hosts = if test.likeness.remarks.is_empty() { "" } else { "test systems differ" };
    bars.subtitle = dotted(&[test.title(), direction(metric.better), hosts]);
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
        class: lineup.colour(entry.drive),
        flags: entry.flags_with(&metric.warnings),
        ..Bar::default()
    }
}

pub(super) fn ranked(metric: &Metric, mut bars: Vec<(&Entry, Bar)>) -> Bars {
    let place = |entry: &Entry| entry.group.unwrap_or(usize::MAX);
    bars.sort_by(|a, b| place(a.0).cmp(&place(b.0)).then(metric.better.order(a.1.value, b.1.value)));
    let mut groups: Vec<BarGroup> = Vec::new();
    let mut last = None;
    for (entry, bar) in bars {
        if last.replace(entry.group) != Some(entry.group) {
            let heading = match (&entry.unlike, entry.group) {
                (Some(unlike), _) => format!("Ranked apart: {}", unlike.detail),
                (None, None) => "Not ranked: the test did not finish".to_owned(),
                (None, Some(_)) => String::new(),
            };
            groups.push(BarGroup { heading, bars: Vec::new() });
        }

        let index = groups.len() - 1;
        groups[index].bars.push(bar);
    }
    let column = titled(&metric.label, metric.unit.symbol());
    Bars { title: metric.label.clone(), column, groups, ..Bars::default() }.finished()
}

/// One drive's bar charts, each with its id and whether a page shows it among the other drives' instead.
pub(super) fn own_bars(lineup: &Lineup, test: &TestLineup, entry: &Entry) -> Vec<(String, bool, Bars)> {
    let draw = |chart: &Chart| {
        let ChartKind::Bars(categories) = &chart.kind else { return None };
        let is_grouped = chart.series.len() > 1;
        let bar = |index: usize, series: &Series, category: usize| {
            let value = series.points.iter().find(|point| point.0 == category as f64)?.1;
            let name = if is_grouped { &series.name } else { &categories[category] }.clone();
            Some(Bar {
                name,
                class: if is_grouped { series_class(index) } else { lineup.colour(entry.drive) },
                value,
                text: chart.y.unit.display(value),
                flags: entry.flags_among_others(&series.warnings_at(category as f64)),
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
        let most = versions(test, chart).into_iter().map(|(_, chart)| longest(chart)).fold(own, f64::max);
        let column = titled(&chart.y.label, chart.y.unit.symbol());
        let bars = Bars {
            anchor: anchor(test, &chart.id),
            drive: lineup.drives[entry.drive].name.clone(),
            title: chart.title.clone(),
            subtitle: dotted(&[&lineup.drives[entry.drive].name, &column]),
            column,
            flags: Vec::new(),
            groups,
            full: if own >= most * LEAST_SHARE_OF_SCALE { most } else { own },
        };
        Some((chart.id.clone(), is_grouped_by_drive(test, chart), bars.finished()))
    };
    entry.test.charts.iter().filter_map(draw).collect()
}

/// One drive's part in one of the figures of a grouped chart.
struct Grouped<'a> {
    entry: &'a Entry<'a>,
    figure: String,
    bar: Bar,
}

/// Several figures of one unit, such as reads and writes, for all drives.
pub(super) fn of_metrics(lineup: &Lineup, metrics: &[(&TestLineup, &Metric)]) -> Bars {
    let (first_test, first) = metrics[0];
    let is_one_test = metrics.iter().all(|(test, _)| std::ptr::eq(*test, first_test));
    let cells = metrics.iter().flat_map(|(test, metric)| {
        let figure =
            if is_one_test { metric.label.clone() } else { format!("{}: {}", test.title(), metric.label) };
        test.figures(&metric.key).map(move |(entry, own, value)| {
            let flags = entry.flags_among_others(&own.warnings);
            let bar =
                Bar { value, text: own.display(), interval: repeat_interval(own), flags, ..Bar::default() };
            Grouped { entry, figure: figure.clone(), bar }
        })
    });
    let better = if metrics.iter().all(|(_, metric)| metric.better == first.better) {
        first.better
    } else {
        Better::Neither
    };
    let labels: Vec<&str> = metrics.iter().map(|(_, metric)| metric.label.as_str()).collect();
    Bars {
        title: if is_one_test { first_test.title().to_owned() } else { labels.join("; ") },
        subtitle: direction(better).to_owned(),
        column: first.unit.symbol().to_owned(),
        ..grouped(lineup, cells.collect(), better)
    }
}

/// A bar chart that each drive has, with all drives in it. `only` picks one of its series.
pub(super) fn by_drive(lineup: &Lineup, test: &TestLineup, chart: &Chart, only: Option<&str>) -> Bars {
    let mut cells = Vec::new();
    for (entry, own) in versions(test, chart) {
        let ChartKind::Bars(categories) = &own.kind else { continue };
        let shown: Vec<&Series> =
            own.series.iter().filter(|series| only.is_none_or(|name| series.name == name)).collect();
        for (index, category) in categories.iter().enumerate() {
            for series in &shown {
                let Some(&(_, value)) = series.points.iter().find(|point| point.0 == index as f64) else {
                    continue;
                };
                let figure =
                    if shown.len() > 1 { format!("{category}: {}", series.name) } else { category.clone() };
                let flags = entry.flags_among_others(&series.warnings_at(index as f64));
                cells.push(Grouped {
                    entry,
                    figure,
                    bar: Bar { value, text: own.y.unit.display(value), flags, ..Bar::default() },
                });
            }
        }
    }
    let better = Metric::number("", "", 0.0, chart.y.unit).better;
    let column = titled(&chart.y.label, chart.y.unit.symbol());
    Bars {
        anchor: anchor(test, &chart.id),
        title: only.map_or(chart.title.clone(), |name| format!("{}: {name}", chart.title)),
        subtitle: dotted(&[test.title(), &column, direction(better)]),
        column,
        ..grouped(lineup, cells, better)
    }
}

/// The drives are in the order of their first figure, the best first, and unlike results after like ones.
fn grouped(lineup: &Lineup, cells: Vec<Grouped>, better: Better) -> Bars {
    let (mut figures, mut firsts): (Vec<&str>, Vec<&Grouped>) = Default::default();
    for cell in &cells {
        if !figures.contains(&cell.figure.as_str()) {
            figures.push(&cell.figure);
        }
        if firsts.iter().all(|first| first.entry.drive != cell.entry.drive) {
            firsts.push(cell);
        }
    }
    let group = |cell: &Grouped| cell.entry.group.unwrap_or(usize::MAX);
    firsts.sort_by(|a, b| group(a).cmp(&group(b)).then(better.order(a.bar.value, b.bar.value)));
    let drives = || firsts.iter().map(|first| &lineup.drives[first.entry.drive]);
    let bar = |drive: usize, figure: &str| {
        cells
            .iter()
            .find(|cell| cell.entry.drive == drive && cell.figure == figure)
            .map(|cell| cell.bar.clone())
    };
    let groups: Vec<BarGroup> = if figures.len() <= SHADES {
        let of_drive = drives().map(|drive| {
            let bars = figures.iter().enumerate().filter_map(|(shade, figure)| {
                let class = format!("{} shade{shade}", drive.colour);
                Some(Bar { name: (*figure).to_owned(), class, ..bar(drive.index, figure)? })
            });
            BarGroup { heading: drive.name.clone(), bars: bars.collect() }
        });
        of_drive.collect()
    } else {
        let of_figure = figures.iter().map(|figure| {
            let bars = drives().filter_map(|drive| {
                let (name, class) = (drive.name.clone(), drive.colour.clone());
                Some(Bar { name, class, drive: Some(drive.index), ..bar(drive.index, figure)? })
            });
            BarGroup { heading: (*figure).to_owned(), bars: bars.collect() }
        });
        of_figure.collect()
    };
    Bars { groups, ..Bars::default() }.finished()
}

/// What an array gains in each key rate, of one test or of all.
pub(super) fn of_array(
    lineup: &Lineup,
    (array, single, scaling): &(usize, usize, Scaling),
    only: Option<&str>,
) -> Bars {
    let drive = &lineup.drives[*array];
    let mut groups: Vec<BarGroup> = Vec::new();
    for row in key_rates(scaling).filter(|row| only.is_none_or(|name| row.test == name)) {
        let flags =
            Flag::of_scaling(lineup, [*array, *single], row).into_iter().chain(Flag::unlike(&row.unlike));
        if groups.last().is_none_or(|group| group.heading != row.test_title) {
            groups.push(BarGroup { heading: row.test_title.clone(), bars: Vec::new() });
        }
        groups.last_mut().into_iter().for_each(|group| {
            group.bars.push(Bar {
                name: row.label.clone(),
                class: drive.colour.clone(),
                value: row.ratio,
                text: format!("{:.2}×", row.ratio),
                flags: flags.clone().collect(),
                ..Bar::default()
            });
        });
    }
    let against = format!("{} ÷ {}", drive.name, lineup.drives[*single].name);
    Bars {
        title: format!("What an array of {} gains", scaling.members),
        subtitle: dotted(&[&against, &format!("perfect scaling is {}×", scaling.members)]),
        column: "Array ÷ one drive".to_owned(),
        flags: drive.origin.iter().cloned().collect(),
        groups,
        ..Bars::default()
    }
    .finished()
}
