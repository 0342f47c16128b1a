//! The answer to IDENTIFY DEVICE.

use std::ops::Range;
use std::time::Duration;

use super::Sector;

pub(crate) struct Identify(pub Sector);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Security {
    pub is_supported: bool,
    pub has_password: bool,
    pub is_locked: bool,
    pub is_frozen: bool,
}

impl Identify {
    fn word(&self, index: usize) -> u16 {
        u16::from_le_bytes([self.0[2 * index], self.0[2 * index + 1]])
    }

    /// Whether a word that marks its own validity in its top two bits has `bit` set.
    fn has(&self, index: usize, bit: u16) -> bool {
        self.word(index) >> 14 == 0b01 && self.word(index) >> bit & 1 != 0
    }

    fn text(&self, words: Range<usize>) -> Option<String> {
        let bytes: Vec<_> = words.flat_map(|index| self.word(index).to_be_bytes()).collect();
        Some(String::from_utf8_lossy(&bytes).trim_matches([' ', '\0']).to_owned())
            .filter(|text| !text.is_empty())
    }

    pub fn firmware(&self) -> Option<String> {
        self.text(23..27)
    }

    pub fn model(&self) -> Option<String> {
        self.text(27..47)
    }

    /// The fastest SATA rate that the drive can do.
    pub fn best_megabits(&self) -> Option<u32> {
        let rates = Some(self.word(76)).filter(|word| *word != 0xffff)?;
        (1..=3).rev().find(|generation| rates >> generation & 1 != 0).map(|generation| 750 << generation)
    }

    pub fn security(&self) -> Security {
        let bit = |bit: u16| self.word(128) >> bit & 1 != 0;
        Security { is_supported: bit(0), has_password: bit(1), is_locked: bit(2), is_frozen: bit(3) }
    }

    pub(super) fn has_smart(&self) -> bool {
        self.word(85) & 1 != 0
    }

    pub(super) fn has_logs(&self) -> bool {
        self.has(84, 5)
    }

    pub(super) fn logical_sector(&self) -> u64 {
        if self.has(106, 12) {
            2 * (u64::from(self.word(118)) << 16 | u64::from(self.word(117)))
        } else {
            512
        }
    }

    /// The drive's own estimate, where it gives one.
    pub(super) fn erase_time(&self) -> Option<Duration> {
        let word = self.word(89);
        let largest = if word >> 15 == 1 { 0x7fff } else { 0xff };
        let steps = Some(word & largest).filter(|steps| (1..largest).contains(steps))?;
        Some(Duration::from_secs(120 * u64::from(steps)))
    }
}
