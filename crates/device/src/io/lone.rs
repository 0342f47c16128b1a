//! Commits of a queue that holds one request, as the plain calls that a database makes.
//!
//! Every engine hands a flush or a buffered write to another thread. Waking that thread and being woken by it can take
//! longer than a good drive's flush, and would be counted as the drive's.

use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::{Completion, Member, Queue, Request};

pub(super) struct LoneQueue {
    pub inner: Box<dyn Queue>,
    pub members: Arc<[Member]>,
    pub is_buffered: bool,
}

impl Queue for LoneQueue {
    fn now(&self) -> Nanos {
        self.inner.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        self.inner.buffer(start, length)
    }

    fn pin_memory(&mut self) {
        self.inner.pin_memory();
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        let is_commit =
            |request: &&Request| request.op == Op::Flush || (request.op == Op::Write && self.is_buffered);
        let Some(request) = requests.first().filter(is_commit) else {
            return self.inner.exchange(requests, deadline, completions);
        };
        assert_eq!(requests.len(), 1, "the queue holds one request");
        let file = &self.members[usize::from(request.member)].file;
        let result = match request.op {
            Op::Flush => file.sync_data().map(|()| 0),
            _ => {
                let bytes = self.inner.buffer(request.buffer, request.length as usize);
                file.write_at(bytes.expect("a real queue has memory"), request.offset)
                    .map(|count| count as u64)
            }
        };
        completions.push(Completion::of(request.tag, result));
        Ok(())
    }
}
