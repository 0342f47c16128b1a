//! io_uring: a few system calls submit a batch, and the last of them waits.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use io_uring::types::{Fixed, FsyncFlags, Timespec};
use io_uring::{EnterFlags, IoUring, Probe, opcode, squeue};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::memory::Memory;
use super::queue::Clock;
use super::{Completion, Member, Queue, QueueSpec, Request};

/// Marks a timer's completion; tags are only 32 bits wide.
const TIMER: u64 = u64::MAX;

/// The kernel holds back all the requests of one call until it has prepared the last. So a batch goes in
/// parts that double from this size, and the drive works on the first while the rest are prepared.
const FIRST_PART: usize = 3;

#[derive(Clone, Copy)]
struct Flags {
    write: i32,
    flush: FsyncFlags,
}

pub(super) struct UringQueue {
    ring: IoUring,
    memory: Memory,
    memory_is_registered: bool,
    is_buffered: bool,
    flags: Flags,
    clock: Clock,
    in_flight: usize,
    /// The deadlines of the timers in the ring, the earliest last. One timer serves every wait until it
    /// fires, which is cheaper than a timeout on each.
    timers: Vec<Nanos>,
    timer_length: Timespec,
}

impl UringQueue {
    pub fn open(members: Arc<[Member]>, clock: Clock, spec: QueueSpec) -> io::Result<Self> {
        let ring = tuned_ring((spec.depth + 1).next_power_of_two())?;
        let mut probe = Probe::new();
        ring.submitter().register_probe(&mut probe)?;
        if !probe.is_supported(opcode::Read::CODE) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let files: Vec<_> = members.iter().map(|member| member.file.as_raw_fd()).collect();
        ring.submitter().register_files(&files)?;
        Ok(Self {
            ring,
            memory: Memory::new(spec)?,
            memory_is_registered: false,
            is_buffered: spec.buffered,
            flags: Flags {
                write: super::linux::write_flags(spec.manner),
                flush: if spec.manner.sync_metadata { FsyncFlags::empty() } else { FsyncFlags::DATASYNC },
            },
            clock,
            in_flight: 0,
            timers: Vec::with_capacity(16),
            timer_length: Timespec::new(),
        })
    }

    /// Makes sure that a timer ends the wait by `deadline`. Returns whether there is time to wait at all.
    fn arm_timer(&mut self, deadline: Nanos) -> io::Result<bool> {
        if self.timers.last().is_some_and(|earliest| *earliest <= deadline) {
            return Ok(true);
        }
        let length = self.clock.until(deadline);
        if length.is_zero() {
            return Ok(false);
        }
        self.timer_length = length.into();
        self.timers.push(deadline);
        let timer = opcode::Timeout::new(&self.timer_length).build().user_data(TIMER);
        // SAFETY: the kernel copies the length on submission, before `exchange` gives `self` back.
        unsafe { self.ring.submission().push(&timer) }.map_err(io::Error::other)?;
        Ok(true)
    }

    /// Leaves at least two of the batch, and whatever could not be sent, for `enter`.
    fn send_first_parts(&mut self, batch: usize) {
        let (mut left, mut part) = (batch, FIRST_PART);
        while left >= part + 2 {
            // SAFETY: no argument is passed.
            let Ok(sent) = (unsafe { self.ring.submitter().enter::<()>(part as u32, 0, 0, None) }) else {
                return;
            };
            (left, part) = (left - sent, part * 2);
        }
    }

    fn enter(&mut self, wait: bool) -> io::Result<()> {
        loop {
            let unsent = self.ring.submission().len();
            // SAFETY: no argument is passed. GETEVENTS runs the deferred completions even when not waiting.
            let entered = unsafe {
                self.ring.submitter().enter::<()>(
                    unsent as u32,
                    wait.into(),
                    EnterFlags::GETEVENTS.bits(),
                    None,
                )
            };
            match entered {
                Ok(sent) if sent >= unsent => return Ok(()),
                // The kernel is short of memory. What it did not take stays in the ring for the next call.
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return Ok(()),
                Err(cause) if cause.kind() != io::ErrorKind::Interrupted => return Err(cause),
                _ => {}
            }
        }
    }
}

/// Tries the cheapest way of running completions first; older kernels reject flags they do not know.
fn tuned_ring(entries: u32) -> io::Result<IoUring> {
    let builder = IoUring::builder;
    builder()
        .setup_single_issuer()
        .setup_defer_taskrun()
        .setup_no_sqarray()
        .build(entries)
        .or_else(|_| builder().setup_single_issuer().setup_defer_taskrun().build(entries))
        .or_else(|_| builder().setup_coop_taskrun().build(entries))
        .or_else(|_| builder().build(entries))
}

#[inline]
fn entry(request: &Request, memory: &mut Memory, registered: bool, flags: Flags) -> squeue::Entry {
    let file = Fixed(request.member.into());
    let (offset, length) = (request.offset, request.length as u32);
    let mut buffer = || memory.lend(request);
    let entry = match (request.op, registered) {
        (Op::Read, true) => opcode::ReadFixed::new(file, buffer(), length, 0).offset(offset).build(),
        (Op::Read, false) => opcode::Read::new(file, buffer(), length).offset(offset).build(),
        (Op::Write, true) => {
            opcode::WriteFixed::new(file, buffer(), length, 0).offset(offset).rw_flags(flags.write).build()
        }
        (Op::Write, false) => {
            opcode::Write::new(file, buffer(), length).offset(offset).rw_flags(flags.write).build()
        }
        (Op::Flush, _) => opcode::Fsync::new(file).flags(flags.flush).build(),
        (Op::Trim, _) => unreachable!("trims are offloaded"),
    };
    entry.user_data(request.tag.into())
}

impl Queue for UringQueue {
    fn now(&self) -> Nanos {
        self.clock.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        Some(self.memory.slice(start, length))
    }

    fn pin_memory(&mut self) {
        self.memory.make_resident();
        let whole = self.memory.whole();
        // SAFETY: the memory outlives the ring. Past the locked-memory limit this fails, and plain requests work.
        self.memory_is_registered = unsafe { self.ring.submitter().register_buffers(&[whole]) }.is_ok();
    }

    #[inline]
    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        {
            let mut submission = self.ring.submission();
            for request in requests {
                // SAFETY: `memory` keeps the buffer for the request until it is taken back.
                unsafe {
                    submission.push(&entry(request, &mut self.memory, self.memory_is_registered, self.flags))
                }
                .map_err(io::Error::other)?;
                self.in_flight += 1;
            }
        }
        if !self.is_buffered {
            self.send_first_parts(requests.len());
        }
        let wait = self.arm_timer(deadline)?;
        self.enter(wait)?;
        for done in self.ring.completion() {
            if done.user_data() == TIMER {
                self.timers.pop();
            } else {
                self.in_flight -= 1;
                // SAFETY: the request has completed.
                unsafe { self.memory.take_back(done.user_data() as u32) };
                let outcome = u64::try_from(done.result()).map_err(|_| -done.result());
                completions.push(Completion { tag: done.user_data() as u32, outcome });
            }
        }
        Ok(())
    }
}

impl Drop for UringQueue {
    fn drop(&mut self) {
        if self.in_flight == 0 {
            // The kernel tears a ring down later; the guard's hold on the device should end with us.
            let _ = self.ring.submitter().unregister_files();
            let _ = self.ring.submitter().unregister_buffers();
        }
    }
}
