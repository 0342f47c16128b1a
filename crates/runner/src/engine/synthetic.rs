//! Turns a workload's streams into requests, reproducibly from a seed.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Traffic;
use ssdlab_model::plan::{Pause, Stream, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::area::Area;
use super::buffers::Buffers;
use super::offsets::Random;
use super::turns::Turns;
use super::{Job, Next, Planned, Source};

const CHECKPOINTS: u64 = 1000;
use crate::fit::{Fitted, FittedStream};

/// A thread's histograms, stack and ring, and the huge page that its buffers may leave part empty.
const WORKER_MEMORY: Bytes = Bytes::kib(2560);

/// One job for each thread of each stream.
pub fn jobs(fitted: &Fitted, seed: u64) -> Vec<Job<Synthetic>> {
    let workload = fitted.workload();
    let mut seeds = Random::seed_from_u64(seed);
    let mut jobs = Vec::new();
    for (index, fitted) in fitted.streams().enumerate() {
        let stream = fitted.settings;
        for thread in 0..stream.threads {
            let source = Synthetic::new(fitted, thread, workload.ramp, seeds.next_u64());
            let is_lone_pass = workload.streams.len() == 1 && stream.threads == 1 && stream.is_sequential();
            jobs.push(Job {
                stream: index,
                longest_read: longest(stream, Op::Read),
                longest_write: longest(stream, Op::Write),
                data: stream.data,
                manner: stream.manner,
                latency_from_due: true,
                background: stream.background,
                delay: stream.start_delay,
                time: stream.limit.time,
                checkpoint_every: stream
                    .limit
                    .bytes
                    .filter(|_| is_lone_pass)
                    .map(|_| (source.limit.bytes / CHECKPOINTS).max(1)),
                ..Job::new(source, stream.depth, seeds.next_u64())
            });
        }
    }
    jobs
}

/// What the jobs of a workload take while they run on a real target.
pub fn memory_for(workload: &Workload) -> Bytes {
    let of_stream = |stream: &Stream| {
        let (longest_read, longest_write) = (longest(stream, Op::Read), longest(stream, Op::Write));
        let buffers = Buffers::most_for(stream.depth, longest_read, longest_write, stream.data);
        (buffers + WORKER_MEMORY.0) * u64::from(stream.threads)
    };
    Bytes(workload.streams.iter().map(of_stream).sum())
}

/// 0 if the stream has no such request.
fn longest(stream: &Stream, op: Op) -> u64 {
    stream.mix.iter().filter(|access| access.op == op).map(|access| access.size.0).max().unwrap_or(0)
}

/// One thread of one stream.
pub struct Synthetic {
    random: Random,
    area: Area,
    /// If the area is several files, these draw the requests.
    turns: Option<Turns>,
    begins: Nanos,
    ends: Nanos,
    limit: Traffic,
    issued: Traffic,
    is_ramping: bool,
    /// Whether requests wait for anything but room in the queue.
    is_paced: bool,
    /// Nanoseconds between requests, and when the next is due.
    timetable: Option<(f64, f64)>,
    pause: Option<Pause>,
    since_pause: u32,
    flush_every: Option<u32>,
    unflushed: u32,
    flush_at_end: bool,
    is_flushing: bool,
    loops: u64,
    loops_done: u64,
    trims_first: bool,
    /// A write that waits for its trim, with that trim's tag until it has completed.
    after_trim: Option<(Planned, Option<u32>)>,
    depth: u32,
    low_depth: Option<u32>,
    /// The queue has been full, and has not yet fallen to `low_depth`.
    is_draining: bool,
    /// In bytes asked for; `u64::MAX` for never.
    drop_cache_every: u64,
    since_cache_drop: u64,
}

impl Synthetic {
    fn new(fitted: FittedStream, thread: u32, ramp: Nanos, seed: u64) -> Self {
        let stream = fitted.settings;
        let mut random = Random::seed_from_u64(seed);
        let (thread, threads) = (u64::from(thread), u64::from(stream.threads));
        let largest = stream.mix.iter().map(|access| access.size.0).max().unwrap_or(1);
        // Whole blocks are dealt out as evenly as they go, and the last thread takes what is left over.
        let share_before = |total: u64, unit: u64, thread: u64| match thread == threads {
            true => total,
            false => (u128::from(total / unit) * u128::from(thread) / u128::from(threads)) as u64 * unit,
        };
        let share =
            |total: u64, unit: u64| share_before(total, unit, thread + 1) - share_before(total, unit, thread);
        let (mut start, mut span) = (fitted.region().start, fitted.span());
        if stream.is_sequential() && span / largest >= threads {
            (start, span) = (start + share_before(span, largest, thread), share(span, largest));
        }
        let interval = fitted.iops().map(|iops| 1e9 / iops);
        let begins = stream.start_delay;
        let area = Area::new(stream, start..start + span, &mut random);
        let turns =
            stream.files.as_ref().and_then(|files| Turns::new(stream, files, area.region(), &mut random));
        let pass = Bytes(turns.as_ref().map_or(span, Turns::span));
        Self {
            area,
            turns,
            random,
            begins,
            ends: stream.limit.time.map_or(Nanos::NEVER, |time| begins + ramp + time),
            limit: Traffic {
                ios: stream.limit.ios.map_or(u64::MAX, |ios| share(ios, 1)),
                bytes: fitted.byte_limit().map_or(u64::MAX, |bytes| share(bytes, largest)),
            },
            issued: Traffic::default(),
            is_ramping: ramp + begins > Nanos::ZERO,
            is_paced: begins > Nanos::ZERO
                || interval.is_some()
                || stream.loops > 1
                || stream.trim_first
                || stream.files.is_some()
                || stream.low_depth.is_some()
                || stream.drop_cache_every.is_some()
                || stream.pause.is_some()
                || stream.flush_every.is_some(),
            timetable: interval
                .map(|interval| (interval * threads as f64, begins.0 as f64 + interval * thread as f64)),
            pause: stream.pause,
            since_pause: 0,
            flush_every: stream.flush_every,
            unflushed: 0,
            flush_at_end: stream.flush_at_end,
            is_flushing: false,
            loops: stream.loops.into(),
            loops_done: 0,
            trims_first: stream.trim_first,
            after_trim: None,
            depth: stream.depth,
            low_depth: stream.low_depth,
            is_draining: false,
            drop_cache_every: stream.drop_cache_every.map_or(u64::MAX, |every| every.of(pass).0.max(1)),
            since_cache_drop: 0,
        }
    }

    #[inline(always)]
    fn draw(&mut self, due: Option<Nanos>) -> Planned {
        let planned = self.area.draw(&mut self.random, due);
        self.issued += Traffic { ios: 1, bytes: planned.length };
        planned
    }

    pub(super) fn trims_first(&self) -> bool {
        self.trims_first
    }

    pub(super) fn draw_in_turn(&mut self, due: Option<Nanos>) -> Planned {
        let Some(turns) = &mut self.turns else { return self.draw(due) };
        let planned = turns.draw(&mut self.random, due);
        self.issued += Traffic { ios: 1, bytes: planned.length };
        planned
    }

    fn flush(&mut self, in_flight: u32) -> Next {
        if in_flight > 0 {
            return Next::AfterCompletion;
        }
        (self.unflushed, self.is_flushing) = (0, true);
        Next::Issue(Planned { op: Op::Flush, offset: 0, length: 0, due: None })
    }

    fn is_flush_due(&self) -> bool {
        self.flush_every.is_some_and(|every| self.unflushed >= every)
    }

    #[cold]
    fn finish(&mut self, in_flight: u32) -> Next {
        if let Some(next) = self.write_after_trim() {
            return next;
        }
        if !self.flush_at_end && (self.loops > 0 || !self.is_flush_due()) {
            return Next::Finished;
        }
        self.flush_at_end &= in_flight > 0;
        self.flush(in_flight)
    }

    fn has_ended_a_loop(&self) -> bool {
        let has_reached = |issued: u64, limit: u64| issued / (self.loops_done + 1) >= limit / self.loops;
        self.loops_done + 1 < self.loops
            && !self.is_ramping
            && (has_reached(self.issued.ios, self.limit.ios)
                || has_reached(self.issued.bytes, self.limit.bytes))
    }

    fn write_after_trim(&mut self) -> Option<Next> {
        let (write, trim) = self.after_trim?;
        self.after_trim.take_if(|_| trim.is_none());
        Some(if trim.is_some() { Next::AfterCompletion } else { Next::Issue(write) })
    }

    fn next_paced(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Next {
        if let Some(next) = self.write_after_trim() {
            return next;
        }
        if self.is_flushing && in_flight > 0 {
            return Next::AfterCompletion;
        }
        self.is_flushing = false;
        if self.has_ended_a_loop() {
            if in_flight > 0 {
                return Next::AfterCompletion;
            }
            (self.loops_done, self.unflushed) = (self.loops_done + 1, 0);
            if self.flush_at_end {
                return self.flush(in_flight);
            }
        }
        if self.is_flush_due() {
            return self.flush(in_flight);
        }
        if self.since_cache_drop >= self.drop_cache_every {
            if in_flight > 0 {
                return Next::AfterCompletion;
            }
            self.since_cache_drop = 0;
            return Next::Invalidate;
        }
        if self.is_draining && self.low_depth.is_some_and(|low| in_flight > low) {
            return Next::AfterCompletion;
        }
        if let Some(pause) = self.pause.filter(|pause| self.since_pause >= pause.every) {
            if in_flight > 0 {
                return Next::AfterCompletion;
            }
            (self.since_pause, self.begins) = (0, now + pause.time);
        }
        let due = self.timetable.map(|(_, due)| Nanos(due as u64));
        let earliest = self.begins.max(due.unwrap_or_default());
        if now < earliest {
            return Next::At(earliest.min(self.ends));
        }
        if let Some((interval, due)) = &mut self.timetable {
            *due += *interval;
        }
        let planned = self.draw_in_turn(due);
        self.is_draining = in_flight + 1 >= self.depth;
        self.since_cache_drop = self.since_cache_drop.saturating_add(planned.length);
        self.since_pause = self.since_pause.saturating_add(1);
        self.unflushed = self.unflushed.saturating_add((planned.op == Op::Write).into());
        if self.trims_first && planned.op == Op::Write {
            self.after_trim = Some((Planned { due: None, ..planned }, Some(tag)));
            return Next::Issue(Planned { op: Op::Trim, ..planned });
        }
        Next::Issue(planned)
    }
}

impl Source for Synthetic {
    const IS_INSTANT: bool = true;

    #[inline(always)]
    fn next(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Result<Next> {
        let is_spent = self.issued.ios >= self.limit.ios || self.issued.bytes >= self.limit.bytes;
        Ok(if now >= self.ends || (is_spent && !self.is_ramping) {
            self.finish(in_flight)
        } else if self.is_paced {
            self.next_paced(now, in_flight, tag)
        } else {
            Next::Issue(self.draw(None))
        })
    }

    #[inline]
    fn completed(&mut self, tag: u32, _now: Nanos) {
        if let Some((_, trim)) = &mut self.after_trim {
            trim.take_if(|trim| *trim == tag);
        }
    }

    fn cached_range(&self) -> Range<u64> {
        self.area.region()
    }

    fn ramp_ended(&mut self, in_flight: Traffic) {
        (self.is_ramping, self.issued) = (false, in_flight);
    }

    fn wind_down(&mut self) {
        self.ends = Nanos::ZERO;
    }
}
