//! Several members as one target: cuts requests as its [`Layout`] says, and deals the pieces to a back end's members.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::cut::{CutQueue, Cutter};
use super::{Backend, Engine, Layout, Queue, QueueSpec, Request};

/// Reads, then writes, of each member.
type MemberTraffic = Vec<[Traffic; 2]>;

pub struct StripeBackend {
    inner: Arc<dyn Backend>,
    layout: Layout,
    traffic: Arc<Mutex<MemberTraffic>>,
}

impl StripeBackend {
    pub fn new(inner: Arc<dyn Backend>, layout: Layout) -> Self {
        let traffic = Arc::new(Mutex::new(vec![Default::default(); layout.members().into()]));
        Self { inner, layout, traffic }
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
        let members = usize::from(self.layout.members());
        let (pieces_each, longest_piece) = match self.layout {
            Layout::Striped { stripe: Bytes(stripe), .. } => {
                ((spec.largest.div_ceil(stripe) + 1).max(members as u64), stripe)
            }
            // A workload keeps each read and write within one file. The pieces of a flush wait their turn.
            Layout::EndToEnd(_) => (1, spec.largest),
        };
        let counts = MemberCounts {
            layout: self.layout.clone(),
            is_unflushed: vec![false; members],
            traffic: vec![Default::default(); members],
            totals: Arc::clone(&self.traffic),
        };
        let open = |spec| self.inner.open_queue(spec);
        Ok(Box::new(CutQueue::open(counts, spec, pieces_each, longest_piece, open)?))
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

    fn invalidate(&self, _member: u8, range: Range<u64>) {
        for member in 0..self.layout.members() {
            let share = self.layout.share_of(member, range.start)..self.layout.share_of(member, range.end);
            if !share.is_empty() {
                self.inner.invalidate(member, share);
            }
        }
    }

    fn sleep(&self, duration: Nanos) {
        self.inner.sleep(duration);
    }
}

/// One queue's count of what it sends to each member, which joins the totals when it closes.
struct MemberCounts {
    layout: Layout,
    /// By member: whether this queue has changed it since it last flushed it.
    is_unflushed: Vec<bool>,
    traffic: MemberTraffic,
    totals: Arc<Mutex<MemberTraffic>>,
}

impl Cutter for MemberCounts {
    fn cut(&mut self, request: &Request, pieces: &mut VecDeque<Request>) {
        // A program flushes the files that it has written, where an array flushes all its drives.
        let spares_clean_members = request.op == Op::Flush
            && matches!(self.layout, Layout::EndToEnd(_))
            && self.is_unflushed.contains(&true);
        self.layout.split(request, |piece| {
            let is_unflushed = &mut self.is_unflushed[usize::from(piece.member)];
            if spares_clean_members && !*is_unflushed {
                return;
            }
            if piece.op != Op::Read {
                *is_unflushed = piece.op.changes_data();
            }
            if let Some(traffic) = self.traffic[usize::from(piece.member)].get_mut(piece.op as usize) {
                *traffic += Traffic { ios: 1, bytes: piece.length };
            }
            pieces.push_back(piece);
        });
    }
}

impl Drop for MemberCounts {
    fn drop(&mut self) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        for (total, own) in totals.iter_mut().flatten().zip(self.traffic.iter().flatten()) {
            *total += *own;
        }
    }
}
