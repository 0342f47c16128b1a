//! Where the bytes of a target with several members lie.

use std::ops::Range;
use std::sync::Arc;

use ssdlab_model::plan::end_to_end;
use ssdlab_model::request::Op;
use ssdlab_model::units::Bytes;

use super::Request;

#[derive(Debug, Clone)]
pub enum Layout {
    /// RAID 0.
    Striped { members: u8, stripe: Bytes },
    /// The bytes of the target that each member holds, in ascending order.
    EndToEnd(Arc<[Range<u64>]>),
}

impl Layout {
    pub fn end_to_end(lengths: impl IntoIterator<Item = Bytes>) -> Self {
        Self::EndToEnd(end_to_end(lengths).into())
    }

    pub fn members(&self) -> u8 {
        match self {
            Self::Striped { members, .. } => *members,
            Self::EndToEnd(places) => places.len() as u8,
        }
    }

    /// How many of the target's first `length` bytes lie on `member`.
    pub fn share_of(&self, member: u8, length: u64) -> u64 {
        match self {
            Self::Striped { members, stripe: Bytes(stripe) } => {
                let row = stripe * u64::from(*members);
                length / row * stripe + (length % row).saturating_sub(u64::from(member) * stripe).min(*stripe)
            }
            Self::EndToEnd(places) => {
                let place = &places[usize::from(member)];
                length.clamp(place.start, place.end) - place.start
            }
        }
    }

    pub(super) fn split(&self, request: &Request, mut piece: impl FnMut(Request)) {
        let end = request.offset + request.length;
        if !request.op.moves_data() {
            // With no buffer to interleave, each member's share is one range.
            for member in 0..self.members() {
                let offset = self.share_of(member, request.offset);
                let length = self.share_of(member, end) - offset;
                if length > 0 || request.op == Op::Flush {
                    piece(Request { member, offset, length, ..*request });
                }
            }
            return;
        }
        let mut piece = |position: u64, member: u8, offset: u64, length: u64| {
            let buffer = request.buffer + (position - request.offset) as usize;
            piece(Request { member, offset, length, buffer, ..*request });
        };
        match self {
            Self::Striped { members, stripe: Bytes(stripe) } => {
                let (members, mut position) = (u64::from(*members), request.offset);
                while position < end {
                    let (index, within) = (position / stripe, position % stripe);
                    let length = (stripe - within).min(end - position);
                    piece(position, (index % members) as u8, index / members * stripe + within, length);
                    position += length;
                }
            }
            Self::EndToEnd(places) => {
                // A request in the gap after a member is an empty one to that member, and so completes short.
                let first = places.partition_point(|place| place.start <= request.offset) - 1;
                for (member, place) in
                    places.iter().enumerate().skip(first).take_while(|(_, place)| place.start < end)
                {
                    let position = request.offset.max(place.start);
                    piece(
                        position,
                        member as u8,
                        position - place.start,
                        end.min(place.end).saturating_sub(position),
                    );
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn files_end_to_end_each_start_at_a_page_and_get_nothing_past_their_end() {
        let layout = Layout::end_to_end([8192, 5000, 4096].map(Bytes));
        let pieces = |offset, length| {
            let mut pieces = Vec::new();
            let note = |piece: Request| pieces.push((piece.member, piece.offset, piece.length, piece.buffer));
            layout.split(&Request::new(Op::Write, offset, length), note);
            pieces
        };
        assert_eq!(pieces(4096, 8192), [(0, 4096, 4096, 0), (1, 0, 4096, 4096)]);
        assert_eq!(pieces(12_288, 8192), [(1, 4096, 904, 0), (2, 0, 4096, 4096)]);
    }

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
            let layout = Layout::Striped { members, stripe: Bytes(stripe) };
            let capacity = stripe * rows * u64::from(members);
            let mut hits = vec![vec![0; (stripe * rows) as usize]; members.into()];
            let mut offset = 0;
            for length in lengths.iter().cycle() {
                let length = (capacity - offset).min(*length);
                if length == 0 {
                    break;
                }
                let request = Request { buffer: offset as usize, ..Request::new(op, offset, length) };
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
