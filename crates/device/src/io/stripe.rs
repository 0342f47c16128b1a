//! RAID 0: cuts requests at stripe boundaries and deals the pieces to a back end's members.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::{Backend, Completion, Engine, Queue, QueueSpec, Request};

/// Pieces beyond this many wait their turn.
const MAX_PIECES_IN_FLIGHT: u64 = 4096;

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub members: u8,
    pub stripe: Bytes,
}

impl Layout {
    /// How many of the array's first `length` bytes lie on `member`.
    pub fn share_of(self, member: u8, length: u64) -> u64 {
        let row = self.stripe.0 * u64::from(self.members);
        length / row * self.stripe.0
            + (length % row).saturating_sub(u64::from(member) * self.stripe.0).min(self.stripe.0)
    }

    fn split(self, request: &Request, mut piece: impl FnMut(Request)) {
        let end = request.offset + request.length;
        if !request.op.moves_data() {
            // With no buffer to interleave, each member's share is one range.
            for member in 0..self.members {
                let offset = self.share_of(member, request.offset);
                let length = self.share_of(member, end) - offset;
                if length > 0 || request.op == Op::Flush {
                    piece(Request { member, offset, length, ..*request });
                }
            }
            return;
        }
        let (stripe, members) = (self.stripe.0, u64::from(self.members));
        let mut position = request.offset;
        while position < end {
            let (index, within) = (position / stripe, position % stripe);
            let length = (stripe - within).min(end - position);
            let buffer = request.buffer + (position - request.offset) as usize;
            let (member, offset) = ((index % members) as u8, index / members * stripe + within);
            piece(Request { member, offset, length, buffer, ..*request });
            position += length;
        }
    }
}

/// Reads, then writes, of each member.
type MemberTraffic = Vec<[Traffic; 2]>;

pub struct StripeBackend {
    inner: Arc<dyn Backend>,
    layout: Layout,
    traffic: Arc<Mutex<MemberTraffic>>,
}

impl StripeBackend {
    pub fn new(inner: Arc<dyn Backend>, layout: Layout) -> Self {
        Self { inner, layout, traffic: Arc::new(Mutex::new(vec![Default::default(); layout.members.into()])) }
    }
}

impl Backend for StripeBackend {
    fn engine(&self) -> Engine {
        self.inner.engine()
    }

    fn now(&self) -> Nanos {
        self.inner.now()
    }

    fn open_queue(&self, spec: QueueSpec) -> io::Result<Box<dyn Queue>> {
        let pieces_each = (spec.largest.div_ceil(self.layout.stripe.0) + 1).max(self.layout.members.into());
        let depth =
            (u64::from(spec.depth) * pieces_each).min(MAX_PIECES_IN_FLIGHT.max(spec.depth.into())) as u32;
        let largest = spec.largest.min(self.layout.stripe.0);
        Ok(Box::new(StripeQueue {
            inner: self.inner.open_queue(QueueSpec { depth, largest, ..spec })?,
            layout: self.layout,
            wholes: vec![Whole { pieces_left: 0, outcome: Ok(0) }; spec.depth as usize],
            owners: vec![0; depth as usize],
            free_tags: (0..depth).rev().collect(),
            waiting: VecDeque::new(),
            batch: Vec::new(),
            finished: Vec::new(),
            traffic: vec![Default::default(); self.layout.members.into()],
            totals: Arc::clone(&self.traffic),
        }))
    }

    fn fallback(&self) -> Option<String> {
        self.inner.fallback()
    }

    fn is_always_buffered(&self) -> bool {
        self.inner.is_always_buffered()
    }

    fn is_synchronous(&self, buffered: bool) -> bool {
        self.inner.is_synchronous(buffered)
    }

    fn member_traffic(&self) -> MemberTraffic {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn drop_cache(&self) {
        self.inner.drop_cache();
    }

    fn sleep(&self, duration: Nanos) {
        self.inner.sleep(duration);
    }
}

/// A request whose pieces are in flight.
#[derive(Clone)]
struct Whole {
    pieces_left: u32,
    outcome: Result<u64, i32>,
}

struct StripeQueue {
    inner: Box<dyn Queue>,
    layout: Layout,
    wholes: Vec<Whole>,
    /// The tag of the whole request, by its piece's tag.
    owners: Vec<u32>,
    free_tags: Vec<u32>,
    /// Pieces not yet submitted, which still carry their owner's tag.
    waiting: VecDeque<Request>,
    batch: Vec<Request>,
    finished: Vec<Completion>,
    traffic: MemberTraffic,
    totals: Arc<Mutex<MemberTraffic>>,
}

impl StripeQueue {
    fn take_batch(&mut self) {
        self.batch.clear();
        while !self.free_tags.is_empty()
            && let Some(piece) = self.waiting.pop_front()
            && let Some(tag) = self.free_tags.pop()
        {
            self.owners[tag as usize] = piece.tag;
            if let Some(traffic) = self.traffic[usize::from(piece.member)].get_mut(piece.op as usize) {
                *traffic += Traffic { ios: 1, bytes: piece.length };
            }
            self.batch.push(Request { tag, ..piece });
        }
    }
}

impl Queue for StripeQueue {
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
        for request in requests {
            let before = self.waiting.len();
            self.layout.split(request, |piece| self.waiting.push_back(piece));
            self.wholes[request.tag as usize] =
                Whole { pieces_left: (self.waiting.len() - before) as u32, outcome: Ok(0) };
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

impl Drop for StripeQueue {
    fn drop(&mut self) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        for (total, own) in totals.iter_mut().flatten().zip(self.traffic.iter().flatten()) {
            *total += *own;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use ssdlab_model::request::Data;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_byte_is_mapped_once(
            members in 2u8..=8,
            stripe in 1u64..40,
            rows in 1u64..8,
            lengths in prop::collection::vec(1u64..300, 1..9),
            op in prop::sample::select(vec![Op::Write, Op::Trim]),
        ) {
            let layout = Layout { members, stripe: Bytes(stripe) };
            let capacity = stripe * rows * u64::from(members);
            let mut hits = vec![vec![0; (stripe * rows) as usize]; members.into()];
            let mut offset = 0;
            for length in lengths.iter().cycle() {
                let length = (capacity - offset).min(*length);
                if length == 0 {
                    break;
                }
                let request = Request { op, data: Data::Random, member: 0, tag: 0, offset, length, buffer: offset as usize };
                layout.split(&request, |piece| {
                    for byte in 0..piece.length {
                        let place = piece.offset + byte;
                        hits[usize::from(piece.member)][place as usize] += 1;
                        let logical = (place / stripe * u64::from(members) + u64::from(piece.member)) * stripe + place % stripe;
                        assert!((offset..offset + length).contains(&logical));
                        assert!(op == Op::Trim || logical == piece.buffer as u64 + byte);
                    }
                });
                offset += length;
            }
            prop_assert!(hits.iter().flatten().all(|count| *count == 1));
        }
    }
}
