//! A synthetic workload: one or more concurrent streams of requests.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Start;
use crate::is_zero;
use crate::request::{Data, Manner, Op};
use crate::units::{Bytes, Extent, Nanos};

/// io_uring takes at most 32,768 entries, and we need one more than the depth.
pub const MAX_DEPTH: u32 = 16_384;
pub const MAX_THREADS: u32 = 256;
/// Of one stream.
pub const MAX_FILES: u32 = 100_000;
pub const MIN_BLOCK: Bytes = Bytes(512);
pub const MAX_BLOCK: Bytes = Bytes::mib(64);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workload {
    pub streams: Vec<Stream>,
    /// Clean, if it is not to feel the steps before it, as a point of a sweep must not.
    #[serde(skip_serializing_if = "Start::is_as_found")]
    pub start: Start,
    /// Runs first, and is left out of the figures and the limits.
    pub ramp: Nanos,
    /// Go through the page cache.
    pub buffered: bool,
    /// Empties the page cache of the target first.
    pub drop_cache: bool,
    /// Nothing is written first, so it takes no longer than its limit. Reads keep to what the review has written, if
    /// it has written anything.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unprepared: bool,
    /// Nothing is written first, reads go wherever they are sent, and nothing is cleared afterwards. So the target gets
    /// these requests and no others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_found: bool,
    /// In a folder, it writes to blocks that are allocated and were never written, as in a program's new file. The
    /// filesystem then has more to commit at each flush. Nothing is written first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub new_file: bool,
    /// Ends the workload early once its rate has settled.
    pub settle: Option<Settle>,
    /// Ends it early once the analysis can answer this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Question>,
    /// While the processor is what holds it back, it is measured again on more threads, up to this many. They share
    /// its depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add_threads: Option<u32>,
    /// It is left out, with the idle before it, once the last measurement with its id was no faster than those before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub while_faster: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// What the steady level is.
    Steady,
    /// Where the write cache ends.
    CacheEnded,
    /// That, and how fast the drive is after it.
    Sustained,
}

impl Question {
    pub const NAMES: [(&str, Self); 3] =
        [("steady", Self::Steady), ("cache-ended", Self::CacheEnded), ("sustained", Self::Sustained)];
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub name: String,
    /// Each request is drawn from these by weight.
    pub mix: Vec<Access>,
    /// Per thread.
    pub depth: u32,
    /// Once its queue is full, it sends nothing until no more than this many are in flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_depth: Option<u32>,
    /// Sequential threads each take their own slice of the span.
    pub threads: u32,
    /// A percentage is of the target.
    pub offset: Extent,
    /// A percentage is of the target, and is cut short at its end.
    pub span: Extent,
    /// The span is several files, which take turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Files>,
    pub distribution: Distribution,
    /// Reads, writes and trims each continue from their own last request, rather than from the stream's.
    pub cursor_per_op: bool,
    pub data: Data,
    /// Over all threads. The first one reached ends the stream.
    pub limit: Limit,
    /// Has no limit of its own: it ends when the other streams have.
    pub background: bool,
    /// Over all threads. Latency then counts from when each request was due.
    pub rate: Option<Rate>,
    pub pause: Option<Pause>,
    pub start_delay: Nanos,
    /// After this many writes, waits for them and flushes.
    pub flush_every: Option<u32>,
    /// Flushes once after the last write, inside the measured time.
    pub flush_at_end: bool,
    /// If not zero, the limit is so many of fio's loops. Each ends without a flush that is due, and `flush_at_end` holds
    /// for each.
    #[serde(skip_serializing_if = "is_zero")]
    pub loops: u32,
    /// Each write waits for a trim of its own blocks. Those trims count towards no limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trim_first: bool,
    /// Each time that a thread has asked for this much, it drops its span from the page cache, as fio's `invalidate`
    /// does after each pass. A percentage is of its span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drop_cache_every: Option<Extent>,
    #[serde(skip_serializing_if = "is_zero")]
    pub manner: Manner,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verify>,
}

/// A stream writes blocks that name themselves, in place of its `data`. One that only reads checks every read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verify {
    /// What it has written is read back and checked.
    pub reads_back: bool,
    /// That is done after every so many writes, rather than in a measurement of its own at the end.
    pub backlog: Option<u32>,
    /// The whole workload runs so many times, each with other data.
    pub passes: u32,
    /// If there are any, each request holds these bytes again and again, and nothing else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pattern: Vec<u8>,
}

impl Verify {
    /// Two digits for each byte, or one for the last.
    pub fn bytes_of_hex(digits: &str) -> Option<Vec<u8>> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        digits.as_bytes().chunks(2).map(byte).collect()
    }
}

impl Default for Stream {
    fn default() -> Self {
        Self {
            name: String::new(),
            mix: Vec::new(),
            depth: 1,
            low_depth: None,
            threads: 1,
            offset: Extent::NOTHING,
            span: Extent::WHOLE,
            files: None,
            distribution: Distribution::Uniform,
            cursor_per_op: false,
            data: Data::Random,
            limit: Limit::default(),
            background: false,
            rate: None,
            pause: None,
            start_delay: Nanos::ZERO,
            flush_every: None,
            flush_at_end: false,
            loops: 0,
            trim_first: false,
            drop_cache_every: None,
            manner: Manner::default(),
            verify: None,
        }
    }
}

