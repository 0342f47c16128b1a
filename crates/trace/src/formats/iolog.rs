//! fio's iolog: `file action offset length`, after a stamp in microseconds in version 3.

use std::io::{self, Write};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::LineParser;
use crate::Record;
use crate::events::{Seen, Sink, Stage};
use crate::lines::{Line, is, shown, words};
use crate::numbers::{damaged, time, whole};
use crate::provenance::{Maker, Provenance};

const MICROSECOND: Nanos = Nanos::micros(1);
const FILE: &str = "ssdlab-trace.img";
/// The format has no comments, so the file's name carries the mark.
const SYNTHESISED_FILE: &str = "ssdlab-synthesised.img";
/// After `add`, where fio reads no further. A log of ours that lacks it may be a recording.
const CONVERTED: &str = " converted";
/// fio reads a length into 32 bits.
const LONGEST: u64 = 1 << 31;

pub(super) fn recognises(lines: &[&[u8]]) -> bool {
    lines.iter().take(20).any(|line| version(line).is_some())
}

/// Of a log that we wrote.
pub(crate) fn provenance(head: &[u8]) -> Option<Provenance> {
    let first = head.strip_prefix(b"fio version 3 iolog\n0 ")?;
    let synthesised = first.starts_with(SYNTHESISED_FILE.as_bytes());
    let recorded = !synthesised && !first.starts_with(format!("{FILE} add{CONVERTED}").as_bytes());
    (synthesised || first.starts_with(FILE.as_bytes())).then_some(Provenance { synthesised, recorded })
}

fn version(line: &[u8]) -> Option<&[u8]> {
    match words(line).take(5).collect::<Vec<_>>()[..] {
        [fio, word, number, iolog] if is(fio, "fio") && is(word, "version") && is(iolog, "iolog") => {
            Some(number)
        }
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct Iolog {
    /// `None` before the heading.
    stamped: Option<bool>,
    waited: Nanos,
}

impl Iolog {
    fn heading(&mut self, number: &[u8], sink: &mut Sink) -> Result<()> {
        if !matches!(number, b"2" | b"3") {
            return Err(Error::input(format!("iolog version {} is neither 2 nor 3", shown(number)))
                .fix("write it again with fio's --write_iolog"));
        }
        self.stamped = Some(number == b"3");
        sink.start = (number == b"2").then_some(Nanos::ZERO);
        Ok(())
    }
}

impl LineParser for Iolog {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        // fio appends to a log, heading and all.
        if let Some(number) = line.text[0].eq_ignore_ascii_case(&b'f').then(|| version(line.text)).flatten() {
            return self.heading(number, sink);
        }
        let Some(stamped) = self.stamped.filter(|_| line.text[0] != b'#') else { return Ok(()) };
        let mut words = words(line.text);
        let at = if stamped { time(words.word(), MICROSECOND, "time")? } else { self.waited };
        let (file, action, offset, length) = (words.word(), words.word(), words.word(), words.word());
        let op = match action {
            _ if is(action, "read") => Op::Read,
            _ if is(action, "write") => Op::Write,
            _ if is(action, "trim") => Op::Trim,
            _ if is(action, "sync") || is(action, "datasync") || is(action, "sync_file_range") => Op::Flush,
            _ if is(action, "wait") && !stamped => {
                self.waited += time(offset, MICROSECOND, "wait")?;
                sink.end = self.waited;
                return Ok(());
            }
            _ if is(action, "add") || is(action, "open") || is(action, "close") => {
                sink.synthesised |= file == SYNTHESISED_FILE.as_bytes();
                return Ok(());
            }
            _ => return Err(damaged(format!("`{}` has no known action", shown(line.text)))),
        };
        let (offset, length) =
            if op == Op::Flush { (0, 0) } else { (whole(offset, "offset")?, whole(length, "length")?) };
        if !words.word().is_empty() {
            return Err(damaged(format!("`{}` has too many fields", shown(line.text))));
        }
        if !line.ended && !length.is_multiple_of(512) {
            return Err(Error::input(format!(
                "the last line has no line end, and its length of {length} looks cut short"
            ))
            .fix("delete that line or, if it is whole, end it"));
        }
        sink.push(Stage::Issued, file, Seen { at, op, durable: false, offset, length, service: None })
    }
}

/// Writes version 3, for one file.
pub(crate) struct IologWriter<W> {
    output: W,
    file: &'static str,
    last: u64,
}

impl<W: Write> IologWriter<W> {
    pub fn new(mut output: W, synthesised: bool, maker: Maker) -> io::Result<Self> {
        let file = if synthesised { SYNTHESISED_FILE } else { FILE };
        let mark = if maker == Maker::Convert && !synthesised { CONVERTED } else { "" };
        writeln!(output, "fio version 3 iolog\n0 {file} add{mark}\n0 {file} open")?;
        Ok(Self { output, file, last: 0 })
    }

    pub fn push(&mut self, record: &Record) -> io::Result<()> {
        // fio takes a stamp of 0 for none, and would not wait after it.
        self.last = record.at.0 / MICROSECOND.0 + 1;
        let action = if record.op == Op::Flush { "sync" } else { record.op.name() };
        for done in (0..record.length.max(1)).step_by(LONGEST as usize) {
            let (offset, length) = (record.offset + done, (record.length - done).min(LONGEST));
            writeln!(self.output, "{} {} {action} {offset} {length}", self.last, self.file)?;
        }
        // The format has no flag for a write. A flush after it is how Linux serves a drive that lacks FUA.
        if record.durable {
            writeln!(self.output, "{} {} sync 0 0", self.last, self.file)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        writeln!(self.output, "{} {} close", self.last, self.file)
    }
}
