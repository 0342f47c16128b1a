//! Reads a meter's log of any length into a bounded curve of energy by time.

use std::path::Path;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::units::{Nanos, figure};

use super::clock;
use super::columns::{Column, Columns, Quantity, Term, name_them, unit};
use super::integral::Integral;
use crate::table::{DecimalMark, Row, Rows, is_ambiguous_number, is_missing, parse_number};

/// The rows in which the heading and the decimal mark are looked for.
const HEAD_ROWS: usize = 300;
/// No drive, and no machine around one, draws more.
const MAX_WATTS: f64 = 5000.0;
/// With no unit in the heading, more than this is likelier milliwatts.
const MAX_BARE_WATTS: f64 = 100.0;
/// With less on average, numbers such as `1.500` were likelier meant as thousands.
const LEAST_DOUBTED_WATTS: f64 = 0.05;
const DAY: f64 = 86_400.0;

/// What a log does not say itself.
#[derive(Debug, Clone, Default)]
pub struct LogOptions {
    pub volts: Option<f64>,
    /// Headings that replace the log's own.
    pub columns: Option<Vec<String>>,
    /// The time from one row to the next, in place of a time column.
    pub interval: Option<Nanos>,
    /// Seconds since 1970; a date such as 1/2/2025 is taken as the nearer day.
    pub near: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Log {
    /// Seconds since the first row, and joules since then, for each stretch without a gap.
    pub stretches: Vec<Vec<(f64, f64)>>,
    /// When the first row was taken, in seconds since 1970, if the log says.
    pub began: Option<f64>,
    pub rows: u64,
    /// How it was read and what was assumed, each as a sentence.
    pub notes: Vec<String>,
}

impl Log {
    pub fn read(path: &Path, options: &LogOptions) -> Result<Self> {
        Self::from_rows(Rows::open(path)?, options).map_err(|error| error.context(path.display()))
    }

    pub fn from_rows(mut rows: Rows, options: &LogOptions) -> Result<Self> {
        let (mut head, mut row) = (Vec::new(), Row::default());
        while head.len() < HEAD_ROWS && rows.read(&mut row)? {
            head.push(row.clone());
        }
        let first = head.iter().position(is_readings).ok_or_else(|| {
            Error::input("it has no rows of readings").fix("give a meter's log, saved as CSV")
        })?;
        let mut reader = Reader::new(&head, first, rows.is_comma_separated(), options)?;
        head[first..].iter().try_for_each(|row| reader.take(row))?;
        while rows.read(&mut row)? {
            reader.take(&row)?;
        }
        reader.finish()
    }

    pub fn seconds(&self) -> f64 {
        self.stretches.last().and_then(|stretch| stretch.last()).map_or(0.0, |(time, _)| *time)
    }
}

struct Reader<'a> {
    options: &'a LogOptions,
    columns: Columns,
    mark: DecimalMark,
    /// A number that reads two ways, where no other shows the decimal mark.
    doubtful: Option<String>,
    log: Log,
    origin: Option<f64>,
    midnights: f64,
    /// A logger that is stopped may cut its last row short, so a row counts once another follows it or it is whole.
    width: usize,
    /// How many columns have a heading. `None` where the user named as many as matter.
    headed: Option<usize>,
    held: Option<Result<Option<(f64, f64)>>>,
    integral: Integral,
}

impl<'a> Reader<'a> {
    /// `first` is the index of the first row of readings.
    fn new(head: &[Row], first: usize, comma_separated: bool, options: &'a LogOptions) -> Result<Self> {
        let heading = head[..first].iter().enumerate().max_by_key(|(_, row)| Columns::likeness(&row.cells));
        let heading = heading.filter(|(_, row)| Columns::likeness(&row.cells) > 0);
        let mut notes = Vec::new();
        let headings = match (&options.columns, heading) {
            (Some(given), _) => given.clone(),
            (None, Some((index, row))) => with_units(row, &head[index..first]),
            (None, None) => {
                notes.push(
                    "The log has no heading, so its columns were guessed; --columns names them.".to_owned(),
                );
                guess_headings(&head[first..], first > 0)?
            }
        };
        let columns = Columns::of(&headings, options.volts)?;
        let own = heading.and_then(|(_, row)| row.width);
        let headed =
            (own.is_some() || options.columns.is_none()).then(|| own.unwrap_or(0).max(headings.len()));
        let clock = match (options.interval, &columns.time) {
            (Some(interval), _) => format!("a row every {interval}"),
            (None, Some(time)) => format!("the time from `{}`", time.heading),
            (None, None) => {
                return Err(Error::input("no column holds the time").fix(
                    message!("give the time between rows, as in {Interval} 100ms, or ").and(name_them()),
                ));
            }
        };
        notes.push(format!("Watts are from {}, and {clock}.", columns.describe()));
        let numbers = head[first..].iter().flat_map(|row| &row.cells).map(|cell| split_unit(cell).0);
        let usual = if comma_separated { DecimalMark::Point } else { DecimalMark::Comma };
        let has_comma = numbers.clone().any(|number| number.contains(','));
        let shown = DecimalMark::shown_by(numbers.clone());
        let doubtful = numbers.clone().find(|number| shown.is_none() && is_ambiguous_number(number));
        Ok(Self {
            options,
            columns,
            mark: shown.unwrap_or(if has_comma { usual } else { DecimalMark::Point }),
            doubtful: doubtful.map(str::to_owned),
            log: Log { notes, ..Log::default() },
            origin: None,
            midnights: 0.0,
            width: head[first].cells.len(),
            headed,
            held: None,
            integral: Integral::default(),
        })
    }

