//! One parser for each format, and the choice among them.

mod blkparse;
mod blktrace;
pub(super) mod ftrace;
pub(super) mod iolog;
pub(super) mod native;
mod procmon;
mod rwbs;
mod table;
mod xperf;

pub use table::TimeUnit;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::units::Nanos;

use super::BATCH;
use super::events::{Parser, Sink, Stage};
use super::input::{Input, Stream};
use super::lines::{Line, Lines, first_lines, narrow};

/// Added to the times of formats in which a request may precede time zero.
const HEADROOM: Nanos = Nanos::secs(86_400);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Blktrace,
    Blkparse,
    Ftrace,
    #[cfg_attr(feature = "clap", value(alias = "fio-iolog"))]
    Iolog,
    Msr,
    Spc,
    Alibaba,
    Tencent,
    #[cfg_attr(feature = "clap", value(alias = "disksim"))]
    Mqsim,
    Procmon,
    Xperf,
    #[cfg_attr(feature = "clap", value(name = "ssdlab", alias = "native"))]
    #[serde(rename = "ssdlab")]
    Native,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blktrace => "blktrace",
            Self::Blkparse => "blkparse",
            Self::Ftrace => "ftrace",
            Self::Iolog => "fio-iolog",
            Self::Msr => "msr",
            Self::Spc => "spc",
            Self::Alibaba => "alibaba",
            Self::Tencent => "tencent",
            Self::Mqsim => "mqsim",
            Self::Procmon => "procmon",
            Self::Xperf => "xperf",
            Self::Native => "ssdlab",
        }
    }

    /// Whether a request's queueing, issue and completion are separate events.
    pub(super) fn has_stages(self) -> bool {
        matches!(self, Self::Blktrace | Self::Blkparse | Self::Ftrace)
    }
}

/// Which part of a trace to read, and what its file leaves unsaid.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub format: Option<Format>,
    pub device: Option<String>,
    /// Counted from the trace's start.
    pub start: Option<Nanos>,
    pub end: Option<Nanos>,
    pub stage: Option<Stage>,
    pub time_unit: Option<TimeUnit>,
}

/// The parser of a text format. It never sees a blank line.
pub(super) trait LineParser {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()>;
}

pub(super) struct Text {
    pub lines: Lines,
    pub parser: Box<dyn LineParser>,
}

impl Parser for Text {
    fn advance(&mut self, sink: &mut Sink) -> Result<bool> {
        for _ in 0..BATCH {
            let Some(Line { text, number, ended }) = self.lines.next()? else { return Ok(false) };
            if !text.is_empty() {
                self.parser
                    .line(&Line { text, number, ended }, sink)
                    .map_err(|error| error.context(format!("line {number}")))?;
            }
        }
        Ok(true)
    }
}

/// Puts the file's name in front of a parser's errors.
struct Named(String, Box<dyn Parser>);

impl Parser for Named {
    fn advance(&mut self, sink: &mut Sink) -> Result<bool> {
        self.1.advance(sink).map_err(|error| error.context(&self.0))
    }
}

pub(super) fn open(inputs: &[Input], selection: &Selection) -> Result<(Format, Box<dyn Parser>)> {
    let [input] = inputs else { return Ok((Format::Blktrace, Box::new(blktrace::Merged::open(inputs)?))) };
    let name = input.path.display().to_string();
    let (format, parser) =
        input.stream().and_then(|stream| detect(stream, selection)).map_err(|error| error.context(&name))?;
    if selection.time_unit.is_some() && format != Format::Mqsim {
        return Err(Error::input(format!("the time unit of a {} trace is fixed", format.name()))
            .fix(message!("leave out {TimeUnit}")));
    }
    Ok((format, Box::new(Named(name, parser))))
}

fn detect(stream: Stream, selection: &Selection) -> Result<(Format, Box<dyn Parser>)> {
    let chosen = |format, recognised| selection.format.map_or(recognised, |wanted| wanted == format);
    if chosen(Format::Native, native::recognises(&stream.head)) {
        return Ok((Format::Native, Box::new(native::NativeParser::open(stream.into_read())?)));
    }
    if chosen(Format::Blktrace, blktrace::recognises(&stream.head)) {
        return Ok((Format::Blktrace, Box::new(blktrace::Merged::of_one(stream))));
    }
    let stream = narrow(stream)?;
    let lines = first_lines(&stream.head);
    let (format, parser): (Format, Box<dyn LineParser>) = if chosen(Format::Iolog, iolog::recognises(&lines))
    {
        (Format::Iolog, Box::new(iolog::Iolog::default()))
    } else if chosen(Format::Procmon, procmon::recognises(&lines)) {
        (Format::Procmon, Box::new(procmon::Procmon::default()))
    } else if chosen(Format::Xperf, xperf::recognises(&lines)) {
        (Format::Xperf, Box::new(xperf::Xperf::new(&lines)))
    } else if chosen(Format::Ftrace, ftrace::recognises(&lines)) {
        (Format::Ftrace, Box::new(ftrace::Ftrace::default()))
    } else if chosen(Format::Blkparse, blkparse::recognises(&lines)) {
        (Format::Blkparse, Box::new(blkparse::Blkparse::default()))
    } else {
        let table = table::Table::detect(&lines, selection).ok_or_else(|| unknown(&stream.head, &lines))?;
        (table.format, Box::new(table))
    };
    Ok((format, Box::new(Text { lines: Lines::of(stream), parser })))
}

fn unknown(head: &[u8], lines: &[&[u8]]) -> Error {
    const OTHERS: [(&[u8], &str, &str); 7] = [
        (b"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save it as CSV"),
        (b"\xfd7zXZ", "compressed with xz", "decompress it first; only gzip and zstd are read directly"),
        (b"BZh", "compressed with bzip2", "decompress it first; only gzip and zstd are read directly"),
        (b"\x1f\x8b", "compressed twice", "decompress it first"),
        (b"PML_", "Process Monitor's own log", "save it from Process Monitor as CSV"),
        (b"\x17\x08\x44tracing", "trace-cmd's binary file", "save the output of `trace-cmd report`"),
        (b"PERFILE2", "perf's binary file", "save the output of `perf script`"),
    ];
    if let Some((_, what, fix)) = OTHERS.iter().find(|(magic, ..)| head.starts_with(magic)) {
        return Error::input(format!("it is {what}")).fix(fix);
    }
    if head.get(257..262) == Some(b"ustar") {
        return Error::input("it is a tar archive").fix("unpack it, and name a trace inside");
    }
    let is_rounded =
        |line: &&[u8]| line.windows(3).any(|part| matches!(part, [b'0'..=b'9', b'E' | b'e', b'+']));
    if let Some(index) = lines.iter().take(3).position(is_rounded) {
        return Error::input(format!("line {} has a number that a spreadsheet rounded", index + 1))
            .fix("use the original file, or save the columns with all their digits");
    }
    let cause = match lines.first() {
        None => return Error::input("it is empty").fix("check that it is the right file"),
        Some(_) if head.contains(&0) => {
            "byte 0 does not start a trace in any known format (if it is UTF-16 text, save it as UTF-8)"
                .to_owned()
        }
        Some(line) => {
            format!("line 1, `{}`, does not start a trace in any known format", super::lines::shown(line))
        }
    };
    Error::input(cause).fix(message!("ssdlab reads blktrace, blkparse, ftrace, fio iolog, MSR, SPC, Alibaba, Tencent, MQSim, Process Monitor \
         and xperf traces; name one with {Format} to learn what does not fit"),
    )
}
