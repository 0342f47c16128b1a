//! Where requests come from: a synthetic stream, a trace or a verification pass.

use std::ops::Range;

use ssdlab_model::error::Result;
use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::{Data, Manner, Op};
use ssdlab_model::units::{Bytes, Nanos};

/// A request before it has a buffer. All times in this file count from the start of the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Planned {
    pub op: Op,
    pub offset: u64,
    /// 0 for a flush.
    pub length: u64,
    /// When it should have been submitted, if it keeps a timetable. Gives its lateness.
    pub due: Option<Nanos>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Issue(Planned),
    /// Ask again at this time, or after any completion.
    At(Nanos),
    /// Ask again after a completion. Only allowed with a request in flight.
    AfterCompletion,
    /// Drop [`Source::cached_range`] from the page cache, and ask again. Only allowed with no request in flight.
    Invalidate,
    Finished,
}

pub trait Source: Send + 'static {
    /// Whether [`Source::compose`] makes the bytes of writes and [`Source::inspect`] sees those of reads.
    const HANDLES_DATA: bool = false;

    /// Whether [`Source::next`] never takes longer than reading the clock would.
    const IS_INSTANT: bool = false;

    /// Whether its flushes count in each second's latencies, as requests in their own right.
    const TIMES_FLUSHES: bool = false;

    /// Called only when the queue has room. An issued request completes under `tag`, which is below the depth.
    fn next(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Result<Next>;

    /// Whether the write that it issued under `tag` is durable, even if the job's manner is not.
    fn is_durable(&self, _tag: u32) -> bool {
        false
    }

    /// Where the bytes of the request that it issued under `tag` lie, if its job has a shared buffer.
    #[inline]
    fn place_in_shared_buffer(&self, _tag: u32) -> Option<usize> {
        None
    }

    /// What [`Next::Invalidate`] drops.
    fn cached_range(&self) -> Range<u64> {
        0..0
    }

    /// Called for each request that succeeded.
    fn completed(&mut self, _tag: u32, _now: Nanos) {}

    /// Called for each request that the drive failed. The run goes on only if this returns true.
    fn survives_failure(&mut self, _request: Planned) -> bool {
        false
    }

    /// Limits count from here, and what is in flight counts towards them.
    fn ramp_ended(&mut self, _in_flight: Traffic) {}

    /// The run has what it needs: end soon, in an orderly way.
    fn wind_down(&mut self) {}

    fn compose(&mut self, _offset: u64, _buffer: &mut [u8]) {}

    fn inspect(&mut self, _offset: u64, _buffer: &[u8]) {}
}

/// One source, and what its worker needs to know of it.
pub struct Job<S> {
    pub source: S,
    /// Jobs with the same number are the threads of one stream, and their figures are added up.
    pub stream: usize,
    pub depth: u32,
    /// 0 if it never reads.
    pub longest_read: u64,
    /// 0 if it never writes.
    pub longest_write: u64,
    pub data: Data,
    pub manner: Manner,
    pub seed: u64,
    /// Touch memory only as requests need it, and make each write's data just before it is sent. For sources
    /// whose usual depth and size are far below their greatest.
    pub lazy_buffers: bool,
    /// In place of a buffer for each request, one of this length, which the source shares out.
    pub shared_buffer: Option<usize>,
    /// Latency counts from when a request was due, not from when it was submitted.
    pub latency_from_due: bool,
    /// Ends when all other jobs have.
    pub background: bool,
    /// How long it waits before its ramp. That is no part of its measured time.
    pub delay: Nanos,
    /// How long it is measured for, if that is set.
    pub time: Option<Nanos>,
    /// Record the time at every multiple of this many bytes.
    pub checkpoint_every: Option<u64>,
}

impl<S> Job<S> {
    /// A job that neither reads nor writes until its longest requests are set.
    pub fn new(source: S, depth: u32, seed: u64) -> Self {
        Self {
            source,
            stream: 0,
            depth,
            longest_read: 0,
            longest_write: 0,
            data: Data::Random,
            manner: Manner::default(),
            seed,
            lazy_buffers: false,
            shared_buffer: None,
            latency_from_due: false,
            background: false,
            delay: Nanos::ZERO,
            time: None,
            checkpoint_every: None,
        }
    }

    /// The same job, with a source that is made from this one's.
    pub fn map<T>(self, wrap: impl FnOnce(S) -> T) -> Job<T> {
        Job {
            source: wrap(self.source),
            stream: self.stream,
            depth: self.depth,
            longest_read: self.longest_read,
            longest_write: self.longest_write,
            data: self.data,
            manner: self.manner,
            seed: self.seed,
            lazy_buffers: self.lazy_buffers,
            shared_buffer: self.shared_buffer,
            latency_from_due: self.latency_from_due,
            background: self.background,
            delay: self.delay,
            time: self.time,
            checkpoint_every: self.checkpoint_every,
        }
    }
}

/// What holds for all the jobs of a run.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub ramp: Nanos,
    pub buffered: bool,
    /// A request that takes longer fails the run.
    pub io_timeout: Nanos,
    /// No request may reach past this.
    pub end: Bytes,
    /// The run is interrupted rather than send a write that would take it past this.
    pub most_written: Bytes,
    /// How many drives are doing such work at once, this one included.
    pub drives: u32,
    /// Each job's own seconds are wanted too.
    pub samples_each_job: bool,
}
