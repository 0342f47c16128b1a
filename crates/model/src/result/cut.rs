//! One round of a power-cut test: where it wrote, what the drive acknowledged, and what was there afterwards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Review;
use crate::hardware::Health;
use crate::units::{Bytes, Nanos};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cut {
    /// The index of its test in the plan.
    pub test: usize,
    pub layout: CutLayout,
    /// When the machine had started, in seconds since 1970.
    pub booted: f64,
    /// Before the round.
    pub counters: PowerCounters,
    /// In order. Once the round has been checked, only the last is kept.
    pub marks: Vec<Acknowledged>,
    /// `None` if the process died first.
    pub end: Option<CutEnd>,
    pub check: Option<CutCheck>,
}

/// All that is needed to work out what each block must hold. Blocks are first written once in order, and flushed. Every
/// eighth then stays at rest, and the others are overwritten again and again in a scattered order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CutLayout {
    /// Tells this result's blocks from any other's. A result that was begun later has a higher one.
    pub key: u64,
    /// From 1. It tells this round's blocks from those of earlier rounds.
    pub round: u32,
    /// The offset of the first block.
    pub start: u64,
    /// A multiple of eight.
    pub blocks: u64,
    pub promise: Promise,
}

/// How the drive is made to promise that a write is safe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Promise {
    /// A flush that is sent after the write has completed.
    #[default]
    Flush,
    /// The write itself asks for stable storage (Force Unit Access).
    Fua,
}

/// By the time `at`, the drive had promised to keep the first so many writes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acknowledged {
    pub writes: u64,
    pub at: Nanos,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CutEnd {
    /// A request failed or hung.
    DriveStopped,
    /// By Ctrl-C or a limit, while the drive still answered.
    Stopped,
}

/// From the drive's health data.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PowerCounters {
    pub power_cycles: Option<u64>,
    pub unsafe_shutdowns: Option<u64>,
}

/// What reading the blocks back found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CutCheck {
    /// The acknowledged writes that no later acknowledged one has replaced.
    pub checked: u64,
    /// Those in whose place older data lies, in whole or in part.
    pub lost: u64,
    /// The lost ones of which a part is there.
    pub torn: u64,
    /// The lost ones that the drive had promised before it was sent a write which it did keep.
    pub out_of_order: u64,
    /// The blocks that no acknowledged write has touched since they were flushed, before the round.
    pub at_rest: u64,
    /// Blocks that are damaged, belong elsewhere or cannot be read, and blocks at rest that have changed.
    pub corrupt: u64,
    pub corrupt_at_rest: u64,
    /// The lost writes, by the first of [`CutCheck::AGES`] that their age does not exceed, and then the older ones. Where
    /// a block has lost several writes in a row, the age is that of the first.
    pub lost_by_age: [u64; 4],
    /// How long before the last acknowledgement the oldest lost write was acknowledged, at most.
    pub oldest_loss: Option<Nanos>,
    /// The test file of a folder is missing, or shorter than it was.
    pub is_file_gone: bool,
    pub has_restarted: bool,
    pub counters: PowerCounters,
    /// A simulated drive's own count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Losses>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Losses {
    pub lost: u64,
    pub torn: u64,
}

impl CutCheck {
    pub const AGES: [Nanos; 3] = [Nanos::millis(100), Nanos::SECOND, Nanos::secs(10)];

    pub fn has_loss(&self) -> bool {
        self.lost > 0 || self.corrupt > 0
    }
}

impl Promise {
    /// As a plan writes them.
    pub const NAMES: [(&str, Self); 2] = [("flush", Self::Flush), ("fua", Self::Fua)];

    /// How many writes are promised at once. Until all of them are, none counts, so the record misses no promise.
    pub fn batch(self) -> u64 {
        match self {
            Self::Flush => 4,
            Self::Fua => 1,
        }
    }
}

impl PowerCounters {
    /// A drive that is running has been switched on at least once, so a zero is no count.
    pub fn of(health: Option<&Health>) -> Self {
        let counting = health.filter(|health| health.power_cycles.is_some_and(|cycles| cycles > 0));
        counting.map_or_else(Self::default, |health| Self {
            power_cycles: health.power_cycles,
            unsafe_shutdowns: health.unsafe_shutdowns,
        })
    }
}

impl CutLayout {
    /// As in diskchecker.pl. It spans several sectors, so a write that stops halfway shows.
    pub const BLOCK: Bytes = Bytes::kib(16);
    /// Every key is below this.
    pub const KEYS: u64 = 1 << 62;
    const REST_EVERY: u64 = 8;

