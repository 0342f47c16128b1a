//! The disk table of yabs (masonr/yet-another-bench-script), which sets two block sizes side by side.
//!
//! Older versions divide fio's KiB/s by 1,000 and call that MB/s, and newer ones print true MB/s. The table does not say
//! which it is, but its IOPS usually do.

use std::sync::LazyLock;

use regex_lite::Regex;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::units::Bytes;

use super::pasted::{left_out, number, pattern, phrase, power, without_markup};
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

const SIDES: [&str; 3] = ["read", "write", "total"];

struct Cell {
    /// The words that begin its line.
    label: String,
    /// In MB/s as printed.
    rate: Cut,
    iops: Cut,
}

impl Cell {
    fn side(&self) -> &'static str {
        SIDES.into_iter().find(|side| self.label.contains(side)).unwrap_or("total")
    }
}

/// One block size.
struct Column {
    name: String,
    size: Option<Bytes>,
    cells: Vec<Cell>,
}

impl Column {
    /// A total's IOPS are the sum of two figures that were cut, so they prove less.
    fn allows(&self, unit: f64) -> bool {
        let mb_each = self.size.map_or(f64::NAN, |size| size.0 as f64 / 1e6) / unit;
        let meet = |Cell { rate, iops, .. }: &Cell| {
            rate.0 <= (iops.0 + iops.1) * mb_each && iops.0 * mb_each <= rate.0 + rate.1
        };
        self.cells.iter().filter(|cell| cell.side() != "total").all(meet)
    }

    /// yabs runs one mixed job. Scripts that borrow its layout have lines such as `Randread`, each a job of its own.
    fn rows(&self, unit: Option<f64>) -> Vec<Row> {
        if self.cells.is_empty() {
            return Vec::new();
        }
        if self.cells.iter().all(|cell| SIDES.contains(&cell.label.as_str())) {
            return vec![of_mixed_job(&self.name, row(&self.cells, unit))];
        }
        let own_row = |cell: &[Cell]| {
            let title = format!("{} {}", self.name, cell[0].label);
            Row { name: slug(&title), title, ..row(cell, unit) }
        };
        self.cells.chunks(1).map(own_row).collect()
    }
}

fn of_mixed_job(block: &str, figures: Row) -> Row {
    let shape = |size| Shape { random: true, read_percent: 50.0, size, depth: 64, threads: 2 };
    let title = format!("{block} random reads and writes");
    Row { name: block.to_owned(), title, shape: Bytes::parse_block(block).ok().map(shape), ..figures }
}

fn row(cells: &[Cell], unit: Option<f64>) -> Row {
    let note = match unit {
        Some(1.0) => "",
        Some(_) => " This version's MB/s are 1,024,000 bytes a second; here they are decimal.",
        None => " Its MB/s are taken as printed. If it is an older version, the true ones are 2.4% more.",
    };
    let mut row =
        Row { notes: vec![format!("yabs prints fio's means over one run.{note}")], ..Row::default() };
    for cell in cells {
        row.figures.set(cell.side(), "mb_per_s", Some(cell.rate.0 * unit.unwrap_or(1.0)));
        row.figures.set(cell.side(), "iops", Some(cell.iops.0));
    }
    row
}

