//! The table of all drives, and the figures from which the script sets any two side by side.

use std::collections::HashMap;

use serde::Serialize;
use ssdlab_analysis::compare;
use ssdlab_analysis::{Better, Metric, Value};

use super::sheet::{Cell, Row, Sheet};
use crate::flag::Flag;
use crate::lineup::{Entry, Lineup, TestLineup, direction, dotted};
use crate::markup::script_json;

pub(super) fn table(lineup: &Lineup) -> Sheet {
    let mut sheet = Sheet { id: "all-drives", ..Sheet::new("", ["Drive"]) };
    let row = |drive: &crate::lineup::ReportedDrive| Row {
        drive: Some(drive.index),
        keywords: super::hardware::keywords(&drive.result.review),
        cells: vec![Cell::naming(drive)],
    };
    sheet.rows = lineup.drives.iter().map(row).collect();
    for test in &lineup.tests {
        let shared = Flag::common(test.entries.iter().map(|entry| entry.flags.as_slice()));
        for metric in test.key_metrics() {
            let class = if metric.better == Better::Lower { "lower" } else { "" };
            let heading = Cell::new(&metric.label).detail(dotted(&[test.title(), direction(metric.better)]));
            let labels =
                shared.iter().filter(|flag| Some(*flag) != lineup.drives[0].origin.as_ref()).cloned();
            sheet.columns.push(Cell { class, ..heading.flagged(labels) });
            let most = test.figures(&metric.key).map(|figure| figure.2).fold(0.0, f64::max);
            for (row, drive) in sheet.rows.iter_mut().zip(&lineup.drives) {
                let mut cell =
                    test.entry(drive.index).map_or_else(Cell::none, |entry| cell(entry, &metric.key, most));
                cell.flags.retain(|flag| !flag.is_in(&shared) && Some(flag) != drive.origin.as_ref());
                row.cells.push(cell);
            }
        }
    }
    sheet
}

fn cell(entry: &Entry, key: &str, most: f64) -> Cell {
    let Some((metric, value)) = entry.test.metric(key).and_then(|metric| Some((metric, metric.as_number()?)))
    else {
        return Cell::none().flagged(Flag::status(&entry.test.status));
    };
    Cell {
        order: Some((entry.group.unwrap_or(1000), value)),
        meter: (entry.group == Some(0) && most > 0.0).then(|| value / most),
        ..Cell::new(metric.display()).flagged(entry.flags_among_others(&metric.codes()))
    }
}

#[derive(Serialize)]
struct Figures<'a> {
    drives: Vec<&'a str>,
    colours: Vec<&'a str>,
    /// Everything else refers to these by index.
    flags: Vec<Flag>,
    tests: Vec<TestFigures<'a>>,
    student: Vec<f32>,
}

#[derive(Serialize)]
struct TestFigures<'a> {
    name: &'a str,
    title: &'a str,
    anchor: &'a str,
    /// Its label, which way is better, its key and its unit.
    metrics: Vec<(&'a str, Better, &'a str, &'a str)>,
    /// How each group differs from the first.
    groups: Vec<String>,
    entries: Vec<EntryFigures<'a>>,
}

#[derive(Serialize)]
struct EntryFigures<'a> {
    drive: usize,
    group: Option<usize>,
    flags: Vec<usize>,
    system: [Option<&'a str>; 3],
    figures: Vec<Option<Figure>>,
}

/// Its text, its value, its standard error with 1 ÷ that error's degrees of freedom, its warnings, and its whiskers.
type Figure = (String, Value, Option<[f32; 2]>, Vec<usize>, Option<[f32; 2]>);

pub(super) fn json(lineup: &Lineup) -> String {
    let mut places: HashMap<Flag, usize> = HashMap::new();
    let mut place = |flag: Flag| {
        let next = places.len();
        *places.entry(flag).or_insert(next)
    };
    let tests = lineup.tests.iter().map(|test| test_figures(lineup, test, &mut place)).collect();
    let mut flags: Vec<(Flag, usize)> = places.into_iter().collect();
    flags.sort_by_key(|(_, place)| *place);
    let drives = lineup.drives.iter().map(|drive| drive.name.as_str()).collect();
    let flags = flags.into_iter().map(|(flag, _)| flag).collect();
    let colours = lineup.drives.iter().map(|drive| drive.colour.as_str()).collect();
    script_json(&Figures { drives, colours, flags, tests, student: compare::student_table() })
}

fn test_figures<'a>(
    lineup: &'a Lineup,
    test: &'a TestLineup,
    place: &mut impl FnMut(Flag) -> usize,
) -> TestFigures<'a> {
    let metrics = test.metrics();
    let entry = |entry: &Entry| {
        let figure = |metric: &&Metric| {
            let own = entry.test.metric(&metric.key)?;
            let spread = compare::Spread::of(own)
                .map(|(spread, _)| [spread.variance.sqrt() as f32, spread.freedom.recip() as f32]);
            Some((
                own.display(),
                own.value,
                spread,
                Flag::warnings(entry.test, &own.codes()).map(&mut *place).collect(),
                super::bar_charts::repeat_interval(own).map(|(low, high)| [low as f32, high as f32]),
            ))
        };
        let figures = metrics.iter().map(figure).collect();
        let review = &lineup.results[entry.drive].review;
        let system = &review.header.system;
        EntryFigures {
            drive: entry.drive,
            group: entry.group,
            flags: entry.flags.iter().cloned().map(&mut *place).collect(),
            system: [&system.host, &system.os, &system.kernel]
                .map(|fact| fact.as_deref().filter(|_| !review.is_simulated())),
            figures,
        }
    };
    TestFigures {
        name: test.name(),
        title: test.title(),
        anchor: &test.anchor,
        entries: test.entries.iter().map(entry).collect(),
        metrics: metrics
            .iter()
            .map(|metric| (metric.label.as_str(), metric.better, metric.key.as_str(), metric.unit.symbol()))
            .collect(),
        groups: test.likeness.groups.iter().map(|group| group.differences.join("; ")).collect(),
    }
}
