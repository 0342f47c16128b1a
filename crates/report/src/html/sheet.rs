//! Tables.

use askama::Template;
use ssdlab_analysis::Table;

use crate::flag::Flag;
use crate::lineup::ReportedDrive;
use crate::words::Words;

/// More columns than this do not fit across paper.
const PRINTABLE_COLUMNS: usize = 8;

#[derive(Default, Template)]
#[template(path = "report/sheet.html")]
pub(super) struct Sheet {
    pub id: &'static str,
    pub title: String,
    pub flags: Vec<Flag>,
    pub note: String,
    /// Its cells are words, set to the left, and not figures.
    pub words: bool,
    pub columns: Vec<Cell>,
    pub rows: Vec<Row>,
}

/// The first cell names the row. A row of one cell is a heading.
#[derive(Default)]
pub(super) struct Row {
    pub drive: Option<usize>,
    /// What a filter finds it by, besides its name.
    pub keywords: String,
    pub cells: Vec<Cell>,
}

#[derive(Default, Template)]
#[template(path = "report/cell.html")]
pub(super) struct Cell {
    pub text: String,
    /// In small type below.
    pub detail: String,
    pub flags: Vec<Flag>,
    pub class: &'static str,
    /// Sorts by its group of like results first, and then by its value.
    pub order: Option<(usize, f64)>,
    /// The length of a small bar, from 0 to 1.
    pub meter: Option<f64>,
}

impl Cell {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn none() -> Self {
        Self { class: "soft", ..Self::new("–") }
    }

    pub fn naming(drive: &ReportedDrive) -> Self {
        Self::new(&drive.name).flagged(drive.origin.clone())
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn flagged(mut self, flags: impl IntoIterator<Item = Flag>) -> Self {
        self.flags.extend(flags);
        self
    }
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().collect(), ..Self::default() }
    }

    pub fn named(name: Cell, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self::new([name].into_iter().chain(cells))
    }
}

impl Sheet {
    pub fn new<Heading: Into<String>>(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = Heading>,
    ) -> Self {
        Self { title: title.into(), columns: columns.into_iter().map(Cell::new).collect(), ..Self::default() }
    }

    pub fn of(table: &Table, flags: Vec<Flag>) -> Self {
        let rows = table.rows.iter().map(|row| Row::new(row.iter().map(Cell::new))).collect();
        Self { rows, flags, ..Self::new(&table.title, &table.columns) }
    }

    /// A table over all of a drive's tests, with the labels of them all.
    pub fn overview(table: &Table, drive: &ReportedDrive) -> Self {
        let tests = &drive.result.tests;
        let warnings = tests.iter().flat_map(|test| &test.warnings);
        let warned = warnings.map(|warning| Flag::caution(warning.code().name()).because(warning.words()));
        let flags: Vec<Flag> =
            drive.origin.iter().cloned().chain(tests.iter().flat_map(Flag::labels)).chain(warned).collect();
        Self { note: drive.name.clone(), ..Self::of(table, Flag::summarise([flags.as_slice()].into_iter())) }
    }

    fn is_wide(&self) -> bool {
        self.columns.len() > PRINTABLE_COLUMNS
    }

    fn heading(&self, column: usize) -> String {
        self.columns
            .get(column)
            .map_or_else(String::new, |cell| crate::lineup::dotted(&[&cell.text, &cell.detail]))
    }
}
