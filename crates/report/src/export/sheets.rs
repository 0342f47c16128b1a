//! Results as plain tables, which each format then writes in its own way.

#![cfg_attr(not(feature = "xlsx"), allow(dead_code, reason = "most sheets serve only the workbook"))]

use std::collections::HashSet;

use crate::words::Words;
use ssdlab_analysis::Label;
use ssdlab_analysis::compare::{self, Likeness};
use ssdlab_analysis::warnings::add_new;
use ssdlab_analysis::{Analysed, Axis, Better, ChartKind, Metric, TestAnalysis, Value, WarningCode};
use ssdlab_model::hardware::Identity;
use ssdlab_model::result::Status;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Flag(bool),
}

pub(super) struct Sheet<'a> {
    pub name: &'static str,
    pub columns: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<Cell>> + 'a>,
}

/// The results with what tells them apart.
pub(super) struct Export<'a> {
    pub results: &'a [Analysed],
    pub names: Vec<String>,
    /// Every test, in the order first seen.
    pub tests: Vec<(&'a TestAnalysis, Likeness)>,
}

impl<'a> Export<'a> {
    pub fn new(results: &'a [Analysed]) -> Self {
        let reviews = || results.iter().map(|result| &result.review);
        let mut seen = HashSet::new();
        let tests = results.iter().flat_map(|result| &result.tests).filter(|test| seen.insert(&test.name));
        let tests = tests.map(|test| (test, compare::likeness(reviews(), &test.name))).collect();
        Self { results, names: compare::names(reviews()), tests }
    }

    /// The name, with `simulated` or the importing tool after it.
    pub fn full_name(&self, index: usize) -> String {
        let origin = compare::origin_label(&self.results[index].review)
            .filter(|origin| !self.names[index].contains(origin));
        origin.map_or_else(|| self.names[index].clone(), |origin| format!("{} ({origin})", self.names[index]))
    }

