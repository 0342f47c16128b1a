//! The virtual clock, and the queue that moves it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ssdlab_device::io::{Backend, Completion, Engine, Queue, QueueSpec, Request};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::data_queue::DataQueue;
use super::drive::Ssd;

pub(super) const SECTOR: u64 = 512;
/// What a real drive answers to a request that is misaligned or past its end: `EINVAL` on every Unix.
const INVALID: i32 = 22;
/// Longer reads and writes are refused, as the kernel would cut them short.
const LONGEST: u64 = 1 << 31;

/// The drives and their clock. A drive catches up with the clock whenever it is next used.
pub(super) struct Enclosure {
    clock: AtomicU64,
    drives: Mutex<Vec<Ssd>>,
}

impl Enclosure {
    pub fn new(drives: Vec<Ssd>) -> Self {
        Self { clock: AtomicU64::new(0), drives: Mutex::new(drives) }
    }

    #[inline]
    pub fn now(&self) -> Nanos {
        Nanos(self.clock.load(Ordering::Relaxed))
    }

    #[inline]
    fn advance(&self, to: Nanos) {
        self.clock.store(to.0.max(self.now().0), Ordering::Relaxed);
    }

    #[inline]
    pub fn drives(&self) -> MutexGuard<'_, Vec<Ssd>> {
        self.drives.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct SimulatedBackend(pub Arc<Enclosure>);

impl Backend for SimulatedBackend {
    fn engine(&self) -> Engine {
        Engine::Simulator
    }

    fn now(&self) -> Nanos {
        self.0.now()
    }

    fn open_queue(&self, spec: QueueSpec) -> io::Result<Box<dyn Queue>> {
        let depth = spec.depth as usize;
        let queue = SimulatedQueue {
            enclosure: self.0.clone(),
            in_flight: BinaryHeap::with_capacity(depth),
            outcomes: vec![Ok(0); depth],
            is_buffered: spec.buffered,
        };
        Ok(if spec.keeps_data {
            Box::new(DataQueue::new(queue, self.0.clone(), spec))
        } else {
            Box::new(queue)
        })
    }

    /// There is no page cache. On a real drive this ends with a flush, which wakes it.
    fn drop_cache(&self) {
        let now = self.0.now();
        let awake = self.0.drives().iter_mut().map(|drive| drive.wake(now)).max();
        self.0.advance(awake.unwrap_or(now));
    }

    fn sleep(&self, duration: Nanos) {
        self.0.advance(self.0.now() + duration);
    }
}

struct SimulatedQueue {
    enclosure: Arc<Enclosure>,
    /// The time of each completion above its tag, as one number that compares without branches.
    in_flight: BinaryHeap<Reverse<u128>>,
    /// By tag.
    outcomes: Vec<Result<u64, i32>>,
    is_buffered: bool,
}

impl Queue for SimulatedQueue {
    fn now(&self) -> Nanos {
        self.enclosure.now()
    }

    fn buffer(&mut self, _start: usize, _length: usize) -> Option<&mut [u8]> {
        None
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        if !requests.is_empty() {
            self.submit(requests)?;
        }
        let first = self.in_flight.peek().map_or(Nanos::NEVER, |Reverse(key)| Nanos((key >> 64) as u64));
        if first.min(deadline) == Nanos::NEVER {
            return Err(io::Error::other("a simulated queue was asked to wait for ever"));
        }
        self.enclosure.advance(first.min(deadline));
        let now = self.enclosure.now();
        while let Some(&Reverse(key)) = self.in_flight.peek()
            && (key >> 64) as u64 <= now.0
        {
            self.in_flight.pop();
            completions.push(Completion { tag: key as u32, outcome: self.outcomes[key as u32 as usize] });
        }
        Ok(())
    }
}

impl SimulatedQueue {
    #[inline]
    fn submit(&mut self, requests: &[Request]) -> io::Result<()> {
        let now = self.enclosure.now();
        let mut drives = self.enclosure.drives();
        for request in requests {
            let (Some(drive), Some(outcome)) =
                (drives.get_mut(usize::from(request.member)), self.outcomes.get_mut(request.tag as usize))
            else {
                return Err(io::Error::other("a request names a member or a tag that the queue lacks"));
            };
            let (asked, widened) = (request.length, self.is_buffered.then(|| in_whole_sectors(request)));
            let request = widened.as_ref().unwrap_or(request);
            *outcome = check(request, drive.layout.capacity().0).map(|bytes| bytes.min(asked));
            let is_real = request.op == Op::Flush || outcome.is_ok_and(|bytes| bytes > 0);
            // A durable write passes the cache by.
            let has_cache = drive.write_cache;
            drive.write_cache &= !request.durable;
            let done = if is_real { drive.submit(now, request) } else { now };
            drive.write_cache = has_cache;
            self.in_flight.push(Reverse(u128::from(done.0) << 64 | u128::from(request.tag)));
        }
        Ok(())
    }
}

/// There is no page cache here, so a buffered request goes straight to the drive, as all the sectors that it touches.
fn in_whole_sectors(request: &Request) -> Request {
    let offset = request.offset / SECTOR * SECTOR;
    Request {
        offset,
        length: (request.offset - offset + request.length).next_multiple_of(SECTOR),
        ..*request
    }
}

#[inline]
fn check(request: &Request, capacity: u64) -> Result<u64, i32> {
    let Request { op, offset, length, .. } = *request;
    let fits = offset.checked_add(length).is_some_and(|end| end <= capacity);
    match op {
        Op::Flush => Ok(0),
        _ if fits && (offset | length).is_multiple_of(SECTOR) && (op == Op::Trim || length <= LONGEST) => {
            Ok(length)
        }
        _ => Err(INVALID),
    }
}
