//! The system call into an io_uring, at its cheapest: inlined, and by a registered index rather than a descriptor.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::os::fd::{BorrowedFd, RawFd};

use rustix::io::Result;
use rustix::io_uring::{
    IoringEnterFlags, IoringRegisterOp, io_uring_enter, io_uring_register, io_uring_rsrc_update,
};

pub(super) struct RingFd {
    ring: RawFd,
    /// The registered index or, before Linux 5.18, the descriptor.
    handle: RawFd,
    flags: IoringEnterFlags,
    /// An index means something only to the thread that registered it.
    _thread: PhantomData<*const ()>,
}

impl RingFd {
    /// # Safety
    /// `ring` must outlive this, and what its entries point to must be valid until they complete.
    pub unsafe fn to(ring: RawFd) -> Self {
        let mut ring_fd = Self { ring, handle: ring, flags: IoringEnterFlags::empty(), _thread: PhantomData };
        // Any free index.
        if let Ok(index) = ring_fd.register(IoringRegisterOp::RegisterRingFds, u32::MAX, ring) {
            (ring_fd.handle, ring_fd.flags) = (index as RawFd, IoringEnterFlags::REGISTERED_RING);
        }
        ring_fd
    }

    fn register(&self, operation: IoringRegisterOp, index: u32, ring: RawFd) -> Result<u32> {
        let mut update = io_uring_rsrc_update::default();
        (update.offset, update.data) =
            (index, std::ptr::without_provenance_mut::<std::ffi::c_void>(ring as usize).into());
        // SAFETY: the ring is open, and both operations take one such structure.
        unsafe {
            io_uring_register(BorrowedFd::borrow_raw(self.ring), operation, (&raw mut update).cast(), 1)
        }?;
        Ok(update.offset)
    }

    /// Returns how many entries the kernel took.
    #[inline(always)]
    pub fn submit(&self, count: usize) -> Result<usize> {
        self.enter(count, false, IoringEnterFlags::empty())
    }

    /// Also has the kernel post the completions that it has deferred, and at least one if it is to `wait`.
    #[inline(always)]
    pub fn submit_and_collect(&self, count: usize, wait: bool) -> Result<usize> {
        self.enter(count, wait, IoringEnterFlags::GETEVENTS)
    }

    #[inline(always)]
    fn enter(&self, count: usize, wait: bool, flags: IoringEnterFlags) -> Result<usize> {
        // SAFETY: the handle is the ring's, and whoever made this has vouched for its entries.
        unsafe {
            io_uring_enter(BorrowedFd::borrow_raw(self.handle), count as u32, wait.into(), flags | self.flags)
        }
        .map(|taken| taken as usize)
    }
}

impl Drop for RingFd {
    /// The index would keep the ring alive until the thread ends.
    fn drop(&mut self) {
        if !self.flags.is_empty() {
            let _ = self.register(IoringRegisterOp::UnregisterRingFds, self.handle as u32, 0);
        }
    }
}
