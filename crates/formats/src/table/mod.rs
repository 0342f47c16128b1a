//! Tables as people and their programs save them: any separator, encoding and way to write a number or a date.

mod date;
mod delimited;
#[cfg(feature = "xlsx")]
mod workbook;

pub use date::{DateReading, DayOrder, find_date};
pub use delimited::Rows;
pub use ssdlab_model::number::{DecimalMark, is_ambiguous_number, parse_number};

use std::path::Path;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::text;
use ssdlab_model::units::Bytes;

const MAX_CELLS: usize = 1_000_000;

/// A row with something in it. Cells are trimmed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    /// From 1, as an editor or a spreadsheet shows it.
    pub line: u64,
    pub cells: Vec<String>,
    /// How many cells its separators make, empty ones at the end included. `None` in a workbook.
    pub width: Option<usize>,
}

impl Row {
    /// Refuses a row with more cells than the heading has. A workbook's cells cannot shift.
    pub fn check_under(&self, headings: Option<usize>) -> Result<()> {
        headings.map_or(Ok(()), |headings| text::check_width(self.cells.len(), headings))
    }
    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheet {
    /// Empty for a text file.
    pub name: String,
    pub rows: Vec<Row>,
}

/// Reads a small text table or xlsx workbook whole. Its content tells which, not its name.
pub fn read_sheets(path: &Path, limit: Bytes) -> Result<Vec<Sheet>> {
    let bytes = text::read_bytes(path, limit)?;
    sheets_of(bytes).map_err(|error| error.context(path.display()))
}

pub fn sheets_of(bytes: Vec<u8>) -> Result<Vec<Sheet>> {
    if bytes.starts_with(b"PK\x03\x04") {
        #[cfg(feature = "xlsx")]
        return workbook::read(&bytes);
        #[cfg(not(feature = "xlsx"))]
        return Err(Error::input("this build of ssdlab reads no workbooks")
            .fix("save it as CSV, or turn on the feature `xlsx`"));
    }
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(Error::input("this is an old or an encrypted Excel file").fix("save it as xlsx or CSV"));
    }
    text::check_is_text(&bytes)?;
    let mut reader = Rows::new(bytes, Box::new(std::io::empty()));
    let (mut rows, mut row, mut cells) = (Vec::new(), Row::default(), 0);
    while reader.read(&mut row)? {
        cells += row.cells.len();
        check_cells(cells)?;
        rows.push(row.clone());
    }
    Ok(vec![Sheet { name: String::new(), rows }])
}

fn check_cells(count: usize) -> Result<()> {
    if count <= MAX_CELLS {
        return Ok(());
    }
    Err(Error::input(format!("it has more than the limit of {MAX_CELLS} cells"))
        .fix("check that it is the right file"))
}

/// A cell's text with single plain spaces, plain digits and no control characters.
fn tidy(raw: &str, cell: &mut String) {
    cell.clear();
    if raw.bytes().all(|byte| byte.is_ascii_graphic()) {
        return cell.push_str(raw);
    }
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}');
    for word in raw.split(is_gap).filter(|word| !word.is_empty()) {
        if !cell.is_empty() {
            cell.push(' ');
        }
        cell.extend(word.chars().map(|c| match c {
            '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
            '\u{2212}' => '-',
            _ => c,
        }));
    }
}

/// For a heading in which no unit or currency is known. A lone `µ` or `£` does not show which code page a file is in,
/// and may have been read as another sign. The figures below it must not then pass for ones without a unit.
pub fn check_bare_heading(heading: &str) -> Result<()> {
    let last_word = || heading.rsplit_once([' ', '_', '/']).map(|(_, word)| word);
    let sign = heading.split(['(', ')', '[', ']']).nth(1).or_else(last_word).unwrap_or_default();
    match sign.starts_with(|c: char| !c.is_ascii()) && sign.chars().count() <= 2 {
        true => Err(Error::input(format!("`{sign}` in the heading `{heading}` is no known unit")).fix(
            "if the file has another sign there, save it as UTF-8; otherwise write the unit in Latin letters",
        )),
        false => Ok(()),
    }
}

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 12] = [
        "n/a",
        "na",
        "n.a.",
        "#n/a",
        "nan",
        "none",
        "null",
        "tba",
        "tbd",
        "sold out",
        "out of stock",
        "unavailable",
    ];
    cell.chars().all(|c| "-–—?".contains(c)) || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}
