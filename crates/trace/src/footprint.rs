//! How much distinct space a trace touches, in bounded memory.

use std::collections::HashMap;

use ssdlab_model::units::Bytes;
use twox_hash::XxHash3_64;

use super::Record;

const PAGE: u64 = 4096;
const PAGES_PER_CHUNK: u64 = 64;
const MAX_CHUNKS: usize = 400_000;

/// Exact up to [`MAX_CHUNKS`]; beyond, it keeps a random sample of the chunks and scales up.
#[derive(Default)]
pub(super) struct Footprint {
    /// The pages touched in each chunk, by the chunk's hash.
    chunks: HashMap<u64, u64>,
    /// One chunk in 2 to this power is kept.
    thinning: u32,
}

impl Footprint {
    pub fn add(&mut self, record: &Record) {
        let (first, last) = (record.offset / PAGE, (record.offset + record.length - 1) / PAGE);
        for chunk in first / PAGES_PER_CHUNK..=last / PAGES_PER_CHUNK {
            let hash =
                XxHash3_64::oneshot(&(u128::from(record.device) << 64 | u128::from(chunk)).to_le_bytes());
            if hash.trailing_zeros() < self.thinning {
                continue;
            }
            let base = chunk * PAGES_PER_CHUNK;
            let (from, to) = (first.saturating_sub(base), (last - base).min(PAGES_PER_CHUNK - 1));
            *self.chunks.entry(hash).or_default() |=
                u64::MAX << from & u64::MAX >> (PAGES_PER_CHUNK - 1 - to);
            if self.chunks.len() > MAX_CHUNKS {
                self.thinning += 1;
                self.chunks.retain(|hash, _| hash.trailing_zeros() >= self.thinning);
            }
        }
    }

    pub fn bytes(&self) -> Bytes {
        let pages: u64 = self.chunks.values().map(|pages| u64::from(pages.count_ones())).sum();
        Bytes((pages * PAGE).saturating_mul(1 << self.thinning))
    }

    pub fn is_exact(&self) -> bool {
        self.thinning == 0
    }
}

#[cfg(test)]
mod tests {
    use ssdlab_model::request::Op;
    use ssdlab_model::units::Nanos;

    use super::*;

    #[test]
    fn a_large_footprint_is_estimated_within_one_percent() {
        let mut footprint = Footprint::default();
        for gib in 0..120 {
            let (offset, length) = (gib << 30, 1 << 30);
            footprint.add(&Record {
                at: Nanos::ZERO,
                op: Op::Read,
                durable: false,
                device: 0,
                offset,
                length,
                service: None,
            });
        }
        assert!(!footprint.is_exact());
        assert!(footprint.bytes().0.abs_diff(120 << 30) < (120 << 30) / 100, "{}", footprint.bytes());
    }
}
