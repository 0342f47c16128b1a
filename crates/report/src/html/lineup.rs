//! The drives of a report and their tests, lined up.

use std::collections::HashSet;

use ssdlab_analysis::compare::{self, Likeness};
use ssdlab_analysis::{Analysed, Better, Metric, TestAnalysis, WarningCode};
use ssdlab_model::result::{Status, TargetKind};

use super::flag::Flag;
use super::markup::{slug, unique};
use super::theme::{SERIES_COLOURS, series_class};

/// A test with no headline figure is ranked by its first few.
const RANKED_BY_DEFAULT: usize = 2;

pub(super) struct Lineup<'a> {
    pub results: &'a [Analysed],
    /// The first is the reviewed drive.
    pub drives: Vec<ReportedDrive<'a>>,
    /// Every test that any drive has, the reviewed drive's first.
    pub tests: Vec<TestLineup<'a>>,
}

pub(super) struct ReportedDrive<'a> {
    pub index: usize,
    /// Distinct from the others'.
    pub name: String,
    pub result: &'a Analysed,
    /// Says so if the figures were not measured here on a real drive.
    pub origin: Option<Flag>,
}

/// One test, over all the drives that have it.
pub(super) struct TestLineup<'a> {
    pub anchor: String,
    /// Never empty.
    pub entries: Vec<Entry<'a>>,
    pub likeness: Likeness,
}

pub(super) struct Entry<'a> {
    pub drive: usize,
    pub test: &'a TestAnalysis,
    /// Its group in the likeness; `None` if it never finished the test.
    pub group: Option<usize>,
    /// Its origin, its labels and its status.
    pub flags: Vec<Flag>,
    pub unlike: Option<Flag>,
}

impl<'a> Lineup<'a> {
    pub fn new(results: &'a [Analysed]) -> Self {
        let reviews = || results.iter().map(|result| &result.review);
        let drives: Vec<ReportedDrive> = (compare::names(reviews()).into_iter().zip(results).enumerate())
            .map(|(index, (name, result))| {
                let is_null = result.review.header.target.kind == TargetKind::Null;
                let origin = compare::origin_label(&result.review).or(is_null.then(|| "no drive".to_owned()));
                ReportedDrive { index, name, result, origin: origin.map(Flag::origin) }
            })
            .collect();
        let (mut seen, mut anchors) = (HashSet::new(), HashSet::new());
        let names = results.iter().flat_map(|result| &result.tests).map(|test| test.name.as_str());
        let tests = names.filter(|name| seen.insert(*name)).map(|name| {
            let likeness = compare::likeness(reviews(), name);
            let entry = |drive: &ReportedDrive<'a>| {
                let test = drive.result.test(name)?;
                let group = likeness.groups.iter().position(|group| group.members.contains(&drive.index));
                let flags = drive.origin.clone().into_iter().chain(Flag::labels(test)).collect();
                let unlike = group.and_then(|group| Flag::unlike(&likeness.groups[group].differences));
                Some(Entry { drive: drive.index, test, group, flags, unlike })
            };
            let entries = drives.iter().filter_map(entry).collect();
            TestLineup { anchor: unique(format!("test-{}", slug(name)), &mut anchors), entries, likeness }
        });
        Self { results, tests: tests.collect(), drives }
    }

    pub fn is_comparison(&self) -> bool {
        self.drives.len() > 1
    }

    /// The style class of a drive's colour, the same in every chart.
    pub fn colour(&self, drive: usize) -> String {
        if drive == 0 || self.drives.len() <= SERIES_COLOURS {
            series_class(drive)
        } else {
            "rest".to_owned()
        }
    }

    pub fn tests_of(&self, drive: usize) -> impl Iterator<Item = (&TestLineup<'a>, &Entry<'a>)> {
        self.tests.iter().filter_map(move |across| Some((across, across.entry(drive)?)))
    }
}

impl<'a> TestLineup<'a> {
    pub fn title(&self) -> &'a str {
        let test = self.entries[0].test;
        if test.title.is_empty() { &test.name } else { &test.title }
    }

    pub fn entry(&self, drive: usize) -> Option<&Entry<'a>> {
        self.entries.binary_search_by_key(&drive, |entry| entry.drive).ok().map(|index| &self.entries[index])
    }

    /// Each distinct metric, as the first drive that has it has it.
    pub fn metrics(&self) -> Vec<&'a Metric> {
        let mut seen = HashSet::new();
        let all = self.entries.iter().flat_map(|entry| &entry.test.metrics);
        all.filter(|metric| seen.insert(&metric.key)).collect()
    }

    /// The numbers by which the test is summed up.
    pub fn key_metrics(&self) -> Vec<&'a Metric> {
        let numbers: Vec<&Metric> = self.metrics().into_iter().filter(|m| m.as_number().is_some()).collect();
        if numbers.iter().any(|metric| metric.headline) {
            return numbers.into_iter().filter(|metric| metric.headline).collect();
        }
        numbers
            .into_iter()
            .filter(|metric| metric.better != Better::Neither)
            .take(RANKED_BY_DEFAULT)
            .collect()
    }

    /// The drives that have this number, each with it.
    pub fn figures(&self, key: &str) -> impl Iterator<Item = (&Entry<'a>, &'a Metric, f64)> {
        self.entries.iter().filter_map(move |entry| {
            let metric = entry.test.metric(key)?;
            Some((entry, metric, metric.as_number()?))
        })
    }
}

impl Entry<'_> {
    pub fn is_done(&self) -> bool {
        self.test.status == Status::Done
    }

    /// All that must stand beside a figure with these warnings.
    pub fn flags_with(&self, warnings: &[WarningCode]) -> Vec<Flag> {
        self.flags.iter().cloned().chain(Flag::warnings(self.test, warnings)).collect()
    }

    /// The same, where the figure stands among those of other drives.
    pub fn flags_among_others(&self, warnings: &[WarningCode]) -> Vec<Flag> {
        self.flags_with(warnings).into_iter().chain(self.unlike.clone()).collect()
    }
}

/// The better of two values first.
pub(super) fn by_merit(better: Better, a: f64, b: f64) -> std::cmp::Ordering {
    if better == Better::Lower { a.total_cmp(&b) } else { b.total_cmp(&a) }
}

pub(super) fn direction(better: Better) -> &'static str {
    match better {
        Better::Higher => "higher is better",
        Better::Lower => "lower is better",
        Better::Neither => "",
    }
}

/// Joins the parts of a subtitle that are not empty.
pub(super) fn dotted(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