    /// The metrics that any of these results has for a test, in the order first seen.
    pub fn metrics_of(&self, members: &[usize], test: &str) -> Vec<&'a Metric> {
        let mut seen = HashSet::new();
        let tests = members.iter().filter_map(|index| self.results[*index].test(test));
        tests.flat_map(|test| &test.metrics).filter(|metric| seen.insert(&metric.key)).collect()
    }

    pub fn metric(&self, index: usize, test: &str, key: &str) -> Option<&'a Metric> {
        self.results[index].test(test)?.metric(key)
    }

    /// Each test of each result, with the cells that begin its rows.
    fn each_test(&self) -> impl Iterator<Item = (usize, &'a TestAnalysis, Vec<Cell>)> {
        self.results.iter().enumerate().flat_map(move |(index, result)| {
            let origin = compare::origin_label(&result.review).unwrap_or_else(|| "real".to_owned());
            result.tests.iter().map(move |test| {
                (index, test, vec![text(&self.names[index]), text(&origin), text(&test.name)])
            })
        })
    }

    /// A row for each figure, and one for a test that has none.
    pub fn metrics(&self) -> Sheet<'_> {
        let rows = self.each_test().flat_map(|(index, test, lead)| {
            let likeness =
                self.tests.iter().find(|(first, _)| first.name == test.name).map(|(_, likeness)| likeness);
            let mut groups = likeness.into_iter().flat_map(|likeness| likeness.groups.iter().enumerate());
            let group = groups.find(|(_, group)| group.members.contains(&index));
            let about_test = [
                text(Label::names(&test.labels).join("; ")),
                group.map_or(Cell::Empty, |(number, _)| Cell::Number(number as f64 + 1.0)),
                text(group.map(|(_, group)| group.differences.join("; ")).unwrap_or_default()),
                text(status(&test.status)),
            ];
            let figures = test
                .metrics
                .iter()
                .map(metric_cells)
                .chain(test.metrics.is_empty().then(|| vec![Cell::Empty; 9]));
            figures.map(move |figure| [&lead[..], &figure, &about_test].concat())
        });
        let columns = "drive,origin,test,metric,label,value,unit,better,low_95,high_95,runs,warnings,labels,group,differs_from_group_1,status";
        sheet("Metrics", columns, rows)
    }

    /// A column for each result. Those that were not measured alike are on different rows.
    pub fn side_by_side(&self) -> Sheet<'_> {
        let groups = self
            .tests
            .iter()
            .flat_map(|(test, likeness)| likeness.groups.iter().map(move |group| (*test, group)));
        let rows = groups.flat_map(move |(test, group)| {
            self.metrics_of(&group.members, &test.name).into_iter().map(move |first| {
                let mut row = vec![text(&test.name), text(&first.label), text(first.unit.symbol())];
                let mut remarks = group.differences.clone();
                for index in 0..self.results.len() {
                    let metric =
                        self.metric(index, &test.name, &first.key).filter(|_| group.members.contains(&index));
                    row.push(metric.map_or(Cell::Empty, value));
                    let Some(metric) = metric else { continue };
                    let labels =
                        self.results[index].test(&test.name).into_iter().flat_map(|test| &test.labels);
                    add_new(&mut remarks, labels.map(|label| label.name().to_owned()));
                    if !metric.warnings.is_empty() {
                        remarks.push(format!("{}: {}", self.names[index], codes(&metric.codes())));
                    }
                }
                row.push(text(remarks.join("; ")));
                row
            })
        });
        let drives = (0..self.results.len()).map(|index| self.full_name(index));
        let columns = ["test", "figure", "unit"]
            .map(String::from)
            .into_iter()
            .chain(drives)
            .chain(["conditions and warnings".to_owned()]);
        Sheet { name: "Side by side", columns: columns.collect(), rows: Box::new(rows) }
    }

    pub fn remarks(&self) -> Sheet<'_> {
        let rows = self.each_test().flat_map(|(_, test, lead)| {
            let warnings = test
                .warnings
                .iter()
                .map(|warning| (format!("warning: {}", warning.code().name()), warning.words()));
            let findings = test.findings.iter().map(|finding| ("finding".to_owned(), finding.words()));
            let unchecked = test.not_checked.iter().map(|check| ("not checked".to_owned(), check.words()));
            let notes = test.notes.iter().map(|note| ("note".to_owned(), note.words()));
            let all = warnings.chain(findings).chain(unchecked).chain(notes);
            all.map(move |(kind, sentence)| [lead.clone(), vec![text(kind), text(sentence)]].concat())
        });
        sheet("Findings and warnings", "drive,origin,test,kind,text", rows)
    }

    pub fn drives(&self) -> Sheet<'_> {
        let rows = self.results.iter().enumerate().map(|(index, result)| {
            let (header, drives) = (&result.review.header, result.review.member_drives());
            let each = |fact: fn(&Identity) -> Option<String>| {
                Some(drives.iter().filter_map(|drive| fact(drive)).collect::<Vec<_>>().join(" + "))
            };
            let started =
                jiff::Timestamp::from_second(header.started as i64).ok().filter(|_| header.started > 0.0);
            let facts = [
                Some(self.full_name(index)),
                each(|drive| drive.model.clone()),
                each(|drive| drive.firmware.clone()),
                each(|drive| drive.capacity.map(|capacity| capacity.decimal())),
                each(|drive| drive.serial.clone()),
                Some(header.target.spec.clone()),
                header.system.host.clone(),
                header.system.cpu.clone(),
                header.system.os.clone(),
                header.system.kernel.clone(),
                started.map(|time| time.strftime("%Y-%m-%d").to_string()),
                Some(header.notes.join("; ")),
            ];
            facts.map(|fact| text(fact.unwrap_or_default())).to_vec()
        });
        sheet(
            "Drives",
            "drive,model,firmware,capacity,serial,target,host,processor,system,kernel,date,notes",
            rows,
        )
    }

    /// Every point of every chart, unthinned.
    pub fn chart_data(&self) -> Sheet<'_> {
        let name =
            |axis: &Axis| text(format!("{} ({})", axis.label, axis.unit.symbol()).trim_end_matches(" ()"));
        let rows = self.each_test().flat_map(move |(_, test, lead)| {
            let series =
                test.charts.iter().flat_map(|chart| chart.series.iter().map(move |series| (chart, series)));
            series.flat_map(move |(chart, series)| {
                let lead = [
                    lead.clone(),
                    vec![text(&chart.title), text(&series.name), name(&chart.x), name(&chart.y)],
                ]
                .concat();
                series.points.iter().map(move |(x, y)| {
                    let x = match &chart.kind {
                        ChartKind::Bars(categories) => categories.get(*x as usize).map_or(Cell::Empty, text),
                        _ => Cell::Number(*x),
                    };
                    [lead.clone(), vec![x, Cell::Number(*y), text(codes(&chart.warnings))]].concat()
                })
            })
        });
        sheet("Chart data", "drive,origin,test,chart,series,x is,y is,x,y,warnings", rows)
    }
}

fn sheet<'a>(name: &'static str, columns: &str, rows: impl Iterator<Item = Vec<Cell>> + 'a) -> Sheet<'a> {
    Sheet { name, columns: columns.split(',').map(String::from).collect(), rows: Box::new(rows) }
}

fn text(text: impl AsRef<str>) -> Cell {
    if text.as_ref().is_empty() { Cell::Empty } else { Cell::Text(text.as_ref().to_owned()) }
}

fn value(metric: &Metric) -> Cell {
    match metric.value {
        Value::Number(number) => Cell::Number(number),
        Value::Flag(flag) => Cell::Flag(flag),
    }
}

fn metric_cells(metric: &Metric) -> Vec<Cell> {
    let interval = compare::interval(metric);
    let better = match metric.better {
        Better::Higher => "higher",
        Better::Lower => "lower",
        Better::Neither => "",
    };
    vec![
        text(&metric.key),
        text(&metric.label),
        value(metric),
        text(metric.unit.symbol()),
        text(better),
        interval.map_or(Cell::Empty, |interval| Cell::Number(interval.low)),
        interval.map_or(Cell::Empty, |interval| Cell::Number(interval.high)),
        Cell::Number(metric.repeats.len().max(1) as f64),
        text(codes(&metric.codes())),
    ]
}

pub(super) fn codes(warnings: &[WarningCode]) -> String {
    warnings.iter().map(|code| code.name()).collect::<Vec<_>>().join(", ")
}

pub(super) fn status(status: &Status) -> String {
    match status {
        Status::Done => "done".to_owned(),
        Status::Pending => "not finished".to_owned(),
        Status::Skipped(reason) => format!("skipped: {reason}"),
        Status::Failed(reason) => format!("failed: {reason}"),
    }
}
