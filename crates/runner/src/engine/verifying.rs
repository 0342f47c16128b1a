//! A synthetic stream whose data is checked, as with fio's `verify`.

use ssdlab_device::io::Pattern;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Traffic;
use ssdlab_model::plan::{Stream, Verify};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{BlockFault, VerifyFacts};
use ssdlab_model::units::{Bytes, Nanos};

use super::stamp::{SECTOR, Stamp};
use super::synthetic::Synthetic;
use super::verifier::gcd;
use super::{Job, Next, Planned, Source};
use crate::fit::Fitted;

/// The same in every run, so that a later command can check what an earlier one wrote.
const KEY: u64 = u64::from_le_bytes(*b"ssdlab-v");

pub struct Verifying {
    inner: Synthetic,
    /// `None` for a stream that only runs beside those that verify.
    rule: Option<Verify>,
    /// Makes the data of such a stream, if that must not repeat.
    fresh: Option<Pattern>,
    stamp: Stamp,
    generation: u64,
    /// A stream that writes nothing takes blocks of any generation.
    writes: bool,
    phase: Phase,
    /// The reads and writes that the stream has asked for, which can be drawn again from the same seed.
    drawn: u64,
    backlog: Vec<Planned>,
    facts: VerifyFacts,
    /// So that sound data which is read twice counts once.
    counted: Seen,
}

enum Phase {
    Working,
    /// Once the writes in flight are done, the backlog is read. Then the work goes on, unless it has ended.
    Draining {
        has_ended: bool,
    },
    Checking {
        has_ended: bool,
    },
    /// The writes among the next so many draws are read, each block once.
    ReadingBack {
        left: u64,
        seen: Seen,
    },
}

/// A bit for each unit of the target. The system provides only the pages that are touched.
struct Seen {
    unit: u64,
    words: Vec<u64>,
}

impl Seen {
    fn of(stream: &Stream, region: std::ops::Range<u64>) -> Self {
        let lengths = stream.mix.iter().flat_map(|access| [access.size.0, access.align.0]);
        let unit = lengths.chain([region.start, region.end]).fold(0, gcd);
        let unit = if stream.files.is_some() { gcd(unit, Bytes::kib(4).0) } else { unit };
        Self { unit, words: vec![0; (region.end / unit / 64 + 1) as usize] }
    }

    /// Returns whether any of it is new.
    fn add(&mut self, offset: u64, length: u64) -> bool {
        let mut is_new = false;
        for unit in offset / self.unit..(offset + length).div_ceil(self.unit) {
            let (word, bit) = (&mut self.words[(unit / 64) as usize], 1 << (unit % 64));
            is_new |= *word & bit == 0;
            *word |= bit;
        }
        is_new
    }
}

impl Verifying {
    /// The workload itself. `jobs` are its plain ones.
    pub fn working(fitted: &Fitted, jobs: Vec<Job<Synthetic>>, generation: u64) -> Vec<Job<Self>> {
        let wrap = |job: Job<Synthetic>| {
            let placed = fitted.streams().nth(job.stream).expect("each job is of a stream");
            let stream = placed.settings;
            let has_backlog = stream.verify.as_ref().is_some_and(|rule| rule.backlog.is_some());
            let longest_read =
                if has_backlog { job.longest_read.max(job.longest_write) } else { job.longest_read };
            let fresh = (stream.data == Data::Random).then(|| Pattern::new(job.seed ^ generation));
            let source = |inner| Self {
                inner,
                rule: stream.verify.clone(),
                fresh,
                stamp: Stamp::new(KEY, SECTOR),
                generation,
                writes: stream.does(Op::Write),
                phase: Phase::Working,
                drawn: 0,
                backlog: Vec::new(),
                facts: VerifyFacts { block: Bytes(SECTOR as u64), ..VerifyFacts::default() },
                counted: Seen::of(stream, placed.region()),
            };
            Job { longest_read, ..job.map(source) }
        };
        jobs.into_iter().map(wrap).collect()
    }

    /// Reads what the jobs in `done` have written. `jobs` are those that they began as, made again from the same seed.
    pub fn reading_back(fitted: &Fitted, jobs: Vec<Job<Synthetic>>, done: &[Self]) -> Vec<Job<Self>> {
        let mut jobs = Self::working(fitted, jobs, done.first().map_or(0, |first| first.generation));
        for (job, done) in jobs.iter_mut().zip(done) {
            let stream = fitted.streams().nth(job.stream).expect("each job is of a stream");
            let left = if stream.settings.is_read_back() { done.drawn } else { 0 };
            job.source.phase = Phase::ReadingBack { left, seen: Seen::of(stream.settings, stream.region()) };
            (job.longest_read, job.longest_write) = (job.longest_write, 0);
            (job.background, job.delay, job.time, job.checkpoint_every) = (false, Nanos::ZERO, None, None);
        }
        jobs
    }