/// The files of a stream, and the order in which fio serves them. Each has positions and a random map of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Files {
    pub count: u32,
    /// Where each lies in the span. Only a fio command gives these; without them, the files are equal parts of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Range<u64>>,
    /// How many take turns at once. The next joins them when a pass over one has ended.
    pub open: u32,
    /// The requests in a turn.
    pub turn: u32,
    /// The next turn goes to any open file, rather than to the next one.
    pub at_random: bool,
}

/// Where existing files of these lengths lie when they are one target. Each starts at a multiple of the largest sector.
pub fn end_to_end(lengths: impl IntoIterator<Item = Bytes>) -> Vec<Range<u64>> {
    let mut next = 0;
    let place = |length: Bytes| {
        let place = next..next + length.0;
        next = place.end.next_multiple_of(Bytes::kib(4).0);
        place
    };
    lengths.into_iter().map(place).collect()
}

/// One kind of request in a stream's mix.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// Relative, by number of requests.
    pub weight: f64,
    /// A read, a write or a trim.
    pub op: Op,
    pub size: Bytes,
    /// Random offsets are multiples of this.
    pub align: Bytes,
    /// Otherwise it starts where the previous request ended.
    pub random: bool,
}

impl Access {
    pub fn new(op: Op, size: Bytes, random: bool) -> Self {
        Self { weight: 1.0, op, size, align: size, random }
    }
}

/// Where random requests fall in the span.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distribution {
    /// Independent draws.
    Uniform,
    /// Every block once, in random order, before any is repeated.
    Permutation,
    Zipf {
        theta: f64,
    },
    /// The share `h` of the blocks gets the share `1 - h` of the requests, and so on within it.
    Pareto {
        h: f64,
    },
    /// Around the middle of the span, with this standard deviation.
    Normal {
        deviation_percent: f64,
    },
    /// Consecutive zones from the start of the span.
    Zoned(Vec<Zone>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub request_percent: f64,
    /// A percentage is of the span.
    pub size: Extent,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limit {
    pub time: Option<Nanos>,
    pub ios: Option<u64>,
    /// A percentage is of the stream's span: 200% is two passes.
    pub bytes: Option<Extent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rate {
    Iops(f64),
    BytesPerSecond(f64),
    /// A share of the IOPS of the test's latest measurement with this id.
    PercentOf {
        id: String,
        percent: f64,
    },
}

/// After `every` requests, waits for them and then idles for `time`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub time: Nanos,
    pub every: u32,
}

/// fio's steady-state rule, over one-second samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settle {
    /// Judge bytes per second rather than IOPS.
    pub bandwidth: bool,
    /// Judge the least-squares slope per second rather than the largest deviation from the mean.
    pub slope: bool,
    pub tolerance: f64,
    /// The tolerance is a percentage of the mean.
    pub relative: bool,
    pub window: Nanos,
    /// Samples before this are not judged.
    pub after: Nanos,
}

impl Workload {
    pub fn single(stream: Stream) -> Self {
        Self { streams: vec![stream], ..Self::default() }
    }

    /// The same requests in flight, or a few more, on this many threads.
    pub fn on_threads(&self, threads: u32) -> Self {
        let mut spread = self.clone();
        for stream in &mut spread.streams {
            (stream.depth, stream.threads) = ((stream.depth * stream.threads).div_ceil(threads), threads);
        }
        spread
    }

    /// The most threads that [`Self::add_threads`] can come to. Each needs a request.
    pub fn most_threads(&self) -> Option<u32> {
        let [only] = &self.streams[..] else { return None };
        Some(self.add_threads?.min(only.depth * only.threads))
    }

    pub fn does(&self, op: Op) -> bool {
        self.streams.iter().any(|stream| stream.does(op))
    }

    /// How many times it runs, if it verifies its data.
    pub fn verified_passes(&self) -> Option<u32> {
        self.streams.iter().filter_map(|stream| Some(stream.verify.as_ref()?.passes)).max()
    }

    pub fn changes_data(&self) -> bool {
        self.streams.iter().flat_map(|stream| &stream.mix).any(|access| access.op.changes_data())
    }
}

impl Stream {
    pub fn does(&self, op: Op) -> bool {
        let is_sent = |sent: Op| sent == op || (self.trim_first && (sent, op) == (Op::Write, Op::Trim));
        self.mix.iter().any(|access| is_sent(access.op))
    }

    /// Whether its writes are read back in a measurement of their own.
    pub fn is_read_back(&self) -> bool {
        self.does(Op::Write)
            && self.verify.as_ref().is_some_and(|rule| rule.reads_back && rule.backlog.is_none())
    }

    pub fn is_sequential(&self) -> bool {
        self.mix.iter().all(|access| !access.random)
    }
}
