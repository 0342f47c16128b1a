//! Reads a journal, whole or as it grows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::journal::{Preamble, TORN_MARK, VERSION};
use super::{Folded, Header, JOURNAL_FILE, Journal, Review};
use crate::error::{Error, Result};
use crate::text;
use crate::units::Bytes;

const MAX_LINE: Bytes = Bytes::mib(256);

/// Opens a result folder, or the journal in one. A journal that was cut short gives what it holds.
pub fn read(result: &Path) -> Result<Review> {
    let (path, journal) = open(result)?;
    fold(journal).map_err(|error| error.context(path.display()))
}

/// As it was when the review began: later edits and additions are not read.
pub fn read_header(result: &Path) -> Result<Header> {
    let (path, journal) = open(result)?;
    let first_lines = journal.take(MAX_LINE.0).split(b'\n').take(2).collect::<std::io::Result<Vec<_>>>();
    let start = first_lines.map_err(Error::input).map(|lines| lines.join(&b'\n'));
    start
        .and_then(|start| fold(&start[..]))
        .map(|review| review.header)
        .map_err(|error| error.context(path.display()))
}

fn open(result: &Path) -> Result<(PathBuf, BufReader<File>)> {
    let path = if result.is_dir() { result.join(JOURNAL_FILE) } else { result.to_owned() };
    if !path.exists() {
        return Err(Error::input(format!("there is no result at {}", result.display()))
            .fix(format!("give the folder that --out named; it holds {JOURNAL_FILE}")));
    }
    text::open_file(&path).map(|file| (path, BufReader::with_capacity(1 << 16, file)))
}

pub(super) fn fold(mut journal: impl BufRead) -> Result<Review> {
    let mut lines = Lines::default();
    lines.take_whole(&mut journal)?;
    lines.apply()?;
    Ok(lines.folded.review)
}

/// Keeps up with a journal that another process writes, and reads each byte of it once.
pub struct Follower {
    path: PathBuf,
    journal: BufReader<File>,
    lines: Lines,
}

impl Follower {
    pub fn open(result: &Path) -> Result<Self> {
        let (path, journal) = open(result)?;
        let mut follower = Self { path, journal, lines: Lines::default() };
        follower.catch_up().map(|()| follower)
    }

    pub fn catch_up(&mut self) -> Result<()> {
        self.lines.take_whole(&mut self.journal).map_err(|error| error.context(self.path.display()))
    }

    pub fn folded(&self) -> &Folded {
        &self.lines.folded
    }

    /// Changes whenever the review does.
    pub fn lines_read(&self) -> u64 {
        self.lines.count
    }

    pub fn is_being_written(&self) -> bool {
        Journal::is_being_written(&self.path)
    }
}

#[derive(Default)]
struct Lines {
    folded: Folded,
    /// Of the lines that have been applied.
    count: u64,
    /// What has been read of the next.
    line: Vec<u8>,
}

impl Lines {
    /// Applies each line that has its end.
    fn take_whole(&mut self, journal: &mut impl BufRead) -> Result<()> {
        loop {
            if !self.line.ends_with(b"\n") {
                let room = MAX_LINE.0 - self.line.len() as u64;
                journal.take(room).read_until(b'\n', &mut self.line).map_err(Error::input)?;
            }
            if self.line.len() as u64 == MAX_LINE.0 {
                let number = self.count + 1;
                return Err(Error::input(format!("line {number} is longer than the limit of {MAX_LINE}")));
            }
            if !self.line.ends_with(b"\n") {
                return Ok(());
            }
            self.apply()?;
        }
    }

    fn apply(&mut self) -> Result<()> {
        let (number, is_last, content) =
            (self.count + 1, !self.line.ends_with(b"\n"), self.line.trim_ascii());
        if number == 1 {
            check_version(content, is_last)?;
        } else if !content.is_empty() {
            match serde_json::from_slice(content.strip_suffix(TORN_MARK).unwrap_or(content)) {
                Ok(record) => self.folded.apply(record),
                Err(_) if is_last || content.ends_with(TORN_MARK) => {}
                // A later ssdlab may have added to this journal, by resuming it or attaching a log.
                Err(cause) if cause.is_data() => {
                    return Err(Error::input(format!(
                        "line {number} holds what this ssdlab does not know: {cause}"
                    ))
                    .fix("upgrade ssdlab or, if this is the newest, restore the file from a copy"));
                }
                Err(cause) => {
                    return Err(Error::input(format!("line {number} is damaged: {cause}"))
                        .fix("restore the file from a copy, or delete that line to read the rest; its test may then count as not finished"));
                }
            }
        }
        self.count = number;
        self.line.clear();
        Ok(())
    }
}

fn check_version(line: &[u8], is_last: bool) -> Result<()> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    match serde_json::from_slice::<Preamble>(line) {
        Ok(Preamble { ssdlab_journal: ..=VERSION }) => Ok(()),
        Ok(Preamble { ssdlab_journal: newer }) => Err(Error::newer_format(newer, VERSION)),
        Err(_) if is_last && format!("{{\"ssdlab_journal\":{VERSION}}}").as_bytes().starts_with(line) => {
            Ok(())
        }
        Err(_) => Err(Error::input("this is not an ssdlab journal")
            .fix("for another tool's result, use `ssdlab import`")),
    }
}
