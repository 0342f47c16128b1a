//! Runs of a drive's first fill that the map's large tables do not show yet.
//!
//! The tables of 1 TB take 2 GB, and it takes the system seconds to supply that. A run that is only noted here costs
//! nothing until a test comes to it.

use std::collections::BTreeMap;
use std::ops::Range;

/// Consecutive units in consecutive slots of one block.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first_unit: u32,
    pub first_slot: u32,
    pub length: u32,
    pub block: usize,
}

pub(super) struct Deferred {
    /// By first unit.
    runs: BTreeMap<u32, Run>,
    /// By block: the first unit of its one run.
    by_block: Vec<Option<u32>>,
    /// No run begins before this unit, which spares most requests the search.
    lowest: u32,
}

impl Deferred {
    pub fn new(blocks: usize) -> Self {
        Self { runs: BTreeMap::new(), by_block: vec![None; blocks], lowest: u32::MAX }
    }

    /// Returns false if the block has a run that this one does not continue.
    pub fn add(&mut self, run: Run) -> bool {
        let first = *self.by_block[run.block].get_or_insert(run.first_unit);
        let known = self.runs.entry(first).or_insert(Run { length: 0, ..run });
        let continues = (known.first_unit + known.length, known.first_slot + known.length)
            == (run.first_unit, run.first_slot);
        known.length += if continues { run.length } else { 0 };
        self.lowest = self.lowest.min(first);
        continues
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Takes out a run that holds any of `units`.
    #[inline]
    pub fn take_among(&mut self, units: Range<u32>) -> Option<Run> {
        if units.end <= self.lowest {
            return None;
        }
        let (_, last) = self.runs.range(..units.end).next_back()?;
        (last.first_unit + last.length > units.start)
            .then_some(last.block)
            .and_then(|block| self.take_in(block))
    }

    pub fn take_in(&mut self, block: usize) -> Option<Run> {
        let run = self.runs.remove(&self.by_block[block].take()?);
        self.lowest = self.runs.keys().next().copied().unwrap_or(u32::MAX);
        run
    }
}