    pub fn facts(&self) -> &VerifyFacts {
        &self.facts
    }

    fn work(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Result<Next> {
        let most = self.rule.as_ref().filter(|rule| rule.reads_back).and_then(|rule| rule.backlog);
        let is_full = most.is_some_and(|most| self.backlog.len() >= most as usize);
        let next = if is_full { None } else { Some(self.inner.next(now, in_flight, tag)?) };
        match next {
            Some(Next::Issue(request)) => {
                // A trim before a write is no draw of its own, and the write follows it.
                let is_draw =
                    request.op.moves_data() || (request.op == Op::Trim && !self.inner.trims_first());
                self.drawn += u64::from(is_draw);
                self.backlog.extend(Some(request).filter(|own| own.op == Op::Write && most.is_some()));
                Ok(Next::Issue(request))
            }
            Some(next) if next != Next::Finished || self.backlog.is_empty() => Ok(next),
            _ => {
                self.backlog.reverse();
                self.phase = Phase::Draining { has_ended: next.is_some() };
                self.next(now, in_flight, tag)
            }
        }
    }
}

fn as_read(write: Planned) -> Next {
    Next::Issue(Planned { op: Op::Read, due: None, ..write })
}

impl Source for Verifying {
    const HANDLES_DATA: bool = true;

    fn next(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Result<Next> {
        match &mut self.phase {
            Phase::Working => self.work(now, in_flight, tag),
            Phase::Draining { .. } if in_flight > 0 => Ok(Next::AfterCompletion),
            Phase::Draining { has_ended } => {
                self.phase = Phase::Checking { has_ended: *has_ended };
                self.next(now, in_flight, tag)
            }
            Phase::Checking { has_ended } => match self.backlog.pop() {
                Some(write) => Ok(as_read(write)),
                None if *has_ended => Ok(Next::Finished),
                None if in_flight > 0 => Ok(Next::AfterCompletion),
                None => {
                    self.phase = Phase::Working;
                    self.work(now, in_flight, tag)
                }
            },
            Phase::ReadingBack { left, seen } => {
                while *left > 0 {
                    *left -= 1;
                    let request = self.inner.draw_in_turn(None);
                    if request.op == Op::Write && seen.add(request.offset, request.length) {
                        return Ok(as_read(request));
                    }
                }
                Ok(Next::Finished)
            }
        }
    }

    fn cached_range(&self) -> std::ops::Range<u64> {
        self.inner.cached_range()
    }

    fn completed(&mut self, tag: u32, now: Nanos) {
        self.inner.completed(tag, now);
    }

    fn ramp_ended(&mut self, in_flight: Traffic) {
        self.inner.ramp_ended(in_flight);
    }

    fn wind_down(&mut self) {
        self.inner.wind_down();
    }

    fn compose(&mut self, offset: u64, buffer: &mut [u8]) {
        match (self.rule.as_ref().map(|rule| &rule.pattern[..]), &mut self.fresh) {
            (Some([]), _) => self.stamp.write(offset, self.generation, buffer),
            (Some(pattern), _) => {
                buffer.iter_mut().zip(pattern.iter().cycle()).for_each(|(own, byte)| *own = *byte)
            }
            (None, Some(fresh)) => fresh.fill(buffer, Data::Random),
            (None, None) => {}
        }
    }

    /// The reads of a stream that also writes fall where it may not have written, so only its reading back counts.
    fn inspect(&mut self, offset: u64, buffer: &[u8]) {
        let is_checking =
            !self.writes || matches!(self.phase, Phase::Checking { .. } | Phase::ReadingBack { .. });
        let Some(rule) = self.rule.as_ref().filter(|_| is_checking) else { return };
        let (mut pattern, mut is_new) = (rule.pattern.iter().cycle(), true);
        for (offset, sector) in (offset..).step_by(SECTOR).zip(buffer.chunks(SECTOR)) {
            if offset.is_multiple_of(self.counted.unit) {
                is_new = self.counted.add(offset, 1);
            }
            let fault = if rule.pattern.is_empty() {
                self.stamp.read(offset, self.generation, sector).fault(self.writes.then_some(self.generation))
            } else {
                let bits = sector.iter().zip(&mut pattern).map(|(own, byte)| (own ^ byte).count_ones()).sum();
                (bits > 0).then_some(BlockFault::Corrupt { bits })
            };
            if is_new || fault.is_some() {
                self.facts.add(offset, fault);
            }
        }
    }
}
