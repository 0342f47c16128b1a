//! The research formats, which are tables of one request a row: MSR, SPC, Alibaba, Tencent and MQSim.

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::{Format, LineParser};
use crate::Selection;
use crate::events::{Seen, Sink, Stage};
use crate::lines::{Fields, Line, SEPARATORS, is, shown};
use crate::numbers::{damaged, sectors, split_fraction, time, whole};

const FORMATS: [Format; 5] = [Format::Msr, Format::Spc, Format::Alibaba, Format::Tencent, Format::Mqsim];
/// How many rows vote on the format.
const ROWS_TRIED: usize = 100;
/// Windows counts time in these.
const TICK: Nanos = Nanos(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum TimeUnit {
    Ns,
    Us,
    Ms,
    S,
}

impl TimeUnit {
    fn length(self) -> Nanos {
        Nanos(1000u64.pow(self as u32))
    }
}

type Row<'a> = [&'a [u8]; 8];

pub(super) struct Table {
    pub format: Format,
    separator: u8,
    /// Of MQSim's times.
    unit: TimeUnit,
    unit_assumed: bool,
    /// The last line before the first request, which joined files repeat.
    header: Vec<u8>,
    previous: Option<Nanos>,
    device: Vec<u8>,
}

impl Table {
    /// The format and separator under which the most rows make sense.
    pub fn detect(lines: &[&[u8]], selection: &Selection) -> Option<Self> {
        let lines = &lines[..lines.len().min(ROWS_TRIED)];
        let new = |format, separator| Self {
            format,
            separator,
            unit: TimeUnit::Ns,
            unit_assumed: selection.time_unit.is_none(),
            header: Vec::new(),
            previous: None,
            device: Vec::new(),
        };
        let score = |table: &Self| {
            let rows = || lines.iter().map(|line| table.split(line));
            let fitting =
                rows().filter(|row| table.parse(row).is_ok_and(|(_, seen)| seen.length > 0)).count();
            // Tencent and MQSim are both five numbers; only the separator tells them apart if both fit.
            let usual = (table.format == Format::Mqsim) == matches!(table.separator, b' ' | b'\t');
            (fitting, rows().filter(|row| !row[4].is_empty()).count(), usual)
        };
        let mut best = FORMATS
            .into_iter()
            .filter(|format| selection.format.is_none_or(|wanted| wanted == *format))
            .flat_map(|format| SEPARATORS.map(|separator| new(format, separator)))
            .max_by_key(score)
            .filter(|best| selection.format.is_some() || score(best).0 > 0)?;
        let fractions = lines
            .iter()
            .map(|line| best.split(line))
            .any(|row| best.parse(&row).is_ok() && split_fraction(row[0]).is_some());
        best.unit = selection.time_unit.unwrap_or(if fractions { TimeUnit::Ms } else { TimeUnit::Ns });
        Some(best)
    }