    fn take(&mut self, row: &Row) -> Result<()> {
        if !is_readings(row) {
            return Ok(());
        }
        if let Some(held) = self.held.take() {
            held?.into_iter().for_each(|(time, watts)| self.integral.add(time, watts));
        }
        let sample = row.check_under(self.headed).and_then(|()| self.sample(row));
        let sample = sample.map_err(|error| error.context(format!("line {}", row.line)));
        if row.cells.len() < self.width {
            self.held = Some(sample);
        } else if let Some((time, watts)) = sample? {
            self.integral.add(time, watts);
        }
        Ok(())
    }

    /// `None` where the meter missed a reading.
    fn sample(&mut self, row: &Row) -> Result<Option<(f64, f64)>> {
        let Some(time) = self.time(row)? else { return Ok(None) };
        self.log.rows += 1;
        let origin = *self.origin.get_or_insert(time);
        if time - origin < self.integral.latest {
            return Err(
                Error::input("the time goes backwards").fix("give one recording, in the order it was taken")
            );
        }
        let mut watts = 0.0;
        for term in &self.columns.terms {
            let value = match term {
                Term::Power(power) => self.value(row, power)?,
                Term::AtVolts { current, volts } => self.value(row, current)?.map(|amps| amps * volts),
                Term::Product { current, voltage } => {
                    self.value(row, current)?.zip(self.value(row, voltage)?).map(|(amps, volts)| amps * volts)
                }
            };
            let Some(value) = value else { return Ok(None) };
            watts += value;
        }
        let has_unit = |term: &Term| !matches!(term, Term::Power(Column { scale: None, .. }));
        let most = if self.columns.terms.iter().all(has_unit) { MAX_WATTS } else { MAX_BARE_WATTS };
        if watts.abs() > most {
            return Err(Error::input(format!("{} W is not a drive's power", figure(watts))).fix(name_them()));
        }
        Ok(Some((time - origin, watts)))
    }

    fn value(&self, row: &Row, column: &Column) -> Result<Option<f64>> {
        let cell = row.cell(column.index);
        let (digits, own_unit) = split_unit(cell);
        match parse_number(digits, self.mark) {
            Some(number) => {
                Ok(Some(number * own_unit.map(|(_, scale)| scale).or(column.scale).unwrap_or(1.0)))
            }
            None if is_missing(cell) => Ok(None),
            None => Err(Error::input(format!("`{cell}` under `{}` is not a number", column.heading))
                .fix("correct or delete that row")),
        }
    }

    fn time(&mut self, row: &Row) -> Result<Option<f64>> {
        let (None, Some(column)) = (self.options.interval, &self.columns.time) else {
            return Ok(Some(self.log.rows as f64 * self.options.interval.unwrap_or_default().as_secs()));
        };
        let cell = row.cell(column.index);
        if ["total", "sum", "average", "mean", "min", "max"]
            .iter()
            .any(|word| cell.eq_ignore_ascii_case(word))
        {
            return Ok(None);
        }
        let is_first = self.origin.is_none();
        let dated = match self.columns.date {
            _ if !cell.contains([':', 'T']) => None,
            Some(date) => clock::dated(&format!("{} {cell}", row.cell(date)), self.options.near),
            None => clock::dated(cell, self.options.near),
        };
        if let Some(instant) = dated {
            self.log.began.get_or_insert(instant);
            return Ok(Some(instant));
        }
        if let Some(seconds) = cell.contains(':').then(|| clock::time_of_day(cell)).flatten() {
            if is_first && seconds >= 1.0 {
                self.log.began = clock::parse_instant(cell, self.options.near).ok();
            }
            let latest = self.origin.map_or(seconds, |origin| origin + self.integral.latest);
            if seconds + self.midnights < latest - DAY / 2.0 {
                self.midnights += DAY;
            }
            return Ok(Some(seconds + self.midnights));
        }
        let Some(mut time) = self.value(row, column)? else { return Ok(None) };
        if is_first {
            // Only one unit puts a count since 1970 in this century.
            let scales: &[f64] = if column.scale.is_some() { &[1.0] } else { &[1.0, 1e-3, 1e-6, 1e-9] };
            if let Some(scale) = scales.iter().find(|scale| (1e9..4e9).contains(&(time * **scale))) {
                time *= scale;
                self.log.began = Some(time);
                self.columns.time.iter_mut().for_each(|column| column.scale = column.scale.or(Some(*scale)));
            } else if column.scale.is_none() && split_unit(cell).1.is_none() {
                self.log.began = clock::spreadsheet_day(time, self.options.near);
                let unit = if self.log.began.is_some() { "a spreadsheet's days" } else { "seconds" };
                self.log.notes.push(format!("`{}` has no unit, and was taken as {unit}.", column.heading));
                if self.log.began.is_some() {
                    time *= DAY;
                    self.columns.time.iter_mut().for_each(|column| column.scale = Some(DAY));
                }
            }
        }
        Ok(Some(time))
    }

