//! Folds a journal's records into a review.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::journal::{Preamble, TORN_MARK, VERSION};
use super::{JOURNAL_FILE, Measurement, Outcome, Record, Review, Status, TestRun};
use crate::error::{Error, Result};
use crate::text;
use crate::units::Bytes;

const MAX_LINE: Bytes = Bytes::mib(256);
const MAX_RUNS: usize = 1_000_000;

/// Opens a result folder, or the journal in one. A journal that was cut short gives what it holds.
pub fn read(result: &Path) -> Result<Review> {
    let path = if result.is_dir() { result.join(JOURNAL_FILE) } else { result.to_owned() };
    if !path.exists() {
        return Err(Error::input(format!("there is no result at {}", result.display()))
            .fix(format!("give the folder that --out named; it holds {JOURNAL_FILE}")));
    }
    fold(BufReader::with_capacity(1 << 16, text::open_file(&path)?))
        .map_err(|error| error.context(path.display()))
}

pub(super) fn fold(mut journal: impl BufRead) -> Result<Review> {
    let mut folded = Folded::default();
    let mut line = Vec::new();
    for number in 1u64.. {
        line.clear();
        (&mut journal).take(MAX_LINE.0).read_until(b'\n', &mut line).map_err(Error::input)?;
        if line.len() as u64 == MAX_LINE.0 {
            return Err(Error::input(format!("line {number} is longer than the limit of {MAX_LINE}")));
        }
        let is_last = !line.ends_with(b"\n");
        let content = line.trim_ascii();
        if number == 1 {
            check_version(content, is_last)?;
        } else if !content.is_empty() {
            match serde_json::from_slice(content.strip_suffix(TORN_MARK).unwrap_or(content)) {
                Ok(record) => folded.apply(record),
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
        if is_last {
            break;
        }
    }
    Ok(folded.review)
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

/// A review in the making, from stored records or from live ones.
#[derive(Default)]
pub struct Folded {
    pub review: Review,
    current: Option<usize>,
    measuring: bool,
    /// Some line of the current test is missing, so its figures cannot be vouched for.
    has_gap: bool,
}

impl Folded {
    pub fn apply(&mut self, record: Record) {
        match record {
            Record::Header(header) => {
                let tests = header.plan.tests.len();
                let count = tests.saturating_mul(header.plan.repeats.max(1) as usize).min(MAX_RUNS);
                let pending = |index: usize| TestRun {
                    test: index % tests,
                    repeat: (index / tests) as u32,
                    ..TestRun::default()
                };
                *self = Self::default();
                self.review.runs = (0..count).map(pending).collect();
                self.review.header = *header;
            }
            Record::TestBegan { test, repeat, health } => {
                self.current =
                    self.review.runs.iter().position(|run| (run.test, run.repeat) == (test, repeat));
                (self.measuring, self.has_gap) = (false, false);
                self.with_run(|run| {
                    *run = TestRun { test, repeat, health_before: health, ..TestRun::default() }
                });
            }
            Record::Event(event) => self.with_run(|run| run.events.push(event)),
            Record::MeasurementBegan(measurement) => {
                self.has_gap |= std::mem::replace(&mut self.measuring, true);
                self.with_run(|run| run.measurements.push(*measurement));
            }
            Record::Sample(sample) => self.with_measurement(|open| open.samples.push(sample)),
            Record::Checkpoints(points) => self.with_measurement(|open| open.checkpoints.extend(points)),
            Record::Reading(reading) => self.with_measurement(|open| open.readings.push(reading)),
            Record::MeasurementEnded(ended) if self.is_measuring(&ended) && ended.superseded => {
                self.with_run(|run| drop(run.measurements.pop()));
                self.measuring = false;
            }
            Record::MeasurementEnded(ended) if self.is_measuring(&ended) => {
                self.with_measurement(|open| {
                    let series = std::mem::replace(open, *ended);
                    (open.samples, open.checkpoints, open.readings) =
                        (series.samples, series.checkpoints, series.readings);
                });
                self.measuring = false;
            }
            Record::MeasurementEnded(whole) => {
                self.has_gap |= std::mem::take(&mut self.measuring);
                self.with_run(|run| run.measurements.extend(Some(*whole).filter(|whole| !whole.superseded)));
            }
            Record::TestEnded { status, health } => {
                let is_whole = !self.has_gap && !self.measuring;
                let status = if status == Status::Done && !is_whole { Status::Pending } else { status };
                self.with_run(|run| (run.status, run.health_after) = (status, health));
                // What follows without a beginning of its own belongs to no test.
                self.current = None;
            }
            Record::Resumed { .. } => self.review.resumes += 1,
            Record::PowerLog(log) => self.review.power_logs.push(log),
        }
    }

    fn is_measuring(&self, ended: &Measurement) -> bool {
        let open = self.current().and_then(|run| run.measurements.last());
        self.measuring
            && open.is_some_and(|open| open.outcome == Outcome::Unfinished && open.tag == ended.tag)
    }

    /// The test that has begun and not ended.
    pub fn current(&self) -> Option<&TestRun> {
        self.review.runs.get(self.current?)
    }

    fn with_run(&mut self, change: impl FnOnce(&mut TestRun)) {
        if let Some(index) = self.current {
            change(&mut self.review.runs[index]);
        }
    }

    fn with_measurement(&mut self, change: impl FnOnce(&mut Measurement)) {
        self.has_gap |= !self.measuring;
        if self.measuring {
            self.with_run(|run| run.measurements.last_mut().into_iter().next().map_or((), change));
        }
    }
}

impl From<Review> for Folded {
    fn from(review: Review) -> Self {
        Self { review, ..Self::default() }
    }
}
