//! The commits and buffered reads of a queue that holds one request, as the plain calls that a database makes.
//!
//! Every engine hands a flush, a buffered write or a durable one to another thread. Waking that thread and being woken
//! by it can take longer than a good drive's flush, and would be counted as the drive's. A read of the page cache
//! needs no thread, but is over so soon that a ring's own work would be a good part of its time.

#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;

use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::threads::perform;
use super::{Completion, Member, Queue, QueueSpec, Request};

struct LoneQueue<Q> {
    inner: Q,
    members: Arc<[Member]>,
    spec: QueueSpec,
}

/// `queue`, which makes those plain calls if its depth is one.
pub(super) fn boxed(queue: impl Queue + 'static, members: Arc<[Member]>, spec: QueueSpec) -> Box<dyn Queue> {
    if spec.depth == 1 { Box::new(LoneQueue { inner: queue, members, spec }) } else { Box::new(queue) }
}

impl<Q: Queue> Queue for LoneQueue<Q> {
    fn now(&self) -> Nanos {
        self.inner.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        self.inner.buffer(start, length)
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        let QueueSpec { buffered, manner, .. } = self.spec;
        let buffer = match requests {
            [Request { op: Op::Flush, .. }] => std::ptr::null_mut(),
            [only] if only.op.moves_data() && (buffered || only.durable) => self
                .inner
                .buffer(only.buffer, only.length as usize)
                .expect("a real queue has memory")
                .as_mut_ptr(),
            _ => return self.inner.exchange(requests, deadline, completions),
        };
        let request = &requests[0];
        // SAFETY: the buffer has the request's length, and nothing can reach it while `self` is borrowed.
        let result = unsafe { perform(&self.members[usize::from(request.member)], request, buffer, manner) };
        completions.push(Completion::of(request.tag, result));
        Ok(())
    }
}