    fn finish(mut self) -> Result<Log> {
        self.log.stretches = self.integral.finish();
        let ends = self.log.stretches.iter().filter_map(|stretch| stretch.first().zip(stretch.last()));
        let joules: f64 = ends.map(|(first, last)| last.1 - first.1).sum();
        if self.log.stretches.is_empty() {
            return Err(Error::input("it has no two readings at different times").fix("give a longer log"));
        }
        if joules <= 0.0 {
            return Err(Error::input(format!(
                "it adds up to {} J, so it shows no power being drawn",
                figure(joules)
            ))
            .fix("check that the meter was in the drive's supply, and the right way round"));
        }
        if let Some(number) = self.doubtful.filter(|_| joules < LEAST_DOUBTED_WATTS * self.log.seconds()) {
            return Err(Error::input(format!("`{number}` may be a fraction or a number of thousands"))
                .fix("save the log without thousands separators, or with other than three decimals"));
        }
        if self.log.stretches.len() > 1 {
            self.log.notes.push(format!(
                "Gaps in the log: {}. Nothing is filled in for them.",
                self.log.stretches.len() - 1
            ));
        }
        Ok(self.log)
    }
}

/// `2.5 W` as its digits and its unit.
fn split_unit(cell: &str) -> (&str, Option<(Quantity, f64)>) {
    let digits = cell.trim_end_matches(char::is_alphabetic);
    match (digits.len() < cell.len() && !digits.is_empty()).then(|| unit(&cell[digits.len()..])).flatten() {
        Some(unit) => (digits.trim_end(), Some(unit)),
        None => (cell, None),
    }
}

/// Rows of titles, units and settings start with a word, and are mostly words.
fn is_readings(row: &Row) -> bool {
    let is_figure = |cell: &&String| {
        let mut bytes = split_unit(cell).0.bytes();
        bytes.clone().any(|byte| byte.is_ascii_digit())
            && bytes.all(|byte| !byte.is_ascii_alphabetic() || b"eETZAPM".contains(&byte))
    };
    let is_time = |cell: &&String| cell.contains(':') && clock::dated(cell, 0.0).is_some();
    let figures = row.cells.iter().filter(|cell| is_figure(cell) || is_time(cell)).take(2).count();
    !row.cell(0).starts_with('#')
        && (figures > 1 || (figures == 1 && row.cells.first().as_ref().is_some_and(is_figure)))
}

/// The headings, joined with the row of units under them if there is one.
fn with_units(heading: &Row, below: &[Row]) -> Vec<String> {
    let is_unit = |cell: &String| unit(cell.trim_matches(['(', ')', '[', ']'])).is_some();
    let units = below.iter().skip(1).find(|row| row.cells.iter().any(is_unit));
    let unit_under = |index: usize| units?.cells.get(index).filter(|cell| is_unit(cell));
    let joined = |(index, cell): (usize, &String)| match unit_under(index) {
        Some(unit) => format!("{cell} {unit}"),
        None => cell.clone(),
    };
    heading.cells.iter().enumerate().map(joined).collect()
}

/// The layouts in which an INA219 or a hwmon sensor is usually logged.
fn guess_headings(rows: &[Row], has_title: bool) -> Result<Vec<String>> {
    let last = |row: &Row| row.cells.last().and_then(|cell| cell.parse::<i64>().ok());
    let in_microwatts = rows.iter().filter_map(last).max().is_some_and(|most| most as f64 > MAX_WATTS * 10.0);
    let has_fraction = rows.iter().any(|row| last(row).is_none());
    let power = if in_microwatts { "power uW" } else { "power" };
    let headings: &[&str] = match &rows[0].cells[..] {
        [_, chip, _, _, _] if chip.to_uppercase().starts_with("INA") => &["time", "-", "-", "-", "power W"],
        [_, _] if in_microwatts || (has_fraction && !has_title) => &["time", power],
        [_] if in_microwatts || (has_fraction && !has_title) => &[power],
        _ => return Err(Error::input("no heading names a column of power or current").fix(name_them())),
    };
    Ok(headings.iter().map(|heading| (*heading).to_owned()).collect())
}
