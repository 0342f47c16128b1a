//! Gives a queue trims, which Linux offers only as a blocking call, by running them on threads beside it.

use std::io;

use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::threads::ThreadQueue;
use super::{Completion, Queue, Request};

/// While both kinds of request are in flight, a finished trim is noticed within this time.
const TRIM_POLL: Nanos = Nanos::micros(50);

pub(super) struct TrimOffload<Q> {
    main: Q,
    main_in_flight: usize,
    trimmer: ThreadQueue,
    trims: Vec<Request>,
    others: Vec<Request>,
}

impl<Q: Queue> TrimOffload<Q> {
    pub fn new(main: Q, trimmer: ThreadQueue) -> Self {
        Self { main, main_in_flight: 0, trimmer, trims: Vec::new(), others: Vec::new() }
    }

    #[cold]
    fn exchange_both(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        out: &mut Vec<Completion>,
    ) -> io::Result<()> {
        self.trims.clear();
        self.others.clear();
        for request in requests {
            if request.op == Op::Trim { &mut self.trims } else { &mut self.others }.push(*request);
        }
        self.main_in_flight += self.others.len();
        if self.main_in_flight == 0 {
            return self.trimmer.exchange(&self.trims, deadline, out);
        }
        let before = out.len();
        self.trimmer.exchange(&self.trims, Nanos::ZERO, out)?;
        let deadline =
            if out.len() > before { Nanos::ZERO } else { deadline.min(self.main.now() + TRIM_POLL) };
        let before = out.len();
        self.main.exchange(&self.others, deadline, out)?;
        self.main_in_flight -= out.len() - before;
        Ok(())
    }
}

impl<Q: Queue> Queue for TrimOffload<Q> {
    fn now(&self) -> Nanos {
        self.main.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        self.main.buffer(start, length)
    }

    fn pin_memory(&mut self) {
        self.main.pin_memory();
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        if self.trimmer.in_flight() > 0 || requests.iter().any(|request| request.op == Op::Trim) {
            return self.exchange_both(requests, deadline, completions);
        }
        let before = completions.len();
        self.main.exchange(requests, deadline, completions)?;
        self.main_in_flight = self.main_in_flight + requests.len() - (completions.len() - before);
        Ok(())
    }
}