    #[inline]
    fn split<'a>(&self, line: &'a [u8]) -> Row<'a> {
        Fields::new(line, self.separator).first()
    }

    /// The device's field, and the request.
    fn parse<'a>(&self, row: &Row<'a>) -> Result<(&'a [u8], Seen)> {
        let seen = |at, op, offset, length| Seen { at, op, durable: false, offset, length, service: None };
        let [a, b, c, d, e, f, g, _] = *row;
        let (columns, device, seen) = match self.format {
            Format::Msr => {
                let request =
                    seen(time(a, TICK, "time")?, lettered(d)?, whole(e, "offset")?, whole(f, "size")?);
                whole(c, "disk number")?;
                (7, c, Seen { service: Some(time(g, TICK, "response time")?), ..request })
            }
            // Any fields may follow SPC's five.
            Format::Spc => {
                whole(a, "unit number")?;
                let at = time(e, Nanos::SECOND, "time")?;
                (8, a, seen(at, lettered(d)?, sectors(b, "block")?, whole(c, "size")?))
            }
            Format::Alibaba => {
                whole(a, "device number")?;
                let at = time(e, Nanos::micros(1), "time")?;
                (5, a, seen(at, lettered(b)?, whole(c, "offset")?, whole(d, "length")?))
            }
            Format::Tencent => {
                let op = numbered(d, [Op::Read, Op::Write])?;
                whole(e, "volume")?;
                (5, e, seen(time(a, Nanos::SECOND, "time")?, op, sectors(b, "sector")?, sectors(c, "size")?))
            }
            _ => {
                let op = numbered(e, [Op::Write, Op::Read])?;
                whole(b, "device number")?;
                let at = time(a, self.unit.length(), "time")?;
                (5, b, seen(at, op, sectors(c, "sector")?, sectors(d, "size")?))
            }
        };
        if row[columns..].iter().any(|field| !field.is_empty()) {
            return Err(damaged(format!(
                "the row has more than the {columns} fields of {}",
                self.format.name()
            )));
        }
        Ok((device, seen))
    }

    /// Comments, empty rows, and the titles and header above the first request.
    fn passes_over(&mut self, line: &[u8], row: &Row, sink: &mut Sink) -> bool {
        // `#N/A` is a spreadsheet's error, not a comment.
        let is_comment =
            line[0] == b'#' && !(row[0] == b"#N/A" || row[0].ends_with(b"!") || row[0].ends_with(b"?"));
        if is_comment || row.iter().all(|field| field.is_empty()) || line == self.header {
            return true;
        }
        let numbers = row.iter().filter(|field| time(field, Nanos(1), "").is_ok()).count();
        if self.previous.is_some() || numbers > 2 {
            return false;
        }
        line.clone_into(&mut self.header);
        sink.tally("Title and header lines passed over (columns are read by their position)", 1);
        true
    }

    fn note_assumptions(&self, sink: &mut Sink) {
        match self.format {
            Format::Mqsim if self.unit_assumed => {
                let unit = if self.unit == TimeUnit::Ms { "milliseconds" } else { "nanoseconds" };
                sink.note(message!(
                    "The file does not give its time unit; {unit} were assumed, and {TimeUnit} changes that."
                ))
            }
            Format::Spc => sink.note("Blocks were taken to be 512 bytes."),
            Format::Tencent => {
                sink.note("Times are whole seconds, so each second's requests are due at once.")
            }
            _ => {}
        }
    }
}

impl LineParser for Table {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        let row = self.split(line.text);
        let (device, seen) = match self.parse(&row) {
            Ok(parsed) => parsed,
            Err(error) if !self.passes_over(line.text, &row, sink) => return Err(error),
            Err(_) => return Ok(()),
        };
        match self.previous.replace(seen.at) {
            None => self.note_assumptions(sink),
            // Where the time is the last field, a cut leaves a number that is too small.
            Some(previous)
                if !line.ended
                    && seen.at < previous
                    && matches!(self.format, Format::Spc | Format::Alibaba) =>
            {
                return Err(Error::input("the last line has no line end, and its time looks cut short")
                    .fix("delete that line or, if it is whole, end it"));
            }
            Some(_) => {}
        }
        if self.format != Format::Msr {
            return sink.push(Stage::Issued, device, seen);
        }
        self.device.clear();
        self.device.extend([row[1], b"_", device].into_iter().flatten());
        sink.push(Stage::Issued, &self.device, seen)
    }
}

fn lettered(field: &[u8]) -> Result<Op> {
    match field {
        _ if is(field, "r") || is(field, "read") => Ok(Op::Read),
        _ if is(field, "w") || is(field, "write") => Ok(Op::Write),
        _ => Err(neither(field)),
    }
}

fn numbered(field: &[u8], meanings: [Op; 2]) -> Result<Op> {
    let number = whole(field, "type").ok().and_then(|number| usize::try_from(number).ok());
    number.and_then(|number| meanings.get(number).copied()).ok_or_else(|| neither(field))
}

fn neither(field: &[u8]) -> Error {
    match field {
        [] => damaged("the type is missing"),
        _ => damaged(format!("`{}` is neither a read nor a write", shown(field))),
    }
}
