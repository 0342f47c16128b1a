//! The interface between the engine and every back end, real or simulated.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::system::TIMER_SLOP;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub op: Op,
    /// A write that completes only once it is on stable storage. False for all other requests.
    pub durable: bool,
    /// How much of a write's data is zeros. Only the simulator, which moves no bytes, reads it.
    pub compressible_percent: u8,
    /// Which of the back end's files or drives; always 0 above a stripe.
    pub member: u8,
    /// Below the queue's depth, and unique among the requests in flight.
    pub tag: u32,
    pub offset: u64,
    pub length: u64,
    /// Where a read's or a write's bytes lie in the queue's memory.
    pub buffer: usize,
}

const _: () = assert!(size_of::<Request>() <= 32, "the hot loop makes one for every request");

impl Request {
    /// An ordinary one to the first member, with the first tag and the first bytes of the queue's memory.
    #[inline]
    pub fn new(op: Op, offset: u64, length: u64) -> Self {
        Self { op, durable: false, compressible_percent: 0, member: 0, tag: 0, offset, length, buffer: 0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Completion {
    pub tag: u32,
    /// The bytes transferred or trimmed (0 for a flush), or the system's error number.
    pub outcome: Result<u64, i32>,
}

impl Completion {
    pub(super) fn of(tag: u32, result: io::Result<u64>) -> Self {
        Self { tag, outcome: result.map_err(|cause| cause.raw_os_error().unwrap_or_default()) }
    }
}

/// An open file or block device that a back end sends requests to.
#[derive(Clone)]
pub struct Member {
    pub file: Arc<File>,
    pub is_block_device: bool,
}

/// Requests in, completions out, in any order.
pub trait Queue {
    /// The target's clock, which all queues of one back end share.
    fn now(&self) -> Nanos;

    /// Part of the queue's memory; `None` if no bytes are moved. Panics if a request in flight has any of it.
    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]>;

    /// Submits `requests`, waits for a first completion or for `deadline`, and appends all that are ready.
    ///
    /// A deadline in the past never blocks. A real queue may return early with nothing. A virtual one
    /// moves its clock to the first completion or to the deadline, also with nothing in flight.
    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()>;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct QueueSpec {
    /// The most requests in flight at once.
    pub depth: u32,
    /// The bytes of buffer that requests may refer to.
    pub memory: usize,
    /// All of that is made resident as the queue opens, and registered with the kernel where that is allowed.
    pub pinned: bool,
    /// The longest read or write.
    pub largest: u64,
    /// The data is read back and checked, so even a simulated queue must move it.
    pub keeps_data: bool,
    /// Go through the page cache.
    pub buffered: bool,
    /// Its priority becomes that of the thread that opens the queue. Each request says itself whether it is durable.
    pub manner: ssdlab_model::request::Manner,
}

impl QueueSpec {
    /// What every queue relies on its caller for. It runs for each request, so a release build leaves it out; there,
    /// only what memory safety rests on is checked, by the queue's memory.
    #[inline(always)]
    pub(super) fn debug_assert_takes(&self, requests: &[Request], in_flight: usize) {
        debug_assert!(
            in_flight + requests.len() <= self.depth as usize,
            "more requests than the queue's depth"
        );
        #[cfg(debug_assertions)]
        for request in requests {
            assert!(request.tag < self.depth, "a tag lies beyond the queue's depth");
            assert!(
                !request.op.moves_data() || request.length <= self.largest,
                "a request is longer than announced"
            );
            assert!(!request.durable || request.op == Op::Write, "only a write can be durable");
        }
    }
}

/// A clock and a source of queues over one or more members.
pub trait Backend: Send + Sync {
    fn engine(&self) -> Engine;

    fn now(&self) -> Nanos;

    /// Called on the thread that will use the queue. A virtual back end has one queue at a time.
    fn open_queue(&self, spec: QueueSpec) -> io::Result<Box<dyn Queue>>;

    /// The NUMA node that its drives hang on, if that is known.
    fn numa_node(&self) -> Option<u32> {
        None
    }

    /// Why a lesser engine than the best is in use.
    fn fallback(&self) -> Option<String> {
        None
    }

    /// Whether even I/O that asks to be direct goes through the page cache.
    fn is_always_buffered(&self) -> bool {
        false
    }

    /// Whether submitting waits for the request, so that a queue is never deeper than one.
    fn is_synchronous(&self, _buffered: bool) -> bool {
        false
    }

    /// Of a stripe: what closed queues have read from and written to each member.
    fn member_traffic(&self) -> Vec<[Traffic; 2]> {
        Vec::new()
    }

    /// Writes out and forgets whatever the page cache holds of the members.
    fn drop_cache(&self) {}

    /// Asks the page cache to forget part of a member, as fio's `invalidate` does. Unlike [`Backend::drop_cache`], it
    /// sends the drive no flush.
    fn invalidate(&self, _member: u8, _range: Range<u64>) {}

    /// Lets time pass with no I/O.
    fn sleep(&self, duration: Nanos) {
        std::thread::sleep(duration.into());
    }
}

thread_local! {
    static SPIN_TIME: Cell<Nanos> = const { Cell::new(Nanos::ZERO) };
}

/// How long this thread has polled a drive that had nothing for it. That is CPU time, and yet it is waiting.
pub fn thread_spin_time() -> Nanos {
    SPIN_TIME.get()
}

#[cfg(target_os = "linux")]
pub(super) fn count_spinning(time: Nanos) {
    SPIN_TIME.set(SPIN_TIME.get() + time);
}

/// Real time since the back end was opened.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clock(Nanos);

/// The standard library's clock is the same, but costs half as much again in calls and checks.
#[cfg(target_os = "linux")]
#[inline(always)]
fn monotonic() -> Nanos {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    Nanos(time.tv_sec as u64 * Nanos::SECOND.0 + time.tv_nsec as u64)
}

#[cfg(not(target_os = "linux"))]
fn monotonic() -> Nanos {
    static FIRST: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    FIRST.elapsed().into()
}

impl Clock {
    pub fn start() -> Self {
        Self(monotonic())
    }

    #[inline]
    pub fn now(self) -> Nanos {
        monotonic() - self.0
    }

    /// Zero once the deadline has passed, without reading the clock if it is [`Nanos::ZERO`].
    pub fn until(self, deadline: Nanos) -> Duration {
        if deadline == Nanos::ZERO { Duration::ZERO } else { (deadline - self.now()).into() }
    }

    /// Lets `attempt` wait for the time that it is given, until it finds something or the deadline comes.
    /// Where timers are coarse the last stretch is polled, as waking late would pass for the drive's latency.
    pub fn wait(
        self,
        deadline: Nanos,
        mut attempt: impl FnMut(Duration) -> io::Result<bool>,
    ) -> io::Result<()> {
        loop {
            let left = self.until(deadline);
            if attempt(left.saturating_sub(TIMER_SLOP))? || left.is_zero() || TIMER_SLOP.is_zero() {
                return Ok(());
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    IoUring,
    Polled,
    Passthrough,
    Aio,
    Iocp,
    Threads,
    Null,
    Simulator,
}

impl Engine {
    /// One of those that a user can choose, on one system or another.
    pub fn named(name: &str) -> Option<Self> {
        let real = [Self::IoUring, Self::Polled, Self::Passthrough, Self::Aio, Self::Iocp, Self::Threads];
        real.into_iter().find(|engine| engine.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::IoUring => "io_uring",
            Self::Polled => "polled",
            Self::Passthrough => "passthrough",
            Self::Aio => "aio",
            Self::Iocp => "iocp",
            Self::Threads => "threads",
            Self::Null => "null",
            Self::Simulator => "simulator",
        }
    }

    /// Whether it has no way through the page cache.
    pub fn is_only_direct(self) -> bool {
        matches!(self, Self::Polled | Self::Passthrough)
    }

    /// Whether time passes only when the queue is asked to wait.
    pub fn is_virtual(self) -> bool {
        self == Self::Simulator
    }
}
