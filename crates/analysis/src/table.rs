//! The one model of a table, with no markup. A report has one writer of it for each format.

use ssdlab_model::units::{Unit, figure};

use crate::{Metric, Value, Warning};

/// `Flag` is what stands beside a figure: here its warnings, and in a report the labels that put them into words.
/// `Rows` can be an iterator, for an export that is too long to hold in memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Table<Flag = Warning, Rows = Vec<Row<Flag>>> {
    pub title: String,
    pub note: String,
    /// Those that concern every figure in it.
    pub flags: Vec<Flag>,
    /// The headings, if it has any.
    pub columns: Vec<Cell<Flag>>,
    pub rows: Rows,
    /// It is its test's main display, which the terminal shows in place of the metrics.
    pub primary: bool,
}

/// The first cell names the row. A row of one cell among longer ones is a heading.
#[derive(Debug, Clone, PartialEq)]
pub struct Row<Flag = Warning> {
    pub cells: Vec<Cell<Flag>>,
    /// The index of the result that the row is about, where there are several.
    pub drive: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Cell<Flag = Warning> {
    pub content: Content,
    /// A remark that goes with the content, in small type or in brackets.
    pub detail: String,
    pub flags: Vec<Flag>,
    pub emphasis: Emphasis,
    /// The length of a small bar, from 0 to 1.
    pub meter: Option<f64>,
    /// In a table that can be sorted: the group of like results within which its number is ranked.
    pub group: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(String),
    /// A spreadsheet gets the value. People read `written`, or else the value with its unit.
    Number {
        value: f64,
        unit: Unit,
        written: Option<String>,
    },
    YesNo(bool),
    /// It was not measured, or is not known.
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    Plain,
    Faint,
    Strong,
    Good,
    Bad,
}

impl<Flag, Rows> Table<Flag, Rows> {
    pub fn new(
        title: impl Into<String>,
        columns: impl IntoIterator<Item: Into<Cell<Flag>>>,
        rows: Rows,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { title: title.into(), note: String::new(), flags: Vec::new(), columns, rows, primary: false }
    }

    pub fn primary(self, primary: bool) -> Self {
        Self { primary, ..self }
    }
}

impl<Flag> Table<Flag> {
    /// With no title and no headings.
    pub fn of_rows(rows: impl IntoIterator<Item = Row<Flag>>) -> Self {
        Self::new("", [""; 0], rows.into_iter().collect())
    }

    /// Such a column is set to the right. The first one names the rows, whatever it holds.
    pub fn has_figures_in(&self, column: usize) -> bool {
        let is_for_figure = |cell: &Cell<Flag>| cell.is_figure() || cell.content == Content::Missing;
        column > 0 && self.rows.iter().any(|row| row.cells.get(column).is_some_and(is_for_figure))
    }
}

impl Table {
    /// The same table, with a report's labels in place of the warnings.
    pub fn labelled<Flag: From<Warning>>(&self) -> Table<Flag> {
        let cells = |cells: Vec<Cell>| cells.into_iter().map(Cell::labelled).collect::<Vec<_>>();
        let rows = self.rows.iter().map(|row| Row { cells: cells(row.gathered()), drive: row.drive });
        Table {
            note: self.note.clone(),
            flags: self.flags.iter().cloned().map(Flag::from).collect(),
            ..Table::new(&self.title, cells(self.columns.clone()), rows.collect()).primary(self.primary)
        }
    }
}

impl<Flag> Row<Flag> {
    pub fn new(cells: impl IntoIterator<Item: Into<Cell<Flag>>>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), drive: None }
    }

    pub fn named(name: impl Into<Cell<Flag>>, cells: impl IntoIterator<Item = Cell<Flag>>) -> Self {
        Self::new([name.into()].into_iter().chain(cells))
    }
}

impl Row {
    /// Its cells, with each warning that several figures all have for the same reason said once, beside the name.
    fn gathered(&self) -> Vec<Cell> {
        let figures: Vec<&Cell> = self.cells.iter().filter(|cell| cell.is_figure()).collect();
        let is_common =
            |warning: &Warning| figures.len() > 1 && figures.iter().all(|cell| cell.flags.contains(warning));
        let mut cells = self.cells.clone();
        let mut common = Vec::new();
        for cell in &mut cells[1..] {
            crate::warnings::add_new(&mut common, cell.flags.extract_if(.., |warning| is_common(warning)));
        }
        cells[0].flags.extend(common);
        cells
    }
}

impl<Flag> Cell<Flag> {
    fn holding(content: Content) -> Self {
        let (detail, flags) = (String::new(), Vec::new());
        Self { content, detail, flags, emphasis: Emphasis::Plain, meter: None, group: None }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::holding(Content::Text(text.into()))
    }

    pub fn missing() -> Self {
        Self::holding(Content::Missing).emphasis(Emphasis::Faint)
    }

    pub fn number(value: impl Into<Option<f64>>, unit: Unit) -> Self {
        let number = |value| Self::holding(Content::Number { value, unit, written: None });
        value.into().map_or_else(Self::missing, number)
    }

    /// Its number is shown without the unit, which its column's heading has.
    pub fn bare(self) -> Self {
        self.written(figure)
    }

    pub fn value(value: Value, unit: Unit) -> Self {
        match value {
            Value::Number(number) => Self::number(number, unit),
            Value::Flag(is_so) => Self::holding(Content::YesNo(is_so)),
        }
    }

    /// A metric's value, with its warnings.
    pub fn of<'a>(metric: impl Into<Option<&'a Metric>>) -> Self
    where
        Flag: From<Warning>,
    {
        let cell = |metric: &Metric| Self::value(metric.value, metric.unit).flagged(metric.warnings.clone());
        metric.into().map_or_else(Self::missing, cell)
    }

    /// How people read its number, if it has one.
    pub fn written(mut self, write: impl FnOnce(f64) -> String) -> Self {
        if let Content::Number { value, written, .. } = &mut self.content {
            *written = Some(write(*value));
        }
        self
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn emphasis(self, emphasis: Emphasis) -> Self {
        Self { emphasis, ..self }
    }

    pub fn flagged(mut self, flags: impl IntoIterator<Item: Into<Flag>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    pub fn is_figure(&self) -> bool {
        matches!(self.content, Content::Number { .. } | Content::YesNo(_))
    }

    /// Its content, for people.
    pub fn display(&self) -> String {
        match &self.content {
            Content::Text(text) | Content::Number { written: Some(text), .. } => text.clone(),
            Content::Number { value, unit, .. } => unit.display(*value),
            Content::YesNo(is_so) => if *is_so { "yes" } else { "no" }.to_owned(),
            Content::Missing => "–".to_owned(),
        }
    }

    /// The same with its detail, where there is only one size of type.
    pub fn display_in_full(&self) -> String {
        if self.detail.is_empty() { self.display() } else { format!("{} ({})", self.display(), self.detail) }
    }
}

impl Cell {
    fn labelled<Flag: From<Warning>>(self) -> Cell<Flag> {
        let Self { content, detail, flags, emphasis, meter, group } = self;
        Cell { content, detail, flags: flags.into_iter().map(Flag::from).collect(), emphasis, meter, group }
    }
}

impl<Flag, Text: Into<String>> From<Text> for Cell<Flag> {
    fn from(text: Text) -> Self {
        Self::text(text)
    }
}
