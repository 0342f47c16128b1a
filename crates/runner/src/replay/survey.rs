//! What a trace will do to one target, found before the replay.

use std::ops::Range;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::units::Bytes;
use ssdlab_trace::{Mapping, Spool, for_each};

const SMALLEST_GRAIN: u64 = 4096;
/// 8 MiB of bits.
const MOST_GRAINS: u64 = 1 << 26;

/// The parts of the target that a trace reads, rounded out to grains.
pub(super) struct ReadMap {
    bits: Vec<u64>,
    grain: u64,
    span: u64,
}

impl ReadMap {
    pub fn of(spool: &Spool, mapping: &Mapping, span: Bytes, cancel: &Cancel) -> Result<Self> {
        let grain = span.0.div_ceil(MOST_GRAINS).next_power_of_two().max(SMALLEST_GRAIN);
        let mut bits = vec![0u64; span.0.div_ceil(grain).div_ceil(64) as usize];
        for_each(&mut spool.play()?, cancel, |record| {
            if record.op == Op::Read {
                let place = mapping.place(record);
                for index in place.offset / grain..(place.offset + place.length).div_ceil(grain) {
                    bits[(index / 64) as usize] |= 1 << (index % 64);
                }
            }
            Ok(())
        })?;
        Ok(Self { bits, grain, span: span.0 })
    }

    /// In ascending order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let start = self.next(from, true)?;
            from = self.next(start, false).unwrap_or(self.bits.len() as u64 * 64);
            Some(start * self.grain..(from * self.grain).min(self.span))
        })
    }

    /// The first grain from `from` on that is read, or that is not.
    fn next(&self, mut from: u64, read: bool) -> Option<u64> {
        loop {
            let word = *self.bits.get((from / 64) as usize)?;
            match (if read { word } else { !word }) >> (from % 64) {
                0 => from = (from / 64 + 1) * 64,
                rest => return Some(from + u64::from(rest.trailing_zeros())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ssdlab_model::units::Nanos;
    use ssdlab_trace::{Listed, Record};

    use super::*;

    #[test]
    fn neighbouring_reads_join_and_writes_do_not_count() {
        let requests = [
            (Op::Read, 512, 512),
            (Op::Write, 8192, 4096),
            (Op::Read, 258_048, 8192),
            (Op::Read, 266_240, 1 << 18),
        ];
        let records = requests.map(|(op, offset, length)| Record {
            at: Nanos::ZERO,
            op,
            durable: false,
            device: 0,
            offset,
            length,
            service: None,
        });
        let (cancel, span) = (Cancel::default(), Bytes(528_384));
        let spool = Spool::of(&mut Listed::new("test", records.into_iter()), &cancel).unwrap();
        let map = ReadMap::of(&spool, &spool.layout.onto(span, Bytes(512)), span, &cancel).unwrap();
        assert_eq!(map.ranges().collect::<Vec<_>>(), [0..4096, 258_048..528_384]);
    }
}
