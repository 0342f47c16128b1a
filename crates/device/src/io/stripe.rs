//! RAID 0: cuts requests at stripe boundaries and deals the pieces to a back end's members.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::cut::{CutQueue, Cutter};
use super::{Backend, Engine, Queue, QueueSpec, Request};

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
        let dealer = Dealer {
            layout: self.layout,
            traffic: vec![Default::default(); self.layout.members.into()],
            totals: Arc::clone(&self.traffic),
        };
        let open = |spec| self.inner.open_queue(spec);
        Ok(Box::new(CutQueue::open(dealer, spec, pieces_each, self.layout.stripe.0, open)?))
    }

    fn numa_node(&self) -> Option<u32> {
        self.inner.numa_node()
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

/// One queue's count of what it sends to each member, which joins the totals when it closes.
struct Dealer {
    layout: Layout,
    traffic: MemberTraffic,
    totals: Arc<Mutex<MemberTraffic>>,
}

impl Cutter for Dealer {
    fn cut(&mut self, request: &Request, pieces: &mut VecDeque<Request>) {
        self.layout.split(request, |piece| {
            if let Some(traffic) = self.traffic[usize::from(piece.member)].get_mut(piece.op as usize) {
                *traffic += Traffic { ios: 1, bytes: piece.length };
            }
            pieces.push_back(piece);
        });
    }
}

impl Drop for Dealer {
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
