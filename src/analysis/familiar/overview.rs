//! One table over all the tests, for results whose every figure is a test of its own.

use super::{cell, layout};
use crate::analysis::{Analysed, Table, TestAnalysis};
use crate::plan::Analysis;
use crate::result::Origin;

/// A column's heading and its metric.
type Columns = [(&'static str, &'static str)];

const CRYSTAL: &Columns = &[
    ("Read (MB/s)", "read_mb_per_s"),
    ("Median", "read_median_mb_per_s"),
    ("Write (MB/s)", "write_mb_per_s"),
    ("Median", "write_median_mb_per_s"),
    ("Mix (MB/s)", "total_mb_per_s"),
    ("Read IOPS", "read_iops"),
    ("Write IOPS", "write_iops"),
];

const JOBS: &Columns = &[
    ("Read (MB/s)", "read_mb_per_s"),
    ("Write (MB/s)", "write_mb_per_s"),
    ("Total (MB/s)", "total_mb_per_s"),
    ("Read IOPS", "read_iops"),
    ("Write IOPS", "write_iops"),
    ("Trim IOPS", "trim_iops"),
    ("Total IOPS", "total_iops"),
    ("Read mean (µs)", "read_mean_us"),
    ("Write mean (µs)", "write_mean_us"),
];

impl Analysed {
    /// CrystalDiskMark's layout, or a line for each job of a job file or an imported result.
    pub fn overview(&self) -> Option<Table> {
        let header = &self.review.header;
        let are_all = |kind| header.plan.tests.iter().all(|test| test.presentation.analysis == Some(kind));
        let is_from_crystal = matches!(&header.origin, Origin::Imported { tool }
            if tool.split(", ").all(|tool| tool.starts_with("CrystalDiskMark")));
        if are_all(Analysis::Crystal) || is_from_crystal {
            table("CrystalDiskMark's layout: the best run", CRYSTAL, &crystal_rows(&self.tests))
        } else if are_all(Analysis::Imported) && self.tests.len() > 1 {
            let rows: Vec<Row> = self.tests.iter().map(|test| (test.title.clone(), vec![test])).collect();
            table("Each job", JOBS, &rows)
        } else {
            None
        }
    }
}

type Row<'a> = (String, Vec<&'a TestAnalysis>);

/// `SEQ1M Q8T1 read` and `SEQ1M Q8T1 write` share a row.
fn crystal_rows(tests: &[TestAnalysis]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for test in tests {
        let is_side = |word: &&str| ["read", "write", "mix"].contains(word) || word.ends_with('%');
        let name = test.title.split(' ').filter(|word| !is_side(word)).collect::<Vec<_>>().join(" ");
        let name =
            name.replace("SEQ ", "SEQ").replace("RND ", "RND").replace(" MiB", "M").replace(" KiB", "K");
        let is_free = |row: &Row| row.1.iter().all(|other| other.title != test.title);
        match rows.iter_mut().find(|row| row.0 == name && is_free(row)) {
            Some(row) => row.1.push(test),
            None => rows.push((name, vec![test])),
        }
    }
    rows
}

/// Without the columns that no row has a figure for.
fn table(title: &str, columns: &Columns, rows: &[Row]) -> Option<Table> {
    let value = |row: &Row, key: &str| row.1.iter().find_map(|test| test.metric(key)?.as_number());
    let used: Vec<_> =
        columns.iter().filter(|(_, key)| rows.iter().any(|row| value(row, key).is_some())).collect();
    let has_warnings = rows.iter().flat_map(|row| &row.1).any(|test| !test.warnings.is_empty());
    let line = |row: &Row| {
        let mut codes: Vec<&str> =
            row.1.iter().flat_map(|test| &test.warnings).map(|w| w.code.name()).collect();
        codes.sort_unstable();
        codes.dedup();
        let figures = used.iter().map(|(_, key)| cell(value(row, key)));
        [row.0.clone()].into_iter().chain(figures).chain(has_warnings.then(|| codes.join(", "))).collect()
    };
    let headings = used.iter().map(|(heading, _)| *heading).chain(has_warnings.then_some("Warnings"));
    let headings: Vec<&str> = [""].into_iter().chain(headings).collect();
    (!used.is_empty()).then(|| layout(title, &headings, rows.iter().map(line).collect()))
}
