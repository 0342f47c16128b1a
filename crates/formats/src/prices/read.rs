//! Reads price lists and grids.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::dating::{self, FileDates, WrittenDate};
use super::layout::{Layout, PriceColumn};
use super::money::{currency, currency_in, split_money};
use super::{Capacity, Currency, Price, PriceDate, Prices};
use crate::table::{self, DecimalMark, Row, Sheet, is_ambiguous_number, is_missing, parse_number};

const MAX_SIZE: Bytes = Bytes::mib(8);
const MAX_PRICES: usize = 20_000;
const MAX_DATES: usize = 400;

/// Reads CSV, TSV and xlsx files. Notes name a file without its folder, since reports show them.
pub fn read(paths: &[PathBuf]) -> Result<Prices> {
    let files = paths.iter().map(|path| {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Ok((name, table::read_sheets(path, MAX_SIZE)?))
    });
    from_sheets(&files.collect::<Result<Vec<_>>>()?)
}

pub(super) fn from_sheets(files: &[(String, Vec<Sheet>)]) -> Result<Prices> {
    let mut notes = Vec::new();
    let mut found = Vec::new();
    for (name, sheets) in files {
        let mut reader = Reader::default();
        reader.read_file(name, sheets).map_err(|error| error.context(name))?;
        notes.extend(reader.notes.iter().map(|note| format!("{name}: {note}")));
        found.push(reader.prices);
    }
    let dates: Vec<FileDates> = (files.iter().zip(&found))
        .map(|((name, _), prices)| FileDates {
            name,
            dates: prices.iter().map(|(_, date)| date.as_ref()).collect(),
        })
        .collect();
    let dates = dating::settle(&dates, &mut notes)?;
    if dates.len() > MAX_PRICES || dates.iter().collect::<BTreeSet<_>>().len() > MAX_DATES {
        return Err(Error::input(format!(
            "there are more than the limit of {MAX_PRICES} prices or {MAX_DATES} dates"
        ))
        .fix("keep the drives and dates that the report is about"));
    }
    let prices =
        found.into_iter().flatten().zip(dates).map(|((price, _), date)| Price { date, ..price }).collect();
    Ok(Prices { prices, notes })
}

#[derive(Default)]
struct Reader {
    prices: Vec<(Price, Option<WrittenDate>)>,
    notes: Vec<String>,
    mark: Option<DecimalMark>,
    layout: Option<Layout>,
    /// From the latest title that gave one.
    date: Option<WrittenDate>,
    currency: Option<Currency>,
    /// A list may name a drive once for several capacities.
    last_drive: Option<String>,
}

impl Reader {
    fn read_file(&mut self, name: &str, sheets: &[Sheet]) -> Result<()> {
        let cells = sheets.iter().flat_map(|sheet| &sheet.rows).flat_map(|row| &row.cells);
        self.mark = DecimalMark::shown_by(cells.filter_map(|cell| Some(split_money(cell)?.0)));
        for sheet in sheets {
            self.date = WrittenDate::within(&sheet.name).or_else(|| WrittenDate::within(name));
            (self.layout, self.currency) = (None, currency_in(&sheet.name));
            let before = self.prices.len();
            for row in &sheet.rows {
                self.read_row(row).map_err(|error| match sheet.name.as_str() {
                    "" => error.context(format!("line {}", row.line)),
                    name => error.context(format!("sheet `{name}`, row {}", row.line)),
                })?;
            }
            if sheets.len() > 1 && self.prices.len() == before && !sheet.rows.is_empty() {
                self.notes
                    .push(format!("the sheet `{}` has no table of prices, and was left out.", sheet.name));
            }
        }
        if self.prices.is_empty() {
            return Err(Error::input("no prices were found").fix(
                "give a list under the headings drive, capacity, price and date, or a grid with a drive \
                 in each row and a capacity such as 512GB over each column",
            ));
        }
        // One currency throughout covers the amounts that leave it out.
        let stated: BTreeSet<Currency> =
            self.prices.iter().map(|(price, _)| price.currency.clone()).collect();
        if let [none, only] = &Vec::from_iter(stated)[..]
            && none.0.is_empty()
        {
            self.prices.iter_mut().for_each(|(price, _)| price.currency = only.clone());
        }
        Ok(())
    }

    fn read_row(&mut self, row: &Row) -> Result<()> {
        // `Acme SSD, 512GB, N/A` in a list looks like the heading of a grid with one column.
        let in_list = self.layout.as_ref().and_then(|layout| layout.capacity);
        let is_entry = |new: &Layout| matches!(&new.prices[..], [only] if only.capacity.is_some() && Some(only.index) == in_list);
        if let Some(layout) = Layout::of(row).filter(|layout| !is_entry(layout)) {
            let mut bare = layout.prices.iter().filter(|column| column.currency.is_none());
            bare.try_for_each(|column| table::check_bare_heading(&column.heading))?;
            (self.layout, self.last_drive) = (Some(layout), None);
            // A grid's corner may hold its title.
            self.read_title(row.cell(0));
            return Ok(());
        }
        let has_amount =
            |layout: &Layout| layout.prices.iter().any(|column| !row.cell(column.index).is_empty());
        let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_title = filled == 1
            && row.cells.iter().all(|cell| split_money(cell).is_none() && currency(cell).is_none());
        match self.layout.take() {
            Some(mut layout) if has_amount(&layout) && !is_title => {
                row.check_under(layout.width)?;
                self.read_prices(row, &mut layout)?;
                self.layout = Some(layout);
            }
            layout => {
                // A drive without a price is no title, even if its row has a date.
                let is_entry = layout.as_ref().is_some_and(|layout| layout.date.is_some());
                let is_comment = row.cell(0).starts_with('#') && self.date.is_some();
                if !is_entry && !is_comment {
                    self.read_title(&row.cells.join(" "));
                }
                self.layout = layout;
            }
        }
        Ok(())
    }

