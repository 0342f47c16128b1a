//! Runs on threads beside a queue what Linux offers only as a blocking call: trims and, for a polled ring, flushes.

use std::io;

use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::threads::ThreadQueue;
use super::{Completion, Queue, Request};

/// While both kinds of request are in flight, a finished call is noticed within this time.
const POLL: Nanos = Nanos::micros(50);

pub(super) struct Offload<Q> {
    main: Q,
    main_in_flight: usize,
    threads: ThreadQueue,
    takes_flushes: bool,
    blocking: Vec<Request>,
    others: Vec<Request>,
}

impl<Q: Queue> Offload<Q> {
    pub fn new(main: Q, threads: ThreadQueue, takes_flushes: bool) -> Self {
        Self { main, main_in_flight: 0, threads, takes_flushes, blocking: Vec::new(), others: Vec::new() }
    }

    #[inline]
    fn takes(&self, request: &Request) -> bool {
        request.op == Op::Trim || (request.op == Op::Flush && self.takes_flushes)
    }

    #[cold]
    fn exchange_both(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        out: &mut Vec<Completion>,
    ) -> io::Result<()> {
        self.blocking.clear();
        self.others.clear();
        for request in requests {
            if self.takes(request) { &mut self.blocking } else { &mut self.others }.push(*request);
        }
        self.main_in_flight += self.others.len();
        if self.main_in_flight == 0 {
            return self.threads.exchange(&self.blocking, deadline, out);
        }
        let before = out.len();
        self.threads.exchange(&self.blocking, Nanos::ZERO, out)?;
        let deadline = if out.len() > before { Nanos::ZERO } else { deadline.min(self.main.now() + POLL) };
        let before = out.len();
        self.main.exchange(&self.others, deadline, out)?;
        self.main_in_flight -= out.len() - before;
        Ok(())
    }
}

impl<Q: Queue> Queue for Offload<Q> {
    fn now(&self) -> Nanos {
        self.main.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        self.main.buffer(start, length)
    }

    #[inline(always)]
    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        if self.threads.in_flight() > 0 || requests.iter().any(|request| self.takes(request)) {
            return self.exchange_both(requests, deadline, completions);
        }
        let before = completions.len();
        self.main.exchange(requests, deadline, completions)?;
        self.main_in_flight = self.main_in_flight + requests.len() - (completions.len() - before);
        Ok(())
    }
}
