//! Settles whether `1/2/2024` is in January or February, and says so where nothing settles it.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use ssdlab_model::error::{Error, Result};

use super::PriceDate;
use crate::table::{DateReading, DayOrder, find_date};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct WrittenDate {
    text: String,
    reading: DateReading,
}

impl WrittenDate {
    pub fn within(text: &str) -> Option<Self> {
        find_date(text).map(|(reading, place)| Self { text: text[place].to_owned(), reading })
    }

    /// In a column of dates, a bare number is a spreadsheet's count of days.
    pub fn of_cell(cell: &str) -> Option<Self> {
        let counted = || {
            let days = cell.parse::<f64>().ok().filter(|days| (30_000.0..80_000.0).contains(days))?;
            let day = date(1899, 12, 30).checked_add((days as i32).days()).ok()?;
            Some(Self { text: cell.to_owned(), reading: DateReading::Day(day, None) })
        };
        counted().or_else(|| Self::within(cell))
    }
}

/// The dates of one file's prices.
pub(super) struct FileDates<'a> {
    pub name: &'a str,
    pub dates: Vec<Option<&'a WrittenDate>>,
}

impl FileDates<'_> {
    /// The order that its other dates, or the date in its name, show.
    fn order(&self) -> Option<DayOrder> {
        let named =
            find_date(self.name.rsplit(['/', '\\']).next().unwrap_or_default()).map(|(reading, _)| reading);
        agreed(self.dates.iter().flatten().filter_map(|date| {
            match (date.reading, named) {
                (DateReading::Day(_, order), _) => order,
                (DateReading::Either { day_first, month_first }, Some(DateReading::Day(day, _))) => {
                    [(day_first, DayOrder::DayFirst), (month_first, DayOrder::MonthFirst)]
                        .into_iter()
                        .find_map(|(reading, order)| (reading == day).then_some(order))
                }
                _ => None,
            }
        }))
    }
}

fn agreed(mut orders: impl Iterator<Item = DayOrder>) -> Option<DayOrder> {
    let first = orders.next()?;
    orders.all(|order| order == first).then_some(first)
}

/// Every file's dates in turn. One that stays ambiguous is shown as written, if the order of dates does not hang on it.
pub(super) fn settle(files: &[FileDates], notes: &mut Vec<String>) -> Result<Vec<PriceDate>> {
    let orders: Vec<Option<DayOrder>> = files.iter().map(FileDates::order).collect();
    let elsewhere = agreed(orders.iter().flatten().copied());
    let mut settled = Vec::new();
    let mut both_ways: BTreeSet<(Date, Date)> = BTreeSet::new();
    let mut doubt = None;
    for (file, own) in files.iter().zip(orders) {
        let mut told = own.is_some();
        for written in &file.dates {
            let Some(WrittenDate { text, reading }) = written else {
                settled.push(PriceDate::default());
                continue;
            };
            let (readings, is_exact) = match (*reading, own.or(elsewhere)) {
                (DateReading::Day(day, _), _) => ((day, day), true),
                (DateReading::Month(first), _) => ((first, first), false),
                (DateReading::Either { day_first, month_first }, Some(order)) => {
                    let day = if order == DayOrder::DayFirst { day_first } else { month_first };
                    if !std::mem::replace(&mut told, true) {
                        notes.push(format!("{}: the date {text} is ambiguous; it was read as {day}, in the order that another file shows.", file.name));
                    }
                    ((day, day), true)
                }
                (DateReading::Either { day_first, month_first }, None) => {
                    let cause = format!(
                        "{}: the date {text} is ambiguous: it may be {day_first} or {month_first}",
                        file.name
                    );
                    if !std::mem::replace(&mut told, true) {
                        notes.push(format!(
                            "{cause}. It is shown as written; write it as YYYY-MM-DD to settle it."
                        ));
                    }
                    doubt.get_or_insert(cause);
                    ((day_first, month_first), false)
                }
            };
            both_ways.insert(readings);
            settled.push(PriceDate { day: Some(readings.0), as_written: (!is_exact).then(|| text.clone()) });
        }
    }
    let in_order = both_ways.iter().is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1);
    match doubt.filter(|_| !in_order) {
        Some(cause) => Err(Error::input(format!("{cause}, and which prices are newer depends on it"))
            .fix("write the dates as YYYY-MM-DD")),
        None => Ok(settled),
    }
}