    fn read_title(&mut self, title: &str) {
        self.date = WrittenDate::within(title).or(self.date.take());
        self.currency = currency_in(title).or(self.currency.take());
    }

    fn read_prices(&mut self, row: &Row, layout: &mut Layout) -> Result<()> {
        let is_other = |index: usize| {
            layout.prices.iter().all(|column| column.index != index)
                && ![layout.capacity, layout.date, layout.currency].contains(&Some(index))
        };
        let unnamed = || (0..row.cells.len()).find(|index| is_other(*index) && !row.cell(*index).is_empty());
        let name = layout.drive.or_else(unnamed).map_or("", |index| row.cell(index));
        let is_sum = |cell: &str| {
            ["total", "sum", "average", "mean"].iter().any(|word| cell.eq_ignore_ascii_case(word))
        };
        if is_sum(name) || is_sum(row.cell(0)) {
            return Ok(());
        }
        let maker = layout
            .maker
            .filter(|_| layout.drive.is_some() && !name.is_empty())
            .map_or("", |index| row.cell(index));
        let name = if name.to_lowercase().starts_with(&maker.to_lowercase()) {
            name.to_owned()
        } else {
            format!("{maker} {name}")
        };
        for index in 0..layout.prices.len() {
            let column = &layout.prices[index];
            let cell = row.cell(column.index);
            if let Some(unit) = currency(cell) {
                // A row of units under the heading.
                layout.prices[index].currency = Some(unit);
            } else if !is_missing(cell) {
                let price = self.price(&name, row, layout, column)?;
                self.prices.push(price);
            }
        }
        Ok(())
    }

    fn price(
        &mut self,
        name: &str,
        row: &Row,
        layout: &Layout,
        column: &PriceColumn,
    ) -> Result<(Price, Option<WrittenDate>)> {
        let given =
            |index: Option<usize>| index.map(|index| row.cell(index)).filter(|cell| !is_missing(cell));
        let (amount, sign) = self.amount(row.cell(column.index))?;
        let name = match (name, &self.last_drive) {
            ("", Some(above)) if given(layout.capacity).is_some() => above.clone(),
            ("", _) => {
                return Err(
                    Error::input("a price has no drive beside it").fix("name the drive, or delete the row")
                );
            }
            _ => name.to_owned(),
        };
        let (bare_name, in_name) = Capacity::split_from(&name);
        let capacity = match (&column.capacity, given(layout.capacity)) {
            (Some(capacity), _) => capacity.clone(),
            (_, Some(cell)) => capacity(cell, layout.capacity_unit)?,
            _ => in_name.ok_or_else(|| {
                Error::input(format!("`{name}` has no capacity"))
                    .fix("give it in a column headed capacity, like 512GB")
            })?,
        };
        let date = match given(layout.date) {
            Some(cell) => Some(WrittenDate::of_cell(cell).ok_or_else(|| {
                Error::input(format!("`{cell}` is not a date")).fix("write it like 2024-12-18")
            })?),
            None => WrittenDate::within(&column.heading).or_else(|| self.date.clone()),
        };
        let in_row = given(layout.currency)
            .map(|cell| currency(cell).unwrap_or_else(|| Currency(cell.to_uppercase())));
        let stated = in_row.as_ref().or(column.currency.as_ref()).or(self.currency.as_ref());
        let currency = sign.map(|sign| sign.within(stated)).or_else(|| stated.cloned()).unwrap_or_default();
        let drive = if bare_name.is_empty() { name.clone() } else { bare_name };
        self.last_drive = Some(name);
        Ok((Price { drive, capacity, amount, currency, date: PriceDate::default() }, date))
    }

    fn amount(&mut self, cell: &str) -> Result<(f64, Option<Currency>)> {
        let refusal = || {
            Error::input(format!("`{cell}` is not a price"))
                .fix("write it like $129.99 or 129,99 €, or leave the cell empty; if the file has another sign there, save it as UTF-8")
        };
        let (digits, sign) = split_money(cell).ok_or_else(refusal)?;
        // No price has three decimals, so such a mark groups thousands.
        let as_thousands = if digits.contains('.') { DecimalMark::Comma } else { DecimalMark::Point };
        let amount = parse_number(digits, as_thousands)
            .filter(|amount| (0.01..1e12).contains(amount))
            .ok_or_else(refusal)?;
        if is_ambiguous_number(digits) && self.mark.unwrap_or(DecimalMark::Point) != as_thousands {
            if self.mark.is_some() {
                return Err(Error::input(format!(
                    "`{cell}` is ambiguous: elsewhere in the file that mark stands before the cents"
                ))
                .fix(format!("write {amount}, or round it to two decimals")));
            }
            self.notes.push(format!("`{cell}` was read as {amount}, and others like it in the same way."));
            self.mark = Some(as_thousands);
        }
        Ok((amount, sign))
    }
}

/// A bare number is gigabytes, unless it is too small for that.
fn capacity(cell: &str, unit: Option<f64>) -> Result<Capacity> {
    let in_gigabytes =
        || Capacity::parse(cell, Some(1e9)).filter(|capacity| capacity.smallest().0 > 30_000_000_000);
    Capacity::parse(cell, unit).or_else(in_gigabytes).ok_or_else(|| {
        Error::input(format!("`{cell}` is not a capacity")).fix("write it with its unit, like 512GB or 2TB")
    })
}
