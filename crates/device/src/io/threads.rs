//! A pool of threads making blocking calls: one thread for each request in flight. Works everywhere.

#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};

use ssdlab_model::request::{Manner, Op};
use ssdlab_model::units::Nanos;

use super::memory::Memory;
use super::queue::Clock;
use super::{Completion, Member, Queue, QueueSpec, Request, system};

const STACK_BYTES: usize = 64 << 10;

/// Called after each completion, for an owner that waits on something else.
type Announce = Arc<dyn Fn() + Send + Sync>;

struct Task {
    request: Request,
    buffer: *mut u8,
}

// SAFETY: a request in flight has its buffer to itself, whichever thread performs it.
unsafe impl Send for Task {}

pub(super) struct ThreadQueue {
    members: Arc<[Member]>,
    memory: Memory,
    clock: Clock,
    in_flight: usize,
    /// By tag; each is started when its tag is first used.
    threads: Vec<Option<SyncSender<Task>>>,
    report: Sender<Completion>,
    reports: Receiver<Completion>,
    announce: Option<Announce>,
    spec: QueueSpec,
}

/// Carries out one request by blocking calls, and returns the bytes that it covered.
///
/// # Safety
/// For a read or a write, `buffer` must be valid for the request's length and used by nothing else.
pub(super) unsafe fn perform(
    member: &Member,
    request: &Request,
    buffer: *mut u8,
    manner: Manner,
) -> io::Result<u64> {
    match request.op {
        Op::Flush if manner.sync_metadata => member.file.sync_all().map(|()| 0),
        #[cfg(target_os = "linux")]
        Op::Write if request.durable => {
            // SAFETY: the caller vouches for the buffer.
            let bytes =
                io::IoSlice::new(unsafe { std::slice::from_raw_parts(buffer, request.length as usize) });
            let flags =
                rustix::io::ReadWriteFlags::from_bits_retain(super::linux::durable_flags(manner) as u32);
            Ok(rustix::io::pwritev2(&*member.file, &[bytes], request.offset, flags)? as u64)
        }
        _ => {
            // SAFETY: the caller vouches for the buffer.
            let bytes = unsafe { system::perform(member, request, buffer) }?;
            // Other systems have no flag for a single write.
            if request.durable { member.file.sync_data().map(|()| bytes) } else { Ok(bytes) }
        }
    }
}

impl ThreadQueue {
    pub fn open(members: Arc<[Member]>, clock: Clock, spec: QueueSpec) -> io::Result<Self> {
        let (report, reports) = mpsc::channel();
        let threads = vec![None; spec.depth as usize];
        let memory = Memory::new(spec)?;
        Ok(Self { members, memory, clock, in_flight: 0, threads, report, reports, announce: None, spec })
    }

    #[cfg(windows)]
    pub fn announcing(mut self, announce: Announce) -> Self {
        self.announce = Some(announce);
        self
    }

    #[cfg(any(target_os = "linux", windows))]
    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Starts a request, whose completion comes from [`Queue::exchange`].
    ///
    /// # Safety
    /// For a read or a write, `buffer` must be valid for the request's length and used by nothing else until then.
    pub unsafe fn start(&mut self, request: &Request, buffer: *mut u8) -> io::Result<()> {
        let task = Task { request: *request, buffer };
        self.thread(request.tag)?.send(task).map_err(|_| io::Error::other("an I/O thread has ended"))?;
        self.in_flight += 1;
        Ok(())
    }

    fn thread(&mut self, tag: u32) -> io::Result<&SyncSender<Task>> {
        let slot = &mut self.threads[tag as usize];
        if let Some(thread) = slot {
            return Ok(thread);
        }
        let (sender, tasks) = mpsc::sync_channel::<Task>(1);
        let (members, report, announce) =
            (Arc::clone(&self.members), self.report.clone(), self.announce.clone());
        let manner = self.spec.manner;
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            for Task { request, buffer } in tasks {
                // SAFETY: the caller of `start` vouched for the buffer.
                let result =
                    unsafe { perform(&members[usize::from(request.member)], &request, buffer, manner) };
                let _ = report.send(Completion::of(request.tag, result));
                announce.iter().for_each(|announce| announce());
            }
        })?;
        Ok(slot.insert(sender))
    }
}

impl Queue for ThreadQueue {
    fn now(&self) -> Nanos {
        self.clock.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        Some(self.memory.slice(start, length))
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        self.spec.debug_assert_takes(requests, self.in_flight);
        for request in requests {
            let buffer = match request.op.moves_data() {
                true => self.memory.lend(request),
                false => std::ptr::null_mut(),
            };
            // SAFETY: `memory` keeps the buffer for the request until it is taken back.
            unsafe { self.start(request, buffer) }?;
        }
        let before = completions.len();
        self.clock.wait(deadline, |wait| {
            completions.extend(self.reports.recv_timeout(wait));
            Ok(completions.len() > before)
        })?;
        completions.extend(self.reports.try_iter());
        self.in_flight -= completions.len() - before;
        for done in &completions[before..] {
            // SAFETY: the request has completed.
            unsafe { self.memory.take_back(done.tag) };
        }
        Ok(())
    }
}