    /// The blocks that are overwritten.
    pub fn slots(&self) -> u64 {
        self.blocks / Self::REST_EVERY * (Self::REST_EVERY - 1)
    }

    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.blocks.saturating_mul(Self::BLOCK.0))
    }

    /// What the blocks of a write say of themselves. A later write has a higher one. `None` stands for the first pass.
    pub fn generation(&self, write: Option<u64>) -> u64 {
        u64::from(self.round) << 40 | write.map_or(0, |number| number + 1)
    }

    /// The reverse of [`generation`](Self::generation). Those of earlier rounds are older than any write too.
    pub fn write_of(&self, generation: u64) -> Option<u64> {
        generation.checked_sub(self.generation(Some(0)))
    }

    pub fn order(&self) -> WriteOrder {
        let slots = self.slots();
        assert!(slots > 0, "a round has blocks to overwrite");
        // Steps of the golden section keep successive writes far apart. Any step that has an inverse visits every slot.
        let with_inverse = |step: u64| Some((step, inverse(step, slots)?));
        let (step, inverse) = (slots / 1000 * 618 + slots % 1000 * 618 / 1000..)
            .find_map(with_inverse)
            .expect("one is coprime");
        WriteOrder { start: self.start, slots, step, inverse }
    }
}

/// Which write goes where, in both directions and in constant memory.
#[derive(Debug, Clone, Copy)]
pub struct WriteOrder {
    start: u64,
    slots: u64,
    step: u64,
    inverse: u64,
}

impl WriteOrder {
    pub fn offset_of(&self, write: u64) -> u64 {
        let slot = self.times(write, self.step);
        self.start + (slot + slot / (CutLayout::REST_EVERY - 1)) * CutLayout::BLOCK.0
    }

    /// The last of the first `count` writes that went to this offset.
    pub fn last_write_at(&self, offset: u64, count: u64) -> Option<u64> {
        let block = (offset - self.start) / CutLayout::BLOCK.0;
        if (block + 1).is_multiple_of(CutLayout::REST_EVERY) {
            return None;
        }
        let first = self.times(block - block / CutLayout::REST_EVERY, self.inverse);
        Some(first + count.checked_sub(first + 1)? / self.slots * self.slots)
    }

    /// The first write to the block of `write` that is later than `kept`.
    pub fn first_after(&self, write: u64, kept: Option<u64>) -> u64 {
        kept.map_or(write % self.slots, |kept| write.min(kept + self.slots))
    }

    fn times(&self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.slots)) as u64
    }
}

/// By the extended Euclidean algorithm. `None` unless the two are coprime.
fn inverse(number: u64, modulus: u64) -> Option<u64> {
    let (mut remainders, mut factors) = ((i128::from(modulus), i128::from(number)), (0, 1));
    while remainders.1 != 0 {
        let quotient = remainders.0 / remainders.1;
        remainders = (remainders.1, remainders.0 - quotient * remainders.1);
        factors = (factors.1, factors.0 - quotient * factors.1);
    }
    (remainders.0 == 1).then(|| factors.0.rem_euclid(modulus.into()) as u64)
}

impl Cut {
    pub fn acknowledged(&self) -> Acknowledged {
        self.marks.last().copied().unwrap_or_default()
    }

    /// How long before the last acknowledgement this write was acknowledged, at most.
    pub fn age_of(&self, write: u64) -> Nanos {
        let before = self.marks.partition_point(|mark| mark.writes <= write).checked_sub(1);
        self.acknowledged().at - before.map_or(Nanos::ZERO, |index| self.marks[index].at)
    }

    pub(super) fn set_check(&mut self, check: CutCheck) {
        self.marks.drain(..self.marks.len().saturating_sub(1));
        self.check = Some(check);
    }
}

impl Review {
    /// The round that has written, and is yet to be checked.
    pub fn open_cut(&self) -> Option<&Cut> {
        self.cuts.last().filter(|cut| cut.check.is_none())
    }

    /// Whether the next thing to do is to read a drive whose power may have been cut.
    pub fn awaits_cut_check(&self) -> bool {
        let next = self.runs.iter().find(|run| !run.is_over());
        next.is_some_and(|run| self.test_of(run).power_cut().is_some() && run.outlook.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_knows_the_last_write_that_went_to_it() {
        for blocks in [8, 64, 4096, 9000] {
            let layout = CutLayout { start: 1 << 20, blocks, ..CutLayout::default() };
            let order = layout.order();
            for count in [0, 1, layout.slots() - 1, layout.slots(), 3 * blocks] {
                let mut last = vec![None; blocks as usize];
                for write in 0..count {
                    last[((order.offset_of(write) - layout.start) / 16384) as usize] = Some(write);
                }
                let offsets = (layout.start..layout.end()).step_by(16384);
                assert_eq!(offsets.map(|at| order.last_write_at(at, count)).collect::<Vec<_>>(), last);
                assert_eq!(last.iter().flatten().count() as u64, count.min(layout.slots()));
            }
        }
    }
}
