//! What reading back self-describing blocks found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Bytes;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VerifyFacts {
    pub block: Bytes,
    pub good: u64,
    pub corrupt: u64,
    pub lost: u64,
    pub misplaced: u64,
    /// The first few bad blocks of each kind.
    pub examples: Vec<BadBlock>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BadBlock {
    pub offset: u64,
    pub fault: BlockFault,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlockFault {
    /// Recognisably ours, with this many bits changed.
    Corrupt { bits: u32 },
    /// Holds nothing that this test wrote.
    Lost,
    /// Holds the block that was written to another offset.
    Misplaced { belongs_at: u64 },
}

impl VerifyFacts {
    const EXAMPLES_OF_EACH_KIND: u64 = 8;

    pub fn merge(&mut self, other: &Self) {
        (self.block, self.good, self.lost) = (other.block, self.good + other.good, self.lost + other.lost);
        (self.corrupt, self.misplaced) = (self.corrupt + other.corrupt, self.misplaced + other.misplaced);
        self.examples.extend(&other.examples);
        self.examples.truncate(3 * Self::EXAMPLES_OF_EACH_KIND as usize);
    }

    /// Counts the block at this offset.
    pub fn add(&mut self, offset: u64, fault: Option<BlockFault>) {
        let count = match fault {
            None => &mut self.good,
            Some(BlockFault::Corrupt { .. }) => &mut self.corrupt,
            Some(BlockFault::Lost) => &mut self.lost,
            Some(BlockFault::Misplaced { .. }) => &mut self.misplaced,
        };
        *count += 1;
        let is_example = *count <= Self::EXAMPLES_OF_EACH_KIND;
        self.examples.extend(fault.filter(|_| is_example).map(|fault| BadBlock { offset, fault }));
    }
}

impl super::Measurement {
    pub fn verify_facts(&self) -> Option<&VerifyFacts> {
        if let super::Activity::Verify(facts) = &self.activity { Some(facts) } else { self.verified.as_ref() }
    }
}
