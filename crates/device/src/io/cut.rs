//! A queue that sends each request to another queue in pieces, and completes it with its last piece.

use std::collections::VecDeque;
use std::io;

use ssdlab_model::units::Nanos;

use super::{Completion, Queue, QueueSpec, Request};

/// Pieces beyond this many wait their turn.
const MAX_PIECES_IN_FLIGHT: u64 = 4096;

pub(super) trait Cutter {
    /// Appends at least one piece. They keep the request's tag.
    fn cut(&mut self, request: &Request, pieces: &mut VecDeque<Request>);
}

/// A request whose pieces are in flight.
#[derive(Clone)]
struct Whole {
    pieces_left: u32,
    outcome: Result<u64, i32>,
}

pub(super) struct CutQueue<C> {
    inner: Box<dyn Queue>,
    cutter: C,
    wholes: Vec<Whole>,
    /// The tag of the whole request, by its piece's tag.
    owners: Vec<u32>,
    free_tags: Vec<u32>,
    /// Pieces not yet submitted, which still carry their owner's tag.
    waiting: VecDeque<Request>,
    batch: Vec<Request>,
    finished: Vec<Completion>,
}

impl<C: Cutter> CutQueue<C> {
    /// `open` makes the queue for the pieces, of which a request has at most `pieces_each`.
    pub fn open(
        cutter: C,
        spec: QueueSpec,
        pieces_each: u64,
        longest_piece: u64,
        open: impl FnOnce(QueueSpec) -> io::Result<Box<dyn Queue>>,
    ) -> io::Result<Self> {
        let depth =
            (u64::from(spec.depth) * pieces_each).min(MAX_PIECES_IN_FLIGHT.max(spec.depth.into())) as u32;
        Ok(Self {
            inner: open(QueueSpec { depth, largest: spec.largest.min(longest_piece), ..spec })?,
            cutter,
            wholes: vec![Whole { pieces_left: 0, outcome: Ok(0) }; spec.depth as usize],
            owners: vec![0; depth as usize],
            free_tags: (0..depth).rev().collect(),
            waiting: VecDeque::new(),
            batch: Vec::new(),
            finished: Vec::new(),
        })
    }

    fn take_batch(&mut self) {
        self.batch.clear();
        while !self.free_tags.is_empty()
            && let Some(piece) = self.waiting.pop_front()
            && let Some(tag) = self.free_tags.pop()
        {
            self.owners[tag as usize] = piece.tag;
            self.batch.push(Request { tag, ..piece });
        }
    }
}

impl<C: Cutter> Queue for CutQueue<C> {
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
        for request in requests {
            let before = self.waiting.len();
            self.cutter.cut(request, &mut self.waiting);
            let whole = &mut self.wholes[request.tag as usize];
            debug_assert_eq!(whole.pieces_left, 0, "two requests in flight have one tag");
            *whole = Whole { pieces_left: (self.waiting.len() - before) as u32, outcome: Ok(0) };
            debug_assert!(whole.pieces_left > 0, "a request with no piece would never complete");
        }
        let before = completions.len();
        loop {
            self.take_batch();
            self.finished.clear();
            self.inner.exchange(&self.batch, deadline, &mut self.finished)?;
            for piece in &self.finished {
                self.free_tags.push(piece.tag);
                let tag = self.owners[piece.tag as usize];
                let whole = &mut self.wholes[tag as usize];
                debug_assert!(whole.pieces_left > 0, "a stray piece");
                whole.outcome = whole.outcome.and_then(|bytes| Ok(bytes + piece.outcome?));
                whole.pieces_left -= 1;
                if whole.pieces_left == 0 {
                    completions.push(Completion { tag, outcome: whole.outcome });
                }
            }
            if completions.len() > before || self.finished.is_empty() {
                return Ok(());
            }
        }
    }
}