/// The words before a line's first figure, without what a log or a forum puts in front of them.
fn label(start: &str) -> String {
    let start = start.trim_end_matches([' ', '|', ':']).rsplit([':', ']', '|']).next().unwrap_or_default();
    let words = start.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| word.starts_with(char::is_alphabetic) && !word.ends_with(|c: char| c.is_ascii_digit()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A sheet for each run.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    /// yabs has three.
    const MOST_LINES: usize = 64;
    // `first` is where the columns of the table that is being read begin.
    let (mut columns, mut first, mut notes) = (Vec::<Column>::new(), 0, Vec::new());
    for written in without_markup(text).lines().map(phrase) {
        let line = written.to_lowercase();
        if is_heading(&line) {
            first = columns.len();
            let column = |size: &str| Column {
                name: size.to_owned(),
                size: Bytes::parse_block(size).ok(),
                cells: Vec::new(),
            };
            columns.extend(SIZE.captures_iter(&line).map(|size| column(&size[1])));
        }
        super::check_rows(columns.len() + notes.len())?;
        let Some(found) = CELL.find(&line) else {
            let has_figure = line.contains("b/s") && SIDES.iter().any(|side| line.contains(side));
            notes.extend(has_figure.then(|| left_out(&written)));
            continue;
        };
        let (label, cells) = (label(&line[..found.start()]), CELL.captures_iter(&line).collect::<Vec<_>>());
        if cells.len() != columns.len() - first || label.is_empty() {
            return Err(Error::input(format!(
                "`{written}` does not have a name, and a figure for each block size above it"
            ))
            .fix("copy the whole table, with its lines unbroken"));
        }
        for (column, cell) in columns[first..].iter_mut().zip(cells) {
            if column.cells.len() >= MOST_LINES || column.cells.iter().any(|other| other.label == label) {
                return Err(Error::input(format!("`{written}` is one line too many for the table above it"))
                    .fix("copy each table with its heading `Block Size`"));
            }
            let rate = power(&cell[2]).and_then(|power| Cut::of(&cell[1], 1000f64.powi(power - 2)));
            let iops = Cut::of(&cell[3], if cell[4].is_empty() { 1.0 } else { 1e3 });
            let (rate, iops) = rate.zip(iops).ok_or_else(|| {
                Error::input(format!("`{}` in `{written}` is not a speed with its IOPS", &cell[0]))
                    .fix("copy the table as yabs printed it")
            })?;
            column.cells.push(Cell { label: label.clone(), rate, iops });
        }
    }
    // Each run goes from small blocks to large ones.
    let sheet = |run: &[Column]| {
        let allowed: Vec<f64> =
            UNITS.into_iter().filter(|unit| run.iter().all(|column| column.allows(*unit))).collect();
        let unit = if let [only] = allowed[..] { Some(only) } else { None };
        let rows = run.iter().flat_map(|column| column.rows(unit)).collect();
        Sheet { tool: "yabs".to_owned(), rows, notes: std::mem::take(&mut notes), ..Sheet::default() }
    };
    Ok(columns.chunk_by(|column, next| column.size < next.size).map(sheet).collect())
}

pub(super) fn recognises_json(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"fio\"") && text.contains("\"speed_r\"")
}

/// What `yabs.sh -j` prints. Its speeds are fio's own KiB/s, although it calls them KBps.
pub(super) fn read_json(text: &str) -> Result<Vec<Sheet>> {
    let document: serde_json::Value = serde_json::from_str(text).map_err(|cause| {
        Error::input(format!("this is not whole JSON: {cause}")).fix("copy all that `yabs.sh -j` printed")
    })?;
    let row = |entry: &serde_json::Value| {
        let block = entry["bs"].as_str().filter(|block| Bytes::parse_block(block).is_ok());
        let block = block.filter(|_| entry["speed_units"].as_str().is_none_or(|unit| unit == "KBps"));
        let block = block.ok_or_else(|| {
            Error::input("an entry of `fio` has no block size, or has speeds that are not in KBps")
                .fix("import the JSON as yabs wrote it")
        })?;
        let mut row =
            Row { notes: vec!["yabs gives fio's means over one run.".to_owned()], ..Row::default() };
        for (side, ending) in SIDES.into_iter().zip(["r", "w", "rw"]) {
            let figure = |name: &str| entry[format!("{name}_{ending}")].as_f64();
            row.figures.set(side, "mb_per_s", figure("speed").map(|kib| kib * 1024.0 / 1e6));
            row.figures.set(side, "iops", figure("iops"));
        }
        Ok(of_mixed_job(block, row))
    };
    let rows = document["fio"].as_array().into_iter().flatten().map(row).collect::<Result<_>>()?;
    Ok(vec![Sheet { tool: "yabs".to_owned(), rows, ..Sheet::default() }])
}
