//! The text that AS SSD Benchmark copies, in English or German. Its `MB/s` is binary.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;

use super::pasted::{digits_before, number, phrase, without_markup};
use super::row::{Row, Sheet};

const MARK: &str = "as ssd benchmark";

/// How each heading starts, and the row that it names. The longer of two that start alike comes first.
const SECTIONS: [(&str, &str); 5] = [
    ("seq", "Seq"),
    ("4k-64", "4K-64Thrd"),
    ("4k", "4K"),
    ("access", "Access time"),
    ("zugriff", "Access time"),
];
const SIDES: [(&str, &str); 4] =
    [("read", "read"), ("lesen", "read"), ("write", "write"), ("schreiben", "write")];

pub(super) fn recognises(text: &str) -> bool {
    text.to_lowercase().contains(MARK)
}

pub(super) fn read(text: &str) -> Result<Sheet> {
    let mut sheet = Sheet { tool: "AS SSD".to_owned(), ..Sheet::default() };
    let mut is_in_section = false;
    for line in without_markup(text).lines().map(phrase) {
        let lower = line.to_lowercase();
        let (key, value) =
            lower.split_once(':').map_or((&*lower, ""), |(key, value)| (key.trim(), value.trim()));
        if let Some((_, version)) = lower.split_once(MARK) {
            let version = version
                .split_whitespace()
                .next()
                .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
            sheet.tool = format!("AS SSD {}", version.unwrap_or_default()).trim_end().to_owned();
        } else if key == "name" {
            sheet.drive =
                line.split_once(':').map(|(_, name)| name.trim().to_owned()).filter(|name| !name.is_empty());
        } else if let Some((_, side)) = SIDES.iter().find(|(word, _)| *word == key) {
            if let Some(row) = sheet.rows.last_mut().filter(|_| is_in_section) {
                take(row, side, value).ok_or_else(|| {
                    Error::input(format!("`{line}` has no figure in MB/s, iops or ms"))
                        .fix("copy the whole line")
                })?;
            }
        } else if value.is_empty() && lower.contains(char::is_alphabetic) {
            let section = SECTIONS.iter().find(|(start, _)| key.starts_with(start));
            is_in_section = section.is_some();
            let notes = vec![
                "AS SSD prints the mean of one run, in MB/s of 1,048,576 bytes; here they are decimal."
                    .to_owned(),
            ];
            sheet.rows.extend(section.map(|(_, title)| Row {
                name: slug(title),
                title: (*title).to_owned(),
                notes,
                ..Row::default()
            }));
            super::check_rows(sheet.rows.len())?;
        }
    }
    sheet.rows.retain(|row| !row.figures.0.is_empty());
    Ok(sheet)
}

fn take(row: &mut Row, side: &str, value: &str) -> Option<()> {
    let units = [("mb/s", "mb_per_s", 1.048576), ("iops", "iops", 1.0), ("ms", "mean_us", 1e3)];
    let (figure, value) = units
        .iter()
        .find_map(|(unit, figure, scale)| Some((figure, number(digits_before(value, unit)?)? * scale)))?;
    row.figures.set(side, figure, Some(value));
    Some(())
}
