//! The text that AS SSD Benchmark copies, in English or German. Its `MB/s` is binary.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;

use super::pasted::{digits_before, left_out, number, phrase, without_markup};
use super::row::{Row, Sheet};

const MARK: &str = "as ssd benchmark";

/// How each heading starts, and the row that it names. The longer of two that start alike comes first. In its view of
/// IOPS, the sequential test and the access time are headed by the size of their requests.
const SECTIONS: [(&str, &str); 7] = [
    ("seq", "Seq"),
    ("4k-64", "4K-64Thrd"),
    ("4k", "4K"),
    ("access", "Access time"),
    ("zugriff", "Access time"),
    ("16mb", "16MB"),
    ("512b", "512B"),
];
const SIDES: [(&str, &str); 4] =
    [("read", "read"), ("lesen", "read"), ("write", "write"), ("schreiben", "write")];

pub(super) fn recognises(text: &str) -> bool {
    text.to_lowercase().contains(MARK)
}

struct Reader {
    finished: Vec<Sheet>,
    run: Sheet,
    /// The heading that the lines stand under.
    heading: String,
    /// The row that it names, if it is one of [`SECTIONS`].
    section: Option<&'static str>,
}

/// A sheet for each run.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let run = Sheet { tool: "AS SSD".to_owned(), ..Sheet::default() };
    let mut reader = Reader { finished: Vec::new(), run, heading: String::new(), section: None };
    for line in without_markup(text).lines().map(phrase) {
        reader.take(&line)?;
        super::check_rows(reader.finished.len() + reader.run.notes.len())?;
    }
    reader.finished.push(reader.run);
    Ok(reader.finished)
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<()> {
        let lower = line.to_lowercase();
        let (key, value) =
            lower.split_once(':').map_or((&*lower, ""), |(key, value)| (key.trim(), value.trim()));
        let side = SIDES.iter().find(|(word, _)| *word == key).map(|(_, side)| *side);
        if let Some((_, version)) = lower.split_once(MARK) {
            let version = version
                .split_whitespace()
                .next()
                .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
            // Without a version, it may be a sentence about the result above.
            if let Some(version) = version {
                self.next_run();
                self.run.tool = format!("AS SSD {version}");
            }
        } else if key == "name" {
            self.next_run();
            self.run.drive =
                line.split_once(':').map(|(_, name)| name.trim().to_owned()).filter(|name| !name.is_empty());
        } else if let Some((side, title)) = side.zip(self.section) {
            let (figure, value) = figure(value).ok_or_else(|| {
                Error::input(format!("`{line}` has no figure in MB/s, iops or ms")).fix("copy the whole line")
            })?;
            self.add(title, side, figure, value);
        } else if value.is_empty() && lower.contains(char::is_alphabetic) && figure(&lower).is_none() {
            let key = key.replace(' ', "");
            self.section = SECTIONS.iter().find(|(start, _)| key.starts_with(start)).map(|(_, title)| *title);
            self.heading = line.trim_end_matches(':').to_owned();
        } else if figure(&lower).is_some() {
            self.run.notes.push(left_out(line));
        } else if (side.is_some() || ["total", "gesamt"].contains(&key)) && number(value).is_some() {
            self.run.notes.push(left_out(&format!("{}, {line}", self.heading)));
        }
        Ok(())
    }

    /// A run has each figure once, so one that comes again begins another.
    fn add(&mut self, title: &str, side: &str, figure: &str, value: f64) {
        let has_side = |row: &Row| row.figures.0.keys().any(|key| key.starts_with(side));
        if self.run.rows.iter().any(|row| row.title == title && has_side(row)) {
            self.next_run();
        }
        let rows = &mut self.run.rows;
        if value > 0.0 && rows.iter().all(|row| row.title != title) {
            let note =
                "AS SSD prints the mean of one run, in MB/s of 1,048,576 bytes; here they are decimal.";
            let notes = vec![note.to_owned()];
            rows.push(Row { name: slug(title), title: title.to_owned(), notes, ..Row::default() });
        }
        if let Some(row) = rows.iter_mut().find(|row| row.title == title) {
            row.figures.set(side, figure, Some(value));
        }
    }

    fn next_run(&mut self) {
        if !self.run.rows.is_empty() {
            let next = Sheet { tool: self.run.tool.clone(), ..Sheet::default() };
            self.finished.push(std::mem::replace(&mut self.run, next));
        }
    }
}

/// Its name and its value, in our units.
fn figure(text: &str) -> Option<(&'static str, f64)> {
    let units = [("mb/s", "mb_per_s", 1.048576), ("iops", "iops", 1.0), ("ms", "mean_us", 1e3)];
    units
        .iter()
        .find_map(|(unit, figure, scale)| Some((*figure, number(digits_before(text, unit)?)? * scale)))
}
