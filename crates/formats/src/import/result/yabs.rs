//! The disk table of yabs (masonr/yet-another-bench-script), which sets two block sizes side by side.
//!
//! Older versions divide fio's KiB/s by 1,000 and call that MB/s, and newer ones print true MB/s. The table does not say
//! which it is, but its IOPS usually do.

use std::sync::LazyLock;

use regex_lite::Regex;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::pasted::{number, pattern, phrase, power, without_markup};
use super::row::{Row, Shape, Sheet};

static SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(\d+[km])\s*\(iops\)"));
static CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"([\d.,]+)\s*([kmg])b/s\s*\(\s*([\d.,]+)(k?)\s*\)"));

fn is_heading(line: &str) -> bool {
    line.contains("block size") && SIZE.is_match(line)
}

pub(super) fn recognises(text: &str) -> bool {
    text.lines().filter(|line| line.contains('(')).any(|line| is_heading(&phrase(line).to_lowercase()))
}

/// What the printed rate must be multiplied by, in the older versions and in the newer.
const UNITS: [f64; 2] = [1.024, 1.0];

/// A figure and the step of its last digit. yabs cuts off what follows, and does not round.
struct Cut(f64, f64);

impl Cut {
    fn of(digits: &str, scale: f64) -> Option<Self> {
        let decimals = digits.split_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len());
        Some(Self(number(digits)? * scale, scale / 10f64.powi(decimals as i32)))
    }
}

/// One block size: for each side, its MB/s as printed and its IOPS.
struct Column {
    name: String,
    size: Option<Bytes>,
    cells: Vec<(&'static str, Cut, Cut)>,
}

impl Column {
    /// A total's IOPS are the sum of two figures that were cut, so they prove less.
    fn allows(&self, unit: f64) -> bool {
        let mb_each = self.size.map_or(f64::NAN, |size| size.0 as f64 / 1e6) / unit;
        let meet = |(_, rate, iops): &(_, Cut, Cut)| {
            rate.0 <= (iops.0 + iops.1) * mb_each && iops.0 * mb_each <= rate.0 + rate.1
        };
        self.cells.iter().filter(|cell| cell.0 != "total").all(meet)
    }

    fn row(&self, unit: Option<f64>) -> Row {
        let shape = |size| Shape { random: true, read_percent: 50.0, size, depth: 64, threads: 2 };
        let note = match unit {
            Some(1.0) => "",
            Some(_) => " This version's MB/s are 1,024,000 bytes a second; here they are decimal.",
            None => " Its MB/s are taken as printed. If it is an older version, the true ones are 2.4% more.",
        };
        let mut row = Row {
            name: self.name.clone(),
            title: format!("{} random reads and writes", self.name),
            shape: self.size.map(shape),
            notes: vec![format!("yabs prints fio's means over one run.{note}")],
            ..Row::default()
        };
        for (side, rate, iops) in &self.cells {
            row.figures.set(side, "mb_per_s", Some(rate.0 * unit.unwrap_or(1.0)));
            row.figures.set(side, "iops", Some(iops.0));
        }
        row
    }
}

pub(super) fn read(text: &str) -> Result<Sheet> {
    // `first` is where the columns of the table that is being read begin.
    let (mut columns, mut first) = (Vec::<Column>::new(), 0);
    for line in without_markup(text).lines().map(|line| phrase(line).to_lowercase()) {
        if is_heading(&line) {
            first = columns.len();
            let column = |size: &str| Column {
                name: size.to_owned(),
                size: Bytes::parse_block(size).ok(),
                cells: Vec::new(),
            };
            columns.extend(SIZE.captures_iter(&line).map(|size| column(&size[1])));
            super::check_rows(columns.len())?;
        }
        let side = ["read", "write", "total"].into_iter().find(|side| line.contains(side));
        let cells: Vec<_> = CELL.captures_iter(&line).collect();
        let Some(side) = side.filter(|_| !cells.is_empty()) else { continue };
        if cells.len() != columns.len() - first {
            return Err(Error::input(format!(
                "`{line}` does not have a figure for each block size above it"
            ))
            .fix("copy the whole table, with its lines unbroken"));
        }
        for (column, cell) in columns[first..].iter_mut().zip(cells) {
            let rate = power(&cell[2]).and_then(|power| Cut::of(&cell[1], 1000f64.powi(power - 2)));
            let iops = Cut::of(&cell[3], if cell[4].is_empty() { 1.0 } else { 1e3 });
            column.cells.extend(rate.zip(iops).map(|(rate, iops)| (side, rate, iops)));
        }
    }
    // Each run goes from small blocks to large ones.
    let rows = columns.chunk_by(|column, next| column.size < next.size).flat_map(|run| {
        let allowed: Vec<f64> =
            UNITS.into_iter().filter(|unit| run.iter().all(|column| column.allows(*unit))).collect();
        let unit = if let [only] = allowed[..] { Some(only) } else { None };
        run.iter().map(move |column| column.row(unit))
    });
    Ok(Sheet { tool: "yabs".to_owned(), rows: rows.collect(), ..Sheet::default() })
}
