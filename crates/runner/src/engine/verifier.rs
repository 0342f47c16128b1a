//! A pass of blocks that name their own address, and the check of what comes back.

use std::collections::VecDeque;
use std::ops::Range;

use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::result::{BlockFault, CutLayout, ProofFacts, ProofPass, VerifyFacts};
use ssdlab_model::units::{Bytes, Nanos};

use super::stamp::{SECTOR, Stamp};
use super::{Job, Next, Planned, Source};

const BLOCK: usize = 4096;
const REQUEST: u64 = 1 << 20;
const DEPTH: u32 = 8;

pub struct Verifier {
    op: Op,
    /// What is still to be sent, in order.
    extents: VecDeque<Range<u64>>,
    time: Nanos,
    /// In a proof, a failed request is a finding; it ends the pass in an orderly way.
    is_proof: bool,
    needs_flush: bool,
    stamp: Stamp,
    generation: u64,
    facts: ProofFacts,
}

impl Verifier {
    pub const BLOCK: Bytes = Bytes(BLOCK as u64);

    /// The write pass and the read pass share a `key`.
    pub fn job(op: Op, span: Bytes, key: u64) -> Job<Self> {
        let blocks = VerifyFacts { block: Self::BLOCK, ..VerifyFacts::default() };
        let facts = ProofFacts { blocks, ..ProofFacts::default() };
        let source = Self {
            op,
            extents: std::iter::once(0..span.0).collect(),
            time: Nanos::NEVER,
            is_proof: false,
            needs_flush: op == Op::Write,
            stamp: Stamp::new(key, BLOCK),
            generation: 0,
            facts,
        };
        let (longest_read, longest_write) = if op == Op::Read { (REQUEST, 0) } else { (0, REQUEST) };
        Job { longest_read, longest_write, ..Job::new(source, DEPTH, key) }
    }

    /// A pass over `extents`, of which it sends as much as it can in `time`.
    pub fn proof(pass: ProofPass, extents: &[Range<u64>], time: Nanos, key: u64) -> Job<Self> {
        let mut job = Self::job(if pass == ProofPass::Write { Op::Write } else { Op::Read }, Bytes(0), key);
        let source = &mut job.source;
        source.extents = extents.iter().filter(|extent| !extent.is_empty()).cloned().collect();
        (source.time, source.is_proof, source.facts.pass) = (time, true, pass);
        job
    }

    /// What a round of a power-cut test writes before its writes begin.
    pub fn first_pass(layout: &CutLayout, extent: Range<u64>, time: Nanos) -> Job<Self> {
        let mut job = Self::job(Op::Write, Bytes(0), layout.key);
        let source = &mut job.source;
        (source.extents, source.time) = ([extent].into(), time);
        (source.stamp, source.generation) = (Stamp::new(layout.key, SECTOR), layout.generation(None));
        job
    }

    pub fn into_facts(mut self) -> ProofFacts {
        self.facts.is_cut_short = !self.extents.is_empty();
        self.facts
    }
}

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Source for Verifier {
    const HANDLES_DATA: bool = true;

    fn next(&mut self, now: Nanos, in_flight: u32, _tag: u32) -> Result<Next> {
        let goes_on = now < self.time && self.facts.first_error.is_none();
        Ok(if let Some(extent) = self.extents.front_mut().filter(|_| goes_on) {
            let (offset, length) = (extent.start, REQUEST.min(extent.end - extent.start));
            extent.start += length;
            if extent.is_empty() {
                self.extents.pop_front();
            }
            Next::Issue(Planned { op: self.op, offset, length, due: None })
        } else if in_flight > 0 {
            Next::AfterCompletion
        } else if std::mem::take(&mut self.needs_flush) {
            Next::Issue(Planned { op: Op::Flush, offset: 0, length: 0, due: None })
        } else {
            Next::Finished
        })
    }

    fn survives_failure(&mut self, request: Planned) -> bool {
        self.facts.first_error.get_or_insert(request.offset);
        self.is_proof
    }

    fn compose(&mut self, offset: u64, buffer: &mut [u8]) {
        self.stamp.write(offset, self.generation, buffer);
    }

    fn inspect(&mut self, offset: u64, buffer: &[u8]) {
        for (offset, block) in (offset..).step_by(BLOCK).zip(buffer.chunks(BLOCK)) {
            let fault = self.stamp.read(offset, self.generation, block).fault(Some(self.generation));
            let ProofFacts { blocks, first_bad, wraps_every, .. } = &mut self.facts;
            blocks.add(offset, fault);
            if fault.is_some() {
                *first_bad = Some(first_bad.map_or(offset, |first| first.min(offset)));
            }
            if let Some(BlockFault::Misplaced { belongs_at }) = fault {
                *wraps_every =
                    Some(Bytes(gcd(wraps_every.unwrap_or_default().0, belongs_at.abs_diff(offset))));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_bad_block_is_named() {
        let pass = |op, key| Verifier::job(op, Bytes::mib(1), key).source;
        let (mut bytes, mut stale) = (vec![0; 6 * BLOCK], vec![0; 6 * BLOCK]);
        pass(Op::Write, 7).compose(0, &mut bytes);
        pass(Op::Write, 8).compose(0, &mut stale);
        bytes[2] ^= 0x10;
        bytes[BLOCK..2 * BLOCK].fill(0);
        bytes.copy_within(5 * BLOCK.., 2 * BLOCK);
        bytes[3 * BLOCK..4 * BLOCK].copy_from_slice(&stale[3 * BLOCK..4 * BLOCK]);
        let mut reader = pass(Op::Read, 7);
        reader.inspect(0, &bytes);
        let facts = reader.into_facts().blocks;
        let faults: Vec<_> = facts.examples.iter().map(|bad| (bad.offset / 4096, bad.fault)).collect();
        let misplaced = BlockFault::Misplaced { belongs_at: 5 * 4096 };
        assert_eq!(
            faults,
            [
                (0, BlockFault::Corrupt { bits: 1 }),
                (1, BlockFault::Lost),
                (2, misplaced),
                (3, BlockFault::Lost)
            ]
        );
        assert_eq!(facts.good, 2);
    }
}
