//! The disk events of `xperf -i trace.etl -o dump.csv`. Each kind of row has a header row of its own.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::{HEADROOM, LineParser};
use crate::events::{Seen, Sink, Stage};
use crate::lines::{Fields, Line, SEPARATORS, check_fields, find, is};
use crate::numbers::{damaged, digits, time, whole};

const KINDS: [(&str, Op); 3] = [("DiskRead", Op::Read), ("DiskWrite", Op::Write), ("DiskFlush", Op::Flush)];

pub(super) fn recognises(lines: &[&[u8]]) -> bool {
    lines.first().is_some_and(|line| line.starts_with(b"BeginHeader")) || separator(lines).is_some()
}

fn kind(name: &[u8]) -> Option<Op> {
    KINDS.iter().find(|(known, _)| is(name, known)).map(|(_, op)| *op)
}

fn separator(lines: &[&[u8]]) -> Option<u8> {
    let starts_row = |line, separator| Fields::new(line, separator).next().and_then(kind).is_some();
    lines
        .iter()
        .take(2000)
        .find_map(|line| SEPARATORS.into_iter().find(|separator| starts_row(line, *separator)))
}

#[derive(Clone, Copy)]
struct Columns {
    /// Those of the offset and the size; a flush has none.
    extent: Option<(usize, usize)>,
    elapsed: usize,
    disk: usize,
    /// How many the header names.
    count: Option<usize>,
}

impl Columns {
    fn named(header: &[&[u8]], op: Op) -> Result<Self> {
        let column = |name: &str| {
            header.iter().position(|field| is(field, name)).ok_or_else(|| {
                Error::input(format!("the column `{name}` is missing")).fix("use the dump as xperf wrote it")
            })
        };
        let extent = if op == Op::Flush { None } else { Some((column("ByteOffset")?, column("IOSize")?)) };
        Ok(Self {
            extent,
            elapsed: column("ElapsedTime")?,
            disk: column("DiskNum")?,
            count: Some(header.len()),
        })
    }

    /// Without a header, they follow the IRP's address, which follows the CPU if that is there.
    fn guessed(row: &[&[u8]], op: Op) -> Self {
        let after = if row.get(4).is_some_and(|field| digits(field).is_some()) { 6 } else { 5 };
        match op {
            Op::Flush => Self { extent: None, elapsed: after, disk: after + 1, count: None },
            _ => Self { extent: Some((after, after + 1)), elapsed: after + 2, disk: after + 3, count: None },
        }
    }
}

pub(super) struct Xperf {
    separator: u8,
    /// By `Op`.
    columns: [Option<Columns>; 4],
}

impl Xperf {
    pub fn new(lines: &[&[u8]]) -> Self {
        Self { separator: separator(lines).unwrap_or(b','), columns: [None; 4] }
    }
}

impl LineParser for Xperf {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        let fields = Fields::new(line.text, self.separator);
        let Some(op) = fields.clone().next().and_then(kind) else {
            if !line.ended
                && KINDS
                    .iter()
                    .any(|(name, _)| find(name.as_bytes(), &String::from_utf8_lossy(line.text)) == Some(0))
            {
                return Err(damaged("the row stops short"));
            }
            return Ok(());
        };
        let row: Vec<&[u8]> = fields.collect();
        let field = |index: usize| row.get(index).copied().unwrap_or_default();
        if is(field(1), "TimeStamp") {
            self.columns[op as usize] = Some(Columns::named(&row, op)?);
            return Ok(());
        }
        let columns = self.columns[op as usize].unwrap_or_else(|| Columns::guessed(&row, op));
        columns.count.map_or(Ok(()), |count| check_fields(&row, count))?;
        let (offset, length) = match columns.extent {
            Some((offset, size)) => (whole(field(offset), "offset")?, whole(field(size), "size")?),
            None => (0, 0),
        };
        let service = time(field(columns.elapsed), Nanos::micros(1), "elapsed time")?;
        // A row is stamped when its request completes.
        let at = time(field(1), Nanos::micros(1), "time")? + HEADROOM - service;
        whole(field(columns.disk), "disk number")?;
        let seen = Seen { at, op, durable: false, offset, length, service: Some(service) };
        sink.push(Stage::Issued, field(columns.disk), seen)
    }
}
