//! Which bytes are in flight. A queue may reorder what it holds, so requests that conflict must not share it.

use ssdlab_model::request::Op;

/// Flushes all claim this byte, which no target has; the kernel would merge those that overlap in time.
const FLUSHES: (u64, u64) = (u64::MAX - 1, u64::MAX);

#[derive(Default)]
struct Ranges {
    bounds: Vec<(u64, u64)>,
    tags: Vec<u32>,
}

impl Ranges {
    #[inline]
    fn overlap(&self, (start, end): (u64, u64)) -> bool {
        // No early exit: a conflict is rare, and random offsets would defeat the branch predictor.
        self.bounds.iter().fold(false, |found, other| found | (other.0 < end) & (start < other.1))
    }
}

pub(super) struct InFlight {
    /// Reads, then all else.
    kinds: [Ranges; 2],
    /// By tag: its kind, and its place there.
    places: Vec<(usize, usize)>,
}

impl InFlight {
    pub fn new(depth: u32) -> Self {
        Self { kinds: Default::default(), places: vec![(0, 0); depth as usize] }
    }

    pub fn has_changes(&self) -> bool {
        !self.kinds[1].bounds.is_empty()
    }

    /// Takes the request in, unless it overlaps one in flight and they are not both reads.
    #[inline]
    pub fn admit(&mut self, tag: u32, op: Op, offset: u64, length: u64) -> bool {
        let bounds = if op == Op::Flush { FLUSHES } else { (offset, offset + length) };
        let kind = usize::from(op != Op::Read);
        if self.kinds[1].overlap(bounds) || op != Op::Read && self.kinds[0].overlap(bounds) {
            return false;
        }
        let ranges = &mut self.kinds[kind];
        self.places[tag as usize] = (kind, ranges.tags.len());
        ranges.bounds.push(bounds);
        ranges.tags.push(tag);
        true
    }

    #[inline]
    pub fn release(&mut self, tag: u32) {
        let (kind, place) = self.places[tag as usize];
        let ranges = &mut self.kinds[kind];
        ranges.bounds.swap_remove(place);
        ranges.tags.swap_remove(place);
        if let Some(moved) = ranges.tags.get(place) {
            self.places[*moved as usize].1 = place;
        }
    }
}
