//! Blocks that name themselves: each holds its address and a generation, and then bytes that only those and a key give.
//!
//! A power-cut test reads them back after an upgrade too, so their bytes are a stored format.

use ssdlab_device::io::Pattern;
use ssdlab_model::request::Data;
use ssdlab_model::result::BlockFault;
use twox_hash::XxHash3_64;

use super::is_blank;

/// What a drive writes whole or not at all.
pub const SECTOR: usize = 512;

pub struct Stamp {
    key: u64,
    pattern: Pattern,
    /// As long as one block.
    expected: Vec<u8>,
}

/// What a block holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Found {
    /// It was written here, and is intact.
    Ours {
        generation: u64,
    },
    /// It is ours, but damaged or from elsewhere.
    Bad(BlockFault),
    /// What a drive answers for a block that it does not hold.
    Blank,
    Foreign,
}

impl Found {
    /// Of a block that should hold this generation or, with none given, any.
    pub fn fault(self, expected: Option<u64>) -> Option<BlockFault> {
        match self {
            Self::Ours { generation } if expected.is_none_or(|own| own == generation) => None,
            Self::Bad(fault) => Some(fault),
            _ => Some(BlockFault::Lost),
        }
    }
}

impl Stamp {
    pub fn new(key: u64, block: usize) -> Self {
        assert!(block >= SECTOR && block.is_multiple_of(SECTOR), "a block is whole sectors");
        Self { key, pattern: Pattern::new(key), expected: vec![0; block] }
    }

    pub fn block(&self) -> usize {
        self.expected.len()
    }

    /// Fills a buffer of whole blocks that goes to `offset`.
    pub fn write(&mut self, offset: u64, generation: u64, buffer: &mut [u8]) {
        for (offset, block) in (offset..).step_by(self.block()).zip(buffer.chunks_mut(self.block())) {
            make_block(&mut self.pattern, self.key, offset, generation, block);
        }
    }

    /// `likely` is the generation by which a block is known whose own first bytes are damaged.
    pub fn read(&mut self, offset: u64, likely: u64, block: &[u8]) -> Found {
        // Unrelated data differs in half of its bits. A block that differs in fewer than 40% is a damaged one of ours.
        let most_damaged = block.len() as u32 * 8 * 2 / 5;
        let word = |index: usize| u64::from_le_bytes(block.as_chunks().0[index]) ^ self.key;
        let (belongs_at, generation) = (word(0), word(1));
        match self.differing_bits(block, belongs_at, generation) {
            0 if belongs_at == offset => Found::Ours { generation },
            bits if bits < most_damaged && belongs_at == offset => Found::Bad(BlockFault::Corrupt { bits }),
            bits if bits < most_damaged => Found::Bad(BlockFault::Misplaced { belongs_at }),
            _ => match self.differing_bits(block, offset, likely) {
                bits if bits < most_damaged => Found::Bad(BlockFault::Corrupt { bits }),
                _ if is_blank(block) => Found::Blank,
                _ => Found::Foreign,
            },
        }
    }

    fn differing_bits(&mut self, block: &[u8], offset: u64, generation: u64) -> u32 {
        make_block(&mut self.pattern, self.key, offset, generation, &mut self.expected);
        if block == self.expected {
            0
        } else {
            block.iter().zip(&self.expected).map(|(a, b)| (a ^ b).count_ones()).sum()
        }
    }
}

/// The key with which these sectors were written, if they name themselves at all. Other data agrees on none.
pub fn key_of(offset: u64, sectors: &[u8]) -> Option<u64> {
    let key = |(offset, sector): (u64, &[u8])| u64::from_le_bytes(sector.as_chunks().0[0]) ^ offset;
    let mut keys = (offset..).step_by(SECTOR).zip(sectors.chunks(SECTOR)).map(key);
    let first = keys.next()?;
    keys.all(|key| key == first).then_some(first).filter(|key| *key != 0)
}

fn make_block(pattern: &mut Pattern, key: u64, offset: u64, generation: u64, block: &mut [u8]) {
    let name = (u128::from(generation ^ key) << 64 | u128::from(offset ^ key)).to_le_bytes();
    pattern.reseed(XxHash3_64::oneshot(&name) ^ key);
    pattern.fill(block, Data::Random);
    block[..name.len()].copy_from_slice(&name);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sector_is_the_same_in_every_release() {
        let mut sector = [0; SECTOR];
        Stamp::new(7, SECTOR).write(1 << 20, 3, &mut sector);
        assert_eq!(XxHash3_64::oneshot(&sector), 11_047_932_686_589_145_205);
    }
}
