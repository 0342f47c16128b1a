//! The live data of each block, and the closed block that has least.
//!
//! Writes outnumber collections by hundreds, so a write only lowers its group's minimum, and a
//! collection searches the groups and then one group.

/// Added to the count of a free or open block, which puts it behind every closed one.
const EXEMPT: u32 = 1 << 30;
const GROUP: usize = 128;

pub(super) struct Victims {
    counts: Vec<u32>,
    least: Vec<u32>,
}

impl Victims {
    pub fn new(blocks: usize) -> Self {
        Self { counts: vec![EXEMPT; blocks], least: vec![EXEMPT; blocks.div_ceil(GROUP)] }
    }

    pub fn live(&self, block: usize) -> u32 {
        self.counts[block] & !EXEMPT
    }

    /// Only for an open block.
    pub fn add(&mut self, block: usize, grains: u32) {
        self.counts[block] += grains;
    }

    #[inline]
    pub fn subtract(&mut self, block: usize, grains: u32) {
        let count = &mut self.counts[block];
        *count -= grains;
        let least = &mut self.least[block / GROUP];
        *least = (*least).min(*count);
    }

    pub fn close(&mut self, block: usize) {
        assert!(self.counts[block] >= EXEMPT, "a block is closed once");
        self.subtract(block, EXEMPT);
    }

    pub fn free(&mut self, block: usize) {
        self.counts[block] = EXEMPT;
        self.least[block / GROUP] = self.group(block / GROUP).iter().copied().fold(EXEMPT, u32::min);
    }

    pub fn emptiest(&self) -> Option<usize> {
        let count = self.least.iter().copied().fold(EXEMPT, u32::min);
        let group = self.least.iter().position(|least| *least == count).filter(|_| count < EXEMPT)?;
        Some(group * GROUP + self.group(group).iter().position(|other| *other == count)?)
    }

    fn group(&self, group: usize) -> &[u32] {
        &self.counts[group * GROUP..self.counts.len().min((group + 1) * GROUP)]
    }
}
