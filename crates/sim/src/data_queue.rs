//! A simulated queue that also moves bytes, for a test that reads its data back.

use std::io;
use std::sync::Arc;

use ssdlab_device::io::{Completion, Queue, QueueSpec, Request};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::queue::Enclosure;

/// `EIO` on every Unix.
const NO_ANSWER: i32 = 5;

pub(super) struct DataQueue<Q> {
    timed: Q,
    enclosure: Arc<Enclosure>,
    memory: Vec<u8>,
    /// By tag.
    requests: Vec<Request>,
}

impl<Q> DataQueue<Q> {
    pub fn new(timed: Q, enclosure: Arc<Enclosure>, spec: QueueSpec) -> Self {
        let requests = vec![Request::new(Op::Flush, 0, 0); spec.depth as usize];
        Self { timed, enclosure, memory: vec![0; spec.memory], requests }
    }
}

impl<Q: Queue> Queue for DataQueue<Q> {
    fn now(&self) -> Nanos {
        self.timed.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        Some(&mut self.memory[start..start + length])
    }

    /// A request takes effect when it completes.
    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        let earlier = completions.len();
        self.timed.exchange(requests, deadline, completions)?;
        requests.iter().for_each(|request| self.requests[request.tag as usize] = *request);
        let mut drives = self.enclosure.drives();
        for completion in completions[earlier..].iter_mut().filter(|done| done.outcome.is_ok()) {
            let Request { op, member, offset, length, buffer, durable, .. } =
                self.requests[completion.tag as usize];
            let (drive, bytes) = (&mut drives[usize::from(member)], buffer..buffer + length as usize);
            let is_durable = durable || !drive.write_cache;
            match op {
                _ if !drive.contents.has_power(self.enclosure.now()) => completion.outcome = Err(NO_ANSWER),
                Op::Read => drive.contents.read(offset as usize, &mut self.memory[bytes]),
                Op::Write => drive.contents.write(offset as usize, &self.memory[bytes], is_durable),
                Op::Flush => drive.contents.flush(),
                Op::Trim => {}
            }
        }
        Ok(())
    }
}
