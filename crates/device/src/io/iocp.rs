//! Windows: overlapped reads and writes, reaped in batches from an I/O completion port.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::Duration;

use ssdlab_model::units::Nanos;
use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, RtlNtStatusToDosError, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::SetFileCompletionNotificationModes;
use windows_sys::Win32::System::IO::{
    CreateIoCompletionPort, GetQueuedCompletionStatusEx, OVERLAPPED, OVERLAPPED_ENTRY,
    PostQueuedCompletionStatus,
};
use windows_sys::Win32::System::WindowsProgramming::FILE_SKIP_SET_EVENT_ON_HANDLE;

use super::memory::Memory;
use super::queue::Clock;
use super::threads::ThreadQueue;
use super::windows::{owned, start, succeeded, transferred};
use super::{Completion, Member, Queue, QueueSpec, Request};

/// Far below the value that means "for ever".
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub(super) struct IocpQueue {
    port: Arc<OwnedHandle>,
    members: Arc<[Member]>,
    memory: Memory,
    spec: QueueSpec,
    clock: Clock,
    in_flight: usize,
    /// By tag. The kernel writes to those in flight.
    states: Box<[UnsafeCell<OVERLAPPED>]>,
    entries: Vec<OVERLAPPED_ENTRY>,
    /// Flushes, trims and durable writes exist only as blocking calls. Each wakes the port with an empty entry when it
    /// ends.
    blocking: ThreadQueue,
}

// SAFETY: the pointers in `states` and `entries` lead only into the queue's own memory.
unsafe impl Send for IocpQueue {}

impl IocpQueue {
    /// The handles of `members` become the port's for good, so `blocking` must have its own.
    pub fn open(
        members: Arc<[Member]>,
        clock: Clock,
        spec: QueueSpec,
        blocking: ThreadQueue,
    ) -> io::Result<Self> {
        // SAFETY: the call takes no pointer, and returns a new handle.
        let port =
            Arc::new(unsafe { owned(CreateIoCompletionPort(INVALID_HANDLE_VALUE, null_mut(), 0, 0)) }?);
        for file in members.iter().map(|member| member.file.as_raw_handle()) {
            // SAFETY: both handles are open. The port that is returned is the one given.
            if unsafe { CreateIoCompletionPort(file, port.as_raw_handle(), 0, 0) }.is_null() {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the handle is open. If this fails, each request costs a little more.
            unsafe { SetFileCompletionNotificationModes(file, FILE_SKIP_SET_EVENT_ON_HANDLE as u8) };
        }
        let bell = Arc::clone(&port);
        // SAFETY: the port is open, and the entry points to nothing.
        let ring = move || _ = unsafe { PostQueuedCompletionStatus(bell.as_raw_handle(), 0, 0, null()) };
        Ok(Self {
            port,
            members,
            memory: Memory::new(spec)?,
            spec,
            clock,
            in_flight: 0,
            states: (0..spec.depth).map(|_| UnsafeCell::default()).collect(),
            entries: vec![OVERLAPPED_ENTRY::default(); spec.depth as usize],
            blocking: blocking.announcing(Arc::new(ring)),
        })
    }

    /// A request that Windows finishes during the call still comes through the port, unless it fails.
    fn submit(&mut self, request: &Request, completions: &mut Vec<Completion>) {
        let file = &self.members[usize::from(request.member)].file;
        let buffer = self.memory.lend(request);
        // SAFETY: a tag has one request in flight, and its buffer and state are leaked if that outlives us.
        match unsafe { start(file, request, buffer, self.states[request.tag as usize].get()) } {
            Ok(()) => self.in_flight += 1,
            Err(cause) => {
                // SAFETY: Windows turned the request down.
                unsafe { self.memory.take_back(request.tag) };
                completions.push(Completion::of(request.tag, transferred(Err(cause))));
            }
        }
    }

    fn submit_blocking(&mut self, request: &Request) -> io::Result<()> {
        let buffer = if request.op.moves_data() { self.memory.lend(request) } else { null_mut() };
        // SAFETY: `memory` keeps the buffer for the request until it is taken back.
        unsafe { self.blocking.start(request, buffer) }
    }

    fn reap_blocking(&mut self, completions: &mut Vec<Completion>) -> io::Result<()> {
        let before = completions.len();
        self.blocking.exchange(&[], Nanos::ZERO, completions)?;
        for done in &completions[before..] {
            // SAFETY: the request has ended.
            unsafe { self.memory.take_back(done.tag) };
        }
        Ok(())
    }

    /// Returns whether the port had anything within `wait`.
    fn reap(&mut self, wait: Duration, completions: &mut Vec<Completion>) -> io::Result<bool> {
        let (entries, room) = (self.entries.as_mut_ptr(), self.entries.len() as u32);
        let (mut count, millis) = (0, wait.min(LONGEST_WAIT).as_millis() as u32);
        // SAFETY: it stores at most `room` entries, and their count.
        match succeeded(unsafe {
            GetQueuedCompletionStatusEx(self.port.as_raw_handle(), entries, room, &mut count, millis, 0)
        }) {
            Err(cause) if cause.raw_os_error() == Some(WAIT_TIMEOUT as i32) => return Ok(false),
            other => other?,
        }
        for entry in self.entries[..count as usize].iter().filter(|entry| !entry.lpOverlapped.is_null()) {
            let tag = (entry.lpOverlapped.addr() - self.states.as_ptr().addr()) / size_of::<OVERLAPPED>();
            // SAFETY: the request has ended, so the kernel is done with its state.
            let result = match unsafe { (*self.states[tag].get()).Internal } as i32 {
                0.. => Ok(entry.dwNumberOfBytesTransferred),
                // SAFETY: it takes no pointer.
                status => Err(io::Error::from_raw_os_error(unsafe { RtlNtStatusToDosError(status) } as i32)),
            };
            completions.push(Completion::of(tag as u32, transferred(result)));
            self.in_flight -= 1;
            // SAFETY: the request has ended.
            unsafe { self.memory.take_back(tag as u32) };
        }
        Ok(true)
    }
}

impl Queue for IocpQueue {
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
        self.spec.debug_assert_takes(requests, self.in_flight + self.blocking.in_flight());
        let before = completions.len();
        for request in requests {
            match request.op.moves_data() && !request.durable {
                true => self.submit(request, completions),
                false => self.submit_blocking(request)?,
            }
        }
        let deadline = if completions.len() > before { Nanos::ZERO } else { deadline };
        self.clock.wait(deadline, |wait| self.reap(wait, completions))?;
        if self.blocking.in_flight() > 0 {
            self.reap_blocking(completions)?;
        }
        Ok(())
    }
}

impl Drop for IocpQueue {
    fn drop(&mut self) {
        if self.in_flight > 0 {
            std::mem::forget(std::mem::take(&mut self.states));
        }
    }
}
