//! The least that a program can do to read 4 KiB at random: no statistics, no clock for a request, and every saving
//! that io_uring offers without a privilege. It is a crate of its own so that it is optimised as the engine is.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use io_uring::types::Fixed;
use io_uring::{IoUring, opcode};
use memmap2::{Advice, MmapMut};
use rustix::io::Errno;
use rustix::io_uring::{IoringEnterFlags, io_uring_enter};

const BLOCK: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;

static IS_OVER: AtomicBool = AtomicBool::new(false);

pub struct Load {
    pub depth: u32,
    /// It sends this many in one call and, with the queue full, waits for as many.
    pub batch: u32,
    pub buffered: bool,
    /// Its reads do not name the registered buffer.
    pub plain_buffers: bool,
    pub seconds: u32,
}

/// Returns the reads that completed, and how long they took.
pub fn read_at_random(path: &str, load: &Load) -> io::Result<(u64, Duration)> {
    let Load { depth, batch, buffered, plain_buffers, seconds } = *load;
    assert!(batch <= depth && depth as usize * BLOCK <= HUGE_PAGE);
    let flags = libc::O_NOATIME | if buffered { 0 } else { libc::O_DIRECT };
    let mut file = File::options().read(true).custom_flags(flags).open(path)?;
    let blocks = file.seek(SeekFrom::End(0))? / BLOCK as u64;

    // It is never freed, so it outlives every request.
    let map = Box::leak(Box::new(MmapMut::map_anon(2 * HUGE_PAGE)?));
    map.advise(Advice::HugePage)?;
    let start = map.as_ptr().align_offset(HUGE_PAGE);
    let memory = &mut map[start..start + HUGE_PAGE];
    memory.fill(1);
    let memory = memory.as_mut_ptr();

    let mut ring: IoUring =
        IoUring::builder().setup_single_issuer().setup_defer_taskrun().setup_no_sqarray().build(depth)?;
    let (mut submitter, mut submissions, mut completions) = ring.split();
    submitter.register_files(&[file.as_raw_fd()])?;
    // SAFETY: the memory is valid for this length, and for ever.
    unsafe { submitter.register_buffers(&[libc::iovec { iov_base: memory.cast(), iov_len: HUGE_PAGE }]) }?;
    submitter.register_ring_fd()?;
    end_after(seconds);

    let mut free: Vec<u64> = (0..depth.into()).collect();
    let (mut random, mut done, began) = (1u64, 0, Instant::now());
    while !IS_OVER.load(Ordering::Relaxed) {
        let count = free.len().min(batch as usize);
        for tag in free.drain(free.len() - count..) {
            // Knuth's linear congruential generator, whose high bits are scaled to the file.
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let offset = (((random >> 32) * blocks) >> 32) * BLOCK as u64;
            let buffer = memory.wrapping_add(tag as usize * BLOCK);
            let (file, length) = (Fixed(0), BLOCK as u32);
            // SAFETY: the buffer lies in the registered memory, and no other request has its tag.
            let pushed = unsafe {
                match plain_buffers {
                    true => submissions
                        .push(&opcode::Read::new(file, buffer, length).offset(offset).build().user_data(tag)),
                    false => submissions.push(
                        &opcode::ReadFixed::new(file, buffer, length, 0)
                            .offset(offset)
                            .build()
                            .user_data(tag),
                    ),
                }
            };
            pushed.map_err(io::Error::other)?;
        }
        submissions.sync();
        let wanted = if free.is_empty() { batch } else { 0 };
        let flags = IoringEnterFlags::GETEVENTS | IoringEnterFlags::REGISTERED_RING;
        // SAFETY: the process's first registered ring has the index 0. Unlike the C library's call, this one is inlined.
        match unsafe { io_uring_enter(BorrowedFd::borrow_raw(0), count as u32, wanted, flags) } {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        submissions.sync();
        completions.sync();
        for completion in &mut completions {
            assert_eq!(completion.result(), BLOCK as i32, "a read failed");
            free.push(completion.user_data());
            done += 1;
        }
        completions.sync();
    }
    Ok((done, began.elapsed()))
}

/// By a signal, since a second thread or a look at the clock would cost the loop something.
fn end_after(seconds: u32) {
    extern "C" fn end(_: libc::c_int) {
        IS_OVER.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only stores to an atomic.
    unsafe {
        libc::signal(libc::SIGALRM, end as *const () as libc::sighandler_t);
        libc::alarm(seconds);
    }
}
