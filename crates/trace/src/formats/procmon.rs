//! Process Monitor's CSV, in any locale. Columns are found by name.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::LineParser;
use crate::events::{Seen, Sink, Stage};
use crate::lines::{Fields, Line, SEPARATORS, check_fields, find, is, shown};
use crate::numbers::{damaged, digits, time, whole};

const HOUR: u64 = 3600;
const DAY: Nanos = Nanos::secs(24 * HOUR);
/// A quoted field may span lines, as a process's environment does.
const MAX_ROW: usize = 1 << 20;

pub(super) fn recognises(lines: &[&[u8]]) -> bool {
    lines.iter().take(20).any(|line| header_separator(line).is_some())
}

fn header_separator(line: &[u8]) -> Option<u8> {
    let has = |separator, name| column(line, separator, name).is_some();
    SEPARATORS.into_iter().find(|separator| has(*separator, "Operation") && has(*separator, "Path"))
}

fn column(header: &[u8], separator: u8, name: &str) -> Option<usize> {
    Fields::new(header, separator).position(|field| is(field, name))
}

struct Columns {
    separator: u8,
    count: usize,
    time: usize,
    operation: usize,
    path: usize,
    detail: usize,
    result: Option<usize>,
    duration: Option<usize>,
}

impl Columns {
    fn of(header: &[u8], separator: u8) -> Result<Self> {
        let optional = |name| column(header, separator, name);
        let required = |name| {
            optional(name).ok_or_else(|| {
                Error::input(format!("the column `{name}` is missing"))
                    .fix("show it in Process Monitor (Options, Select Columns) and save again")
            })
        };
        Ok(Self {
            separator,
            count: Fields::new(header, separator).count(),
            time: required("Time of Day").or_else(|error| optional("Relative Time").ok_or(error))?,
            operation: required("Operation")?,
            path: required("Path")?,
            detail: required("Detail")?,
            result: optional("Result"),
            duration: optional("Duration"),
        })
    }
}

#[derive(Default)]
pub(super) struct Procmon {
    columns: Option<Columns>,
    /// The start of a row whose quote is still open.
    open_row: Vec<u8>,
    midnight: Nanos,
    previous: Nanos,
}

impl Procmon {
    fn row(&mut self, row: &[u8], sink: &mut Sink) -> Result<()> {
        let Some(columns) = &self.columns else { return Ok(()) };
        let fields: Vec<&[u8]> = Fields::new(row, columns.separator).collect();
        if row[0] == b'#' || fields.iter().all(|field| field.is_empty()) {
            return Ok(());
        }
        let field = |index: usize| fields.get(index).copied().ok_or_else(|| damaged("the row stops short"));
        let op = match field(columns.operation)? {
            name if is(name, "ReadFile") => Op::Read,
            name if is(name, "WriteFile") => Op::Write,
            name if is(name, "FlushBuffersFile") => Op::Flush,
            name if is(name, "Operation") => return Ok(()),
            _ => {
                field(columns.path)?;
                sink.tally("Operations other than reads, writes and flushes, left out", 1);
                return Ok(());
            }
        };
        check_fields(&fields, columns.count)?;
        let detail = field(columns.detail);
        if columns.result.map(field).transpose()?.is_some_and(|result| !is(result, "SUCCESS")) {
            sink.tally("Operations that did not succeed, left out", 1);
            return Ok(());
        }
        // Among its `I/O Flags`.
        let durable = detail.as_ref().is_ok_and(|detail| find(detail, "Write Through").is_some());
        let (offset, length) = if op == Op::Flush { (0, 0) } else { extent(detail?, sink)? };
        let duration = columns.duration.map(field).transpose()?.filter(|duration| !duration.is_empty());
        let service = duration.map(|duration| time(duration, Nanos::SECOND, "duration")).transpose()?;
        let mut at = self.midnight + time_of_day(field(columns.time)?)?;
        if at + Nanos(DAY.0 / 2) < self.previous {
            self.midnight += DAY;
            at += DAY;
        }
        self.previous = at;
        sink.push(Stage::Issued, field(columns.path)?, Seen { at, op, durable, offset, length, service })
    }
}

impl LineParser for Procmon {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        if self.columns.is_none() {
            self.columns =
                header_separator(line.text).map(|separator| Columns::of(line.text, separator)).transpose()?;
            sink.note(
                "Process Monitor sees files, not the drive: cached I/O is included, offsets are within files, \
                 and a replay lays the files end to end.",
            );
            return Ok(());
        }
        let odd_quotes = line.text.iter().filter(|byte| **byte == b'"').count() % 2 == 1;
        if self.open_row.is_empty() && !odd_quotes {
            return self.row(line.text, sink);
        }
        let closes = odd_quotes && !self.open_row.is_empty();
        // The row of a read or a write never spans lines.
        let is_request = ["ReadFile", "WriteFile"].iter().any(|name| find(line.text, name).is_some());
        if is_request || !closes && (!line.ended || self.open_row.len() > MAX_ROW) {
            return Err(damaged("a quote is not closed, on this line or just before it"));
        }
        self.open_row.extend(line.text);
        if closes {
            let row = std::mem::take(&mut self.open_row);
            self.row(&row, sink)?;
        }
        Ok(())
    }
}

/// From `Offset: 40,960, Length: 3,306, Priority: Normal`.
fn extent(detail: &[u8], sink: &mut Sink) -> Result<(u64, u64)> {
    let value = |label: &str| {
        let rest = find(detail, label).map_or(&[][..], |start| &detail[start + label.len()..]);
        let end = rest.windows(2).position(|pair| pair == b", " || pair == b"; ").unwrap_or(rest.len());
        rest[..end].trim_ascii()
    };
    let offset = match value("Offset:") {
        b"-1" | b"-2" => {
            sink.tally("Appends, whose offset is not in the log, placed at the start of their file", 1);
            0
        }
        offset => whole(offset, "offset")?,
    };
    Ok((offset, whole(value("Length:"), "length")?))
}

/// `16:53:03,9457068`, `6:55:13.7195068 AM` or `16.53.03,94`.
fn time_of_day(field: &[u8]) -> Result<Nanos> {
    let parts: Vec<&[u8]> =
        field.split(|byte| !byte.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let numbers: Option<Vec<u64>> = parts.iter().take(3).map(|part| digits(part)).collect();
    let (Some(&[mut hours @ 0..1000, minutes @ 0..60, seconds @ 0..=60]), 3..=4) =
        (numbers.as_deref(), parts.len())
    else {
        return Err(not_a_time(field));
    };
    // `55:13.7`, which a spreadsheet leaves, has no hour.
    if parts[2].len() != 2 {
        return Err(not_a_time(field));
    }
    let says = |marks: [&str; 5]| marks.iter().any(|mark| find(field, mark).is_some());
    if says(["PM", "p.m", "p. m", "下午", "오후"]) {
        hours = hours % 12 + 12;
    } else if says(["AM", "a.m", "a. m", "上午", "오전"]) {
        hours %= 12;
    }
    let fraction =
        parts.get(3).map_or(Ok(Nanos::ZERO), |part| time(&[b".", *part].concat(), Nanos::SECOND, "time"))?;
    Ok(Nanos::secs(hours * HOUR + minutes * 60 + seconds) + fraction)
}

fn not_a_time(field: &[u8]) -> Error {
    Error::input(format!("`{}` is not a time of day", shown(field)))
        .fix("use the file as Process Monitor saved it; a spreadsheet shortens its times")
}
