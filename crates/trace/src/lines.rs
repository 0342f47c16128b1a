//! Text as lines and fields, without copying.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::input::{Stream, unreadable};

const MAX_LINE: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// UTF-16 with its byte-order mark becomes UTF-8. Other encodings agree with ASCII on all that a parser looks at.
pub(super) fn narrow(stream: Stream) -> Result<Stream> {
    Stream::new(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(stream.into_read())))
}

/// The lines of a file's start that are not blank.
pub(super) fn first_lines(head: &[u8]) -> Vec<&[u8]> {
    head.split(|byte| matches!(byte, b'\n' | b'\r')).map(trim).filter(|line| !line.is_empty()).collect()
}

#[inline(always)]
fn trim(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    // DOS ends a file with Ctrl-Z.
    line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii()
}

pub(super) struct Line<'a> {
    /// Without the space around it.
    pub text: &'a [u8],
    pub number: u64,
    /// False for a last line with no line end, which may have been cut.
    pub ended: bool,
}

pub(super) struct Lines {
    input: Box<dyn Read>,
    terminator: u8,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    number: u64,
}

impl Lines {
    pub fn of(stream: Stream) -> Self {
        let only_returns = !stream.head.contains(&b'\n') && stream.head.contains(&b'\r');
        Self::new(stream.into_read(), if only_returns { b'\r' } else { b'\n' })
    }

    pub fn new(input: Box<dyn Read>, terminator: u8) -> Self {
        Self { input, terminator, buffer: vec![0; 2 * MAX_LINE], start: 0, end: 0, number: 0 }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.number += 1;
        loop {
            let unread = &self.buffer[self.start..self.end];
            let terminator = memchr::memchr(self.terminator, unread);
            let (ended, length) = (terminator.is_some(), terminator.map_or(unread.len(), |at| at + 1));
            if length > MAX_LINE {
                return Err(too_long(self.number));
            }
            if ended || !self.refill()? {
                let text = trim(&self.buffer[self.start..self.start + length]);
                self.start += length;
                return Ok((length > 0).then_some(Line { text, number: self.number, ended }));
            }
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        loop {
            match self.input.read(&mut self.buffer[self.end..]) {
                Ok(count) => {
                    self.end += count;
                    return Ok(count > 0);
                }
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(unreadable(cause).context(format!("line {}", self.number))),
            }
        }
    }
}

#[cold]
fn too_long(number: u64) -> Error {
    Error::input(format!("line {number} is longer than the limit of {}", Bytes(MAX_LINE as u64)))
        .fix("check that the file is a trace, and that it is not damaged")
}

/// Looks at eight bytes at a time. Words are too short for `memchr` to pay.
#[inline(always)]
fn first_blank(text: &[u8]) -> Option<usize> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let mut at = 0;
    while let Some(eight) = text[at..].first_chunk().copied().map(u64::from_le_bytes) {
        // The lowest bit set marks the first byte that is a space or below.
        let low = eight.wrapping_sub(EACH * u64::from(b' ' + 1)) & !eight & (EACH << 7);
        // Branching lets the processor load the next eight before it has judged these.
        if low == 0 {
            at += 8;
            continue;
        }
        at += low.trailing_zeros() as usize / 8;
        if text[at].is_ascii_whitespace() {
            return Some(at);
        }
        at += 1;
    }
    text[at..].iter().position(u8::is_ascii_whitespace).map(|found| at + found)
}

/// The words of a line.
#[inline(always)]
pub(super) fn words(line: &[u8]) -> Words<'_> {
    Words(line)
}

pub(super) struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    /// The next word; empty at the end.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let rest = self.0.trim_ascii_start();
        let end = first_blank(rest);
        self.0 = end.map_or(&[], |end| &rest[end + 1..]);
        &rest[..end.unwrap_or(rest.len())]
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        Some(self.word()).filter(|word| !word.is_empty())
    }
}

/// The separators that tables are saved with. A space stands for any run of blanks.
pub(super) const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The fields of a row, without their quotes or the space around them.
#[derive(Clone)]
pub(super) struct Fields<'a> {
    rest: Option<&'a [u8]>,
    separator: u8,
}

impl<'a> Fields<'a> {
    pub fn new(line: &'a [u8], separator: u8) -> Self {
        Self { rest: Some(line), separator }
    }

    /// The first `N`, with empty ones for those that are missing.
    #[inline]
    pub fn first<const N: usize>(mut self) -> [&'a [u8]; N] {
        std::array::from_fn(|_| self.next().unwrap_or_default())
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (rest, separator) = (self.rest?, self.separator);
        let rest = if separator == b'\t' { rest } else { rest.trim_ascii_start() };
        let mut quoted = false;
        let opens_quote = rest.first() == Some(&b'"');
        let end = rest.iter().position(|byte| {
            quoted ^= opens_quote && *byte == b'"';
            !quoted && (*byte == separator || separator == b' ' && *byte == b'\t')
        });
        self.rest = end.map(|end| &rest[end + 1..]);
        match rest[..end.unwrap_or(rest.len())].trim_ascii() {
            [b'"', inner @ .., b'"'] => Some(inner.trim_ascii()),
            field => Some(field),
        }
    }
}

pub(super) fn find(text: &[u8], needle: &str) -> Option<usize> {
    text.windows(needle.len()).position(|window| window.eq_ignore_ascii_case(needle.as_bytes()))
}

#[inline(always)]
pub(super) fn is(field: &[u8], word: &str) -> bool {
    field == word.as_bytes() || field.eq_ignore_ascii_case(word.as_bytes())
}

/// A field as an error message may show it.
pub(super) fn shown(field: &[u8]) -> String {
    let text = ssdlab_model::text::printable(&String::from_utf8_lossy(&field[..field.len().min(60)]));
    if field.len() > 60 { text + "…" } else { text }
}

/// Refuses a row with more fields than its header names.
pub(super) fn check_fields(fields: &[&[u8]], named: usize) -> Result<()> {
    ssdlab_model::text::check_width(
        fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1),
        named,
    )
}
